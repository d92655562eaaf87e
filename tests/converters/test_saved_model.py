import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import tensorflow as tf
import yaml
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from PIL import Image
from tensorflow_serving.apis import prediction_log_pb2
from tensorflow_serving.config import model_server_config_pb2

from tests.support import (
    RELEASED,
    ROOT,
    SKETCH,
    encoded,
    grey_levels_apart,
    ink_on_clear_canvas,
    on_desk,
    png_header,
    turned_with_exif,
)
from tfs2f import Tfs2fError
from tfs2f.bundle import locate
from tfs2f.converters import saved_model
from tfs2f.converters.saved_model import WARMUP, LoadedModel, export_saved_model
from tfs2f.description import Description
from tfs2f.images import SAMPLE_SKETCH, sketch_to_array
from tfs2f.reading import read_image

KIT = ROOT / "export"
CLEAN = encoded(SKETCH)


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    return export_saved_model(locate("general"), tmp_path_factory.mktemp("served"))[0]


@pytest.fixture(scope="module")
def served(version):
    with LoadedModel(version) as model:
        yield model


def test_uploads_of_every_kind_give_the_local_photo_with_its_mark(served, translator):
    files = [
        CLEAN,
        encoded(on_desk(SKETCH, 90)),
        encoded(ink_on_clear_canvas(SKETCH)),
        encoded(SKETCH.convert("RGB").quantize(64)),
        encoded(Image.fromarray(np.asarray(SKETCH).astype(np.uint16) * 257)),
        encoded(SKETCH.convert("CMYK"), "JPEG"),
        encoded(SKETCH.resize((3200, 4000)), "JPEG"),
        *(turned_with_exif(SKETCH, way) for way in range(1, 9)),
    ]
    answer = served("serving_default", sketch_bytes=files)
    assert set(answer) == {"photo_bytes", "confidence", "error"}
    assert not any(answer["error"]) and min(answer["confidence"]) > 0.9
    local = translator.translate(SKETCH).to_png()
    for file, png in zip(files, answer["photo_bytes"], strict=True):
        assert grey_levels_apart(read_image(png), translator.translate(file)) < 1
        assert read_image(png).info == read_image(local).info


def test_a_bad_image_fills_its_own_error_and_spares_the_rest(served):
    jpeg = encoded(SKETCH, "JPEG")
    sides = jpeg.index(b"\xff\xc0") + 5
    bad = {
        b"": b"cannot read",
        b"words": b"cannot read",
        CLEAN[:20]: b"cannot read",
        CLEAN[:3000]: b"cannot read",
        jpeg[:9000]: b"cannot read",
        encoded(SKETCH, "GIF"): b"cannot read",
        png_header(60_000, 60_000): b"64 megapixels",
        jpeg[:sides] + b"\xf0\0\xf0\0" + jpeg[sides + 4 :]: b"64 megapixels",
        encoded(Image.new("L", (90, 90), 255)): b"no face found",
    }
    answer = served("serving_default", sketch_bytes=[one for file in bad for one in (file, CLEAN)])
    assert all(
        reason in error for reason, error in zip(bad.values(), answer["error"][::2], strict=True)
    )
    assert not any(answer["photo_bytes"][::2]) and max(answer["confidence"][::2]) < 0.5
    assert not any(answer["error"][1::2]) and all(answer["photo_bytes"][1::2])
    assert served("serving_default", sketch_bytes=[b"alone"])["error"][0]


def test_a_description_and_a_seed_mean_what_they_mean_locally(served, translator):
    rows = [("Very Dark", "", "", 0), ("", "#A0522d", "gray", 12), ("", "", "", 2**31 - 1)]
    wrong = [("blond", "", "", 0), ("", "#12345", "", 0), ("", "", b"\xff", 0), ("", "", "", -1)]
    skin, hair, eyes, seed = map(list, zip(*rows, *wrong, strict=True))
    answer = served(
        "describe", sketch_bytes=[CLEAN] * 7, skin=skin, hair=hair, eyes=eyes, seed=seed
    )
    for index, row in enumerate(rows):
        local = translator.translate(
            SKETCH, skin=row[0] or None, hair=row[1] or None, eyes=row[2] or None, seed=row[3]
        )
        assert grey_levels_apart(read_image(answer["photo_bytes"][index]), local) < 1
        assert answer["guessed"][index].decode().split() == list(local.making["guessed"])
    assert [error.split()[0] for error in answer["error"][3:]] == [
        b"skin",
        b"hair",
        b"eyes",
        b"the",
    ]


def test_each_sketch_of_a_batch_gets_its_own_photo(served, translator):
    sketches = [np.roll(sketch_to_array(SKETCH, 256), 3 * index, 0) for index in range(11)]
    colours = [Description().filled(seed).to_array() for seed in range(11)]
    photos = served("tensors", sketch=sketches, description=colours)["photo"]
    for photo, *given in zip(photos, sketches, colours, strict=True):
        assert np.abs(photo - translator.painter(*given)[0].astype(int)).max() <= 2


