"""A run's history as a table, as plots, and as one HTML page that needs no other file."""

import base64
import csv
import html
import io

from matplotlib.figure import Figure

from tfs2f.data.pairs import spread
from tfs2f.files import write_atomically
from tfs2f.provenance import NOTICE
from tfs2f.runs import RunFolder

History = list[dict[str, float]]

_PLOTTED = {
    "fid": "FID",
    "realism": "Realism",
    "held_out_l1": "L1, held out",
    "l1": "L1, training",
    "generator_loss": "Generator loss",
    "discriminator_loss": "Discriminator loss",
}
_COLUMNS = {"epoch": "Epoch", "images": "Images", "minutes": "Minutes"} | _PLOTTED
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
img { max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
"""


def write_table(run: RunFolder, history: History) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([list(_COLUMNS), *map(_cells, history)])
    write_atomically(run.path / "history.csv", text.getvalue().encode())


def write_report(run: RunFolder, history: History, method: str) -> None:
    plots = _plots(history)
    write_atomically(run.path / "history.png", plots)
    sheets = "".join(
        f"<h3>{html.escape(sheet.stem)}</h3>{_image(sheet.read_bytes(), 'jpeg', 'Samples')}"
        for sheet in spread(sorted(run.samples.glob("epoch-*.jpg"), reverse=True), 3)
    )
    head = "".join(f"<th>{title}</th>" for title in _COLUMNS.values())
    rows = "".join(f"<tr><td>{'</td><td>'.join(_cells(row))}</td></tr>" for row in history)
    title = html.escape(f"tfs2f run {run.path.resolve().name}")
    page = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>
<h1>{title}</h1>
<p>{html.escape(method)} The run keeps its last weights, whatever they score.</p>
{_image(plots, "png", "Scores and losses by epoch")}
<h2>Samples</h2>
<p>Top: sketch. Bottom: true photo. Middle: {NOTICE}</p>
{sheets}
<h2>By epoch</h2>
<p>Blank cells are epochs that were not scored, to save time.</p>
<table><tr>{head}</tr>{rows}</table>
<h2>Settings</h2>
<pre>{html.escape(run.config.read_text())}</pre>
</html>
"""
    write_atomically(run.path / "report.html", page.encode(errors="replace"))


def _cells(row: dict[str, float]) -> list[str]:
    return [f"{round(row[name], 4):.10g}" if name in row else "" for name in _COLUMNS]


def _plots(history: History) -> bytes:
    figure = Figure(figsize=(12, 6), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(2, 3).flat, _PLOTTED.items(), strict=True):
        rows = [row for row in history if name in row]
        style = ".-" if len(rows) < 50 else "-"
        axes.plot([row["epoch"] for row in rows], [row[name] for row in rows], style)
        axes.set(title=title, xlabel="Epoch")
        axes.grid(alpha=0.3)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _image(content: bytes, kind: str, label: str) -> str:
    return (
        f'<img alt="{label}" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
    )
