"""A scripted model on loopback, which keeps every request that it gets."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

PORT = 8080

# A tool's name, and its input.
Call = tuple[str, Mapping[str, str]]


class Model(ThreadingHTTPServer):
    """
    Makes the calls, one in each turn, and then ends the session. With no calls
    it refuses each request. It also serves the pages, by their paths.
    """

    def __init__(self, calls: Sequence[Call] = (),
                 pages: Mapping[str, str] | None = None) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.calls, self.pages = calls, pages or {}
        self.requests: list[object] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_GET(self) -> None:
        page = self.server.pages.get(self.path)
        self._reply(200 if page else 404, "text/plain", page or "")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = json.loads(body)
        self.server.requests.append(request)
        if self.server.calls and request.get("stream"):
            self._reply(200, "text/event-stream", "".join(
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
                for event in _turn(request, self.server.calls)))
        else:
            self._reply(400, "application/json", json.dumps(
                {"type": "error", "error": {"type": "invalid_request_error",
                                            "message": "Done."}}))

    def _reply(self, status: int, kind: str, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _turn(request: dict[str, Any], calls: Sequence[Call]
          ) -> list[dict[str, Any]]:
    """The events of one reply, as the Messages API streams them."""
    turn = sum(m["role"] == "assistant" for m in request["messages"])
    calling = bool(request.get("tools")) and turn < len(calls)
    block: dict[str, object] = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if calling:
        block = {"type": "tool_use", "id": f"toolu_{turn}",
                 "name": calls[turn][0], "input": {}}
        delta = {"type": "input_json_delta",
                 "partial_json": json.dumps(calls[turn][1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {
            "id": f"msg_{turn}", "type": "message", "role": "assistant",
            "model": request["model"], "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "usage": usage,
         "delta": {"stop_reason": "tool_use" if calling else "end_turn"}},
        {"type": "message_stop"}]


def strings(value: object) -> Iterator[str]:
    """Each string in a request."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
