"""A scripted stand-in for the Messages API on loopback. It prints its URL, then serves.

The first user message is the script: a JSON array of turns, each an array of memory commands.
After the last turn, the reply is a JSON text of the tools and the results that the client sent.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


class Conversation:
    def __init__(self, request):
        script = request["messages"][0]["content"]
        self.turns = json.loads(script if isinstance(script, str) else script[0]["text"])
        self.tools = request["tools"]
        self.results = {}

    def reply(self, request):
        for block in request["messages"][-1]["content"]:
            if isinstance(block, dict) and block["type"] == "tool_result":
                self.results[block["tool_use_id"]] = block
        if not self.turns:
            seen = {"tools": self.tools, "results": list(self.results.values())}
            return "end_turn", [{"type": "text", "text": json.dumps(seen)}]
        return "tool_use", [
            {"type": "tool_use", "id": f"toolu_{number}", "name": "memory", "input": command}
            for number, command in enumerate(self.turns.pop(0), len(self.results))
        ]


class Messages(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.conversation = self.server.conversation or Conversation(request)
        stop_reason, content = self.server.conversation.reply(request)
        if stop_reason == "end_turn":
            self.server.conversation = None
        message = {
            "id": "msg_scripted",
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "content": content,
            "stop_reason": stop_reason,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        body = json.dumps(message).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Messages)
server.conversation = None
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
