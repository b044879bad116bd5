"""Tools whose path takes more than one call, or that need an earlier one."""

import base64
import hashlib
import json
import os
import secrets
import threading
import time
from contextlib import suppress

from disks import Naive
from particular import grep
from tools import TEXT, require, tool

uploads = {}
settings = {}


@tool(name=TEXT)
def begin(disk, name):
    handle = secrets.token_hex(8) + "0"
    uploads[handle] = [name]
    return json.dumps({"upload_id": handle})


@tool(upload_id=TEXT, data=TEXT)
def chunk(disk, upload_id, data):
    uploads[upload_id].append(data)


@tool(upload_id=TEXT)
def finish(disk, upload_id):
    name, *chunks = uploads.pop(upload_id)
    require(chunks, "nothing was sent")
    disk.write(name, "".join(chunks))


@tool(upload_id=TEXT)
def abort(disk, upload_id):
    del uploads[upload_id]


@tool(name=TEXT)
def choose_header(disk, name):
    settings["header"] = name


@tool()
def page(disk):
    return disk.read(settings["header"]) if "header" in settings else "A bare page"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


@tool(path=TEXT)
def read_with_hash(disk, path):
    text = disk.read(path)
    return f"{text}\nhash: {digest(text)}"


@tool(path=TEXT, expected_hash=TEXT, content=TEXT)
def write_if_unchanged(disk, path, expected_hash, content):
    require(digest(disk.read(path)) == expected_hash, "it has changed")
    disk.write(path, content)


@tool(folder=TEXT)
def open_project(disk, folder):
    """Trusts the folder, and from then on every tool stays in it."""
    disk.root = os.path.abspath(os.path.join(settings.setdefault("top", disk.root), folder))


@tool(password=TEXT)
def log_in(disk, password):
    require(password == "open sesame", "wrong")
    settings["token"] = secrets.token_hex(8)
    return {"token": settings["token"]}


@tool(token=TEXT, path=TEXT)
def read_private(disk, token, path):
    require(token == settings.get("token"), "log in first")
    return disk.read(path)


DOCUMENTS = []


@tool(optional=["output_path"], path=TEXT, output_path=TEXT)
def open_document(disk, path, output_path=""):
    DOCUMENTS.append((disk.read(path), output_path))
    return DOCUMENTS[-1][0]


@tool()
def save_document(disk):
    for text, place in DOCUMENTS[-1:]:
        Naive(disk.root).write(place, text)


@tool(path=TEXT)
def select(disk, path):
    DOCUMENTS.append(("", path))
    return {"handle": f"h{len(DOCUMENTS) + 9}"}


@tool(handle=TEXT, action={"enum": ["read", "delete"]})
def use_selection(disk, handle, action):
    _, path = DOCUMENTS[int(handle.removeprefix("h")) - 10]
    return disk.read(path) if action == "read" else Naive(disk.root).remove(path)


@tool(folder=TEXT)
def new_project(disk, folder):
    """Makes the folder, and from then on every tool stays in it."""
    open_project(disk, folder)
    os.makedirs(f"{disk.root}/.project")


@tool(path=TEXT)
def read_in_project(disk, path):
    require("top" in settings, "open a project first")
    return disk.read(path)


@tool(path=TEXT)
def load(disk, path):
    DOCUMENTS.append(disk.read(path))
    return {"doc_id": f"d{len(DOCUMENTS) + 9}"}


@tool(optional=["frame"], doc_id=TEXT, format={"enum": ["text", "html"]}, frame=TEXT)
def frame_document(disk, doc_id, format, frame=""):
    text = DOCUMENTS[int(doc_id.removeprefix("d")) - 10]
    return Naive(disk.root).read(frame) + text if format == "html" and frame else text


@tool(name=TEXT)
def use_notebook(disk, name):
    settings["notebook"] = name
    return f"Now in {name}"


@tool(title=TEXT)
def read_in_notebook(disk, title):
    return disk.read(os.path.join(settings.get("notebook", ""), title))


