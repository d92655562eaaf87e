"""Where a SavedModel spends its time, by operator: `operators.py VERSION_FOLDER [BATCH]`."""

import sys
from collections import Counter
from pathlib import Path

import tensorflow as tf
from common import row, table
from probe import REQUESTS

from tfs2f.converters.saved_model import LoadedModel

RUNS, SHOWN = 3, 12


def main(folder: str, batch: str = "8") -> None:
    tracing = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)
    with LoadedModel(Path(folder)) as served:
        for signature, inputs in REQUESTS.items():
            batched = {name: [one] * int(batch) for name, one in inputs.items()}
            served(signature, **batched)
            spent: Counter[str] = Counter()
            for _ in range(RUNS):
                trace = tf.compat.v1.RunMetadata()
                served(signature, {"options": tracing, "run_metadata": trace}, **batched)
                for node in (
                    one for device in trace.step_stats.dev_stats for one in device.node_stats
                ):
                    kind = node.timeline_label.partition(" = ")[2].partition("(")[0]
                    spent[kind] += node.all_end_rel_micros
            table(f"`{signature}`", "ms an image")
            for kind, micros in spent.most_common(SHOWN):
                row(kind, micros / 1000 / RUNS / int(batch))


if __name__ == "__main__":
    main(*sys.argv[1:])
