"""Trying a bot out in named steps, as `arena check` does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from msgspec import Struct

from arena.games import State
from arena.model import Conditions, Engine, Evidence, Limit
from arena.play.advice import advice_on
from arena.play.player import Failure
from arena.play.sparring import Sparring
from arena.process.faults import HostFaultError
from arena.protocols import PROTOCOLS, RefusalError
from arena.protocols.positions import forced_positions, positions_where
from arena.text import counted, printable_lines, quoted

STARTS = "starts"
_USUAL_LIMIT = Limit(movetime=100)
_RUNNING_CLOCK = Limit(bank=1000, increment=50)
_TIMED_MOVES = 5
_POSITIONS = 3
_TRIES = 3
_SECONDS_TO_QUIT = 5.0


class Finding(Struct, frozen=True):
    """What came of one step."""

    verdict: str
    """`ok`, `remark`, `skipped` or `failed`."""
    detail: str = ""
    advice: str = ""
    evidence: Evidence = Evidence()


def check(
    engine: Engine, conditions: Conditions, hidden: Sequence[str] = ()
) -> Iterator[tuple[str, Finding]]:
    """Each step's name and finding as it is done, up to the first that fails."""
    with closing(Sparring(engine, conditions, hidden)) as sparring:
        for name, step in _STEPS.items():
            try:
                finding = _attempt(step, sparring)
            except RefusalError as refusal:
                finding = Finding("failed", str(refusal))
            except Failure as failure:
                advice = advice_on(engine, failure, conditions, hidden)
                finding = Finding("failed", failure.detail, advice, failure.evidence)
            yield name, finding
            if finding.verdict == "failed":
                return


def _attempt(step: Callable[[Sparring], Finding], sparring: Sparring) -> Finding:
    """Every move is timed as in a run. A late one is kept for the step that is about the clock."""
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


def _late(failure: Failure, limit: Limit, sparring: Sparring) -> Finding:
    advice = "Watch the clock while searching, and leave time to answer. Or play with a longer limit."
    if sparring.engine.protocol == "ugi":
        advice += (
            " If only a first move is slow, load before answering `isready`, which is off the clock: "
            "in Python, with `serve(choose, load=...)`."
        )
    return Finding("failed", f"under {limit} it {failure.detail}", advice, failure.evidence)


def _on_a_fair_machine(step: Callable[[Sparring], Finding], sparring: Sparring) -> Finding:
    for _ in range(_TRIES):
        try:
            return step(sparring)
        except HostFaultError as fault:
            sparring.close()
            cause = fault
    if step is _keeps_to_the_clock:
        return Finding("skipped", f"this machine is too busy to tell: {cause}")
    raise cause


def _starts(sparring: Sparring) -> Finding:
    engine = sparring.engine
    PROTOCOLS[engine.protocol].require_playable(engine, sparring.game)
    way = {"source": ", detected from the source", "probe": ", detected by probing"}.get(engine.detected, "")
    return Finding("ok", f"{sparring.player.protocol.title}{way}")


def _handshake(sparring: Sparring) -> Finding:
    state = sparring.game.start()
    sparring.play(state, state.to_move, most_moves=0)
    return Finding("ok")


def _from_the_start(sparring: Sparring) -> Finding:
    state = _first_position(sparring)
    late = f", from move {len(state.moves) + 1}, as a solver is slow before that" if state.moves else ""
    return Finding("ok", counted(len(sparring.play(state, state.to_move)), "move") + late)


def _from_an_opening(sparring: Sparring) -> Finding:
    if not sparring.player.protocol.takes_openings:
        return Finding("skipped", "on its platform every game starts from the empty board")
    game, discs = sparring.game, len(_first_position(sparring).moves)
    openings = positions_where(game, lambda state: len(state.moves) >= max(discs, game.opening_plies))
    # Where there is one legal move, only an engine that has followed the game finds it.
    positions = [*islice(openings, 2), *forced_positions(game, _POSITIONS)]
    sparring.close()  # In a run, a process may never see the empty board.
    for state in positions:
        sparring.ask(state)
    return Finding("ok", counted(len(positions), "position"))


def _keeps_to_the_clock(sparring: Sparring) -> Finding:
    protocol, limit = sparring.player.protocol, sparring.engine.limit
    if not (limit.timed or protocol.told_the_time):
        return Finding("skipped", "it has no clock")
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
            return Finding("remark", f"it keeps to {limit}, but under {_RUNNING_CLOCK} it {failure.detail}")
    return Finding("ok", f"at most {longest:,.0f} ms a move, under {limit}")


def _takes_a_win(sparring: Sparring) -> Finding:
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
        return Finding(
            "remark", f"missed {len(sparring.wins_missed)} of {chances}: {sparring.wins_missed[0]}"
        )
    return Finding("ok", f"{chances} of {chances}") if chances else Finding("skipped", "it never had one")


def _second_game(sparring: Sparring) -> Finding:
    state = _first_position(sparring)
    seat = state.to_move % sparring.game.seats + 1
    moves = len(sparring.play(state, seat))
    if sparring.stray:
        line = quoted(sparring.stray.decode(errors="replace"))
        return Finding("remark", f"it wrote {line} off its turn, which is discarded; debug on stderr")
    return Finding("ok", f"{counted(moves, 'move')} in seat {seat}")


def _quits(sparring: Sparring) -> Finding:
    player = sparring.player
    if not player.protocol.farewell:
        return Finding("skipped", "its protocol has no word for that, so the arena ends it")
    player.ask_to_quit()
    if player.child.has_ended(_SECONDS_TO_QUIT):
        return Finding("ok")
    evidence = Evidence(player.channel.transcript(), printable_lines(player.child.end().stderr))
    detail = f"still running {_SECONDS_TO_QUIT:g} s after `quit`"
    return Finding("failed", detail, "Exit on `quit`, and at the end of input.", evidence)


def _first_position(sparring: Sparring) -> State:
    return sparring.player.protocol.trial_position()


def _longest_move(sparring: Sparring, limit: Limit) -> float:
    state = _first_position(sparring)
    return max(sparring.play(state, state.to_move, most_moves=_TIMED_MOVES, limit=limit), default=0.0)


_STEPS: dict[str, Callable[[Sparring], Finding]] = {
    STARTS: _starts,
    "handshake": _handshake,
    "legal moves from the start": _from_the_start,
    "legal moves from an opening": _from_an_opening,
    "keeps to the clock": _keeps_to_the_clock,
    "takes a win in one": _takes_a_win,
    "a second game": _second_game,
    "quits": _quits,
}
