"""What `fieldsmith check` adds for a SIKE folder: whole operations, for values and for leaks.

Secrecy has been followed through the kernels and the formulas on their own. Here kernels and vector
bodies run natively, or portable ones run in their place, so that an operation takes a fraction of a
second. Vector code that the host cannot run is replayed in C.
"""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from fieldsmith.bench.native import address_of
from fieldsmith.library import read_manifest
from fieldsmith.proof.program import RefusalError
from fieldsmith.representations.graph_bodies import LANES
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call
from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.lanes import lane_kernels
from fieldsmith.runtime.loader import load_library
from fieldsmith.runtime.machine import SLOTS, SLOTS_END, FaultError, Machine
from fieldsmith.sike.build import RANDOMBYTES
from fieldsmith.sike.calls import OTHER, PARTIES, SIGNATURES, Caller, Result
from fieldsmith.sike.kat import FIRST_RECORD_DIGESTS, make_record, official_seeds
from fieldsmith.sike.parameters import Parameters
from fieldsmith.verify.effort import EMULATED, NATIVE, TRACED, Effort, Speed
from fieldsmith.verify.extension import Extension
from fieldsmith.verify.formulas.stand_ins import StandIns
from fieldsmith.verify.leaks import CONVENTION
from fieldsmith.verify.outcomes import describe, describe_breaches
from fieldsmith.verify.report import ABI, LEAKS, VALUES, Failure
from fieldsmith.verify.secrecy.follower import Follower, Operand
from fieldsmith.verify.task import RETURNS, Findings, Task
from fieldsmith.verify.watchdog import Watchdog

WIPED = "No secret stays on the stack."

_RELAYED = {"fp2_sqr": 2, "fp_mul": 3} | {
    f"fp2_{operation}": 3 for operation in ("mul", "add", "sub", "add_lazy", "sub_lazy")
}
_MOST_POINTERS = 4
_PUBLIC = ("ciphertext", "public_key")
_STAND_INS: dict[Path, StandIns] = {}
"""For each binary that this worker has met."""
_WITH_SECRETS = (
    *("kem_dec", "kem_enc_derand", "kem_keypair_derand"),
    *(f"sidh_{operation}_{party}" for operation in ("public", "shared") for party in PARTIES),
)


class _Broken(Exception):
    def __init__(self, checker: str, claim: str, detail: str) -> None:
        self.checker, self.claim, self.detail = checker, claim, detail


def _require(holds: bool, claim: str, detail: str = "it does not") -> None:
    if not holds:
        raise _Broken(VALUES, claim, detail)


class _Watched(Caller):
    """Calls under a timer, and remembers the last call for a failure to name."""

    def __init__(
        self,
        machine: Machine,
        binaries: Binaries,
        watchdog: Watchdog,
        speed: Speed,
        log: list[Call],
    ) -> None:
        parameters = Parameters.of(binaries.plan.prime)
        super().__init__(machine, binaries.name, parameters.sizes)
        products = 200 * binaries.plan.prime.bits + 100 * sum(parameters.odd.degrees)
        self._patience = 5 + 50 * products * Effort(binaries.plan, speed).seconds("fp2_mul")
        self._watchdog, self._log = watchdog, log

    def __call__(self, function: str, *inputs: bytes) -> Result:
        call = Call(function, dict(zip(SIGNATURES[function].inputs, inputs, strict=True)))
        self._log.append(call)
        return self._watchdog.run(
            partial(super().__call__, function, *inputs), call, self._patience
        )


def _shake(data: bytes, size: int) -> bytes:
    return hashlib.shake_256(data).digest(size)


def _drawn(size: int) -> bytes:
    """What the randombytes of pattern.c gives."""
    return bytes((size + 29 * i) % 256 for i in range(size))


def _flipped(data: bytes) -> bytes:
    return data[:-1] + bytes([data[-1] ^ 1])


def _check_sidh(call: Caller, random: Random) -> None:
    sizes = call.sizes
    for _ in range(2):
        secrets = {"even": random.randbytes(sizes.even_secret)}
        secrets["odd"] = random.randbytes(sizes.odd_secret)
        keys = {each: call(f"sidh_public_{each}", secrets[each]).outputs[0] for each in PARTIES}
        one, other = (call(f"sidh_shared_{x}", secrets[x], keys[OTHER[x]]) for x in PARTIES)
        _require(one.succeeded and one == other, "Both parties reach the same secret.")
    both = call("sidh_respond_even", secrets["even"], keys["odd"]).outputs
    _require(both == (keys["even"], *one.outputs), "It gives what the two rounds do.")
    for party in PARTIES:
        validate = partial(call, f"sidh_validate_{party}")
        _require(validate(keys[party]).succeeded, "It accepts a genuine key.")
        _require(not validate(keys[OTHER[party]]).succeeded, "It refuses the other party's key.")
        refused = call(f"sidh_shared_{party}", secrets[party], b"\xff" * sizes.public_key)
        _require(not refused.succeeded, "It refuses a key that is not canonical.")
        key, secret = call(f"sidh_keypair_{party}").outputs
        _require(
            call(f"sidh_public_{party}", secret).outputs == (key,), "It gives a matching pair."
        )


