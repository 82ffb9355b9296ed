"""Large fields on IFMA, with the digits of one element side by side in vectors."""

from fieldsmith.codegen.emit import Listing, listing
from fieldsmith.codegen.pipeline import compile_routine
from fieldsmith.codegen.recipe import Schedule
from fieldsmith.representations import vector_form
from fieldsmith.representations.plan import Plan
from fieldsmith.targets.x86_64.ifma.large.digits import digit_count
from fieldsmith.targets.x86_64.ifma.large.product import BITS, Product
from fieldsmith.targets.x86_64.ifma.large.vector_form import VectorKernel
from fieldsmith.targets.x86_64.syntax import IntelSyntax


def gains(plan: Plan) -> bool:
    """Where it is about twice as fast as scalar code on Zen 5. Other cores have one multiplier.

    Cutting and joining digits cost the same for any prime, so a short reduction needs more words.
    """
    return plan.limbs >= (16 if 2 * plan.reduction_products >= plan.limbs**2 else 32)


def large_product(plan: Plan, name: str) -> Listing:
    """Return a file with `fp_mul`, `fp_sqr` and the kernels of the vector form.

    Their stores may move up, but no load ever does.
    """
    form = vector_form.VectorForm(plan)
    on_limbs = f"{digit_count(plan.p, BITS)} digits of {BITS} bits across the lanes"
    in_form = f"{form.digits} digits of {vector_form.BITS} bits across the lanes"
    kernels = [
        (Product(plan, f"{name}_fp_mul", 2).write(), on_limbs),
        (Product(plan, f"{name}_fp_sqr", 1).write(), on_limbs),
        *(
            (VectorKernel(form, y, f"{name}_{x}").write(), in_form)
            for x, y in form.contracts.items()
        ),
    ]
    routines = [compile_routine(x, recipe, Schedule(0), exported=True) for x, recipe in kernels]
    syntax = IntelSyntax(f"{name}_large_constants", vector_bytes=8 * vector_form.LANES)
    return listing(routines, syntax)
