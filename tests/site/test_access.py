"""Every route, as everybody who might try it."""

import json
import random
import re
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from textwrap import dedent
from unittest.mock import Mock

import pytest

from grader.site.address import Address
from grader.site.http.app import create_app
from grader.site.uploads import MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES
from grader.web.views import page_id
from tests.course.graded_course import GOOD, HIDDEN
from tests.site.running_site import OPEN, STYLE, RunningSite, Visitor, add_assignment, multipart, new_site, site_course
from tests.site.running_site import student_path as path_of
from tests.support import cli

STRANGER, OWNER, OTHER, TA, INSTRUCTOR = None, "aa101", "bb202", "tom", "irma"
EVERYBODY = STRANGER, OWNER, OTHER, TA, INSTRUCTOR
SIGNED_IN, STUDENTS, STAFF = EVERYBODY[1:], (OWNER, OTHER), (TA, INSTRUCTOR)
SECRET = "OwnersSecret"
MARKUP = f"<script>{SECRET}</script>"
STUDENT = "/staff/{assignment}/students/{student}"
MARKING = "/staff/{assignment}/marking/"
# Who gets past the guard. The paths are about the work of OWNER.
ALLOWED = {
    ("GET", "/"): SIGNED_IN,
    ("GET", "/static/{name}"): EVERYBODY,
    ("GET", "/page/{name}"): EVERYBODY,
    ("GET", "/{path}"): (),
    ("GET", "/sign-in"): EVERYBODY,
    ("POST", "/sign-in"): EVERYBODY,
    ("POST", "/sign-out"): EVERYBODY,
    ("POST", "/mail-link"): (),  # This site has no mail server.
    ("GET", "/account"): SIGNED_IN,
    ("POST", "/account/link"): SIGNED_IN,
    ("GET", "/api/assignments"): STUDENTS,
    ("GET", "/assignments/{assignment}"): STUDENTS,
    ("GET", "/assignments/{assignment}/pictures/{name}"): STUDENTS,
    ("GET", "/assignments/{assignment}/handout/{language}"): STUDENTS,
    ("POST", "/assignments/{assignment}/partner"): STUDENTS,
    ("GET", "/assignments/{assignment}/feedback"): [OWNER],
    ("POST", "/assignments/{assignment}/requests"): STUDENTS,
    ("POST", "/assignments/{assignment}/{kind}"): STUDENTS,
    ("POST", "/api/assignments/{assignment}/{kind}"): STUDENTS,
    ("GET", "/assignments/{assignment}/uploads/{number}"): [OWNER],
    ("GET", "/assignments/{assignment}/uploads/{number}/status"): [OWNER],
    ("GET", "/assignments/{assignment}/uploads/{number}/files"): [OWNER],
    ("GET", "/api/assignments/{assignment}/uploads/{number}"): [OWNER],
    ("GET", "/queue"): STAFF,
    ("GET", "/staff/{assignment}"): STAFF,
    ("GET", STUDENT): STAFF,
    ("POST", STUDENT + "/requests/{key}"): STAFF,
    ("POST", STUDENT + "/flags"): STAFF,
    ("GET", STUDENT + "/attempts/{attempt}/files"): STAFF,
    ("GET", STUDENT + "/attempts/{attempt}/fix"): STAFF,
    ("POST", STUDENT + "/attempts/{attempt}/fix"): STAFF,
    ("POST", STUDENT + "/attempts/{attempt}/fix/remove"): STAFF,
    ("GET", MARKING): STAFF,
    ("GET", MARKING + "api/class"): STAFF,
    ("GET", MARKING + "api/students/{id}"): STAFF,
    ("GET", MARKING + "api/students/{id}/text"): STAFF,
    ("GET", MARKING + "api/students/{id}/file"): STAFF,
    ("POST", MARKING + "api/edits"): STAFF,
    ("POST", MARKING + "api/presence"): STAFF,
    ("POST", "/staff/{assignment}/regrade"): [INSTRUCTOR],
    ("POST", "/staff/{assignment}/release"): [INSTRUCTOR],
    ("POST", STUDENT + "/separate"): [INSTRUCTOR],
    ("GET", "/exceptions"): [INSTRUCTOR],
    ("POST", "/exceptions"): [INSTRUCTOR],
    ("POST", "/exceptions/{number}/remove"): [INSTRUCTOR],
}
VALUES = {"assignment": "hw", "student": page_id(OWNER), "id": page_id(OWNER), "number": 1, "key": 1}
VALUES |= {"attempt": "site-1", "kind": "checks", "language": "python", "path": "out/.state/gradebook.sqlite"}
NAMES = {"/static": "site.js", "/page": "main.js", "/assignments": "figure.png"}


def fill(route):
    return route.format(**VALUES, name=NAMES.get(f"/{route.split('/')[1]}")) + "?name=page.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One site for all routes. Together, these tests stay below each student's rate limit."""
    with new_site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="module")