def _check_sike(call: Caller, whole: Caller, expression: str) -> None:
    """The hashing is done again with Python's SHAKE256, around the library's SIDH.

    `whole` runs the library's own kernels, for which `call` may have stand-ins.
    """
    sizes, size = call.sizes, call.sizes.shared_secret
    pk, sk = call("kem_keypair").outputs
    seeded = call("kem_keypair_derand", _drawn(size) + _drawn(sizes.odd_secret)).outputs
    _require(seeded == (pk, sk), "It gives what kem_keypair does with those random bytes.")
    r = _shake(_drawn(size) + pk, sizes.even_secret)
    pad = _shake(call("sidh_shared_even", r, pk).outputs[0], size)
    ct = call("sidh_public_even", r).outputs[0]
    ct += bytes(a ^ b for a, b in zip(_drawn(size), pad, strict=True))
    ss = _shake(_drawn(size) + ct, size)
    _require(call("kem_enc", pk).outputs == (ct, ss), "It follows the specification.")
    _require(whole("kem_dec", ct, sk).outputs == (ss,), "It recovers the shared secret.")
    forgeries = [bytes(len(ct)), pk + ct[-size:]]
    # In a toy field, the changed message may have the same r, and then it is no forgery.
    other_r = _shake(_flipped(_drawn(size)) + pk, sizes.even_secret)
    if call("sidh_public_even", other_r).outputs != (ct[:-size],):
        forgeries.append(_flipped(ct))
    for forged in forgeries:
        rejected = _shake(sk[:size] + forged, size)
        _require(call("kem_dec", forged, sk).outputs == (rejected,), "It rejects implicitly.")
    if wanted := FIRST_RECORD_DIGESTS.get(expression):
        record = b"".join(make_record(call, next(official_seeds())).values())
        _require(hashlib.sha256(record).hexdigest() == wanted, "It gives the first known answer.")


def _secret_inputs(call: Caller, function: str, random: Random) -> list[tuple[bytes, ...]]:
    """Return calls that differ only in their secrets. Of kem_dec's, only the first accepts."""
    sizes = call.sizes
    pk, sk = call("kem_keypair_derand", random.randbytes(sizes.seed)).outputs
    ct = call("kem_enc_derand", pk, random.randbytes(sizes.shared_secret)).outputs[0]
    public = {
        "ciphertext": ct,
        "public_key": ct[: sizes.public_key] if function == "sidh_shared_odd" else pk,
    }
    kinds = SIGNATURES[function].inputs
    (size,) = (getattr(sizes, kind) for kind in kinds if kind not in public)
    secrets = (sk if function == "kem_dec" else random.randbytes(size), bytes(size), b"\xff" * size)
    return [tuple(public.get(kind, secret) for kind in kinds) for secret in secrets]


def _check_leaks(
    function: str, inputs: tuple[bytes, ...], plain: Caller, followed: Caller, follower: Follower
) -> None:
    kinds = enumerate(SIGNATURES[function].inputs, len(SIGNATURES[function].outputs))
    follower.restart((), [slot for slot, kind in kinds if kind in _PUBLIC])
    result = followed(function, *inputs)
    if leak := follower.found():
        raise _Broken(LEAKS, *leak)
    if result.breaches:
        raise _Broken(ABI, CONVENTION, describe_breaches(result.breaches))
    _require(result == plain(function, *inputs), "It gives the same in the emulator.")


def _check_wiping(function: str, cases: Sequence[tuple[bytes, ...]], emulated: Caller) -> None:
    """Past the arguments, the stack is the only memory that the code can write."""
    first = None
    for inputs in cases:
        emulated(function, *inputs)
        left = emulated.machine.memory[SLOTS_END:]
        if left != (first := first or left):
            detail = "two secrets leave different bytes below the caller's frame"
            raise _Broken(LEAKS, WIPED, detail)


