"""Turn a hand-drawn face sketch into a generated photo."""

from tfs2f.errors import Tfs2fError
from tfs2f.translator import Translator
from tfs2f.version import __version__

__all__ = ["Tfs2fError", "Translator", "__version__"]
