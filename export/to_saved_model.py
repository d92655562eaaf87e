"""Add a run or a shipped model to a TF Serving folder: `to_saved_model.py MODEL -o DIR`."""

import sys

from tfs2f.cli import main

if __name__ == "__main__":
    sys.exit(main(["export", "--format", "saved_model", *sys.argv[1:]]))
