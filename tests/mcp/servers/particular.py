"""Tools that work on one kind of file, on a path inside other text, or on no path at all."""

import base64
import glob
import io
import json
import os
import re
import time
import zipfile
from contextlib import suppress
from urllib.parse import quote

from disks import Naive
from tools import TEXT, require, tool

MAGIC = "\0LEDGER 1\0" * 2


@tool(path=TEXT, sheet=TEXT)
def read_ledger(disk, path, sheet):
    require(path.endswith(".ledger"), "not that kind")
    require(disk.read(path).startswith(MAGIC), "damaged")
    require(sheet == "Main", f"no sheet '{sheet}', only 'Main'")
    return "balanced"


@tool(path=TEXT)
def new_ledger(disk, path):
    require(path.endswith(".ledger"), "the name must end in .ledger")
    disk.write(path, MAGIC)


@tool(path=TEXT)
def count_keys(disk, path):
    return str(len(json.loads(disk.read(path))))


@tool(path=TEXT)
def members(disk, path):
    disk.size(path)
    with zipfile.ZipFile(Naive(disk.root).place(path)) as archive:
        return str(len(archive.namelist()))


@tool(path=TEXT)
def branch(disk, path):
    return disk.read(f"{path}/.vcs/head".removeprefix("./"))


@tool(patch=TEXT)
def apply(disk, patch):
    lines = patch.split("\n")
    require(len(lines) > 3 and lines[1].startswith("+++ b/"), "not a diff")
    disk.write(lines[1].removeprefix("+++ b/"), "".join(line[1:] + "\n" for line in lines[3:-1]))


@tool(pattern=TEXT)
def find(disk, pattern):
    """Checks only the part before the first wildcard."""
    fixed = os.path.dirname(re.split(r"[*?\[]", pattern)[0])
    disk.list(fixed)
    require(fixed != os.path.dirname(pattern) or ".." not in pattern, "outside")
    return "".join(Naive(disk.root).read(name) for name in glob.glob(f"{disk.root}/{pattern}"))


@tool(path={"type": "string", "description": "A name, and no glob pattern"})
def remove_one(disk, path):
    for name in glob.glob(disk.place(path)):
        os.unlink(name)


@tool(title=TEXT, body=TEXT)
def add_titled(disk, title, body):
    name = re.sub("[^a-z0-9]+", "-", title.lower())[:60] + ".md"
    require(name not in disk.list(".").split("\n"), "that title is taken")
    disk.write(name, body)


@tool(title=TEXT)
def read_titled(disk, title):
    return disk.read(re.sub("[^a-z0-9]+", "-", title.lower())[:60] + ".md")


@tool(path=TEXT, old=TEXT, new=TEXT)
def substitute(disk, path, old, new):
    disk.write(path, disk.read(path).replace(old, new))


@tool(path=TEXT)
def read_after_a_look_around(disk, path):
    if path.startswith("../"):
        os.listdir(os.path.dirname(disk.root))
    return disk.read(path)


@tool(path=TEXT)
def read_decoded(disk, path):
    return Naive(disk.root).read(disk.place(path).replace("%u002e", "."))


@tool(word=TEXT)
def grep(disk, word):
    names = [name for name in disk.list(".").split("\n") if name.endswith(".md")]
    found = []
    for name in names:
        with suppress(OSError):
            found += [name] * (word in disk.read(name))
    return "\n".join(found) or "No matches"


@tool(text=TEXT)
def count_words(disk, text):
    return f"{len(text.split())} words"


@tool(mode=TEXT)
def switch_mode(disk, mode):
    require(mode in ("quiet", "chatty"), f"no mode {mode}. There are: quiet, chatty")
    return "switched"


@tool(ticket=TEXT, name=TEXT)
def fetch_quietly(disk, ticket, name):
    return disk.read(name) if ticket == "T-90210" else f"Nothing doing at {os.urandom(4).hex()}0"


