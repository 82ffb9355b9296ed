"""The two statements of inline assembly that the prover reads, letter for letter."""

import re

BARRIER = "__barrier"
"""An empty statement, whose operands keep their values."""
MOVES = "__moves"
"""Its first three operands take the values of the next three, if the last two share no bit."""

_OPERAND = r"\( (\w+(?: (?:->|\.) \w+)?) \)"
_KEPT = rf'"\+r" {_OPERAND}'
_EMPTY = rf'__asm__(?: volatile)? \( "" : {_KEPT}(?: , {_KEPT})* \)'
_TEXTS = {
    "test {%7, %6|%6, %7}; cmovz {%3, %0|%0, %3}; "
    "cmovz {%4, %1|%1, %4}; cmovz {%5, %2|%2, %5}": "er",
    r"tst %6, %7\ncsel %0, %3, %0, eq\ncsel %1, %4, %1, eq\ncsel %2, %5, %2, eq": "Lr",
}
"""For x86-64 in both syntaxes, and for AArch64; each with the constraint of its last operand."""


def _operands(*constraints: str) -> str:
    return " , ".join(f'"{re.escape(each)}" {_OPERAND}' for each in constraints)


INLINE_ASSEMBLY = re.compile(
    "|".join(
        [
            _EMPTY,
            *(
                rf'__asm__ \( "{re.escape(text)}" : {_operands("+&r", "+&r", "+r")}'
                rf' : {_operands(*"rrrr", last)} : "cc" \)'
                for text, last in _TEXTS.items()
            ),
        ]
    )
)


def as_call(statement: str) -> str:
    name = BARRIER if re.fullmatch(_EMPTY, statement) else MOVES
    return f"{name} ( {' , '.join(re.findall(_OPERAND, statement))} )"
