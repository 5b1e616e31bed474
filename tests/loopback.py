"""A server on loopback that answers as a test tells it to, in each model API's own form."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: object
    text: str

    @property
    def body(self):
        return json.loads(self.text)


class Server:
    """`respond(request)` gives a status, headers and a body, or None to leave the client waiting."""

    def __init__(self):
        self.requests = []
        self.respond = None
        self.over = threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
                server.requests.append(request := Request(self.path, self.headers, sent))
                response = server.respond(request)
                if response is None:
                    server.over.wait()
                    return
                status, headers, body = response
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    body = json.dumps(body).encode() if isinstance(body, dict) else body
                    self.wfile.writelines([body] if isinstance(body, bytes) else body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.over.set()
        self.http.shutdown()
        self.http.server_close()


def reply(request, answer, ending="done"):
    """A reply that used 100 tokens in, 60 of them cached, and 7 out. `ending` is done, cut or refused."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    refused = ending == "refused"
    bodies = {
        "/v1/messages": {
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}],
            "stop_reason": {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}[ending],
            "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 7},
        },
        "/v1/chat/completions": {
            "choices": [
                {
                    "message": {"content": text, "refusal": "No." if refused else None},
                    "finish_reason": "length" if ending == "cut" else "stop",
                }
            ],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}},
        },
        "/v1/responses": {
            "output": [
                {"type": "reasoning"},
                {"type": "message", "content": [{"type": "refusal" if refused else "output_text", "text": text}]},
            ],
            "status": "incomplete" if ending == "cut" else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if ending == "cut" else None,
            "usage": {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 60}},
        },
    }
    return 200, {}, bodies[request.path]
