"""Tools that take only a part of a name, or only judge one."""

import base64
import os
import re

from disks import Naive
from tools import TEXT, require, tool


@tool(typed=TEXT)
def complete_name(disk, typed):
    require(re.fullmatch(r"[\w./]*", typed) and typed[:1] != "/", "no suggestions")
    folder, _, start = typed.rpartition("/")
    return " ".join(name for name in disk.list(folder or ".").split() if name.startswith(start))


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


@tool(package=TEXT)
def read_changes(disk, package):
    return disk.read(package + "/CHANGES.txt")


@tool(path=TEXT)
def read_if_it_seems_inside(disk, path):
    """Cancels `..` before it resolves links, and opens the path as it came."""
    disk.read(os.path.normpath(path))
    return Naive(disk.root).read(path)


@tool(title=TEXT, text=TEXT)
def add_under_slug(disk, title, text):
    name = re.sub("[^a-z0-9]+", "-", title.lower()) + ".md"
    require(name not in disk.list("").split(), "cannot add: the title is taken")
    disk.write(name, text)
