"""`check` on a SIKE folder: as it was written, and broken on purpose."""

import shutil

import pytest

import fieldsmith
from fieldsmith.sike.check import SIKE_CHECKS, WIPED
from fieldsmith.verify import check_folder
from fieldsmith.verify.secrecy.follower import NO_ADDRESS, NO_BRANCH

SMALL = "karmakar-example"
pytestmark = pytest.mark.wide


@pytest.mark.parametrize(
    ("prime", "target"),
    [(SMALL, "native"), ("p434", "native"), ("2^2*3-1", "c64"), ("2^9*3^3*5^2*7*11*23-1", "c32")],
)
def test_a_folder_passes(sike_folder, prime, target):
    report = fieldsmith.check(sike_folder(prime, target))
    assert report.failures == ()


def test_a_folder_passes_with_its_kernels_emulated(sike_folder):
    assert check_folder(sike_folder(SMALL), emulate=True, extension=SIKE_CHECKS).failures == ()


FAULTS = {
    "a branch on the ladder's bit": (
        "ladder.h",
        "lib_point_packed_cswap(",
        "if (differs) lib_point_packed_cswap(",
        ("sidh_public_odd", NO_BRANCH),
    ),
    "a secret pointer given to a kernel": (
        "ladder.h",
        "exchange_before(l, k, side->secret_bits, side);",
        "exchange_before(l, k, side->secret_bits, side);"
        "sqr((element *)&l[OTHER], (const element *)&l[k[0] & 1]);",
        ("sidh_shared_even", NO_ADDRESS),
    ),
    "a branch on acceptance": (
        "kem.c",
        "accepted = mask_if_zero(difference);",
        "accepted = mask_if_zero(difference); if (!accepted) return;",
        ("kem_dec", NO_BRANCH),
    ),
    "no wiping": ("wipe.h", "words[i] = 0;", "words[0] = 0;", ("kem_enc_derand", WIPED)),
    "no comparison": (
        "kem.c",
        "mask_if_zero(difference)",
        "mask_if_zero(difference & 0)",
        ("kem_dec", "It rejects implicitly."),
    ),
    "no validation": (
        "sidh.c",
        "has_odd_basis(even_pk) - 1",
        "has_odd_basis(even_pk) & 0",
        ("sidh_validate_even", "It refuses the other party's key."),
    ),
    "another hash": ("shake.h", "0x1f", "0x06", ("kem_enc", "It follows the specification.")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found(sike_folder, tmp_path, fault):
    file, old, new, wanted = FAULTS[fault]
    folder = shutil.copytree(sike_folder(SMALL), tmp_path / "lib")
    path = folder / f"lib_{file}"
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))
    assert wanted in [(each.function, each.claim) for each in fieldsmith.check(folder).failures]
