"""Naming a partner, who must accept. From then on the two share all their work for the assignment."""

from datetime import datetime
from typing import NamedTuple

from grader.gradebook.site_records import Pairing
from grader.site.errors import Refusal
from grader.site.schedule import Schedule, find_schedule, open_schedule
from grader.site.state import Site


class PartnerChoice(NamedTuple):
    is_possible: bool
    named: str = ""  # the id of whom the student has named, who has not accepted yet
    invitations: tuple[str, ...] = ()  # the ids of those who have named the student


def find_choice(site: Site, schedule: Schedule) -> PartnerChoice:
    """Return what the student can do about a partner."""
    if not _may_pair(schedule):
        return PartnerChoice(False)
    teams = site.teams(schedule.assignment)
    named = {
        student: site.current_id(pairing.partner)
        for student, pairing in site.by_student(site.pairs, schedule.assignment).items()
        if not pairing.is_accepted and student not in teams and student in site.accounts
    }
    invitations = tuple(student for student, partner in named.items() if partner == schedule.student)
    return PartnerChoice(True, named.get(schedule.student, ""), invitations)


def name_partner(site: Site, student: str, assignment: str, login: str, now: datetime) -> None:
    """Invite the student with this id or address, or accept their invitation. An empty `login` withdraws one."""
    schedule = open_schedule(site, student, assignment, now)
    choice = find_choice(site, schedule)
    if not choice.is_possible:
        raise Refusal("You cannot choose a partner now: you have one, the work is individual, or it is past due.")
    if not login.strip():
        return _store(site, assignment, student, None)
    partner = site.accounts.get(login) or site.find_account(login)
    if not partner or partner.is_staff or partner.id == student:
        raise Refusal("No other student has that id or email address.")
    if partner.id not in choice.invitations:
        return _store(site, assignment, student, Pairing(partner.id))
    if not _may_pair(find_schedule(site, partner.id, assignment, now)):
        raise Refusal(f"It is too late for {partner.name} to take a partner.")
    _store(site, assignment, student, None)
    return _store(site, assignment, partner.id, Pairing(student, is_accepted=True))


def separate_pair(site: Site, assignment: str, student: str) -> None:
    """End the pair that the student has agreed on. Each keeps their own uploads."""
    for key, pairing in list(site.pairs.of(assignment).items()):
        if pairing.is_accepted and student in map(site.current_id, (key, pairing.partner)):
            site.pairs.put(assignment, key, None)


def has_agreed_pair(site: Site, assignment: str, student: str) -> bool:
    team = site.teams(assignment).get(student, ())
    pairings = site.by_student(site.pairs, assignment)
    return any(pairings[member].is_accepted for member in team if member in pairings)


def _may_pair(schedule: Schedule) -> bool:
    """Return whether a student may take a partner. After the due date, that would hand them work that was in time."""
    return schedule.policy.partners and len(schedule.team) == 1 and not (schedule.is_late or schedule.was_released)


def _store(site: Site, assignment: str, student: str, pairing: Pairing | None) -> None:
    """Replace the student's choice, also one that is stored under a former id."""
    for key in [key for key in site.pairs.of(assignment) if site.current_id(key) == student]:
        site.pairs.put(assignment, key, None)
    if pairing:
        site.pairs.put(assignment, student, pairing)
