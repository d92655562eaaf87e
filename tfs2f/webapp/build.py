"""The field app as a static folder: its pages, one model, and LiteRT.js from npm."""

import base64
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import ImageOps

from tfs2f import provenance
from tfs2f.bundle import ALIGNER, GENERATOR, Bundle, ModelName, shipped_folder
from tfs2f.errors import Tfs2fError
from tfs2f.files import file_sha256, folder_made_whole, json_bytes, require_unused, sha256
from tfs2f.images import SAMPLE_SKETCH
from tfs2f.reading import read_image

_NPM_FILES = ("package.json", "package-lock.json")
_SERVICE_WORKER = "service-worker.js"
_ICON_SIDES = (192, 512)
# A browser takes one of these two, by what its WebAssembly can do.
_WASM_BUILDS = ("litert_wasm_internal", "litert_wasm_compat_internal")


def build_app(model: ModelName, folder: Path) -> None:
    require_unused(folder)
    bundle, source = Bundle.load(model), shipped_folder("app")
    if not bundle.info.aligns:
        raise Tfs2fError(f"The app needs a model with the aligner, and {model} has none.")
    packages = _npm_packages(source)
    with folder_made_whole(folder) as site:
        for path in source.glob("*.*"):
            if path.name not in _NPM_FILES:
                shutil.copyfile(path, site / path.name)
        for name in (ALIGNER, GENERATOR):
            (site / name).write_bytes(bundle.files[name])
        (site / "model.json").write_bytes(json_bytes(_about(bundle)))
        shutil.copyfile(SAMPLE_SKETCH, site / "sample.png")
        for side in _ICON_SIDES:
            ImageOps.fit(read_image(SAMPLE_SKETCH), (side, side)).save(site / f"icon-{side}.png")
        _copy_litert(packages, site)
        _list_files_in_service_worker(site)


def _about(bundle: Bundle) -> dict[str, object]:
    checksums = (sha256(bundle.files[name]) for name in (GENERATOR, ALIGNER))
    return bundle.notes | {
        "frame": bundle.info.frame,
        "terms": bundle.info.terms,
        "record": provenance.record_head(bundle.info.name, *checksums),
        "mark": base64.b64encode(provenance.png_mark()).decode(),
        "mark_offset": provenance.PNG_HEADER_LENGTH,
    }


def _npm_packages(source: Path) -> Path:
    """Fetched once for each lock file; npm checks them against its hashes."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = home / "tfs2f" / f"npm-{file_sha256(source / _NPM_FILES[1])[:16]}"
    if not cache.exists():
        npm = shutil.which("npm")
        if not npm:
            raise Tfs2fError("Building the app needs npm, which comes with Node.js.")
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            for name in _NPM_FILES:
                shutil.copyfile(source / name, Path(scratch, name))
            command = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if done.returncode:
                raise Tfs2fError(f"npm could not fetch LiteRT.js:\n{done.stderr.strip()}")
            if not cache.exists():
                Path(scratch, "node_modules", "@litertjs").rename(cache)
    return cache


def _copy_litert(packages: Path, site: Path) -> None:
    # A worker has no import map, so the one import by package name becomes a path.
    core = (packages / "core/dist/index.js").read_bytes()
    (site / "litert.js").write_bytes(
        core.replace(b'"@litertjs/wasm-utils"', b'"./litert-loader.js"')
    )
    shutil.copyfile(packages / "wasm-utils/dist/index.js", site / "litert-loader.js")
    for build in _WASM_BUILDS:
        for name in (f"{build}.js", f"{build}.wasm"):
            shutil.copyfile(packages / "core/wasm" / name, site / name)


def _list_files_in_service_worker(site: Path) -> None:
    """A browser replaces its offline copy when, and only when, this script's bytes change."""
    paths = sorted(site.iterdir())
    build = {
        "version": sha256("".join(map(file_sha256, paths)).encode())[:16],
        "files": [
            p.name for p in paths if p.stem not in _WASM_BUILDS and p.name != _SERVICE_WORKER
        ],
    }
    script = site / _SERVICE_WORKER
    script.write_bytes(b"const BUILD = " + json_bytes(build) + script.read_bytes())
