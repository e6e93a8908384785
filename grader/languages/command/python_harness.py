"""Putting Python's harness into a command's sandbox, so that a Python suite can start the program from there."""

from grader.languages.python import bytecode, environment, modules
from grader.model.api import Api
from grader.sandbox import Sandbox, SandboxConfig

EMPTY_MODULE = "_program"  # The harness needs an entry module, so it gets an empty one.


def with_harness(config: SandboxConfig) -> SandboxConfig:
    """Return `config`, extended by what the harness needs to start."""
    python = environment.sandbox_config([], serves_proxies=True)
    variables, readable = {**python.environment, **config.environment}, (*python.readable, *config.readable)
    return config._replace(environment=variables, readable=readable, preload=python.preload)


def stage_harness(sandbox: Sandbox, api: Api) -> None:
    """Replace the files on the sandbox's stage with the empty module and an interpreter."""
    empty = modules.compile_module(f"{EMPTY_MODULE}.py", "", str(sandbox.stage))
    sandbox.replace_staged({"for-calls": bytecode.pack(EMPTY_MODULE, {EMPTY_MODULE: empty}, api, [])})
    environment.stage_interpreter(sandbox.stage)
