"""Usage: python -m report RESULTS PAGE FOLDER

Writes PAGE into FOLDER, with fresh figures between its markers, and the chart beside it.
"""

import re
import sys
from pathlib import Path

from . import chart, machine
from .results import Results
from .tables import TABLES


def with_figure(page: str, name: str, figure: str) -> str:
    start, end = f"<!-- scripts/bench: {name} -->\n", "<!-- end -->"
    block = f"{start}\n{figure}\n\n{end}"
    page, count = re.subn(f"{start}.*?{end}", lambda _: block, page, flags=re.S)
    if count != 1:
        raise LookupError(f"the page must hold {start.strip()} once, and then {end}")
    return page


def main(results_folder: Path, page_file: Path, folder: Path) -> None:
    results = Results(results_folder)
    figures = {name: make(results) for name, make in TABLES.items()}
    figures["machine"] = machine.describe()
    page = page_file.read_text(encoding="utf-8")
    for name, figure in figures.items():
        page = with_figure(page, name, figure)
    picture = chart.draw(results)
    (folder / page_file.name).write_text(page, encoding="utf-8")
    (folder / "performance.svg").write_text(picture, encoding="utf-8")
    print(*figures.values(), f"Wrote {page_file.name} and performance.svg in {folder}.", sep="\n\n")


if len(sys.argv) != 4:
    sys.exit(__doc__)
try:
    main(*map(Path, sys.argv[1:]))
except (LookupError, OSError) as error:
    sys.exit(f"report: {error}")
