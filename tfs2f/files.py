"""Writing files so that a crash leaves the old content or the new, and reading versioned JSON."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfs2f.errors import Tfs2fError, UsageError


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    """`durable` waits for the disk, so that the file also outlives a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise Tfs2fError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def json_bytes(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise Tfs2fError(f"Cannot read {path} as JSON: {error}.") from error


def check_format(document: Any, path: Path, newest: int) -> None:
    version = document.get("format_version") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise Tfs2fError(f"{path} is not a tfs2f file: it has no format_version.")
    if version > newest:
        raise Tfs2fError(f"{path} has format {version}, which needs a newer tfs2f.")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def require_unused(folder: Path, advice: str = "choose a new folder") -> None:
    """Hidden files, such as locks and cut-off writes, do not count as use."""
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise UsageError(f"{folder} is already in use: {advice}.")


def file_sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Tfs2fError(f"Cannot read {path}: {error.strerror}.") from error


@contextlib.contextmanager
def folder_made_whole(folder: Path) -> Iterator[Path]:
    """Gives a hidden folder to fill, whose content moves into `folder` only if all goes well."""
    import tempfile

    is_new = not folder.exists()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        ".partial", ".", folder.parent if is_new else folder
    ) as hidden:
        partial = Path(hidden, "new")  # unlike its parent, with the usual permissions
        partial.mkdir()
        yield partial
        if is_new:
            partial.rename(folder)
        else:
            for path in sorted(partial.iterdir(), key=lambda path: path.suffix == ".json"):
                path.rename(folder / path.name)
