"""A show presents every game of a run in turn, each with the score as it stood before and after it."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from arena.analysis.anonymity import anonymous_record
from arena.model import Delivery, Record
from arena.web.tallies import Tally

_ACTS_AT_ONCE = 20
_SILENCE = 2.0
"""A page that has not asked for this many seconds has the whole show, or has been closed."""
_LONGEST_LINGER = 30.0


class Show:
    """A show is a list of acts, one for each game, in the order in which the games began.

    Each page goes through them at its own speed. The runner's thread writes to the show, and the server's
    threads read it.
    """

    def __init__(self, tally: Tally, stored: Iterable[Record]) -> None:
        self._tally, self.first_score = tally, tally.html(())
        self._waiting = {record.job.id: _for_the_audience(record) for record in stored}
        """These are the games that are not yet acts, by their ids. One that is under way has no scores."""
        self._acts: list[msgspec.Raw] = []
        self._changing, self._reading = threading.Lock(), threading.Lock()
        self._last_asked = -_SILENCE

    def see(self, delivery: Delivery) -> None:
        with self._changing:
            for position in delivery.positions:
                self._waiting[position.job.id] = Record(position.job, position.moves, [], (), "")
            for void in delivery.voids:
                self._waiting.pop(void.job.id, None)
            for record in delivery.records:
                self._waiting[record.job.id] = _for_the_audience(record)

    def acts_from(self, first: int, viewed: Callable[[Record], dict[str, object]]) -> Sequence[object]:
        """Return some acts from the index `first` on. The last has no `after` if its game is under way.

        `viewed` gives a game as the viewer reads it.
        """
        with self._reading:
            self._last_asked, tally = time.monotonic(), self._tally
            while len(self._acts) < first + _ACTS_AT_ONCE and (record := self._take_next()):
                players = record.job.players
                act = viewed(record) | {"caption": tally.caption(players), "before": tally.html(players)}
                if not record.end:
                    return [*self._acts[first:], act] if first <= len(self._acts) else []
                tally.count(players, record.scores)
                is_last = bool(tally.verdict())
                act |= {"after": tally.html(() if is_last else players), "is_last": is_last}
                self._acts.append(msgspec.Raw(msgspec.json.encode(act)))
            return self._acts[first : first + _ACTS_AT_ONCE]

    def linger(self) -> None:
        """Wait until the open pages have fetched the last act, so that they can finish without the arena."""
        deadline = time.monotonic() + _LONGEST_LINGER
        while time.monotonic() < min(self._last_asked + _SILENCE, deadline):
            time.sleep(0.1)

    def _take_next(self) -> Record | None:
        """Return the earliest game that is not yet an act. It stays in line if it is still under way."""
        with self._changing:
            record = next(iter(self._waiting.values()), None)
            return self._waiting.pop(record.job.id) if record and record.end else record


def _for_the_audience(record: Record) -> Record:
    """Return a record without private text, or the evaluations, since `win in 9` would tell the result."""
    return replace(anonymous_record(record), evals=None, logs=())
