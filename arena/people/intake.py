"""This module holds what was read from a command's downloads, until its bots have been tried out."""

from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from arena.bots import Entrants
from arena.model import Unranked
from arena.model.people import Enrolment, Person, Work
from arena.model.problem import Advice, Problem
from arena.model.unranked import NOTHING_HANDED_IN
from arena.settings.options import Settings

if TYPE_CHECKING:
    from arena.people.downloads import HandIn


class Intake(NamedTuple):
    """An intake is the result of reading a command's downloads, before any bot is built or tried out."""

    settings: Settings
    """The command's settings, with each download replaced by one entry for each piece of work in it."""
    enrolment: Enrolment
    """The whole class, including the work that earlier commands entered."""
    hand_ins: dict[str, "HandIn"]
    """The work that this command enters, by key."""
    names: dict[str, str]
    """The name under which each piece of work of the whole class plays, by key."""
    notes: list[str]

    def completed(self, entrants: Entrants) -> tuple[Entrants, Enrolment]:
        """Return the entrants and the class, updated with what happened when the work was entered.

        Everybody who has no bot is added to the unranked, and each piece of work gets the fate of its files.
        """
        works = tuple(self._with_fates(work, entrants) for work in self.enrolment.works)
        people = self.enrolment.people
        absent = [
            Unranked.because(each.name, _without_work(each), f"line {each.lines[0]}")
            for each in people
            if not each.work
        ]
        absent += [
            Unranked.because(
                self.names[work.key], Problem("files", "has no bot.", (Advice(work.doubt),)), work.key
            )
            for work in works
            if work.key in self.hand_ins and not self.hand_ins[work.key].files
        ]
        unranked = tuple(sorted([*entrants.unranked, *absent], key=lambda each: each.name.casefold()))
        notes = (*self.notes, *entrants.notes)
        return entrants._replace(unranked=unranked, notes=notes), structs.replace(self.enrolment, works=works)

    def _with_fates(self, work: Work, entrants: Entrants) -> Work:
        if work.key not in self.hand_ins:
            return work
        from arena.people.accounting import account_for_files

        return account_for_files(self.hand_ins[work.key]._replace(work=work), entrants)


def _without_work(person: Person) -> Problem:
    if not person.doubt:
        return NOTHING_HANDED_IN
    return Problem("no work", "has no submission that is surely theirs.", (Advice(person.doubt),))
