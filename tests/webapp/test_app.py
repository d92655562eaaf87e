import json
import shutil
import subprocess
import urllib.error
import urllib.request

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import (
    RELEASED,
    SKETCH,
    command,
    encoded,
    grey_levels_apart,
    on_desk,
    turned_with_exif,
)
from tests.webapp.browser import (
    CHROMIUM,
    FACE,
    PHONE,
    chromium,
    draw,
    event_from,
    new_photo,
    open_app,
    serving,
)
from tfs2f import Translator
from tfs2f.bundle import APP_MODEL
from tfs2f.reading import read_image
from tfs2f.webapp.build import build_app

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and shutil.which("npm")), reason="the app's tests need Chromium and npm"
)
CLEAN = encoded(SKETCH)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "any/where"
    build_app(APP_MODEL, folder)
    return folder


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    clip = tmp_path_factory.mktemp("camera") / "clip.mjpeg"
    frames = (
        on_desk(SKETCH, step / 2, 1, (60 + 3 * step, 150))
        for step in [*range(40), *range(40, 0, -1)]
    )
    clip.write_bytes(b"".join(encoded(frame, "JPEG") for frame in frames))
    with chromium(clip) as launched:
        yield launched


@pytest.fixture
def context(browser):
    with browser.new_context(**PHONE) as phone:
        yield phone


@pytest.fixture
def page(context, site):
    """Every test also shows that the app raises no error, and only ever fetches its own files."""
    requests, errors = [], []
    context.on("request", lambda request: requests.append((request.method, request.url)))
    context.on("weberror", lambda error: errors.append(error.error))
    with serving(site.parent.parent) as host:
        yield open_app(context, f"{host}any/where/")
    own = {f"{host}any/where/{name}" for name in ["", *(path.name for path in site.iterdir())]}
    assert {one for one in requests if not one[1].startswith("blob:")} <= {
        ("GET", url) for url in own
    }
    assert len(requests) > 10 and not errors


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    with new_photo(page):
        button(page, name).tap()


def pick(page, content=CLEAN, name="sketch.png", through="Open file"):
    with page.expect_file_chooser() as chooser:
        button(page, through).tap()
    with new_photo(page):
        chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": content})


def shown(page, canvas="photo"):
    url = page.evaluate(f"() => document.getElementById('{canvas}').toDataURL()")
    return read_image(urllib.request.urlopen(url).read())


def choose(page, name):
    with new_photo(page):
        page.get_by_role("radio", name=name, exact=True).check()


def test_the_photo_follows_each_stroke_eraser_and_undo(page):
    draw(page, FACE[0])
    expect(page.get_by_text("No face found yet. Draw")).to_be_visible()
    expect(button(page, "Save or share")).to_be_disabled()
    for stroke in FACE[1:]:
        draw(page, stroke)
    expect(page.get_by_text("Generated from a sketch.").first).to_be_visible()
    face, drawing = shown(page), shown(page, "pad")
    red, _, blue = face.getpixel((100, 155))
    assert red > blue + 15

    button(page, "Eraser").tap()
    draw(page, FACE[-1])
    assert (
        np.mean(shown(page, "pad")) > np.mean(drawing) and grey_levels_apart(shown(page), face) > 1
    )
    press(page, "Undo")
    assert grey_levels_apart(shown(page), face) == 0


def test_a_phone_photo_is_framed_corrected_and_its_name_stays_text(page, translator):
    name, file = (
        '<img src=x onerror="document.title=1"><b>.jpg',
        turned_with_exif(on_desk(SKETCH, 12), 5),
    )
    pick(page, file, name, "Take photo")
    expect(page.locator("#sketch-name")).to_have_text(name)
    assert page.locator("img, #sketch-name *").count() == 0
    before = shown(page)
    assert grey_levels_apart(before.resize((200, 250)), translator.translate(file)) < 4
    draw(page, [(80, 170), (100, 168), (120, 170), (100, 172), (80, 170)])
    assert 0.05 < grey_levels_apart(shown(page), before) < 4


def test_bad_pictures_say_what_to_try_and_lose_nothing(page):
    pick(page)
    face = shown(page)
    page.set_input_files(
        "#pick-input", {"name": "notes.png", "mimeType": "image/png", "buffer": b"words"}
    )
    expect(page.get_by_role("alert")).to_contain_text("Cannot read notes.png")
    pick(page, encoded(Image.new("L", (300, 300), 240)))
    expect(page.get_by_text("No face found. Show one whole face")).to_be_visible()
    press(page, "Undo")
    assert grey_levels_apart(shown(page), face) == 0


