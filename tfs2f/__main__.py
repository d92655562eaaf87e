import sys

from tfs2f.cli import main

sys.exit(main())
