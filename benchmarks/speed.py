"""Every interface on small and large inputs, beside `paper`: `speed.py DATA_ROOT [--only PART]`.

DATA_ROOT holds `cuhk`, `cuhk_uncropped` and `fs2k`. Each timing is of a new process.
"""

import argparse
import itertools
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import TFS2F, Finished, measure, row, table

from tfs2f.data.splits import load_splits
from tfs2f.images import SAMPLE_SKETCH

PARTS = ("train", "formats", "generate", "scaling")
PROBE = [sys.executable, Path(__file__).with_name("probe.py")]


def train(data: Path, work: Path) -> None:
    table("`train`, one epoch of CUHK", "Seconds", "Peak MB")
    for preset in ("mobile", "paper"):
        options = ("--preset", preset, "--epochs", 1, "--no-scores")
        run = measure(*TFS2F, "train", data / "cuhk", "-o", work / preset, *options)
        row(f"`{preset}`", run.seconds, run.peak_mb)


def formats(data: Path, work: Path, models: dict[str, object]) -> None:
    table("Format", "Model", "Export, s", "MB", "Load, ms", "One thread, ms", "Two, ms", "Peak MB")
    for precision, (name, model) in itertools.product(
        ("float32", "float16", "int8"), models.items()
    ):
        folder = work / f"{name}-{precision}"
        trained_on = data / ("cuhk" if name == "paper" else "fs2k")
        sketches = ("--sketches", trained_on) if precision == "int8" else ()
        export = measure(*TFS2F, "export", model, "-o", folder, "--precision", precision, *sketches)
        probe = measure(*PROBE, "tflite", folder)
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        row(precision, f"`{name}`", export.seconds, size, *json.loads(probe.printed), probe.peak_mb)

    rates = [
        f"`{signature}` × {batch}"
        for signature in ("tensors", "serving_default")
        for batch in (1, 8, 32)
    ]
    table("SavedModel, images/s", "Export, s", "MB", "Load, ms", *rates, "Peak MB")
    for name, model in models.items():
        export = measure(
            *TFS2F, "export", model, "--format", "saved_model", "-o", work / f"{name}-served"
        )
        folder = Path(export.printed.strip())
        probe = measure(*PROBE, "saved_model", folder)
        size = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
        row(f"`{name}`", export.seconds, size, *json.loads(probe.printed), probe.peak_mb)


def generate(data: Path, work: Path, models: dict[str, object]) -> None:
    measure(*PROBE, "large_photo", work / "large.jpg")
    inputs = {
        "one sketch": SAMPLE_SKETCH,
        "48-megapixel JPEG": work / "large.jpg",
        "100 scanned pages": scans(data, work, 100),
    }
    table(
        "Model",
        *(f"{label}, s (MB)" for label in inputs),
        "API, ms",
        "Aligner, ms",
        "100 bare passes, s",
    )
    for name, model in models.items():
        cells = []
        for path in inputs.values():
            runs = [_generate(path, model) for _ in range(5 if name == "general" else 1)]
            cells.append(f"{median(run.seconds for run in runs):.2f} ({runs[0].peak_mb:.0f})")
        row(f"`{name}`", *cells, *json.loads(measure(*PROBE, "api", model).printed))


def _generate(path: Path, model: object) -> Finished:
    with tempfile.TemporaryDirectory() as output:
        return measure(*TFS2F, "generate", path, "--model", model, "-o", output)


def scaling(data: Path, work: Path, models: dict[str, object], in_full: bool) -> None:
    table("Command", "Model", "Inputs", "Seconds", "Peak MB")

    def report(command: str, model: str, count: int, run: Finished) -> None:
        row(f"`{command}`", model and f"`{model}`", count, run.seconds, run.peak_mb)

    for count in (1000, 10_000):
        folder = scans(data, work, count)
        for name, model in models.items():
            if in_full or (name, count) != ("paper", 10_000):
                report("generate", name, count, _generate(folder, model))
    for count in (50, 500):
        folder = pairs(data, work / f"prepare-{count}", count)
        report("prepare", "", count, measure(*TFS2F, "prepare", folder, "-o", folder / ".out"))
    for count in (12, 120):
        folder = pairs(data, work / f"evaluate-{count}", count)
        for name, model in models.items():
            report("evaluate", name, count, measure(*TFS2F, "evaluate", folder, "--model", model))


def scans(data: Path, work: Path, count: int) -> Path:
    """CUHK's whole pages, with their captions, going round."""
    folder, pages = work / f"scans-{count}", load_splits(data / "cuhk_uncropped").all
    folder.mkdir()
    for number, pair in zip(range(count), itertools.cycle(pages)):
        (folder / f"{number}.jpg").symlink_to(pair.sketch.path)
    return folder


def pairs(data: Path, folder: Path, count: int) -> Path:
    raw = load_splits(data / "cuhk_uncropped").all
    for number, pair in zip(range(count), itertools.cycle(raw)):
        for kind, picture in (("sketches", pair.sketch), ("photos", pair.photo)):
            (folder / "test" / kind).mkdir(parents=True, exist_ok=True)
            (folder / "test" / kind / f"{number}.jpg").symlink_to(picture.path)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--paper", type=Path, help="a `paper` run; default: the one that `train` makes"
    )
    parser.add_argument("--in-full", action="store_true", help="also `paper` on 10,000 pages")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        data, work = options.data.resolve(), Path(temporary)
        models = {"general": "general", "paper": options.paper or work / "paper"}
        if "train" in options.only or not options.paper:
            train(data, work)
        if "formats" in options.only:
            formats(data, work, models)
        if "generate" in options.only:
            generate(data, work, models)
        if "scaling" in options.only:
            scaling(data, work, models, options.in_full)


if __name__ == "__main__":
    main()
