"""A class's local worker processes."""

from contextlib import closing

import pytest

from grader import assignment, engine
from grader.engine.batch import cluster, local
from grader.engine.batch.pool import GradingTask, WorkerConfig
from grader.engine.cache.results import CacheKeys
from grader.model.errors import GraderError
from grader.model.submission import Submission


def test_a_worker_that_dies_fails_its_task_and_is_replaced(course, monkeypatch):
    plan = engine.make_plan(assignment.load(course.define().folder))
    task = GradingTask("key", Submission("ann", {"main.py": b"def f(n): return 2"}), {})
    started = []
    start = local.subprocess.Popen
    monkeypatch.setattr(local.subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    with closing(local.LocalPool(WorkerConfig(plan, CacheKeys(), "auto", 1, []), 1, 1)) as pool:
        started[0].kill()
        with pytest.raises(GraderError, match="The process that was grading it ended"):
            pool.submit(task).result()
        assert pool.submit(task).result().result.score == 10
    assert [process.poll() for process in started[1:]] == [0]


def test_a_clusters_last_tasks_share_the_threads_of_their_own_machines():
    threads = {"tcp://a:1": 2, "tcp://a:2": 2, "tcp://a:3": 2, "tcp://b:1": 1, "tcp://c:1": 4}
    running = {"tcp://a:1": 1, "tcp://a:2": 1, "tcp://b:1": 1}
    assert cluster.divide_slots(threads, running) == {"tcp://a:1": 3, "tcp://a:2": 3, "tcp://b:1": 1}
