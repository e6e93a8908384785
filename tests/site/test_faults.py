"""Kills, a full disk, broken edits, a cluster and a proxy: no upload with a receipt is lost, or graded wrongly."""

import re
import resource
import shutil
import socket
import sqlite3
import ssl
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime

import psutil
import pytest

from grader.gradebook.output_dir import database_in
from grader.site.address import Address
from grader.site.state import Site
from tests.course.graded_course import BAD, GOOD, SECTIONS
from tests.course.test_runs import cluster  # noqa: F401
from tests.site.running_site import OPEN, RunningSite, add_assignment, score_of, site_course
from tests.support import ROOT, cli, need_program, write
from tests.web.marking import wait_until

SLOW = "import time\ndef f(n):\n    time.sleep(0.3)\n    return n + 1\n"


@pytest.fixture
def site(tmp_path, stack):
    course = site_course(tmp_path)
    add_assignment(course, "hw", OPEN + "attempts: {most: 3}")
    return RunningSite(course, stack)


def progress_of(visitor, number):
    return visitor.page(f"/assignments/hw/uploads/{number}")


def test_every_upload_with_a_receipt_is_graded_after_a_kill_in_a_rush(site):
    receipts = []

    def rush(student):
        visitor = site.visitor(student)
        with suppress(OSError):
            for version in range(3):
                receipts.append((visitor, visitor.send("hw", f"{SLOW}# {student} {version}").json()))

    with ThreadPoolExecutor(4) as pool:
        rushes = pool.map(rush, SECTIONS)
        wait_until(lambda: len(receipts) >= 5)
        site.kill()
        list(rushes)
    site.start(Address(site.url).port)
    for visitor, receipt in receipts:
        status = visitor.await_result("hw", receipt["number"])
        assert (status["receipt"], score_of(status)) == (receipt["receipt"], 20)


def test_class_grades_what_a_stopped_site_received_and_a_release_waits_for_that(site):
    ann = site.visitor("aa101")
    ann.hand_in("hw", BAD)
    site.await_class("hw")
    site.grading_process().suspend()
    ann.send("hw", GOOD).json()
    site.kill()
    assert "not graded yet" in site.course.run("release", "hw", status=2)
    site.course.run("class", "hw")
    assert site.course.column("hw/grades.csv", "total")["aa101"] == "20"


def test_the_queue_goes_on_when_the_grading_process_or_a_worker_is_killed(site):
    ann = site.visitor("aa101")
    ann.hand_in("hw", BAD)
    site.await_class("hw")
    for version, victims in enumerate([lambda: site.grading_process().children(), lambda: [site.grading_process()]]):
        site.await_class("hw")
        processes = victims()
        number = ann.send("hw", f"{SLOW}# {version}").json()["number"]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert score_of(ann.await_result("hw", number)) == 20


def test_the_wait_for_a_busy_gradebook_does_not_make_an_upload_later(site):
    ann = site.visitor("aa101")
    with closing(sqlite3.connect(database_in(site.course.out).path, timeout=60)) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN EXCLUSIVE")
        sending = pool.submit(ann.send, "hw", GOOD)
        time.sleep(4)
        freed = datetime.now(UTC).replace(microsecond=0)
        other.rollback()
        assert sending.result().status == 200
    assert Site(site.course.folder).uploads_of("aa101", "hw")[0].time < freed


def test_a_full_disk_gives_no_receipt_and_the_queue_resumes(site):
    ann, server = site.visitor("aa101"), psutil.Process(site.process.pid)
    ann.hand_in("hw", BAD)
    site.await_class("hw")
    grading, unlimited = site.grading_process(), resource.getrlimit(resource.RLIMIT_FSIZE)
    grading.rlimit(resource.RLIMIT_FSIZE, (1000, unlimited[1]))  # Every write to the gradebook now fails.
    number = ann.send("hw", GOOD).json()["number"]
    wait_until(lambda: "Grading is paused" in progress_of(ann, number))

    server.rlimit(resource.RLIMIT_FSIZE, (1000, unlimited[1]))
    refusal = ann.send("hw", SLOW)
    assert (refusal.status, "nothing was saved or handed in" in refusal.text) == (503, True)
    assert "1 of 3" in ann.page("/assignments/hw")
    for process in (server, grading):
        process.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert score_of(ann.await_result("hw", number)) == 20
    assert ann.hand_in("hw", SLOW)["progress"] == "This is attempt 3 of 3."


