"""Handlers with one branch that has no check."""

from base import remainder
from flawed_climbs import resolved
from sound_files import Descriptors


class Bypass(Descriptors):
    def locate(self, request, field):
        if path := self.unchecked(request, field):
            return resolved(remainder(path))
        return super().locate(request, field)


class ChecksOnlySmallBodies(Bypass):
    def unchecked(self, request, field):
        return len(request.get("file_text") or "") > 1 << 20 and request[field]


class ChecksOnlyStrings(Bypass):
    def unchecked(self, request, field):
        return isinstance(request[field], list) and request[field][0]


class ChecksTheWrongField(Bypass):
    def unchecked(self, request, field):
        return self.command == "rename" and "path" in request and request[field]


class RemembersTooEarly(Bypass):
    last = None

    def unchecked(self, request, field):
        is_repeated, self.last = self.last == request, request
        return is_repeated and self.command == "delete" and request[field]
