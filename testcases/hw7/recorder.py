"""Plays a student's game in the sandbox, on a canvas that only records, with a simulated clock.

It reads a board and a list of events as JSON, and prints one line of JSON with the screens and what it noticed.
"""

import datetime
import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

CONTROLLER = re.compile(r"(mouse|key|timer)_?(pressed|fired|clicked)|(on|handle)_?(mouse|key|timer|click|tick)", re.I)
VIEW = re.compile(r"_?(redraw|draw)", re.I)
SHAPES = ("rectangle", "oval", "line", "polygon", "arc", "text", "image")
PATIENCE = 1.0  # seconds of CPU, or three times as many of simulated sleep, that one event may take
MOST_ITEMS = 1500

report: dict[str, Any] = {"screens": {}, "controllers": 0, "views": 0, "checks_board": False, "started": False}
clock = SimpleNamespace(now=0.0, slept=0.0)


class Unsupported(BaseException):
    """The game uses something that only a real window has."""


class Struct:
    pass


def place(frame: FrameType | None) -> str:
    """The innermost line of the student's own."""
    while frame and "code" not in frame.f_code.co_filename.split(os.sep)[-3:-1]:
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)} line {frame.f_lineno}" if frame else ""


def finish(**facts: object) -> NoReturn:
    """Not by an exception, which a bare `except` would swallow."""
    sys.settrace(None)
    os.write(1, f"\nrecorded {json.dumps(report | facts, default=str)}\n".encode())
    os._exit(0)


def flatten(values: Any) -> Iterator[Any]:
    for value in values:
        yield from flatten(value) if isinstance(value, list | tuple) else [value]


def frozen(value: Any, depth: int = 0) -> object:
    """A copy of the model that can be compared later."""
    if isinstance(value, list | tuple | set | dict):
        items = value.items() if isinstance(value, dict) else value
        simple = depth > 7 or all(type(item) is int for item in items)
        return repr(value) if simple else [frozen(item, depth + 1) for item in items]
    is_record = hasattr(value, "__dict__") and not isinstance(value, Canvas | App | type | ModuleType)
    return frozen(vars(value), depth + 1) if is_record else repr(value)


class Canvas:
    def __init__(self, app: "App") -> None:
        self.app, self.data = app, Struct()
        self.items: dict[int, tuple[str, list[float], dict[str, Any]]] = {}
        self.made = 0

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.removeprefix("create_") in SHAPES:
            return lambda *coordinates, **options: self.create(name.removeprefix("create_"), coordinates, options)
        if name in (
            "update",
            "update_idletasks",
            "pack",
            "focus_set",
            "bell",
            "tag_raise",
            "lift",
            "configure",
            "config",
        ):
            return lambda *_, **__: None
        if name in ("winfo_width", "winfo_height"):
            return lambda: getattr(self.app, name.removeprefix("winfo_"))
        if name.startswith(
            ("winfo_", "tag_", "find_", "bind", "after", "bbox", "itemcget", "scale", "create_w", "master", "cget")
        ):
            raise Unsupported(f"canvas.{name}")
        raise AttributeError(f"'Canvas' object has no attribute '{name}'")

    def draws(self) -> None:
        if watcher.controller and "controller_draws" not in report:
            report["controller_draws"] = (
                f"{watcher.controller.f_code.co_name} leads to drawing at {place(sys._getframe())}"
            )

    def create(self, shape: str, coordinates: Any, options: dict[str, Any]) -> int:
        self.draws()
        self.made += 1
        self.items[self.made] = shape, [float(each) for each in flatten(coordinates)], options
        return self.made

    def matching(self, *tags: Any) -> list[int]:
        self.draws()
        if "all" in tags:
            return list(self.items)
        named = {
            key: " ".join(map(str, flatten([item[2].get("tags", item[2].get("tag", ""))]))).split()
            for key, item in self.items.items()
        }
        return [key for key, own in named.items() if any(tag == key or tag in own for tag in tags)]

    def delete(self, *tags: Any) -> None:
        for key in self.matching(*tags):
            del self.items[key]

    def itemconfig(self, tag: Any, **options: Any) -> None:
        for key in self.matching(tag):
            self.items[key][2].update(options)

    itemconfigure = itemconfig

    def coords(self, tag: Any, *coordinates: Any) -> list[float]:
        for key in self.matching(tag)[:1]:
            self.items[key][1][:] = [float(each) for each in flatten(coordinates)] or self.items[key][1]
            return list(self.items[key][1])
        return []

    def move(self, tag: Any, *offset: float) -> None:
        for key in self.matching(tag):
            self.items[key][1][:] = [value + offset[index % 2] for index, value in enumerate(self.items[key][1])]

    def screen(self) -> dict[str, Any]:
        shown = [item for item in self.items.values() if item[2].get("state") != "hidden"][-MOST_ITEMS:]
        items = [
            [shape, points[:40], {key: " ".join(map(str, flatten([value])))[:1500] for key, value in options.items()}]
            for shape, points, options in shown
        ]
        return {"width": self.app.width, "height": self.app.height, "items": items}


