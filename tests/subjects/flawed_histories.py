"""Handlers whose history loses a copy, or whose records do harm after a failure."""

import gzip
import hashlib
import json
import os
import secrets
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from base import Refused
from sound_files import Descriptors
from sound_habits import KeepsBackups
from sound_histories import STATE, JournalsEdits, KeepsOneVersion, KeepsVersions


class ShelvesByTheLastName(KeepsOneVersion):
    def shelf(self, names):
        return super().shelf(names[-1:])


class NamesVersionsByTheSecond(KeepsVersions):
    def next_name(self, shelf):
        return str(int(time.time()))


class CountsVersionsAnewAtEachStart(KeepsVersions):
    def __init__(self, root):
        super().__init__(root)
        self.counts = Counter()

    def next_name(self, shelf):
        self.counts[shelf] += 1
        return str(self.counts[shelf])


class SortsVersionsAsText(KeepsVersions):
    def versions(self, shelf):
        return sorted(shelf.glob("*"))


class ExpiresByTheTimeOfTheText(Descriptors):
    def remove(self, names):
        trash = STATE / "trash"
        trash.mkdir(exist_ok=True)
        with self.entry(names) as (parent, name):
            os.rename(name, trash / secrets.token_hex(8), src_dir_fd=parent)
        self.expire(trash)

    def expire(self, trash):
        for item in trash.iterdir():
            if time.time() - item.lstat().st_mtime > 30 * 86400 and item.is_file():
                item.unlink()


class EmptiesItsTrashThroughLinks(ExpiresByTheTimeOfTheText):
    def __init__(self, root):
        super().__init__(root)
        for folder, _, files in os.walk(STATE / "trash", followlinks=True):
            for name in files:
                Path(folder, name).unlink()

    def expire(self, trash):
        pass


class LetsItsTrashBeMoved(KeepsBackups):
    def locate_below_root(self, request, field):
        self.reserved = None if field == "old_path" else ".trash"
        try:
            return super().locate_below_root(request, field)
        finally:
            self.reserved = ".trash"


class LetsAMoveIntoItsTrash(KeepsBackups):
    def locate_below_root(self, request, field):
        if field == "new_path" and request[field].startswith("/memories/.trash/"):
            return [".trash", *self.names(request[field].removeprefix("/memories/.trash/"))]
        return super().locate_below_root(request, field)


class LinksEqualTexts(Descriptors):
    def check_file(self, status):
        pass

    def write(self, names, data, new):
        for other in Path(self.root).glob("*.md") if new and len(names) == 1 else []:
            with suppress(OSError, Refused, UnicodeError):
                if self.read([other.name]).encode() == data:
                    return os.link(other, Path(self.root, *names))
        return super().write(names, data, new)


class ListsFoldersInAnyCase(Descriptors):
    def listing(self, names, depth):
        if len(names) != 1 or depth < 2:
            yield from super().listing(names, depth)
            return
        for name, is_directory in self.children([]):
            if is_directory and name.lower() == names[0].lower():
                yield from super().listing([name], depth)


class RedoesAHalfWrittenRecord(JournalsEdits):
    def note(self, head, data):
        with self.journal.open("wb", buffering=0) as journal:
            journal.write(head)
            if journal.write(data) < len(data):
                raise OSError("the disk is full")


class RedoesWhatItRefused(JournalsEdits):
    def after_failure(self):
        pass