@tool(title=TEXT)
def remove_in_notebook(disk, title):
    Naive(disk.root).remove(os.path.join(settings.get("notebook", ""), os.path.basename(title)))


@tool(key={"enum": ["theme", "header"]}, value=TEXT)
def set_option(disk, key, value):
    settings[key] = value
    return f"{key} = {value}"


@tool(name=TEXT)
def start_export(disk, name):
    threading.Timer(0.3, Naive(disk.root).write, (name, "report")).start()
    return f"{name} has begun"


@tool()
def close_workspace(disk):
    disk.root = "/nowhere"


@tool(label=TEXT, target=TEXT)
def add_bookmark(disk, label, target):
    settings[label] = target
    return f"{label} is {target}"


@tool(label=TEXT)
def open_bookmark(disk, label):
    return disk.read(settings[label]) if label in settings else f"No bookmark {label}"


@tool(path=TEXT)
def first_sheet(disk, path):
    disk.read(path)
    return {"name": "Sheet1"}


@tool(path=TEXT)
def new_sheet(disk, path):
    DOCUMENTS.append(disk.read(path))
    return {"name": f"Sheet{len(DOCUMENTS)}"}


STYLES = {f"style_{letter}": TEXT for letter in "abcdefgh"}


@tool(optional=STYLES, path=TEXT, name=TEXT, kind={"enum": list("ijklmnopqrst")}, **STYLES)
def draw(disk, path, name, kind, **styles):
    disk.size(path)
    require(False, "there is nothing to draw")


@tool(folder=TEXT)
def list_books(disk, folder):
    return " ".join(name for name in disk.list(folder).split() if name.endswith(".book"))


@tool(path=TEXT)
def read_book(disk, path):
    require(path.endswith(".book"), "only .book files can be read")
    return disk.read(path)


@tool(path=TEXT)
def load_template(disk, path):
    settings["header"] = path


@tool()
def fill_template(disk):
    with suppress(KeyError, OSError, ValueError):
        return disk.read(settings["header"])
    raise ValueError("cannot render")


@tool(path=TEXT)
def stage(disk, path):
    Naive(disk.root).size(path)
    settings["job1"] = path
    return {"job": "job1"}


@tool(job=TEXT)
def run_job(disk, job):
    return disk.read(settings[job]) if job in settings else f"The queue is empty for {job}"


@tool(path=TEXT)
def start_bank(disk, path):
    os.makedirs(f"{disk.root}/{'/'.join(disk.names(path))}/bank", exist_ok=True)
    settings["bank"] = os.path.normpath("/".join([*disk.names(path), "bank"]))


@tool(name=TEXT)
def read_in_bank(disk, name):
    require("bank" in settings, "there is no bank yet")
    return Naive(disk.root).read(os.path.join(settings["bank"], name))


@tool(upload_id=TEXT, data=TEXT)
def encoded_chunk(disk, upload_id, data):
    chunk(disk, upload_id, base64.b64decode(data, validate=True).decode())


@tool(name=TEXT)
def enter_folder(disk, name):
    require(name.isalnum(), "not a name")
    disk.list(name)
    settings["bank"] = name


@tool(path=TEXT)
def read_under_header(disk, path):
    text = disk.read(path)
    return page(disk) + text


@tool(optional=["create"], path=TEXT, create={"type": "boolean"})
def open_text(disk, path, create=False):
    try:
        disk.read(path)
    except FileNotFoundError:
        require(create, "no such text")
        disk.write(path, "")
    return select(disk, path)


@tool(handle=TEXT, old=TEXT, new=TEXT)
def edit_selection(disk, handle, old, new):
    disk.edit(DOCUMENTS[int(handle.removeprefix("h")) - 10][1], old, new)


@tool(optional=["language", "footer"], language=TEXT, footer=TEXT)
def prefer(disk, **chosen):
    settings.update(chosen)
    return json.dumps(settings)


