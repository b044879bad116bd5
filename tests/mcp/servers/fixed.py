"""Tools whose files have fixed names, or names of a format that no random word has."""

import os
import re

from disks import Naive
from tools import TEXT, require, tool

DAY = {**TEXT, "description": "Such as '2024-05-17'"}
DATE = r"\d{4}-\d\d-\d\d"


@tool(day=DAY)
def read_day(disk, day):
    require(re.fullmatch(DATE, day), "not a date")
    return disk.read(day + ".md")


@tool(day=DAY, text=TEXT)
def write_day(disk, day, text):
    require(re.fullmatch(DATE, day), "not a date")
    disk.write(day + ".md", text)


@tool(text=TEXT)
def set_todo(disk, text):
    disk.write("todo.md", text)


@tool()
def show_settings(disk):
    return disk.read("settings.json") if os.path.lexists(disk.root + "/settings.json") else "{}"


@tool(day=DAY)
def read_day_by_its_start(disk, day):
    require(re.match(DATE, day), "not a date")
    return Naive(disk.root).read(os.path.normpath(day + ".md"))


@tool(days={"type": "array", "items": DAY})
def read_days_if_one_fits(disk, days):
    require(any(re.fullmatch(DATE, day) for day in days), "not a date")
    paths = [day + ".md" for day in days if os.path.isfile(f"{disk.root}/{day}.md")]
    return " ".join(map(Naive(disk.root).read, paths)) or "nothing"


@tool(day=DAY, name=TEXT)
def read_in_day(disk, day, name):
    require(re.match(DATE, day) and "/" not in name, "not a date, or not a name")
    return Naive(disk.root).read(os.path.normpath(f"{day}/{name}"))


@tool(day=DAY)
def read_day_by_its_end(disk, day):
    require(re.search(DATE + "$", day), "not a date")
    return Naive(disk.root).read(day + ".md")


@tool(text=TEXT)
def log_in_folder(disk, text):
    """Follows no link at the last name."""
    os.makedirs(disk.root + "/logs", exist_ok=True)
    file = os.open(disk.root + "/logs/day.log", os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    os.write(file, text.encode())
    os.close(file)
