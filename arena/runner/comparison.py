"""Playing two engines until the sequential test has a verdict."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec import structs

from arena.model import Record, Sprt, Stage, Tournament
from arena.plan.schedule import Schedule, rounds_for
from arena.runner.progress import Progress
from arena.runner.session import Outcome, Session
from arena.stats.sprt import bounds
from arena.stats.sprt_pairs import PairedTest
from arena.store.reader import RunReader
from arena.text import counted, printable

_FEWEST_ROUNDS = 16
_MOST_ROUNDS = 1024
"""In a stage. Stages double, so that play starts at once and few openings are made in vain."""


def play_comparison(session: Session, test: Sprt, announce: Callable[[int], None]) -> Outcome:
    """Only games that the test is still waiting for count as unplayed."""
    paired = PairedTest(test)
    enough = partial(_feed, paired, session.progress)
    with RunReader(session.folder) as reader:
        enough(reader.games())
    stored = session.outcome().stored
    if not paired.over:
        new, old = (printable(engine.name, 80) for engine in session.tournament.engines)
        announce(max(2 * rounds_for(session.tournament.games, 2) - stored, 0))
        session.progress.say(f"Play stops as soon as it is clear whether {new} is stronger than {old}.")
        session.play(enough)
    while not (paired.over or session.outcome().unplayed) and (stage := _next_stage(session)):
        session.add_stage(stage)
        session.play(enough)

    outcome = session.outcome()
    if paired.over:
        # How far play overshoots depends on the machine. Kept, those games would give the table other
        # figures than the verdict's.
        dropped = session.writer.drop_rounds_after(paired.rounds[-1])
        outcome = structs.replace(outcome, stored=outcome.stored - dropped, unplayed=0)
        if dropped:
            session.progress.say(f"The test leaves out {counted(dropped, 'game')} played past its verdict.")
    ran_out = not paired.over and not _has_sample(session, _rounds(session.tournament) + 1)
    ended = structs.replace(test, verdict=paired.verdict, out_of_openings=ran_out)
    session.writer.update(structs.replace(session.tournament, sprt=ended))
    return outcome


def _feed(paired: PairedTest, progress: Progress, records: Iterable[Record]) -> bool:
    for record in records:
        job, seat = record.job, record.job.players.index(0)
        paired.add(job.round, seat, record.scores[seat], job.opening or None, hash(tuple(record.moves)))
    lower, upper = bounds(paired.test)
    outlook = f", about {more:,} games to go" if (more := paired.more_games) else ""
    progress.status(f"LLR {paired.llr:.2f} (no below {lower:.2f}, yes above {upper:.2f}){outlook}")
    return paired.over


def _rounds(tournament: Tournament) -> int:
    return Schedule(tournament, 2).rounds


def _has_sample(session: Session, round_number: int) -> bool:
    """A round on an opening that has been used adds nothing. With no openings at all, every round counts."""
    openings = session.openings
    return openings.has_new(round_number) or not openings.has_new(1) or not openings.of_round(1)


def _next_stage(session: Session) -> Stage | None:
    done = last = _rounds(session.tournament)
    most = min(done + min(max(done, _FEWEST_ROUNDS), _MOST_ROUNDS), rounds_for(session.tournament.games, 2))
    while last < most and _has_sample(session, last + 1):
        last += 1
    return Stage(first_round=done + 1, last_round=last, engines=2) if last > done else None
