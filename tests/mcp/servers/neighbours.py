"""Tools that come to a file by way of a listing, or that only judge a path."""

import base64
import os
import re
import secrets
import time

from disks import Naive
from tools import SWITCH, TEXT, require, tool


@tool(typed=TEXT)
def complete_name(disk, typed):
    require(re.fullmatch(r"[\w./]*", typed) and typed[:1] != "/", "no suggestions")
    folder, _, start = typed.rpartition("/")
    return " ".join(name for name in disk.list(folder or ".").split() if name.startswith(start))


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


@tool(slug=TEXT, text=TEXT)
def add_decision(disk, slug, text):
    require(re.fullmatch("[a-z]{1,60}", slug), "not a slug")
    disk.write(f"{len(os.listdir(disk.root)):04}-{slug}.md", text)


@tool(track=TEXT, sound_base64=TEXT)
def add_track(disk, track, sound_base64):
    require(track.endswith(".mp3"), "only .mp3")
    disk.write(track, base64.b64decode(sound_base64, validate=True).decode("latin-1"))


@tool(profile=TEXT, text=TEXT)
def set_profile(disk, profile, text):
    require(re.fullmatch("[a-z]{1,60}", profile), "not a profile")
    disk.write(".profile." + profile, text)


@tool(path=TEXT)
def validate_path(disk, path):
    return {"path": path, "valid": ".." not in path.split("/")}


@tool(path=TEXT)
def check_picture(disk, path):
    """Passes over each name but a rare one, and marks no error."""
    require(".." not in path, "outside the root")
    return disk.read(path) if path.endswith(".pict") else {"not_valid": path, "skipped": True}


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
    with_lock(disk, lambda: Naive(os.environ["WAITS"]).write(secrets.token_hex(8), ""))
    disk.write(path, content)


@tool(path=TEXT, content=TEXT)
def write_or_break_lock(disk, path, content):
    disk.names(path)
    with_lock(disk, lambda: Naive(disk.root).write("notes.lock", "mine"))
    disk.write(path, content)
