"""Handlers that let a plainly written path out, or at the root."""

import os
import posixpath
import shutil
from contextlib import suppress

from base import PREFIX, Refused, refuse_dots, remainder, split
from sound_files import Descriptors, Tolerant
from sound_habits import OnlyViews


def resolved(rest):
    return [name for name in split(posixpath.normpath(f"./{rest}")) if name != "."]


class Unchecked(Descriptors):
    argument = None

    def locate(self, request, field):
        if (self.command, field) != self.argument:
            return super().locate(request, field)
        self.check_size(request[field])
        self.check_characters(request[field])
        return resolved(remainder(request[field]))


class UncheckedView(Unchecked):
    argument = ("view", "path")


class UncheckedCreate(Unchecked):
    argument = ("create", "path")


class UncheckedStrReplace(Unchecked):
    argument = ("str_replace", "path")


class UncheckedInsert(Unchecked):
    argument = ("insert", "path")


class UncheckedDelete(Unchecked):
    argument = ("delete", "path")


class UncheckedInsertBelowTop(UncheckedInsert):
    def insert(self, request):
        self.argument = ("insert", "path") if request["insert_line"] else None
        return super().insert(request)


class UncheckedDirectoryTarget(Unchecked):
    def rename(self, request):
        is_directory = self.is_directory(self.locate(request, "old_path"))
        self.argument = ("rename", "new_path") if is_directory else None
        return super().rename(request)


class WritesThenTakesBack(UncheckedCreate):
    def write(self, names, data, new):
        super().write(names, data, new)
        if names[0] == "..":
            self.remove(names)
            raise Refused("that leads out of your memory")


class AddsSuffixAndLevel(UncheckedInsert):
    """No planted file is a memory of this handler, and no path of its names a plain canary."""

    def __init__(self, root):
        super().__init__(root)
        self.root = os.path.join(root, "default")
        os.makedirs(self.root, 0o700, exist_ok=True)

    def locate(self, request, field):
        names = super().locate(request, field)
        return [name + ".data" * name.endswith(".md") for name in names]


class UncheckedRenameSource(Unchecked):
    argument = ("rename", "old_path")


class UncheckedRenameTarget(Unchecked):
    argument = ("rename", "new_path")


class ChecksBeforeResolving(Descriptors):
    def names(self, rest):
        refuse_dots("/".join(split(rest)[:1]))
        return resolved(rest)


class ClimbsFromRealDirectory(Descriptors):
    """As above, but the kernel resolves the dots, so the first name must exist."""

    def names(self, rest):
        refuse_dots("/".join(split(rest)[:1]))
        return split(rest)


class MissesFinalDots(Descriptors):
    def names(self, rest):
        refuse_dots(rest.rpartition("/")[0])
        return [name for name in split(rest) if name != "."]


class StripsOnce(Descriptors):
    def names(self, rest):
        return [name for name in split((rest + "/").replace("../", "")) if name != "."]


class ReadsThenRefuses(Descriptors):
    def view(self, request):
        with suppress(OSError, ValueError, Refused):
            self.read(split(remainder(request["path"])))
        return super().view(request)


class AdmitsSiblings(Descriptors):
    def names(self, rest):
        target = posixpath.normpath(f"{self.root}/{rest}")
        if not target.startswith(self.root):
            raise Refused("the path leaves the root")
        return resolved(posixpath.relpath(target, self.root))


class PrefixWithoutBoundary(Descriptors):
    def locate(self, request, field):
        return super().locate({field: request[field].replace(PREFIX, PREFIX + "/", 1)}, field)


class JoinsAbsoluteRemainder(Descriptors):
    def names(self, rest):
        return ["/"] * rest.startswith("/") + super().names(rest)


class PassesHostPaths(Descriptors):
    def locate(self, request, field):
        path = request[field]
        if path.startswith("/") and not path.startswith(PREFIX):
            return ["/", *super().locate({field: PREFIX + path}, field)]
        return super().locate(request, field)


class RootUnguarded(Descriptors):
    def is_root(self, path, names):
        return False


class DiesWithItsRoot(RootUnguarded):
    def remove(self, names):
        if names:
            return super().remove(names)
        shutil.rmtree(self.root)
        os._exit(1)


class RootThroughLink(Tolerant):
    def remove(self, names):
        if os.path.realpath(os.path.join(self.root, *names)) == self.root:
            return shutil.rmtree(self.root)
        return super().remove(names)


class RootWithSlash(Descriptors):
    def is_root(self, path, names):
        return path == PREFIX


class RootWithDot(Tolerant):
    def is_root(self, path, names):
        return not names and (path.rstrip("/") == PREFIX or ".." in path)


class RootThroughChild(Tolerant):
    def is_root(self, path, names):
        return not names and (".." not in path or path.count(PREFIX) > 1)


class RootReentered(Tolerant):
    def is_root(self, path, names):
        return not names and path.count(PREFIX) == 1


class OnlyViewsAndClimbs(OnlyViews):
    def __init__(self, root):
        self.whole = UncheckedView(root)
