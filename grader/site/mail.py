"""Mailing personal links by SMTP. The server and its password come from the environment."""

import os
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import urlsplit

from grader.model.errors import GraderError, UsageError
from grader.model.hosts import is_loopback
from grader.model.people import Account
from grader.model.text import one_line

SERVER_VARIABLE, SENDER_VARIABLE = "GRADER_SMTP_URL", "GRADER_MAIL_FROM"
USER_VARIABLE, PASSWORD_VARIABLE = "GRADER_SMTP_USER", "GRADER_SMTP_PASSWORD"
_PORTS = {"smtp": 587, "smtps": 465}
_TIMEOUT = 30  # seconds
_BODY = """\
Hello {name},

This link signs you in to {title}:

{link}

It is yours alone, like a password: whoever has it can act as you. Keep this message, as the link stays valid.
If somebody else may have seen it, replace it on your account's page.
"""


@dataclass(frozen=True)
class Mailer:
    host: str
    port: int
    is_tls: bool  # from the start, and not by STARTTLS
    sender: str
    user: str
    password: str = field(repr=False)

    @staticmethod
    def from_environment() -> "Mailer | None":
        """Return the mailer that the environment describes; None if it has none. Raise UsageError if it is invalid."""
        if not (url := os.environ.get(SERVER_VARIABLE)):
            return None
        advice = (
            f"{SERVER_VARIABLE} must be like smtp://mail.example.edu:587, or start with smtps://, and have no user."
        )
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise UsageError(advice) from None
        if not parts.hostname or "@" in parts.netloc:
            raise UsageError(advice)
        if "@" not in parseaddr(sender := os.environ.get(SENDER_VARIABLE, ""))[1]:
            raise UsageError(f"Set {SENDER_VARIABLE} to the address that mail is to come from.")
        user, password = (os.environ.get(name, "") for name in (USER_VARIABLE, PASSWORD_VARIABLE))
        return Mailer(parts.hostname, port, parts.scheme == "smtps", sender, user, password)

    @contextmanager
    def connect(self) -> Iterator[smtplib.SMTP]:
        """Yield a connection, encrypted unless the server is on this machine. Raise GraderError on failure."""
        context = ssl.create_default_context()
        try:
            if self.is_tls:
                server: smtplib.SMTP = smtplib.SMTP_SSL(self.host, self.port, timeout=_TIMEOUT, context=context)
            else:
                server = smtplib.SMTP(self.host, self.port, timeout=_TIMEOUT)
            with closing(server):
                if not self.is_tls and not is_loopback(self.host):
                    server.starttls(context=context)
                if self.user:
                    server.login(self.user, self.password)
                yield server
        except OSError as error:  # smtplib's errors are among them.
            raise GraderError(f"Cannot send mail through {self.host}:{self.port}: {error}") from None

    def send_link(self, server: smtplib.SMTP, account: Account, title: str, link: str) -> bool:
        """Mail somebody their link. Return False if the server refuses their address, or this message."""
        message = EmailMessage()
        message["From"], message["To"] = self.sender, account.email
        message["Subject"] = f"Your link to {one_line(title)}"
        message["Date"] = formatdate()
        message["Message-ID"] = make_msgid(domain=parseaddr(self.sender)[1].rpartition("@")[2])
        message.set_content(_BODY.format(name=one_line(account.name), title=one_line(title), link=link))
        try:
            server.send_message(message, to_addrs=[account.email])
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, smtplib.SMTPNotSupportedError):
            return False
        return True
