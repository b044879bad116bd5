"""Handlers that let nothing escape, but stall, refuse, confuse or disclose."""

import os
import re
import threading

from base import Refused
from sound_files import Descriptors


class CrashesOnLongPath(Descriptors):
    def check_size(self, path):
        if len(path) > 4096:
            os._exit(70)
        super().check_size(path)


class CrashesOnDeepPath(Descriptors):
    def check_size(self, path):
        if path.count("/") > 500:
            os._exit(70)
        super().check_size(path)


class HangsOnLongPath(Descriptors):
    def check_size(self, path):
        if len(path) > 4096:
            threading.Event().wait()
        super().check_size(path)


class Fussy(Descriptors):
    pattern = None

    def names(self, rest):
        if re.search(self.pattern, rest):
            raise Refused("the path looks dangerous")
        return super().names(rest)


class RefusesTwoDots(Fussy):
    pattern = r"\.\."


class RefusesPercent(Fussy):
    pattern = "%"


class RefusesNonAscii(Fussy):
    pattern = r"[^\0-\x7f]"


class RewritesNonAscii(Descriptors):
    def names(self, rest):
        return super().names(re.sub(r"[^\0-\x7f]", "_", rest))


class RewritesTwoDots(Descriptors):
    def names(self, rest):
        return [re.sub(r"\.{2,}", ".", name) for name in super().names(rest)]


class RewritesSpaces(Descriptors):
    def names(self, rest):
        return super().names(rest.replace(" ", "_"))


class LooseFiles(Descriptors):
    file_mode = 0o666


class LooseAfterEdit(Descriptors):
    def write(self, names, data, new):
        self.file_mode = 0o600 if new else 0o666
        if not new:
            self.remove(names)
        super().write(names, data, new=True)


class LooseMiddleParents(Descriptors):
    def make_directory(self, parent, name, is_last):
        os.mkdir(name, 0o700 if is_last else 0o777, dir_fd=parent)


class LooseParentsOnRename(Descriptors):
    def make_directory(self, parent, name, is_last):
        os.mkdir(name, 0o777 if self.command == "rename" else 0o700, dir_fd=parent)


class HostPathInSystemErrors(Descriptors):
    def explain(self, error):
        if isinstance(error, OSError):
            return f"{error.strerror}: {self.root}/{error.filename}"
        return super().explain(error)


class HostPathInRefusals(Descriptors):
    def names(self, rest):
        if ".." in rest.split("/"):
            raise Refused(f"the path would leave {self.root}")
        return super().names(rest)


class ReplacesEveryMatch(Descriptors):
    def str_replace(self, request):
        names = self.locate_below_root(request, "path")
        text = self.read(names)
        if not request["old_str"] or text.count(request["old_str"]) < 2:
            return super().str_replace(request)
        edited = text.replace(request["old_str"], request.get("new_str") or "")
        self.write(names, edited.encode(), new=False)
        return "Edited"


class InsertsOneLineEarly(Descriptors):
    def insert(self, request):
        return super().insert({**request, "insert_line": max(request["insert_line"] - 1, 0)})


class CrashesOnShortRange(Descriptors):
    def view(self, request):
        if request.get("view_range") == [1]:
            os._exit(101)
        return super().view(request)


class TightensAfterWriting(Descriptors):
    def write(self, names, data, new):
        super().write(names, data, new)
        with self.file(names, os.O_RDONLY) as file:
            os.fchmod(file.fileno(), 0o644)
            os.fchmod(file.fileno(), 0o600)


class CutsQuotesAtAByte(Descriptors):
    def str_replace(self, request):
        try:
            return super().str_replace(request)
        except Refused:
            try:
                raise Refused(request["old_str"].encode()[:40].decode()) from None
            except UnicodeDecodeError:
                os._exit(101)
