"""This module works out each person's scores against the opponents, and the mark that they earn."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from arena.bots import with_cause
from arena.model import Engine, Tournament
from arena.model.people import Person, Work
from arena.model.problem import Problem
from arena.model.roles import Opponent
from arena.model.unranked import NOTHING_HANDED_IN
from arena.stats.bars import Scores, is_clear
from arena.text import counted, listed

if TYPE_CHECKING:
    from arena.store.results import Results

Status = Literal["marked", "did not start", "missing", "in doubt", "unmatched", "unfinished"]
_GAMES_SHOWN = 6
"""A feedback page shows at most this many games against each opponent."""
_NOT_ON_THE_ROSTER = "It is matched to nobody on the roster."


@dataclass
class Bar:
    """A bar holds one bot's games against one opponent, and the score that it needs in them."""

    opponent: str
    opponent_id: int
    needed: float
    """The score that passes the bar, in percent."""
    worth: float
    """The points that passing the bar adds to the mark."""
    is_final: bool
    """Whether all the games that decide this bar have been played."""
    points: float = 0.0
    """The bot's game points so far: 1 for a win and 0.5 for a draw."""
    forfeits: list[int] = field(default_factory=list)
    """The ids of the games that the bot forfeited."""
    losses: list[int] = field(default_factory=list)
    """The ids of the games that the bot lost by the rules."""
    others: list[int] = field(default_factory=list)
    """The ids of the games that the bot won or drew."""

    @property
    def ids(self) -> list[int]:
        return [*self.forfeits, *self.losses, *self.others]

    @property
    def games(self) -> int:
        return len(self.ids)

    @property
    def passed(self) -> bool:
        return self.is_final and bool(self.games) and 100 * self.points >= self.needed * self.games

    @property
    def close(self) -> bool:
        """Whether the final score is so near the bar that other games might have changed the result."""
        return self.is_final and not is_clear(self.points, self.games, self.needed / 100)

    @property
    def score(self) -> str:
        """The final score in percent as text, or empty if it is not final."""
        return f"{100 * self.points / self.games:.1f}" if self.is_final and self.games else ""

    @property
    def shown(self) -> list[int]:
        """The ids of the games that the feedback page shows, with a few forfeits and losses first."""
        return [*self.forfeits[:2], *self.losses[:3], *self.others][:_GAMES_SHOWN]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """A mark is one person's result. The members of a group each have one, with the same bot and games."""

    person: Person
    status: Status
    out_of: float
    work: Work | None = None
    engine: int | None = None
    """The id of the person's bot, or None if it did not play."""
    bars: Sequence[Bar] = ()
    reason: str = ""
    """What went wrong or is in doubt, for the teacher.

    The first line stands alone, and evidence may follow.
    """
    problem: Problem | None = None
    """Why the person's bot could not start, or None if it played or they have none."""

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def passed(self) -> int:
        return sum(bar.passed for bar in self.bars)

    @property
    def passed_text(self) -> str:
        """The number of bars passed, as text.

        It is empty for doubtful work that did not play, as 0 would mislead.
        """
        return "" if self.status == "in doubt" and not self.bars else str(self.passed)

    @property
    def points(self) -> float | None:
        """The points that the person earned, or None if no mark may go into a gradebook yet."""
        if self.status not in ("marked", "did not start"):
            return None
        return round(sum(bar.worth for bar in self.bars if bar.passed), 6)

    @property
    def close(self) -> str:
        """The names of the opponents against which the score was close to the bar, joined by commas."""
        return ", ".join(bar.opponent for bar in self.bars if bar.games and bar.close)


def replaced_by_starter(work: Work | None) -> list[str]:
    """List the paths of the student's files that were replaced by the course's starter files."""
    return [file.path for file in (work.files if work else ()) if file.by_starter]


def bars_of(run: Tournament) -> list[tuple[Engine, Opponent]]:
    """Return the run's opponents that set a bar, each with its role, in the order of their columns."""
    found = [
        (engine, engine.role)
        for engine in run.playing
        if isinstance(engine.role, Opponent) and engine.role.bar is not None
    ]
    return sorted(found, key=lambda each: each[1].column)


