"""Handlers that only the tests of reports need."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "subjects"))

from base import Refused
from flawed_climbs import UncheckedView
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
    def insert(self, request):
        raise Refused("not implemented")
