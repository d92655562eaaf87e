"""A run's resolved settings, as `config.json` stores them."""

import logging
import math
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from tfs2f import runs
from tfs2f.aligning import Aligner
from tfs2f.bundle import locate
from tfs2f.converters.restore import describe
from tfs2f.data.framing import framing_of
from tfs2f.data.pairs import Pair, spread
from tfs2f.data.prepared import is_prepared
from tfs2f.errors import UsageError
from tfs2f.files import sha256
from tfs2f.frame import FRAME
from tfs2f.networks.generators import GeneratorSpec
from tfs2f.settings import Settings
from tfs2f.training.recipes import Length, Recipe, load_recipe
from tfs2f.training.request import Request
from tfs2f.version import __version__

log = logging.getLogger(__name__)


class DataSummary(Settings):
    name: str
    pairs: PositiveInt
    fingerprint: str  # of the pairs' names
    frame: tuple[PositiveInt, PositiveInt]
    standard_frame: bool = False  # the model's bundle gets the aligner
    prepared_by_run: bool = False  # it trains on its own `prepared` folder


class RunConfig(Settings):
    format_version: int = runs.FORMAT_VERSION
    tfs2f: str = __version__
    preset: str
    recipe: Recipe
    data: DataSummary
    seed: int
    validation: float | None
    precision: Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"]
    init: str | None
    init_training_data: str | None
    started_on: str

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.data.pairs / self.recipe.batch_size)


def new_config(request: Request, pairs: list[Pair], replicas: int, hardware: str) -> RunConfig:
    origin = describe(locate(request.init)) if request.init else None
    is_paper = origin is not None and origin.architecture.get("kind") == "pix2pix"
    preset = request.preset or ("paper" if is_paper else "mobile")
    recipe = load_recipe(preset)
    changes: dict[str, object] = {
        "batch_size": request.batch_size or math.ceil(recipe.batch_size / replicas) * replicas,
        "length": _length(request) or recipe.length,
        "artists": tuple(request.artist or recipe.artists),
    }
    if origin:
        # That rule has no weights, so a recipe can add it to any generator.
        added = {"eyes_fit_skin": True} if recipe.generator.eyes_fit_skin else {}
        changes["generator"] = GeneratorSpec.parse(origin.architecture | added, origin.name)
        if (recipe.generator.kind == "pix2pix") != is_paper:
            raise UsageError(f"{request.init} has another kind of generator than {preset}.")
    recipe = recipe.model_copy(update=changes)
    if recipe.artists and not (recipe.generator.described and recipe.augmentation.strokes.redrawn):
        raise UsageError(f"{preset} redraws no photos, so it has no use for an artist.")
    return RunConfig.parse(
        {
            "preset": preset,
            "recipe": recipe,
            "data": _summary(request, pairs, recipe),
            "seed": request.seed or 0,
            "validation": request.validation,
            "precision": request.precision or "auto",
            "init": request.init,
            "init_training_data": origin.training_data if origin else None,
            "started_on": hardware,
        },
        "The request",
    )


def stored_config(request: Request) -> RunConfig:
    """The run's own settings. Only its length can change on resuming."""
    run = runs.RunFolder(request.output)
    config = RunConfig.parse(run.read_config(), run.config)
    stored = dict(config) | {"batch_size": config.recipe.batch_size}
    for option in ("preset", "init", "batch_size", "seed", "validation", "precision"):
        if getattr(request, option) not in (None, stored[option]):
            raise UsageError(
                f"The run {run.path} has {option} {stored[option]}, which --resume cannot change."
            )
    changes = {
        "length": _length(request) or config.recipe.length,
        "artists": tuple(request.artist or config.recipe.artists),  # they may have moved
    }
    recipe = config.recipe.model_copy(update=changes)
    return config.model_copy(update={"recipe": recipe, "format_version": runs.FORMAT_VERSION})


def fingerprint(pairs: list[Pair]) -> str:
    return sha256(ascii([pair.name for pair in pairs]).encode())


def _length(request: Request) -> Length | None:
    if request.epochs:
        return Length(unit="epochs", count=request.epochs)
    return Length(unit="minutes", count=request.minutes) if request.minutes else None


def _summary(request: Request, pairs: list[Pair], recipe: Recipe) -> DataSummary:
    if is_prepared(request.data):
        framing = "aligned"
    else:
        framing = "own" if request.aligned else framing_of(pairs, Aligner.shipped())
    standard = framing in ("aligned", "raw")
    if framing == "faceless":
        log.info("Most pairs show no face, so they are taken as they lie, without the aligner.")
    if recipe.generator.described and not standard:
        raise UsageError("A generator that takes colours needs faces in the standard frame.")
    lacks_labels = recipe.generator.described and not all(pair.labels for pair in pairs)
    to_prepare = framing == "raw" or lacks_labels
    size = np.median([pair.photo.read().size for pair in spread(pairs, 25)], axis=0)
    # Large photos give the frame its proportions only; the generator has no such detail.
    width, height = np.maximum(1, size * min(1, 512 / size.max())).round().astype(int).tolist()
    return DataSummary(
        name=request.data.resolve().name,
        pairs=len(pairs),
        fingerprint=fingerprint(pairs),
        frame=FRAME if standard else (width, height),
        standard_frame=standard and not recipe.reverse,
        prepared_by_run=to_prepare,
    )
