"""The C files of a library's formulas."""

import re

import jinja2

from fieldsmith.library.formulas import declarations
from fieldsmith.library.formulas.shares import Share, batch_size
from fieldsmith.library.formulas.vector_form import vector_bodies
from fieldsmith.library.request import Request
from fieldsmith.library.sources import named, package_source
from fieldsmith.representations.graph import MASK
from fieldsmith.representations.graph_bodies import body_name


def template_values(request: Request, shares: list[Share]) -> dict[str, object]:
    """Return what the header and the C files know of the formulas."""
    return {
        "graph": request.formulas,
        "shares": shares,
        "vector_bodies": vector_bodies(request),
        "batch": batch_size(request),
        "declarations": declarations,
        "body_name": body_name,
        "MASK": MASK,
        "holding": lambda types: [x for x in shares if not x.layouts.keys().isdisjoint(types)],
        "packed_bytes": lambda record: max((x.packed_bytes(record) for x in shares), default=0),
        "batch_bytes": lambda record: max((x.batch_bytes(record) for x in shares), default=0),
    }


def formula_sources(
    request: Request, shares: list[Share], environment: jinja2.Environment
) -> dict[str, str]:
    """Return the C file and its private headers, by their names after the library's."""
    name = request.name
    out = {"records.h": named(package_source("records.h"), name)}
    for share in shares:
        unit, lanes = share.unit, share.vectors.plan.lanes
        text = package_source(f"zeros_{unit}.h") + "\n" + package_source("lane_records.h")
        text = re.sub(r"\bunit_", f"{unit}_", re.sub(r"\bUNIT_", f"{unit.upper()}_", text))
        text = re.sub(r"\bfield_fpxN_\w+", rf"\g<0>{share.vectors.suffix}", text)
        out[f"records_{unit}.h"] = named(text.replace("fpxN", f"fpx{lanes}"), name)
    out["formulas.c"] = environment.get_template("formulas.c.j2").render()
    return out