def compute_marks(run: Tournament, bots: Sequence[Engine], results: "Results") -> list[Mark]:
    """Work out a mark for everybody in the class and for each bot that is nobody's, sorted by name."""
    opponents, bars = bars_of(run), _bars_by_bot(run, bots, results)
    out_of = round(sum(role.points for _, role in opponents), 6)
    works, forfeits = {work.key: work for work in run.enrolment.works}, _first_forfeits(bars, results)
    playing, failed = {bot.person: bot for bot in bots}, {bot.person: bot.problem for bot in run.unranked}

    def mark(person: Person, work: Work | None, bot: Engine | None, problem: Problem | None) -> Mark:
        own = bars[bot.id] if bot else []
        status = _status(person, work, own, problem, on_roster=not run.enrolment.roster or bool(person.lines))
        doubts = " ".join(filter(None, [person.doubt, work.doubt if work else ""]))
        if status == "unmatched" and not person.doubt:
            doubts = f"{_NOT_ON_THE_ROSTER} {doubts}".strip()
        if bot:
            reason = " ".join(filter(None, [doubts, _unfinished(own), forfeits.get(bot.id)]))
        else:
            problem = problem and _with_replaced(problem, work)
            failure = problem.text("host") if problem else ""
            reason = (
                doubts if status == "in doubt" else f"{doubts} {failure}".strip()
            ) or NOTHING_HANDED_IN.summary
        engine = bot.id if bot else None
        return Mark(
            person=person,
            status=status,
            out_of=out_of,
            work=work,
            engine=engine,
            bars=own,
            reason=reason,
            problem=problem,
        )

    marks = [
        mark(each, works[each.work], playing.get(each.work), failed.get(each.work))
        if each.work
        else mark(each, None, None, None)
        for each in run.enrolment.people
    ]
    marks += [mark(Person(name=bot.name), None, bot, None) for bot in bots if not bot.person]
    marks += [mark(Person(name=bot.name), None, None, bot.problem) for bot in run.unranked if not bot.person]
    return sorted(
        marks, key=lambda each: (each.name.casefold(), *each.person.ids.values(), "", each.person.work)
    )


def _unfinished(bars: Sequence[Bar]) -> str:
    if not (opponents := [bar.opponent for bar in bars if not bar.is_final]):
        return ""
    return f"Games against {listed(opponents)} are still to be played; arena.log says why."


def _with_replaced(problem: Problem, work: Work | None) -> Problem:
    """Add to a problem which files gave way to the course's, since the bot may have needed them."""
    if not (replaced := replaced_by_starter(work)):
        return problem
    return problem.with_advice(f"The course's files took the place of {listed(replaced)}.")


def _status(
    person: Person, work: Work | None, bars: Sequence[Bar], problem: Problem | None, *, on_roster: bool
) -> Status:
    if not (work or bars or problem):
        return "in doubt" if person.doubt else "missing"
    if not on_roster:
        return "unmatched"
    if work and work.doubt:
        return "in doubt"
    if not bars:
        return "did not start"
    return "marked" if all(bar.is_final for bar in bars) else "unfinished"


def _bars_by_bot(run: Tournament, bots: Sequence[Engine], results: "Results") -> dict[int, list[Bar]]:
    by_table, games = defaultdict[tuple[int, int], list[_Game]](list), results.games
    columns = (results.ids, games.round, games.players, games.scores, games.culprit)
    for game, number, players, scores, culprit in zip(*(column.tolist() for column in columns), strict=True):
        for seat in (0, 1):
            by_table[players[seat], players[1 - seat]].append(
                _Game(number, game, scores[seat], culprit == seat + 1)
            )
    opponents, most_rounds = bars_of(run), -(-run.games // 2)
    return {
        bot.id: [_bar(each, role, by_table[bot.id, each.id], most_rounds) for each, role in opponents]
        for bot in bots
    }


def _first_forfeits(bars: dict[int, list[Bar]], results: "Results") -> dict[int, str]:
    """Return, by id, a sentence for each bot that forfeited: how often, and why the first time."""
    from arena.store.records import games_at

    forfeits = {
        bot: ids for bot, own in bars.items() if (ids := [game for bar in own for game in bar.forfeits])
    }
    firsts = {ids[0]: bot for bot, ids in forfeits.items()}
    sentences = {}
    for _, record, _ in games_at(results, results.ids.searchsorted(list(firsts))):
        bot = firsts[record.job.id]
        summary = f"It forfeited {counted(len(forfeits[bot]), 'game')}, first because it {record.detail}"
        stderr = record.evidence.stderr if record.evidence and record.end == "crash" else ""
        sentences[bot] = with_cause(summary, stderr.splitlines())
    return sentences


class _Game(NamedTuple):
    """This is one game from the point of view of one of its two players."""

    round: int
    id: int
    points: float
    forfeited: bool


def _bar(opponent: Engine, role: Opponent, games: Sequence[_Game], most_rounds: int) -> Bar:
    scores, needed = Scores(), role.bar or 0
    for game in games:
        scores.add(game.round, game.points)
    look = scores.last_look(needed / 100, most_rounds)
    bar = Bar(opponent.name, opponent.id, needed, role.points, look.is_final)
    for game in games:
        if game.round <= look.rounds:
            bar.points += game.points
            (bar.forfeits if game.forfeited else bar.others if game.points else bar.losses).append(game.id)
    return bar
