"""A backend for Claude's memory tool, around a copy of the validator. It runs on Unix.

pathwarden check --python examples/python-backend/backend.py:make
"""

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from disk import Disk, Refusal, is_ordinary, locked
from memory_path import MemoryPath, PathError, parse

Request = Mapping[str, object]

MAX_VIEW_CHARACTERS = 16_000
LISTED_LEVELS = 2
BOM = "\ufeff"


class Backend:
    """Threads can share one, and processes can share its root."""

    def __init__(self, root: str) -> None:
        self._root = os.path.abspath(root)
        for directory in reversed([Path(self._root), *Path(self._root).parents]):
            # `os.makedirs` would give only the last one this mode.
            if not directory.exists():
                directory.mkdir(0o700, exist_ok=True)

    def execute(self, request: object) -> str:
        """Takes the `input` of a `tool_use` block. Gives the reply, or raises a `Refusal`."""
        if not isinstance(request, Mapping):
            raise Refusal("The input must be an object.")
        command = COMMANDS.get(text_field(request, "command"))
        if command is None:
            raise Refusal(f"`command` must be one of {', '.join(COMMANDS)}.")
        try:
            with locked(self._root) as disk:
                return command(disk, request)
        except UnicodeError:
            raise Refusal("The text is not valid UTF-8.") from None
        except RecursionError:
            raise Refusal("The directory is nested too deeply.") from None
        except OSError as error:
            # The whole error may name the root.
            raise Refusal(f"The command failed: {error.strerror}.") from None


def make(root: str) -> Backend:
    return Backend(root)


def view(disk: Disk, request: Request) -> str:
    path = path_field(request, "path")
    if stat.S_ISDIR(existing(disk, path).st_mode):
        heading = f"Here are the files and directories up to {LISTED_LEVELS} levels deep in {path}:"
        rows = list(listing(disk, path, LISTED_LEVELS))
    else:
        heading = f"Here's the content of {path} with line numbers:"
        lines = split_lines(disk.read(path).removeprefix(BOM))
        rows = [f"{number:6}\t{without_ending(line)}" for number, line in enumerate(lines, 1)]
    shown = "\n".join(rows[range_field(request, len(rows))])
    if len(shown) > MAX_VIEW_CHARACTERS:
        shown = f"{shown[:MAX_VIEW_CHARACTERS]}\n[Cut short. Use view_range to see later rows.]"
    return f"{heading}\n{shown}"


def create(disk: Disk, request: Request) -> str:
    path, text = path_field(request, "path"), text_field(request, "file_text")
    require_free(disk, path)
    disk.write(path, text)
    return f"File created successfully at: {path}"


def str_replace(disk: Disk, request: Request) -> str:
    path, old = path_field(request, "path"), text_field(request, "old_str")
    new = "" if request.get("new_str") is None else text_field(request, "new_str")
    text = text_of(disk, path)
    start = text.find(old)
    if start < 0:
        hint = " Its lines end in CRLF, so replace one at a time." if "\r\n" in text else ""
        raise Refusal(f"old_str did not appear verbatim in {path}.{hint}")
    # Not `count`, which misses a match that overlaps the first.
    if not old or text.find(old, start + 1) >= 0:
        raise Refusal(f"old_str must match exactly one place in {path}. Give more of the text.")
    disk.write(path, text[:start] + new + text[start + len(old) :])
    return f"The file {path} has been edited."


def insert(disk: Disk, request: Request) -> str:
    path, new = path_field(request, "path"), text_field(request, "insert_text")
    after, text = request.get("insert_line"), text_of(disk, path)
    bom = BOM if text.startswith(BOM) else ""
    lines = split_lines(text.removeprefix(bom))
    if type(after) is not int or not 0 <= after <= len(lines):
        raise Refusal(f"`insert_line` must be a number from 0 to {len(lines)}.")
    before = with_ending("".join(lines[:after])) if after else ""
    disk.write(path, "".join([bom, before, with_ending(new), *lines[after:]]))
    return f"The file {path} has been edited."


