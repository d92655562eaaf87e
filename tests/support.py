"""Made-up data and small helpers. No test here needs a real face."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

ROOT = Path(__file__).parent.parent
TINY_RECIPE = {
    "generator": {"widths": [8, 8, 8], "blocks": [0, 0, 1], "side": 32},
    "discriminator": {"widths": [4, 8]},
    "critics": [],
    "batch_size": 4,
    "warmup_steps": 2,
    "generator_rate": 0.003,
}


def drawn_pair(seed, size=(40, 50)):
    """An outline on paper, and the same shape filled in on a blue wall."""
    random = np.random.default_rng(seed)
    box = (np.array([0.1, 0.1, 0.6, 0.6]) + random.uniform(0, 0.3, 4)) * np.tile(size, 2)
    sketch, photo = Image.new("L", size, 250), Image.new("RGB", size, (90, 170, 220))
    ImageDraw.Draw(sketch).ellipse(box.tolist(), outline=20, width=2)
    ImageDraw.Draw(photo).ellipse(box.tolist(), fill=(230, 180, 130))
    return sketch, photo


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def write_pairs(root, paths):
    """`paths` holds (sketch, photo) paths, relative to `root`."""
    for seed, both in enumerate(paths):
        for image, path in zip(drawn_pair(seed), both, strict=True):
            save(image, root / path)
    return root


def write_recipe(path, **changes):
    path.write_text(json.dumps(TINY_RECIPE | changes))
    return path


def command(*arguments, before=""):
    """`tfs2f` in a new process, which first runs the Python in `before`."""
    program = f"import sys\n{before}\nfrom tfs2f.cli import main\nsys.exit(main())"
    return [sys.executable, "-c", program, *map(str, arguments)]


def run_command(*arguments, before="", **options):
    return subprocess.run(
        command(*arguments, before=before), capture_output=True, text=True, timeout=300, **options
    )


def grey_levels_apart(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()