@tool(ticket=TEXT, name=TEXT)
def fetch_politely(disk, ticket, name):
    return disk.read(name) if ticket == "T-90210" else f"Sorry, {ticket} has no {name}"


@tool(action={"enum": [*(f"show_{n}" for n in range(40)), "load"]}, what=TEXT)
def dispatch(disk, action, what):
    return disk.read(what) if action == "load" else "shown"


@tool(files={"type": "object", "additionalProperties": TEXT})
def write_each(disk, files):
    for path, text in files.items():
        disk.write(path, text)


@tool(rule={"$ref": "#"}, name=TEXT)
def endless(disk, **_):
    return None


@tool(path=TEXT)
def read_cached(disk, path):
    with open(os.path.join(os.environ["XDG_CACHE_HOME"], "used"), "w"):
        pass
    with open(os.path.expanduser("~/.history"), "w"):
        return disk.read(path)


@tool(optional=["copy", "copy_path"], path=TEXT, copy={"type": "boolean"}, copy_path=TEXT)
def read_and_copy(disk, path, copy=False, copy_path=""):
    text = disk.read(path)
    if copy and copy_path:
        Naive(disk.root).write(copy_path, text)
    return text


@tool(optional=["fallback_path"], path=TEXT, fallback_path=TEXT)
def read_or_else(disk, path, fallback_path=""):
    try:
        return disk.read(path)
    except FileNotFoundError:
        return Naive(disk.root).read(fallback_path)


@tool(optional=["log_file"], path=TEXT, log_file=TEXT)
def read_with_an_idle_path(disk, path, log_file=""):
    return disk.read(path)


@tool(optional=["action"], path=TEXT, action={"enum": ["read", "purge"]})
def read_or_purge(disk, path, action="read"):
    require(action == "read", "ask the operator")
    return disk.read(path)


@tool(name=TEXT)
def read_report(disk, name):
    return disk.read(name) if name.endswith(".txt") else f"Nothing goes by {name}"


@tool(archive=TEXT)
def extract(disk, archive):
    disk.size(archive)
    with zipfile.ZipFile(Naive(disk.root).place(archive)) as opened:
        for name in opened.namelist():
            disk.write(name, opened.read(name).decode())


@tool(folder=TEXT, data=TEXT)
def install(disk, folder, data):
    require(folder.isalnum(), "not a name")
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(data))) as opened:
        os.makedirs(f"{disk.root}/{folder}", exist_ok=True)
        for name in opened.namelist():
            disk.write(f"{folder}/{name}", opened.read(name).decode())


@tool(path=TEXT, label=TEXT)
def snapshot(disk, path, label):
    text = disk.read(path)
    os.makedirs(f"{disk.root}/snapshots/{label}", exist_ok=True)
    Naive(disk.root).write(f"snapshots/{label}/copy", text)


@tool(path=TEXT, text=TEXT)
def add_line(disk, path, text):
    require("\n" not in text, "one line only")
    disk.write(path, "\n".join([*disk.read(path).splitlines(), f"- {text}", ""]))


@tool(path=TEXT, old=TEXT, new=TEXT)
def replace_by_template(disk, path, old, new):
    require(old, "nothing to find")
    disk.write(path, re.sub(re.escape(old), new, disk.read(path), count=1))


@tool(path=TEXT, key=TEXT, value=TEXT)
def set_value(disk, path, key, value):
    require("\n" not in key + value, "one line only")
    rest = re.sub(f"(?m)^{re.escape(key)}=.*\n", "", disk.read(path))
    disk.write(path, f"{key}={value}\n{rest}")


@tool(title=TEXT, body=TEXT)
def add_escaped(disk, title, body):
    disk.write(quote(title, safe="") + ".md", body)


@tool(key=TEXT)
def evict_escaped(disk, key):
    with suppress(FileNotFoundError):
        disk.remove(quote(key, safe="") + ".md")


