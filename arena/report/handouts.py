"""Writing what a competition hands out besides its report: marks, and a private page for each person."""

import re
from pathlib import Path

from arena.analysis.anonymity import anonymous_record
from arena.analysis.answer import Feedback, Handouts
from arena.files import write_whole
from arena.games import load_game
from arena.model.grade import mistakes_in
from arena.report.page import render
from arena.report.page.replays import replay_of
from arena.store.reader import RunReader
from arena.terminal import say


def write_handouts(handouts: Handouts, folder: Path) -> None:
    for name, content in handouts.files.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_whole(folder / name, content)
    for warning in handouts.warnings:
        say(warning)
    pages, taken = folder / "feedback", set[str]()
    pages.mkdir(exist_ok=True)
    with RunReader(folder, check=False) as run:
        for page in handouts.pages:
            name = re.sub(r"[^\w() -]+", "_", page.name).strip()[:60] or "_"
            while name.casefold() in taken:  # Some file systems ignore case.
                name += "_"
            taken.add(name.casefold())
            write_whole(pages / f"{name}.html", _feedback(page, run).encode())
    # A page of somebody who is no longer in the class, or has another name now, would show an old mark.
    for path in pages.glob("*.html"):
        if path.stem.casefold() not in taken:
            path.unlink()


def _feedback(page: Feedback, run: RunReader) -> str:
    rules, engines = load_game(run.tournament.conditions.game), list(page.names)
    replays, mistakes = [], []
    for game_id in page.games:
        record, grades = run.game(game_id), run.grades(game_id)
        places = [engines.index(index) for index in record.job.players]
        if record.culprit and places[record.culprit - 1]:
            record = anonymous_record(record)  # The teacher's bot is no business of theirs.
        replays.append(replay := replay_of(record, grades, rules, places))
        own = [
            each for each in mistakes_in(record, grades) if each.grade.is_exact and not places[each.seat - 1]
        ]
        if own:
            worst = min(own, key=lambda each: (each.ply != replay.deciding, each.order))
            mistakes.append((replay, worst))
    names = list(page.names.values())
    return render("feedback.html", names, rules, replays, page=page, mistakes=mistakes, total=page.played)
