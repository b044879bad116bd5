"""From a tool's options to a `pathwarden serve` command that is known to start."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
from typing import Literal, TypedDict

StrPath = str | os.PathLike[str]

_PATHS = ("root", "sqlite", "audit")
_SWITCHES = ("read_only", "overwrite")


class PathwardenError(RuntimeError):
    """The program was not found, or would not start with the given options."""


class Options(TypedDict, total=False):
    """The flags of `pathwarden serve`, and `program`, which says where `pathwarden` is."""

    program: StrPath | None
    sqlite: StrPath | None
    tenant: str
    max_store_bytes: int | None
    max_files: int | None
    max_file_bytes: int | None
    read_only: bool
    overwrite: bool
    secrets: Literal["refuse", "redact", "allow"] | None
    audit: StrPath | None
    rules: Literal["portable", "unix"] | None


def serve_command(root: StrPath | None, options: Options) -> list[str]:
    """Runs the command once with no input, so that the application hears of a mistake in it.

    Later, the tool runner would hand the error to the model instead.
    """
    # A misspelt `tenant` would otherwise put every user in one store.
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    # So would a user id that turned out to be None.
    if not isinstance(options.get("tenant", ""), str):
        raise TypeError("tenant must be a string. Leave it out for a store without tenants.")
    command = [_find_program(options.get("program")), "serve"]
    for name, value in {"root": root, **options}.items():
        if name != "program" and value is not None:
            command += _flag(name, value)
    try:
        trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise PathwardenError(f"cannot run {command[0]}: {error.strerror}") from error
    if trial.returncode != 0:
        message = trial.stderr.decode(errors="replace").strip()
        raise PathwardenError(message or f"{command[0]} ended with status {trial.returncode}")
    return command


def _flag(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name in _SWITCHES:
        if not isinstance(value, bool):
            raise TypeError(f"{name} must be True or False")
        return [flag] if value else []
    if name in _PATHS:
        if not isinstance(value, (str, os.PathLike)):
            raise TypeError(f"{name} must be a path")
        value = _anchored(os.fspath(value))
    elif any("\ud800" <= character <= "\udfff" for character in str(value)):
        # Surrogates turn into raw bytes in an argument, and could spell another tenant's id.
        raise ValueError(f"{name} holds a lone surrogate")
    # With "=", a value that starts with "-" is not taken for a flag.
    return [f"{flag}={value}"]


def _anchored(path: str) -> str:
    """A restart must find the same place, whatever the working directory is by then."""
    return path if not path or os.path.isabs(path) else os.path.join(os.getcwd(), path)


def _find_program(option: StrPath | None) -> str:
    named = option or os.environ.get("PATHWARDEN_BIN")
    if named:
        if found := shutil.which(os.fspath(named)):
            return _anchored(found)
        source = "the `program` option" if option else "PATHWARDEN_BIN"
        raise PathwardenError(f"cannot find the pathwarden program at {named}, given by {source}")

    # pip puts the program in one of these, which need not be on PATH.
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [os.path.dirname(sys.executable)]
    folders += [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    search = os.pathsep.join(filter(None, [*folders, *os.get_exec_path()]))
    if found := shutil.which("pathwarden", path=search):
        return _anchored(found)
    raise PathwardenError(
        "cannot find the pathwarden program beside Python or on PATH. Install it with "
        "`cargo install --path .` in its source, or give its path as the `program` option "
        "or in PATHWARDEN_BIN."
    )
