import json
import shutil

import pytest
from PIL import Image

from tests.support import SKETCH, encoded, png_header, run_command, save, turned_with_exif
from tfs2f.files import sha256
from tfs2f.images import SAMPLE_SKETCH

WITHOUT_TRAIN_EXTRA = (
    "sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'pydantic', 'scipy']))"
)


def test_a_plain_install_writes_the_photo_and_its_record_and_nothing_else(tmp_path):
    done = run_command("generate", SAMPLE_SKETCH, "-o", tmp_path, before=WITHOUT_TRAIN_EXTRA)
    photo = tmp_path / "sample-sketch.png"
    assert (done.returncode, done.stdout) == (0, f"{photo}\n")
    assert done.stderr == "Guessed, not described: the colour of skin, hair, eyes.\n"
    record = json.loads(photo.with_suffix(".json").read_text())
    assert record["photo"]["sha256"] == sha256(photo.read_bytes())
    assert record["sketch"]["sha256"] == sha256(SAMPLE_SKETCH.read_bytes())
    assert b"trainedAlgorithmicMedia" in Image.open(photo).info["xmp"]


@pytest.mark.parametrize(
    "arguments", ["prepare x -o y", "train x -o y", "evaluate x", "export cuhk -o y"]
)
def test_a_plain_install_says_how_to_get_the_rest(arguments, tmp_path):
    done = run_command(*arguments.split(), before=WITHOUT_TRAIN_EXTRA, cwd=tmp_path)
    assert done.returncode == 2
    assert 'pip install ".[train]"' in done.stderr and done.stderr.count("\n") == 1


