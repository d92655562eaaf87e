import json
import shutil

import pytest
from PIL import Image

from tests.support import drawn_pair, run_command, save
from tfs2f.files import sha256
from tfs2f.images import SAMPLE_SKETCH

WITHOUT_TRAIN_EXTRA = (
    "sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'pydantic', 'scipy']))"
)


def test_a_plain_install_writes_the_photo_and_its_record_and_nothing_else(tmp_path):
    done = run_command("generate", SAMPLE_SKETCH, "-o", tmp_path, before=WITHOUT_TRAIN_EXTRA)
    photo = tmp_path / "sample-sketch.png"
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{photo}\n", "")
    record = json.loads(photo.with_suffix(".json").read_text())
    assert record["photo"]["sha256"] == sha256(photo.read_bytes())
    assert record["sketch"]["sha256"] == sha256(SAMPLE_SKETCH.read_bytes())
    assert b"trainedAlgorithmicMedia" in Image.open(photo).info["xmp"]


@pytest.mark.parametrize("arguments", ["train x -o y", "evaluate x", "export cuhk -o y"])
def test_a_plain_install_says_how_to_get_the_rest(arguments, tmp_path):
    done = run_command(*arguments.split(), before=WITHOUT_TRAIN_EXTRA, cwd=tmp_path)
    assert done.returncode == 2
    assert 'pip install ".[train]"' in done.stderr and done.stderr.count("\n") == 1


def test_each_bad_input_gets_one_sentence_and_the_rest_is_done(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.jpg").write_text("not a picture")
    bad = [tmp_path / name for name in ("empty", "text.jpg", "missing.png")]
    code, _, errors = cli("generate", *bad, SAMPLE_SKETCH, "-o", tmp_path / "out")
    assert code == 1 and (tmp_path / "out/sample-sketch.png").exists()
    assert len(errors.splitlines()) == 3
    assert all(errors.count(str(path)) == 1 for path in bad)


def test_inputs_with_one_stem_each_get_a_photo(cli, tmp_path):
    for seed, name in enumerate(["a.jpg", "a.png", "inner/A.png", "z/a-2.png"]):
        save(drawn_pair(seed)[0], tmp_path / "in" / name)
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
