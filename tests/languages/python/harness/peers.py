"""Two ends of a connection in one process."""

import queue
import threading

from grader.languages.python.harness.proxies.caller import Caller
from grader.languages.python.harness.proxies.peer import Peer


class BadMessage(BaseException):
    pass


class Queued:
    def send_line(self, line):
        self.other.lines.put(line)

    def receive_line(self):
        line = self.lines.get(timeout=60)
        if line is None:
            raise SystemExit
        return line

    def fail_on_bad_message(self):
        raise BadMessage

    def is_own_module(self, name):
        return name.startswith("tests.")


class Tests(Queued, Caller):
    __test__ = False

    def fail(self, reason):
        raise AssertionError(reason)


class Code(Queued, Peer):
    def perform(self, op, args):
        return self.function(*args) if op == "run" else super().perform(op, args)

    def serve(self):
        try:
            while True:
                self.send(*self.answer(*self.receive()))
        except SystemExit:
            pass


class Pair:
    def __enter__(self):
        self.tests, self.code = Tests(), Code(holds_code=True, is_guarded=False)
        for end, other in ((self.tests, self.code), (self.code, self.tests)):
            end.lines, end.other = queue.Queue(), other
        threading.Thread(target=self.code.serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.code.lines.put(None)

    def run(self, function, *args):
        self.code.function = function
        return self.tests.ask("run", *args)