def test_the_signatures_suit_batching_and_rests_row_format(served):
    """Both need a free first axis everywhere, and REST sends binary only from `_bytes` names."""
    for name in ("serving_default", "describe", "tensors"):
        signature = served.signatures[name]
        for end in [*signature.inputs.values(), *signature.outputs.values()]:
            assert end.tensor_shape.dim[0].size == -1
    answer = served("describe", sketch_bytes=[CLEAN], skin=[""], hair=[""], eyes=[""], seed=[0])
    binary = [
        name
        for name, (value,) in answer.items()
        if isinstance(value, bytes) and not value.isascii()
    ]
    assert binary == ["photo_bytes"]


def test_each_warm_up_request_parses_and_runs(version, served):
    replayed = set()
    for record in tf.data.TFRecordDataset(str(version / WARMUP)).as_numpy_iterator():
        request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
        inputs = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        assert not any(served(request.model_spec.signature_name, **inputs).get("error", []))
        replayed.add(request.model_spec.signature_name)
    assert replayed == {"serving_default", "describe", "tensors"}


def test_versions_count_up_and_a_failed_export_adds_none(cli, tmp_path, monkeypatch):
    (tmp_path / "9").mkdir()
    arguments = ("export", RELEASED / "1/run", "--format", "saved_model", "-o", tmp_path)
    assert cli(*arguments)[:2] == (0, f"{tmp_path / '10'}\n")
    monkeypatch.setattr(saved_model, "predict", lambda *_: np.zeros((32, 32, 3), np.uint8))
    with pytest.raises(Tfs2fError, match="nothing was written"):
        export_saved_model(RELEASED / "1/run", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"9", "10"}
    assert cli(*arguments[:-1], tmp_path / "10")[0] == 2


def batching_parameters():
    """`tensorflow-serving-api` leaves this message out; these are its first four fields."""
    file = descriptor_pb2.FileDescriptorProto(
        name="batching", dependency=["google/protobuf/wrappers.proto"]
    )
    message = file.message_type.add(name="BatchingParameters")
    names = ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads")
    for number, name in enumerate(names, 1):
        message.field.add(name=name, number=number, type_name=".google.protobuf.Int64Value")
    described = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(described.message_types_by_name["BatchingParameters"])()


def test_the_configs_parse_and_agree_with_the_compose_file():
    models = text_format.Parse(
        (KIT / "models.config").read_text(), model_server_config_pb2.ModelServerConfig()
    )
    assert (
        text_format.Parse(
            (KIT / "batching.config").read_text(), batching_parameters()
        ).max_batch_size.value
        == 32
    )
    service = yaml.safe_load((KIT / "compose.yaml").read_text())["services"]["tfs2f"]
    assert all(port.startswith("127.0.0.1:") for port in service["ports"])
    mounted = {volume.split(":")[-2] for volume in service["volumes"]}
    named = {flag.partition("=")[2] for flag in service["command"] if "_file=" in flag}
    assert mounted == named | {models.model_config_list.config[0].base_path}


@pytest.fixture
def real_server(version):
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as other,
    ):
        grpc, rest = (listener.getsockname()[1] for listener in (one, other))
    flags = [
        "--model_name=tfs2f",
        f"--model_base_path={version.parent}",
        f"--port={grpc}",
        f"--rest_api_port={rest}",
    ]
    flags += ["--enable_batching=true", f"--batching_parameters_file={KIT / 'batching.config'}"]
    if binary := shutil.which("tensorflow_model_server"):
        start = [binary]
    elif (
        shutil.which("docker")
        and not subprocess.run(["docker", "info"], capture_output=True).returncode
    ):
        image = yaml.safe_load((KIT / "compose.yaml").read_text())["services"]["tfs2f"]["image"]
        start = ["docker", "run", "--rm", "--init", "--entrypoint=tensorflow_model_server"]
        start += [f"--publish=127.0.0.1:{port}:{port}" for port in (grpc, rest)]
        start += [*(f"--volume={folder}:{folder}:ro" for folder in (version.parent, KIT)), image]
    else:
        pytest.skip("neither tensorflow_model_server nor a Docker engine is here")
    with subprocess.Popen(start + flags) as server:
        yield {"grpc": grpc, "rest": rest}
        server.terminate()


@pytest.mark.parametrize("protocol", ["rest", "grpc"])
def test_a_client_gets_the_photo_from_the_real_server(real_server, translator, tmp_path, protocol):
    client = [sys.executable, KIT / f"{protocol}_client.py", SAMPLE_SKETCH, tmp_path / "photo.png"]
    deadline = time.monotonic() + 300  # for Docker to fetch the image
    while subprocess.run([*client, f"--server=127.0.0.1:{real_server[protocol]}"]).returncode:
        assert time.monotonic() < deadline
        time.sleep(3)
    assert grey_levels_apart(read_image(tmp_path / "photo.png"), translator.translate(SKETCH)) < 1
