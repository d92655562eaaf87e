"""Checking a photo against its record, and making it again from its sketch."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tfs2f.bundle import Bundle, ModelName, shipped_models
from tfs2f.description import Description
from tfs2f.errors import Tfs2fError
from tfs2f.files import check_format, file_sha256, read_json
from tfs2f.provenance import RECORD_FORMAT_VERSION, SOURCE_TYPE
from tfs2f.reading import read_image
from tfs2f.translator import Translator

_MOST_GREY_LEVELS = 2  # on average; processors and browsers round differently


def verify(
    photo: Path, record_path: Path, sketch: Path | None = None, model: ModelName | None = None
) -> Iterator[str]:
    """Yields each thing that holds, and raises at the first that does not."""
    checksum, record = file_sha256(photo), read_json(record_path)
    check_format(record, record_path, RECORD_FORMAT_VERSION)
    try:
        if checksum != record["photo"]["sha256"]:
            raise Tfs2fError(f"{photo} is not the photo in {record_path}: its checksum differs.")
        if SOURCE_TYPE.encode() not in photo.read_bytes():
            raise Tfs2fError(f"{photo} is not marked as generated.")
        yield f"{photo} matches its record, and is marked as generated."
        if sketch:
            if file_sha256(sketch) != record["sketch"]["sha256"]:
                raise Tfs2fError(
                    f"{sketch} is not the sketch in {record_path}: its checksum differs."
                )
            yield f"{sketch} is the recorded sketch."
            yield _make_again(photo, record, sketch, _translator(record["model"], model))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise Tfs2fError(f"{record_path} is incomplete: {error}.") from error


def _translator(recorded: dict[str, Any], model: ModelName | None) -> Translator:
    # A record is a stranger's file, so it may lead to a shipped model but not to a path.
    namesakes = (one for one in shipped_models() if Bundle.load(one).info.name == recorded["name"])
    for candidate in [model] if model else namesakes:
        translator = Translator.load(candidate)
        checksums = (translator.sha256, translator.aligner_sha256)
        if checksums == (recorded["sha256"], recorded.get("aligner_sha256")):
            return translator
    raise Tfs2fError(
        f"The photo was made with {recorded['name']!r}, and with other weights than "
        f"{model or 'any shipped model'} has: name the model that made it with --model."
    )


def _make_again(photo: Path, record: dict[str, Any], sketch: Path, translator: Translator) -> str:
    aligned, number = record["sketch"]["aligned"], record["sketch"].get("page", 1)
    (page,) = itertools.islice(translator.pages(sketch, aligned), number - 1, number)
    framed, stored = translator.frame(page, aligned, str(sketch)), read_image(photo)
    if aligned and "variants" not in record:  # the app saves its square sketch's photo in the frame
        framed = replace(framed, size=stored.size)
    again = translator.paint(
        framed,
        Description.parse(**record.get("described", {})),
        record.get("seed", 0),
        len(record.get("variants", ())) or None,
    )
    if "guessed" in record and _words(again.making["guessed"]) != _words(record["guessed"]):
        raise Tfs2fError("Made again, other things are guessed than the record lists.")
    if stored.size != again.size:
        raise Tfs2fError(f"Made again, the photo has another size than {photo}.")
    apart = np.abs(np.asarray(stored.convert("RGB"), float) - np.asarray(again)).mean()
    if apart > _MOST_GREY_LEVELS:
        raise Tfs2fError(f"Made again, the photo differs from {photo} by {apart:.1f} grey levels.")
    return "Made again, it is " + (
        f"the same within {apart:.2f} grey levels." if apart else "identical."
    )


def _words(guessed: dict[str, str | None]) -> dict[str, str | None]:
    """Without the codes that the model reads from the sketch, which rounding can change."""
    return {name: None if "#" in (word or "#") else word for name, word in guessed.items()}
