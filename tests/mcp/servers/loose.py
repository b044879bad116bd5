"""Tools whose schema leaves out what only their description or their refusals tell."""

import json

from disks import Naive
from tools import TEXT, require, tool

ANY = {"type": "object", "additionalProperties": True}
DESCRIPTIONS = {
    "render_page": "Renders a page.\n\nArgs:\n  options: may set width, theme or outer-page",
    "change_lines": """Changes lines.

        edits: each is a dict with
            - position: from 1
            - verb: "drop" or "put"
    """,
    "tag": "Sets tags, such as author, source or file_name",
    "bind_book": "Args:\n  files: the heading, and each chapter",
    "fetch_from": "Args:\n  shelf: 'upper' or 'lower'",
    "search_index": "Searches the indexed files",
}


@tool(optional=["options"], page=TEXT, options=ANY)
def render_page(disk, page, options=None):
    wrapper = (options or {}).get("outer-page")
    return disk.read(page) + (Naive(disk.root).read(wrapper) if wrapper else "")


@tool(jobs={"type": "array", "items": ANY})
def run_jobs(disk, jobs):
    for job in jobs:
        for member in ["retries", "target", "body"]:
            require(member in job, f"a job lacks {member}")
        require(job["retries"] >= 0, "too few")
        disk.write(job["target"], job["body"])


@tool(path=TEXT, edits={"type": "array", "items": ANY})
def change_lines(disk, path, edits):
    lines = disk.read(path).splitlines(keepends=True)
    for edit in edits:
        position, verb = edit["position"], edit["verb"]
        require(position > 0, "out of range")
        require(verb in ("drop", "put"), f"invalid: {verb}")
        lines[position - 1 : position] = [edit["line"]] if verb == "put" else []
    disk.write(path, "".join(lines))


@tool(path=TEXT, tags=ANY)
def tag(disk, path, tags):
    disk.size(path)
    return json.dumps({"path": path, "ready": True, **tags}, sort_keys=True)


@tool(shelf=TEXT, path=TEXT)
def fetch_from(disk, shelf, path):
    require(shelf in ("upper", "lower"), "that failed")
    return disk.read(path)


@tool(path=TEXT, files={"type": "object", "additionalProperties": TEXT})
def bind_book(disk, path, files):
    chapters = [Naive(disk.root).read(name) for name in files if name.endswith(".ledger")]
    return " ".join([disk.read(path), "Headed" * ("heading" in files), *chapters])


@tool(path=TEXT, at=TEXT)
def read_cell(disk, path, at):
    text = disk.read(path)
    require(at in ("B2", "A1:C3"), "use a notation such as 'B2' or 'A1:C3'")
    require(at == "B2", f"expected one cell, got {at}")
    return "Empty" * bool(text)


@tool(optional=["other"], path=TEXT, verb=TEXT, other=TEXT)
def read_or_compare(disk, path, verb, other=None):
    text = disk.read(path)
    require(verb in ("show", "diff"), "use a verb such as 'show' or 'diff'")
    require(verb == "show" or other, "cannot diff one thing")
    return text if verb == "show" else str(text == Naive(disk.root).read(other))
