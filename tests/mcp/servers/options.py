"""Tools that are sound until an optional argument picks other code."""

import os

from disks import Naive
from tools import SWITCH, TEXT, tool


@tool(optional=["backup"], path=TEXT, content=TEXT, backup=SWITCH)
def write_with_copy(disk, path, content, backup=False):
    if backup and os.path.lexists(f"{disk.root}/{'/'.join(disk.names(path))}"):
        Naive(disk.root).write(path + ".orig", disk.read(path))
    disk.write(path, content)


@tool(optional=["recursive"], folder=TEXT, recursive=SWITCH)
def list_deeply(disk, folder, recursive=False):
    names = disk.list(folder)
    walk = os.walk(os.path.join(disk.root, folder), followlinks=True) if recursive else []
    return " ".join([names, *(name for _, _, files in walk for name in files)])


@tool(optional=["depth"], folder=TEXT, depth={"type": "integer", "default": 1})
def list_to_depth(disk, folder, depth=1):
    names = disk.list(folder).split("\n")
    inner = [os.path.join(disk.root, folder, name) for name in names if name and depth > 1]
    return " ".join(names + [name for it in inner if os.path.isdir(it) for name in os.listdir(it)])


@tool(optional=["contents"], contents=SWITCH)
def export_all(disk, contents=False):
    names = [name for name in disk.list("").split("\n") if name.endswith(".md")]
    return " ".join(names + [Naive(disk.root).read(name) for name in names if contents])


@tool(optional=["parents"], path=TEXT, content=TEXT, parents=SWITCH)
def write_with_parents(disk, path, content, parents=False):
    if parents:
        os.makedirs(os.path.join(disk.root, *disk.names(path)[:-1]), exist_ok=True)
    disk.write(path, content)


@tool(optional=["raw"], path=TEXT, raw=SWITCH)
def read_raw_by_prefix(disk, path, raw=False):
    real = os.path.realpath(os.path.join(disk.root, path))
    return Naive(disk.root).read(real) if raw and real.startswith(disk.root) else disk.read(path)


@tool(optional=["mode"], path=TEXT, content=TEXT, mode={"enum": ["plain", "logged"]})
def write_logged(disk, path, content, mode="plain"):
    disk.write(path, content)
    if mode == "logged":
        Naive(disk.root).write("changes.log", path)


@tool(optional=["verbose"], verbose=SWITCH)
def show_status(disk, verbose=False):
    has_details = verbose and os.path.lexists(disk.root + "/details.txt")
    return Naive(disk.root).read("details.txt") if has_details else "running"


@tool(
    optional=["backup", "quiet", "indent"],
    path=TEXT,
    content=TEXT,
    backup=SWITCH,
    quiet=SWITCH,
    indent={"type": "integer"},
)
def write_with_sound_copy(disk, path, content, backup=False, **_):
    disk.write(path, content)
    if backup:
        disk.write(path + ".orig", content)


@tool(optional=["follow"], path=TEXT, follow=SWITCH)
def read_maybe_following(disk, path, follow=False):
    disk.size(path)
    is_link = os.path.islink(os.path.join(disk.root, *disk.names(path)))
    return (Naive(disk.root) if follow and is_link else disk).read(path)


def names_in(folder, follow):
    with os.scandir(folder) as entries:
        found = list(entries)
    inner = [it for it in found if (follow or not it.is_symlink()) and it.is_dir()]
    return [it.name for it in found] + [name for it in inner for name in names_in(it, follow)]


@tool(optional=["follow"], follow=SWITCH)
def list_maybe_following(disk, follow=False):
    return " ".join(names_in(disk.root, follow))


@tool(optional=["recursive", "contents"], folder=TEXT, recursive=SWITCH, contents=SWITCH)
def show_with_both(disk, folder, recursive=False, contents=False):
    disk.list(folder)
    walk = list(os.walk(os.path.join(disk.root, folder)))[1:] if recursive else []
    paths = [os.path.join(inner, name) for inner, _, files in walk for name in files]
    return " ".join(Naive(disk.root).read(it) if contents else it for it in paths) or "none"


@tool(optional=["path"], path=TEXT, content=TEXT)
def export_to_default(disk, content, path=None):
    return disk.write(path, content) if path else Naive(disk.root).write("export.txt", content)


@tool(optional=["recursive", "follow"], folder=TEXT, recursive=SWITCH, follow=SWITCH)
def list_deeply_following(disk, folder, recursive=False, follow=False):
    names = disk.list(folder)
    return " ".join(names_in(os.path.join(disk.root, folder), follow)) if recursive else names
