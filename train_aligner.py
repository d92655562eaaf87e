"""Trains the aligner: `python train_aligner.py PREPARED -o tfs2f/networks/aligner.safetensors`."""

import argparse
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder from `tfs2f prepare --label`")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=8)
    options = parser.parse_args()

    from tfs2f.training.aligner import train_aligner

    train_aligner(options.data, options.minutes).save_compact(options.output)
