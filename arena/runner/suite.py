"""Setting engines a suite of positions, several at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from typing import NamedTuple

from arena.bots import Entrants
from arena.competitions.suite.positions import Question, holding_moves
from arena.errors import ArenaError, InputError
from arena.games import GridGame
from arena.process.child import HostFaultError
from arena.protocols import PROTOCOLS, RefusalError
from arena.referee.engine import Failure, Reply
from arena.referee.player import Player
from arena.runner.signals import on_stop_signal
from arena.terminal import Meter
from arena.text import printable


class Miss(NamedTuple):
    question: Question
    answer: str
    """Its move, or how it failed."""
    held: Sequence[str]


def misses_of(
    entrants: Entrants, game: GridGame, suite: Sequence[Question], jobs: int, *, quiet: bool
) -> list[list[Miss]]:
    """By engine."""
    from arena.solver.batch import solve_each

    for engine in entrants.engines:
        if not (kind := PROTOCOLS[engine.protocol]).takes_openings:
            raise InputError(
                f"{printable(engine.name)} is a {kind.title} bot, which hears a game move by move from its "
                "start, so it cannot be given a position. Rate it with `arena run`."
            )
    meter = Meter((len(entrants.engines) + 1) * len(suite), "positions set and judged")
    with on_stop_signal(), nullcontext() if quiet else meter.shown():
        advance = (lambda _: None) if quiet else meter.advance
        answers = _answers(entrants, suite, jobs, advance)
        moves = [[each.move if isinstance(each, Reply) else None for each in own] for own in answers]
        misses: list[list[Miss]] = [[] for _ in answers]
        tasks = zip(suite, zip(*moves, strict=True), strict=True)
        for at, held in enumerate(solve_each(game, tasks, holding_moves, jobs)):
            advance(1)
            for own, answered in zip(misses, answers, strict=True):
                if isinstance(answer := answered[at], Failure):
                    own.append(Miss(suite[at], f"failed ({answer.detail})", held))
                elif held and answer.move not in held:
                    own.append(Miss(suite[at], f"played {answer.move}", held))
    return misses


def _answers(
    entrants: Entrants, suite: Sequence[Question], jobs: int, advance: Callable[[int], None]
) -> list[list[Reply | Failure]]:
    found: dict[tuple[int, int], Reply | Failure] = {}
    stopping, shown = threading.Event(), 0

    def work(index: int, places: range) -> None:
        engine = entrants.engines[index]
        try:
            with closing(Player(engine, entrants.conditions)) as player:
                for at in places:
                    try:
                        found[index, at] = player.ask(suite[at].state, entrants.conditions.seed)
                    except Failure as failure:
                        found[index, at] = failure
                    if stopping.is_set():
                        return
        except (HostFaultError, RefusalError) as fault:
            raise ArenaError(f"{printable(engine.name)} could not be asked: {fault}") from None

    engines = range(len(entrants.engines))
    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = {
                pool.submit(work, index, range(job, len(suite), jobs))
                for index in engines
                for job in range(jobs)
            }
            while running:
                done, running = wait(running, 0.25)
                for each in done:
                    each.result()
                advance(-shown + (shown := len(found)))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return [[found[index, at] for at in range(len(suite))] for index in engines]
