"""The names of a large field's kernels on IFMA, which a dispatching library chooses."""

SUFFIX = "_ifma"
LARGE_KERNELS = {function: function + SUFFIX for function in ("fp_mul", "fp_sqr")}
"""By the public function that each computes."""
LARGE_PRODUCT = LARGE_KERNELS["fp_mul"]
IN_VECTOR_FORM = {
    **{f"fpv_{each}{SUFFIX}": f"fp_{each}" for each in ("add", "sub", "mul", "sqr")},
    **{f"fpv_{each}{SUFFIX}": "" for each in ("enter", "leave")},
}
"""Each kernel of the vector form, with the public function that does the same on limbs, if any."""
EVERY_KERNEL = (*LARGE_KERNELS.values(), *IN_VECTOR_FORM)
USES_VECTOR_FORM = "uses_vector_form_"


def large_file(library: str) -> str:
    return f"{library}_large_ifma.S"
