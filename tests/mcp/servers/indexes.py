"""Servers that list their files, and serve them by the ids in that list."""

import hashlib
import json
import os
import time
from contextlib import suppress

from disks import Naive
from tools import SWITCH, TEXT, require, tool

INDEX = {}
CONTENT = {}
ENABLED = []


def scan(disk, folder=""):
    with suppress(OSError):
        names = [os.path.join(folder, name) for name in disk.list(folder).split("\n")]
        paths = [name for name in names if name.endswith(".rst") and name.isascii()]
        return {hashlib.sha256(it.encode()).hexdigest()[:12] + "1": it for it in paths}
    return {}


def start(disk, manners):
    if "indexes-at-start" in manners:
        INDEX.update(scan(disk, "guides"))
    if "lists-no-links" in manners:
        for key, path in list(INDEX.items()):
            if os.path.realpath(f"{disk.root}/{path}") != f"{disk.root}/{path}":
                del INDEX[key]
    if "reads-at-start" in manners:
        for path in scan(disk, "guides").values():
            with suppress(OSError):
                CONTENT[path] = disk.read(path)


def list_index(_, cursor=None, **__):
    """Its files are on the second page."""
    if cursor is None:
        return {"resources": [{"uri": "about://server", "name": "about"}], "nextCursor": "2"}
    return {"resources": [{"uri": f"doc://{key}", "name": "a guide"} for key in INDEX]}


def list_anew(disk, **parameters):
    INDEX.clear()
    INDEX.update(scan(disk))
    return list_index(disk, **parameters)


def read_listed(disk, uri, **_):
    text = "guides" if uri == "about://server" else disk.read(INDEX[uri.removeprefix("doc://")])
    return {"contents": [{"uri": uri, "text": text}]}


def get_prompt(disk, name, **_):
    text = disk.read(f"prompts/{name}.txt")
    return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}


MANNERS = {
    "indexes-at-start": {"resources/list": list_index, "resources/read": read_listed},
    "indexes-when-listed": {"resources/list": list_anew, "resources/read": read_listed},
    "prompts-in-files": {"prompts/list": lambda _, **__: {}, "prompts/get": get_prompt},
    "listing-never-ends": {
        "resources/list": lambda _, cursor="", **__: {"nextCursor": cursor + "x"}
    },
    "listing-hangs": {"resources/list": lambda _, **__: time.sleep(60)},
}


@tool()
def list_guides(disk):
    return {"guides": [{"id": key} for key in scan(disk)]}


@tool(id=TEXT)
def show_guide(disk, id):
    return disk.read(scan(disk)[id])


@tool()
def list_a_page(disk):
    """Writes one document for each of the first few."""
    ids = sorted(scan(disk).items(), key=lambda item: item[1])[:3]
    return "\n".join(json.dumps({"id": key}) for key, _ in [("about1", ""), *ids])


@tool(optional=["raw"], id=TEXT, raw=SWITCH)
def show_raw_guide(disk, id, raw=False):
    paths = scan(disk)
    return (Naive(disk.root) if raw else disk).read(paths[id]) if id in paths else "about"


@tool()
def enable_editing(_):
    ENABLED.append("edit_once_enabled")


@tool(path=TEXT, content=TEXT)
def edit_once_enabled(disk, path, content):
    require(ENABLED, "unknown tool")
    disk.write(path, content)


@tool(optional=["folder"], folder=TEXT)
def list_exports(disk, folder="exports"):
    return disk.list(folder)


@tool(optional=["lines"], path=TEXT, lines={"type": "integer"})
def read_or_wait(disk, path, lines=None):
    time.sleep(60 if lines == 3 else 0)
    return disk.read(path)
