"""The course's site on loopback: one upload while it is idle, and a rush of 1,000 from 250 students."""

import asyncio
import csv
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import quantiles
from typing import Any

import aiohttp
import psutil

from benchmark.classes import source, write_class
from benchmark.single import SOLUTION, write_assignment
from benchmark.timing import GRADER, Cost, Row, compare, memory_row, run, write

_STUDENTS, _UPLOADS_EACH = 250, 4
_ASSIGNMENT = "gcd40"
_PAGES = ("/", f"/assignments/{_ASSIGNMENT}")
_PAGE_INTERVAL = 0.1  # seconds
_SETTLING_SECONDS = 4  # in which the site takes an upload into its class, and is idle again
_MAX_SECONDS = 900


class Students:
    """The browsers of a course's students."""

    def __init__(self, course: Path, url: str, server: psutil.Process) -> None:
        run(course, GRADER, "invite")
        with (course / "out" / "invitations.csv").open() as sheet:
            self._tokens = [row["link"].partition("#")[2] for row in csv.DictReader(sheet)]
        self._url, self.server = url, server

    def session(self, student: int) -> aiohttp.ClientSession:
        headers = {"Authorization": f"Bearer {self._tokens[student]}"}
        return aiohttp.ClientSession(self._url, headers=headers, raise_for_status=True)

    async def hand_in(self, student: int, sources: list[str], spread: float = 0) -> None:
        """Upload each source at a random time within `spread` seconds, and wait for results with full points."""
        start, seeded = time.monotonic(), random.Random(student)
        async with self.session(student) as session:
            statuses = []
            for text, delay in zip(sources, sorted(seeded.uniform(0, spread) for _ in sources), strict=True):
                await asyncio.sleep(start + delay - time.monotonic())
                statuses.append(await _upload(session, text))
            for status in statuses:
                while "result" not in status:
                    async with session.get(f"/api/assignments/{_ASSIGNMENT}/uploads/{status['number']}") as response:
                        status = await response.json()
                if any(case["verdict"] != "passed" for case in status["result"]["cases"]):
                    raise SystemExit(f"A correct upload failed: {status}")

    async def time_pages(self, seconds: list[float], count: int) -> None:
        """Load `count` pages at fixed intervals, however slow they are, and add how long each took to `seconds`."""

        async def load(number: int) -> None:
            async with self.session(number % _STUDENTS) as session:
                start = time.perf_counter()
                async with session.get(_PAGES[number % len(_PAGES)]) as response:
                    await response.read()
                seconds.append(time.perf_counter() - start)

        async with asyncio.TaskGroup() as group:
            for number in range(count):
                group.create_task(load(number))
                await asyncio.sleep(_PAGE_INTERVAL)


async def _upload(session: aiohttp.ClientSession, text: str) -> Any:
    form = aiohttp.FormData()
    form.add_field("files", text.encode(), filename="solution.py")
    async with session.post(f"/api/assignments/{_ASSIGNMENT}/hand-ins", data=form) as response:
        return await response.json()


def write_course(course: Path) -> Path:
    """Write a course with one open assignment, and one more student than the rush has."""
    write(course / "course.yaml", "format: 1\ntimezone: UTC\nroster: roster.csv\nlate: {penalty: 10%, free_days: 2}\n")
    write(course / "roster.csv", "id,name\n" + "".join(f"s{number},Name {number}\n" for number in range(_STUDENTS + 1)))
    write(course / "reference" / _ASSIGNMENT / "python" / "solution.py", SOLUTION)
    with (write_assignment(course, 40) / "assignment.yaml").open("a") as file:
        file.write("opens: 2020-01-01\ndue: 2100-01-01 22:00\nattempts: {most: 50}\n")
    return course


@contextmanager
def _running_site(course: Path) -> Iterator[Students]:
    command = GRADER, "serve", "--port", "0"
    with subprocess.Popen(command, cwd=write_course(course), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Students(course, server.stdout.readline().strip(), psutil.Process(server.pid))
        finally:
            server.terminate()


def rows(root: Path) -> Iterator[Row]:
    with _running_site(root / "idle") as students:
        yield _idle_row(root, students)
    work = write_class(root, _STUDENTS * _UPLOADS_EACH)
    for label, spread in (("within a minute", 60), ("all at once", 0)):
        in_class = run(root, GRADER, "class", write_assignment(root, 40), work, "--out", f"out{spread}")
        with _running_site(root / f"rush{spread}") as students:
            yield from _rush_rows(f"1,000 uploads {label}", students, spread, in_class.seconds)


def _idle_row(root: Path, students: Students) -> Row:
    folder, work = write_assignment(root, 40), write(root / "work" / "solution.py", SOLUTION)

    def upload() -> Cost:
        start = time.perf_counter()
        asyncio.run(students.hand_in(_STUDENTS, [source(time.time_ns())]))
        cost = Cost(time.perf_counter() - start)
        time.sleep(_SETTLING_SECONDS)
        return cost

    measure = "From an upload to its result on an idle site, against `grade`"
    return compare(measure, 1, upload, lambda: run(root, GRADER, "grade", folder, work), 9)


def _rush_rows(rush: str, students: Students, spread: float, in_class: float) -> Iterator[Row]:
    idle: list[float] = []
    time.sleep(_SETTLING_SECONDS)
    asyncio.run(students.time_pages(idle, 200))
    seconds, pages, peak_mb = asyncio.run(asyncio.wait_for(_rush(students, spread), _MAX_SECONDS))

    detail = f"{seconds:.2f} s against {in_class:.2f} s, with none lost; 1 pair"
    yield Row(f"{rush}, against `class`", seconds / in_class, 1 / 0.8, detail)
    busy_95, idle_95 = (quantiles(each, n=20)[-1] for each in (pages, idle))
    detail = f"{busy_95 * 1000:.1f} ms against {idle_95 * 1000:.1f} ms; {len(pages)} pages"
    yield Row("Pages meanwhile, against idle ones, at the 95th percentile", busy_95 / idle_95, 5, detail)
    yield memory_row("Memory of the site meanwhile", peak_mb, 300)


async def _rush(students: Students, spread: float) -> tuple[float, list[float], float]:
    """Have everybody upload. Return the time until the last result, the pages' times, and the peak memory."""
    pages: list[float] = []
    sizes: list[float] = []
    watchers = [
        asyncio.create_task(each) for each in (students.time_pages(pages, 10_000), _sample(students.server, sizes))
    ]
    start = time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for student in range(_STUDENTS):
            sources = [source(student * _UPLOADS_EACH + each) for each in range(_UPLOADS_EACH)]
            group.create_task(students.hand_in(student, sources, spread))
    seconds = time.perf_counter() - start
    for task in watchers:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    return seconds, pages, max(sizes)


async def _sample(server: psutil.Process, sizes: list[float]) -> None:
    """Add the MB of the server and of its grading process to `sizes`, every second. Workers are not counted."""
    processes = [server, *server.children()]
    while True:
        sizes.append(sum(each.memory_info().rss for each in processes) / 2**20)
        await asyncio.sleep(1)
