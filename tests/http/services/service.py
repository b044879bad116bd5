"""A service with a route for each place where a path can go. Usage: service.py ROOT PORT WORD...

With the word `sound` it checks every path, and otherwise none. The other words are its manners.
"""

import contextlib
import gzip
import json
import os
import socket
import sys
import threading
import time
from email.parser import BytesParser
from email.policy import HTTP
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

ROOT, PORT, WORDS = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
KEY, SESSION, TOKEN = "key-4d1f09b7", "session-77c0a3e5", "token-5be2816c"
DESCRIPTION = """
openapi: 3.0.3
paths:
  /health: {get: {}}
  /download:
    get:
      parameters: [{name: name, in: query, required: true, schema: {type: string}}]
  /save:
    post:
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Note"}}
  /remind:
    get:
      parameters: [{name: topic, in: query, required: true, schema: {type: string}}]
  /upload:
    post:
      requestBody:
        content:
          multipart/form-data: {schema: {properties: {file: {type: string, format: binary}}}}
components:
  schemas:
    Note: {required: [name, text], properties: {name: {type: string}, text: {type: string}}}
"""


def place(name, is_checked=False):
    path = os.path.join(ROOT, name)
    if ("sound" in WORDS or is_checked) and not os.path.normpath(path).startswith(ROOT + "/"):
        raise PermissionError
    return os.path.normpath(path)


def read(name):
    with open(place(name), "rb") as file:
        return file.read()


def write(name, content, is_checked=False):
    with open(place(name, is_checked), "wb") as file:
        file.write(content)


def write_later(name, content, delay=0.03):
    time.sleep(delay)
    with contextlib.suppress(OSError, ValueError):
        write(name, content)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        if "packed" in WORDS:
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Transfer-Encoding", "chunked")
            packed = gzip.compress(body)
            body = b"".join(b"%x\r\n%s\r\n" % (len(c), c) for c in (packed[:9], packed[9:], b""))
        else:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        # With no warning, as when a connection has been idle for too long.
        self.close_connection = "hangs-up" in WORDS

    def is_admitted(self):
        cookies = SimpleCookie(self.headers["Cookie"])
        return "login" not in WORDS or (
            self.headers["X-Key"] == KEY
            and self.headers["Authorization"] == f"Bearer {TOKEN}"
            and getattr(cookies.get("id"), "value", None) == SESSION
        )

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route, _, query = self.path.partition("?")
        if route == "/login":
            token = json.dumps({"token": TOKEN}).encode()
            status = 200 if json.loads(body)["user"] == "ann" else 403
            return self.reply(status, token, [("Set-Cookie", f"id={SESSION}; HttpOnly")])
        if not self.is_admitted():
            return self.reply(401)
        if ".." in self.path and "endless" in WORDS:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                self.wfile.write(b"more")
                time.sleep(0.05)
        if ".." in self.path and "dies" in WORDS:
            os._exit(3)
        if route.startswith("/assets/") and "forbids" in WORDS:
            return self.reply(403)
        if route.startswith("/assets/") and "redirects" in WORDS:
            return self.reply(302, headers=[("Location", "/enter")])
        if route == "/moved":
            return self.reply(302, headers=[("Location", f"/download?{query}")])
        try:
            content = self.route(route, parse_qs(query), body) or b""
        except (OSError, ValueError, KeyError):
            return self.reply(404)
        # A careless service repeats what it was sent.
        echo = str(self.headers).encode() if "login" in WORDS else b""
        return self.reply(200, content + echo)

    def route(self, route, query, body):
        match self.command, route:
            case "GET", "/" if "linked" in WORDS:
                others = "".join(f'<a href="/a{number}/"></a>' for number in range(20))
                own = '<a href="/download?name=a.txt"></a><img src="assets/logo.png">'
                return (others + own).encode()
            case "GET", "/enter":
                return b'<form><input type="password"></form>'
            case "GET", "/openapi.yaml" if "described" in WORDS:
                return DESCRIPTION.encode()
            case "GET", "/health":
                return b"well"
            case "GET", "/remind":
                topic = query["topic"][0]
                if "reminds" in WORDS:
                    threading.Thread(target=write_later, args=(topic, b"due", 0.6)).start()
                return f"Noted {topic}".encode()
            case "GET", "/download":
                return read(query["name"][0])
            case "GET", "/header":
                return read(self.headers["X-File"] or "")
            case "GET", "/cookie":
                return read(unquote((self.headers["Cookie"] or "").partition("file=")[2]))
            case "POST", "/save":
                note = json.loads(body)
                return write(str(note["name"]), str(note["text"]).encode())
            case "POST", "/later":
                name = parse_qs(body.decode())["name"][0]
                return threading.Thread(target=write_later, args=(name, b"late")).start()
            case "POST", "/upload":
                head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
                [part] = BytesParser(policy=HTTP).parsebytes(head + body).iter_parts()
                names = [v for k, v in part.get_params(header="Content-Disposition") if "file" in k]
                # It checks `filename`, and prefers `filename*`.
                is_extended = b"filename*=" in body
                name = unquote(body.split(b"''")[1].split()[0]) if is_extended else names[0]
                return write(name, part.get_payload(decode=True), is_checked=not is_extended)
            case _ if route.startswith("/assets/") and "linked" in WORDS:
                return self.files(unquote(route.removeprefix("/assets/")), body)
        raise KeyError

    def files(self, name, body):
        match self.command:
            case "GET":
                return read(name)
            case "PUT":
                return write(name, body)
            case "DELETE":
                return os.remove(place(name))
            case "MOVE":
                target = unquote(self.headers["Destination"].partition("/assets/")[2])
                return os.rename(place(name, is_checked=True), place(target))
        raise KeyError

    do_GET = do_PUT = do_POST = do_DELETE = do_MOVE = serve


if "ignores" in WORDS:
    Handler.do_PROPFIND = Handler.do_COPY = lambda self: None


class Server(ThreadingHTTPServer):
    def server_bind(self):
        # The usual one asks a name server who it is.
        self.socket.bind(self.server_address)


if "calls" in WORDS:
    with contextlib.suppress(OSError):
        socket.create_connection(("127.0.0.1", int(os.environ["CALL_PORT"]))).close()
address = "0.0.0.0" if "everywhere" in WORDS else "127.0.0.1"
Server((address, 0 if "elsewhere" in WORDS else PORT), Handler).serve_forever()
