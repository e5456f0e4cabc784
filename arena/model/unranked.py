"""This module describes a bot that could not take part in a run."""

from msgspec import Struct

from arena.model.problem import Problem

NOTHING_HANDED_IN = Problem("no work", "handed in nothing.")


class Unranked(Struct, frozen=True):
    """This is a bot from a folder or a download that could not take part, or a person who has no bot."""

    name: str
    reason: str
    """The whole account as the host was told it. The first line stands by itself, and evidence may follow."""
    person: str = ""
    """Whose submission this is, as in `Engine.person`, or empty if it is not a submission."""
    problem: Problem = Problem("unknown", "could not take part.")
    """The same account as a value. Code that needs a part of it, or another wording, reads this."""

    @classmethod
    def because(cls, name: str, problem: Problem, person: str = "") -> "Unranked":
        """Make the record of a bot that this problem keeps from playing."""
        return cls(name, problem.text("host"), person, problem)
