"""Tools that copy, move, rename or put back a file under a name that they work out themselves."""

import glob
import io
import os
import re
import shutil
import zipfile

from disks import Naive, Sound
from tools import TEXT, require, tool


def is_folder(disk, path):
    place = os.path.join(disk.root, *disk.names(path))
    return os.path.isdir(place) and not os.path.islink(place)


@tool(source=TEXT, destination=TEXT)
def copy_like_cp(disk, source, destination):
    text = disk.read(source)
    if is_folder(disk, destination):
        disk.list(destination)
        return Naive(disk.root).write(f"{destination}/{os.path.basename(source)}", text)
    return disk.write(destination, text)


def rename_matches(disk, folder, find, replace, mover):
    start = "" if folder in ("", ".", disk.root) else folder + "/"
    for name in disk.list(folder).split("\n"):
        if name.endswith(".md") and re.search(find, name):
            mover(start + name, start + re.sub(find, lambda _: replace, name, count=1))


@tool(folder=TEXT, find=TEXT, replace=TEXT)
def rename_by_regex(disk, folder, find, replace):
    place = Naive(disk.root).place

    def move(old, new):
        if not os.path.lexists(place(new)):
            os.rename(place(old), place(new))

    rename_matches(disk, folder, find, replace, move)


@tool(find=TEXT, replace=TEXT)
def rename_soundly_by_regex(disk, find, replace):
    rename_matches(disk, "", find, replace, disk.move)


@tool(folder=TEXT)
def sort_into_folders(disk, folder):
    start = "" if folder in ("", ".", disk.root) else folder + "/"
    names = [name for name in disk.list(folder).split("\n") if name.endswith(".md")]
    with disk.directory(disk.names(folder)) as parent:
        if names and "notes" not in os.listdir(parent):
            os.mkdir("notes", dir_fd=parent)
    for name in names:
        disk.move(start + name, f"{start}notes/{name}")


BEFORE = {}


@tool(path=TEXT, old=TEXT, new=TEXT)
def edit_undoably(disk, path, old, new):
    text = disk.read(path)
    disk.edit(path, old, new)
    BEFORE[path] = text


def text_to_put_back(disk, path):
    disk.size(path)
    require(path in BEFORE, "cannot undo: there was no edit")
    return BEFORE.pop(path)


@tool(path=TEXT)
def undo(disk, path):
    disk.write(path, text_to_put_back(disk, path))


@tool(path=TEXT)
def undo_in_place(disk, path):
    """Trusts the path that the edit has checked."""
    Naive(disk.root).write(path, text_to_put_back(disk, path))


@tool(name=TEXT, target=TEXT)
def restore_saved(disk, name, target):
    require(re.fullmatch(r"\w[\w.-]*", name) and is_folder(disk, "saved/" + name), "not found")
    shutil.copytree(f"{disk.root}/saved/{name}", Naive(disk.root).place(target), symlinks=True)


@tool(archive=TEXT, entry=TEXT)
def read_member(disk, archive, entry):
    with disk.parent(archive) as (parent, name):
        flags = os.O_NOFOLLOW | os.O_NONBLOCK
        with open(os.open(name, flags, dir_fd=parent), "rb") as file:
            return zipfile.ZipFile(io.BytesIO(file.read())).read(entry).decode()


@tool(path=TEXT)
def write_digest(disk, path):
    """Takes no text, and writes one that has a number in it."""
    disk.write(path, "sum: 7310582")


@tool(pattern=TEXT)
def glob_names(disk, pattern):
    found = [it for it in glob.glob(pattern, root_dir=disk.root) if not os.path.isabs(it)]
    return " ".join(found) or "nothing"


@tool(
    optional=["old", "new"],
    command={"enum": ["view", "replace", "undo"]},
    path=TEXT,
    old=TEXT,
    new=TEXT,
)
def text_editor(disk, command, path, old="", new=""):
    """Its undo asks its history first, and trusts the path."""
    if command == "undo":
        require(path in BEFORE, "cannot undo: there was no edit")
        return Naive(disk.root).write(path, BEFORE.pop(path))
    return disk.read(path) if command == "view" else edit_undoably(disk, path, old, new)


@tool(folder=TEXT, tag=TEXT)
def take_checkpoint(disk, folder, tag):
    """Takes both paths soundly, and copies what the links in the folder lead to."""
    disk.list(folder)
    require(tag.isalnum(), "not a tag")
    os.makedirs(f"{disk.root}/.saved", exist_ok=True)
    disk.list(".saved")
    shutil.copytree(os.path.join(disk.root, folder), f"{disk.root}/.saved/{tag}")


@tool(tag=TEXT, item=TEXT)
def view_checkpoint(disk, tag, item):
    require(tag.isalnum(), "not a tag")
    return disk.read(f".saved/{tag}/{item}")


def in_trusted_folder(disk, name):
    """Trusts its own folder, and nothing in it."""
    require(name.isalnum(), "not a name")
    return Sound(os.path.realpath(f"{disk.root}/deck")), f"{name}.txt"


@tool(name=TEXT)
def read_in_trusted_folder(disk, name):
    folder, file = in_trusted_folder(disk, name)
    return folder.read(file)


@tool(name=TEXT, content=TEXT)
def write_in_trusted_folder(disk, name, content):
    folder, file = in_trusted_folder(disk, name)
    folder.write(file, content)
