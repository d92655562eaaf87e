import hypothesis
import pytest

from tests.support import ROOT, SKETCH, on_desk, save, write_pairs, write_recipe
from tfs2f import Translator
from tfs2f.cli import main

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

SLOW_FOLDERS = {"cli", "converters", "training", "webapp"}


def pytest_collection_modifyitems(items):
    """Quick files last, so that no worker is left alone with a slow one."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(scope="session")
def translator():
    return Translator.load()


@pytest.fixture(scope="session")
def face_data(tmp_path_factory, translator):
    """Eight unaligned pairs of the fictional face, whose photos the shipped model makes."""
    folder = tmp_path_factory.mktemp("faces")
    for index, split in enumerate(["train"] * 4 + ["test"] * 4):
        photo = translator.translate(SKETCH, seed=index)
        save(
            on_desk(SKETCH, 3 * index, 0.8, (20 * index, 90)),
            folder / f"{split}/sketches/{index}.png",
        )
        save(
            on_desk(photo, -2 * index, 2, (90, 20 * index), 190),
            folder / f"{split}/photos/{index}.jpg",
        )
    return folder


@pytest.fixture
def sketches(tmp_path):
    for index in range(12):
        save(on_desk(SKETCH, 5 * index, 1 - index / 20), tmp_path / f"drawn/{index}.png")
    return tmp_path / "drawn"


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
