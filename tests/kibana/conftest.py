import json
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class ImportHandler(BaseHTTPRequestHandler):
    """Stands in for Kibana's import route, as its API reference describes it."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        (part,) = message_from_bytes(head + body).get_payload()
        self.server.received.append((self.path, self.headers, part))
        status, reply = self.server.answer
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def kibana():
    with HTTPServer(("127.0.0.1", 0), ImportHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.received, server.answer = [], (200, {"success": True})
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
