"""Convert a run or a shipped model to a TFLite bundle: `to_tflite.py MODEL -o DIR`."""

import sys

from tfs2f.cli import main

if __name__ == "__main__":
    sys.exit(main(["export", "--format", "tflite", *sys.argv[1:]]))
