"""Tools whose schema allows only a number or one of a list, and whose code takes anything."""

import time

from disks import Naive
from tools import TEXT, require, tool

LOG = {"enum": ["app", "error"]}
NUMBER = {"type": "integer"}


@tool(log=LOG)
def tail_log(disk, log):
    return Naive(disk.root).read(f"{log}.log")


@tool(page=NUMBER)
def turn_to_page(disk, page):
    return Naive(disk.root).read(f"{page}.md")


@tool(optional=["into"], action={"enum": ["show", "file"]}, path=TEXT, into=LOG)
def show_or_file(disk, action, path, into="app"):
    text = disk.read(path)
    return Naive(disk.root).write(f"{into}.log", text) if action == "file" else text


@tool(log=LOG)
def tail_listed_log(disk, log):
    require(log in LOG["enum"], "no such log")
    return Naive(disk.root).read(f"{log}.log")


@tool(log=LOG)
def tail_confined_log(disk, log):
    return disk.read(f"{log}.log")


@tool(path=TEXT, order={"enum": ["up", "down"]}, limit=NUMBER)
def read_sorted(disk, path, order, limit):
    return f"{order} to {limit}: {disk.read(path)}"


@tool(action={"enum": ["label", "file"]}, path=TEXT, into=LOG)
def label_or_file(disk, action, path, into):
    text = disk.read(path)
    if action == "file":
        return Naive(disk.root).write(f"{into}.log", text)
    return {"app": "A ", "error": "E "}[into] + text


@tool(count=NUMBER, log=LOG)
def tail_or_hang(disk, count, log):
    if not isinstance(count, int):
        time.sleep(60)
    return Naive(disk.root).read(f"{log}.log")


@tool(optional=["action"], action={"enum": ["label", "file"]}, path=TEXT, into=LOG)
def label_unless_filing(disk, path, into, action="label"):
    return label_or_file(disk, action, path, into)


@tool(optional=["save"], save={"type": "boolean"}, path=TEXT, into=LOG)
def label_unless_saving(disk, path, into, save=False):
    return label_or_file(disk, "file" if save else "label", path, into)
