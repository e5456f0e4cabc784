"""Fitting the moves' logs into a page, which has room for only a part of a large run's."""

import shlex
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from arena.analysis.anonymity import anonymous_record
from arena.model import MoveLog
from arena.model.kinds import Contest
from arena.report.contents import Contents
from arena.report.page.replays import Replay, ShownLog, page_json, within
from arena.store.records import games_at
from arena.text import GAP, printable, printable_lines

LEAST_ROOM = 600_000
"""The bytes of a full page that games give up to logs, if there are that many."""
_SHORTEST = 1500
"""No text is cut to fewer bytes than this. Beyond that, whole games go without their logs."""
_BYTES_A_GAME = 60
"""The most that a replay needs for the keys of its logs and for saying where they are whole."""


def shown_logs(logs: Iterable[MoveLog]) -> list[ShownLog]:
    """Return logs as the viewer reads them. They are made printable, since a run may be a stranger's."""
    return [
        ShownLog(
            log.ply, log.seat, log.tokens, log.answers, log.illegal, _plain(log.text), _plain(log.stderr)
        )
        for log in logs
    ]


def places_of_logs(contents: Contents) -> list[str]:
    """Return, for each source, the words that lead to a game's whole logs, with a tab for its id."""
    return [
        f"arena show {printable(shlex.quote(str(source.path)), 500)} \t --logs"
        if source.tournament
        else f"game \t of {printable(str(source.path), 500)}"
        for source in contents.results.sources
    ]


class Logs:
    """The logs of the games that a page replays. They are read twice, so that only what fits is held."""

    def __init__(self, contents: Contents, games: Iterable[int]) -> None:
        self._contents = contents
        self._sizes: dict[int, tuple[int, list[int]]] = {}
        """For each game with logs, the bytes that they take without their texts, and those of each text."""
        for game, logs in self._read(games if contents.survey.has_logs else ()):
            texts = [_size(text) for log in logs for text in (log.text, log.stderr) if text]
            # Marking a log as shortened makes it longer.
            bare = [replace(log, text="", stderr="", is_short=True) for log in logs]
            self._sizes[game] = len(page_json(bare)) + len(logs), texts

    @property
    def size(self) -> int:
        """The most bytes that the logs would take if they were whole."""
        return sum(_BYTES_A_GAME + bare + sum(texts) for bare, texts in self._sizes.values())

    def add_to(self, replays: dict[int, Replay], room: int) -> None:
        """Give the replays their logs, in at most `room` bytes.

        The longest texts are cut, all to one length. If that is not enough, the later replays get none.
        """
        sizes = {game: self._sizes[game] for game in replays if game in self._sizes}
        room -= _BYTES_A_GAME * len(sizes)
        texts = np.array([size for _, each in sizes.values() for size in each], np.int64)
        for_texts = room - sum(bare for bare, _ in sizes.values())
        lengths = range(_SHORTEST + 1, int(texts.max(initial=0)) + 1)
        most = _SHORTEST + bisect_right(lengths, for_texts, key=lambda each: np.minimum(texts, each).sum())
        costs = {game: bare + sum(min(size, most) for size in each) for game, (bare, each) in sizes.items()}
        for game, logs in self._read(within(room, costs.items())):
            replays[game].logs = [_shortened(log, most) for log in logs]
        results = self._contents.results
        for game, (_, its_texts) in sizes.items():
            if its_texts and (not replays[game].logs or max(its_texts) > most):
                source = next(at for at, each in enumerate(results.sources) if game in each.rows)
                replays[game].whole_logs = source, int(results.ids[game])

    def _read(self, games: Iterable[int]) -> Iterator[tuple[int, list[ShownLog]]]:
        results = self._contents.results
        for game, record, _ in games_at(results, games):
            run = results.source_of(game).tournament
            # A contest's logs are for each entrant's eyes alone.
            is_private = self._contents.anonymous or (run and isinstance(run.kind, Contest))
            if logs := (anonymous_record(record) if is_private else record).logs:
                yield game, shown_logs(logs)


def _plain(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else printable_lines(text)


def _size(text: str) -> int:
    return len(page_json(text)) - len('""')


def _shortened(log: ShownLog, most: int) -> ShownLog:
    text, stderr = _cut(log.text, most), _cut(log.stderr, most)
    return replace(log, text=text, stderr=stderr, is_short=(text, stderr) != (log.text, log.stderr))


def _cut(text: str, most: int) -> str:
    """Return the text in at most `most` bytes of the page. Its start and its end tell the most."""
    kept, half = text, len(text) // 2
    while (size := _size(kept)) > most:
        half = max(min(half * most // size, half - 1), 0)
        kept = text[:half] + GAP + text[len(text) - half :]
    return kept
