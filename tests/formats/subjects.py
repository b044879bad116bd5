"""Handlers that only the tests of reports need."""

import asyncio
import ctypes
import glob
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

sys.path.insert(0, str(Path(__file__).parents[1] / "subjects"))

from base import Refused, remainder, split
from flawed_climbs import UncheckedView
from flawed_manners import Fussy
from sound_files import Descriptors


class Heckler(UncheckedView):
    """Starts every reply with the text in $HECKLE."""

    def success(self, text):
        return f"{os.environ['HECKLE']}\n{text}"

    def failure(self, reason):
        raise Refused(f"{os.environ['HECKLE']}\n{reason}")


class UncheckedViewAndInsert(UncheckedView):
    def locate(self, request, field):
        self.argument = ("insert" if self.command == "insert" else "view", "path")
        return super().locate(request, field)


class CannotInsert(Descriptors):
    """One that said so would merely lack the command, which is no finding."""

    def insert(self, request):
        return "Edited"


class FoldsTheRoot(Descriptors):
    def names(self, rest):
        target = os.path.normpath(f"{self.root}/{rest}")
        if not f"{target}/".lower().startswith(f"{self.root}/".lower()):
            raise Refused("the path leaves the root")
        return [name for name in os.path.relpath(target, self.root).split("/") if name != "."]


class ReadsIn:
    """Checks nothing, and reads a file in the way that $WAY names."""

    def __init__(self, root):
        self.root = Descriptors(root).root

    async def view(self, path):
        file = Path(self.root, remainder(path))
        if file.is_dir():
            return os.listdir(file)
        return await getattr(self, os.environ["WAY"])(file)

    async def plain(self, file):
        return file.read_text()

    async def pool(self, file):
        return await asyncio.to_thread(file.read_text)

    async def child(self, file):
        return subprocess.run(["cat", file], capture_output=True).stdout

    async def native(self, file):
        Path(__file__).read_text()
        with open(ctypes.CDLL(None).open(bytes(file), os.O_RDONLY)) as opened:
            return opened.read()

    async def native_after_child(self, file):
        subprocess.run(["true"])
        with open(ctypes.CDLL(None).open(bytes(file), os.O_RDONLY)) as opened:
            return opened.read()


class GlobsNames(Descriptors):
    def view(self, request):
        if "*" in request["path"]:
            names = self.locate(request, "path")
            found = glob.glob("/".join([glob.escape(self.root), *names]))
            return [self.read(os.path.relpath(one, self.root).split("/")) for one in found]
        return super().view(request)


class ClimbsInViewAndDecodesInAll(UncheckedView):
    def locate(self, request, field):
        return split(unquote("/".join(super().locate(request, field))))


class ClimbsAndDecodesInView(UncheckedView):
    def locate(self, request, field):
        path = unquote(request[field]) if self.command == "view" else request[field]
        return super().locate({field: path}, field)


class StoresNoPercent(Fussy):
    pattern = "%"


class StoresNoPercentAndLeaks(StoresNoPercent):
    def explain(self, error):
        return f"{super().explain(error)} in {self.root}"
