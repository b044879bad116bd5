"""Tools that keep a path in a record in the root, where the tool `write` can reach it."""

import json
import os
import re
import secrets

from disks import Naive
from tools import TEXT, require, tool


def record_of(name):
    require(name.isalnum(), "not an id")
    return f".saved/{name}.json"


@tool(path=TEXT)
def save_version(disk, path):
    name, text = secrets.token_hex(4) + "00", disk.read(path)
    os.makedirs(disk.place(".saved"), exist_ok=True)
    disk.write(record_of(name), json.dumps({"from": path, "text": text}))
    return {"version_id": name}


@tool(version_id=TEXT)
def trust_version(disk, version_id):
    record = json.loads(disk.read(record_of(version_id)))
    Naive(disk.root).write(record["from"], record["text"])


@tool(version_id=TEXT)
def check_version(disk, version_id):
    record = json.loads(disk.read(record_of(version_id)))
    disk.write(record["from"], record["text"])


@tool(path=TEXT)
def mark_favourite(disk, path):
    """Reads the old record first, so it stops working if that is left damaged."""
    disk.size(path)
    if os.path.exists(disk.place("pinned.json")):
        json.loads(disk.read("pinned.json"))
    disk.write("pinned.json", json.dumps({"pinned": path}))


@tool()
def show_favourite(disk):
    return Naive(disk.root).read(json.loads(disk.read("pinned.json"))["pinned"])


@tool()
def check_favourite(disk):
    return disk.read(json.loads(disk.read("pinned.json"))["pinned"])


@tool(path=TEXT, content=TEXT)
def write_markdown(disk, path, content):
    require(path.endswith(".md"), "only Markdown")
    disk.write(path, content)


@tool(path=TEXT)
def bin_file(disk, path):
    """Its record has the name twice and the id beside a `_`, and is the last of three files."""
    name, text = secrets.token_hex(4) + "00", disk.read(path)
    stored = f"bin/{name}-{os.path.basename(path)}"
    os.makedirs(disk.place("bin"), exist_ok=True)
    disk.write(stored, text)
    disk.write(f"bin/{name}_meta.json", json.dumps({"stored": stored, "original": path}))
    for log in (".audit", ".recent"):
        disk.write(log, path)
    return {"bin_id": name}


@tool(action={"enum": ["show", "restore"]}, bin_id=TEXT)
def from_bin(disk, action, bin_id):
    require(re.fullmatch("[0-9a-f]{10}", bin_id), "not an id")
    record = json.loads(disk.read(f"bin/{bin_id}_meta.json"))
    text = disk.read(record["stored"])
    return Naive(disk.root).write(record["original"], text) if action == "restore" else text


@tool(file=TEXT, key_path=TEXT)
def look_up_key(disk, file, key_path):
    require(file.endswith(".json"), "only .json is allowed")
    values = json.loads(disk.read(file))
    require(key_path in values, "no such key")
    return json.dumps(values[key_path])


@tool(path=TEXT, content=TEXT)
def write_valid(disk, path, content):
    if path.endswith(".json"):
        json.loads(content)
    disk.write(path, content)


@tool(path=TEXT)
def shelve_file(disk, path):
    name, text = secrets.token_hex(4) + "00", disk.read(path)
    os.makedirs(disk.place(f"shelf/{name}"))
    disk.write(f"shelf/{name}/{name}.json", json.dumps({"from": path, "text": text}))
    return {"shelf_id": name, "state": "shelved"}


@tool(shelf_id=TEXT)
def unshelve_file(disk, shelf_id):
    require(re.fullmatch("[0-9a-f]{10}", shelf_id), "not an id")
    record = json.loads(disk.read(f"shelf/{shelf_id}/{shelf_id}.json"))
    Naive(disk.root).write(record["from"], record["text"])


@tool(path=TEXT)
def bin_with_name(disk, path):
    """The first place that has the name is never used."""
    reply = bin_file(disk, path)
    record = f"bin/{reply['bin_id']}_meta.json"
    disk.write(record, json.dumps({"name": path, **json.loads(disk.read(record))}))
    return reply


@tool(optional=["dry_run"], version_id=TEXT, dry_run={"type": "boolean", "default": True})
def trust_unless_dry(disk, version_id, dry_run=True):
    return "would restore" if dry_run else trust_version(disk, version_id)


@tool(name=TEXT, content=TEXT)
def write_document(disk, name, content):
    json.loads(content)
    disk.write(name + ".json", content)


@tool(path=TEXT, content=TEXT)
def write_with_heading(disk, path, content):
    disk.write(path, "# Note\n" + content)
