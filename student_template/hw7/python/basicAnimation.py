"""A window with a canvas, and its events one at a time. Keep this file beside yours; do not hand it in.

def game(app, canvas):
    app.setTimerDelay(1000)
    while app.isRunning():
        kind, event = app.getEvent()
        ...  # change canvas.data, then draw it

BasicAnimationRunner(game, width=300, height=300)
"""

import time
from collections import deque
from collections.abc import Callable
from typing import Any


class Struct:
    """An object that takes any attribute."""


class App:
    """Events are `appLaunched`, `mousePressed` (x, y), `keyPressed` (char, keysym), `timerFired`, `noEvent` and
    `appClosed`."""

    def __init__(self, root: Any, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._root, self._running = root, True
        self._events: deque[tuple[str, Any]] = deque([("appLaunched", None)])
        self._delay: float | None = None
        self._nextTick = 0.0
        root.bind("<Button-1>", lambda event: self._events.append(("mousePressed", event)))
        root.bind("<Key>", lambda event: self._events.append(("keyPressed", event)))
        root.protocol("WM_DELETE_WINDOW", self.quit)

    def isRunning(self) -> bool:
        return self._running

    def quit(self) -> None:
        self._running = False

    def setTimerDelay(self, milliseconds: float | None) -> None:
        """Start the timer, or change its period. None stops it."""
        self._delay = None if milliseconds is None else milliseconds / 1000
        self._nextTick = time.monotonic() + (self._delay or 0)

    def getEvent(self, timeout: float | None = None) -> tuple[str, Any]:
        """Wait for the next event, for at most `timeout` seconds."""
        start = time.monotonic()
        while True:
            self._root.update()
            now = time.monotonic()
            if not self._running:
                return "appClosed", None
            if self._events:
                return self._events.popleft()
            if self._delay is not None and now >= self._nextTick:
                self._nextTick = max(self._nextTick + self._delay, now)  # Missed ticks do not pile up.
                return "timerFired", None
            if timeout is not None and now - start >= timeout:
                return "noEvent", None
            time.sleep(0.004)


def BasicAnimationRunner(fn: Callable[..., object], width: int = 300, height: int = 300, **extra: object) -> None:
    """Open a window and call `fn(app, canvas, **extra)`. Returns when the window is closed, or after `app.quit()`."""
    try:
        import tkinter
    except ImportError:
        raise SystemExit("This Python has no tkinter. On Debian or Ubuntu: apt-get install python3-tk") from None
    try:
        root = tkinter.Tk()
    except tkinter.TclError as error:
        raise SystemExit(f"Cannot open a window, as there is no display ({error}).") from None
    try:
        root.title(getattr(fn, "__name__", "Animation").removeprefix("run"))
        root.resizable(False, False)
        canvas: Any = tkinter.Canvas(root, width=width, height=height, highlightthickness=0, background="white")
        canvas.pack()
        canvas.app, canvas.data = App(root, width, height), Struct()
        fn(canvas.app, canvas, **extra)
        while canvas.app.isRunning():  # The last picture stays up.
            canvas.app.getEvent()
    finally:
        root.destroy()


def makeFakeCanvasForTestingPurposes() -> Any:
    """Something with a `data`, for testing functions that take a canvas but do not draw."""
    canvas: Any = Struct()
    canvas.data = Struct()
    return canvas
