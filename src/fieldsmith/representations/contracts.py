"""One contract per function of the C API. The header, the manifest and the checks read these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from itertools import product
from typing import Any, Literal

from fieldsmith.representations import extras
from fieldsmith.representations.bare import BarePlan
from fieldsmith.representations.model import Element, Field
from fieldsmith.representations.plan import Plan

TRUE = 0xFFFFFFFF


class Kind(Enum):
    ELEMENT = "element"  # held in the plan's representation; the model sees its value
    ARRAY = "array"  # elements, as many as the next COUNT says
    LIMBS = "limbs"  # an Fp element that the model sees as the integer that it holds
    WIDE = "wide"  # an integer of twice an element's limbs
    ENCODING = "encoding"  # the bytes of an element
    BYTES = "bytes"  # as many as the next COUNT says
    COUNT = "count"  # public
    SMALL = "small"
    MASK = "mask"
    LANES = "lanes"  # elements side by side; the bound is their weight
    VECTOR = "vector"  # an element of a large field, in its vector form
    SCALARS = "scalars"  # an array with an element for each lane
    PATTERN = "pattern"  # for each lane of a result: two lanes to take, and their signs
    CHOICE = "choice"  # public: a few bits for each lane


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    degree: int = 1
    bound: int = 0
    """Every coordinate, as held, is below this; 0 where the kind has no coordinates."""
    read: bool = True
    written: bool = False
    lanes: int = 1
    margin: int = 0
    """Of an ENCODING: the bytes that each coordinate has beyond those of p."""

    @property
    def is_pointer(self) -> bool:
        return self.kind not in (Kind.COUNT, Kind.SMALL, Kind.MASK, Kind.CHOICE)


@dataclass(frozen=True)
class Contract:
    name: str
    """Without the library's prefix, as in fp2_mul."""
    summary: str
    parameters: tuple[Parameter, ...]
    model: Callable[..., Any]
    """From the parameters that are read to those that are written, then the mask if any."""
    returns_mask: bool = False

    @property
    def inputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.read]

    @property
    def outputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.written]

    @property
    def gives_coordinate(self) -> bool:
        """Whether it makes an Fp result of Fp2 elements. That may be a coordinate of any input."""
        result, *others = self.parameters
        is_in_fp = result.written and result.kind is Kind.ELEMENT and result.degree == 1
        return is_in_fp and any(each.degree == 2 for each in others)

    def expect(self, *inputs: Any) -> tuple[Any, ...]:
        result = self.model(*inputs)
        return tuple(result) if len(self.outputs) + self.returns_mask > 1 else (result,)

    def aliasings(self) -> Iterator[tuple[int, ...]]:
        """Yield every way to share objects: per parameter, the first one that is the same object.

        Elements of one type may be shared freely; nothing else may.
        """

        def choices(index: int, this: Parameter) -> list[int]:
            return [index] + [
                earlier
                for earlier, other in enumerate(self.parameters[:index])
                if this.kind is other.kind
                and this.kind in (Kind.ELEMENT, Kind.LIMBS, Kind.LANES, Kind.VECTOR)
                and this.degree == other.degree
            ]

        for pattern in product(*(choices(*each) for each in enumerate(self.parameters))):
            if all(pattern[first] == first for first in pattern):
                yield pattern


def contracts(plan: Plan) -> dict[str, Contract]:
    """Return the contract of every arithmetic function of a library, in the header's order."""
    listed = [*_either_field(plan, 1), *_fp_only(plan), *_either_field(plan, 2), *_fp2_only(plan)]
    if plan.has_extras:
        listed += [*_extras(plan, 1), *_extras(plan, 2)]
    if isinstance(plan, BarePlan):
        listed = list(_bare(plan, {contract.name: contract for contract in listed}))
    return {contract.name: contract for contract in listed}


def _bare(plan: BarePlan, every: dict[str, Contract]) -> Iterator[Contract]:
    yield from (every[f"fp_{operation}"] for operation in ("add", "sub", "mul", "sqr"))
    for whole, stem in ((every["fp2_mul"], "fp2_mul"), (every["fp2_sqr"], "fp2_sq")):
        if plan.by_coordinate:
            yield from (_coordinate(whole, f"{stem}_c{index}", index) for index in (0, 1))
        else:
            yield whole


def _coordinate(whole: Contract, name: str, index: int) -> Contract:
    part, value = ("real", "imaginary")[index], whole.summary.removeprefix("r = ")
    return Contract(
        name,
        f"r = the {part} part of {value} r may be a coordinate of an input.",
        (replace(whole.parameters[0], degree=1), *whole.parameters[1:]),
        lambda *inputs: (whole.model(*inputs)[index],),
    )


def _mask(condition: bool) -> int:
    return TRUE if condition else 0


def _result(parameter: Parameter, name: str = "r") -> Parameter:
    return replace(parameter, name=name, read=False, written=True)


def _encode(plan: Plan, a: Element, order: Literal["little", "big"] = "little") -> bytes:
    return b"".join(x.to_bytes(plan.encoded_bytes, order) for x in a)