def test_the_saved_photo_is_marked_and_is_pythons(page, cli, translator, tmp_path):
    pick(page)
    expect(page.get_by_role("radio", name="unknown hair")).to_be_checked()
    choose(page, "red hair")
    with new_photo(page):
        page.get_by_role("button", name="Guess 2: brown skin").tap()
    button(page, "Save or share").tap()
    for kind, name in (("photo", "a.png"), ("record", "a.json"), ("sketch", "sketch.png")):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"Save {kind}").tap()
        download.value.save_as(tmp_path / name)

    local, by_default = (
        one.translate(tmp_path / "sketch.png", aligned=True, hair="red", seed=2)
        for one in (Translator.load(APP_MODEL), translator)
    )
    assert grey_levels_apart(shown(page), local) < 0.5
    assert grey_levels_apart(shown(page), by_default) < 3
    record = json.loads((tmp_path / "a.json").read_text())
    assert {key: record[key] for key in local.making} == local.making
    assert b"trainedAlgorithmicMedia" in Image.open(tmp_path / "a.png").info["xmp"]
    assert cli("verify", tmp_path / "a.png", "--sketch", tmp_path / "sketch.png")[0] == 0


def test_sharing_hands_over_the_photo_with_its_record(page):
    page.evaluate(
        "() => Object.assign(navigator, "
        "{ canShare: () => true, share: async (data) => (window.shared = data) })"
    )
    pick(page)
    button(page, "Save or share").tap()
    button(page, "Share all three").tap()
    assert page.evaluate("() => shared.files.map((file) => file.type)") == [
        "image/png",
        "text/plain",
        "image/png",
    ]


def test_variants_go_once_everything_is_described(page):
    pick(page)
    expect(page.get_by_role("button", name="Guess 4")).to_be_visible()
    for name in ("tan skin", "grey hair", "green eyes"):
        choose(page, name)
    expect(page.locator("#variants")).to_be_hidden()
    expect(page.locator("#summary")).to_have_text("Described: tan skin, grey hair, green eyes.")


def test_the_printed_sheet_is_one_page(page):
    pick(page)
    choose(page, "blue eyes")
    (sheet,) = pypdfium2.PdfDocument(page.pdf())
    text = sheet.get_textpage().get_text_range()
    assert (
        "not evidence of identity" in text and "blue, as described" in text and "is a guess" in text
    )
    assert (
        np.mean(np.ptp(sheet.render().to_numpy()[..., :3], axis=-1) > 20) > 0.02
    )  # the photo's colour


def test_the_camera_view_follows_the_sketch_and_lets_go_of_the_camera(page):
    page.evaluate(
        "() => { window.seen = []; "
        "video.addEventListener('sighting', (event) => seen.push(event.detail)) }"
    )
    with event_from(page, "video", "sighting", times=25):
        button(page, "Live camera").tap()
    seen = page.evaluate("() => { window.stream = video.srcObject; return seen }")
    assert {one["id"] for one in seen} == {1} and np.ptp([one["points"][0][0] for one in seen]) > 40
    button(page, "Use this sketch").tap()
    expect(button(page, "Save or share")).to_be_enabled()
    assert page.evaluate("() => stream.getTracks()[0].readyState") == "ended"


def test_the_work_survives_an_offline_reload_until_it_is_erased(context, site):
    with serving(site) as url:
        page = open_app(context, url)
        pick(page)
        draw(page, FACE[-2])
        choose(page, "blond hair")
        before = shown(page)
    context.set_offline(True)  # and the server is gone
    page.reload()
    expect(page.locator("#photo")).to_be_visible(timeout=30_000)
    assert grey_levels_apart(shown(page), before) == 0
    expect(page.get_by_role("radio", name="blond hair")).to_be_checked()

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Erase all")
    assert page.evaluate("async () => (await import('./storage.js')).recall()") is None
    page.reload()
    expect(page.get_by_text("Draw a face on the guide")).to_be_visible()
    assert np.min(shown(page, "pad")) == 255


def test_it_can_be_used_by_keyboard_touch_and_screen_reader(page):
    page.locator("#pad").focus()
    with new_photo(page):
        for key in ("Space", "Shift+ArrowRight", "ArrowDown", "Space"):
            page.keyboard.press(key)
    assert np.min(shown(page, "pad")) < 100
    pick(page)
    expect(page.get_by_role("button", name="Guess 4")).to_be_visible()
    for control in page.locator("main :is(button, input):visible").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 40 and '"' in control.aria_snapshot()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_the_command_serves_another_model_to_this_machine_alone(context):
    with subprocess.Popen(
        command("app", "--model", "cuhk", "--port", 0), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip()
            page = open_app(context, url)
            press(page, "Sample")
            red, _, blue = shown(page).getpixel((10, 10))
            assert blue > red + 50 and not page.get_by_role("radio").count()
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(
                    urllib.request.Request(url, headers={"Host": "other.example"})
                )
        finally:
            server.terminate()


def test_a_model_without_the_aligner_is_refused(cli, tmp_path):
    code, _, errors = cli("app", "--model", RELEASED / "1/run", "-o", tmp_path)
    assert code == 1 and "needs a model with the aligner" in errors