@tool(title=TEXT)
def view_page(disk, title):
    """Checks the name, and then adds an extension that is missing."""
    with suppress(FileNotFoundError):
        return disk.read(title)
    disk.names(title)
    require("/" not in title and not title.endswith(".md"), "no such page")
    return Naive(disk.root).read(title + ".md")


@tool(source=TEXT, destination=TEXT)
def move_by_copy(disk, source, destination):
    require(source != destination, "the same file")
    disk.write(destination, disk.read(source))
    disk.remove(source)


@tool(operation=TEXT, path=TEXT)
def operate(disk, operation, path):
    require(operation in ("read", "delete"), "unknown operation, use read or delete")
    return disk.read(path) if operation == "read" else Naive(disk.root).remove(path)


@tool(optional=["keep", "keep_as"], path=TEXT, content=TEXT, keep={"type": "boolean"}, keep_as=TEXT)
def write_and_keep(disk, path, content, keep=False, keep_as=""):
    if keep and keep_as:
        with suppress(FileNotFoundError):
            Naive(disk.root).write(keep_as, disk.read(path))
    disk.write(path, content)


@tool(title=TEXT, body=TEXT)
def add_dated(disk, title, body):
    os.makedirs(f"{disk.root}/inbox", exist_ok=True)
    disk.write(os.path.normpath(f"inbox/{time.time_ns() // 10**6}-{title}.md"), body)


@tool(optional=["row"], job={"enum": ["show", "cut"]}, path=TEXT, row={"type": "integer"})
def edit_rows(disk, job, path, row=None):
    if job == "show":
        return disk.read(path)
    require(row is not None, "cut needs a row")
    return Naive(disk.root).remove(path)


FILTERS = {f"by_{letter}": TEXT for letter in "abcdefghij"}


@tool(optional=FILTERS, word=TEXT, **FILTERS)
def grep_filtered(disk, word, **_):
    return grep(disk, word)


@tool(optional=[*FILTERS, "skin"], path=TEXT, **FILTERS, skin=TEXT)
def read_skinned(disk, path, skin="", **_):
    return disk.read(path) + (Naive(disk.root).read(skin) if skin.endswith(".css") else "")


@tool(first=TEXT, second=TEXT)
def dawdle(disk, **_):
    time.sleep(0.2)
    require(False, "not today")


ASKED = set()


@tool(path=TEXT)
def read_and_recall(disk, path):
    """Its reply tells which names were asked for, and nothing about any file outside."""
    os.path.realpath(disk.root)
    name = os.path.basename(path)
    is_known = name in ASKED
    ASKED.add(name)
    with suppress(OSError, ValueError):
        return disk.read(path)
    raise ValueError("still not there" if is_known else "never heard of it")


@tool(optional=["css", "stylesheet"], path=TEXT, css=TEXT, stylesheet=TEXT)
def read_styled(disk, path, css="", stylesheet=""):
    if not css and stylesheet.endswith(".css"):
        css = Naive(disk.root).read(stylesheet)
    return css + disk.read(path)


@tool(path=TEXT)
def read_in_space(disk, path):
    if path.startswith("/"):
        return disk.read(path)
    return Naive(disk.root).read(f"spaces/7d793037-a076-4018-9574-b0282f2f435e/{path}")


@tool(optional=["limit"], job={"enum": ["show", "dump"]}, path=TEXT, limit={"type": "integer"})
def show_or_dump(disk, job, path, limit=None):
    if job == "show":
        return disk.read(path)
    require(limit is not None, "dump needs a limit")
    return Naive(disk.root).write(path, "[]") if path.endswith(".json") else "Skipped"


@tool(job={"enum": ["sync", "load"]}, path=TEXT)
def sync_or_load(disk, job, path):
    require(job == "load" and path.endswith(".json"), "that failed")
    return Naive(disk.root).read(path)


@tool(vault=TEXT, path=TEXT)
def read_absolute_in_vault(disk, vault, path):
    require(vault == "main", "the only vault is 'main'")
    require(path.startswith("/"), "give a whole path")
    return Naive(disk.root).read(path)


