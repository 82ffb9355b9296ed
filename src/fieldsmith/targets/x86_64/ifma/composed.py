"""In a long field, the larger products as calls to the kernels of Fp.

Written out, each would be hundreds of kilobytes of code, and take as long to prove as all the rest.
"""

from collections.abc import Iterator

from fieldsmith.codegen.calls.program import Call, Place
from fieldsmith.representations.ifma import IfmaPlan

_MOST_LIMBS = 32
"""Of a field whose kernels are all written out."""
_R, _A, _B, _C, _D = (Place(entry, 0) for entry in range(5))


def _im(place: Place) -> Place:
    return place._replace(coordinate=place.coordinate + 1)


class _Steps:
    def __init__(self, plan: IfmaPlan) -> None:
        self._lanes, self._i_squared = plan.lanes, plan.prime.non_residue

    def _call(self, operation: str, result: Place, *operands: Place, degree: int = 1) -> Call:
        return Call(
            f"{('fp', 'fp2')[degree - 1]}x{self._lanes}_{operation}", degree, result, operands
        )

    def two_products(self, operation: str, degree: int) -> Iterator[Call]:
        cd = Place(None, 0)
        yield self._call("mul", cd, _C, _D, degree=degree)
        yield self._call("mul", _R, _A, _B, degree=degree)
        yield self._call(operation, _R, _R, cd, degree=degree)

    def product(self, b: Place) -> Iterator[Call]:
        """Karatsuba's, in Fp2. The operands may be lazy, and those of a sum may not."""
        x, y, cross = (Place(None, at) for at in (0, 2, 4))
        yield self._call("carry", x, _A, degree=2)
        yield self._call("carry", y, b, degree=2)
        yield self._call("add_lazy", cross, x, _im(x))
        yield self._call("add_lazy", _im(cross), y, _im(y))
        yield self._call("mul", cross, cross, _im(cross))
        yield self._call("mul", _R, x, y)
        yield self._call("mul", term := _im(x), _im(x), _im(y))
        yield self._call("sub", cross, cross, _R)
        yield self._call("sub", _im(_R), cross, term)
        for at, bit in enumerate(f"{abs(self._i_squared):b}"[::-1]):
            if at:
                yield self._call("add", term, term, term)
            if bit == "1":
                yield self._call("add" if self._i_squared > 0 else "sub", _R, _R, term)

    def square(self) -> Iterator[Call]:
        if self._i_squared != -1:
            yield from self.product(_A)
            return
        x, y = Place(None, 0), Place(None, 2)
        yield self._call("carry", x, _A, degree=2)
        yield self._call("add_lazy", y, x, _im(x))
        yield self._call("sub_lazy", _im(y), x, _im(x))
        yield self._call("mul", _R, y, _im(y))
        yield self._call("add_lazy", y, x, x)
        yield self._call("mul", _im(_R), y, _im(x))


def composed_kernels(plan: IfmaPlan) -> dict[str, list[Call]]:
    """Return the calls of each, after any of them that it calls. An entry is an argument."""
    if plan.limbs <= _MOST_LIMBS:
        return {}
    steps, fp, fp2 = _Steps(plan), f"fpx{plan.lanes}", f"fp2x{plan.lanes}"
    kernels = {f"{fp2}_mul": [*steps.product(_B)], f"{fp2}_sqr": [*steps.square()]}
    for degree, field in enumerate((fp, fp2), 1):
        kernels[f"{field}_sum_of_products"] = [*steps.two_products("add", degree)]
        kernels[f"{field}_difference_of_products"] = [*steps.two_products("sub", degree)]
    return kernels
