"""From a tool's options to a `pathwarden serve` command that is known to start."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypedDict

StrPath = str | os.PathLike[str]

_PATHS = ("root", "sqlite", "audit")
_SWITCHES = ("read_only", "overwrite")
DEFINITION_FIELDS = ("allowed_callers", "defer_loading", "input_examples", "strict")
_NO_FLAGS = ("program", "timeout", *DEFINITION_FIELDS)

_URL_VARIABLE = "PATHWARDEN_POSTGRES_URL"
_DEFAULT_TIMEOUT = 60.0
# `poll` takes no more than 31 bits of milliseconds.
_LONGEST_TIMEOUT = 2_000_000.0


class PathwardenError(RuntimeError):
    """The program was not found, or would not start with the given options."""


class Options(TypedDict, total=False):
    """The flags of `pathwarden serve`, how to run it, and fields of the tool's definition."""

    program: StrPath | None
    """Where `pathwarden` is."""
    timeout: float | None
    """Seconds that a call may wait to be sent, and then for its reply. A minute by default."""
    sqlite: StrPath | None
    postgres: str | None
    """A URL. It reaches the program by the environment, so it may hold a password."""
    tenant: str
    max_store_bytes: int | None
    max_files: int | None
    max_file_bytes: int | None
    read_only: bool
    overwrite: bool
    secrets: Literal["refuse", "redact", "allow"] | None
    audit: StrPath | None
    rules: Literal["portable", "unix"] | None
    allowed_callers: Iterable[str] | None
    defer_loading: bool | None
    input_examples: Iterable[Mapping[str, object]] | None
    strict: bool | None


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    timeout: float
    postgres: str | None = field(repr=False)

    def environment(self) -> dict[str, str] | None:
        """Other users of a machine can read a command line, but not an environment."""
        return None if self.postgres is None else {**os.environ, _URL_VARIABLE: self.postgres}


def serve_command(root: StrPath | None, options: Options) -> Command:
    """Runs the command once with no input, so that the application hears of a mistake in it.

    Later, the tool runner would hand the error to the model instead.
    """
    # A misspelt `tenant` would otherwise put every user in one store.
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    # So would a user id that turned out to be None.
    if not isinstance(options.get("tenant", ""), str):
        raise TypeError("tenant must be a string. Leave it out for a store without tenants.")
    arguments = [_find_program(options.get("program")), "serve"]
    for name, value in {"root": root, **options}.items():
        if name not in _NO_FLAGS and value is not None:
            arguments += _flag(name, value)
    command = Command(arguments, _timeout(options.get("timeout")), options.get("postgres"))
    _try_out(command)
    return command


def _try_out(command: Command) -> None:
    program = command.arguments[0]
    try:
        trial = subprocess.run(
            command.arguments,
            env=command.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=command.timeout,
            check=False,
        )
    except OSError as error:
        raise PathwardenError(f"cannot run {program}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        message = f"{program} did not open the store within {command.timeout:g} s"
        raise PathwardenError(message) from error
    if trial.returncode != 0:
        message = trial.stderr.decode(errors="replace").strip()
        raise PathwardenError(message or f"{program} ended with status {trial.returncode}")


def _timeout(seconds: object) -> float:
    if seconds is None:
        return _DEFAULT_TIMEOUT
    if isinstance(seconds, bool) or not isinstance(seconds, (int, float)) or not seconds > 0:
        raise TypeError("timeout must be a number of seconds above 0")
    return min(seconds, _LONGEST_TIMEOUT)


def _flag(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name in _SWITCHES:
        if not isinstance(value, bool):
            raise TypeError(f"{name} must be True or False")
        return [flag] if value else []
    if name == "postgres":
        if not isinstance(value, str):
            raise TypeError("postgres must be a URL, as a string")
        return [f"{flag}=env:{_URL_VARIABLE}"]
    if name in _PATHS:
        if not isinstance(value, (str, os.PathLike)):
            raise TypeError(f"{name} must be a path")
        # As a path it would go on the command line, password and all.
        if str(value).startswith(("postgres:/", "postgresql:/")):
            raise TypeError(f"{name} must be a path. Give a database's URL as `postgres`.")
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
