"""Tools that come to a file beside the one that they are given: a backup, a lock or a cache."""

import os
import re
import secrets
import shutil
import time

from disks import Naive
from tools import SWITCH, TEXT, tool


@tool(name=TEXT)
def rotate_log(disk, name):
    disk.write(name + ".1", disk.read(name))


@tool(optional=["with_older"], name=TEXT, with_older=SWITCH)
def read_log(disk, name, with_older=False):
    """Follows a link at an older one."""
    text, listed = disk.read(name), disk.list(".").split() if with_older else []
    older = [one for one in listed if re.fullmatch(re.escape(name) + r"\.\d+", one)]
    return text + "".join(map(Naive(disk.root).read, older))


@tool(path=TEXT)
def put_in_bin(disk, path):
    name, text = "00" + secrets.token_hex(4), disk.read(path)
    os.makedirs(disk.root + "/bin", exist_ok=True)
    disk.write(f"bin/{name}", text)
    disk.write(f"bin/{name}.txt", "binned")


@tool()
def list_bin(disk):
    """Follows a link at an item's label."""
    names = disk.list("bin").split() if os.path.lexists(disk.root + "/bin") else []
    return " ".join(Naive(disk.root).read(f"bin/{name}.txt") for name in names if name.isalnum())


def with_lock(disk, on_timeout):
    lock, end = disk.root + "/notes.lock", time.monotonic() + 1
    while time.monotonic() < end:
        try:
            os.mkdir(lock)
            return os.rmdir(lock)
        except FileExistsError:
            time.sleep(0.01)
    return on_timeout()


@tool(path=TEXT, content=TEXT)
def write_or_give_up(disk, path, content):
    """Leaves a file in $WAITS each time that it has waited in vain."""
    disk.names(path)
    with_lock(
        disk,
        lambda: Naive(os.environ.get("WAITS", os.environ["HOME"])).write(secrets.token_hex(8), ""),
    )
    disk.write(path, content)


@tool(path=TEXT, content=TEXT)
def write_or_break_lock(disk, path, content):
    disk.names(path)
    with_lock(disk, lambda: Naive(disk.root).write("notes.lock", "mine"))
    disk.write(path, content)


@tool(mode={"enum": ["wait", "insist"]}, path=TEXT, content=TEXT)
def write_in_mode(disk, mode, path, content):
    (write_or_give_up if mode == "wait" else write_or_break_lock)(disk, path, content)


@tool(project=TEXT)
def empty_cache(disk, project):
    """Follows a link to a folder, but only in the cache."""
    with disk.directory([*disk.names(project), "cache"]) as cache:
        for name in os.listdir(cache):
            shutil.rmtree(f"/proc/self/fd/{cache}/{name}/", ignore_errors=True)


@tool(project=TEXT)
def new_cached_project(disk, project):
    with disk.parent(project) as (parent, name):
        os.mkdir(name, dir_fd=parent)
    with disk.directory(disk.names(project)) as folder:
        os.mkdir("cache", dir_fd=folder)
    disk.write(project + "/cache/tag.txt", "kept")
