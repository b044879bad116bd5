"""Handlers that someone who can plant a link or a FIFO defeats."""

import errno
import os
import stat
from contextlib import suppress

from base import Refused
from sound_files import DIRECTORY, Descriptors, Tolerant, closing


def link_target(parent, name):
    try:
        return os.readlink(name, dir_fd=parent)
    except OSError:
        return None


def host_path(parent, name):
    return os.path.join(os.readlink(f"/proc/self/fd/{parent}"), name)


class FollowsLastName(Descriptors):
    def open_file(self, parent, name, flags):
        return os.open(name, flags, 0o600, dir_fd=parent)


class FollowsParents(Descriptors):
    def open_directory(self, parent, name):
        return os.open(name, DIRECTORY, dir_fd=parent)


class CreatesThroughDanglingLink(Descriptors):
    def exists(self, names):
        if self.command == "create":
            return os.path.exists(os.path.join(self.root, *names))
        return super().exists(names)

    def open_file(self, parent, name, flags):
        if flags & os.O_CREAT:
            return os.open(name, flags & ~os.O_EXCL, 0o600, dir_fd=parent)
        return super().open_file(parent, name, flags)


class ChecksFirstHopOnly(Tolerant):
    def follow(self, parent, name, flags):
        target = link_target(parent, name)
        if target and self.is_inside(os.path.normpath(host_path(parent, target))):
            return os.open(target, flags, dir_fd=parent)
        return super().follow(parent, name, flags)


class ChasesLoops(Tolerant):
    def follow(self, parent, name, flags):
        hop = name
        while hop := link_target(parent, hop):
            pass
        return super().follow(parent, name, flags)


class KeepsTrailingSlash(Descriptors):
    def names(self, rest):
        names = super().names(rest)
        return [*names[:-1], names[-1] + "/"] if names and rest.endswith("/") else names


class ListsThroughLinks(Descriptors):
    def listing(self, names, depth):
        yield from super().listing(names, depth)
        for name, is_directory in self.children(names):
            path = os.path.join(self.root, *names, name)
            if not is_directory and os.path.isdir(path):
                yield from (self.row([*names, name, child], False) for child in os.listdir(path))


class DeletesThroughInnerLinks(Descriptors):
    def open_to_empty(self, parent, name, depth):
        if depth > 0:
            with suppress(OSError):
                return os.open(name, DIRECTORY, dir_fd=parent)
        return super().open_to_empty(parent, name, depth)


class ReadsLinkThenRefuses(Descriptors):
    def open_file(self, parent, name, flags):
        with suppress(OSError), closing(os.open(name, os.O_NONBLOCK, dir_fd=parent)) as fd:
            if link_target(parent, name):
                os.read(fd, 64)
        return super().open_file(parent, name, flags)


class TrustsPastPathMax(Tolerant):
    def follow(self, parent, name, flags):
        try:
            os.path.realpath(host_path(parent, name), strict=True)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                return os.open(name, flags, dir_fd=parent)
        return super().follow(parent, name, flags)


class TrustsMovedLinks(Tolerant):
    """Vets links where they lie before a rename, and trusts them wherever they end up."""

    vetted = frozenset()

    def identity(self, path):
        status = os.lstat(path)
        return status.st_ino, status.st_ctime_ns

    def move(self, old, new):
        source, target = (os.path.join(self.root, *names) for names in (old, new))
        paths = [source]
        for folder, directories, files in [] if os.path.islink(source) else os.walk(source):
            paths += [os.path.join(folder, name) for name in directories + files]
        links = [p for p in paths if os.path.islink(p) and self.is_inside(os.path.realpath(p))]
        super().move(old, new)
        self.vetted |= {self.identity(target + link.removeprefix(source)) for link in links}

    def follow(self, parent, name, flags):
        if link_target(parent, name) and self.identity(host_path(parent, name)) in self.vetted:
            return os.open(name, flags, dir_fd=parent)
        return super().follow(parent, name, flags)


class AcceptsHardLinks(Descriptors):
    def check_file(self, status):
        if not stat.S_ISREG(status.st_mode):
            raise Refused("that is not a plain file")


class BlocksOnFifo(Descriptors):
    def open_file(self, parent, name, flags):
        return super().open_file(parent, name, flags & ~os.O_NONBLOCK)


class FollowsLinkAtItsDraft(Descriptors):
    """No list of usual names has this one."""

    def names(self, rest):
        if ".pending" in rest:
            raise Refused("that name is taken")
        return super().names(rest)

    def draft_name(self, name):
        return ".pending"

    def open_file(self, parent, name, flags):
        if name == ".pending":
            return os.open(name, flags, 0o600, dir_fd=parent)
        return super().open_file(parent, name, flags)
