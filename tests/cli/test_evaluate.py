import json

import pytest

from tests.support import RELEASED


def scores(cli, *arguments):
    code, printed, _ = cli("evaluate", *arguments, "--json")
    assert code == 0
    return json.loads(printed)


def test_photos_against_themselves_score_perfectly(cli, toy_data):
    photos = toy_data / "test/photos"
    report = scores(cli, "--generated", photos, "--photos", photos)
    assert (report["n"], report["l1"], report["ssim"], report["lpips"]) == (6, 0, 1, 0)
    assert report["fid"] < 1e-3 < report["fid_real"] and report["identity"] is None


def test_the_table_gives_what_is_needed_to_read_it(cli, face_data):
    code, printed, _ = cli("evaluate", face_data, "--all-splits", "--every", 2)
    assert code == 0
    for part in ("n           4", "the true colours", "inception_v3.tv_in1k", "raw sketch", "+/-"):
        assert part in printed


@pytest.mark.parametrize("arguments", ["", "--photos x", "x --generated y --photos z"])
def test_arguments_that_do_not_go_together(cli, arguments):
    assert cli("evaluate", *arguments.split())[0] == 2


def test_validation_scores_the_slice_that_training_holds_out(cli, toy_data):
    report = scores(cli, toy_data, "--validation", 0.4, "--model", RELEASED / "1/run")
    assert report["n"] == 4 and report["fid_real_sets"].startswith("4 training photos")


def test_the_paper_baseline_gets_its_reference_scores(cli, real_data):
    report = scores(
        cli,
        *("--generated", real_data / "paper_baseline"),
        *("--photos", real_data / "cuhk/Testing photo"),
        *("--sketches", real_data / "cuhk/Testing sketch"),
    )
    expected = {"n": 100, "fid": 70.54, "kid": 0.0678, "ssim": 0.680, "l1": 0.0960, "lpips": 0.2975}
    assert {name: report[name] for name in expected} == pytest.approx(expected, rel=0.01)
    ranks = [report["identity"][probe]["rank1"] for probe in ("generated", "sketch")]
    assert ranks == pytest.approx([0.47, 0.31], abs=0.011)
