import json

import pytest

from tests.support import RELEASED, SKETCH, save
from tfs2f.images import SAMPLE_SKETCH


@pytest.fixture
def photo(cli, tmp_path):
    assert (
        cli(
            "generate", SAMPLE_SKETCH, "-o", tmp_path, "--hair", "red", "--seed", 3, "--variants", 2
        )[0]
        == 0
    )
    return tmp_path / "sample-sketch.png"


@pytest.mark.parametrize("suffix", [".png", ".variants.png"])
def test_a_photo_and_a_sheet_are_made_again(cli, photo, suffix):
    code, printed, _ = cli("verify", photo.with_suffix(suffix), "--sketch", SAMPLE_SKETCH)
    assert code == 0 and printed.endswith("Made again, it is identical.\n")


def test_the_int8_model_is_told_from_its_namesake(cli, tmp_path):
    assert cli("generate", SAMPLE_SKETCH, "-o", tmp_path, "--model", "general-int8")[0] == 0
    code, printed, _ = cli("verify", tmp_path / "sample-sketch.png", "--sketch", SAMPLE_SKETCH)
    assert code == 0 and printed.endswith("Made again, it is identical.\n")


def test_another_photo_sketch_or_model_is_told(cli, photo, tmp_path):
    other = save(SKETCH.rotate(1), tmp_path / "other.png")
    for arguments, reason in (
        ((other, "--record", photo.with_suffix(".json")), "is not the photo"),
        ((photo, "--sketch", other), "is not the sketch"),
        ((photo, "--sketch", SAMPLE_SKETCH, "--model", "cuhk"), "other weights"),
        ((other,), "other.json"),
    ):
        code, _, errors = cli("verify", *arguments)
        assert code == 1 and reason in errors


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"described": {"hair": "black"}}, "differs"),
        ({"guessed": {}}, "guessed"),
        ({"guessed": {"skin": "very-dark", "eyes": "hazel"}}, "guessed"),
        ({"sketch": None}, "incomplete"),
        ({"model": {"name": "../elsewhere"}}, "--model"),
        ({"format_version": 99}, "newer"),
    ],
)
def test_an_edited_record_fails(cli, photo, change, reason):
    record = photo.with_suffix(".json")
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    code, _, errors = cli("verify", photo, "--sketch", SAMPLE_SKETCH)
    assert code == 1 and reason in errors


def test_a_record_of_format_1_is_made_again(cli):
    options = ("--sketch", SAMPLE_SKETCH, "--model", RELEASED / "1/run")
    code, printed, _ = cli("verify", RELEASED / "1/sample-sketch.png", *options)
    assert code == 0 and "Made again" in printed