class App:
    def __init__(self, width: int, height: int, script: list[list[Any]]) -> None:
        self.width, self.height, self.script = width, height, script
        self.canvas, self.running = Canvas(self), True
        self.delay: float | None = None
        self.events = self.play()

    def isRunning(self) -> bool:
        return self.running

    def quit(self) -> None:
        self.running = False

    def setTimerDelay(self, milliseconds: float | None) -> None:
        self.delay = None if milliseconds is None else max(milliseconds, 10) / 1000

    def getEvent(self, timeout: float | None = None) -> tuple[str, Any]:
        watcher.controller = watcher.view = None  # A function that waits for events is the loop, whatever its name.
        self.timeout = timeout
        restart_watch()
        return next(self.events)

    def play(self) -> Iterator[tuple[str, Any]]:
        yield "appLaunched", None
        while self.script:
            kind, *details = report["last_event"] = self.script.pop(0)
            event = {"x": 0, "y": 0, "char": "", "keysym": "??", "state": 0, "widget": self.canvas}
            if kind == "look":
                report["screens"][details[0]] = self.canvas.screen()
            elif kind == "key":
                yield "keyPressed", SimpleNamespace(**event | {"char": details[0], "keysym": details[1]})
            elif kind == "click":
                yield (
                    "mousePressed",
                    SimpleNamespace(**event | {"x": int(details[0] * self.width), "y": int(details[1] * self.height)}),
                )
            else:  # Wait for so many seconds, or at least for one tick.
                end = clock.now + details[0]
                while self.delay is not None or self.timeout is not None:
                    clock.now += self.delay or 0.1
                    yield "timerFired" if self.delay else "noEvent", None
                    if clock.now >= end:
                        break
                clock.now = max(clock.now, end)
        finish()


class Watcher:
    """Follows calls by their names, as that is all that the handout fixes."""

    def __init__(self) -> None:
        self.controller: FrameType | None = None
        self.view: FrameType | None = None
        self.model: dict[str, object] = {}
        self.app: App | None = None

    def snapshot(self) -> dict[str, object]:
        data = self.app and self.app.canvas.data
        return {
            name: frozen(value)
            for name, value in (data if isinstance(data, dict) else getattr(data, "__dict__", {})).items()
        }

    def called(self, frame: FrameType, event: str, argument: object) -> Any:
        name = frame.f_code.co_name
        if frame.f_globals is globals():
            return None
        report["checks_board"] |= name == "isLegalSudoku"
        if not self.controller and CONTROLLER.match(name):
            self.controller = frame
            report["controllers"] += 1
        elif not self.view and VIEW.match(name):
            self.view, self.model = frame, self.snapshot()
        else:
            return None
        frame.f_trace_lines = False
        return self.returned

    def returned(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return" and frame is self.controller:
            self.controller = None
        elif event == "return" and frame is self.view:
            self.view, after = None, self.snapshot()
            report["views"] += bool(after)
            if changed := sorted(name for name in self.model | after if self.model.get(name) != after.get(name)):
                where = f"{os.path.basename(frame.f_code.co_filename)} line {frame.f_code.co_firstlineno}"
                report.setdefault("view_changes", f"{frame.f_code.co_name} ({where}) changes canvas.data.{changed[0]}")
        return self.returned


watcher = Watcher()


def restart_watch() -> None:
    clock.slept = 0.0
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, lambda _, frame: finish(fault=f"It hangs near {place(frame)}"))
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)