def _relay_lanes(
    binaries: Binaries, folder: Path, hooks: Path, emulator: Emulator, follower: Follower
) -> None:
    if not binaries.vectors_in_use:
        return
    manifest = read_manifest(folder)
    if binaries.linked not in _STAND_INS:
        _STAND_INS[binaries.linked] = StandIns(binaries, manifest, hooks)
    native = load_library(binaries.native) if binaries.native and _runs_here(binaries) else None
    kernels = [
        name
        for name, kernel in lane_kernels(binaries).items()
        if kernel.code in binaries.vectors_in_use
        and len(kernel.contract.parameters) <= _MOST_POINTERS
    ]
    endings = tuple(f"_{LANES}{code.suffix}" for code in binaries.vectors_in_use)
    bodies = [name for name in manifest.bodies if name.endswith(endings)]
    for name in kernels + bodies:
        if (symbol := f"{binaries.name}_{name}") in binaries.image.exports:
            replay, is_body = _STAND_INS[binaries.linked].replay(symbol), name in bodies
            runner = address_of(load_library(hooks), "replay_on" if is_body else "replay")
            follower.relay(
                emulator.address_of(symbol),
                address_of(native, symbol) if native else runner,
                # A result counts as read, since it may have gaps that hold other lanes.
                [Operand(each.size, True, each.writable) for each in replay.operands],
                replay.stack_bytes,
                replay.address,
                takes_table=is_body,
            )


def _runs_here(binaries: Binaries) -> bool:
    return all(each.runs_here for each in binaries.vectors_in_use)


def _relayed(
    binaries: Binaries, folder: Path, hooks: Path, host_library: Path | None, follows: bool = False
) -> tuple[Machine, Follower]:
    """The scalar kernels are taken from `host_library`, if there is one."""
    emulator = binaries.emulator()
    follower = Follower(emulator, hooks, only_relays=not follows)
    _relay_lanes(binaries, folder, hooks, emulator, follower)
    if host_library:
        native, probe = load_library(host_library), binaries.emulator()
        symbols = {f"{binaries.name}_{name}": name for name in _RELAYED}
        zeros = [probe.base + slot for slot in SLOTS[:_MOST_POINTERS]]
        # Two names may share their code. Then the first, which is the stricter, stands for both.
        for address, symbol in {emulator.address_of(s): s for s in reversed(symbols)}.items():
            depth = probe.stack_used(partial(probe.call, symbol, zeros))
            size = binaries.plan.element_bytes * (2 if symbols[symbol].startswith("fp2") else 1)
            operands = [Operand(size, at > 0, at == 0) for at in range(_RELAYED[symbols[symbol]])]
            follower.relay(address, address_of(native, symbol), operands, depth)
    return emulator, follower


def _perform(
    task: Task, binaries: Binaries, folder: Path, hooks: Path, watchdog: Watchdog
) -> Findings:
    log = [Call(task.subject, {})]
    random, host_library = Random(task.subject), binaries.native or binaries.host_equivalent

    def watched(machine: Machine, speed: Speed) -> Caller:
        return _Watched(machine, binaries, watchdog, speed, log)

    try:
        if binaries.native and _runs_here(binaries):
            whole = plain = watched(binaries.load().machine, NATIVE)
        elif binaries.unit:
            whole = plain = watched(_relayed(binaries, folder, hooks, host_library)[0], TRACED)
            if binaries.host_equivalent:
                whole = watched(_relayed(binaries, folder, hooks, None)[0], TRACED)
        else:
            whole = plain = watched(binaries.emulator(), EMULATED)
            if host_library:
                plain = watched(_relayed(binaries, folder, hooks, host_library)[0], TRACED)
        if task.subject == "SIDH":
            _check_sidh(plain, random)
        elif task.subject == "SIKE":
            _check_sike(plain, whole, binaries.plan.prime.expression)
        else:
            cases = _secret_inputs(plain, task.subject, random)
            emulator, follower = _relayed(binaries, folder, hooks, host_library, follows=True)
            _check_leaks(task.subject, cases[0], plain, watched(emulator, TRACED), follower)
            emulator = _relayed(binaries, folder, hooks, host_library)[0]
            _check_wiping(task.subject, cases, watched(emulator, TRACED))
            return Findings(len(cases), stack=follower.stack_use())
    except (_Broken, FaultError, RefusalError) as error:
        broken = error if isinstance(error, _Broken) else _Broken(task.checker, RETURNS, str(error))
        failure = Failure(log[-1].function, broken.claim, broken.detail, describe(log[-1]))
        return Findings(len(log) - 1, [(broken.checker, failure)])
    return Findings(len(log) - 1)


SIKE_CHECKS = Extension(
    functions=tuple(SIGNATURES),
    imports=("randombytes",),
    support=(RANDOMBYTES,),
    wants_host_equivalent=True,
    tasks=(
        *(Task(LEAKS, function) for function in _WITH_SECRETS),
        *(Task(VALUES, protocol) for protocol in ("SIDH", "SIKE")),
    ),
    perform=_perform,
)
