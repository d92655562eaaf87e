"""A model ready to run: a folder with .tflite files and a manifest that describes them."""

import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from tfs2f.errors import Tfs2fError
from tfs2f.files import check_format, json_bytes, read_json, sha256, write_atomically
from tfs2f.images import Size
from tfs2f.runs import RunFolder

FORMAT_VERSION = 2
DEFAULT_MODEL = "general"
APP_MODEL = "general-int8"  # the smaller download
MANIFEST = "manifest.json"
GENERATOR = "generator.tflite"
ALIGNER = "aligner.tflite"
TEST_FILES = TEST_PAGE, TEST_SKETCH, TEST_PHOTO = (
    "test-page.png",
    "test-sketch.png",
    "test-photo.png",
)

ModelName = str | os.PathLike[str]


@dataclass(frozen=True)
class ModelInfo:
    name: str
    frame: Size  # of the training photos
    architecture: dict[str, Any]
    training_data: str
    terms: str
    aligns: bool = False  # trained in the standard frame, so it comes with the aligner


@dataclass(frozen=True)
class Bundle:
    info: ModelInfo
    files: dict[str, bytes]
    notes: dict[str, Any] = field(default_factory=dict)  # the rest of the manifest, for apps

    @property
    def generator(self) -> bytes:
        return self.files[GENERATOR]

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
            info, checksums = _info(manifest["model"]), manifest["sha256"]
            names = [
                GENERATOR,
                *[ALIGNER] * info.aligns,
                *(one for one in TEST_FILES if one in checksums),
            ]
            files = {name: (folder / name).read_bytes() for name in names}
            damaged = [name for name in names if sha256(files[name]) != checksums[name]]
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise Tfs2fError(f"The model {folder} is incomplete: {error}.") from error
        if damaged:
            raise Tfs2fError(
                f"{folder / damaged[0]} is damaged: its checksum is not the manifest's."
            )
        notes = {
            key: manifest[key]
            for key in manifest
            if key not in ("format_version", "model", "sha256")
        }
        return cls(info, files, notes)

    def save(self, folder: Path) -> None:
        """The manifest comes last, so a folder that was cut short is no bundle."""
        manifest = {
            "format_version": FORMAT_VERSION,
            "model": asdict(self.info),
            **self.notes,
            "sha256": {name: sha256(content) for name, content in self.files.items()},
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in (self.files | {MANIFEST: json_bytes(manifest)}).items():
            write_atomically(folder / name, content)


def _info(model: dict[str, Any]) -> ModelInfo:
    width, height = model["frame"]
    info = replace(ModelInfo(**model), frame=(width, height))
    kinds = zip(vars(info).values(), (str, tuple, dict, str, str, bool), strict=True)
    if not all(isinstance(value, kind) for value, kind in kinds):
        raise TypeError("a value in `model` has the wrong type")
    if not all(type(side) is int and 0 < side <= 4096 for side in info.frame):
        raise ValueError("the frame is not a size in pixels")
    return info


def shipped_folder(name: str) -> Path:
    """A wheel packs `mobile_assets/` into the package; a checkout has it where developers look."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / "mobile_assets" / name


def shipped_models() -> dict[str, Path]:
    return {
        path.parent.name: path.parent for path in shipped_folder("models").glob(f"*/{MANIFEST}")
    }


def shipped_aligner() -> bytes:
    return Bundle.load(DEFAULT_MODEL).files[ALIGNER]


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
