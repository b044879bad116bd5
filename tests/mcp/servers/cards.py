"""Tools that take the id of a card, which another has made."""

import json
import os
import re
import secrets

from disks import Naive
from tools import TEXT, record, require, tool

CARDS = {}
ID = "card_[0-9a-f]{8}"


@tool(optional=["spec"], title=TEXT, spec=TEXT)
def make_card(disk, title, spec=None):
    """Checks the path that it stores."""
    card = {"id": "card_" + secrets.token_hex(4), "title": title}
    if spec:
        disk.read(spec)
    CARDS[card["id"]] = {"spec": spec}
    disk.write(card["id"] + ".json", json.dumps(card))
    return card


@tool(id=TEXT, changes=record(["title", "spec_file"], title=TEXT, spec_file=TEXT))
def change_card(_, id, changes):
    CARDS[id].update(spec=changes.get("spec_file"))
    return {"changed": changes}


@tool(id=TEXT)
def open_card(disk, id):
    spec = CARDS[id]["spec"]
    return Naive(disk.root).read(spec) if spec else "no spec"


def drop(disk, ids, fits):
    for one in ids:
        require(fits(ID, one), "invalid id")
        os.unlink(os.path.normpath(f"{disk.root}/{one}.json"))


@tool(ids={"type": "array", "items": TEXT})
def drop_cards_by_start(disk, ids):
    drop(disk, ids, re.match)


@tool(ids={"type": "array", "items": TEXT})
def drop_cards(disk, ids):
    drop(disk, ids, re.fullmatch)
