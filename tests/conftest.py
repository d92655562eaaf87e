import pytest

from tests.support import ROOT, write_pairs, write_recipe
from tfs2f.cli import main


@pytest.fixture(scope="session")
def real_data():
    folder = ROOT.parent / "shared" / "data"
    if not (folder / "cuhk").is_dir():
        pytest.skip("the CUHK and FS2K sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """Ten pairs to train on, which is three steps an epoch, and six to test on."""
    splits = ["train"] * 10 + ["test"] * 6
    paths = [(f"{s}/sketches/{i}.png", f"{s}/photos/{i}.png") for i, s in enumerate(splits)]
    return write_pairs(tmp_path_factory.mktemp("toy"), paths)


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    return write_recipe(tmp_path_factory.mktemp("recipe") / "tiny.json")


@pytest.fixture
def train_arguments(toy_data, tiny_recipe):
    def arguments(run, *more):
        fixed = ["--preset", tiny_recipe, "--no-scores", "--precision", "float32"]
        return ["train", toy_data, "-o", run, *fixed, *more]

    return arguments


@pytest.fixture
def cli(capsys):
    """Runs `tfs2f` in this process, and gives its exit code, stdout and stderr."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run
