import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tests.support import RELEASED, SKETCH, grey_levels_apart, on_desk, save, write_recipe
from tfs2f import Translator
from tfs2f.data.regions import described
from tfs2f.data.splits import load_splits
from tfs2f.description import Description
from tfs2f.frame import BACKDROP, LANDMARKS


def test_raw_pairs_are_framed_and_doubts_listed(cli, face_data, translator, tmp_path):
    data = shutil.copytree(face_data, tmp_path / "data")
    save(Image.new("L", (90, 90), 255), data / "train/sketches/1.png")
    save(
        on_desk(translator.translate(SKETCH), 0, 0.4).crop((100, 50, 300, 250)),
        data / "train/photos/2.jpg",
    )
    assert cli("prepare", data, "-o", tmp_path / "out")[0] == 0

    doubts = (tmp_path / "out/doubts.txt").read_text()
    assert (
        "1: left out" in doubts
        and "no face found" in doubts
        and "2: the face in the photo is small" in doubts
    )
    assert (tmp_path / "out/contact-sheet-1.jpg").exists()
    splits = load_splits(tmp_path / "out")
    assert [len(splits.train), len(splits.test)] == [3, 4]
    for picture in (side.read() for pair in splits.test for side in (pair.sketch, pair.photo)):
        assert np.abs(translator.aligner(picture).landmarks[:2] - LANDMARKS[:2]).max() < 2

    splits.test[0].photo.path.unlink()
    assert len(load_splits(tmp_path / "out").test) == 3
    assert cli("prepare", data, "-o", tmp_path / "out")[0] == 2


def test_labels_give_back_the_colours_that_were_painted(cli, face_data, tmp_path):
    assert cli("prepare", face_data, "-o", tmp_path, "--label", "--validation", 0.25)[0] == 0
    splits = load_splits(tmp_path)
    assert [len(splits.train), len(splits.validation)] == [3, 1]
    for pair in splits.test:
        painted = Description().filled(int(pair.name)).to_array()
        assert described(pair).to_array()[:6] == pytest.approx(painted[:6], abs=0.1)
        assert pair.photo.read().getpixel((5, 5)) == BACKDROP


def test_only_training_sketches_are_bent_to_their_photos(cli, face_data, tmp_path):
    for name, options in (("plain", ()), ("labelled", ("--label",))):
        assert cli("prepare", face_data, "-o", tmp_path / name, *options)[0] == 0
    for sketch, is_bent in (("train/sketches/0.png", True), ("test/sketches/4.png", False)):
        both = (Image.open(tmp_path / name / sketch) for name in ("plain", "labelled"))
        assert (grey_levels_apart(*both) > 0) == is_bent


def test_the_wall_is_taken_out_of_the_edge_of_training_photos(cli, translator, tmp_path):
    photo = np.array(translator.translate(SKETCH, hair="black"))
    is_wall = np.abs(photo - np.array(BACKDROP)).max(-1) < 6
    depth = ndimage.distance_transform_edt(~ndimage.binary_opening(is_wall, iterations=2))
    showing = np.clip(1 - depth / 4, 0, 1)[..., None] ** 2
    photo = (photo + ((70, 150, 220) - photo) * showing).astype(np.uint8)
    for split in ("train", "test"):
        save(SKETCH, tmp_path / f"data/{split}/sketches/{split}.png")
        save(Image.fromarray(photo), tmp_path / f"data/{split}/photos/{split}.png")
    assert cli("prepare", tmp_path / "data", "-o", tmp_path / "out", "--label")[0] == 0
    trained, scored = (
        np.sum(np.asarray(Image.open(tmp_path / f"out/{one}/photos/{one}.png")) @ (-1, 0, 1) > 25)
        for one in ("train", "test")
    )
    assert scored > 100 and trained < scored / 5


def test_a_set_without_faces_leaves_nothing_behind(cli, toy_data, tmp_path):
    code, _, errors = cli("prepare", toy_data, "-o", tmp_path / "out")
    assert code == 1 and "No pair has a face" in errors and not any(tmp_path.iterdir())


def test_a_missing_labeller_is_not_blamed_on_the_pairs(cli, face_data, tmp_path, monkeypatch):
    monkeypatch.setenv("TFS2F_WEIGHTS", str(tmp_path))
    code, _, errors = cli("prepare", face_data, "-o", tmp_path / "out", "--label")
    assert code == 1 and "no file face_landmark.tflite" in errors and "Left out" not in errors


def test_cuhks_raw_pairs_land_where_cuhk_put_them(cli, real_data, tmp_path):
    assert cli("prepare", real_data / "cuhk_uncropped", "-o", tmp_path)[0] == 0
    ours = {pair.name.rpartition("/")[2]: pair.photo for pair in load_splits(tmp_path).all}
    theirs = load_splits(real_data / "cuhk").train
    apart = [grey_levels_apart(ours[pair.name].read(), pair.photo.read()) for pair in theirs]
    assert len(apart) == 88 and np.median(apart) < 10


def test_train_aligns_by_itself_and_its_model_gets_the_aligner(
    cli, face_data, tiny_recipe, tmp_path
):
    options = ("-o", tmp_path, "--preset", tiny_recipe, "--no-scores", "--resume")
    assert cli("train", face_data, *options, "--epochs", 1)[0] == 0
    assert cli("train", face_data, *options, "--epochs", 2)[0] == 0
    assert (tmp_path / "prepared/doubts.txt").exists()
    assert Translator.load(tmp_path).translate(on_desk(SKETCH, 90)).making["alignment"]


def test_an_artist_and_then_a_described_model_train_from_raw_pairs(cli, face_data, tmp_path):
    artist = write_recipe(tmp_path / "artist.json", base="artist")
    assert (
        cli(
            "train",
            face_data,
            "-o",
            tmp_path / "artist",
            "--preset",
            artist,
            "--epochs",
            1,
            "--no-scores",
        )[0]
        == 0
    )
    general = write_recipe(tmp_path / "general.json", base="general")
    options = ("--preset", general, "--artist", tmp_path / "artist", "--epochs", 5, "--no-scores")
    assert cli("train", face_data, "-o", tmp_path / "run", *options)[0] == 0
    translator = Translator.load(tmp_path / "run")
    assert (
        grey_levels_apart(*(translator.translate(SKETCH, skin=word) for word in ("light", "dark")))
        > 0
    )


@pytest.mark.parametrize("version", ["1", "2", "3", "4", "5", "6"])
def test_a_run_of_an_earlier_format_resumes(cli, toy_data, tmp_path, version):
    run = shutil.copytree(RELEASED / version / "run", tmp_path / "run")
    code, _, errors = cli("train", toy_data, "-o", run, "--resume", "--epochs", 5, "--no-scores")
    assert code == 0 and "Resuming after step 12" in errors
    assert json.loads((run / "config.json").read_text())["format_version"] == 7
    assert Translator.load(run).translate(SKETCH).size == (40, 50)
