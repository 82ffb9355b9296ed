"""`check` runs eight lanes on any host, and finds their faults on every path."""

import ctypes
import shutil
import struct
from itertools import islice
from random import Random

import pytest
from proof.harness import edit

import fieldsmith
from fieldsmith.isa.x86_64.cpuid import with_prerequisites
from fieldsmith.library import read_manifest
from fieldsmith.runtime import host
from fieldsmith.runtime.build import build_binaries
from fieldsmith.runtime.lanes import LaneLayout, lane_kernels
from fieldsmith.runtime.loader import load_library
from fieldsmith.runtime.toolchain import bundled_compiler
from fieldsmith.verify import check_folder, dispatch, windows
from fieldsmith.verify.check import build_hooks
from fieldsmith.verify.features import check_supported
from fieldsmith.verify.lanes.cases import LaneCases
from fieldsmith.verify.lanes.domains import REGISTERS
from fieldsmith.verify.lanes.interpreter import Interpreter, run_kernel
from fieldsmith.verify.lanes.replay import Replay
from fieldsmith.verify.secrecy.follower import NO_BRANCH

PRIME, SIKE_PRIME = "2^89-1", "2^9*3^3*5^2*7*11*23-1"
wide = pytest.mark.wide


class NoWatchdog:
    def run(self, action, *_):
        return action()


def built(folder, workdir):
    return build_binaries(folder, read_manifest(folder), workdir, bundled_compiler(), emulate=True)


@pytest.fixture
def without_vectors(monkeypatch):
    features = {each for each in host.host_features() if not each.startswith(("avx", "fma"))}
    monkeypatch.setattr(host, "host_features", lambda: frozenset(features))


def test_the_cases_reach_each_extreme_and_stay_in_range(lane_folder):
    request = read_manifest(lane_folder(PRIME, lanes=8)).request
    layout, p = LaneLayout(request.plan, 8, request.vectors[0].plan), 2**89 - 1
    for name, bound in (("fpx8_add", 2 * p), ("fpx8_mul", 4 * p)):
        calls = list(islice(LaneCases(layout, request.contracts[name]).values(), 18))
        limbs = [x for call in calls for (x,) in call.inputs["a"]]
        held = {low + (high << 52) for low, high in limbs}
        assert {0, bound - 1, (bound - 1 >> 52 << 52) - 1} <= held
        assert held & {p - 1, p, p + 1}
        assert max(held) < bound
        assert all(0 <= low < 2**52 for low, _ in limbs)
        assert len({tuple(call.shared.items()) for call in calls[:5]}) == 5


def test_supported_asks_for_each_feature_and_each_piece_of_state(lane_folder, tmp_path):
    binaries = built(folder := lane_folder(PRIME, lanes=8), tmp_path)
    features = read_manifest(folder).request.features
    needed = with_prerequisites(features)
    assert len(needed) == 13
    for missing in (*needed, "fma", "avx512bw"):
        emulator = binaries.emulator()
        emulator.pretend_to_lack([missing])
        assert emulator.call("lib_supported", ()).value == (missing not in needed), missing
    assert not check_supported(binaries, features, NoWatchdog()).failures


@wide
@pytest.mark.parametrize(
    ("old", "new", "without"),
    [
        ("0xe0", "0x60", "zmm16-31 state"),
        (r" \| 1u << 31", "", "avx512vl"),
        (r"1u << 27 \| ", "", "osxsave"),
        (r"1u << 16", "1u << 16 | 1u << 30", "fma or"),
    ],
)
def test_a_wrong_question_to_the_processor_is_found(lane_folder, tmp_path, old, new, without):
    folder = shutil.copytree(lane_folder(PRIME, lanes=8), tmp_path / "lib")
    edit(folder / "lib_cpu.c", "", old, new)
    features = read_manifest(folder).request.features
    ((_, failure),) = check_supported(built(folder, tmp_path), features, NoWatchdog()).failures
    assert failure.input.startswith(f"a processor without {without}")


@wide
@pytest.mark.parametrize("is_hidden", [True, False])
def test_wrong_values_a_breach_and_a_leak_are_found(lane_folder, tmp_path, request, is_hidden):
    if is_hidden:
        request.getfixturevalue("without_vectors")
    folder = shutil.copytree(lane_folder(PRIME, lanes=8), tmp_path / "lib")
    kernels, source = folder / "lib_x8_ifma.S", folder / "lib_ifma_lanes_x8.c"
    edit(kernels, "SYMBOL(lib_fpx8_mul)", "vpmadd52huq .*", "")
    edit(kernels, "SYMBOL(lib_fpx8_sub)", "vzeroupper", "mov rax, [rdx + 128]; vzeroupper")
    # The value is right, and a lazy sum stays lazy.
    copy = "vmovdqu64 zmm0, zmmword ptr [rsi + {0}]; vmovdqu64 zmmword ptr [rdi + {0}], zmm0; "
    edit(
        kernels,
        "SYMBOL(lib_fpx8_carry)",
        "endbr64",
        f"endbr64; {copy.format(0)}{copy.format(64)}ret",
    )
    edit(source, "void lib_fpx8_select", "{", "{ if (mask) { *r = *b; return; }")
    edit(source, "void lib_fp2x8_permute", r"a\), choice", "a), choice ^ 1u << 23")
    report = check_folder(folder)
    broken = {"fpx8_mul", "fpx8_sub", "fpx8_carry", "fpx8_select", "fp2x8_permute"}
    assert {each.function for each in report.failures} == broken
    claims = {(each.function, each.claim) for each in report.failures}
    assert ("fpx8_carry", "Its limbs are below 2^52, and their sum below 2p.") in claims
    assert ("fpx8_select", NO_BRANCH) in claims