def _integers(data: bytes, size: int, order: Literal["little", "big"] = "little") -> Element:
    return tuple(int.from_bytes(data[i : i + size], order) for i in range(0, len(data), size))


def _decode(
    plan: Plan, data: bytes, order: Literal["little", "big"] = "little"
) -> tuple[Element, int]:
    a = _integers(data, plan.encoded_bytes, order)
    return (a, TRUE) if max(a) < plan.p else ((0,) * len(a), 0)


def _root(
    find: Callable[[Field, Element], Element | None], field: Field, a: Element
) -> tuple[Element, int]:
    root = find(field, a)
    return (field.zero, 0) if root is None else (root, TRUE)


def _either_field(plan: Plan, degree: int) -> Iterator[Contract]:
    f = Field(plan.prime, degree)
    a, b, c, d = (Parameter(name, Kind.ELEMENT, degree, plan.bound) for name in "abcd")
    lazy_a, lazy_b = (replace(each, bound=plan.lazy_bound) for each in (a, b))
    r, lazy_r = _result(a), _result(lazy_a)
    array = replace(a, kind=Kind.ARRAY)
    encoding = Parameter("bytes", Kind.ENCODING, degree)
    small, mask = Parameter("k", Kind.SMALL), Parameter("mask", Kind.MASK)
    layout = f"{plan.encoded_bytes} little-endian bytes" + ("", " of re, then of im")[degree - 1]
    even = ("the even one", "the one with even re, or with even im if re is 0")[degree - 1]

    def contract(
        name: str, summary: str, *parameters: Parameter, model: Callable[..., Any]
    ) -> Contract:
        return Contract(f"{('fp', 'fp2')[degree - 1]}_{name}", summary, parameters, model)

    def predicate(
        name: str, summary: str, *parameters: Parameter, model: Callable[..., Any]
    ) -> Contract:
        return replace(contract(name, summary, *parameters, model=model), returns_mask=True)

    yield predicate(
        "decode",
        f"Read {layout}. A value of p or more gives r = 0 and mask 0.",
        r,
        encoding,
        model=partial(_decode, plan),
    )
    yield contract(
        "encode",
        f"Write the canonical form of a: {layout}.",
        _result(encoding, "bytes"),
        a,
        model=partial(_encode, plan),
    )
    yield contract("set_small", "r = k.", r, small, model=f.of)
    yield contract("mul_small", "r = a*k.", r, a, small, model=f.scale)
    yield contract("add", "r = a + b.", r, a, b, model=f.add)
    yield contract("sub", "r = a - b.", r, a, b, model=f.sub)
    lazy = "valid only as an operand of mul and sqr"
    yield contract("add_lazy", f"r = a + b, {lazy}.", lazy_r, a, b, model=f.add)
    yield contract("sub_lazy", f"r = a - b, {lazy}.", lazy_r, a, b, model=f.sub)
    yield contract("neg", "r = -a.", r, a, model=lambda a: f.scale(a, -1))
    yield contract("half", "r = a/2.", r, a, model=lambda a: f.scale(a, (f.p + 1) // 2))
    yield contract("mul", "r = a*b.", r, lazy_a, lazy_b, model=f.mul)
    yield contract("sqr", "r = a^2.", r, lazy_a, model=lambda a: f.mul(a, a))
    yield contract(
        "sum_of_products",
        "r = a*b + c*d.",
        *(r, a, b, c, d),
        model=lambda a, b, c, d: f.add(f.mul(a, b), f.mul(c, d)),
    )
    yield contract(
        "difference_of_products",
        "r = a*b - c*d.",
        *(r, a, b, c, d),
        model=lambda a, b, c, d: f.sub(f.mul(a, b), f.mul(c, d)),
    )
    yield contract("inv", "r = 1/a. The inverse of 0 is 0.", r, a, model=f.inv)
    yield contract(
        "batch_inv",
        "r[i] = 1/a[i] for i below count, with one inversion. A zero spoils no other element.",
        *(_result(array), array, Parameter("count", Kind.COUNT)),
        model=lambda a, _: [f.inv(x) for x in a],
    )
    yield predicate(
        "is_square", "Whether a is a square. 0 is one.", a, model=lambda a: _mask(f.is_square(a))
    )
    yield predicate(
        "sqrt",
        f"r = a square root of a: {even}. A non-square gives r = 0 and mask 0.",
        *(r, a),
        model=partial(_root, Field.sqrt, f),
    )
    yield contract(
        "pow",
        "r = a^e, for the little-endian e in bytes. Its value is secret; its size is public.",
        *(r, a, Parameter("bytes", Kind.BYTES), Parameter("size", Kind.COUNT)),
        model=lambda a, e, _: f.pow(a, int.from_bytes(e, "little")),
    )
    yield predicate("is_zero", "Whether a = 0.", a, model=lambda a: _mask(a == f.zero))
    yield predicate("is_equal", "Whether a = b.", a, b, model=lambda a, b: _mask(a == b))
    yield contract(
        "select",
        "r = b if the mask is set, else a.",
        *(r, a, b, mask),
        model=lambda a, b, mask: b if mask else a,
    )
    yield contract(
        "cswap",
        "Exchange a and b if the mask is set.",
        *(replace(a, written=True), replace(b, written=True), mask),
        model=lambda a, b, mask: (b, a) if mask else (a, b),
    )


def _fp_only(plan: Plan) -> Iterator[Contract]:
    f = Field(plan.prime, 1)
    r = _result(Parameter("r", Kind.ELEMENT, 1, plan.bound))
    a, b = (Parameter(name, Kind.LIMBS, 1, plan.lazy_bound) for name in "ab")
    wide = Parameter("w", Kind.WIDE, 1, plan.p * plan.radix)
    yield Contract(
        "fp_decode_reduce",
        "r = the little-endian integer in bytes, reduced. Its size is public.",
        (r, Parameter("bytes", Kind.BYTES), Parameter("size", Kind.COUNT)),
        lambda data, _: f.of(int.from_bytes(data, "little")),
    )
    if not plan.is_montgomery:
        return
    yield Contract(
        "fp_mul_wide",
        "w = the integer product of the limbs of a and b. fp_reduce turns it into a*b.",
        (_result(wide, "w"), a, b),
        lambda a, b: a * b,
    )
    yield Contract(
        "fp_reduce",
        f"Montgomery reduction: the limbs of r are congruent to w / 2^{plan.radix_bits}.",
        (r, wide),
        lambda w: f.of(plan.from_internal(plan.from_internal(w))),
    )


def _fp2_only(plan: Plan) -> Iterator[Contract]:
    f = Field(plan.prime, 2)
    a = Parameter("a", Kind.ELEMENT, 2, plan.bound)
    yield Contract("fp2_conj", "r = re - im*i, the conjugate of a.", (_result(a), a), f.conj)
    yield Contract(
        "fp2_mul_fp",
        "r = a*b, for b in Fp. b may be a coordinate of r.",
        (_result(a), a, replace(a, name="b", degree=1)),
        lambda a, b: f.scale(a, b[0]),
    )


def _extras(plan: Plan, degree: int) -> Iterator[Contract]:
    f, prefix, size = Field(plan.prime, degree), ("fp", "fp2")[degree - 1], plan.encoded_bytes
    a = Parameter("a", Kind.ELEMENT, degree, plan.bound)
    r, encoding = _result(a), Parameter("bytes", Kind.ENCODING, degree)
    each = ("", " for re, then for im")[degree - 1]
    wide = size + extras.SAMPLE_MARGIN
    failure = "If there is none, r = 0 and the mask is 0."
    fourth = "the sqrt of whichever square root of a has one, trying sqrt(a) first"
    if degree == 2 and plan.prime.non_residue == -1:
        fourth = "sqrt(sqrt(a)), but for a in Fp the one with even re, and im equal to 0 or to re"

    def log(g: Element, a: Element, e: int) -> tuple[bytes, int]:
        x = extras.logarithm(f, g, a, e)
        return (x or 0).to_bytes(size, "little"), _mask(x is not None)

    if degree == 2:
        summary = "r = a times its conjugate. r may be a coordinate of a."
        yield Contract("fp2_norm", summary, (replace(r, degree=1), a), lambda a: (f.norm(a),))
    yield Contract(
        f"{prefix}_sgn0",
        "The sign of RFC 9380: whether the first coordinate that is not 0 is odd.",
        (a,),
        lambda a: _mask(f.even_sign(a) != a),
        returns_mask=True,
    )
    yield Contract(
        f"{prefix}_sample",
        f"r = {wide} little-endian bytes{each}, reduced. If they are uniform, each coordinate is "
        "within 2^-128 of uniform.",
        (r, replace(encoding, margin=extras.SAMPLE_MARGIN)),
        lambda data: tuple(x % plan.p for x in _integers(data, wide)),
    )
    yield Contract(
        f"{prefix}_encode_be",
        f"As encode, with {size} big-endian bytes{each}.",
        (_result(encoding, "bytes"), a),
        partial(_encode, plan, order="big"),
    )
    yield Contract(
        f"{prefix}_decode_be",
        f"As decode, with {size} big-endian bytes{each}.",
        (r, encoding),
        partial(_decode, plan, order="big"),
        returns_mask=True,
    )
    yield Contract(
        f"{prefix}_fourth_root",
        f"r = a fourth root of a: {fourth}. {failure}",
        (r, a),
        partial(_root, extras.fourth_root, f),
        returns_mask=True,
    )
    yield Contract(
        f"{prefix}_cube_root",
        f"r = the least cube root of a{('', ', by re and then by im')[degree - 1]}. {failure}",
        (r, a),
        partial(_root, extras.cube_root, f),
        returns_mask=True,
    )
    yield Contract(
        f"{prefix}_log",
        f"Write the x below 2^e with g^x = a, as {size} little-endian bytes. If there is none, or "
        "the order of g is not 2^e, x and the mask are 0. e is public.",
        (
            _result(replace(encoding, degree=1), "bytes"),
            *(replace(a, name="g"), a, Parameter("e", Kind.COUNT)),
        ),
        log,
        returns_mask=True,
    )