@pytest.mark.parametrize(
    ("file", "right", "wrong", "problem"),
    [
        ("hidden.yaml", "424243", "424244", "The reference fails `Hidden`"),
        ("assignment.yaml", "due: ", "due: [", "yaml:"),
    ],
)
def test_a_broken_edit_grades_nobody_and_leaves_the_site_up_even_after_a_restart(site, file, right, wrong, problem):
    ann, bo, tom = map(site.visitor, ("aa101", "bb202", "tom"))
    ann.hand_in("hw", GOOD)
    site.await_class("hw")
    site.course.edit(f"testcases/hw/{file}", right, wrong)
    number = bo.send("hw", f"{GOOD}  # Bo's").json()["number"]
    site.visitor("irma").post("/staff/hw/regrade")
    wait_until(lambda: "Grading is paused" in progress_of(bo, number))
    site.stop()
    site.start(Address(site.url).port)
    wait_until(lambda: "Grading is paused" in progress_of(bo, number))
    assert problem in site.visitor("irma").page("/")
    assert "is paused" in tom.page("/")
    assert tom.get("/staff/hw/marking/api/class").status == 200
    assert site.course.column("hw/grades.csv", "total") == {"aa101": "20", "bb202": "", "cc303": "", "dd404": ""}

    site.course.edit(f"testcases/hw/{file}", wrong, right)
    assert score_of(bo.await_result("hw", number)) == 20


def test_a_cluster_grades_the_queue(tmp_path, stack, cluster):  # noqa: F811
    course = site_course(tmp_path)
    add_assignment(course, "hw")
    site = RunningSite(course, stack, "--cluster", cluster.scheduler_address)
    ann = site.visitor("aa101")
    number = ann.send("hw", BAD).json()["number"]
    assert "result" not in ann.get(f"/api/assignments/hw/uploads/{number}").json()
    cluster.scale(1)
    assert score_of(ann.await_result("hw", number)) == 10
    assert score_of(ann.hand_in("hw", GOOD, "checks")) == 10
    assert site.await_class("hw")["aa101"] == "10"


def start_nginx(folder, stack, port, upstream):
    """Run nginx with the manual's settings, at other addresses and with a certificate of its own."""
    need_program("nginx", "openssl")
    write(folder, {})
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout key.pem -out cert.pem"
    names = "-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/instructors/deployment.md").read_text(), re.DOTALL)[1]
    server = re.sub(r"/etc/\S+/(\w+\.pem)", rf"{folder}/\1", server).replace("listen 443", f"listen 127.0.0.1:{port}")
    paths = "".join(f"{each}_temp_path {folder};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    http = f"access_log {folder}/access.log; {paths} {server.replace('http://127.0.0.1:8780', upstream)}"
    write(folder, {"nginx.conf": f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {http} }}"})
    nginx = stack.enter_context(subprocess.Popen([shutil.which("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]))
    stack.callback(nginx.terminate)
    wait_until((folder / "pid").exists)


def test_the_site_works_behind_nginx(tmp_path, stack, browser):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    course = site_course(tmp_path, f"url: https://127.0.0.1:{port}/cs101\n")
    add_assignment(course, "hw")
    site, proxy = RunningSite(course, stack), tmp_path / "nginx"
    assert site.first_line.startswith(f"https://127.0.0.1:{port}/cs101/ ")
    start_nginx(proxy, stack, port, site.url)
    context = ssl.create_default_context(cafile=proxy / "cert.pem")
    with urllib.request.urlopen(f"https://127.0.0.1:{port}/cs101/sign-in", context=context) as response:
        assert response.status == 200

    environment = {"SSL_CERT_FILE": str(proxy / "cert.pem"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    work = write(tmp_path / "work", {"main.py": GOOD, "data.bin": b"".join(b"%d" % n for n in range(10**6))})
    assert cli("submit", "--link", site.links["aa101"], cwd=work, env=environment).returncode == 0

    page = stack.enter_context(browser.new_context(ignore_https_errors=True)).new_page()
    page.goto(site.links["tom"])
    page.get_by_role("link", name="Title of hw").click()
    wait_until(lambda: page.reload() and page.get_by_text("Open the marking page").is_visible())
    page.get_by_text("Open the marking page").click()
    page.get_by_role("heading", name="Ann Ash").wait_for()
    [cookie] = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/cs101")
    assert cookie["value"] not in (proxy / "access.log").read_text()