def test_each_bad_input_gets_one_sentence_and_the_rest_is_done(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.jpg").write_text("not a picture")
    (tmp_path / "nothing.png").touch()
    (tmp_path / "cut.jpg").write_bytes(encoded(SKETCH, "JPEG")[:9000])
    save(Image.new("L", (300, 400), 255), tmp_path / "blank.png")
    names = ("empty", "text.jpg", "missing.png", "nothing.png", "cut.jpg", "blank.png")
    bad = [tmp_path / name for name in names]
    code, _, errors = cli("generate", *bad, SAMPLE_SKETCH, "-o", tmp_path / "out")
    assert code == 1 and (tmp_path / "out/sample-sketch.png").exists()
    assert len(errors.splitlines()) == len(bad) + 1 and "blank.png: no face found" in errors
    assert len(list((tmp_path / "out").iterdir())) == 2
    assert all(errors.count(str(path)) == 1 for path in bad)


def test_inputs_with_one_stem_each_get_a_photo(cli, tmp_path):
    for name in ["a.jpg", "a.png", "inner/A.png", "z/a-2.png"]:
        save(SKETCH, tmp_path / "in" / name)
    assert cli("generate", tmp_path / "in", "-o", tmp_path / "out")[0] == 0
    names = {path.name for path in (tmp_path / "out").glob("*.png")}
    assert names == {"a.png", "a-2.png", "a-3.png", "A-4.png"}


def test_an_input_is_never_replaced(cli, tmp_path):
    sketch = shutil.copy(SAMPLE_SKETCH, tmp_path / "face.png")
    assert cli("generate", sketch, "-o", tmp_path, "--overwrite")[0] == 1
    assert sketch.read_bytes() == SAMPLE_SKETCH.read_bytes()


def test_a_different_output_is_replaced_only_on_request(cli, tmp_path):
    arguments = ("generate", SAMPLE_SKETCH, "-o", tmp_path)
    assert cli(*arguments)[0] == cli(*arguments)[0] == 0
    photo = tmp_path / "sample-sketch.png"
    photo.write_bytes(b"retouched")
    assert cli(*arguments)[0] == 1 and photo.read_bytes() == b"retouched"
    assert cli(*arguments, "--overwrite")[0] == 0 and Image.open(photo).size == (200, 250)


def test_photos_in_a_folder_below_the_input_are_not_translated_again(cli, tmp_path):
    shutil.copy(SAMPLE_SKETCH, tmp_path)
    for _ in range(2):
        code, printed, _ = cli("generate", tmp_path, "-o", tmp_path / "out")
        assert code == 0 and len(printed.splitlines()) == 1


def test_names_in_any_script_and_with_any_extension(cli, tmp_path):
    names = ["my sketch.JPG", "Zoë.png", "容疑者.tiff", "رسم.webp"]
    (tmp_path / "in").mkdir()
    for name in names:
        shutil.copy(SAMPLE_SKETCH, tmp_path / "in" / name)
    assert cli("generate", tmp_path / "in", "-o", tmp_path / "out")[0] == 0
    photos = [tmp_path / "out" / f"{name.partition('.')[0]}.png" for name in names]
    assert len({photo.read_bytes() for photo in photos}) == 1


@pytest.mark.parametrize("suffix", ["pdf", "tiff"])
def test_each_page_is_translated_and_a_blank_one_named(cli, tmp_path, suffix):
    file = tmp_path / f"case.{suffix}"
    SKETCH.save(file, save_all=True, append_images=[Image.new("L", (90, 90), 255), SKETCH])
    code, _, errors = cli("generate", file, "-o", tmp_path / "out")
    assert code == 1 and f"page 2 of {file}: no face found" in errors
    assert {path.name for path in tmp_path.glob("out/*.png")} == {"case.png", "case.page3.png"}
    assert cli("verify", tmp_path / "out/case.page3.png", "--sketch", file)[0] == 0


def test_nothing_of_the_camera_or_the_place_comes_through(cli, tmp_path):
    (tmp_path / "Secret.jpg").write_bytes(turned_with_exif(SKETCH, 6))
    assert cli("generate", tmp_path / "Secret.jpg", "-o", tmp_path / "out")[0] == 0
    assert not any(b"Secret" in path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert not Image.open(tmp_path / "out/Secret.png").getexif()


def test_a_huge_image_is_refused_within_little_memory_and_no_network_is_used(tmp_path):
    (tmp_path / "huge.png").write_bytes(png_header(40_000, 40_000))
    guards = (
        "import os, resource\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and os._exit(9))"
    )
    inputs = (tmp_path / "huge.png", SAMPLE_SKETCH)
    done = run_command("generate", *inputs, "-o", tmp_path / "out", before=guards)
    assert done.returncode == 1 and "huge.png: it has more than 260 megapixels" in done.stderr
    assert (tmp_path / "out/sample-sketch.png").exists()


def test_the_record_says_what_was_described_and_what_guessed(cli, tmp_path):
    options = ("--hair", "Dark Brown", "--seed", 4, "--variants", 3)
    code, _, errors = cli("generate", SAMPLE_SKETCH, "-o", tmp_path, *options)
    assert (code, errors) == (0, "Guessed, not described: the colour of skin, eyes.\n")
    photo, sheet = (
        json.loads((tmp_path / f"sample-sketch{end}.json").read_text()) for end in ("", ".variants")
    )
    assert (photo["described"], photo["seed"]) == ({"hair": "dark-brown"}, 4)
    assert (
        photo["guessed"]
        == sheet["variants"][0]["guessed"]
        == {"skin": "very-dark", "eyes": "brown"}
    )
    assert [variant["seed"] for variant in sheet["variants"]] == [4, 5, 6]
    assert photo["alignment"]["eyes"][0] == pytest.approx([0.375, 0.5], abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        "--skin blond",
        "--hair #12345",
        "--seed -1",
        "--variants 0",
        "--model cuhk --eyes blue",
        "--skin tan --hair red --eyes grey --variants 2",
    ],
)
def test_a_request_that_cannot_be_followed_writes_nothing(cli, tmp_path, options):
    code, _, errors = cli("generate", SAMPLE_SKETCH, "-o", tmp_path, *options.split())
    assert code == 2 and errors.count("\n") == 1 and not any(tmp_path.iterdir())
