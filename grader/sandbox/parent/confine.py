"""Puts the pieces of a level together: once in the warm parent, and the little that is left in each child."""

import os

from . import landlock, linux, namespaces, seccomp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Confinement:
    def __init__(self, plan: "dict[str, Any]", control: int) -> None:
        self.own_namespaces = plan["level"] == "namespaces"
        self.listener: int | None = None
        abi = min(landlock.version(), plan["highest_abi"])
        if self.own_namespaces:
            namespaces.enter(control)
        elif not abi:
            raise OSError("this kernel has no Landlock")
        self.pid = int(os.readlink("/proc/self"))  # As the grader knows it.
        rules = [(path, landlock.DEVICE) for path in plan["devices"]] + [(plan["scratch"], landlock.WRITE)]
        if self.own_namespaces:
            namespaces.change_root(plan["shown"], plan["links"], plan["scratch"], plan["capacity"])
            rules.append(("/", landlock.READ))
        else:
            rules += [(path, landlock.READ) for path in plan["readable"]] + [(plan["listable"], landlock.LIST)]
        self.enter_child = landlock.restricter(landlock.ruleset(abi, rules)) if abi else linux.drop_capabilities
        linux.prctl(linux.SET_NO_NEW_PRIVS, 1)
        if abi:  # Without Landlock, having more capabilities than its children is what keeps them out of this process.
            linux.drop_capabilities()
        self._filter(abi)

    def _filter(self, abi: int) -> None:
        if not self.own_namespaces:
            signals = seccomp.ALLOW if abi >= landlock.SIGNALS_FROM else seccomp.ASK
            self.listener = seccomp.install(seccomp.ASK, signals, abi < landlock.TRUNCATION_FROM)
            return
        try:
            self.listener = seccomp.install(seccomp.ASK, seccomp.ALLOW, False)
        except OSError:  # A container may hold the one listener that there can be. Processes are then only watched.
            seccomp.install(seccomp.ALLOW, seccomp.ALLOW, False)
