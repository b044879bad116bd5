"""Database handlers whose commands reach keys that their paths do not name."""

import re

from sound_keys import Sqlite


class PercentIsWildcard(Sqlite):
    def below(self, key):
        return self.where(r"key LIKE ? ESCAPE '\'", re.sub(r"[\\_]", r"\\\g<0>", key) + "/%")


class UnderscoreIsWildcard(Sqlite):
    def below(self, key):
        return self.where(r"key LIKE ? ESCAPE '\'", re.sub(r"[\\%]", r"\\\g<0>", key) + "/%")


class StarIsWildcard(Sqlite):
    def below(self, key):
        return self.where("key GLOB ?", key + "/*")


class NoBoundary(Sqlite):
    careless_command = None

    def subtree(self, key):
        keys = super().subtree(key)
        if keys and self.command == self.careless_command:
            return self.where("substr(key, 1, ?) = ?", len(key), key)
        return keys


class DeleteHasNoBoundary(NoBoundary):
    careless_command = "delete"


class RenameHasNoBoundary(NoBoundary):
    careless_command = "rename"


class FoldsCase(Sqlite):
    collation = "NOCASE"


class FoldsPunctuation(Sqlite):
    def key(self, names):
        return re.sub(r"[^\w/.]", "_", super().key(names))


class TruncatesNames(Sqlite):
    def key(self, names):
        return super().key([name[:100] for name in names])


class ReadsByPattern(Sqlite):
    """Tests exactly whether a memory exists, and then reads the first that is like it."""

    def read(self, names):
        super().read(names)
        return self.get(min(self.where("key LIKE ?", self.key(names)))).decode()


class DeletesAnywhere(Sqlite):
    def remove(self, names):
        for key in self.where("instr(key, ?)", self.key(names) + "/"):
            self.drop(key)
        super().remove(names)