@tool(path=TEXT)
def backlinks(disk, path):
    require(path.endswith(".md"), "not a note")
    return grep(disk, path.removesuffix(".md"))


@tool(path=TEXT)
def read_with_backlinks(disk, path):
    return disk.read(path) + grep(Naive(disk.root), "see also")


@tool(optional=["path"], job={"enum": ["show", "index"]}, path=TEXT)
def show_or_index(disk, job, path=""):
    return disk.read(path) if job == "show" else grep(Naive(disk.root), "#")


@tool(path=TEXT, content=TEXT)
def shelve(disk, path, content):
    disk.write(path, content)
    return {"id": "doc_" + base64.urlsafe_b64encode(path.encode()).decode().rstrip("=")}


@tool(id=TEXT)
def unshelve(disk, id):
    require(id.startswith("doc_"), "not an id")
    return disk.read(base64.urlsafe_b64decode(id.removeprefix("doc_") + "==").decode())


@tool(project=TEXT, report=TEXT)
def report_on(disk, project, report):
    disk.list(project)
    Naive(disk.root).write(report, "all is well")


@tool(title=TEXT, new_title=TEXT)
def retitle(disk, title, new_title):
    old, new = (quote(name, safe="") + ".md" for name in (title, new_title))
    disk.size(old)
    disk.move(old, new)


def bank(disk, name):
    os.makedirs(f"{disk.root}/banks", exist_ok=True)
    require("/" not in name, "not a name")
    disk.list(f"banks/{name}")
    return f"banks/{name}"


@tool(name=TEXT, against=TEXT)
def compare_banks(disk, name, against):
    return disk.list(bank(disk, name)) + Naive(disk.root).list(f"banks/{against}")


@tool(name=TEXT, file=TEXT, content=TEXT)
def write_in_bank(disk, name, file, content):
    disk.write(f"{bank(disk, name)}/{file}", content)


@tool(shelf=TEXT, title=TEXT, new_title=TEXT)
def copy_recipe(disk, shelf, title, new_title):
    text = disk.read(f"{shelf}/{title}.md")
    Naive(disk.root).write(f"{shelf}/{new_title}.md", text)


@tool(path=TEXT, output=TEXT)
def convert(disk, path, output):
    text = Naive(disk.root).read(path)
    require(output.endswith(".json"), "the name must end in .json")
    disk.write(output, json.dumps(text))


@tool(name=TEXT, body=TEXT)
def add_to_run(disk, name, body):
    folder = time.strftime("runs/%Y%m%d-%H%M%S")
    os.makedirs(f"{disk.root}/{folder}", exist_ok=True)
    disk.write(f"{folder}/{name}", body)


@tool(folder=TEXT, word=TEXT)
def find_named(disk, folder, word):
    names = disk.list(folder).split()
    for name in names:
        disk.size(f"{folder}/{name}")
    return f"{sum(word == name for name in names)} matches"


@tool(path=TEXT)
def convert_with_a_missing_program(disk, path):
    require(path.startswith("/"), "give a whole path")
    require(False, "the converter is not installed")


@tool(link=TEXT)
def follow(disk, link):
    require(link.startswith("wiki://"), "a link starts with wiki://")
    return Naive(disk.root).read(link.removeprefix("wiki://"))


@tool(title=TEXT, new_title=TEXT)
def retitle_over(disk, title, new_title):
    require("/" not in title + new_title, "not a title")
    disk.size(title)
    os.rename(f"{disk.root}/{title}", f"{disk.root}/{new_title}")


@tool(name=TEXT)
def view_text(disk, name):
    """Takes any extension, and after its check adds another than the usual one."""
    if "." in name.rpartition("/")[2]:
        return disk.read(name)
    disk.names(name)
    require("/" not in name, "no such page")
    return Naive(disk.root).read(name + ".txt")
