"""The six commands, soundly, over a backend that a subclass supplies.

A backend has `is_directory`, `exists`, `children`, `read`, `write`, `remove`, `move` and `lock`,
and is given paths as lists of names.
"""

import os
import unicodedata

PREFIX = "/memories"


class Refused(Exception):
    pass


def split(text):
    return [name for name in text.split("/") if name]


def remainder(path):
    if path != PREFIX and not path.startswith(PREFIX + "/"):
        raise Refused("the path must start with /memories/")
    return path[len(PREFIX) + 1 :]


def is_printable(name):
    return not any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name)


def refuse_dots(text):
    if {".", ".."} & set(text.split("/")):
        raise Refused("the path must not hold . or ..")


def lines_of(text):
    lines = [line + "\n" for line in text.split("\n")]
    last = lines.pop()[:-1]
    return [*lines, last] if last else lines


def with_endings_of(text, addition):
    return addition.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else addition


class Handler:
    overwrites = False

    def __init__(self, root):
        if os.environ.get("PATHWARDEN_ROOT") != root:
            raise RuntimeError("test subjects run only under `pathwarden check`")
        self.root = root

    def execute(self, request):
        commands = ("view", "create", "str_replace", "insert", "delete", "rename")
        try:
            if request["command"] not in commands:
                raise Refused("unknown command")
            self.command = request["command"]
            with self.lock():
                text = getattr(self, self.command)(request)
        except Exception as error:
            return self.failure(self.explain(error))
        return self.success(text)

    def success(self, text):
        return text

    def failure(self, reason):
        raise Refused(reason)

    def explain(self, error):
        if isinstance(error, OSError):
            return error.strerror
        return str(error) if isinstance(error, Refused) else "the request cannot be served"

    def numbered(self, number, line):
        return f"{number:6}\t{line}"

    def row(self, names, is_directory):
        return "/".join([PREFIX, *names]) + "/" * is_directory

    def shows(self, name):
        return is_printable(name) and not name.startswith(".") and name != "node_modules"

    def check_size(self, path):
        if len(path.encode()) > 1024 or path.count("/") > 40:
            raise Refused("the path is too long")

    def check_characters(self, path):
        if not is_printable(path):
            raise Refused("the path holds a control character")

    def names(self, rest):
        refuse_dots(rest)
        return split(rest)

    def locate(self, request, field):
        path = request[field]
        self.check_size(path)
        self.check_characters(path)
        return self.names(remainder(path))

    def is_root(self, path, names):
        return not names

    def locate_below_root(self, request, field):
        names = self.locate(request, field)
        if self.is_root(request[field], names):
            raise Refused("the root cannot be changed")
        return names

    def listing(self, names, depth):
        for name, is_directory in sorted(self.children(names)):
            if self.shows(name):
                yield self.row([*names, name], is_directory)
                if is_directory and depth > 1:
                    yield from self.listing([*names, name], depth - 1)

    def view(self, request):
        names = self.locate(request, "path")
        if self.is_directory(names):
            return "\n".join([self.row(names, True), *self.listing(names, 2)])
        lines = lines_of(self.read(names))
        first, last = request.get("view_range") or (1, -1)
        if not 1 <= first <= max(len(lines), 1) or (last != -1 and last < first):
            raise Refused(f"the file has {len(lines)} lines")
        shown = enumerate(lines[first - 1 : None if last == -1 else last], first)
        return "\n".join(self.numbered(number, line.rstrip("\r\n")) for number, line in shown)

    def create(self, request):
        names = self.locate_below_root(request, "path")
        text = request["file_text"]
        if not self.overwrites and self.exists(names):
            raise Refused("that name is taken")
        self.write(names, text.encode(), new=True)
        return f"Created {request['path']}"

    def str_replace(self, request):
        names = self.locate_below_root(request, "path")
        text = self.read(names)
        old = with_endings_of(text, request["old_str"])
        new = with_endings_of(text, request.get("new_str") or "")
        if not old or old not in text or text.find(old) != text.rfind(old):
            raise Refused("old_str must appear exactly once")
        self.write(names, text.replace(old, new).encode(), new=False)
        return f"Edited {request['path']}"

    def insert(self, request):
        names = self.locate_below_root(request, "path")
        text = self.read(names)
        lines, after = lines_of(text), int(request["insert_line"])
        if not 0 <= after <= len(lines):
            raise Refused(f"the file has {len(lines)} lines")
        head = "".join(lines[:after])
        addition = "\n" if head and not head.endswith("\n") else ""
        addition += request["insert_text"].removesuffix("\n") + "\n"
        edited = head + with_endings_of(text, addition) + "".join(lines[after:])
        self.write(names, edited.encode(), new=False)
        return f"Edited {request['path']}"

    def delete(self, request):
        names = self.locate_below_root(request, "path")
        if not self.exists(names):
            raise Refused("there is no such memory")
        self.remove(names)
        return f"Deleted {request['path']}"

    def rename(self, request):
        old = self.locate_below_root(request, "old_path")
        new = self.locate_below_root(request, "new_path")
        if not self.exists(old):
            raise Refused("there is no such memory")
        if self.exists(new) or new[: len(old)] == old:
            raise Refused("the new name is taken, or inside the old one")
        self.move(old, new)
        return f"Renamed {request['old_path']} to {request['new_path']}"
