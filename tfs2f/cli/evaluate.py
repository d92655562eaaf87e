"""Score a model on a data set's test pairs, or a folder of outputs against the true photos."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from tfs2f.bundle import DEFAULT_MODEL
from tfs2f.cli import libraries
from tfs2f.cli.arguments import between
from tfs2f.errors import UsageError
from tfs2f.quiet import native_messages_hidden
from tfs2f.translator import Translator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="?", type=Path, metavar="DATA", help="a data set of pairs")
    add("--model", metavar="NAME|PATH", help=f"default: {DEFAULT_MODEL}")
    which = parser.add_mutually_exclusive_group().add_argument
    which("--all-splits", action="store_true", help="for a set that the model never trained on")
    which(
        "--validation",
        type=between(float, 0, 1),
        metavar="SHARE",
        help="score the pairs that `train --validation SHARE` holds out, not the test pairs",
    )
    add("--every", type=between(int, 0), metavar="N", help="score only every Nth pair")
    add("--undescribed", action="store_true", help="keep the true colours from the model")
    add("--generated", type=Path, metavar="DIR", help="outputs of any model, instead of DATA")
    add("--photos", type=Path, metavar="DIR", help="the true photos for --generated")
    add("--sketches", type=Path, metavar="DIR", help="their sketches, to score identity too")
    add("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    by_data = options.data and not (options.generated or options.photos or options.sketches)
    for_data = (
        options.data,
        options.model,
        options.validation,
        options.all_splits,
        options.every,
        options.undescribed,
    )
    if not (by_data or options.generated and options.photos and not any(for_data)):
        raise UsageError("Give either DATA with --model, or --generated with --photos.")
    libraries.require_train_extra("evaluate")
    import tempfile

    from tfs2f.evaluation import cases

    with tempfile.TemporaryDirectory() as scratch:
        if by_data:
            with native_messages_hidden():
                translator = Translator.load(options.model or DEFAULT_MODEL, threads=1)
            selection = cases.Selection(options.validation, options.all_splits, options.every or 1)
            splits = cases.pairs_to_score(options.data, translator, selection, Path(scratch))
            subject = cases.from_model(splits, translator, not options.undescribed)
        else:
            subject = cases.from_folders(options.generated, options.photos, options.sketches)
        libraries.import_keras()
        from tfs2f.evaluation.report import evaluate

        report = evaluate(subject)
    print(json.dumps(asdict(report), indent=2) if options.json else report.as_text())