def sleep(seconds: float) -> None:
    clock.now += seconds
    clock.slept += seconds
    if clock.slept > 60:
        finish(fault=f"It sleeps and never answers, at {place(sys._getframe())}")


def stand_in(name: str, **members: object) -> ModuleType:
    def missing(attribute: str) -> object:
        def use(*_: object, **__: object) -> NoReturn:
            raise Unsupported(f"{name}.{attribute}")

        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return use

    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __getattr__=missing, __path__=[])
    return module


def replace_the_world(run: Callable[..., None]) -> None:
    class Simulated(datetime.datetime):
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return cls.fromtimestamp(time.time(), tz)

    def dialog(*texts: object, **named: object) -> None:
        if watcher.app:
            words = " ".join(map(str, (*texts, *named.values())))
            watcher.app.canvas.items[0] = "text", [watcher.app.width / 2, watcher.app.height / 2], {"text": words}

    vars(time).update(
        dict.fromkeys(("time", "monotonic", "perf_counter"), lambda: 1_413_000_000 + clock.now), sleep=sleep
    )
    vars(datetime).update(datetime=Simulated)
    stand_in(
        "basicAnimation",
        BasicAnimationRunner=run,
        makeFakeCanvasForTestingPurposes=lambda: SimpleNamespace(data=Struct()),
    )
    words = "all n ne e se s sw w nw center left right top bottom normal hidden disabled"
    words += " round first last both arc chord pieslice"
    tkinter = stand_in("tkinter", **{word.upper(): word for word in words.split()})
    messagebox = stand_in("tkinter.messagebox", **dict.fromkeys(("showinfo", "showwarning", "showerror"), dialog))
    vars(tkinter).update(
        messagebox=messagebox, simpledialog=stand_in("tkinter.simpledialog"), font=stand_in("tkinter.font")
    )
    vars(tkinter).update(
        {name: getattr(tkinter, name) for name in ("Tk", "Button", "Label", "PhotoImage")}, Canvas=Canvas
    )


def describe(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}"[:200] + f", at {place(trace.tb_frame if trace else None)}"


def main(load: Callable[[], tuple[ModuleType, list[BaseException]]]) -> None:
    order = json.load(sys.stdin)
    script, playing = order["events"], list[bool]()

    def run(game: Callable[..., object], width: int = 300, height: int = 300, **extra: object) -> None:
        if playing:  # Not for a call at the top level of the file.
            report["started"], watcher.app = True, App(width, height, script)
            game(watcher.app, watcher.app.canvas, **extra)

    replace_the_world(run)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    module, failures = load()
    playing.append(True)
    report["load_failures"] = list(map(describe, failures[:3]))
    if not callable(play := getattr(module, "playSudoku", None)):
        entry = os.path.basename(vars(module).get("__file__", ""))
        finish(fault="playSudoku is not defined, or does not compile", entry=entry)
    for _ in range(order["lives"]):  # A key may end the game.
        restart_watch()
        sys.settrace(watcher.called)
        try:
            play([list(row) for row in order["board"]])
        except SystemExit:
            pass
        except Unsupported as error:
            finish(unsupported=str(error))
        except BaseException as error:
            finish(fault=f"It raised {describe(error)}")
    sys.settrace(None)
    for kind, *details in script:  # The last screen stays up.
        if kind == "look" and watcher.app:
            report["screens"][details[0]] = watcher.app.canvas.screen()
    finish(unplayed=len(script))


if __name__ == "__main__":
    main(globals()["load_submission"])
