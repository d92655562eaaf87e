"""Whatever stops a run, resuming it gives the run that was never stopped."""

import shutil
import signal

import pytest

from tests.support import run_command, write_recipe
from tests.training.checkpoints import assert_same_training, read_checkpoint
from tfs2f.cli import main
from tfs2f.files import sha256
from tfs2f.training import losses

EPOCHS = ("--epochs", "4")
AT_STEP_5 = """
import os, resource, signal
from tfs2f.training.conductor import Conductor
begin = Conductor.on_train_batch_begin
def hooked(self, *arguments, **options):
    if self.progress.step == 4:
        {}
    begin(self, *arguments, **options)
Conductor.on_train_batch_begin = hooked
"""
KILL_WITHIN_THE_SAVE = "os.fsync = lambda fd: (os.ftruncate(fd, 99), os.kill(os.getpid(), 9))"
FILL_THE_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


@pytest.fixture(scope="module")
def unbroken(toy_data, tiny_recipe, tmp_path_factory):
    run = tmp_path_factory.mktemp("unbroken")
    options = ["--preset", str(tiny_recipe), "--no-scores", "--precision", "float32", *EPOCHS]
    assert main(["train", str(toy_data), "-o", str(run), *options]) == 0
    return run


@pytest.mark.parametrize(
    ("accident", "code", "saved_step", "message"),
    [
        (KILL_WITHIN_THE_SAVE, -signal.SIGKILL, 4, ""),
        (FILL_THE_DISK, 1, 4, "The last good checkpoint is"),
        ("os.kill(os.getpid(), signal.SIGINT)", 1, 5, "Stopped at step 5"),
        ("os.kill(os.getpid(), signal.SIGTERM)", 1, 5, "Stopped at step 5"),
    ],
    ids=["kill-9", "full-disk", "ctrl-c", "sigterm"],
)
def test_a_stopped_run_resumes_exactly(
    cli, train_arguments, toy_data, unbroken, tmp_path, accident, code, saved_step, message
):
    often = ("--checkpoint-seconds", 1e-6) if saved_step == 4 else ()
    arguments = train_arguments(tmp_path, *EPOCHS, *often)
    stopped = run_command(*arguments, before=AT_STEP_5.format(accident))
    assert stopped.returncode == code, stopped.stderr
    assert message in stopped.stderr and "Traceback" not in stopped.stderr
    assert read_checkpoint(tmp_path)[1]["step"] == saved_step

    assert cli("train", toy_data, "-o", tmp_path, "--resume", "--no-scores")[0] == 0
    assert_same_training(tmp_path, unbroken, 1e-5)


def test_dropout_and_batch_norm_resume_exactly(cli, toy_data, tmp_path):
    generator = {"widths": [4] * 5, "side": 32}
    recipe = write_recipe(tmp_path / "p.json", base="paper", generator=generator, warmup_steps=0)
    common = ("train", toy_data, "--preset", recipe, "--no-scores", "--precision", "float32")
    assert cli(*common, "-o", tmp_path / "whole", "--epochs", 2)[0] == 0
    for epochs in (1, 2):
        assert cli(*common, "-o", tmp_path / "parts", "--epochs", epochs, "--resume")[0] == 0
    assert_same_training(tmp_path / "parts", tmp_path / "whole", 1e-5)


def test_a_non_finite_loss_leaves_the_last_good_checkpoint(
    cli, train_arguments, unbroken, tmp_path, monkeypatch
):
    run = shutil.copytree(unbroken, tmp_path / "run")
    l1 = losses.l1
    monkeypatch.setattr(losses, "l1", lambda photo, fake: l1(photo, fake) * float("nan"))
    code, _, errors = cli(*train_arguments(run, "--resume", "--epochs", 5))
    assert code == 1 and "nan at step 13" in errors
    assert_same_training(run, unbroken, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "already in use"), (("--resume", "--seed", 5), "seed 0, which --resume cannot change")],
)
def test_an_existing_run_is_left_alone(cli, train_arguments, unbroken, options, message):
    before = (unbroken / "checkpoint.safetensors").stat().st_mtime_ns
    code, _, errors = cli(*train_arguments(unbroken, *options))
    assert code == 2 and message in errors
    assert (unbroken / "checkpoint.safetensors").stat().st_mtime_ns == before


def test_resuming_on_other_pairs_is_refused(cli, toy_data, unbroken, tmp_path):
    data = shutil.copytree(toy_data, tmp_path / "data")
    (data / "train/photos/0.png").unlink()
    code, _, errors = cli("train", data, "-o", unbroken, "--resume")
    assert code == 2 and "other training pairs" in errors


def test_the_checkpoints_layout_is_still_that_of_format_1(unbroken):
    """Variables are stored by position. If this fails, raise the version and add a migration."""
    arrays, _ = read_checkpoint(unbroken)
    layout = sorted((name, array.shape) for name, array in arrays.items())
    assert sha256(repr(layout).encode())[:16] == "ce02ff4a10b43d7c"


def test_a_damaged_checkpoint_is_named_and_kept(cli, train_arguments, unbroken, tmp_path):
    run = shutil.copytree(unbroken, tmp_path / "run")
    (run / "checkpoint.safetensors").write_bytes(b"cut off")
    code, _, errors = cli(*train_arguments(run, "--resume"))
    assert code == 1 and "checkpoint.safetensors is damaged" in errors
    assert (run / "checkpoint.safetensors").read_bytes() == b"cut off"
