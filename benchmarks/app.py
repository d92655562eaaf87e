"""The field app in headless Chromium: `python -m benchmarks.app PAPER_MODEL...`."""

import gzip
import io
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

from tests.webapp.browser import FACE, PHONE, chromium, draw, open_app, serving
from tfs2f.bundle import APP_MODEL, DEFAULT_MODEL
from tfs2f.data import pages
from tfs2f.frame import LANDMARKS
from tfs2f.images import SAMPLE_SKETCH, to_uint8
from tfs2f.reading import read_image
from tfs2f.webapp.build import build_app

SIZE, FRAMES, BITS = (640, 480), 300, 9  # ten seconds, each frame with its number along the top

TIME_STROKES = """() => {
  window.waits = [];
  pad.addEventListener('pointerup', (event) => photo.addEventListener(
    'presented', () => waits.push(performance.now() - event.timeStamp), { once: true }));
}"""
# The number is read from the very picture that the app takes.
LOG_SIGHTINGS = f"""() => {{
  const take = createImageBitmap, strip = new OffscreenCanvas({BITS}, 1).getContext('2d');
  let number;
  window.createImageBitmap = async (source) => {{
    const picture = await take(source);
    strip.imageSmoothingEnabled = false;
    strip.drawImage(picture, 0, 0, {BITS * 8}, 8, 0, 0, {BITS}, 1);
    const bits = strip.getImageData(0, 0, {BITS}, 1).data.filter((_, i) => i % 4 === 0);
    number = bits.reduce((sum, grey, bit) => sum + (grey > 127 ? 2 ** bit : 0), 0);
    return picture;
  }};
  window.seen = [];
  video.addEventListener('sighting',
    (event) => seen.push({{ ...event.detail, number, at: event.timeStamp }}));
}}"""


def render_clip(path: Path) -> list[np.ndarray]:
    """The sample swings, turns and comes nearer. Gives each frame's eyes."""
    subject, eyes = pages.Subject(read_image(SAMPLE_SKETCH).convert("L"), LANDMARKS * 2), []
    with path.open("wb") as clip:
        for number in range(FRAMES):
            phase = 2 * np.pi * number / FRAMES
            centre = np.array([320 + 170 * np.sin(3 * phase), 225 + 70 * np.sin(4 * phase)])
            angle, size = 0.45 * np.sin(2 * phase), 55 + 25 * np.sin(phase)
            camera = pages.placement(centre, size * np.array([np.cos(angle), np.sin(angle)]))
            pixels = to_uint8(pages.photograph(subject, camera, SIZE, np.random.default_rng(3)))
            pixels[:8, : BITS * 8] = np.repeat(255 * (number >> np.arange(BITS) & 1), 8)
            frame = io.BytesIO()
            Image.fromarray(pixels).convert("RGB").save(frame, "JPEG")
            clip.write(frame.getvalue())
            eyes.append(pages.mapped(camera, np.array([(-0.5, 0), (0.5, 0)])))
    return eyes


def tracking(page: Any, truth: list[np.ndarray]) -> str:
    """CLEAR MOT over the frames that the app looked at; a match is within 1/4 eye distance."""
    page.evaluate(LOG_SIGHTINGS)
    page.click("#live")
    page.wait_for_timeout(11_000)
    seen = page.evaluate("() => seen")
    ids = []
    for one in (one for one in seen if one["points"]):
        eyes = truth[one["number"]]
        if (
            np.linalg.norm(one["points"][:2] - eyes, axis=1).mean()
            < np.linalg.norm(eyes[0] - eyes[1]) / 4
        ):
            ids.append(one["id"])
    misses, false = len(seen) - len(ids), sum(bool(one["points"]) for one in seen) - len(ids)
    switches = np.count_nonzero(np.diff(ids))
    rate = 1000 * (len(seen) - 1) / (seen[-1]["at"] - seen[0]["at"])
    mota = 1 - (misses + false + switches) / len(seen)
    return (
        f"{rate:.1f} frames/s, MOTA {mota:.3f}, {switches} identity switches in {len(seen)} frames"
    )


def main(*papers: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        truth = render_clip(clip := Path(temporary, "clip.mjpeg"))
        for index, name in enumerate((APP_MODEL, DEFAULT_MODEL, *papers)):
            build_app(name, site := Path(temporary, str(index)))
            with serving(site) as url, chromium(clip) as browser:
                context = browser.new_context(**PHONE)
                fetched: set[str] = set()
                context.on("request", lambda request, urls=fetched: urls.add(request.url))
                page = open_app(context, url)
                files = [site / (one.removeprefix(url) or "index.html") for one in fetched]
                download = sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) / 1e6
                for stroke in FACE:
                    draw(page, stroke)
                page.evaluate(TIME_STROKES)
                for x in range(60, 140, 3):
                    draw(page, [(x, 55), (x + 3, 80)])
                wait = median(page.evaluate("() => waits"))
                print(
                    f"{name}: {download:.1f} MB gzipped; stroke to photo {wait:.0f} ms; "
                    f"camera {tracking(page, truth)}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