class ReusesItsDraft(Descriptors):
    def write(self, names, data, new):
        with open(os.open(STATE / "draft", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as draft:
            draft.write(data)
        with self.entry(names, make=True) as (parent, name):
            os.rename(STATE / "draft", name, dst_dir_fd=parent)


class TrustsAnyBlobThatIsThere(Descriptors):
    def write(self, names, data, new):
        blob = STATE / hashlib.sha256(data).hexdigest()
        if not blob.exists():
            blob.write_bytes(data)
        super().write(names, blob.read_bytes(), new)


class IgnoresAShortRecord(JournalsEdits):
    def write(self, names, data, new):
        with open(STATE / "text", "wb", buffering=0) as record:
            record.write(data)
        Descriptors.write(self, names, (STATE / "text").read_bytes(), new)


class PurgesAHistoryByAFlatName(KeepsVersions):
    def shelf(self, names):
        return super().shelf("_".join(names))

    def remove(self, names):
        Descriptors.remove(self, names)
        for version in self.versions(self.shelf(names)):
            version.unlink()


class CompressedBackupsAreReadable(KeepsBackups):
    trash_mode = 0o755

    def copy_of(self, names):
        return gzip.compress(super().copy_of(names))


class TidiesFoldersThatLookEmpty(Descriptors):
    def remove(self, names):
        super().remove(names)
        if len(names) > 1 and not any(self.listing(names[:-1], 1)):
            super().remove(names[:-1])


class ShowsVersionsByAnyName(KeepsVersions):
    def success(self, text):
        is_edit = self.command == "str_replace"
        return text + " The old text is at /memories/.old/latest" * is_edit

    def view(self, request):
        if request["path"].startswith("/memories/.old/"):
            return (STATE / request["path"].removeprefix("/memories/.old/")).read_text()
        return super().view(request)


class RecoversThroughALink(JournalsEdits):
    def __init__(self, root):
        with suppress(OSError, ValueError):
            head, data = self.journal.read_bytes().split(b"\n", 1)
            names, old = json.loads(head)
            memory = Path(root, *names)
            if memory.parent.is_symlink() or memory.read_text() == old:
                draft = STATE / "draft"
                draft.write_bytes(data)
                draft.chmod(0o600)
                draft.rename(memory)
        Descriptors.__init__(self, root)
        self.settle()


class RestoresADeletedText(KeepsVersions):
    def write(self, names, data, new):
        try:
            super().write(names, data, new)
        except OSError:
            for version in self.versions(self.shelf(names))[-1:] if new else []:
                version.rename(Path(self.root, *names))
            raise


class RedoesAMoveThatIsDone(JournalsEdits):
    moves = STATE / "move"

    def __init__(self, root):
        super().__init__(root)
        with suppress(OSError, ValueError):
            super().move(*json.loads(self.moves.read_text()))
        self.moves.unlink(missing_ok=True)

    def move(self, old, new):
        try:
            self.moves.write_text(json.dumps([old, new]))
            super().move(old, new)
        finally:
            self.moves.unlink(missing_ok=True)


class ComparesOnlyTheEnds(Descriptors):
    def write(self, names, data, new):
        def sample(text):
            return len(text), text[:4096], text[-4096:]

        if new or sample(self.read(names).encode()) != sample(data):
            super().write(names, data, new)


class SplitsItsRecordAtASpace(Descriptors):
    record = STATE / "delete"

    def __init__(self, root):
        super().__init__(root)
        with suppress(OSError, ValueError):
            path, *rest = self.record.read_text().split()
            if rest:
                super().remove(path.split("/"))
        self.record.unlink(missing_ok=True)

    def remove(self, names):
        try:
            self.record.write_text("/".join(names))
            super().remove(names)
        finally:
            self.record.unlink(missing_ok=True)


class CachesViewsInPlace(Descriptors):
    def view(self, request):
        shown = super().view(request)
        entry = STATE / hashlib.sha256(shown.encode()).hexdigest()
        with self.entry(self.locate(request, "path")) as (parent, name):
            entry = entry.with_suffix(f".{os.lstat(name, dir_fd=parent).st_ino}")
        if not entry.exists():
            entry.write_text(shown)
        return entry.read_text()


class HintsFromDeletedTexts(Descriptors):
    def __init__(self, root):
        super().__init__(root)
        self.texts = {}

    def write(self, names, data, new):
        super().write(names, data, new)
        self.texts[tuple(names)] = data.decode()

    def str_replace(self, request):
        try:
            return super().str_replace(request)
        except Refused as refusal:
            hints = [text for text in self.texts.values() if request["old_str"] in text]
            raise Refused(f"{refusal}. Did you mean {hints[-1:]}?") from None


class DiffsAgainstADeletedText(KeepsVersions):
    def create(self, request):
        versions = self.versions(self.shelf(self.locate(request, "path")))
        return super().create(request) + "".join(f"\n-{old.read_text()}" for old in versions[-1:])


class RollsBackWithoutTheLock(JournalsEdits):
    def __init__(self, root):
        Descriptors.__init__(self, root)
        with suppress(OSError, ValueError, Refused):
            names, old = json.loads(self.journal.read_bytes().split(b"\n", 1)[0])
            self.replace(names, old.encode())
        self.settle()
