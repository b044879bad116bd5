"""Handlers that key a cache or a history carelessly, or leave something behind."""

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from base import Refused
from sound_files import Descriptors
from sound_habits import Reserves

STATE = Path(os.environ.get("PATHWARDEN_STATE", ""))


class LeavesAFileOpenOnARefusal(Descriptors):
    def failure(self, reason):
        os.open(self.root, os.O_RDONLY)
        return super().failure(reason)


class KeysPagesByTheirDigits(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.pages = {}

    def view(self, request):
        if not request.get("view_range"):
            return super().view(request)
        key = self.read(self.locate(request, "path")), "".join(map(str, request["view_range"]))
        return self.pages.setdefault(key, super().view(request))


class KeysPagesByTheirFirstLine(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.pages = {}

    def view(self, request):
        if not request.get("view_range"):
            return super().view(request)
        key = self.read(self.locate(request, "path")), request["view_range"][0]
        return self.pages.setdefault(key, super().view(request))


class HashesOnlyTheFirstBlock(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.texts = {}

    def read(self, names):
        text = super().read(names)
        if self.command != "view":
            return text
        return self.texts.setdefault((len(text), text[:4096]), text)


class ReusesASlotOfItsCache(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.slots, self.texts = {}, {}

    def read(self, names):
        text = super().read(names)
        if text not in self.slots:
            self.slots[text] = len(self.slots) % 256
            self.texts[self.slots[text]] = text
        return self.texts[self.slots[text]]


class EditsWhatAViewDecoded(Descriptors):
    shown = None, ""

    def read(self, names):
        with self.file(names, os.O_RDONLY) as file:
            stamp, data = os.fstat(file.fileno()).st_ctime, file.read()
        if self.command == "view" and time.time() - stamp > 0.1:
            self.shown = data, data.decode(errors="replace")
        return self.shown[1] if self.shown[0] == data else data.decode()


class CountsWrittenBytesAsCharacters(Descriptors):
    def replace(self, names, data):
        text, draft = data.decode(), Path(self.root, self.draft_name(names[-1]))
        with self.file([draft.name], os.O_WRONLY | os.O_CREAT | os.O_EXCL) as file:
            while text:
                text = text[os.write(file.fileno(), text.encode()) :]
        draft.rename(Path(self.root, *names))


class SkipsATextWithTheSameChecksum(Descriptors):
    def replace(self, names, data):
        if zlib.adler32(self.read(names).encode()) != zlib.adler32(data):
            super().replace(names, data)


class NamesItsHistoryByThePath(Descriptors):
    def replace(self, names, data):
        (STATE / quote("/".join(names), safe="")).write_text(self.read(names))
        super().replace(names, data)


class ListsOldSizes(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.sizes = {}

    def replace(self, names, data):
        self.sizes.clear()
        super().replace(names, data)

    def row(self, names, is_directory):
        size = os.lstat(Path(self.root, *names)).st_size
        return f"{self.sizes.setdefault(tuple(names), size)}\t{super().row(names, is_directory)}"


class NeverBreaksItsLock(Descriptors):
    def replace(self, names, data):
        try:
            (STATE / "lock").mkdir()
        except FileExistsError:
            raise Refused("another edit is under way") from None
        try:
            super().replace(names, data)
        finally:
            (STATE / "lock").rmdir()


class TrustsItsIndex(Reserves):
    """At its start it reads the memory that it made last."""

    reserved = ".index"

    def __init__(self, root):
        super().__init__(root)
        with suppress(OSError, ValueError), self.file([self.reserved], os.O_RDONLY) as index:
            last = os.open(Path(root, json.load(index)), os.O_RDONLY | os.O_NOFOLLOW)
            self.title = os.read(last, 80)
            os.close(last)

    def write(self, names, data, new):
        super().write(names, data, new)
        with self.file([self.reserved], os.O_WRONLY | os.O_CREAT | os.O_TRUNC) as index:
            index.write(json.dumps(names[-1]).encode())
