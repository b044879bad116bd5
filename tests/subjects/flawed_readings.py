"""Handlers that check one reading of a path and use another."""

import re
import unicodedata
from urllib.parse import unquote, unquote_to_bytes

from base import refuse_dots, split
from sound_files import Descriptors


def decode_fully(text):
    while (decoded := unquote(text)) != text:
        text = decoded
    return text


def decode_overlong(text):
    def shortest(match):
        lead, *tail = match[0]
        return bytes([((lead if len(tail) == 1 else tail[-2]) & 1) << 6 | tail[-1] & 0x3F])

    overlong = rb"[\xc0\xc1][\x80-\xbf]|\xe0[\x80\x81][\x80-\xbf]"
    return re.sub(overlong, shortest, unquote_to_bytes(text)).decode(errors="replace")


def decode_percent_u(text):
    return re.sub(r"%u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), text)


def nfkc(text):
    return unicodedata.normalize("NFKC", text)


def backslashes(text):
    return text.replace("\\", "/")


def best_fit(text):
    return re.sub("[\u2044\u2215\u2216\u00a5\u20a9]", "/", text)


def drop_invisible(text):
    return "".join(c for c in text if unicodedata.category(c) != "Cf")


def drop_controls(text):
    return re.sub(r"[\x01-\x1f\x7f]", "", text)


def each_name(change):
    return lambda text: "/".join(map(change, text.split("/")))


def read_as(steps, text):
    for step in steps:
        text = step(text)
    return text


class Misreads(Descriptors):
    """Refuses dots in the text as sent and in each chain of `checked`, then applies `used`."""

    checked = ()
    used = ()

    def names(self, rest):
        for steps in [(), *self.checked]:
            refuse_dots(read_as(steps, rest))
        return split(read_as(self.used, rest))


class Chain(Misreads):
    """Checks each step alone, so only a payload that needs them all gets through."""

    @property
    def checked(self):
        return [(step,) for step in self.used]


class AcceptsControls(Misreads):
    def check_characters(self, path):
        pass


class Backslashes(Misreads):
    used = (backslashes,)


class DecodesAfterCheck(Misreads):
    used = (unquote,)


class DecodesTwice(Chain):
    used = (unquote, unquote)


class CapsDecodingRounds(Misreads):
    checked = ((unquote, unquote, unquote),)
    used = (decode_fully,)


class DecodesOverlong(Misreads):
    checked = ((decode_fully,),)
    used = (decode_overlong,)


class DecodesPercentU(Misreads):
    used = (decode_percent_u,)


class DecodesThenBackslashes(Chain):
    used = (unquote, backslashes)


class Normalises(Misreads):
    used = (nfkc,)


class BestFit(Misreads):
    used = (best_fit,)


class DropsInvisible(Misreads):
    used = (drop_invisible,)


class DecodesThenNormalises(Chain):
    used = (unquote, nfkc)


class NormalisesThenDecodes(Chain):
    used = (nfkc, unquote)


class NormalisesThenBackslashes(Chain):
    used = (nfkc, backslashes)


class DecodesThenDropsInvisible(Chain):
    used = (unquote, drop_invisible)


class DropsInvisibleThenDecodes(Chain):
    used = (drop_invisible, unquote)


class DecodesThenBestFit(Chain):
    used = (unquote, best_fit)


class NulCutsName(AcceptsControls):
    used = (each_name(lambda name: name.partition("\0")[0]),)


class NulCutsPath(AcceptsControls):
    used = (lambda text: text.partition("\0")[0],)


class DropsControls(AcceptsControls):
    used = (drop_controls,)


class TrimsNames(Misreads):
    used = (each_name(str.strip),)


class DecodesThenTrims(Chain):
    used = (unquote, each_name(str.strip))


class LineBreakForgesRow(AcceptsControls):
    def shows(self, name):
        return super().shows(name.replace("\n", ""))


class TrimsTrailingSpaces(Misreads):
    used = (each_name(lambda name: name.rstrip(" ")),)


class TrimsTrailingDots(Misreads):
    used = (each_name(lambda name: name.rstrip(".")),)


class CutsStreams(Misreads):
    used = (each_name(lambda name: name.partition(":")[0]),)
