"""Preparing games for the page's viewer.

Every position is worked out here, so that the page needs no rules.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct, json, structs

from arena.analysis.anonymity import anonymous_record
from arena.analysis.proofs import with_movers
from arena.games import Game, IllegalMoveError, State
from arena.games.discs import why_cut_short
from arena.model import Evaluation, Limit, Record
from arena.model.grade import Grades, Mistake, advice_of, deciding_move, why_no_move_decided
from arena.referee.clock import Clock
from arena.report.contents import Contents
from arena.report.page.boards import CellBoard, Changes, MisfitError, TextBoard, holdings_of, phrase
from arena.rules.drawing import drawing_of, label_of
from arena.stats.games import Flags
from arena.store.records import games_at
from arena.text import printable, printable_lines

MOST_GAMES = 2500
MOST_MOVES = 80_000
_LONGEST_REMARK = 300
_MOST_LINES = 12
_STDERR_KEPT = 2000


class Frame(Struct, array_like=True, omit_defaults=True, gc=False):
    """One move of a replay, and what it changed. A cell is an offset in the text of `State.board_text`."""

    move: str
    """The move as people are shown it."""
    seat: int
    changes: Changes
    """The cells that changed, or the edits to the text in a replay that has a `text_size`."""
    marked: list[int]
    time: float | None = None
    said: str | None = None
    """The engine's evaluation of the move as `SCORE|DEPTH|NODES`, or None if it gave none."""
    grade: tuple[int | None, int | None] | None = None
    bank: float | None = None
    """How many milliseconds the mover has left on its clock after this move."""
    holdings: list[str] | None = None
    """What each seat holds besides the board after this move, or None if that has not changed."""
    status: str | None = None
    sentence: int | None = None
    """The index in `Replay.sentences` of the sentence that explains this move, if it has one."""
    removed: list[int] | None = None
    earned_by: list[int] | None = None
    held: tuple[str, ...] | None = None
    """If the move was a mistake, the other moves that were proven to keep the value that it lost."""
    held_cells: list[int] | None = None


class ShownLog(Struct, array_like=True, omit_defaults=True, gc=False):
    """One move's log, as `scripts/logs.js` reads it. The fields are those of `MoveLog`."""

    ply: int
    seat: int
    tokens: int
    answers: int
    illegal: int
    text: str = ""
    stderr: str = ""
    is_short: bool = False
    """Whether the page has left out some of the text."""


class Replay(Struct, omit_defaults=True, kw_only=True):
    """One game as the page's viewer reads it, in `scripts/replays.js`."""

    number: int
    round: int
    players: list[int]
    """For each seat, the index of its engine in the page's list of names."""
    scores: tuple[float, ...]
    end: str
    culprit: int | None
    length: int
    frames: list[Frame]
    """The game's moves, in order. There are fewer than `length` if a stored move is not legal."""
    opening: int = 0
    """How many of the moves came from the opening, and were not chosen by the engines."""
    banks: list[float] = []
    line: list[int] = []
    """The cells of the winning line, as offsets in the board's text."""
    text_size: tuple[int, int] | None = None
    """If the positions are shown as text, the most columns and the most lines that any of them needs."""
    sentences: list[str] = []
    deciding: int = 0
    """The number, from 1, of the mistake that decided the game, or 0 if no move is known to have done so."""
    verdict: str = ""
    """The sentence that says why a graded game has no deciding move."""
    drawn_by: str = ""
    """The rule that cut a drawn game short, such as `a third repetition`."""
    upset: bool = False
    talk: list[tuple[int, int, str]] = []
    detail: str = ""
    exchange: str = ""
    """The last protocol lines to and from the engine that forfeited."""
    stderr: str = ""
    logs: list[ShownLog] = []
    """The moves' logs. `replay_of` gives none, so that a page has them only by asking."""
    whole_logs: tuple[int, int] | None = None
    """If the page lacks some of the logs' text, the index of the game's source, and its id there."""


def build_replays(contents: Contents, wanted: Sequence[int], upset: Flags) -> dict[int, Replay]:
    """Build replays of as many of the `wanted` games as fit the page's limits on games and moves.

    Games are given, and the replays keyed, by their indexes in the results. The order of `wanted` is kept.
    """
    lengths = contents.survey.lengths * (contents.rules is not None)
    short_list = within(
        MOST_MOVES, ((game, int(lengths[game])) for game in list(dict.fromkeys(wanted))[:MOST_GAMES])
    )
    built = {}
    for index, record, grades in games_at(contents.results, short_list):
        places = contents.breakdown.places[list(record.job.players)].tolist()
        shown = anonymous_record(record) if contents.anonymous else record
        built[index] = replay = replay_of(shown, grades, contents.rules, places)
        replay.number, replay.upset = int(contents.numbers[index]), bool(upset[index])
        _run_clocks(replay, contents, index, record)
    return {game: built[game] for game in short_list}


def smaller_by(excess: int, replays: dict[int, Replay]) -> dict[int, Replay]:
    """Return the replays without enough of the later ones to save `excess` bytes of the page."""
    sizes = {game: len(page_json(replay)) for game, replay in replays.items()}
    return {game: replays[game] for game in within(sum(sizes.values()) - excess, sizes.items())}


def page_json(value: object) -> bytes:
    """Encode a value as JSON with every `<` escaped, so that it cannot close the script
    element that holds it.
    """
    return json.encode(value).replace(b"<", rb"\u003c")


