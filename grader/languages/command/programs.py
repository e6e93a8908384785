"""One run of a program that an entry's commands have built: plain, under Valgrind, or to see where it crashes."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial

from grader.languages.command import compilers, exits, faults, jvms, native, ownership, sanitizers, valgrind
from grader.model.actions import RunProgram
from grader.model.assignment import RunSettings
from grader.model.errors import NotInstalled
from grader.model.observation import Observation, Raised, StepOutcome, Stop
from grader.protocol.programs import ProgramInstance
from grader.sandbox import Launch, Sandbox

_CRASH_REPORT = "crash"  # in the scratch folder, as in crash.c


class BuildFolder:
    """The working folder that a build left."""

    def __init__(self, files: Mapping[str, bytes], owners: ownership.Owners, may_hide_typing: bool) -> None:
        self.files = files
        self.owners = owners
        self.may_hide_typing = may_hide_typing
        self.binaries = native.binaries(files)
        self.may_have_driver = ownership.has_native_code(owners.course)
        # A program that was handed in, perhaps from another kind of computer, is not among those that cases run.
        self.programs = [data for name, data in self.binaries.items() if data != owners.student.get(name)]

    @cached_property
    def has_ubsan(self) -> bool:
        return any(map(sanitizers.has_ubsan, self.binaries.values()))

    @cached_property
    def excludes_valgrind(self) -> bool:
        """Whether some binary is static or has a sanitizer's `malloc`, which Valgrind cannot replace."""
        return any(sanitizers.replaces_malloc(each) or native.is_static(each) for each in self.binaries.values())


class CommandProgram(ProgramInstance):
    """One run of a built program. If it finds no fault and there is a `second_run`, that one gives the outcome."""

    def __init__(
        self,
        sandbox: Sandbox,
        slot_number: int,
        command: tuple[str, ...],
        conditions: RunSettings,
        run: RunProgram,
        folder: BuildFolder,
        second_run: "Callable[[], CommandProgram] | None" = None,
    ) -> None:
        slot = sandbox.slot(slot_number)
        self._folder = folder
        self._second_run = second_run
        self._program = folder.binaries.get(posixpath.normpath(command[0]))
        self._is_direct = self._program is not None
        self._command = command
        self._watches_exits = folder.may_have_driver and not run.may_exit
        command = jvms.with_limits(command, conditions.limits)
        programs = [self._program] if self._program else folder.programs
        library = partial(native.stage_library, programs=programs, sandbox=sandbox, slot=slot)
        preloaded, variables = [], []
        if run.memcheck:
            conditions = conditions._replace(limits=valgrind.raised_limits(conditions.limits))
            if self._is_direct:
                command = (*valgrind.command(), *command)
            else:
                variables.append("GRADER_VALGRIND=" + "\n".join(valgrind.command()))
                preloaded.append(library("memcheck"))
                if not preloaded[0]:
                    raise NotInstalled("To check memory behind a script, this case needs a C compiler.")
        if run.traces_crash:
            preloaded.append(library("crash"))
        elif self._watches_exits:
            preloaded.append(library("exits"))
        if any(preloaded):
            command = ("env", f"LD_PRELOAD={':'.join(str(each) for each in preloaded if each)}", *variables, *command)
        if self._watches_exits and any(preloaded) and not self._is_direct:  # It may compile the driver itself.
            script = compilers.with_wrappers('exec "$@"', sandbox, has_driver=True, for_valgrind=False)
            command = ("sh", "-c", script, "sh", *command)
        self._run_limits = conditions.limits
        launch = Launch(command, reserves_addresses=True, echoes=folder.may_hide_typing)
        super().__init__(slot, launch, run, conditions, folder.files)

    def wait(self) -> Observation:
        """Wait for the program, and add what the crash trace, Valgrind, a sanitizer or the exit log reports."""
        observation = super().wait()
        (outcome,) = observation.outcomes
        own = self._folder.owners.student
        if self._run.traces_crash:
            frames = faults.own_frames(faults.parse_addr2line(self._read_report(_CRASH_REPORT)), own)
            return observation._replace(outcomes=(replace(outcome, raised=Raised(("crash",), "", frames)),))
        if self._run.memcheck:
            observation = Observation((), valgrind.plain_seconds(observation.cpu_seconds))
            outcome = self._with_valgrind_reports(outcome)
        else:
            outcome = sanitizers.with_report(outcome, own, self._folder.has_ubsan)
        if not self._run.may_exit:
            outcome = self._with_exits(outcome)
        self.close()  # A second run needs the slot.
        if self._second_run and not outcome.stop:
            with self._second_run() as second:
                return second.wait()
        return observation._replace(outcomes=(outcome,))

    def _with_exits(self, outcome: StepOutcome) -> StepOutcome:
        """Add to an outcome whether the student's `main` ran, or their code ended the driver early. Closes the run."""
        owners, binaries = self._folder.owners, self._folder.binaries
        text = self._read_report(exits.LOG) if self._watches_exits else ""
        if not self._watches_exits:
            programs = []
        elif self._program:
            programs = [self._program]
        else:  # A script may start any program that the build or it has made.
            binaries = binaries | native.binaries(self.slot.read_all_files(self._run_limits.disk))
            given = {*owners.student.items(), *owners.course.items()}
            programs = [
                data for name, data in binaries.items() if (name, data) not in given and native.is_program(data)
            ]
        self.close()  # What follows needs the slot.
        log = exits.ExitLog(text, owners, binaries, partial(native.resolve, self.slot, binaries))
        has_succeeded = outcome.exit_code == 0 and not outcome.stop
        early_exit = log.exit_in_case(self._command, programs) if has_succeeded else None
        return replace(outcome, own_main=log.own_main(), early_exit=early_exit)

    def _read_report(self, name: str) -> str:
        return self.slot.read_reports(name, faults.MAX_REPORT).get(name, "")

    def _with_valgrind_reports(self, outcome: StepOutcome) -> StepOutcome:
        """Add to an outcome the first bad access or the largest leak that Valgrind logged."""
        if outcome.stop is Stop.TIME:
            outcome = replace(outcome, detail=f"{self._run_limits.time:g}")
        reports = self.slot.read_reports(valgrind.REPORTS, faults.MAX_REPORT)
        return valgrind.with_reports(outcome, reports, self._folder.owners.student, self._is_direct)
