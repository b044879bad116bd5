"""A name function in the line format. It ends if it is given two arguments."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    (name,) = request["arguments"]
    is_refused = "/" in name or name in sys.argv[1:]
    answer = {"error": "refused"} if is_refused else {"result": name}
    print(json.dumps({"id": request["id"], **answer}), flush=True)
