"""Who can sign in to a course's site: the students of its roster, and the people in its sheet of staff."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.model.errors import suggest
from grader.model.normalization import normalize_id, normalize_text
from grader.model.people import Account, Role, RosterEntry, section_names
from grader.sheets import tables

_SYNONYMS = {
    "id": ("login", "username", "netid", "user id", "staff id"),
    "name": ("full name",),
    "email": ("email address", "e mail", "mail"),
}
_ROLES = {"instructor": Role.INSTRUCTOR, "ta": Role.TA, "teaching assistant": Role.TA}
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*")


def list_accounts(staff: Path | None, students: Sequence[RosterEntry], warnings: list[str]) -> list[Account]:
    """Return the staff's accounts and then the students'. Raise AuthorError if the sheet of staff has errors."""
    accounts = list(map(_student_account, students))
    if not staff:
        return accounts
    table = tables.read_table(staff, ("id", "name", "role"), ("email", "section"), prose=["name"], synonyms=_SYNONYMS)
    warnings += table.warnings
    taken = {normalize_text(login): "a student" for account in accounts for login in account.logins}
    sections = {normalize_id(name): name for account in accounts for name in account.sections}

    def parse(row: tables.SheetRow) -> Account:
        """Return a row's account. Raise ValueError if it shares an id or an address with anybody before it."""
        account = _parse_staff(row, sections, warnings)
        for login in dict.fromkeys(map(normalize_text, account.logins)):
            if login in taken:
                raise ValueError(f"`{login}` belongs to {taken[login]} too. Each person can have only one role.")
            taken[login] = f"row {row.where.line}"
        return account

    return [*tables.parse_each(table.records, parse), *accounts]


def _student_account(member: RosterEntry) -> Account:
    logins = tuple(each for each in member.person.ids if each != member.canvas_id)  # Those look like a school's ids.
    email = next(filter(_ADDRESS.fullmatch, logins), "")
    sections = tuple(section_names(member.section))
    return Account(member.course_id, member.person.name or member.course_id, email, Role.STUDENT, sections, logins)


def _parse_staff(row: tables.SheetRow, known_sections: Mapping[str, str], warnings: list[str]) -> Account:
    """Parse a row of the sheet of staff. Raise ValueError with advice if it is invalid."""
    cells = row.cells
    if not cells["id"]:
        raise ValueError("This row has no id. Give it one, or remove the row.")
    if not (role := _ROLES.get(normalize_text(cells["role"]))):
        raise ValueError(f"`{cells['role']}` is not a role. Write instructor or ta.")
    if cells["email"] and not _ADDRESS.fullmatch(cells["email"]):
        raise ValueError(f"`{cells['email']}` is not one email address.")

    names = section_names(cells["section"])
    is_one = len(names) == 1 or normalize_id(cells["section"]) in known_sections
    sections = names[:1] if is_one else names[1:]
    for name in sections:
        if normalize_id(name) not in known_sections:  # It may have emptied, which must not lock the staff out.
            warnings.append(f"{row.where}: no student is in section `{name}`. {suggest(name, known_sections.values())}")
    logins = tuple(filter(None, (cells["id"], cells["email"])))
    return Account(cells["id"], cells["name"] or cells["id"], cells["email"], role, tuple(sections), logins)
