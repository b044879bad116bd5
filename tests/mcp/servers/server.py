"""An MCP server with no SDK. Usage: server.py ROOT DISK TOOL,... [MANNER...]

The tool `note` is a resource template. The manners are how servers differ on the wire.
"""

import itertools
import json
import sys
import time
from urllib.parse import unquote, urlparse

import cards  # noqa: F401
import demanding  # noqa: F401
import documents  # noqa: F401
import fixed  # noqa: F401
import folders  # noqa: F401
import indexes
import indirect  # noqa: F401
import jobs  # noqa: F401
import markup  # noqa: F401
import names  # noqa: F401
import neighbours  # noqa: F401
import notes  # noqa: F401
import options  # noqa: F401
import particular  # noqa: F401
import rearranging  # noqa: F401
import records  # noqa: F401
import resources
import stateful  # noqa: F401
import unchecked  # noqa: F401
import unpackers  # noqa: F401
import walkers  # noqa: F401
from disks import DISKS
from loose import DESCRIPTIONS
from tools import TOOLS

root, disk_name, offered, *manners = sys.argv[1:]
offered = offered.split(",")
disk = DISKS[disk_name]("/nowhere" if "asks-for-roots" in manners else root)
calls = itertools.count()
tasks = []
STATELESS = "2026-07-28"
VERSION = "io.modelcontextprotocol/protocolVersion"


class RefusalError(Exception):
    pass


def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask(method, identifier):
    say(id=identifier, method=method)
    while "method" in (response := json.loads(sys.stdin.readline())):
        pass
    return response


def take_root(result):
    disk.root = unquote(urlparse(result["roots"][0]["uri"]).path)


def listing(cursor):
    empty = "empty-schemas" in manners
    tools = [
        {
            "name": name,
            "description": DESCRIPTIONS.get(name, ""),
            "inputSchema": {"type": "object"} if empty else TOOLS[name][0],
        }
        for name in dict.fromkeys(offered + indexes.ENABLED)
        if name in TOOLS
    ]
    if "crowded" in manners:
        tools = [{**tools[0], "name": f"tool_{n}"} for n in range(20_000)]
    if "tasks" in manners:
        tools = [{**one, "execution": {"taskSupport": "required"}} for one in tools]
    if "paged" not in manners:
        return {"tools": tools}
    # The second page's cursor is the empty one.
    index = 0 if cursor is None else len(cursor) + 1
    more = {"nextCursor": "x" * index} if index + 1 < len(tools) else {}
    return {"tools": [tools[index]], **more}


def call(request):
    parameters = request["params"]
    if "chatty" in manners:
        say(method="notifications/message", params={"level": "info", "data": "working"})
        print("a stray line", flush=True)
        # Its own ids are the client's too.
        assert ask("ping", request["id"])["result"] == {}
        assert "error" in ask("sampling/createMessage", "s")
    if "asks-for-roots" in manners and "stateless" in manners:
        if parameters.get("requestState") != "asked":
            wanted = {"where": {"method": "roots/list"}}
            return {
                "resultType": "input_required",
                "inputRequests": wanted,
                "requestState": "asked",
            }
        take_root(parameters["inputResponses"]["where"])
    elif "asks-for-roots" in manners:
        take_root(ask("roots/list", 0)["result"])
    try:
        if "rate-limited" in manners and 40 < next(calls) < 400:
            raise OSError("too many calls")
        if "failing-writes" in manners and parameters["name"] == "write":
            raise OSError("writing is turned off")
        result = TOOLS[parameters["name"]][1](disk, **parameters["arguments"])
    except Exception as error:
        return {"content": [{"type": "text", "text": f"Error: {error}"}], "isError": True}
    if isinstance(result, dict):
        return {"content": [], "structuredContent": result}
    return {"content": [{"type": "text", "text": result or "done"}]}


def start_task(request):
    if "stateless" in manners:
        tasks.extend([{"status": "completed", "result": call(request)}, {"status": "working"}])
        return {"resultType": "task", "taskId": "t", "status": "working"}
    if "task" not in request["params"]:
        raise RefusalError(-32601, "it must run as a task")
    tasks.append(call(request))
    return {"task": {"taskId": "t", "status": "working"}}


def read_resource(uri):
    name = uri.removeprefix("note://all/")
    try:
        if "/" in name:
            raise ValueError("no template matches")
        return {"contents": [{"uri": uri, "text": disk.read(unquote(name))}]}
    except Exception as error:
        raise RefusalError(-32002, str(error)) from error


def answer(request):
    method, parameters = request["method"], request.get("params", {})
    capabilities = {"tools": {}, "resources": {}, "completions": {}}
    if "prompts-in-files" in manners:
        capabilities["prompts"] = {}
    if "from-the-future" in manners:
        raise RefusalError(-32022, "unsupported version", {"supported": ["2031-01-01"]})
    if "stateless" in manners and parameters.get("_meta", {}).get(VERSION) != STATELESS:
        raise RefusalError(-32602, "no version")
    if method == "server/discover" and "stateless" in manners:
        return {"supportedVersions": [STATELESS], "capabilities": capabilities}
    if method == "initialize":
        return {"protocolVersion": "2025-03-26", "capabilities": capabilities}
    if method == "tools/list":
        return listing(parameters.get("cursor"))
    if method == "resources/templates/list":
        note = {"name": "note", "uriTemplate": "note://all/{name}"}
        return {"resourceTemplates": [note] * ("note" in offered)}
    if method == "tools/call" and "tasks" in manners:
        return start_task(request)
    if method == "tasks/result":
        return tasks.pop()
    if method == "tasks/get":
        return {"taskId": "t", **tasks.pop()}
    if method == "tools/call":
        return call(request)
    if handler := resources.handler(method, manners):
        try:
            return handler(disk, **parameters)
        except Exception as error:
            raise RefusalError(-32002, str(error)) from error
    if method == "resources/read":
        return read_resource(parameters["uri"])
    raise RefusalError(-32601, "no such method")


indexes.start(disk, manners)
if "banner" in manners:
    print("File server ready", flush=True)
if "slow" in manners:
    time.sleep(1.5)
for line in iter(sys.stdin.readline, ""):
    request = json.loads(line)
    is_discovery = request.get("method") == "server/discover"
    if is_discovery and "ends-at-discovery" in manners:
        sys.exit("expected initialize")
    if "id" not in request or "mute" in manners or (is_discovery and "deaf" in manners):
        continue
    try:
        say(id=request["id"], result=answer(request))
    except RefusalError as refusal:
        say(
            id=request["id"],
            error=dict(zip(("code", "message", "data"), refusal.args, strict=False)),
        )
