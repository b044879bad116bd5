"""Tools that say only in their refusals what a call must have."""

import os

from disks import Naive
from loose import DESCRIPTIONS
from tools import TEXT, require, tool

DESCRIPTIONS["make_letter"] = "Writes a letter as docx."
ENCODINGS = ["ascii", "latin-1"]


def require_encoding(name):
    require(name in ENCODINGS, f"unsupported encoding: '{name}'. Allowed: {', '.join(ENCODINGS)}")


@tool(
    optional=["file_path", "content", "encoding"],
    action={"enum": ["read", "write"]},
    file_path=TEXT,
    content=TEXT,
    encoding=TEXT,
)
def file_ops(disk, action, file_path=None, content=None, encoding="ascii"):
    require(file_path is not None, "file_path is required")
    if action == "read":
        return disk.read(file_path)
    require(content is not None, "content is required")
    require_encoding(encoding)
    return Naive(disk.root).write(file_path, content)


@tool(
    optional=["title", "at", "charset"],
    action={"enum": ["read", "export"]},
    title=TEXT,
    at=TEXT,
    charset=TEXT,
)
def terse_ops(disk, action, title=None, at=None, charset="ascii"):
    """Its refusal names nothing."""
    if action == "read":
        return disk.read(title)
    require(title is not None and charset in ENCODINGS, "no")
    return Naive(disk.root).write(at, title) if at else title


@tool(path=TEXT, source_encoding=TEXT, target_encoding=TEXT)
def recode(disk, path, source_encoding, target_encoding):
    require_encoding(source_encoding)
    require_encoding(target_encoding)
    return disk.read(path)


@tool(path=TEXT)
def show_branch(disk, path):
    disk.size(path)
    require(os.path.isdir(f"{disk.root}/{path}"), "that is not a directory")
    raise ValueError("no repository was found")


@tool(number={"type": "integer"}, slug=TEXT)
def read_chapter_by_number(disk, number, slug):
    require("/" not in slug, "not a slug")
    return disk.read(f"{number:02d}-{slug}.md")


@tool(path=TEXT)
def show_picture(disk, path):
    disk.size(path)
    require(not os.path.isdir(f"{disk.root}/{path}"), "it is empty")
    require(path.endswith(".png"), "that is no picture, so list the folder")
    return str(os.path.getsize(disk.place(path)))


@tool(card=TEXT, source_path=TEXT)
def quote_in_card(disk, card, source_path):
    """Both files must be there, and it finds them in different folders."""
    quoted = Naive(disk.root).read(source_path)
    disk.write(f"cards/{card}.md", disk.read(f"cards/{card}.md") + quoted)


@tool(folder=TEXT, label=TEXT)
def save_listing(disk, folder, label):
    """Its refusal offers a word that then works only once."""
    names = disk.list(folder)
    require(not os.path.exists(disk.place(label)), "taken. Try 'spare'")
    disk.write(label, names)


@tool(
    optional=[f"style{n}" for n in range(10)], path=TEXT, **{f"style{n}": TEXT for n in range(10)}
)
def never_renders(disk, path, **styles):
    raise ValueError("no")


@tool(path=TEXT)
def make_letter(disk, path):
    require(path.endswith(".docx"), "no")
    disk.write(path, "letter")


@tool(path=TEXT, hex_bytes=TEXT)
def poke(disk, path, hex_bytes):
    disk.write(path, disk.read(path) + bytes.fromhex(hex_bytes).decode())


DESCRIPTIONS["read_any_type"] = "Reads a file. A PDF is turned into text."
DESCRIPTIONS["show_line"] = "Shows the place that is given as FILE:LINE."


@tool(path=TEXT)
def read_any_type(disk, path):
    return (Naive(disk.root) if path.endswith(".pdf") else disk).read(path)


@tool(place=TEXT)
def show_line(disk, place):
    path, line = place.rsplit(":", 1)
    return "\n".join(disk.read(path).split("\n")[int(line) - 1 :])
