"""Running a submission as a program, with its input given at once or typed in a dialogue."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from grader.model.actions import RunProgram
from grader.model.assignment import RunSettings
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.text import decode
from grader.protocol import replies
from grader.protocol.instance import case_files
from grader.sandbox import Launch, ProcessResult, Slot

_UNCAUGHT = "\x1euncaught "  # starts the line of standard error on which a harness reports an exception
_READING = b'{"reading":true}'
_HIDES_TYPING = re.compile(r"getpass|readPassword|\bECHO\b|noecho|-echo\b|\bread\s+-\w*s|\bset(?:raw|cbreak)\b")


def may_hide_typing(sources: Iterable[str]) -> bool:
    """Return whether any of the sources seems to turn off the terminal's echo, as for a password.

    Such code needs `Launch.echoes`. Other code is better off without: a line editor would draw all that is typed.
    """
    return any(map(_HIDES_TYPING.search, sources))


class ProgramInstance:
    """One fresh run of a submission's program. Use it in a `with`.

    In a dialogue it runs at a terminal, unless it `asks_for_lines` as docs/contributors/protocol.md describes.
    """

    def __init__(
        self,
        slot: Slot,
        launch: Launch,
        run: RunProgram,
        settings: RunSettings,
        files: Mapping[str, bytes],
        asks_for_lines: bool = False,
    ) -> None:
        self.slot = slot
        self._run = run
        self._may_hide_typing = launch.echoes
        self._echoes = [""]  # for each piece of a dialogue's output, a pattern for how it repeats the typed line
        self._max_file_size = settings.limits.output
        self._has_terminal = run.typed is not None and not asks_for_lines
        stdin = (run.input_file or run.stdin) if run.typed is None else None
        launch = launch._replace(argv=launch.argv + run.argv, stdin=stdin, has_terminal=self._has_terminal)
        files = case_files(files, settings.files, absent=run.writes)
        self._process = slot.start(launch, settings.limits, files)

    def __enter__(self) -> "ProgramInstance":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.close()

    def wait(self) -> Observation:
        """Run the program until it ends, exceeds a limit, or asks for more input than the dialogue has."""
        printed = []
        is_waiting = False
        if self._run.typed is not None:
            is_waiting = self._wait_until_reading()
            for line in self._run.typed:
                if not is_waiting:
                    break
                printed.append(self._process.read_output())
                self._type(line)
                is_waiting = self._wait_until_reading()
        ending = self._process.stop() if is_waiting else self._process.wait()
        printed.append(self._process.read_output())
        outcome = self._outcome(ending, is_waiting, printed)
        return Observation((outcome,), ending.cpu_seconds, slept=self._process.slept)

    def _wait_until_reading(self) -> bool:
        """Block until the program waits for input. Return False if it ends or exceeds a limit first."""
        if self._has_terminal:
            return self._process.wait_until_reading()
        while (line := self._process.receive()) not in (None, _READING):
            continue  # Only the program itself can have sent that.
        return line is not None

    def _type(self, line: str | None) -> None:
        """Send one line, or the end of the input for None, and record how the output will echo it."""
        echo = ""
        if not self._has_terminal:
            self._process.send(json.dumps({"typed": "" if line is None else f"{line}\n"}).encode())
        elif self._process.type(line) and line is not None:
            echo = rf"{re.escape(line)}\r?\n"
        elif self._may_hide_typing and line is not None:  # The program ends the line itself, perhaps after stars.
            echo = rf"(?:{re.escape(line)}|\**)\r?\n"
        self._echoes.append(echo)

    def _outcome(self, ending: ProcessResult, is_waiting: bool, printed: list[tuple[bytes, bytes]]) -> StepOutcome:
        """Build the run's outcome. `printed` has the output and errors before each typed line, and at the end."""
        pieces = [stdout.decode(errors="replace") for stdout, _ in printed]
        pieces = [re.sub(rf"\A{echo}", "", piece) for echo, piece in zip(self._echoes, pieces, strict=True)]
        stderr = b"".join(stderr for _, stderr in printed).decode(errors="replace")
        if ending.code and not (ending.exceeded or is_waiting):
            self._process.raise_if_machine_error(stderr)
        if self._has_terminal:
            pieces[-1], _, uncaught = pieces[-1].partition(_UNCAUGHT)
        else:
            stderr, _, uncaught = stderr.partition(_UNCAUGHT)
        written = self._read_output_files()
        if is_waiting and not ending.exceeded:
            outcome = StepOutcome(is_waiting=True)
        else:
            outcome = self._exit_outcome(ending, written, uncaught.partition("\n")[0])
        texts = {name: decode(data) for name, data in written.items()}
        outcome = replace(outcome, stdout="".join(pieces), stderr=stderr, files=texts)
        return outcome if self._run.typed is None else replace(outcome, replies=tuple(pieces))

    def _read_output_files(self) -> dict[str, bytes]:
        """Return the contents of those of the case's expected output files that exist."""
        found = {name: self.slot.read_file(name, self._max_file_size + 1) for name in self._run.writes}
        return {name: data for name, data in found.items() if data is not None}

    def _exit_outcome(self, ending: ProcessResult, written: Mapping[str, bytes], uncaught: str) -> StepOutcome:
        """Return the outcome of a program that has ended. `uncaught` is the harness's report of an exception, or ""."""
        if ending.exceeded or ending.code < 0:
            return replies.outcome_of_exit(ending)
        if any(len(data) > self._max_file_size for data in written.values()):
            return StepOutcome(stop=Stop.OUTPUT)
        outcome = replies.parse(uncaught) if uncaught else StepOutcome()
        return replace(outcome, exit_code=ending.code)
