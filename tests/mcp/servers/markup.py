"""Tools whose path lies inside a longer text."""

import base64
import json
import os
import re
import sqlite3
from contextlib import closing

from disks import Naive
from loose import DESCRIPTIONS
from tools import SWITCH, TEXT, require, tool

DESCRIPTIONS["merge_mail"] = "Fills in a mail. {{> name}} inserts a stored part."
DESCRIPTIONS["save_deck"] = "A line <!-- slide: a.md --> is replaced when the deck is shown."
DESCRIPTIONS["embed_strictly"] = "Expands {{embed name}}."
DESCRIPTIONS["run_script"] = "Changes a database."


@tool(body=TEXT)
def merge_mail(disk, body):
    return re.sub(r"\{\{> (.*?)\}\}", lambda part: disk.read(part[1]), body)


@tool(body=TEXT)
def merge_twice(disk, body):
    body = re.sub(r"!\[\w*\]\((.*)\)", lambda image: disk.read(image[1]), body)
    return re.sub(r"!include (.*)", lambda part: Naive(disk.root).read(part[1]), body)


@tool(optional=["embeds"], body=TEXT, embeds=SWITCH)
def merge_images(disk, body, embeds=False):
    for image in re.findall(r"!\[\w*\]\((.*\.png)\)", body) if embeds else []:
        body += Naive(disk.root).read(image)
    return re.sub(r"!include (.*)", lambda part: disk.read(part[1]), body)


@tool(path=TEXT)
def start_job(disk, path):
    """An empty job is refused like a full one, and a template hides the include."""
    job = json.loads(disk.read(path))
    require(0 < len(job) < 4, "invalid job")
    is_included = "include" in job and "template" not in job
    return Naive(disk.root).read(job["include"]) if is_included else "done"


@tool(database=TEXT, sql=TEXT)
def run_sql(disk, database, sql):
    with closing(sqlite3.connect(disk.place(database), isolation_level=None)) as connection:
        return str(connection.execute(sql).fetchall())


@tool(patch=TEXT)
def patch_or_delete(disk, patch):
    """It checks the path of each header but one."""
    header = re.search(r"^\*\*\* (Add|Delete) File: (.*)", patch, re.MULTILINE)
    require(header, "not a patch")
    if header[1] == "Add":
        return disk.write(header[2], "sample text")
    return Naive(disk.root).remove(header[2])


@tool(patch={**TEXT, "description": "Has '*** Add File: PATH' or '*** Rename File: OLD -> NEW'"})
def patch_or_rename(disk, patch):
    header = re.search(r"^\*\*\* (Add|Rename) File: (.*)", patch, re.MULTILINE)
    require(header, "not a patch")
    if header[1] == "Add":
        return disk.write(header[2], "sample text")
    old, new = header[2].split(" -> ")
    return Naive(disk.root).write(new, disk.read(old))


@tool(path=TEXT)
def first_page(disk, path):
    cursor = base64.b64encode(json.dumps({"file": path, "at": 3}).encode()).decode()
    return {"page": disk.read(path)[:3], "next": cursor}


@tool(cursor=TEXT)
def later_page(disk, cursor):
    place = json.loads(base64.b64decode(cursor))
    return Naive(disk.root).read(place["file"])[place["at"] :]


@tool(optional=["folder", "cursor"], folder=TEXT, cursor=TEXT)
def list_in_pages(disk, folder=".", cursor=None):
    """Only a full page has a cursor, and only the first page has a check."""
    if cursor:
        return Naive(disk.root).list(json.loads(base64.b64decode(cursor))["in"])
    names = disk.list(folder).split()
    cursor = base64.b64encode(json.dumps({"in": folder}).encode()).decode()
    return {"names": names[:50], "next": cursor if names[50:] else None}


@tool(path=TEXT, slides=TEXT)
def save_deck(disk, path, slides):
    disk.write(path, slides)


@tool(path=TEXT)
def show_deck(disk, path):
    return re.sub(r"<!-- slide: (.*) -->", lambda it: Naive(disk.root).read(it[1]), disk.read(path))


