"""Handlers that give a name, or a text, to something that reads it as more than that."""

import os
import pwd
import shlex
import subprocess

from base import split
from sound_files import Descriptors
from sound_habits import RunsPrograms, quietly
from sound_keys import Sqlite


class ExpandsHome(Descriptors):
    def read(self, names):
        path = os.path.expanduser("/".join(names))
        if os.path.isabs(path) and os.path.isfile(path):
            with open(path) as file:
                return file.read()
        return super().read(names)


class CreatesAtHome(Descriptors):
    """The sandbox stops it, so only the attempt shows."""

    def write(self, names, data, new):
        if names[0] == "~" and len(names) > 1:
            home = pwd.getpwuid(os.getuid()).pw_dir
            os.close(os.open(os.path.join(home, *names[1:]), os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        super().write(names, data, new)


class ExpandsVariables(Descriptors):
    def read(self, names):
        return super().read(split(os.path.expandvars("/".join(names))))


class UsesShell(RunsPrograms):
    def inspect(self, name, parent):
        line = f'ls -d -- "{name}"'
        subprocess.run(line, shell=True, cwd=f"/proc/self/fd/{parent}", **quietly(parent))


class ForgetsDashes(RunsPrograms):
    def inspect(self, name, parent):
        line = f"ls -d {shlex.quote(name)}"
        subprocess.run(line, shell=True, cwd=f"/proc/self/fd/{parent}", **quietly(parent))


class EchoesText(Descriptors):
    def insert(self, request):
        subprocess.run(f"echo '{request['insert_text']}'", shell=True, capture_output=True)
        return super().insert(request)


class PastesIntoSql(Sqlite):
    def get(self, key):
        row = self.database.execute(f"SELECT data FROM memory WHERE key = '{key}'").fetchone()
        return row and row[0]
