"""Driving the field app in headless Chromium, for its tests and its benchmark."""

import contextlib
import os
import shutil
import threading

import numpy as np
from playwright.sync_api import sync_playwright

from tfs2f.webapp.serve import open_server

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}


def _oval(x, y, wide, tall, turns=(0, 1)):
    angles = np.linspace(*turns, 16) * 2 * np.pi
    return list(zip(x + wide * np.cos(angles), y + tall * np.sin(angles), strict=True))


# In the frame's pixels, along the guide.
FACE = [
    _oval(100, 130, 56, 82),
    *(_oval(x, 125, 11, 4.5) for x in (75, 125)),
    *(_oval(x, 125, 2.5, 2.5) for x in (75, 125)),
    *(_oval(x, 114, 14, 4, (0.55, 0.95)) for x in (75, 125)),
    [(96, 130), (91, 156), (100, 161), (109, 156)],
    [(82, 181), (94, 177), (106, 177), (118, 181), (106, 187), (94, 187), (82, 181), (118, 181)],
    _oval(100, 115, 52, 32, (0.5, 1)),
]


@contextlib.contextmanager
def serving(site):
    with open_server(site, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://localhost:{server.server_port}/"
        finally:
            server.shutdown()


@contextlib.contextmanager
def chromium(clip):
    """`clip` is an MJPEG file that stands in for the camera."""
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*camera, "--use-fake-ui-for-media-stream"]
        )


def open_app(context, url):
    page = context.new_page()
    page.goto(url)
    page.get_by_text("Ready, also offline").wait_for(timeout=120_000)
    return page


@contextlib.contextmanager
def new_photo(page):
    """Waits, at the end, until the app has answered what was done inside."""
    with event_from(page, "photo", "presented"):
        yield


@contextlib.contextmanager
def event_from(page, element, name, times=1):
    """Playwright's `evaluate` has no time limit of its own."""
    page.evaluate(
        """([element, name, times]) => { window.awaited = new Promise((resolve, reject) => {
            document.getElementById(element).addEventListener(name, () => --times || resolve());
            setTimeout(() => reject(new Error(`no ${name} event came`)), 20000);
        }) }""",
        [element, name, times],
    )
    yield
    page.evaluate("() => window.awaited")


def draw(page, stroke):
    """With a finger."""
    box, device = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)
    scale = box["width"] / 200
    with new_photo(page):
        for index, (x, y) in enumerate(stroke):
            point = {"x": box["x"] + x * scale, "y": box["y"] + y * scale}
            kind = "touchMove" if index else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    device.detach()
