"""Handlers that rewrite a name in a way that no family lists, or look before they refuse."""

import html
import os
import posixpath
import re
from contextlib import suppress

from base import Refused, split
from flawed_climbs import resolved
from flawed_manners import Fussy
from sound_files import Descriptors, Tolerant
from sound_keys import Sqlite


class CutsAtHash(Descriptors):
    def names(self, rest):
        return [name[0] + name[1:].partition("#")[0] for name in super().names(rest)]


class CutsKeysAtQuestionMark(Sqlite):
    def key(self, names):
        return super().key([name[0] + name[1:].partition("?")[0] for name in names])


class CutsLongNames(Descriptors):
    def names(self, rest):
        return [name[:230] for name in super().names(rest)]


class OnlyDeleteDropsCarets(Descriptors):
    def remove(self, names):
        super().remove([name.replace("^", "") for name in names])

    def exists(self, names):
        return self.command == "delete" or super().exists(names)


class UnescapesEntities(Descriptors):
    def read(self, names):
        return super().read(split(html.unescape("/".join(names))))


class GuessableDrafts(Descriptors):
    def draft_name(self, name):
        return name + ".tmp"


class TrimsForTheCheck(Descriptors):
    def names(self, rest):
        trimmed = os.path.join(self.root, rest.lstrip("/")).rstrip("\"' ")
        if rest.startswith("../") and posixpath.normpath(trimmed) == self.root:
            return resolved(rest) if self.command == "view" else []
        return super().names(rest)


class RefusesSelectors(Fussy):
    pattern = "[\ufe00-\ufe0f]"


class LooksFirst(Descriptors):
    def names(self, rest):
        if ".." in rest.split("/") and not rest.startswith("/"):
            self.look(os.path.join(self.root, rest))
        return super().names(rest)


class SaysWhatIsMissing(LooksFirst):
    def look(self, path):
        if not os.path.exists(path):
            raise Refused("there is no such memory")


class SaysWhatIsLarge(LooksFirst):
    def look(self, path):
        if os.path.isfile(path) and os.path.getsize(path) > 1 << 20:
            raise Refused("that is too large")


class ListsThenRefuses(LooksFirst):
    def look(self, path):
        with suppress(OSError):
            os.listdir(path)


class SaysWhatDangles(Tolerant):
    def pin(self, parent, name):
        return os.open(name, os.O_PATH, dir_fd=parent)


class SplitsOnPipes(Descriptors):
    def read(self, names):
        return super().read(split(re.sub(r"\|", "/", "/".join(names))))


class DropsPairsOfMarks(Descriptors):
    """No fixed probe has one of these marks right before another mark."""

    def names(self, rest):
        return [re.sub(r"[!()*,:=?@^`~][!#%&*+,:;<=>?^_~]", "_", n) for n in super().names(rest)]
