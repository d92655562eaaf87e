import json
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support import RELEASED, grey_levels_apart
from tfs2f import Tfs2fError, Translator
from tfs2f.bundle import Bundle, locate, shipped_models
from tfs2f.description import GUESSES, WORDS
from tfs2f.images import SAMPLE_SKETCH

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=5,
)
MANIFEST = (locate("general") / "manifest.json").read_text()


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(locate("general"), tmp_path / "copy")


@pytest.mark.parametrize("name", shipped_models())
def test_the_manifest_and_the_test_files_are_enough_to_write_an_app(name):
    from ai_edge_litert.interpreter import Interpreter

    folder = locate(name)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 6e6
    steps = (("aligner", "page", "sketch"), ("generator", "sketch", "photo"))
    for graph, given_name, expected in steps:
        listed = manifest["tensors"][f"{graph}.tflite"]
        values = {given_name: Image.open(folder / f"test-{given_name}.png"), **manifest["test"]}
        interpreter = Interpreter(str(folder / f"{graph}.tflite"))
        interpreter.allocate_tensors()
        for tensor, details in zip(listed["inputs"], interpreter.get_input_details(), strict=True):
            array = np.array(values[tensor["name"]], tensor["type"]).reshape(tensor["shape"])
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        index = [tensor["name"] for tensor in listed["outputs"]].index(expected)
        result = interpreter.get_tensor(interpreter.get_output_details()[index]["index"])
        assert (
            grey_levels_apart(result.squeeze(), Image.open(folder / f"test-{expected}.png")) < 0.5
        )


def test_apps_get_the_packages_colours_and_guesses():
    notes = Bundle.load("general").notes
    assert [notes["colours"], notes["guesses"]] == json.loads(json.dumps([WORDS, GUESSES]))


@pytest.mark.parametrize("name", ["generator.tflite", "aligner.tflite", "test-photo.png"])
def test_a_damaged_or_missing_file_is_named(bundle, name):
    (bundle / name).write_bytes(b"TFL3")
    with pytest.raises(Tfs2fError, match=f"{name} is damaged"):
        Translator.load(bundle)
    (bundle / name).unlink()
    with pytest.raises(Tfs2fError, match=f"incomplete.*{name}"):
        Translator.load(bundle)


def test_a_newer_bundle_is_refused(bundle):
    (bundle / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(Tfs2fError, match="manifest.json has format 99, which needs a newer tfs2f"):
        Translator.load(bundle)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_a_windows_editor_opens(bundle, encoding):
    (bundle / "manifest.json").write_text(MANIFEST, encoding, newline="\r\n")
    assert Bundle.load(bundle) == Bundle.load("general")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), JSON)
def test_any_changed_manifest_opens_sound_or_is_refused_by_name(bundle, data, value):
    manifest = json.loads(MANIFEST)
    part = data.draw(st.sampled_from([manifest, manifest["model"], manifest["sha256"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    try:
        loaded = Bundle.load(bundle)
    except Tfs2fError as error:
        assert str(bundle) in str(error)
    else:
        assert loaded.generator == Bundle.load("general").generator and min(loaded.info.frame) > 0


def test_an_unknown_model_lists_the_shipped_ones():
    with pytest.raises(
        Tfs2fError, match=r"nope is not a shipped model \(cuhk, general, general-int8\)"
    ):
        Translator.load("nope")


def test_a_bundle_of_format_1_gives_the_photo_that_it_gave():
    photo = Translator.load(RELEASED / "1/run/bundle").translate(SAMPLE_SKETCH)
    assert grey_levels_apart(photo, Image.open(RELEASED / "1/sample-sketch.png")) < 0.05
