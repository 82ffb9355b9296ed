"""The kernels of a large field's vector form. Only `leave` has a chain of carries."""

from collections import defaultdict

from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import Word
from fieldsmith.isa.x86_64 import ifma, word_lanes
from fieldsmith.representations.contracts import Contract
from fieldsmith.representations.plan import split
from fieldsmith.representations.vector_form import BITS, LANES, VectorForm
from fieldsmith.targets.x86_64.ifma.large.columns import Columns
from fieldsmith.targets.x86_64.ifma.large.digits import vector_count
from fieldsmith.targets.x86_64.syntax import zmm_constant

_MASK = (1 << BITS) - 1
_ROWS = 2
"""Of the scalar reduction in `leave`, which must divide by more than 2^64."""


class VectorKernel(Columns):
    def __init__(self, form: VectorForm, contract: Contract, label: str) -> None:
        self._operation = contract.name.removeprefix("fpv_")
        folded = form.digits * (self._operation in ("mul", "sqr"))
        super().__init__(form.plan, label, len(contract.parameters), BITS, folded)
        self._form, self._vectors = form, range(vector_count(form.digits))
        self._carries: dict[int, Word] = defaultdict(int)

    def _operand(self, index: int) -> list[Word]:
        return [*map(self.vector.load, self.vector.operand(index, len(self._vectors)))]

    def _carried(self, at: int) -> Word:
        """Return the digits of columns that have all their terms, after those below them."""
        columns, counts = self._columns(at), zmm_constant([BITS] * LANES)
        self._carries[at] = self.v.emit(word_lanes.shift_each_right, columns, counts)
        carries = self.v.window(self._carries[at - 1], self._carries[at], 7)
        return self.v.sum(self.v.emit(ifma.and_, columns, _MASK), carries)

    def _shorten(self, a: list[Word], count: int = 1) -> None:
        """Make the columns congruent to a. Each of its top digits gets a weight below p."""
        self._note("fold the top down")
        kept = self._form.digits - count
        for at in self._vectors:
            lanes = range(LANES * at, LANES * (at + 1))
            wanted = [not kept <= lane < kept + count for lane in lanes]
            self.lows[at] = self.v.only(a[at], wanted) if lanes[0] < kept else 0
        for top in range(kept, kept + count):
            picks = dict.fromkeys(range(LANES), (top, 0))
            digit = self.v.picked(a, picks, word_lanes.shift_each_right)
            self._add_multiple(0, digit, pow(2, BITS * top, self.plan.p))

    def _entered(self) -> list[Word]:
        self._note(f"cut a into digits of {BITS} bits")
        words, digits = self.scalar.operand(1, self.plan.limbs), range(self._form.digits)
        spans = (digits[at : at + LANES] for at in digits[::LANES])
        return [
            self.v.emit(ifma.and_, self.v.cut(words, self._form.shift, x), _MASK) for x in spans
        ]

    def _negated(self, b: list[Word]) -> list[Word]:
        """Take b from a multiple of p, none of whose digits is less than one of b."""
        mosts = self._form.mosts
        rest = split(-self._form.number(mosts) % self.plan.p, BITS, len(mosts))
        words = [x + y for x, y in zip(mosts, rest, strict=True)]
        offsets = (zmm_constant(words[at : at + LANES]) for at in range(0, len(words), LANES))
        return [self.v.emit(ifma.sub, x, y) for x, y in zip(offsets, b, strict=True)]

    def _multiply(self) -> None:
        digits, is_square = self._form.digits, self._operation == "sqr"
        b = self.scalar.operand(1 if is_square else 2, digits)
        self._product(self._operand(1), digits, b, is_square=is_square)
        for lanes in self._folds():
            self._note(f"fold columns {lanes[0] - self.first} to {lanes[-1] - self.first}")
            vectors = range(lanes[0] // LANES, vector_count(lanes.stop))
            self._fold(lanes, self._stored([self._carried(at) for at in vectors])[-len(lanes) :])

    def _leave(self) -> Builder:
        form, p = self._form, self.plan.p
        kept = min(form.digits - 1, (form.shift + p.bit_length() - 2) // BITS)
        self._shorten(self._operand(1), form.digits - kept)
        most = form.number(form.mosts[:kept])
        most += sum(x * pow(2, BITS * i, p) for i, x in enumerate(form.mosts[kept:], kept))
        shift = 64 * _ROWS - form.shift
        even, odd = self._joined(most, shift)
        return self._store_limbs(even, odd, most << shift, _ROWS)

    def write(self) -> Builder:
        match self._operation:
            case "leave":
                return self._leave()
            case "enter":
                self._shorten(self._entered())
            case "add" | "sub":
                a, b = self._operand(1), self._operand(2)
                terms = zip(a, b if self._operation == "add" else self._negated(b), strict=True)
                self._shorten([self.v.sum(x, y) for x, y in terms])
            case _:
                self._multiply()
        self._note("carry once, and store the result")
        digits = [self._carried(self.cut + at) for at in self._vectors]
        self.vector.store(self.vector.operand(0, len(digits)), digits)
        return self.vector
