"""The staff's overviews: of the course, of their queue, and of one assignment."""

from typing import Any, NamedTuple

from aiohttp import web

from grader.gradebook.database import now
from grader.model.people import Role
from grader.model.policy import Policy
from grader.site import progress, staff_queue
from grader.site.grading.messages import EVERY_ASSIGNMENT
from grader.site.http.visit import Access, Routes, Visit
from grader.site.schedule import Schedule, find_schedule, open_assignments
from grader.site.state import Site
from grader.web.views import page_id

_FOR_INSTRUCTORS = "An instructor can see why."  # An error in the exceptions may quote a reason.
routes = Routes()


class _AssignmentLine(NamedTuple):
    id: str
    title: str
    policy: Policy
    is_open: bool
    handed_in: int  # students
    marked: int  # of those
    waiting: int  # uploads
    released: int  # students


class _StudentLine(NamedTuple):
    id: str
    page_id: str
    name: str
    schedule: Schedule
    progress: progress.StudentProgress | None  # None until the class is graded with them
    marker: str  # a name


async def home(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        names = site.course.assignments_by_due
        return {
            "assignments": [_assignment_line(site, name, _student_lines(site, name)) for name in names],
            "students": sum(not each.is_staff for each in site.accounts.values()),
            "queue": staff_queue.list_queue(site),
            "problems": _list_problems(visit, site, names),
        }

    return visit.page("staff_home", **await visit.services.slow.read(read))


@routes.add("GET", "/queue", Access.STAFF)
async def show_queue(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        entries = sorted(staff_queue.list_queue(site), key=lambda entry: entry.marker != visit.account.id)
        names = {each: site.name_of(each) for entry in entries for each in (entry.student, entry.marker)}
        return {"entries": entries, "names": names}

    return visit.page("queue", page_id=page_id, **await visit.services.slow.read(read))


@routes.add("GET", "/staff/{assignment}", Access.STAFF)
async def show_class(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        name = visit.require_assignment(site)
        students = _student_lines(site, name)
        return {
            "assignment": _assignment_line(site, name, students),
            "students": students,
            "items": progress.class_progress(site, name).items,
            "markers": progress.marker_progress(site, name),
            "is_graded": site.class_info(name) is not None,
            "has_new_work": site.has_new_work(name),
            "why_not_final": site.records.why_not_final(name) if site.class_info(name) else "",
            "problems": _list_problems(visit, site, [name]),
        }

    services, values = visit.services, await visit.services.slow.read(read)
    report = services.grading.report
    values |= {"run": report.runs.get(visit.assignment), "release": services.releases.get(visit.assignment)}
    return visit.page("class", is_running=visit.assignment in report.running, **values)


def _student_lines(site: Site, assignment: str) -> list[_StudentLine]:
    """Return a line for each student on the roster."""
    students, markers = progress.class_progress(site, assignment).students, progress.markers_of(site, assignment)
    lines, time = [], now()
    for account in sorted(site.accounts.values(), key=lambda account: account.id.casefold()):
        if not account.is_staff:
            key, marker = account.id, site.name_of(markers.get(account.id, ""))
            schedule = find_schedule(site, key, assignment, time)
            lines.append(_StudentLine(key, page_id(key), account.name, schedule, students.get(key), marker))
    return lines


def _assignment_line(site: Site, name: str, students: list[_StudentLine]) -> _AssignmentLine:
    with_work = [each for each in students if each.schedule.has_work]
    return _AssignmentLine(
        id=name,
        title=site.course.titles[name],
        policy=site.course.policies[name],
        is_open=name in open_assignments(site, now()),
        handed_in=len(with_work),
        marked=sum(bool(each.progress and each.progress.has_work and each.progress.is_marked) for each in with_work),
        waiting=sum(upload.assignment == name for upload in site.waiting()),
        released=len(site.feedback.of(name)),
    )


def _list_problems(visit: Visit, site: Site, assignments: list[str]) -> list[tuple[str, str]]:
    """Return a heading and a text for each thing that keeps the site from doing its work for these assignments."""
    report, handouts = visit.services.grading.report, visit.services.handouts
    is_instructor = visit.account.role is Role.INSTRUCTOR
    heading = "The course's files have errors, so their last valid version applies"
    problems = [(heading, text if is_instructor else _FOR_INSTRUCTORS) for text in site.problems]
    for name in site.hand_ins.assignments() - site.course.policies.keys():
        problems.append(
            (f"Hand-ins for `{name}` do not count", "It is not in testcases. Give its folder that name again.")
        )
    for name in (EVERY_ASSIGNMENT, *assignments):
        if name in report.problems:
            problems.append(
                (f"Grading{f' of {name}' if name else ''} is paused. Uploads are kept", report.problems[name])
            )
        if name in handouts.problems:
            problems.append((f"The handout of {name} could not be made", handouts.problems[name]))
        if name in report.runs and not report.runs[name].succeeded:
            output = report.runs[name].output if is_instructor else _FOR_INSTRUCTORS
            problems.append((f"The class of {name} is not fully graded. This is tried again", output))
    return problems
