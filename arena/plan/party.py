"""Who takes part in games with people, and where they sit."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

from arena.errors import InputError
from arena.games import Game
from arena.model import Engine
from arena.text import counted


class Member(NamedTuple):
    name: str
    engine: Engine | None
    """None for a person."""


def require_room(game: Game, people: int, engines: int, seat: int) -> None:
    seats = f"{game.spec} has {game.seats} seats"
    if people + engines > game.seats:
        given = "1 person" if people == 1 else f"{people} people"
        given += f" and {counted(engines, 'engine')}" if engines else ""
        raise InputError(f"{seats}, too few for {given}.")
    if seat > game.seats:
        raise InputError(f"{seats}, so --seat must be from 1 to {game.seats}, not {seat}.")


def gather(game: Game, people: int, engines: Sequence[Engine]) -> list[Member]:
    """The people, then the engines, which repeat until the seats are full."""
    party = [Member("Human" if people == 1 else f"Human {number + 1}", None) for number in range(people)]
    seated = list(islice(cycle(engines), game.seats - people))
    for at, engine in enumerate(seated):
        copy = f" {at // len(engines) + 1}" if seated.count(engine) > 1 else ""
        party.append(Member(engine.name + copy, engine))
    return party


def seated(party: Sequence[Member], first_seat: int, games_played: int) -> list[Member]:
    """By seat. The first member starts in `first_seat`, and the first move passes on after each game."""
    opener = (games_played + 1 - first_seat) % len(party)
    return [*party[opener:], *party[:opener]]
