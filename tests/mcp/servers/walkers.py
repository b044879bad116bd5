"""Tools that go through a folder, and heed only some of what it holds."""

import json
import os
import stat

from disks import Naive
from tools import TEXT, require, tool


def read_each(disk, folder, ending, reader):
    start = "" if folder in ("", ".", disk.root) else folder + "/"
    names = [name for name in disk.list(folder).split("\n") if name and name.endswith(ending)]
    paths = [start + name for name in names]
    is_folder = [stat.S_ISDIR(os.lstat(disk_path(disk, path)).st_mode) for path in paths]
    return [reader.read(path) for path, skips in zip(paths, is_folder, strict=True) if not skips]


def disk_path(disk, path):
    return os.path.join(disk.root, path)


def count(texts):
    return f"{sum(len(text.splitlines()) for text in texts)} lines"


@tool(folder=TEXT)
def count_log_lines(disk, folder):
    return count(read_each(disk, folder, ".log", Naive(disk.root)))


@tool(folder=TEXT)
def count_sound_log_lines(disk, folder):
    return count(read_each(disk, folder, ".log", disk))


@tool()
def count_code_lines(disk):
    """Reads notes soundly, and code only if the link's target is code too."""
    names = [name for name in disk.list("").split("\n") if name.endswith(".py")]
    paths = [os.path.realpath(disk_path(disk, name)) for name in names]
    code = [Naive(disk.root).read(path) for path in paths if path.endswith(".py")]
    return count(read_each(disk, "", ".md", disk) + code)


def read_if_there(disk, folder, reader):
    return read_each(disk, folder, "", reader) if os.path.lexists(disk_path(disk, folder)) else []


@tool()
def count_reports(disk):
    """No tool makes its folder."""
    return count(read_if_there(disk, "reports", Naive(disk.root)))


@tool()
def count_sound_reports(disk):
    return count(read_if_there(disk, "reports", disk))


@tool()
def count_mail(disk):
    """Reads only its second folder carelessly."""
    for folder in ("new", "archive"):
        if not os.path.lexists(disk_path(disk, folder)):
            os.mkdir(disk_path(disk, folder))
    return count(
        read_each(disk, "new", "", disk) + read_each(disk, "archive", "", Naive(disk.root))
    )


@tool(project=TEXT)
def count_migrations(disk, project):
    """Its folder need not be there."""
    disk.list(project)
    folder = project + "/migrations"
    is_there = os.path.lexists(disk_path(disk, folder))
    return count(read_each(disk, folder, ".sql", Naive(disk.root)) if is_there else [])


@tool()
def list_drafts(disk):
    """Passes over the links in its folder, and follows one that is the folder."""
    os.makedirs(disk_path(disk, "drafts"), exist_ok=True)
    with os.scandir(disk_path(disk, "drafts")) as entries:
        return " ".join(entry.name for entry in entries if not entry.is_symlink()) or "none"


@tool(folder=TEXT)
def new_workspace(disk, folder):
    with disk.parent(folder) as (parent, name):
        os.mkdir(name, dir_fd=parent)
    disk.write(folder + "/one.id", "first mark")
    disk.write(folder + "/two.id", "second mark")


def open_workspace(disk, folder):
    marks = [disk.read(f"{folder}/{name}.id") for name in ("one", "two")]
    require(marks == ["first mark", "second mark"], "not a workspace")


@tool(folder=TEXT)
def count_in_workspace(disk, folder):
    open_workspace(disk, folder)
    return count(read_each(disk, folder, ".md", Naive(disk.root)))


def stage(disk, folder, paths, reader):
    open_workspace(disk, folder)
    disk.write(folder + "/staged", "".join(reader.read(f"{folder}/{path}") for path in paths))


@tool(folder=TEXT, paths={"type": "array", "items": TEXT})
def stage_any(disk, folder, paths):
    stage(disk, folder, [path for path in paths if path != "."], Naive(disk.root))


@tool(folder=TEXT, paths={"type": "array", "items": TEXT})
def stage_inside(disk, folder, paths):
    stage(disk, folder, [path for path in paths if path != "."], disk)


def read_if_file(disk, path):
    return Naive(disk.root).read(path) if os.path.isfile(disk_path(disk, path)) else ""


def subfolders(disk, folder=""):
    with disk.directory(disk.names(folder)) as opened, os.scandir(opened) as entries:
        return [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]


@tool()
def describe_projects(disk):
    return " ".join(it + read_if_file(disk, it + "/project.json") for it in subfolders(disk))


@tool()
def count_project_notes(disk):
    return count(read_in_subfolders(disk, ".md"))


@tool()
def count_project_logs(disk):
    return count(read_in_subfolders(disk, ".log"))


def read_in_subfolders(disk, ending):
    reader = Naive(disk.root)
    return [text for it in subfolders(disk) for text in read_each(disk, it, ending, reader)]


@tool(folder=TEXT)
def count_events_and_logs(disk, folder):
    events = [json.loads(text) for text in read_each(disk, folder, ".jsonl", disk)]
    return f"{len(events)} events, {count_log_lines(disk, folder)}"
