"""Puts the pieces of a level together: once in the fork server, and the little that is left in each child."""

import _socket
import os
import sys

from . import landlock, linux, messages, namespaces, seccomp, tracer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

assert sys.platform == "linux"

_OWN_FILES = ("maps", "environ", "cmdline")


class Confinement:
    """Making one forks: the tracer and a namespace's outer process stay behind, and the fork server goes on."""

    def __init__(self, plan: "dict[str, Any]", control: int, order: int, reports: int) -> None:
        own_namespaces = plan["level"] == "namespaces"
        abi = min(landlock.version(), plan["highest_abi"])
        if not own_namespaces and not abi:
            raise OSError("this kernel has no Landlock")
        if own_namespaces and abi < landlock.MOVES_FROM:  # The namespaces are enough by themselves.
            abi = 0
        checks_signals = not own_namespaces and abi < landlock.SIGNALS_FROM
        self._traced = tracer.start(control, order, reports, plan["scratch"], checks_signals)
        if checks_signals and not self._traced:
            raise OSError("this kernel's Landlock does not cover signals, and ptrace is not allowed")
        self._can_move_files = own_namespaces or abi >= landlock.MOVES_FROM

        if own_namespaces:
            namespaces.enter(control)
        linux.prctl(linux.SET_CHILD_SUBREAPER, 1)
        self._pid = int(os.readlink("/proc/self"))  # As the grader knows it.
        if own_namespaces:
            namespaces.change_root(plan["shown"], plan["links"], plan["scratch"], plan["capacity"])
            self._writable = [plan["scratch"], "/tmp"]
            tops = [f"/{name}" for name in os.listdir("/") if name != "proc"] if plan["hides_processes"] else ["/"]
            rules = [(path, landlock.READ) for path in tops]
        else:
            self._writable = [plan["scratch"]]
            rules = [(path, landlock.READ) for path in plan["readable"]] + [(plan["listable"], landlock.LIST)]
        rules += [(path, landlock.DEVICE) for path in plan["devices"]]
        rules += [(path, landlock.WRITE) for path in self._writable]

        linux.prctl(linux.SET_NO_NEW_PRIVS, 1)
        makes_own_rules = plan["inspects_itself"] and not own_namespaces
        if makes_own_rules:
            self.enter_child = _with_own_files(abi, rules)
            linux.drop_capabilities()
        elif abi:
            self.enter_child = landlock.restricter(landlock.ruleset(abi, rules))
            linux.drop_capabilities()
        else:  # Having more capabilities than its children is then what keeps them out of this process.
            self.enter_child = linux.drop_capabilities
        seccomp.install(
            traced=self._traced,
            own_namespaces=own_namespaces,
            checks_signals=checks_signals,
            guards_truncation=not own_namespaces and abi < landlock.TRUNCATION_FROM,
            allows_rulesets=makes_own_rules,
        )

    def greet(self, control: _socket.socket) -> None:
        """Hand the grader the writable folders, which in a mount namespace have no name that it could use."""
        folders = [os.open(path, os.O_RDONLY) for path in self._writable]
        greeting = {"pid": self._pid, "traced": self._traced, "can_move_files": self._can_move_files}
        messages.send(control, greeting, folders)
        for descriptor in folders:
            os.close(descriptor)


def _with_own_files(abi: int, rules: list[tuple[str, int]]) -> "Callable[[], None]":
    """Each child makes a ruleset for itself, as its files in /proc do not exist before it does."""

    def enter() -> None:
        own = [(f"/proc/{os.getpid()}/{name}", landlock.READ) for name in _OWN_FILES]
        landlock.restricter(landlock.ruleset(abi, rules + own))()
        seccomp.refuse_rulesets()

    return enter
