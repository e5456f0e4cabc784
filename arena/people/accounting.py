"""What became of each file that was handed in."""

from arena.bots.ready import Entrants
from arena.model.people import Work
from arena.people.downloads import HandIn


def accounted_for(hand_in: HandIn, entrants: Entrants) -> Work:
    """The work once it has been entered, with the fate of each file and any doubt as to its bot."""
    return hand_in.work
