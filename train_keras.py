"""Train a model. Takes the same arguments as `tfs2f train`."""

import sys

from tfs2f.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
