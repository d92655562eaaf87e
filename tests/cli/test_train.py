import csv
import json
import re
import shutil
import subprocess
import sys

import filelock
import keras
import pytest

from tests.support import ROOT, grey_levels_apart, write_recipe
from tests.training.checkpoints import read_checkpoint
from tfs2f import Translator
from tfs2f.images import SAMPLE_SKETCH


@pytest.fixture(scope="module")
def run(toy_data, tiny_recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "<b>run"
    options = ["-o", folder, "--preset", tiny_recipe, "--epochs", "3", "--tensorboard"]
    subprocess.run([sys.executable, ROOT / "train_keras.py", toy_data, *options], check=True)
    return folder


def test_a_run_folder_is_complete(run):
    rows = list(csv.DictReader((run / "history.csv").read_text().splitlines()))
    assert [row["epoch"] for row in rows] == ["1", "2", "3"]
    for name in ("fid", "l1", "generator_loss", "discriminator_loss", "realism"):
        assert float(rows[0][name]) > 0 and float(rows[-1][name]) > 0
    config = json.loads((run / "config.json").read_text())
    assert config["recipe"]["length"]["count"] == 3 and config["data"]["pairs"] == 10
    assert keras.saving.load_model(run / "generator.keras").compute_dtype == "float32"
    assert (run / "history.png").exists() and (run / "samples/epoch-00003.jpg").exists()
    assert any((run / "tensorboard").iterdir())
    assert Translator.load(run).translate(SAMPLE_SKETCH).size == (40, 50)


def test_the_report_stands_alone_and_shows_names_as_text(run):
    page = (run / "report.html").read_text()
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert len(sources) >= 2 and set(sources) == {"data:"}
    assert "&lt;b&gt;run" in page and "<b>" not in page
    assert "n = 6 test pairs" in page and "Real against real" in page


@pytest.mark.parametrize("source", ["cuhk", "run"])
def test_init_starts_from_that_model(cli, toy_data, run, tmp_path, source):
    origin = run if source == "run" else source
    recipe = write_recipe(tmp_path / "slow.json", generator_rate=1e-9)
    options = ("--preset", recipe, "--init", origin, "--epochs", 1, "--no-scores")
    assert cli("train", toy_data, "-o", tmp_path / "tuned", *options)[0] == 0
    before, after = Translator.load(origin), Translator.load(tmp_path / "tuned")
    photos = [one.translate(SAMPLE_SKETCH, aligned=True) for one in (before, after)]
    assert grey_levels_apart(*photos) < 0.1
    assert before.info.training_data in after.info.training_data


@pytest.mark.filterwarnings("ignore:Skipping nested container")
def test_a_strangers_run_executes_no_code(cli, run, tmp_path):
    theirs, proof = shutil.copytree(run, tmp_path / "theirs"), tmp_path / "executed"
    sketch = keras.Input((32, 32, 1))
    trap = keras.layers.Lambda(lambda x, path=str(proof): (open(path, "w").close(), x)[1])
    keras.Model(sketch, trap(sketch)).save(theirs / "generator.keras")
    proof.unlink()  # building the model ran it once
    code, _, errors = cli("export", theirs, "-o", tmp_path / "export")
    assert code == 1 and "generator.keras is damaged" in errors and not proof.exists()


def test_minutes_end_the_run_with_the_schedule_run_down(cli, train_arguments, tmp_path):
    assert cli(*train_arguments(tmp_path, "--minutes", 0.8, "--validation", 0.2))[0] == 0
    arrays, progress = read_checkpoint(tmp_path)
    assert progress["step"] > 4 and arrays["generator_optimizer/1"] == pytest.approx(
        0.003 / 2, rel=0.1
    )
    assert "n = 2 validation pairs" in (tmp_path / "report.html").read_text()


def test_two_processes_cannot_share_a_run(cli, train_arguments, tmp_path):
    with filelock.FileLock(tmp_path / ".lock"):
        code, _, errors = cli(*train_arguments(tmp_path))
    assert code == 2 and "Another process" in errors


def test_mistakes_leave_no_run_behind(cli, toy_data, tmp_path):
    (tmp_path / "empty").mkdir()
    code, _, errors = cli("train", tmp_path / "empty", "-o", tmp_path / "run")
    assert (code, errors) == (1, f"{tmp_path / 'empty'} holds no images.\n")
    code, _, errors = cli("train", toy_data, "-o", tmp_path / "run", "--preset", "nope")
    assert code == 2 and "mobile, paper" in errors and not (tmp_path / "run").exists()
