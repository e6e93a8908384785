"""A slow and unreliable network between the browser and the marking page's server."""

import http.client
import threading
import time
from collections import deque
from contextlib import closing, suppress
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Fate(Enum):
    """What happens to one request that saves changes."""

    DELIVERED = auto()
    LOST = auto()
    REPLY_LOST = auto()
    REPEATED = auto()
    HUNG = auto()
    DISK_FULL = auto()
    SERVER_BUG = auto()


class Network(ThreadingHTTPServer):
    """A proxy. Its address stays the same when the server is started again on another port."""

    request_queue_size = 64

    def __init__(self, marking, stack):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.marking = marking
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.delay = 0  # seconds, for each request to the API
        self.fates = deque()  # of the next saves
        self.hung = []  # the bodies of those that hang
        self.is_closed = threading.Event()
        self.is_flowing = threading.Event()  # While it is clear, requests to the API hang.
        self.is_flowing.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        stack.callback(self.server_close)
        stack.callback(self.shutdown)
        stack.callback(self.is_flowing.set)
        stack.callback(self.is_closed.set)

    def repair(self):
        """Deliver everything at once from now on."""
        self.delay = 0
        self.fates.clear()
        self.hung.clear()
        self.is_flowing.set()


class _Forwarder(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(None, Fate.DELIVERED)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(body, self.server.fates.popleft() if self.server.fates else Fate.DELIVERED)

    def _answer(self, body, fate):
        if self.path.startswith("/api/"):
            self.server.is_flowing.wait(60)
            time.sleep(self.server.delay)
        if fate is Fate.HUNG:
            self.server.hung.append(body)
            self.server.is_closed.wait(60)
        with suppress(OSError, http.client.HTTPException):  # The server was killed, or the browser has moved on.
            if fate in (Fate.DISK_FULL, Fate.SERVER_BUG):
                self._reply(503 if fate is Fate.DISK_FULL else 500, [], fate.name.encode())
            if fate in (Fate.REPLY_LOST, Fate.REPEATED):
                self._forward(body)
            if fate in (Fate.DELIVERED, Fate.REPEATED):
                self._reply(*self._forward(body))

    def _forward(self, body):
        with closing(http.client.HTTPConnection(self.server.marking.root.removeprefix("http://"))) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            return response.status, response.getheaders(), response.read()

    def _reply(self, status, headers, content):
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass
