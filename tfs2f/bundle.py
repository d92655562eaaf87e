"""A model ready to run: a folder with `generator.tflite` and a manifest that describes it."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from tfs2f.errors import Tfs2fError
from tfs2f.files import check_format, json_bytes, read_json, sha256, write_atomically
from tfs2f.images import Size
from tfs2f.runs import RunFolder

FORMAT_VERSION = 1
DEFAULT_MODEL = "cuhk"
MANIFEST = "manifest.json"
GENERATOR = "generator.tflite"

ModelName = str | os.PathLike[str]


@dataclass(frozen=True)
class ModelInfo:
    name: str
    frame: Size  # of the training photos
    architecture: dict[str, Any]
    training_data: str
    terms: str


@dataclass(frozen=True)
class Bundle:
    info: ModelInfo
    generator: bytes

    @classmethod
    def load(cls, model: ModelName) -> Self:
        """`model` is a shipped name, a bundle's folder or a run folder."""
        folder = locate(model)
        run = RunFolder(folder)
        if run.exists():
            if not (run.bundle / MANIFEST).is_file():
                raise Tfs2fError(
                    f"The run {folder} has no TFLite bundle yet: make one with `tfs2f export`."
                )
            folder = run.bundle
        manifest = read_json(folder / MANIFEST)
        check_format(manifest, folder / MANIFEST, FORMAT_VERSION)
        try:
            width, height = map(int, manifest["model"]["frame"])
            info = ModelInfo(**manifest["model"] | {"frame": (width, height)})
            generator = (folder / GENERATOR).read_bytes()
            intact = sha256(generator) == manifest["sha256"][GENERATOR]
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise Tfs2fError(f"The model {folder} is incomplete: {error}.") from error
        if not intact:
            raise Tfs2fError(
                f"{folder / GENERATOR} is damaged: its checksum is not the manifest's."
            )
        return cls(info, generator)

    def save(self, folder: Path) -> None:
        manifest = {
            "format_version": FORMAT_VERSION,
            "model": asdict(self.info),
            "sha256": {GENERATOR: sha256(self.generator)},
        }
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / GENERATOR, self.generator)
        write_atomically(folder / MANIFEST, json_bytes(manifest))


def shipped_models() -> dict[str, Path]:
    package = Path(__file__).parent
    # A wheel packs the folder into the package; a checkout keeps it where app developers look.
    folders = (package.parent / "mobile_assets" / "models", package / "models")
    return {path.parent.name: path.parent for one in folders for path in one.glob(f"*/{MANIFEST}")}


def locate(model: ModelName) -> Path:
    """A shipped name wins over a folder of that name; `./cuhk` or a Path means the folder."""
    shipped = shipped_models()
    if isinstance(model, str) and model in shipped:
        return shipped[model]
    path = Path(model)
    if (path / MANIFEST).is_file() or RunFolder(path).exists():
        return path
    if path.is_file() and (
        path.with_name(MANIFEST).is_file() and path.name in (MANIFEST, GENERATOR)
    ):
        return path.parent
    raise Tfs2fError(
        f"{model} is not a shipped model ({', '.join(sorted(shipped))}), a run folder or an export."
    )
