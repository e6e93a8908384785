"""An instance that runs as a program."""

from collections.abc import Mapping
from dataclasses import replace

from grader.languages import replies
from grader.languages.files import case_files
from grader.model.actions import RunProgram
from grader.model.assignment import Conditions
from grader.model.observation import Observation, Outcome, Stop
from grader.model.text import decode
from grader.sandbox import Ending, Lane, Launch

_UNCAUGHT = "\x1euncaught "  # starts the line of standard error on which a harness reports an exception


class ProgramInstance:
    """One fresh run of a submission's program, with its input ready to be read. Use it in a `with`."""

    def __init__(
        self, lane: Lane, launch: Launch, run: RunProgram, conditions: Conditions, files: Mapping[str, bytes]
    ) -> None:
        self._lane = lane
        self._run = run
        self._longest_file = conditions.limits.output
        launch = launch._replace(argv=launch.argv + run.argv, stdin=run.stdin)
        self._process = lane.start(launch, conditions.limits, case_files(files, conditions.files, absent=run.writes))

    def __enter__(self) -> "ProgramInstance":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.close()

    def wait(self) -> Observation:
        """Let it run until it ends or passes a limit."""
        ending = self._process.wait()
        stdout, stderr = (data.decode(errors="replace") for data in self._process.printed())
        if ending.code and not ending.exceeded:
            self._process.check_error(stderr)
        stderr, _, uncaught = stderr.partition(_UNCAUGHT)
        written = self._written()
        outcome = self._outcome(ending, written, uncaught.partition("\n")[0])
        texts = {name: decode(data) for name, data in written.items()}
        return Observation((replace(outcome, stdout=stdout, stderr=stderr, files=texts),), ending.cpu_seconds)

    def _written(self) -> dict[str, bytes]:
        found = {name: self._lane.read(name, self._longest_file + 1) for name in self._run.writes}
        return {name: data for name, data in found.items() if data is not None}

    def _outcome(self, ending: Ending, written: Mapping[str, bytes], uncaught: str) -> Outcome:
        if ending.exceeded or ending.code < 0:
            return replies.of_ending(ending)
        if any(len(data) > self._longest_file for data in written.values()):
            return Outcome(stop=Stop.OUTPUT)
        outcome = replies.parse(uncaught) if uncaught else Outcome()
        return replace(outcome, exit_code=ending.code)
