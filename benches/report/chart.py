"""The README's chart: four comparisons, each with bars on a linear scale of its own."""

from html import escape
from typing import NamedTuple

from .results import Results
from .units import duration

WIDTH, MARGIN, PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 860, 20, 420, 150, 180, 24
TOP, HEADING_HEIGHT = 54, 44

# It has its own background, since a page's theme need not be the browser's.
STYLE = """
  svg { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif }
  text { fill: #1f2328 } .page { fill: #ffffff } .bar { fill: #afb8c1 } .note { fill: #59636e }
  .heading { font-size: 14px } .heading, .ours text { font-weight: 600 }
  .ours .bar { fill: #0969da }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc } .page { fill: #0d1117 } .bar { fill: #59636e } .note { fill: #9198a1 }
    .ours .bar { fill: #4493f8 }
  }
"""


class Panel(NamedTuple):
    heading: str
    work: str
    # Each side's name in the results, and its label. pathwarden's bar comes before these.
    others: dict[str, str]


SDK = {"sdk": "Python SDK's handler"}
CHECKS = {
    "gix-validate": "gix-validate",
    "path-clean": "path-clean + prefix",
    "recipe": "decode, NFKC, prefix",
}
OPENS = {
    "plain": "File::open, no check",
    "cap-std": "cap-std",
    "canonicalize": "canonicalize + prefix",
}
GRID = [
    [
        Panel("Validate an ASCII path", "validate ascii", CHECKS),
        Panel("Open a file three names deep", "open 3", OPENS),
    ],
    [
        Panel("View 2 KB, through a pipe", "view many", SDK),
        Panel("List 200 files, through a pipe", "listing", SDK),
    ],
]


def draw_panel(results: Results, panel: Panel, x: int, y: int) -> list[str]:
    labels = {"pathwarden": "pathwarden", **panel.others}
    times = {side: results.nanoseconds(panel.work, side) for side in labels}
    shapes = [f'<text class="heading" x="{x}" y="{y + 8}">{escape(panel.heading)}</text>']
    for row, (side, label) in enumerate(labels.items()):
        length = max(1, round(BAR_WIDTH * times[side] / max(times.values())))
        style, top = "other" if row else "ours", y + 20 + row * ROW_HEIGHT
        shapes.append(
            f'<g class="{style}" transform="translate({x} {top})">'
            f'<text y="13">{escape(label)}</text>'
            f'<rect class="bar" x="{LABEL_WIDTH}" width="{length}" height="17"/>'
            f'<text x="{LABEL_WIDTH + length + 6}" y="13">{duration(times[side])}</text></g>'
        )
    return shapes


def draw(results: Results) -> str:
    shapes, y = [], TOP
    for panels in GRID:
        for column, panel in enumerate(panels):
            shapes += draw_panel(results, panel, MARGIN + column * PANEL_WIDTH, y)
        y += HEADING_HEIGHT + ROW_HEIGHT * (1 + max(len(panel.others) for panel in panels))
    height = y - 8
    note = "Time for one operation. Shorter is better, and each panel has its own scale."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" '
            f'height="{height}" viewBox="0 0 {WIDTH} {height}">',
            "<title>The speed of pathwarden beside the alternatives</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" width="{WIDTH}" height="{height}" rx="6"/>',
            f'<text class="note" x="{MARGIN}" y="28">{note}</text>',
            *shapes,
            "</svg>\n",
        ]
    )
