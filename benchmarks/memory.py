"""Peak memory of `tfs2f train` on a data set, and on ten copies of it: `memory.py DATA`."""

import sys
import tempfile
from pathlib import Path

from common import TFS2F, measure

if __name__ == "__main__":
    data = Path(sys.argv[1]).resolve()
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as temporary:
            links = Path(temporary, "data")
            links.mkdir()
            for copy in range(copies):
                (links / f"copy{copy}").symlink_to(data)
            run = measure(*TFS2F, "train", links, "-o", Path(temporary, "run"), "--minutes", 1.25)
            print(f"{copies} x {data.name}: {run.peak_mb:.0f} MB, {run.seconds:.0f} s")
