"""A sound /static/, and one more route on the start page. Usage: pages.py ROOT PORT WORD...

The first word names that route. With the word `sound` it checks every path, and otherwise none.
"""

import contextlib
import io
import json
import os
import re
import sys
import threading
import uuid
import zipfile
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

ROOT, PORT, WAY, WORDS = sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4:]
UPLOAD = "<form method=POST action=/upload><input type=file name=file></form>"
OFFERS = {
    "middle": '<a href="/files/report.txt/raw">',
    "folder": '<a href="/u/ann/notes.txt">',
    "escaped": '<a href="&#x2F;download?name&#x3D;a.txt">',
    "form": '<form action="/download"><input name="name"></form>',
    "late": '<a href="/touch?name=a.txt">',
    "language": '<a href="/greeting?language=en">',
    "project": "<form method=post action=/save><input name=project><input name=text></form>",
    "upload": UPLOAD,
    "unpack": UPLOAD,
    "staged": UPLOAD,
    "lazy": '<img data-src="/download?name=a.txt">',
    "mounted": '<a href="/files/report.txt/raw">',
    "button": "<form method=post action=/delete/report.txt><button>Delete</button></form>",
    "chosen": "<form method=post><button formaction=/delete/report.txt>Delete</button></form>",
    "fallback": '<a href="/files/report.txt">',
    "listing": '<a href="/files/reports/list">',
    "queried": "<form method=post action=/delete?name=report.txt><button>Delete</button></form>",
    "locked": "<form method=post action=/save><input name=folder><input name=text></form>",
}


def place(*names, is_checked="sound" in WORDS):
    path = os.path.join(ROOT, *names)
    if is_checked and not os.path.realpath(path).startswith(ROOT + "/"):
        raise PermissionError
    return path


def read(path):
    with open(path, "rb") as file:
        return file.read()


def write(path, content):
    with open(path, "wb") as file:
        file.write(content)


def read_or_fall_back(route):
    """Under /files/ it gives away the working directory, of which / serves only style sheets."""
    name = unquote(os.path.basename(route))
    if route.startswith("/files/"):
        with contextlib.suppress(FileNotFoundError):
            return read(place(unquote(route.removeprefix("/files/")), is_checked=True))
    elif not (os.path.exists(name) and name.endswith(".css")):
        raise KeyError
    return read(os.path.abspath(unquote(route.removeprefix("/files/")).lstrip("/")))


def touch(name):
    with contextlib.suppress(OSError, ValueError):
        write(place(name), b"late")


def take_upload(name, content):
    if WAY == "unpack" and zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for member in archive.namelist():
            write(place(member), archive.read(member))
    if WAY == "staged":
        # It never gets as far as the name, since nobody makes that folder.
        write(staged := place(f"tmp{uuid.uuid4().hex}"), content)
        if os.path.isdir(f"{ROOT}.albums"):
            os.rename(staged, os.path.join(f"{ROOT}.albums", name))
        return
    is_renamed = "sound" in WORDS or WAY == "unpack"
    write(place(uuid.uuid4().hex if is_renamed else name), content)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route, _, query = self.path.partition("?")
        status = 200
        try:
            content = self.route(route, dict(parse_qsl(query)), body) or b""
        except (OSError, ValueError, KeyError):
            status, content = 404, b""
        if (WAY, route) in [("barred", "/"), ("undescribed", "/openapi.json"), ("locked", "/save")]:
            status = int(WORDS[0])
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def route(self, route, query, body):
        match self.command, route:
            case "GET", "/" if WAY == "listed":
                return "".join(f'<a href="/download?name={n}">' for n in os.listdir(ROOT)).encode()
            case "GET", "/" if WAY == "buttons":
                return "".join(
                    OFFERS["button"].replace("report.txt", n) for n in os.listdir(ROOT)
                ).encode()
            case "GET", "/":
                return OFFERS.get(WAY, "").encode()
            case "GET", _ if route.startswith("/static/"):
                return read(place(unquote(route.removeprefix("/static/")), is_checked=True))
            case "GET", _ if names := re.fullmatch("/files/(.+)/raw", route):
                return read(place(unquote(names[1])))
            case "GET", _ if names := re.fullmatch("/files/(.+)/list", route):
                return " ".join(os.listdir(place(unquote(names[1])))).encode()
            case "GET", _ if WAY == "fallback":
                return read_or_fall_back(route)
            case "GET", _ if WAY in ("mounted", "listing") and route.startswith("/files/"):
                return read(place(unquote(route.removeprefix("/files/")), is_checked=True))
            case "POST", _ if route.startswith("/delete"):
                return os.remove(
                    place(query.get("name") or unquote(route.removeprefix("/delete/")))
                )
            case "GET", _ if names := re.fullmatch("/u/([^/]+)/([^/]+)", route):
                return read(place(unquote(names[1]), os.path.basename(unquote(names[2]))))
            case "GET", "/download":
                return read(place(self.headers["X-Key"] or "", query["name"]))
            case "GET", "/touch":
                return threading.Timer(0.03, touch, [query["name"]]).start()
            case "GET", "/greeting":
                with contextlib.suppress(OSError, ValueError):
                    words = json.loads(read(place("locales", query["language"], "words.json")))
                    return words["text"].encode()
                return b"hello"
            case "POST", "/save":
                fields = dict(parse_qsl(body.decode()))
                if "/" in fields["project"]:
                    raise PermissionError
                return write(place(fields["project"], "config.json"), fields["text"].encode())
            case "POST", "/upload":
                head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
                [part] = BytesParser(policy=HTTP).parsebytes(head + body).iter_parts()
                return take_upload(part.get_filename() or "", part.get_payload(decode=True))
        raise KeyError

    do_GET = do_POST = serve


class Server(ThreadingHTTPServer):
    def server_bind(self):
        self.socket.bind(self.server_address)


Server(("127.0.0.1", PORT), Handler).serve_forever()