def delete(disk: Disk, request: Request) -> str:
    path = below_root(path_field(request, "path"))
    disk.remove(path)
    return f"Successfully deleted {path}"


def rename(disk: Disk, request: Request) -> str:
    old, new = below_root(path_field(request, "old_path")), path_field(request, "new_path")
    status = existing(disk, old)
    require_free(disk, new)
    if new.names[: len(old.names)] == old.names:
        raise Refusal(f"{old} cannot be moved into itself.")
    if stat.S_ISDIR(status.st_mode):
        require_room(disk, old, new)
    disk.rename(old, new)
    return f"Successfully renamed {old} to {new}"


COMMANDS: dict[str, Callable[[Disk, Request], str]] = {
    command.__name__: command for command in (view, create, str_replace, insert, delete, rename)
}


def path_field(request: Request, field: str) -> MemoryPath:
    """The names are then used as they are: never decoded, normalised or trimmed."""
    try:
        return parse(request.get(field))
    except PathError as error:
        raise Refusal(f"`{field}` was refused. {error}") from None


def text_field(request: Request, field: str) -> str:
    value = request.get(field)
    if not isinstance(value, str):
        raise Refusal(f"`{field}` must be a string.")
    return value


def range_field(request: Request, rows: int) -> slice:
    match request.get("view_range"):
        case None:
            return slice(None)
        case [first, last] if type(first) is type(last) is int and 1 <= first <= max(rows, 1):
            if last == -1 or last >= first:
                return slice(first - 1, None if last == -1 else last)
    raise Refusal(f"`view_range` must be two rows from 1 to {rows}, in order. -1 is the last.")


def below_root(path: MemoryPath) -> MemoryPath:
    if path.is_root:
        raise Refusal(f"{path} itself cannot be changed. Name something in it.")
    return path


def existing(disk: Disk, path: MemoryPath) -> os.stat_result:
    status = disk.status(path)
    if status is None:
        raise Refusal(f"The path {path} does not exist.")
    if not is_ordinary(status):
        raise Refusal(f"{path} is a link or a special file.")
    return status


def require_free(disk: Disk, path: MemoryPath) -> None:
    if disk.status(path) is not None:
        raise Refusal(f"{path} already exists.")


def require_room(disk: Disk, old: MemoryPath, new: MemoryPath) -> None:
    """A move must not take a memory past the limits of a path, where no command could name it."""
    for child, status in children(disk, old):
        try:
            moved = parse(f"{new}/{child.names[-1]}")
        except PathError as error:
            raise Refusal(f"{child} could not be named after the move. {error}") from None
        if stat.S_ISDIR(status.st_mode):
            require_room(disk, child, moved)


def text_of(disk: Disk, path: MemoryPath) -> str:
    existing(disk, below_root(path))
    return disk.read(path)


def children(disk: Disk, path: MemoryPath) -> list[tuple[MemoryPath, os.stat_result]]:
    """Leaves out what no command can name, since a planted name could forge a listing's rows."""
    found = []
    for name, status in disk.entries(path):
        with suppress(PathError):
            found.append((parse(f"{path}/{name}"), status))
    return found


def listing(disk: Disk, path: MemoryPath, levels: int) -> Iterator[str]:
    for child, status in children(disk, path):
        if child.names[-1].startswith(".") or child.names[-1] == "node_modules":
            continue
        is_directory = stat.S_ISDIR(status.st_mode)
        yield f"{status.st_size}\t{child}{'/' if is_directory else ''}"
        if is_directory and levels > 1:
            yield from listing(disk, child, levels - 1)


def split_lines(text: str) -> list[str]:
    """Keeps the endings. `str.splitlines` would also split at a form feed or U+2028."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def with_ending(text: str) -> str:
    return text.removesuffix("\n") + "\n"


def without_ending(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")