def visitors(site):
    """Everybody's browser, once OWNER has handed in markup, got their feedback, and asked for a regrade."""
    add_assignment(site.course, "hw", hidden=HIDDEN + STYLE)
    site.course.write({"student_template/hw/figure.png": "A picture"})
    visitors = {account: site.visitor(account) for account in EVERYBODY}
    visitors[OWNER].hand_in("hw", {"main.py": f"{GOOD}  # {MARKUP}", "page.html": MARKUP, "<i>.txt": ""})
    site.await_class("hw")
    visitors[TA].mark("hw", OWNER, 3)
    visitors[INSTRUCTOR].post("/staff/hw/release")
    visitors[OWNER].post("/assignments/hw/requests", item="Style", text=MARKUP)
    visitors[INSTRUCTOR].post("/exceptions", student=OWNER, assignment="hw", change="+1d", reason="AnIllness")
    return visitors


def test_the_table_knows_every_route():
    routes = create_app(Mock(address=Address("https://cs101.example.edu"))).router.routes()
    assert {(route.method, route.resource.canonical) for route in routes} == set(ALLOWED)


@pytest.mark.parametrize(("method", "route"), [each for each in ALLOWED if each != ("POST", "/account/link")])
def test_each_route_answers_only_those_who_may_use_it(site, visitors, method, route):
    for account in EVERYBODY:
        body = f"link={site.links[account or OWNER]}" if method == "POST" else None
        reply = visitors[account].ask(method, fill(route), body, {"Content-Type": "application/x-www-form-urlencoded"})
        assert reply.status < 500, account
        assert (reply.status not in (401, 403, 404)) == (account in ALLOWED[method, route]), (account, reply)
        assert account in (OWNER, *STAFF) or SECRET.encode() not in reply.body
        assert account == INSTRUCTOR or b"AnIllness" not in reply.body
        assert account in STAFF or b"424242" not in reply.body


def test_replacing_a_link_signs_out_every_other_browser(site):
    site.visitor().post("/account/link", 401)
    first, second = site.visitor("dd404"), site.visitor("dd404")
    reply = first.post("/account/link", 200)
    first.cookie = reply.headers["Set-Cookie"].partition(";")[0]
    assert first.cookie.partition("=")[2] in reply.text
    assert [each.get("/").status for each in (first, second)] == [200, 401]


@pytest.mark.parametrize("origin", [None, "null", "https://other.example", "http://127.0.0.1:1"])
def test_no_other_site_can_send_a_form(visitors, origin):
    for method, route in ALLOWED:
        if method == "POST":
            account = next(filter(None, ALLOWED[method, route]), OWNER)
            reply = visitors[account].ask(method, fill(route), "", {"Origin": origin})
            assert (reply.status, "not sent by a page of" in reply.text) == (403, True), route


def test_a_foreign_host_name_is_refused(visitors):
    assert visitors[OWNER].ask("GET", "/", headers={"Host": "other.example"}).status == 403


def test_a_students_files_and_text_are_never_rendered(visitors):
    seen = 0
    for (method, route), accounts in ALLOWED.items():
        for account in accounts if method == "GET" else ():
            reply = visitors[account].get(fill(route))
            policy = reply.headers["Content-Security-Policy"]
            assert reply.headers["X-Content-Type-Options"] == "nosniff"
            if reply.headers.get_content_type() == "text/html":
                assert MARKUP not in reply.text
                assert "<i>" not in reply.text
                assert "script-src 'self';" in policy
                seen += SECRET in reply.text
            else:
                assert policy == "default-src 'none'; sandbox"
    assert seen >= 6


def test_an_assignment_without_opens_is_not_there_for_students(visitors):
    assert "task" not in [each["id"] for each in visitors[OWNER].get("/api/assignments").json()]
    for route in ("", "/handout/python", "/feedback"):
        assert visitors[OWNER].get(f"/assignments/task{route}").status == 404
    assert visitors[OWNER].send("task", GOOD).status == 404


def test_a_link_does_not_switch_accounts_unasked(site):
    visitor = site.visitor(OWNER)
    assert "To become Bo Birch" in visitor.post("/sign-in", 409, link=site.links[OTHER]).text
    visitor.post("/sign-in", link=site.links[OTHER], confirmed="yes")


def test_a_header_signs_nobody_in_unless_the_course_turns_that_on(site):
    assert site.visitor().ask("GET", "/", headers={"X-Remote-User": INSTRUCTOR}).status == 401


