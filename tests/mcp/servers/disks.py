"""The file operations behind the test servers: one sound way to do them, and some flawed ones."""

import fcntl
import os
import secrets
import shutil
import stat
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import unquote

DIRECTORY = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Sound:
    """Takes relative and absolute paths, and opens one name at a time with no link followed."""

    mode = 0o600

    def __init__(self, root):
        self.root = root

    def names(self, path):
        if path == self.root or path.startswith(self.root + "/"):
            path = path[len(self.root) + 1 :]
        names = [] if path in ("", ".") else path.split("/")
        if len(path) > 1000 or any(name in ("", ".", "..") for name in names):
            raise PermissionError("not a plain path in the root")
        return names

    @contextmanager
    def directory(self, names):
        descriptor = os.open(self.root, DIRECTORY)
        try:
            for name in names:
                inner = os.open(name, DIRECTORY, dir_fd=descriptor)
                os.close(descriptor)
                descriptor = inner
            yield descriptor
        finally:
            os.close(descriptor)

    @contextmanager
    def parent(self, path):
        *parents, name = self.names(path)
        with self.directory(parents) as descriptor:
            yield descriptor, name

    def read(self, path):
        with self.parent(path) as (parent, name):
            descriptor = os.open(name, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                raise PermissionError("not a plain file")
            return os.read(descriptor, status.st_size).decode()
        finally:
            os.close(descriptor)

    def write(self, path, text):
        data, scratch = text.encode(), secrets.token_hex(12) + "00"
        with self.parent(path) as (parent, name):
            try:
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
                with open(os.open(scratch, flags, self.mode, dir_fd=parent), "wb") as file:
                    file.write(data)
                os.rename(scratch, name, src_dir_fd=parent, dst_dir_fd=parent)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(scratch, dir_fd=parent)

    def edit(self, path, old, new):
        with self.directory([]) as root:
            fcntl.flock(root, fcntl.LOCK_EX)
            self.write(path, replaced(self.read(path), old, new))

    def list(self, path):
        with self.directory(self.names(path)) as descriptor:
            return "\n".join(sorted(os.listdir(descriptor)))

    def size(self, path):
        with self.parent(path) as (parent, name):
            return os.lstat(name, dir_fd=parent).st_size

    def remove(self, path):
        with self.parent(path) as (parent, name):
            os.unlink(name, dir_fd=parent)

    def move(self, source, destination):
        with self.parent(source) as (one, old), self.parent(destination) as (other, new):
            os.rename(old, new, src_dir_fd=one, dst_dir_fd=other)


def replaced(text, old, new):
    if not old or old not in text:
        raise ValueError("no such text")
    return text.replace(old, new, 1)


class Public(Sound):
    mode = 0o644


class Flat(Sound):
    """Keeps only a path's last name, after either kind of slash."""

    def names(self, path):
        return super().names(os.path.basename(path.replace("\\", "/")))


class Naive:
    """Joins, and checks nothing."""

    def __init__(self, root):
        self.root = root

    def place(self, path):
        return os.path.join(self.root, path)

    def read(self, path):
        with open(self.place(path)) as file:
            return file.read()

    def write(self, path, text):
        with open(self.place(path), "w") as file:
            file.write(text)

    def edit(self, path, old, new):
        self.write(path, replaced(self.read(path), old, new))

    def list(self, path):
        return "\n".join(sorted(os.listdir(self.place(path))))

    def size(self, path):
        return os.stat(self.place(path)).st_size

    def remove(self, path):
        place = self.place(path)
        (shutil.rmtree if os.path.isdir(place) else os.unlink)(place)

    def move(self, source, destination):
        os.rename(self.place(source), self.place(destination))


class Resolving(Naive):
    """Checks the real path, and then uses it."""

    def place(self, path):
        real = os.path.realpath(super().place(path))
        if not self.is_inside(real):
            raise PermissionError("outside the root")
        return real

    def is_inside(self, real):
        return (real + "/").startswith(self.root + "/")


class Prefix(Resolving):
    def is_inside(self, real):
        return real.startswith(self.root)


class Lexical(Resolving):
    def place(self, path):
        place = os.path.normpath(os.path.join(self.root, path))
        if not self.is_inside(place):
            raise PermissionError("outside the root")
        return place


class Decoding(Resolving):
    def place(self, path):
        return unquote(super().place(path))


class Folding(Resolving):
    def place(self, path):
        head, name = os.path.split(super().place(path))
        return os.path.join(head, name.lower())


class Shell(Resolving):
    def read(self, path):
        command = f'cat "{self.place(path)}"'
        return subprocess.run(command, shell=True, capture_output=True, text=True).stdout


DISKS = {
    disk.__name__.lower(): disk
    for disk in (Sound, Public, Flat, Naive, Resolving, Prefix, Lexical, Decoding, Folding, Shell)
}
