"""The sheet of staff, personal links, and `grader invite`."""

import csv
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from grader.site import links
from grader.site.state import Site
from tests.site.running_site import STAFF, RunningSite, site_course
from tests.web.marking import wait_until


@pytest.fixture
def course(tmp_path):
    return site_course(tmp_path, "url: https://cs101.example.edu/intro/\n")


def invite(course, *ids):
    course.run("invite", *ids)
    with (course.out / "invitations.csv").open(encoding="utf-8") as sheet:
        return {row["id"]: row for row in csv.DictReader(sheet)}


def owner(course, link):
    account = links.account_of(Site(course.folder), link.partition("#")[2])
    return account and account.id


def test_everybody_gets_a_link_of_which_only_a_hash_is_stored(course):
    rows = invite(course)
    assert [(row["email"], row["role"]) for row in rows.values()][2:4] == [
        ("uma@x.edu", "ta"),
        ("aa101@x.edu", "student"),
    ]
    assert [owner(course, row["link"]) for row in rows.values()] == list(rows)
    address, _, token = rows["aa101"]["link"].partition("#")
    assert address == "https://cs101.example.edu/intro/sign-in"
    holders = [path.name for path in course.out.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]
    assert holders == ["invitations.csv"]


def test_inviting_again_keeps_every_link_and_adds_newcomers(course):
    before = invite(course)
    course.edit("roster.csv", "dd404,", "ee505,Eve Elm,,002\ndd404,")
    after = invite(course)
    assert owner(course, after.pop("ee505")["link"]) == "ee505"
    assert after == before


def test_an_id_replaces_that_link_alone(course):
    before, after = invite(course), invite(course, "aa101")
    assert [owner(course, rows["aa101"]["link"]) for rows in (before, after)] == [None, "aa101"]
    assert after["bb202"] == before["bb202"]


@pytest.mark.parametrize(
    ("old", "new", "account"),
    [("aa101,", "zz999,", "zz999"), ("aa101@x.edu", "ash@x.edu", None), ("aa101,Ann Ash,aa101@x.edu,001\n", "", None)],
)
def test_a_link_follows_a_new_id_but_ends_with_a_corrected_address_or_a_drop(course, old, new, account):
    link = invite(course)["aa101"]["link"]
    assert owner(course.edit("roster.csv", old, new), link) == account


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,Ann,ann@x.edu,boss,", "`boss` is not a role"),
        ("AA101,Ann,ann@x.edu,ta,", "`aa101` belongs to a student too"),
        ("ann,Ann,Tom@x.edu,ta,", "`tom@x.edu` belongs to row 3 too"),
        (",Ann,ann@x.edu,ta,", "This row has no id"),
        ('ann,Ann,"a@x.edu, b@x.edu",ta,', "`a@x.edu, b@x.edu` is not one email address"),
    ],
)
def test_a_bad_row_of_staff_is_an_error(course, row, message):
    assert f"staff.csv:5: {message}" in course.write({"staff.csv": f"{STAFF}{row}\n"}).run("invite", status=2)


def test_a_sheet_of_staff_may_be_saved_by_a_spreadsheet(course):
    course.write({"staff.csv": "Our staff\n\nRole;Name;Login;Email address;Section\nTA;Tom Tran;tom;;1, 2\n"})
    assert Site(course.folder).accounts["tom"].sections == ("1", "2")


def test_no_link_is_made_for_an_unencrypted_address(course):
    assert "needs an https address" in course.edit("course.yaml", "https:", "http:").run("invite", status=2)


class Inbox:
    def __init__(self):
        self.messages, self.refused, self.full = [], set(), set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.full.intersection(envelope.rcpt_tos):
            return "552 The mailbox is full"
        text = message_from_bytes(envelope.content, policy=policy.default).get_content()
        self.messages.append((*envelope.rcpt_tos, next(word for word in text.split() if "/sign-in#" in word)))
        return "250 OK"


@pytest.fixture
def inbox(monkeypatch):
    """A mail server on this machine that wants a password, and the environment that leads to it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(
        inbox := Inbox(),
        hostname="127.0.0.1",
        port=port,
        ready_timeout=60,
        server_hostname="localhost",
        auth_require_tls=False,
        authenticator=lambda *args: AuthResult(success=args[-1].password == b"made-up secret", handled=False),
    )
    settings = {"SMTP_URL": f"smtp://127.0.0.1:{port}", "SMTP_USER": "course", "SMTP_PASSWORD": "made-up secret"}
    for name, value in (settings | {"MAIL_FROM": "CS 101 <cs101@x.edu>"}).items():
        monkeypatch.setenv(f"GRADER_{name}", value)
    server.start()
    yield inbox
    server.stop()


def test_each_person_is_mailed_their_own_link_once(course, inbox):
    inbox.refused, inbox.full = {"bb202@x.edu"}, {"cc303@x.edu"}
    assert "refused the mail to bb202, cc303" in course.run("invite", "--send", status=3)
    inbox.refused = inbox.full = set()
    assert "Mailed 2 links." in course.run("invite", "--send")
    assert [f"{owner(course, link)}@x.edu" for _, link in inbox.messages] == [address for address, _ in inbox.messages]
    assert len(inbox.messages) == 7
    assert not (course.out / "invitations.csv").exists()


def test_a_wrong_password_replaces_no_link_and_is_not_shown(course, inbox, monkeypatch):
    link = invite(course)["aa101"]["link"]
    monkeypatch.setenv("GRADER_SMTP_PASSWORD", "mistyped")
    printed = course.run("invite", "aa101", "--send", status=3)
    assert "Cannot send mail" in printed
    assert "mistyped" not in printed
    assert owner(course, link) == "aa101"


def test_mail_me_my_link_revokes_none_and_tells_a_stranger_nothing(tmp_path, stack, inbox):
    site = RunningSite(site_course(tmp_path), stack)
    addresses = ["nobody@x.edu", *["AA101@x.edu"] * 4, "bb202@x.edu"]
    assert len({site.visitor().post("/mail-link", 200, email=each).text for each in addresses}) == 1
    wait_until(lambda: len(inbox.messages) >= 4)
    site.stop()
    assert sorted(owner(site.course, link) for _, link in inbox.messages) == ["aa101"] * 3 + ["bb202"]
    assert owner(site.course, site.links["aa101"]) == "aa101"
