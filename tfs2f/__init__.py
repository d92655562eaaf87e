"""Turn a hand-drawn face sketch into a generated photo."""

from tfs2f.errors import NoFaceError, Tfs2fError
from tfs2f.translator import Translator
from tfs2f.version import __version__

__all__ = ["NoFaceError", "Tfs2fError", "Translator", "__version__"]
