"""What a validator cannot stop: links, races, special files, loose modes, torn writes, lost edits.

After the root is opened, the kernel is only ever given one name and the open directory that holds
it, and is told not to follow a link. So no name can lead outside, whenever it is swapped.
"""

import fcntl
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from memory_path import MemoryPath

MAX_FILE_BYTES = 4 << 20

# The validator refuses a backslash, so no command can name this file.
DRAFT = ".\\draft"


class Refusal(Exception):
    """A command was not carried out. The message is for the model, and holds no host path."""


@contextmanager
def locked(root: str) -> Iterator["Disk"]:
    """Gives one command the store to itself."""
    # A lock belongs to one opening of a file, so a fresh one keeps threads out as well.
    with closing(os.open(root, os.O_RDONLY | os.O_DIRECTORY)) as directory:
        fcntl.flock(directory, fcntl.LOCK_EX)
        yield Disk(directory)


class Disk:
    def __init__(self, root: int) -> None:
        self._root = root

    def status(self, path: MemoryPath) -> os.stat_result | None:
        """Describes the name itself, never what a link points at. None means that it is free."""
        if path.is_root:
            return os.fstat(self._root)
        with suppress(FileNotFoundError), self._directory(path.names[:-1]) as parent:
            return os.stat(path.names[-1], dir_fd=parent, follow_symlinks=False)
        return None

    def entries(self, path: MemoryPath) -> list[tuple[str, os.stat_result]]:
        """The ordinary files and directories in a directory, by name."""
        with self._directory(path.names) as directory:
            found = [
                (name, os.stat(name, dir_fd=directory, follow_symlinks=False))
                for name in sorted(os.listdir(directory))
            ]
        return [(name, status) for name, status in found if is_ordinary(status)]

    def read(self, path: MemoryPath) -> str:
        # Opening a FIFO would block. The open file is inspected, since its name can be swapped.
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
        with (
            self._directory(path.names[:-1]) as parent,
            closing(os.open(path.names[-1], flags, dir_fd=parent)) as descriptor,
        ):
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or not is_ordinary(status):
                raise Refusal(f"{path} is not a regular file with one name.")
            with open(descriptor, "rb", closefd=False) as file:
                content = file.read(MAX_FILE_BYTES + 1)
        check_size(content)
        return content.decode()

    def write(self, path: MemoryPath, text: str) -> None:
        """Leaves the old text or the new, whole, and writes through no link."""
        content = text.encode()
        check_size(content)
        self._discard_draft()  # A process that was killed may have left one.
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with open(os.open(DRAFT, flags, 0o600, dir_fd=self._root), "wb") as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
            self._move(self._root, DRAFT, path)
        except BaseException:
            self._discard_draft()
            raise

    def rename(self, old: MemoryPath, new: MemoryPath) -> None:
        with self._directory(old.names[:-1]) as parent:
            self._move(parent, old.names[-1], new)
            os.fsync(parent)

    def remove(self, path: MemoryPath) -> None:
        self._discard_draft()  # It may hold the text that is to be forgotten.
        with self._directory(path.names[:-1]) as parent:
            remove_tree(parent, path.names[-1])
            os.fsync(parent)

    def _move(self, directory: int, name: str, new: MemoryPath) -> None:
        with self._directory(new.names[:-1], make=True) as parent:
            os.rename(name, new.names[-1], src_dir_fd=directory, dst_dir_fd=parent)
            os.fsync(parent)

    def _discard_draft(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(DRAFT, dir_fd=self._root)

    @contextmanager
    def _directory(self, names: Sequence[str], *, make: bool = False) -> Iterator[int]:
        """Opens a directory one name at a time. Every operation finds its place through this."""
        with ExitStack() as opened:
            directory = self._root
            for name in names:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(name, 0o700, dir_fd=directory)
                        os.fsync(directory)
                directory = opened.enter_context(open_directory(directory, name))
            yield directory


def is_ordinary(status: os.stat_result) -> bool:
    """A file with several names may be another name of one outside."""
    return stat.S_ISDIR(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1)


def check_size(content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise Refusal(f"A file can hold at most {MAX_FILE_BYTES:,} bytes.")


def remove_tree(parent: int, name: str) -> None:
    """Removes a link itself, never what it points at."""
    if not stat.S_ISDIR(os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode):
        os.unlink(name, dir_fd=parent)
        return
    with open_directory(parent, name) as directory:
        for child in os.listdir(directory):
            remove_tree(directory, child)
    os.rmdir(name, dir_fd=parent)


def open_directory(parent: int, name: str) -> AbstractContextManager[int]:
    return closing(os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent))


@contextmanager
def closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)
