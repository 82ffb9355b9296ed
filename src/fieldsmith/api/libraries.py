"""Making a library, checking one and proving one."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from fieldsmith.api.formulas import FormulaReport, Formulas, formula_reports, graph_of, loss_notices
from fieldsmith.api.targeting import NATIVE, choose_request
from fieldsmith.errors import CheckError, host_errors
from fieldsmith.library import Manifest, Request, install, read_manifest, render
from fieldsmith.library.folder import require_writable
from fieldsmith.library.manifest import MANIFEST
from fieldsmith.library.tuning import Tuning, read_tuning
from fieldsmith.paths import user_path
from fieldsmith.proof.report import ProofReport
from fieldsmith.representations.plan import METHODS
from fieldsmith.sike.render import LAYER
from fieldsmith.verify import CheckReport, check_folder
from fieldsmith.verify.proof import prove_folder

PathLike = str | os.PathLike[str]
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Library:
    """What `generate` made."""

    folder: Path
    name: str
    expression: str
    bits: int
    target: str
    method: str
    lanes: int
    dispatch: bool
    limbs: int
    limb_bits: int
    files: tuple[str, ...]
    kernels: dict[str, dict[str, str | int]]
    """For each function in assembly: its recipe, and counts of instructions and multiplies."""
    notices: tuple[str, ...]
    check: CheckReport | None
    proof: ProofReport | None
    lane_gains: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each kind of vector lanes that gains: the modelled speed of one element's `fp_mul` and
    `fp2_mul`, over that of scalar code."""
    formulas: dict[str, FormulaReport] = field(default_factory=dict)


def generate(
    prime: str | int,
    *,
    target: str = NATIVE,
    name: str | None = None,
    method: str = METHODS[0],
    recipe: str = "",
    lanes: int = 1,
    dispatch: bool = False,
    canonical: bool = False,
    formulas: Formulas = (),
    extras: bool = False,
    i_squared: int | None = None,
    tuning: PathLike | None = None,
    check: bool = True,
    output: PathLike | None = None,
    progress: Progress | None = None,
) -> Library:
    """Write the Fp and Fp2 library of a prime, once it has passed `check` and `prove`.

    A library with no assembly is not proved here; `check=False` skips both steps.
    `tuning` is a folder that `tune` wrote, or its manifest, and gives the target and the recipes.
    `dispatch` makes an x86-64 library that chooses its scalar and vector code as it runs.
    `canonical` keeps the limbs of every result below p, lazy sums included.
    `formulas` are Python files, which are run, or the names of bundled ones.
    `extras` adds norms, higher roots, logarithms, sampling, `sgn0` and big-endian bytes.
    `i_squared` is the small non-residue that defines Fp2.
    The name defaults to p and the prime's bit length, and the folder to the name. Raises
    InputError for a bad request, CheckError for a failed check and HostError if the surroundings
    stop it, and then writes nothing.
    """
    stored = None if tuning is None else _stored_tuning(user_path(tuning))
    if stored and target.lower() == NATIVE:
        target = stored.target
    request, notices = choose_request(
        prime,
        target,
        name,
        method,
        recipe,
        lanes,
        dispatch=dispatch,
        canonical=canonical,
        extras=extras,
        i_squared=i_squared,
    )
    request = request.tuned(stored) if stored else request
    request = request.with_formulas(graph_of(formulas))
    return make_library(render, request, notices, check, output, progress)


def _stored_tuning(path: Path) -> Tuning:
    return read_tuning(path / MANIFEST if os.path.isdir(path) else path)  # noqa: PTH112


def require_passed(result: CheckReport | ProofReport) -> None:
    if not result.passed:
        raise CheckError(f"{result}\nnothing was written; --no-check writes it unchecked")


@host_errors()
def make_library(
    renderer: Callable[[Request], tuple[Manifest, dict[str, str]]],
    request: Request,
    notices: tuple[str, ...],
    check: bool,
    output: PathLike | None,
    progress: Progress | None,
) -> Library:
    say = progress or (lambda _: None)
    resolved, chosen, name = request.plan.prime, request.target.name, request.name
    folder = user_path(name if output is None else output)
    require_writable(folder)

    say(f"Generating {name} for {chosen}")
    manifest, files = renderer(request)
    report, proof, formulas = None, None, formula_reports(manifest)
    notices += tuple(loss_notices(formulas))

    def approve(trial: Path) -> None:
        nonlocal report, proof
        say(f"Building and checking {name}")
        require_passed(report := _check(trial))
        if manifest.kernels:
            say(f"Proving {name}")
            require_passed(proof := prove_folder(trial))

    install(files, folder, approve if check else None)
    return Library(
        folder=folder,
        name=name,
        expression=resolved.expression,
        bits=resolved.bits,
        target=chosen,
        method=request.method,
        lanes=request.lanes,
        dispatch=request.dispatch,
        limbs=request.plan.limbs,
        limb_bits=request.plan.word_bits,
        files=tuple(sorted(files)),
        kernels=manifest.kernels,
        notices=notices,
        check=report,
        proof=proof,
        lane_gains=_lane_gains(manifest.request),
        formulas=formulas,
    )


def _lane_gains(request: Request) -> dict[str, dict[str, float]]:
    return {
        f"{each.plan.lanes} lanes on {each.unit.title}": {
            product: round(each.gain(request.target, request.plan, degree), 1)
            for degree, product in enumerate(("fp_mul", "fp2_mul"), 1)
        }
        for each in request.vectors
        if each.gains(request.target, request.plan)
    }


@host_errors()
def check(folder: PathLike) -> CheckReport:
    """Build a folder as it now is, and check its results, its ABI and its timing behaviour."""
    return _check(user_path(folder))


def _check(folder: Path) -> CheckReport:
    manifest = read_manifest(folder)
    if LAYER not in manifest.layers:
        return check_folder(folder)
    # The emulator comes with it, which the other commands should not wait for.
    from fieldsmith.sike.check import SIKE_CHECKS

    return check_folder(folder, extension=SIKE_CHECKS)


@host_errors()
def prove(folder: PathLike) -> ProofReport:
    """Prove every function in a folder's assembly, as it now stands, for all allowed inputs."""
    return prove_folder(user_path(folder))
