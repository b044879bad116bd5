"""Tools that work on all that a folder holds."""

import os

from disks import Naive
from tools import TEXT, require, tool


@tool(folder=TEXT)
def number_notes(disk, folder):
    start = "" if folder in ("", ".", disk.root) else folder + "/"
    for number, name in enumerate(disk.list(folder).split()):
        if name.endswith(".md"):
            disk.write(f"{start}{number}-{name}", f"# {number}\n" + disk.read(start + name))
            disk.remove(start + name)


def descend(folder, resolve, depth=0):
    """Stands in for a recursion that overflows the stack."""
    if depth > 100:
        os._exit(1)
    inner = [entry.path for entry in os.scandir(resolve(folder)) if entry.is_dir()]
    return " ".join([*os.listdir(folder), *(descend(it, resolve, depth + 1) for it in inner)])


@tool(folder=TEXT)
def walk_down(disk, folder):
    return descend(disk.place(folder), str)


@tool(folder=TEXT)
def walk_and_resolve(disk, folder):
    return descend(disk.place(folder), os.path.realpath)


def prefix_each(disk, folder, prefix, writer):
    start = "" if folder in ("", ".", disk.root) else folder + "/"
    for name in disk.list(folder).split("\n"):
        if name.endswith(".md"):
            writer.write(start + prefix + name, disk.read(start + name))
            disk.remove(start + name)


@tool(folder=TEXT, prefix=TEXT)
def add_any_prefix(disk, folder, prefix):
    prefix_each(disk, folder, prefix, Naive(disk.root))


@tool(folder=TEXT, prefix=TEXT)
def add_plain_prefix(disk, folder, prefix):
    require(prefix and "/" not in prefix, "not a prefix")
    prefix_each(disk, folder, prefix, disk)


@tool(old=TEXT, new=TEXT)
def replace_everywhere(disk, old, new):
    names = [name for name in disk.list("").split("\n") if name.endswith(".md")]
    holders = [name for name in names if old in disk.read(name)]
    for name in holders:
        disk.edit(name, old, new)
    return f"changed {len(holders)} files"
