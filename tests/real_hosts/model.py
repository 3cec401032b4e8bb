"""A model on loopback that says what a test has scripted, in each host's own protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: object


class Refusal(NamedTuple):
    status: int


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def _as_claude(reply, name):
    if isinstance(reply, Call):
        opening = {"type": "tool_use", "id": f"toolu_{name}", "name": reply.tool, "input": {}}
        more = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        opening, more = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    cost = {"usage": {"input_tokens": 1, "output_tokens": 1}}
    head = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "scripted"}
    why = "tool_use" if isinstance(reply, Call) else "end_turn"
    yield "message_start", {"message": head | cost | {"content": []}}
    yield "content_block_start", {"index": 0, "content_block": opening}
    yield "content_block_delta", {"index": 0, "delta": more}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": why}} | cost
    yield "message_stop", {}


def _as_codex(reply, name):
    if isinstance(reply, Call):
        item = {"type": "custom_tool_call", "namespace": "functions", "call_id": name}
        item |= {"name": reply.tool, "input": reply.arguments}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": name, "content": content}
    yield "response.created", {"response": {"id": name}}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": name}}


def _as_gemini(reply, name):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"name": reply[0], "args": reply[1]}} if is_call else {"text": reply}
    yield (
        "",
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]},
    )


_PROTOCOLS = {"/messages": _as_claude, "/responses": _as_codex, "GenerateContent": _as_gemini}


class Model(ThreadingHTTPServer):
    """`script` holds texts, calls, refusals, and functions of a request's text that give one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reply_to(self, body):
        """A request that offers no tool is the host's own, for a title or a summary."""
        if '"tools": [{' not in json.dumps(body):
            return "Noted."
        self.requests.append(body)
        if self.script and isinstance(self.script[0], Refusal):
            return self.script[0]
        step = self.script.pop(0) if self.script else "Done."
        return step("\n".join(strings_in(body))) if callable(step) else step


class _Exchange(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _answer(self, status, text="{}", sort="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", sort)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self._answer(426 if "Upgrade" in self.headers else 404)  # Codex then gives up WebSockets.

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if not (speak := next((s for end, s in _PROTOCOLS.items() if path.endswith(end)), None)):
            return self._answer(404)
        if isinstance(reply := self.server.reply_to(json.loads(body)), Refusal):
            return self._answer(reply.status, '{"error": {"message": "The key is not valid."}}')
        events = (
            f"event: {sort}\n" * bool(sort) + f"data: {json.dumps({'type': sort} | data)}\n\n"
            for sort, data in speak(reply, f"n{id(self)}{len(self.server.requests)}")
        )
        return self._answer(200, "".join(events), "text/event-stream")
