"""Running an assignment's own Python (checkers, generators and evidence) in a process that can be ended.

`client.Hooks` is the interface. It sends requests through `process.Worker` to `server`, which runs in the worker.
This file imports nothing, so that the worker starts quickly.
"""
