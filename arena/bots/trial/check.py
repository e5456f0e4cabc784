"""This module tries a bot out in named steps, as `arena check` does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from time import perf_counter
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from arena.bots.trial.detection import WAYS
from arena.bots.trial.first_move import kind_of
from arena.bots.trial.sparring import Sparring, advice_on
from arena.errors import ArenaError
from arena.games import State
from arena.model import Conditions, Engine, Evidence, Limit, Unranked
from arena.model.problem import Advice, Problem
from arena.process.child import HostFaultError
from arena.process.deadline import SLICE_MS, Deadline
from arena.protocols import NATIVE, PROTOCOLS, RefusalError
from arena.protocols.adapted import Adapted
from arena.protocols.readiness import forced_positions, positions_where
from arena.referee.engine import Failure
from arena.settings.options import Settings
from arena.text import counted, printable, printable_lines, quoted

STARTS = "starts"
_USUAL_LIMIT = Limit(movetime=100)
_RUNNING_CLOCK = Limit(bank=1000, increment=50)
_TIMED_MOVES = 5
_POSITIONS = 3
_TRIES = 3
_SECONDS_TO_QUIT = 5.0


class StepResult(Struct, frozen=True):
    """This is the outcome of one step of a check."""

    verdict: Literal["ok", "remark", "skipped", "failed"]
    detail: str = ""
    """What the step found. Any lines after the first are indented."""
    problem: Problem | None = None
    """Why the step failed and what to mend, or None if it did not fail. Its summary is the `detail`."""


def _failed(problem: Problem) -> StepResult:
    return StepResult("failed", problem.summary, problem)


class Checkup(NamedTuple):
    """A checkup is the series of steps that `arena check` takes one bot through."""

    name: str
    game: str
    steps: Iterator[tuple[str, StepResult]]
    """The name and result of each step.

    A step runs only when it is asked for, and the first failure is the last.
    """


def checkups(engines: Iterable[Engine], unranked: Iterable[Unranked], settings: Settings) -> list[Checkup]:
    """Return a checkup for each engine and each unranked bot. No step runs until it is asked for."""
    usual = settings.conditions()
    found = []
    for engine in engines:
        game = (not settings.game and PROTOCOLS[engine.protocol].own_game) or usual.game
        found.append(Checkup(engine.name, game, steps_of(engine, structs.replace(usual, game=game))))
    for bot in unranked:
        found.append(Checkup(bot.name, usual.game, iter([(STARTS, _failed(bot.problem))])))
    return found


def steps_of(
    engine: Engine, conditions: Conditions, *, brisk: bool = False
) -> Iterator[tuple[str, StepResult]]:
    """Try an engine out step by step, and yield each step's name and result until one fails.

    A `brisk` check is only for a verdict, so it never waits for a late move in order to learn more from it.
    """
    attempt = _brisk_attempt if brisk else _attempt
    with closing(Sparring(engine, conditions)) as sparring:
        for name, step in _STEPS.items():
            try:
                result = attempt(step, sparring)
            except RefusalError as refusal:
                result = _failed(refusal.problem)
            except Failure as failure:
                advice = advice_on(engine, failure, conditions)
                result = _failed(Problem(kind_of(failure), failure.detail, advice, failure.evidence))
            except HostFaultError as fault:
                raise ArenaError(f"{printable(engine.name)} could not be checked: {fault}.") from None
            yield name, result
            if (
                step is _handshake
                and not brisk
                and result.verdict == "ok"
                and (isinstance(sparring.player.protocol, Adapted) or engine.recipe.adapter)
            ):
                yield from _board_as_given(sparring)
            if result.verdict == "failed":
                return


def _attempt(step: Callable[[Sparring], StepResult], sparring: Sparring) -> StepResult:
    """Run one step with every move timed as in a run.

    A late move in an earlier step is saved for the step about the clock, and the step is run again with more
    time.
    """
    steps, limit = list(_STEPS.values()), sparring.engine.limit
    if step is _keeps_to_the_clock or not limit.timed:
        sparring.patient = False
        return _on_a_fair_machine(step, sparring)
    if not sparring.patient:
        try:
            return step(sparring)
        except HostFaultError:
            sparring.close()
        except Failure as failure:
            if failure.end != "time" or not sparring.awaits_move:
                raise
            if steps.index(step) > steps.index(_keeps_to_the_clock):
                return _late(failure, limit, sparring)
            sparring.late = failure
    sparring.patient = True
    return _on_a_fair_machine(step, sparring)


def _brisk_attempt(step: Callable[[Sparring], StepResult], sparring: Sparring) -> StepResult:
    """Run one step, and run it once more if a move was late, since the machine may have stalled."""
    for _ in range(2):
        sparring.patient = False
        try:
            try:
                result = _on_a_fair_machine(step, sparring)
            except HostFaultError:  # Only the machine made a move late, so the bot gets longer.
                sparring.patient = True
                result = _on_a_fair_machine(step, sparring)
        except Failure as failure:
            if failure.end != "time" or not sparring.awaits_move:
                raise
            result = _late(failure, sparring.engine.limit, sparring)
            continue
        if step is not _keeps_to_the_clock or result.verdict != "failed":
            break
    return result


def _late(failure: Failure, limit: Limit, sparring: Sparring) -> StepResult:
    advice: tuple[str | Advice, ...] = (
        "Watch the clock while searching, and leave time to answer.",
        Advice("Or play with a longer limit."),
    )
    if sparring.engine.protocol == NATIVE:
        advice += (
            "If only a first move is slow, load before answering `isready`, which is off the clock: "
            "in Python, with `serve(choose, load=...)`.",
        )
    return _failed(Problem("time", f"under {limit} it {failure.detail}", advice, failure.evidence))


def _on_a_fair_machine(step: Callable[[Sparring], StepResult], sparring: Sparring) -> StepResult:
    """Run a step, and try it again a few times if this machine was too busy to judge it."""
    for _ in range(_TRIES):
        try:
            return step(sparring)
        except HostFaultError as fault:
            sparring.close()
            cause = fault
    if step is _keeps_to_the_clock:
        return StepResult("skipped", f"this machine is too busy to tell: {cause}")
    raise cause


def _starts(sparring: Sparring) -> StepResult:
    engine = sparring.engine
    PROTOCOLS[engine.protocol].require_playable(engine, sparring.game)
    way = f", detected {WAYS[engine.detected]}" if engine.detected else ""
    adapter = f", through the adapter {engine.recipe.adapter}" if engine.recipe.adapter else ""
    return StepResult("ok", f"{sparring.player.protocol.title}{way}{adapter}")


def _handshake(sparring: Sparring) -> StepResult:
    state = sparring.game.start()
    sparring.play(state, state.to_move, most_moves=0)
    return StepResult("ok")


def _board_as_given(sparring: Sparring) -> Iterator[tuple[str, StepResult]]:
    """Yield a step that says what the test positions showed, and shows the board as the adapter hands
    it over.
    """
    state, protocol, lines = sparring.game.start(), sparring.player.protocol, []
    if isinstance(protocol, Adapted):
        for index in (0, 0, 1):
            state.play(state.legal_moves()[index])
        sparring.options, sparring.patient = {"ShowBoard": "true"}, True
        with suppress(Failure, HostFaultError):  # The steps that follow judge it.
            sparring.ask(state)
        sparring.options, sparring.patient = {}, False
        sparring.close()
        lines = protocol.board_as_given()
    reading = sparring.engine.recipe.reading
    is_proven = bool(reading and reading.is_proven)
    sentences = [f"it is right in {reading.score}."] if reading and reading.score else []
    if lines:
        sentences.append(f"After {' '.join(state.moves)} it is given this.")
        sentences += [] if is_proven else ["Is that the way up that it expects?"]
    if sentences:
        yield (
            "sees the board",
            StepResult("ok" if is_proven else "remark", "\n  ".join([" ".join(sentences), *lines])),
        )


def _from_the_start(sparring: Sparring) -> StepResult:
    state = _first_position(sparring)
    late = f", from move {len(state.moves) + 1}, as a solver is slow before that" if state.moves else ""
    return StepResult("ok", counted(len(sparring.play(state, state.to_move)), "move") + late)


def _from_an_opening(sparring: Sparring) -> StepResult:
    if not sparring.player.protocol.takes_openings:
        return StepResult("skipped", "on its platform every game starts from the empty board")
    game, discs = sparring.game, len(_first_position(sparring).moves)
    openings = positions_where(game, lambda state: len(state.moves) >= max(discs, game.opening_plies))
    # Where there is one legal move, only an engine that has followed the game finds it.
    positions = [*islice(openings, 2), *forced_positions(game, _POSITIONS)]
    sparring.close()  # In a run, a process may never see the empty board.
    for state in positions:
        sparring.ask(state)
    return StepResult("ok", counted(len(positions), "position"))


def _keeps_to_the_clock(sparring: Sparring) -> StepResult:
    protocol, limit = sparring.player.protocol, sparring.engine.limit
    if not (limit.timed or (protocol.told_the_time and not protocol.service)):
        return StepResult("skipped", "it has no clock")
    limit = limit if limit.timed else _USUAL_LIMIT
    if sparring.late:
        return _late(sparring.late, limit, sparring)
    try:
        longest = _longest_move(sparring, limit)
    except Failure as failure:
        if failure.end != "time":
            raise
        return _late(failure, limit, sparring)
    if protocol.platform_limit is None and not limit.bank:
        try:
            _longest_move(sparring, _RUNNING_CLOCK)
        except Failure as failure:
            return StepResult(
                "remark", f"it keeps to {limit}, but under {_RUNNING_CLOCK} it {failure.detail}"
            )
    return StepResult("ok", f"at most {longest:,.0f} ms a move, under {limit}")


def _takes_a_win(sparring: Sparring) -> StepResult:
    game = sparring.game
    if sparring.player.protocol.takes_openings:
        for state in islice(positions_where(game, lambda state: state.winning_moves()), _POSITIONS):
            sparring.ask(state)
    else:
        for _ in range(_TRIES):
            if not (sparring.wins_taken or sparring.wins_missed):
                sparring.play(game.start(), 1)
    chances = sparring.wins_taken + len(sparring.wins_missed)
    if sparring.wins_missed:
        return StepResult(
            "remark", f"missed {len(sparring.wins_missed)} of {chances}: {sparring.wins_missed[0]}"
        )
    return (
        StepResult("ok", f"{chances} of {chances}") if chances else StepResult("skipped", "it never had one")
    )


def _second_game(sparring: Sparring) -> StepResult:
    state = _first_position(sparring)
    seat = state.to_move % sparring.game.seats + 1
    moves = len(sparring.play(state, seat))
    if sparring.stray:
        line = quoted(sparring.stray.decode(errors="replace"))
        return StepResult("remark", f"it wrote {line} off its turn, which is discarded; debug on stderr")
    return StepResult("ok", f"{counted(moves, 'move')} in seat {seat}")


def _quits(sparring: Sparring) -> StepResult:
    player = sparring.player
    if not player.protocol.farewell:
        return StepResult("skipped", "its protocol has no word for that, so the arena ends it")
    player.ask_to_quit()
    deadline = Deadline(perf_counter(), _SECONDS_TO_QUIT, player.channel.meter)
    while not deadline.expired():
        if player.child.has_ended(SLICE_MS / 1000):
            return StepResult("ok")
        deadline.tick()
    if deadline.excused():
        raise HostFaultError(f"the machine held up {sparring.engine.name} as it quit")
    stderr = player.engine.conceal(player.child.end().stderr)
    evidence = Evidence(player.channel.transcript(), printable_lines(stderr))
    detail = f"still running {_SECONDS_TO_QUIT:g} s after `quit`"
    return _failed(Problem("protocol", detail, ("Exit on `quit`, and at the end of input.",), evidence))


def _first_position(sparring: Sparring) -> State:
    return sparring.player.protocol.trial_position()


def _longest_move(sparring: Sparring, limit: Limit) -> float:
    state = _first_position(sparring)
    return max(sparring.play(state, state.to_move, most_moves=_TIMED_MOVES, limit=limit), default=0.0)


_STEPS: dict[str, Callable[[Sparring], StepResult]] = {
    STARTS: _starts,
    "handshake": _handshake,
    "legal moves from the start": _from_the_start,
    "legal moves from an opening": _from_an_opening,
    "keeps to the clock": _keeps_to_the_clock,
    "takes a win in one": _takes_a_win,
    "a second game": _second_game,
    "quits": _quits,
}