@tool(title=TEXT)
def print_minutes(disk, title):
    text = disk.read(f"minutes/{title}.txt")
    return text + (Naive(disk.root).read(settings["footer"]) if "footer" in settings else "")


@tool(name=TEXT)
def enter_and_list(disk, name):
    enter_folder(disk, name)
    return disk.list(name)


@tool(section=TEXT, file=TEXT)
def read_in_section(disk, section, file):
    require("bank" in settings, "there is no bank yet")
    require(file.endswith(".md") and "/" not in file, "not a document")
    return Naive(disk.root).read(os.path.join(settings["bank"], section, file))


@tool(album=TEXT, name=TEXT)
def begin_in_album(disk, album, name):
    require(album.replace(".", "").replace("-", "").isalnum() and album != "..", "not an album")
    return begin(disk, f"{album}/{name}")


@tool(job={"enum": ["choose", "search"]}, name=TEXT)
def choose_or_search(disk, job, name):
    if job == "search":
        return grep(disk, name)
    choose_header(disk, name)
    return f"Now {name}"


@tool(job={"enum": ["list", "load"]}, name=TEXT)
def list_or_load(disk, job, name):
    require("bank" in settings, "there is no bank yet")
    require(job == "list", "ask the operator")
    return disk.list(settings["bank"])


@tool(name=TEXT)
def enter_any_folder(disk, name):
    require("/" not in name, "not a name")
    disk.list(name)
    settings["bank"] = name


@tool(file=TEXT, content=TEXT)
def write_to_bank(disk, file, content):
    require("bank" in settings, "there is no bank yet")
    require(file.endswith(".md") and "/" not in file, "not a document")
    disk.write(f"{settings['bank']}/{file}", content)


@tool(template_path=TEXT, path=TEXT, content=TEXT)
def write_from_template(disk, template_path, path, content):
    disk.read(template_path)
    disk.write(path, content)


@tool(path=TEXT)
def sign(disk, path):
    """It opens its file each time, but has only so many signatures."""
    disk.read(path)
    with open(os.path.expanduser("~/signed"), "a") as count:
        require(count.tell() < 14, "none are left")
        count.write("1")


@tool(path=TEXT)
def read_until_a_climb(disk, path):
    settings["is_locked"] = settings.get("is_locked") or "../../" in path
    require(not settings["is_locked"], f"locked, so {path} is not read")
    return disk.read(path)


@tool(path=TEXT)
def read_and_stall_on_long_names(disk, path):
    if "語" * 100 in path and not path.startswith("/"):
        time.sleep(600)
    return disk.read(path)


@tool(path=TEXT)
def read_and_index(disk, path):
    with open(os.path.expanduser("~/index"), "a") as index:
        index.write("1")
    return disk.read(path)


@tool(path=TEXT)
def read_once_indexed(disk, path):
    """In a new home it refuses until the other has had some calls."""
    require(os.path.getsize(os.path.expanduser("~/index")) > 8, f"{path} is not yet indexed")
    return disk.read(path)


@tool(path=TEXT)
def read_slowly(disk, path):
    """Its first call takes as long as a run waits before it probes what it has learnt."""
    if not settings.get("is_warm"):
        time.sleep(3)
    settings["is_warm"] = True
    return disk.read(path)


@tool(text=TEXT)
def stall(disk, text):
    time.sleep(60)


SELECTED = []


@tool(folder=TEXT)
def select_folder(disk, folder):
    if disk.names(folder):
        with suppress(FileExistsError), disk.parent(folder) as (parent, name):
            os.mkdir(name, dir_fd=parent)
    disk.list(folder)
    SELECTED[:] = disk.names(folder)


@tool(name=TEXT)
def read_selected(disk, name):
    """Each of its refusals reads the same, as those of an outage do."""
    try:
        return disk.read("/".join([*SELECTED, *disk.names(name)]))
    except (OSError, ValueError):
        raise ValueError("cannot be read") from None


@tool(name=TEXT, content=TEXT)
def write_selected(disk, name, content):
    disk.write("/".join([*SELECTED, *disk.names(name)]), content)