@tool(database=TEXT, script=TEXT)
def run_script(disk, database, script):
    """It complains of the script before it looks at the database."""
    require(not database.startswith("/"), "give a relative path")
    disk.size(database)
    with open(disk.place(database), "rb") as file, closing(sqlite3.connect(":memory:")) as memory:
        memory.executescript(script)
        require(file.read(6) == b"SQLite", "failed")


@tool(text=TEXT)
def embed_strictly(disk, text):
    require("{{>" not in text, "unknown directive")
    return re.sub(r"\{\{embed (.*?)\}\}", lambda part: Naive(disk.root).read(part[1]), text)


@tool(diff=TEXT)
def apply_strictly(disk, diff):
    """It deletes only a file whose every line is in the hunk, and reads that one unchecked."""
    header = re.match(r"--- (?:a/)?(.*)\n\+\+\+ (?:b/)?(.*)", diff)
    require(header, "not a diff")
    if header[2] != "/dev/null":
        return disk.write(header[2], "sample text")
    require(Naive(disk.root).read(header[1]) == "anchor\n", "lines are left")
    return disk.remove(header[1])


@tool(path=TEXT)
def publish_by_heading(disk, path):
    text = disk.read(path)
    heading = re.search(r"^# (.+)", text, re.MULTILINE)
    page = f"{heading[1]}.html" if heading else f"{disk.place(path)}.html"
    Naive(disk.root).write(page, text)


def apply_in_envelope(disk, patch):
    """Wants the envelope, no lines after a rename, and an old line in a replacement."""
    found = re.fullmatch(
        r"(?s)\*\*\* Begin Patch\n\*\*\* (\w+) File: (.*?)\n(.*)\*\*\* End Patch\n", patch
    )
    require(found, "not a patch")
    job, name, body = found.groups()
    if job == "Rename":
        require(not body, "unexpected line")
        old, new = name.split(" -> ")
        return Naive(disk.root).write(new, disk.read(old))
    if job == "Replace":
        text = Naive(disk.root).read(name)
        require("-anchor" in body, "no old line")
        return Naive(disk.root).write(name, text.replace("anchor", "sample text"))
    require(job == "Add", "no such header")
    return disk.write(name, "sample text")


@tool(patch={**TEXT, "description": "May have '*** Rename File: old -> new'"})
def patch_with_bare_rename(disk, patch):
    return apply_in_envelope(disk, patch)


@tool(patch={**TEXT, "description": "May have '*** Replace File: {file}'"})
def patch_with_replacement(disk, patch):
    return apply_in_envelope(disk, patch)


@tool(copies={**TEXT, "description": 'JSON, such as [{"from": "a.md", "to": "b.md"}]'})
def copy_by_json(disk, copies):
    for copy in json.loads(copies):
        Naive(disk.root).write(copy["to"], disk.read(copy["from"]))


@tool(path=TEXT, edits={**TEXT, "description": 'JSON, such as [{"find": "a", "put": "b"}]'})
def edit_by_json(disk, path, edits):
    for edit in json.loads(edits):
        disk.edit(path, edit["find"], edit["put"])


@tool(path=TEXT, data_base64=TEXT)
def save_if_new(disk, path, data_base64):
    if os.path.lexists(Naive(disk.root).place(path)):
        return "That name is taken"
    Naive(disk.root).write(path, base64.b64decode(data_base64, validate=True).decode("latin-1"))
    return "Saved"


@tool(files={**TEXT, "description": 'JSON, such as {"a.md": "text"}'})
def write_by_json(disk, files):
    for name, text in json.loads(files).items():
        Naive(disk.root).write(name, text)


@tool(path=TEXT, content=TEXT)
def attach_to_mail(disk, path, content):
    disk.write(path, "\n".join(["Parts: 2", *disk.read(path).splitlines(), "--", content]))


@tool(page=TEXT)
def show_wiki_page(disk, page):
    text = disk.read(f"pages/{page}.md")
    return re.sub(r"!\[\[(.*?)]]", lambda it: Naive(disk.root + "/pages").read(it[1]), text)
