"""This module writes what a marking hands out besides its report: tables, and a page for each person."""

from pathlib import Path

from msgspec import structs

from arena.analysis.anonymity import anonymous_record
from arena.analysis.answer import Feedback, Handouts
from arena.analysis.own_output import without_paths, without_seeds
from arena.games import Game, load_game
from arena.games.sequences import movers
from arena.model import Evidence, Record
from arena.model.grade import mistakes_in
from arena.report.page import render
from arena.report.page.replays import Replay, as_shown, replay_of
from arena.report.page_names import page_names
from arena.store.handed_out import hand_out, keep_list
from arena.store.reader import RunReader
from arena.terminal import say

_FORFEITS_SHOWN = 4
_SURELY_WHOLE = 4096
"""Error output of up to this many bytes is whole. Longer output may have lost its start."""


def write_handouts(handouts: Handouts, folder: Path) -> None:
    """Write the teacher's files and the feedback pages into the run's folder, and show any warnings.

    It removes nothing, since outdated files were withdrawn before the games began.
    """
    keep_list(folder)
    for name, content in handouts.files.items():
        if content is not None:
            hand_out(folder, name, content)
    for warning in handouts.warnings:
        say(warning)
    pages = dict(zip(page_names([page.person for page in handouts.pages]), handouts.pages, strict=True))
    (folder / "feedback").mkdir(exist_ok=True)
    with RunReader(folder, check=False) as run:
        for name, page in pages.items():
            hand_out(folder, f"feedback/{name}", _feedback(page, run).encode(errors="replace"))


def _feedback(page: Feedback, run: RunReader) -> str:
    """Render one person's feedback page as HTML."""
    rules, engines = load_game(run.tournament.conditions.game), list(page.names)
    replays, mistakes, given_up = list[Replay](), [], {}
    forfeits: dict[tuple[str, str], Replay] = {}
    # A game's id, and whether it has grades, depend on earlier markings, so the page shows neither.
    for game_id in page.games:
        record, grades = run.game(game_id), run.grades(game_id) if game_id in page.graded else None
        places = [engines.index(index) for index in record.job.players]
        seat = places.index(0) + 1
        if record.given_up:
            given_up[max(places)] = record.given_up
            continue
        replays.append(replay := replay_of(_own_side(record, seat, page, rules), grades, rules, places))
        replay.number = len(replays)
        if record.culprit == seat:
            forfeits.setdefault((replay.detail, replay.stderr.rpartition("\n")[2]), replay)
        if own := [each for each in mistakes_in(record, grades) if each.grade.is_exact and each.seat == seat]:
            worst = min(own, key=lambda each: (each.ply != replay.deciding, each.order))
            mistakes.append((replay, as_shown(worst, replay)))
    return render(
        "feedback.html",
        list(page.names.values()),
        rules,
        replays,
        page=page,
        mistakes=mistakes,
        forfeits=list(forfeits.values())[:_FORFEITS_SHOWN],
        given_up=given_up,
        total=page.played,
    )


def _own_side(record: Record, seat: int, page: Feedback, rules: Game) -> Record:
    """Return the game as the student in `seat` may see it.

    It keeps nothing of the opponent but its moves, and drops the times, which vary from one run to the next.
    """
    evals = record.evals and [
        said if mover == seat else None
        for said, mover in zip(record.evals, movers(rules, record.moves), strict=False)
    ]
    shown = structs.replace(
        anonymous_record(record),
        times_ms=[None] * len(record.moves),
        evals=evals,
        talk=tuple(
            structs.replace(remark, text=without_seeds(remark.text))
            for remark in record.talk
            if remark.seat == seat
        ),
    )
    if record.culprit != seat:
        return shown
    # The lines exchanged are left out: they hold the game's seed, and whatever the opponent said.
    stderr = record.evidence.stderr if record.evidence else ""
    if len(stderr.encode(errors="replace")) > _SURELY_WHOLE:
        stderr = stderr.partition("\n")[2]  # It may start inside a path, which then looks like none.
    detail, stderr = (
        without_seeds(without_paths(text, page.own_folders)) for text in (record.detail, stderr)
    )
    return structs.replace(shown, detail=detail, evidence=Evidence(stderr=stderr))
