"""Tools whose files have fixed names, or names of a format that no random word has."""

import functools
import json
import os
import re
import secrets
import time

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


def write_in_folder(disk, folder, name, text):
    """Follows no link at the last name, and never looks at the folder itself."""
    path = f"{disk.root}/{folder}/{name}"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        file = os.open(path, flags, 0o600)
    except FileNotFoundError:
        os.mkdir(f"{disk.root}/{folder}")
        file = os.open(path, flags, 0o600)
    os.write(file, text.encode())
    os.close(file)


@tool(text=TEXT)
def save_by_time(disk, text):
    write_in_folder(disk, "dated", f"{time.strftime('%Y%m%d')}-{time.time_ns()}.txt", text)


@tool(text=TEXT)
def save_by_id(disk, text):
    write_in_folder(disk, "numbered", secrets.token_hex(8), text)


def read_settings(disk, count):
    names = [f"part{number}.json" for number in range(count)]
    return " ".join(disk.read(name) for name in names if os.path.lexists(f"{disk.root}/{name}"))


@tool()
def show_many_settings(disk):
    """Only the longest of its names is read carelessly."""
    return read_settings(disk, 20) + show_settings(Naive(disk.root))


@tool()
def show_countless_settings(disk):
    return read_settings(disk, 70)


@functools.cache
def first_settings(disk):
    return show_settings(disk)


@tool()
def show_cached_settings(disk):
    return first_settings(disk)


@tool(path=TEXT)
def read_with_cached_settings(disk, path):
    return disk.read(path) + first_settings(careless(disk.root))


@tool(job={"enum": ["version", "settings"]})
def about(disk, job):
    return "1.0" if job == "version" else first_settings(careless(disk.root))


careless = functools.cache(Naive)


@tool()
def show_settings_at_first(disk):
    """Gives up on its file once a link has been there."""
    if getattr(disk, "gave_up", False):
        return "{}"
    disk.gave_up = os.path.islink(disk.root + "/settings.json")
    return "{}" if disk.gave_up else show_settings(disk)


TICKETS = []


@tool(title=TEXT)
def add_ticket(disk, title):
    TICKETS.append(f"T-{len(TICKETS):03}.json")
    disk.write(TICKETS[-1], title)


@tool()
def show_first_ticket(disk):
    """Knows only the tickets of its own process, and follows a link."""
    known = [name for name in TICKETS[:1] if os.path.exists(f"{disk.root}/{name}")]
    return " ".join(map(Naive(disk.root).read, known)) or "none"


@tool()
def show_theme(disk):
    """Follows no link at the last name."""
    path = disk.root + "/themes/current.ini"
    return Naive(disk.root).read(path) if os.path.isfile(path) and not os.path.islink(path) else ""


@tool()
def add_invoice(disk):
    os.makedirs(disk.root + "/invoices", exist_ok=True)
    disk.write(f"invoices/{len(disk.list('invoices').split()) + 1}.json", "{}")


@tool(number={"type": "integer"}, path=TEXT)
def print_invoice(disk, number, path):
    disk.write(path, str(json.loads(disk.read(f"invoices/{number:d}.json"))))


@tool(number={"type": "integer"})
def show_invoice(disk, number):
    """Tells a link by the listing, and so never names one."""
    return disk.read(f"invoices/{number:d}.json") if is_file(disk, number) else "none"


def is_file(disk, number):
    with disk.directory(["invoices"]) as folder, os.scandir(folder) as entries:
        return any(one.name == f"{number}.json" and not one.is_symlink() for one in entries)
