"""This module tests how a bot sees the board through a main that the user has finished from a draft."""

import os
from contextlib import closing
from time import monotonic

from msgspec import structs

from arena.model import Conditions, Engine
from arena.model.engine import Reading
from arena.protocols import RefusalError
from arena.referee.engine import Failure
from arena.referee.player import Player
from arena.sdk.search.positions import BLOCKS, WINS, is_proof, looks_swapped

_MOST_SECONDS = 10
"""No further position is asked after this long, since the result is only advice."""


def swapped_remark(adapter: str) -> str:
    """Return the remark on a bot that blocks where it could win, as one whose sides are swapped does."""
    return (
        f"seems to have its sides swapped by {os.path.basename(adapter)}: where it can win at once, it "
        "blocks the other side's threat."
    )


def read_through_main(engine: Engine, conditions: Conditions) -> Engine:
    """Put the test positions to the engine, and return it with its `recipe.reading`. Nothing is overruled."""
    answers, deadline = {}, monotonic() + _MOST_SECONDS
    try:
        with closing(Player(engine, conditions)) as player:
            for position in (each for pair in zip(WINS, BLOCKS, strict=True) for each in pair):
                if monotonic() < deadline:
                    answers[position] = player.ask(position.state(), 0).move
    except (Failure, RefusalError):
        return engine  # Its trial reports the failure.
    right = sum(position.answer == move for position, move in answers.items())
    reading = Reading(
        "given",
        swapped_remark(engine.recipe.adapter) if looks_swapped(answers) else "",
        score=f"{right} of {len(answers)} positions that have one right answer",
        is_proven=is_proof(answers),
    )
    return structs.replace(engine, recipe=structs.replace(engine.recipe, reading=reading))
