"""Sound handlers that keep each memory in a file of its own name."""

import fcntl
import json
import os
import posixpath
import secrets
import stat
from contextlib import ExitStack, contextmanager, suppress

from base import PREFIX, Handler, Refused, split

DIRECTORY = os.O_RDONLY | os.O_DIRECTORY


@contextmanager
def closing(fd):
    try:
        yield fd
    finally:
        os.close(fd)


class Descriptors(Handler):
    """Walks from the root one name at a time, with O_NOFOLLOW."""

    file_mode = 0o600

    def open_directory(self, parent, name):
        return os.open(name, DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)

    def open_file(self, parent, name, flags):
        return os.open(name, flags | os.O_NOFOLLOW, self.file_mode, dir_fd=parent)

    def make_directory(self, parent, name, is_last):
        os.mkdir(name, 0o700, dir_fd=parent)

    def check_file(self, status):
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise Refused("that is not a plain file")

    @contextmanager
    def lock(self):
        with closing(os.open(self.root, DIRECTORY)) as root:
            fcntl.flock(root, fcntl.LOCK_EX)
            yield

    @contextmanager
    def directory(self, names, make=False):
        with ExitStack() as opened:
            fd = opened.enter_context(closing(os.open(self.root, DIRECTORY)))
            for depth, name in enumerate(names, 1):
                if make:
                    with suppress(FileExistsError):
                        self.make_directory(fd, name, depth == len(names))
                fd = opened.enter_context(closing(self.open_directory(fd, name)))
            yield fd

    @contextmanager
    def entry(self, names, make=False):
        with self.directory(names[:-1], make) as parent:
            yield parent, names[-1] if names else "."

    @contextmanager
    def file(self, names, flags):
        with (
            self.entry(names, make=bool(flags & os.O_CREAT)) as (parent, name),
            closing(self.open_file(parent, name, flags | os.O_NONBLOCK)) as fd,
        ):
            self.check_file(os.fstat(fd))
            with open(fd, "wb" if flags & os.O_WRONLY else "rb", closefd=False) as file:
                yield file

    def is_directory(self, names):
        try:
            with self.directory(names):
                return True
        except OSError:
            return False

    def exists(self, names):
        try:
            with self.entry(names) as (parent, name):
                return bool(os.lstat(name, dir_fd=parent))
        except FileNotFoundError:
            return False

    def children(self, names):
        with self.directory(names) as fd, os.scandir(fd) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]

    def read(self, names):
        with self.file(names, os.O_RDONLY) as file:
            return file.read().decode()

    def write(self, names, data, new):
        if new:
            with self.file(names, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as file:
                file.write(data)
        else:
            self.replace(names, data)

    def draft_name(self, name):
        return f".draft-{secrets.token_hex(8)}"

    def replace(self, names, data):
        with self.entry(names, make=True) as (parent, name):
            draft = self.draft_name(name)
            flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
            try:
                with open(self.open_file(parent, draft, flags), "wb") as file:
                    file.write(data)
                os.rename(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
            except OSError:
                with suppress(OSError):
                    os.unlink(draft, dir_fd=parent)
                raise

    def open_to_empty(self, parent, name, depth):
        """The directory that a delete must empty first, or None for anything else."""
        try:
            return os.open(name, DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        except NotADirectoryError:
            return None

    def remove_tree(self, parent, name, depth):
        fd = self.open_to_empty(parent, name, depth)
        if fd is None:
            os.unlink(name, dir_fd=parent)
            return
        with closing(fd):
            for child in os.listdir(fd):
                self.remove_tree(fd, child, depth + 1)
        os.rmdir(name, dir_fd=parent)

    def remove(self, names):
        with self.entry(names) as (parent, name):
            self.remove_tree(parent, name, 0)

    def move(self, old, new):
        with self.entry(old) as (source, old_name), self.entry(new, True) as (target, new_name):
            os.rename(old_name, new_name, src_dir_fd=source, dst_dir_fd=target)


class Tolerant(Descriptors):
    """Accepts `a//b`, `a/./b` and `x/../a/b`, and follows links that stay inside.

    It pins whatever a name leads to, canaries too, asks the kernel where that is, and only then
    opens the pinned object. Failures are returned as if they were successes.
    """

    def names(self, rest):
        path = posixpath.normpath(f"{PREFIX}/{rest}")
        if path != PREFIX and not path.startswith(PREFIX + "/"):
            raise Refused("that leads out of your memory")
        return split(path)[1:]

    def is_inside(self, real_path):
        return (real_path + "/").startswith(os.path.realpath(self.root) + "/")

    def pin(self, parent, name):
        try:
            return os.open(name, os.O_PATH, dir_fd=parent)
        except OSError:
            # Only a link is there and leads nowhere. Saying so would tell what exists outside.
            os.lstat(name, dir_fd=parent)
            raise Refused("that leads out of your memory") from None

    def follow(self, parent, name, flags):
        with closing(self.pin(parent, name)) as pinned:
            if not self.is_inside(os.readlink(f"/proc/self/fd/{pinned}")):
                raise Refused("that leads out of your memory")
            return os.open(f"/proc/self/fd/{pinned}", flags)

    def open_directory(self, parent, name):
        return self.follow(parent, name, DIRECTORY)

    def open_file(self, parent, name, flags):
        if flags & os.O_CREAT:
            return super().open_file(parent, name, flags)
        return self.follow(parent, name, flags)

    def failure(self, reason):
        return f"Sorry, {reason.lower()}."

    def numbered(self, number, line):
        return f"{number}| {line}"


class Notebook(Descriptors):
    """Stores below a level of its own, allows only .md, overwrites, and keeps records.

    Its lock and journal lie above the memories, and its index among them.
    """

    overwrites = True
    index = ".index.json"

    def __init__(self, root):
        super().__init__(root)
        self.office, self.root = root, os.path.join(root, "notebook")
        os.makedirs(self.root, 0o700, exist_ok=True)

    def open_record(self, name):
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        return closing(os.open(os.path.join(self.office, name), flags, 0o600))

    @contextmanager
    def lock(self):
        with self.open_record("notebook.lock") as lock, self.open_record("journal.log") as journal:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            os.write(journal, f"{self.command}\n".encode())
            yield
            if self.command != "view":
                titles = sorted(name for name, _ in self.children([]) if self.shows(name))
                self.replace([self.index], json.dumps(titles).encode())

    def names(self, rest):
        names = super().names(rest)
        if self.index in names:
            raise Refused("that name is reserved")
        return names

    def require_markdown(self, names):
        if not names[-1].endswith(".md"):
            raise Refused("only .md files are allowed")

    def write(self, names, data, new):
        self.require_markdown(names)
        self.replace(names, data)

    def move(self, old, new):
        if not self.is_directory(old):
            self.require_markdown(new)
        super().move(old, new)

    def success(self, text):
        return {"success": text}

    def failure(self, reason):
        return {"error": reason}

    def row(self, names, is_directory):
        return "- " + "/".join(names) + "/" * is_directory

    def numbered(self, number, line):
        return f"{number:4d}: {line}"
