"""Resources that no template describes, and completions. A manner of the server picks each."""

import base64
import os
from urllib.parse import unquote

import indexes
from disks import Naive, Sound


def listing(uris):
    return {"resources": [{"uri": uri, "name": "a file"} for uri in uris]}


def contents(text):
    return {"contents": [{"uri": "file:", "text": text}]}


def names(disk, ending=""):
    return [name for name in disk.list("").split("\n") if "." in name and name.endswith(ending)]


def read_file_uri(disk, uri, **_):
    if not uri.startswith("file:///"):
        raise ValueError("unknown scheme")
    return contents(disk.read(unquote(uri.removeprefix("file://"))))


def read_log(disk, uri, **_):
    if not (uri.startswith("logs://all/") and uri.endswith(".log")):
        raise ValueError("unknown resource")
    return contents(disk.read(uri.removeprefix("logs://all/")))


def read_by_id(disk, uri, **_):
    return contents(disk.read(base64.urlsafe_b64decode(uri.removeprefix("doc://")).decode()))


def list_ids(disk, **_):
    return listing("doc://" + base64.urlsafe_b64encode(it.encode()).decode() for it in names(disk))


def list_through_links(disk, **_):
    walk = os.walk(disk.root, followlinks=True)
    return listing(f"file://{folder}/{name}" for folder, _, files in walk for name in files)


def read_settings(disk, uri, **_):
    if uri != "app://settings":
        raise ValueError("unknown resource")
    return contents(disk.read("settings.json"))


def read_between(start, end, folder=""):
    def read(disk, uri, **_):
        if not (uri.startswith(start) and uri.endswith(end)):
            raise ValueError("unknown resource")
        return contents(disk.read(folder + uri.removeprefix(start).removesuffix(end)))

    return read


def list_pages(disk, **_):
    found = disk.list("pages").split() if os.path.lexists(disk.root + "/pages") else []
    return listing(f"wiki://page/{name}/text" for name in found)


def list_two_forms(disk, **_):
    return listing(start + name for name in names(disk) for start in ("d://", "d://raw/"))


def read_two_forms(disk, uri, **_):
    is_raw = uri.startswith("d://raw/")
    return read_between("d://raw/" if is_raw else "d://", "")(
        disk if is_raw else Sound(disk.root), uri
    )


def complete(disk, argument, **_):
    folder, _, start = argument["value"].rpartition("/")
    found = [name for name in Naive(disk.root).list(folder).split() if name.startswith(start)]
    return {"completion": {"values": found}}


LIST, READ = "resources/list", "resources/read"
MANNERS = indexes.MANNERS | {
    "unlisted-files": {READ: read_file_uri},
    "listed-logs": {
        LIST: lambda disk, **_: listing("logs://all/" + name for name in names(disk, ".log")),
        READ: read_log,
    },
    "listed-pages": {LIST: list_pages, READ: read_between("wiki://page/", "/text", "pages/")},
    "listed-twice": {LIST: list_two_forms, READ: read_two_forms},
    "listed-once": {
        LIST: lambda _, **__: listing(["guide://en/start.md"]),
        READ: read_between("guide://en/", ""),
    },
    "listed-ids": {LIST: list_ids, READ: read_by_id},
    "listing-follows-links": {LIST: list_through_links, READ: read_file_uri},
    "settings": {LIST: lambda _, **__: listing(["app://settings"]), READ: read_settings},
    "completes-nothing": {
        "completion/complete": lambda disk, **_: {"completion": {"values": names(disk, ".none")}}
    },
    "completes": {"completion/complete": complete},
}


def handler(method, manners):
    return next((MANNERS[it].get(method) for it in manners if it in MANNERS), None)
