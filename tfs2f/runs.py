"""The files of a run folder. Reading them needs no training library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tfs2f.files import check_format, read_json

FORMAT_VERSION = 7


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def config(self) -> Path:
        return self.path / "config.json"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def generator(self) -> Path:
        return self.path / "generator.keras"

    @property
    def bundle(self) -> Path:
        return self.path / "bundle"

    @property
    def samples(self) -> Path:
        return self.path / "samples"

    @property
    def prepared(self) -> Path:
        return self.path / "prepared"

    def exists(self) -> bool:
        return self.config.is_file()

    def read_config(self) -> dict[str, Any]:
        config: dict[str, Any] = read_json(self.config)
        check_format(config, self.config, FORMAT_VERSION)
        return config
