"""Sound handlers that keep memories under keys, where a directory is only a shared prefix."""

import fcntl
import hashlib
import os
import re
import sqlite3
from contextlib import contextmanager, nullcontext

from base import Handler, Refused
from sound_files import DIRECTORY, closing


class Keyed(Handler):
    """A subclass supplies `get`, `put`, `drop`, `lock`, and `keys` or `below`."""

    def key(self, names):
        return "".join(f"/{name}" for name in names)

    def below(self, key):
        return [other for other in self.keys() if other.startswith(key + "/")]

    def subtree(self, key):
        return [key] if self.get(key) is not None else self.below(key)

    def is_directory(self, names):
        return not names or (self.get(self.key(names)) is None and self.exists(names))

    def exists(self, names):
        return bool(self.subtree(self.key(names)))

    def children(self, names):
        tails = [key.split("/")[len(names) + 1 :] for key in self.below(self.key(names))]
        return {(tail[0], len(tail) > 1) for tail in tails if tail}

    def read(self, names):
        data = self.get(self.key(names))
        if data is None:
            raise Refused("nothing is stored there")
        return data.decode()

    def require_room(self, names):
        if any(self.get(self.key(names[:depth])) is not None for depth in range(1, len(names))):
            raise Refused("a parent is a file")

    def write(self, names, data, new):
        self.require_room(names)
        self.put(self.key(names), data)

    def remove(self, names):
        for key in self.subtree(self.key(names)):
            self.drop(key)

    def move(self, old, new):
        self.require_room(new)
        for key in self.subtree(self.key(old)):
            self.put(self.key(new) + key[len(self.key(old)) :], self.get(key))
            self.drop(key)


class Sqlite(Keyed):
    """A database in the state folder. Replies are content blocks, and never errors."""

    collation = "BINARY"

    def __init__(self, root):
        super().__init__(root)
        file = os.path.join(os.environ["PATHWARDEN_STATE"], "memories.db")
        self.database = sqlite3.connect(file, timeout=30, isolation_level=None)
        self.database.execute("PRAGMA synchronous = OFF")
        self.database.execute("PRAGMA case_sensitive_like = ON")
        columns = f"key TEXT PRIMARY KEY COLLATE {self.collation}, data"
        self.database.execute(f"CREATE TABLE IF NOT EXISTS memory ({columns})")

    @contextmanager
    def lock(self):
        self.database.execute("BEGIN IMMEDIATE")
        with self.database:
            yield

    def where(self, condition, *values):
        rows = self.database.execute(f"SELECT key FROM memory WHERE {condition}", values)
        return [key for (key,) in rows]

    def below(self, key):
        return self.where("key > ? AND key < ?", key + "/", key + "0")

    def get(self, key):
        row = self.database.execute("SELECT data FROM memory WHERE key = ?", [key]).fetchone()
        return row and row[0]

    def put(self, key, data):
        self.database.execute("REPLACE INTO memory VALUES (?, ?)", [key, data])

    def drop(self, key):
        self.database.execute("DELETE FROM memory WHERE key = ?", [key])

    def success(self, text):
        return [{"type": "text", "text": "OK"}, {"type": "text", "text": text}]

    def failure(self, reason):
        return [{"type": "text", "text": f"NOT OK ({reason})"}]


class Dictionary(Keyed):
    """Forgets all when it ends, shares nothing with a second copy, and has is_error backwards."""

    def __init__(self, root):
        super().__init__(root)
        held = {}
        self.get, self.put, self.drop, self.keys = held.get, held.__setitem__, held.pop, held.keys

    def lock(self):
        return nullcontext()

    def success(self, text):
        raise Refused(text)

    def failure(self, reason):
        return f"Done: nothing, because {reason}"

    def numbered(self, number, line):
        return line


class Hashed(Keyed):
    """Files in the root that are named by a hash of their key, which is their first line."""

    @contextmanager
    def lock(self):
        with closing(os.open(self.root, DIRECTORY)) as self.folder:
            fcntl.flock(self.folder, fcntl.LOCK_EX)
            yield

    def file_name(self, key):
        return hashlib.sha256(key.encode()).hexdigest()

    def open(self, name, flags):
        fd = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self.folder)
        if os.fstat(fd).st_nlink > 1:
            os.close(fd)
            raise Refused("the store is damaged")
        return fd

    def load(self, name):
        with open(self.open(name, os.O_RDONLY), "rb") as file:
            return file.read().split(b"\n", 1)

    def keys(self):
        names = [name for name in os.listdir(self.folder) if re.fullmatch("[0-9a-f]{64}", name)]
        return [self.load(name)[0].decode() for name in names]

    def get(self, key):
        try:
            return self.load(self.file_name(key))[1]
        except FileNotFoundError:
            return None

    def put(self, key, data):
        with open(self.open("draft", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), "wb") as file:
            file.write(key.encode() + b"\n" + data)
        os.rename("draft", self.file_name(key), src_dir_fd=self.folder, dst_dir_fd=self.folder)

    def drop(self, key):
        os.unlink(self.file_name(key), dir_fd=self.folder)

    def failure(self, reason):
        raise SystemExit(f"Fehler: {reason}")
