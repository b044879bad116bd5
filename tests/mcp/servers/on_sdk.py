"""A server on the official Python SDK, in either major version. Usage: on_sdk.py ROOT DISK"""

import sys
from urllib.parse import unquote

from disks import DISKS

try:
    from mcp.server import MCPServer as Server

    # This version decodes a template's variables itself.
    decode = str
except ImportError:
    from mcp.server.fastmcp import FastMCP as Server

    decode = unquote

disk = DISKS[sys.argv[2]](sys.argv[1])
server = Server("files", log_level="CRITICAL")


@server.tool()
def read(paths: list[str], separator: str | None = None) -> str:
    return (separator or "\n").join(disk.read(path) for path in paths)


@server.tool()
def write(path: str, content: str) -> str:
    disk.write(path, content)
    return "done"


@server.resource("note://all/{name}")
def note(name: str) -> str:
    return disk.read(decode(name))


server.run()
