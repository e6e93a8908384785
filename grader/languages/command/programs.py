"""One run of a program that an entry's commands have built: plain, under Valgrind, or to see where it crashes."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace

from grader.languages.command import faults, jvms
from grader.languages.programs import ProgramInstance
from grader.model.actions import RunProgram
from grader.model.assignment import Conditions
from grader.model.errors import GraderError, NotInstalled
from grader.model.observation import Observation, Outcome, Raised, Stop
from grader.sandbox import Lane, Launch

CRASH_LIBRARY = ".crash.so"  # in the working folder
_CRASH_REPORT, _VALGRIND_REPORT = ".crash", ".memcheck"
_LONGEST_REPORT = 8 * 2**20
_VALGRIND = f"""--quiet --vgdb=no --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all --xml=yes
    --xml-file={_VALGRIND_REPORT} --log-file=.memcheck-log --child-silent-after-fork=yes --num-callers=20"""
# Valgrind starts in a second or so, is some 20 to 30 times slower, and keeps a shadow of all memory.
_TIME_TO_START, _SLOWER, _OWN_MEMORY = 5, 20, 256 * 2**20


class CommandProgram(ProgramInstance):
    """`own` are the student's source files."""

    def __init__(
        self,
        lane: Lane,
        command: tuple[str, ...],
        run: RunProgram,
        conditions: Conditions,
        files: Mapping[str, bytes],
        own: Collection[str],
    ) -> None:
        self._own = own
        limits = conditions.limits
        command = jvms.sized_for(command, limits)
        if run.memcheck:
            command = (_valgrind(), *_VALGRIND.split(), *command)
            limits = limits._replace(
                time=limits.time * _SLOWER + _TIME_TO_START,
                memory=2 * limits.memory + _OWN_MEMORY,
                disk=limits.disk + _LONGEST_REPORT,
            )
        elif run.traces_crash:
            command = ("env", f"LD_PRELOAD={lane.scratch}/work/{CRASH_LIBRARY}", *command)
        self._run_limits = limits
        files = {name: data for name, data in files.items() if name not in (_CRASH_REPORT, _VALGRIND_REPORT)}
        launch = Launch(command, reserves_addresses=True)
        super().__init__(lane, launch, run, conditions._replace(limits=limits), files)

    def wait(self) -> Observation:
        observation = super().wait()
        (outcome,) = observation.outcomes
        if self._run.memcheck:
            cpu_seconds = max(observation.cpu_seconds - _TIME_TO_START, 0) / _SLOWER  # as the case's limit counts them
            return Observation((self._with_valgrinds_report(outcome),), cpu_seconds)
        if self._run.traces_crash:
            frames = faults.frames_of_crash(self._report(_CRASH_REPORT) or "", self._own)
            return observation._replace(outcomes=(replace(outcome, raised=Raised(("crash",), "", frames)),))
        return observation._replace(outcomes=(faults.with_sanitizers_report(outcome, self._own),))

    def _report(self, name: str) -> str | None:
        data = self.lane.read(name, _LONGEST_REPORT)
        return None if data is None else data.decode(errors="replace")

    def _with_valgrinds_report(self, outcome: Outcome) -> Outcome:
        report = self._report(_VALGRIND_REPORT)
        said = f"{outcome.stderr}{self._report('.memcheck-log') or ''}"
        if outcome.exit_code and "valgrind:" in said.lower() and "<error>" not in (report or ""):
            raise GraderError(f"Valgrind could not run the program. {said.strip()[:500]}")
        if outcome.stop is Stop.TIME:
            outcome = replace(outcome, detail=f"{self._run_limits.time:g}")
        return faults.with_valgrinds_report(outcome, report or "", self._own)


def _valgrind() -> str:
    found = shutil.which("valgrind")
    if not found:
        raise NotInstalled(
            "This case checks memory with Valgrind, on Linux. On Debian or Ubuntu: apt-get install valgrind."
        )
    return found
