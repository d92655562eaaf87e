"""What each part of `mobile` buys, by training without it: `ablation.py DATA`.

Every run holds out a quarter of the training pairs and is scored on those.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import TFS2F, measure

CRITIC = {"backbone": "resnet18.tv_in1k", "distance_weights": [2, 2, 2, 2, 1], "window": 0.875}
STILL = {"zoom": 0, "warp": 0, "graft": 0, "gamma": 0, "paper": 0, "softness": 0}
CHANGES: dict[str, dict[str, object]] = {
    "`mobile`": {},
    "without ResNet's distance and heads": {"critics": []},
    "without the heads": {"critics": [CRITIC]},
    "without the SSIM loss": {"weights": {"ssim": 0}},
    "with Adam for Muon": {"muon": False},
    "without the weight average": {"average_decay": 0},
    "without colour smoothing": {"generator": {"smooth_colour": False}},
    "with rotations, shifts and flips only": {"augmentation": STILL},
}


def row(label: str, data: Path, epochs: int) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        recipe, run = Path(temporary, "recipe.json"), Path(temporary, "run")
        recipe.write_text(json.dumps(CHANGES[label]))
        held_out = (data, "--validation", 0.25)
        options = ("--preset", recipe, "--epochs", epochs, "--no-scores")
        measure(*TFS2F, "train", *held_out, "-o", run, *options)
        scores = json.loads(
            measure(*TFS2F, "evaluate", *held_out, "--model", run, "--json").printed
        )
    return (
        f"| {label} | {scores['kid'] * 1000:.1f} | {scores['lpips']:.3f} | {scores['ssim']:.3f} "
        f"| {scores['identity']['generated']['distance']:.3f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("--rows", type=int, nargs="+", default=range(len(CHANGES)))
    arguments = parser.parse_args()
    labels = [list(CHANGES)[index] for index in arguments.rows]
    # One thread a run, and a run a core, gets more done than the other way round.
    os.environ |= {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1"}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line in pool.map(lambda label: row(label, arguments.data, arguments.epochs), labels):
            print(line, flush=True)
