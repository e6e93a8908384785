"""Applies an isolation level: most of it once in the fork server, and the rest in each child."""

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
    """Confines this process at the level in `config`. Each child must then call `enter_child`.

    The constructor forks: the tracer and a namespace's outer process stay behind, and the fork server goes on.
    """

    def __init__(self, config: "dict[str, Any]", control: int, launch_file: int, reports: int) -> None:
        own_namespaces = config["level"] == "namespaces"
        abi = min(landlock.version(), config["max_abi"])
        if not own_namespaces and not abi:
            raise OSError("this kernel has no Landlock")
        if own_namespaces and abi < landlock.MOVES_FROM:  # The namespaces are enough by themselves.
            abi = 0
        checks_signals = not own_namespaces and abi < landlock.SIGNALS_FROM
        self._traced = tracer.start(control, launch_file, reports, config["scratch"], checks_signals)
        if checks_signals and not self._traced:
            raise OSError("this kernel's Landlock does not cover signals, and ptrace is not allowed")
        self._can_move_files = own_namespaces or abi >= landlock.MOVES_FROM

        if own_namespaces:
            namespaces.enter(control)
        linux.prctl(linux.SET_CHILD_SUBREAPER, 1)
        self._pid = int(os.readlink("/proc/self"))  # As the grader knows it.
        if own_namespaces:
            namespaces.change_root(config["shown"], config["links"], config["scratch"], config["capacity"])
            self._writable = [config["scratch"], "/tmp"]
            tops = [f"/{name}" for name in os.listdir("/") if name != "proc"] if config["hides_processes"] else ["/"]
            rules = [(path, landlock.READ) for path in tops]
        else:
            self._writable = [config["scratch"]]
            rules = [(path, landlock.READ) for path in config["readable"]] + [(config["listable"], landlock.LIST)]
        rules += [(path, landlock.DEVICE) for path in config["devices"]]
        rules += [(path, landlock.WRITE) for path in self._writable]

        linux.prctl(linux.SET_NO_NEW_PRIVS, 1)
        makes_own_rules = config["inspects_itself"] and not own_namespaces
        if makes_own_rules:
            self.enter_child: Callable[[], None] = lambda: _restrict_with_own_proc_files(abi, rules)
            linux.drop_capabilities()
        elif abi:
            ruleset = landlock.create_ruleset(abi, rules)
            self.enter_child = lambda: landlock.restrict_self(ruleset)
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
        """Tell the grader that the server is ready, and pass it descriptors of the writable folders.

        In a mount namespace those have no name that the grader could use.
        """
        folders = [os.open(path, os.O_RDONLY) for path in self._writable]
        greeting = {"pid": self._pid, "traced": self._traced, "can_move_files": self._can_move_files}
        messages.send(control, greeting, folders)
        for descriptor in folders:
            os.close(descriptor)


def _restrict_with_own_proc_files(abi: int, rules: list[tuple[str, int]]) -> None:
    """Confine this child to `rules` and its own files in /proc, which did not exist before it did."""
    own = [(f"/proc/{os.getpid()}/{name}", landlock.READ) for name in _OWN_FILES]
    landlock.restrict_self(landlock.create_ruleset(abi, rules + own))
    seccomp.refuse_rulesets()