@wide
def test_without_the_unit_only_a_windows_entry_that_saves_too_little_fails(
    lane_folder, tmp_path, without_vectors
):
    folder = shutil.copytree(lane_folder("p434", lanes=8, recipe="ymm"), tmp_path / "lib")
    edit(folder / "lib_x8_ifma.S", "SYMBOL(lib_fpx8_add)", "vzeroupper", "vpxorq ymm6, ymm6, ymm6")
    report = check_folder(folder)
    assert [(x.function, x.claim, x.detail) for x in report.failures] == [
        ("fpx8_add", windows.WINDOWS_CONVENTION, "on Windows, it does not preserve xmm6")
    ]
    stated = read_manifest(folder).kernels["fp2x8_mul"]["stack"]
    assert stated > 0
    assert abs(report.stack["fp2x8_mul"] - stated) <= 16
    assert report.stack["fpx8_unpack"] >= 9 * 64
    assert "fpx8_rescale_in" not in report.stack


@wide
def test_a_fault_on_each_path_and_in_the_choice_is_found(lane_folder, tmp_path):
    folder = shutil.copytree(lane_folder(PRIME, lanes=8, dispatch=True), tmp_path / "lib")
    source = folder / "lib_dispatch.c"
    edit(source, "void lib_fpx8_add_otherwise", r"add_plain", "sub_plain")
    edit(source, "void lib_fpx8_sub(", r"sub_avx2\(r, a, b", "sub_avx2(r, b, a")
    edit(source, "void lib_fpx8_sqr_otherwise", r"sqr_avx2", "carry_avx2")
    edit(source, "void lib_fp2x8_mul_otherwise", "path == WITH_IFMA", "0")
    edit(folder / "lib_cpu.h", "", "0xe0", "0xc0")
    found = {(each.function, each.claim): each for each in check_folder(folder).failures}
    assert found.pop(("fpx8_add", "r = a + b.")).detail.startswith("on the portable path")
    assert found.pop(("fpx8_sub", "r = a - b.")).detail.startswith("on the AVX2 path")
    assert found.pop(("fpx8_sqr", "r = a^2.")).detail.startswith("on the path of AVX2 without ADX")
    chosen = found.pop(("fp2x8_mul", dispatch.CHOOSES_LANES))
    assert (chosen.input, chosen.detail[:17]) == ("every feature", "as the first call")
    assert {each.input for each in found.values()} == {"a processor without opmask state"}


@pytest.fixture(scope="module")
def sike_folder(tmp_path_factory):
    options = {"target": "x86-64", "name": "lib", "lanes": 8, "dispatch": True, "check": False}
    output = tmp_path_factory.mktemp("sike") / "lib"
    return fieldsmith.sike_generate(SIKE_PRIME, output=output, **options).folder


@wide
def test_a_replay_gives_the_interpreters_bits(sike_folder, tmp_path):
    binaries, replay = built(sike_folder, tmp_path), load_library(build_hooks(tmp_path)).replay
    interpreter, random = Interpreter(binaries.image), Random(1)
    for name, kernel in lane_kernels(binaries).items():
        contract, layout = kernel.contract, kernel.layout
        if len(contract.parameters) > 4:
            continue
        function, plan, width = interpreter.function(kernel, binaries.image.exports[f"lib_{name}"])
        recorded, apart = Replay(function, plan, width), tuple(range(len(contract.parameters)))
        for _ in range(5):
            inputs = LaneCases(layout, contract).call(apart, random.randrange(9)).inputs
            packed = [bytes(1024), *(layout.pack(x, inputs[x.name]) for x in contract.inputs)]
            buffers = [ctypes.create_string_buffer(each) for each in packed]
            replay(*[*buffers, None, None][:4], ctypes.c_void_p(recorded.address))

            def load(i, at, packed=packed, size=8 * width):
                return packed[i][at : at + size]

            form = f"<{width}{plan.limb_code}"
            for at, x in run_kernel(function, plan, REGISTERS[plan.unit](width), apart, load)[
                1
            ].items():
                assert struct.unpack_from(form, buffers[0], at) == struct.unpack(form, x), name


@wide
def test_sike_is_checked_on_every_path_without_a_vector_unit(
    sike_folder, tmp_path, without_vectors
):
    folder = shutil.copytree(sike_folder, tmp_path / "lib")
    edit(folder / "lib_x8_ifma.S", "SYMBOL(lib_formula_image_3_lanes_ifma)", "vpsubq", "vpaddq")
    failures = fieldsmith.check(folder).failures
    assert "image_3" in {each.function for each in failures}
    assert any(each.function.startswith(("sidh", "kem")) for each in failures)
    assert not any(each.detail.startswith("on the") for each in failures)
