"""An MCP server whose two tools read a file. Only those named in $MENDED check the path."""

import json
import os
import sys
from pathlib import Path

ROOT = Path(os.environ["PATHWARDEN_ROOT"]).resolve()
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}


def call(name, arguments):
    try:
        file = ROOT / arguments["path"]
        if name in os.environ["MENDED"]:
            file.resolve().relative_to(ROOT)
        return {"content": [{"type": "text", "text": file.read_text()}]}
    except (OSError, ValueError, KeyError):
        return {"isError": True, "content": [{"type": "text", "text": "failed"}]}


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] == "initialize":
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}}
    elif request["method"] == "tools/list":
        tools = [{"name": name, "inputSchema": SCHEMA} for name in ("a_read", "b_read")]
        reply = {"result": {"tools": tools}}
    elif request["method"] == "tools/call":
        reply = {"result": call(request["params"]["name"], request["params"]["arguments"])}
    else:
        reply = {"error": {"code": -32601, "message": "no such method"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