def test_no_token_is_logged_even_from_a_malformed_request(site, visitors):
    token = site.links[OWNER].partition("#")[2]
    with socket.create_connection(("127.0.0.1", Address(site.url).port), timeout=60) as connection:
        connection.sendall(f"GET / HTTP/1.1\r\nAuthorization Bearer {token}\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    assert token not in site.log.read_text()


def test_student_code_cannot_read_the_gradebook_or_the_links(site):
    paths = [site.course.out / name for name in (".state/gradebook.sqlite", "invitations.csv", "../staff.csv")]
    assert all(path.read_bytes() for path in paths)
    code = f"""\
        def read(path):
            try:
                return open(path, "rb").read()
            except OSError:
                return b""

        def f(n):
            return n + 1 + sum(len(read(path)) for path in {list(map(str, paths))})
        """
    status = site.visitor("cc303").hand_in(add_assignment(site.course, "spy", OPEN), dedent(code))
    assert [case["verdict"] for case in status["result"]["cases"]] == ["passed", "passed"]


def zipped(files):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        (lambda: {"big.txt": b"1" * (MAX_UPLOAD_BYTES + 1)}, 413, "20 MB and 2,000 files at most"),
        (lambda: {f"{number}.txt": "" for number in range(2003)}, 413, "20 MB and 2,000 files at most"),
        (lambda: {"work.zip": zipped({"big.txt": b"1" * (MAX_UNPACKED_BYTES + 1)})}, 400, "Only 50 MB"),
        (lambda: {"work.zip": zipped({"main.py": GOOD})[:40]}, 400, "damaged"),
        (lambda: {"../main.py": GOOD}, 400, "leads out of the folder"),
        (lambda: {"main.pyc": GOOD}, 400, "nothing to grade"),
        (dict, 400, "Choose your files"),
    ],
)
def test_a_bad_upload_gets_a_refusal_and_no_receipt(site, visitors, files, status, message):
    student = site.visitor("cc303")
    reply = student.send("hw", files())
    assert (reply.status, message in reply.text) == (status, True), reply
    assert "Your uploads" not in student.page("/assignments/hw")


def test_a_huge_upload_is_refused_before_it_is_read(visitors):
    headers = multipart(GOOD)[1] | {"Content-Length": str(10**10)}
    assert visitors[OTHER].ask("POST", "/assignments/hw/hand-ins", b"", headers).status == 413


def test_an_upload_that_is_cut_short_is_not_handed_in(visitors):
    body, headers = multipart(GOOD)
    assert visitors[OTHER].ask("POST", "/assignments/hw/hand-ins", body[:-20], headers).status == 400


def test_a_flood_is_refused_and_does_not_stop_others(tmp_path, stack):
    site = RunningSite(site_course(tmp_path), stack)
    flooder, name = site.visitor(OWNER), add_assignment(site.course, "hw")
    assert [flooder.send(name, GOOD).status for _ in range(31)] == [200] * 30 + [429]
    assert site.visitor(OTHER).send(name, GOOD).status == 200


def test_pages_are_served_while_a_large_upload_is_stored(site):
    student, reader, name = site.visitor("cc303"), site.visitor(TA), add_assignment(site.course, "large")
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(student.send, name, {"main.py": GOOD, "data.bin": random.Random(1).randbytes(15 * 2**20)})
        statuses = {reader.get("/account").status for _ in iter(upload.done, True)}
    assert (upload.result().status, statuses) == (200, {200})


def test_the_schools_proxy_signs_people_in_only_with_its_secret(tmp_path, stack):
    secret = "made up for this test only"
    course = site_course(tmp_path, "sso_header: X-Remote-User\n")
    assert "set GRADER_PROXY_SECRET" in course.run("serve", "--port", "0", status=2)
    site = RunningSite(course, stack, environment={"GRADER_PROXY_SECRET": secret})

    def ask(user, given):
        return Visitor(site).ask("GET", "/account", headers={"X-Remote-User": user, "X-Proxy-Secret": given})

    assert "Ann Ash" in ask("AA101@x.edu", secret).text
    refused = [(INSTRUCTOR, None), (INSTRUCTOR, "guess"), ("Ann Ash", secret), ("aa101@other.edu", secret)]
    assert [ask(*each).status for each in refused] == [401] * 4
    assert secret not in json.dumps(site.grading_process().environ())


@pytest.mark.parametrize(
    ("settings", "args", "message"),
    [
        ("", ["--host", "0.0.0.0"], "give that https address as `url`"),
        ("url: http://cs101.example.edu", [], "needs an https address"),
        ("", ["--isolation", "basic"], "the site does not run there"),
        ("", ["--cluster", "tcp://cluster.invalid:8786"], "unencrypted"),
    ],
)
def test_an_unsafe_site_does_not_start(tmp_path, settings, args, message):
    done = cli("serve", "--port", "0", *args, cwd=site_course(tmp_path, settings).folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_course_has_one_site_at_a_time(site):
    assert "running already" in site.course.run("serve", "--port", "0", status=2)


def test_one_markers_tab_cannot_save_as_another_who_has_signed_in_since(site, visitors):
    headers = {"X-Class": re.search(r'name="class-id" content="(\w+)"', visitors[TA].page("/staff/hw/marking/"))[1]}
    replies = [visitors[each].ask("POST", "/staff/hw/marking/api/edits", "[]", headers) for each in STAFF]
    assert [reply.status for reply in replies] == [200, 403]


def test_a_ta_sees_no_other_tas_mean(site, visitors):
    assert "3 / 5" in visitors[INSTRUCTOR].page("/staff/hw")
    assert "3 / 5" not in site.visitor("uma").page("/staff/hw")
    assert "Grant an exception" not in visitors[TA].page(path_of("hw", OWNER))
