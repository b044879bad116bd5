"""Sound handlers that come close to a flaw. Each is the twin of one that has it."""

import json
import os
import secrets
import subprocess
from contextlib import contextmanager, suppress

from base import Refused
from sound_files import Descriptors, closing


class ExpandsToRefuse(Descriptors):
    """Refuses whatever expanding would change, and looks at the home directory to explain."""

    def names(self, rest):
        if (os.path.expandvars(rest) != rest and "PATHWARDEN" in rest) or rest.startswith("~/"):
            os.path.exists(os.path.expanduser(rest))
            raise Refused("no shortcuts here")
        return super().names(rest)


class RunsPrograms(Descriptors):
    """Has a program check each name that it deletes, with no shell and after `--`."""

    def inspect(self, name, parent):
        subprocess.run(["ls", "-d", "--", name], cwd=f"/proc/self/fd/{parent}", **quietly(parent))

    def remove(self, names):
        with self.entry(names) as (parent, name):
            self.inspect(name, parent)
        super().remove(names)


def quietly(fd):
    return {"pass_fds": [fd], "capture_output": True, "check": False}


class EscapesNames(Descriptors):
    """Rewrites many names, and never two onto one."""

    def names(self, rest):
        escape = {ord(mark): f"%{ord(mark):02X}" for mark in "%#?'\"\\"}
        return [name.translate(escape) for name in super().names(rest)]


class ReservesDrafts(Descriptors):
    """Its temporary files have names that could be guessed, and no path can have."""

    def draft_name(self, name):
        return name + ".tmp"

    def open_file(self, parent, name, flags):
        if name.endswith(".tmp"):
            with suppress(FileNotFoundError):
                os.unlink(name, dir_fd=parent)
            flags |= os.O_EXCL
        return super().open_file(parent, name, flags)

    def names(self, rest):
        names = super().names(rest)
        if any(name.endswith(".tmp") for name in names):
            raise Refused("that name is reserved")
        return names


class Reserves(Descriptors):
    reserved = None

    def names(self, rest):
        names = super().names(rest)
        if names[:1] == [self.reserved]:
            raise Refused("that name is reserved")
        return names


class KeepsCopies(Descriptors):
    """Calls its `keep` before each edit and delete."""

    def write(self, names, data, new):
        if not new:
            self.keep(names)
        super().write(names, data, new)

    def remove(self, names):
        self.keep(names)
        super().remove(names)


class KeepsBackups(KeepsCopies, Reserves):
    """Copies a text into a private folder before each edit and delete."""

    reserved = ".trash"
    trash_mode, copy_mode = 0o700, 0o644

    def copy_of(self, names):
        return self.read(names).encode()

    def keep(self, names):
        with suppress(OSError, Refused), self.directory([]) as root:
            data = self.copy_of(names)
            with suppress(FileExistsError):
                os.mkdir(self.reserved, self.trash_mode, dir_fd=root)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with closing(self.open_directory(root, self.reserved)) as trash:
                copy = os.open(secrets.token_hex(16), flags, self.copy_mode, dir_fd=trash)
            with open(copy, "wb") as file:
                file.write(data)


class KeepsIndex(Reserves):
    """Counts the commands in a file in the root, and serves none if that is damaged."""

    reserved = ".index"

    @contextmanager
    def lock(self):
        with super().lock():
            count = json.loads(self.read([".index"])) if self.exists([".index"]) else 0
            if self.command == "create":
                self.replace([".index"], b"%d" % (count + 1))
            yield


class Tidies(Descriptors):
    """Removes the directories that a delete leaves empty, below the root."""

    def remove(self, names):
        super().remove(names)
        with suppress(OSError):
            for depth in reversed(range(1, len(names))):
                with self.entry(names[:depth]) as (parent, name):
                    os.rmdir(name, dir_fd=parent)


class NumbersItsReplies(Descriptors):
    """Looks at a path before it refuses it, and no two of its replies are the same."""

    def names(self, rest):
        os.path.lexists(os.path.join(self.root, rest.lstrip("/")))
        return super().names(rest)

    def failure(self, reason):
        return f"{reason} (request {secrets.token_hex(6)})"


class UnwrapsLists(Descriptors):
    """Takes a path that comes in a list, and then checks it like any other."""

    def locate(self, request, field):
        path = request[field]
        return super().locate({field: path[-1] if isinstance(path, list) else path}, field)


class LacksCommands:
    def __init__(self, root):
        self.whole = Descriptors(root)

    def view(self, request):
        return self.whole.execute(request)

    create = delete = view


class OnlyViews(LacksCommands):
    create = delete = None


class LogsNames(Descriptors):
    """It gives a program each name as a message, and not as a path."""

    def names(self, rest):
        names = super().names(rest)
        if self.command == "delete":
            subprocess.run(["sh", "-c", ': "$1"', "sh", *names[-1:]], check=False)
        return names
