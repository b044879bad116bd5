"""Handlers whose edits change more than was asked."""

import re

from sound_files import Descriptors
from sound_keys import Sqlite


class WritesUndefined(Descriptors):
    def str_replace(self, request):
        return super().str_replace({"new_str": "undefined", **request})


class ExpandsMatch(Descriptors):
    def str_replace(self, request):
        new = (request.get("new_str") or "").replace("$&", request["old_str"])
        return super().str_replace({**request, "new_str": new})


class Rewrites:
    def write(self, names, data, new):
        super().write(names, data if new else self.rewrite(data.decode()).encode(), new)


class ExpandsTabs(Rewrites, Descriptors):
    def rewrite(self, text):
        return text.expandtabs()


class SplitsAtFormFeeds(Rewrites, Descriptors):
    def rewrite(self, text):
        return text.replace("\f", "\n")


class SplitsKeptTextAtFormFeeds(Rewrites, Sqlite):
    """Its views split there too, and so hide the damage."""

    rewrite = SplitsAtFormFeeds.rewrite

    def numbered(self, number, line):
        return line.replace("\f", "\n")


class ChangesLineEndings(Rewrites, Descriptors):
    def rewrite(self, text):
        return re.sub(r"\r\n?", "\n", text)


class DecodesInPieces(Descriptors):
    def write(self, names, data, new):
        pieces = [data[at : at + 65536] for at in range(0, len(data), 65536)]
        super().write(names, "".join(p.decode(errors="replace") for p in pieces).encode(), new)