def within(budget: int, costs: Iterable[tuple[int, int]]) -> list[int]:
    """Return the games that fit the budget, taking each in turn if there is still room for its cost."""
    kept = []
    for game, cost in costs:
        if cost <= budget:
            budget -= cost
            kept.append(game)
    return kept


def replay_of(record: Record, grades: Grades | None, rules: Game | None, places: list[int]) -> Replay:
    """Build the replay of one game. `places` has, for each seat, its engine's index in the page's names."""
    if rules and grades:
        grades = with_movers(rules, record, grades)
    mistake = deciding_move(record, grades)
    replay = Replay(
        number=record.job.id,
        round=max(record.job.round, 0),
        players=places,
        scores=record.scores,
        end=record.end,
        culprit=record.culprit,
        length=len(record.moves),
        frames=[],
        opening=len(record.job.opening),
        deciding=mistake.ply if mistake else 0,
        verdict=why_no_move_decided(record, grades) if grades and not mistake else "",
        talk=[
            (remark.ply, remark.seat, printable(remark.text, _LONGEST_REMARK))
            for remark in record.talk
            if 1 <= remark.seat <= len(record.scores)
        ],
        detail=printable(record.detail, _LONGEST_REMARK),
    )
    if evidence := record.evidence:
        replay.exchange = "\n".join(
            printable(line, _LONGEST_REMARK) for line in evidence.lines[-_MOST_LINES:]
        )
        replay.stderr = printable_lines(evidence.stderr[-_STDERR_KEPT:]).strip("\n")
    if rules:
        board = TextBoard if drawing_of(rules).shape == "text" else CellBoard
        try:
            _play_through(replay, rules.start(), board(rules.start()), record, grades or [])
        except MisfitError:
            _play_through(replay, rules.start(), TextBoard(rules.start()), record, grades or [])
    return replay


def as_shown(mistake: Mistake, replay: Replay) -> Mistake:
    """Return a mistake of the replay with its moves as people are shown them."""
    if mistake.ply > len(replay.frames):
        return mistake
    frame = replay.frames[mistake.ply - 1]
    return Mistake(mistake.ply, frame.move, structs.replace(mistake.grade, held=frame.held or ()))


def _play_through(
    replay: Replay, state: State, board: CellBoard | TextBoard, record: Record, judged: Grades
) -> None:
    times, evals, grades = iter(record.times_ms), iter(record.evals or ()), iter(judged)
    holdings, offsets, in_columns = holdings_of(state), board.offsets, drawing_of(state.game).in_columns
    sentences: dict[str, int] = {}
    replay.frames = []
    for move in record.moves:
        earlier, held = state, holdings
        try:
            state = state.after(move)
        except IllegalMoveError:
            break
        changes, holdings, told = board.move_to(state), holdings_of(state), earlier.describe(move)
        time, grade = next(times, None), next(grades, None)
        sentence, better = phrase(told.sentence), []
        if grade and (grade.held or grade.slower):
            legal = earlier.legal_moves()
            better = [each for each in grade.held if each in legal]
            grade = grade.labelled(legal, partial(label_of, earlier))
        if grade and grade.slower:
            advice = advice_of(grade, in_columns)
            if in_columns and len(grade.slower[0]) == 1:
                advice = "C" + advice[1:]
            sentence = f"{sentence} {advice}, but the position may have been lost already.".lstrip()
        replay.frames.append(
            Frame(
                label_of(earlier, move),
                earlier.to_move,
                changes,
                offsets(state.last_cells()) if told.places else [],
                time=None if time is None else round(time, 2),
                said=_evaluation(next(evals, None)),
                grade=(grade.before, grade.after) if grade else None,
                holdings=None if holdings == held else holdings,
                status=phrase(state.status()) or None,
                sentence=sentences.setdefault(sentence, len(sentences)) if sentence else None,
                removed=offsets(told.removed) or None,
                earned_by=offsets(told.line) or None,
                held=grade.held or None if grade else None,
                held_cells=offsets(cell for each in better for cell in earlier.after(each).last_cells())
                or None,
            )
        )
    replay.line, replay.sentences = offsets(state.winning_cells()), list(sentences)
    replay.text_size, replay.drawn_by = board.size, why_cut_short(state)


def _evaluation(said: Evaluation | None) -> str | None:
    """Return an engine's evaluation as `SCORE|DEPTH|NODES`, leaving empty any part that it did not give."""
    if said is None:
        return None
    score = "" if said.score is None else f"{said.score:+}" if said.score else "0"
    if said.mate is not None:
        score = f"{'win' if said.mate > 0 else 'loss'} in {abs(said.mate)}"
    return f"{score[:20]}|{str(said.depth or '')[:20]}|{str(said.nodes or '')[:20]}"


def _run_clocks(replay: Replay, contents: Contents, index: int, record: Record) -> None:
    source = contents.results.source_of(index)
    if (run := source.tournament) is None:
        return
    limits: list[Limit] = [run.engines[source.engines.index(engine)].limit for engine in record.job.players]
    if any(limit.bank for limit in limits):
        clock = Clock(limits, run.conditions)
        replay.banks = clock.banks.copy()
        for frame in replay.frames:
            if frame.time is not None and limits[frame.seat - 1].bank:
                clock.charge(frame.seat - 1, frame.time)
                frame.bank = round(clock.banks[frame.seat - 1], 1)
