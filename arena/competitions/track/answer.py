"""A track's answer is the latest checkpoint's rating, with a curve of rating against step."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.analysis.answer import Answer, Plot, Series
from arena.competitions.presenter import Presenter
from arena.model.kinds import Track
from arena.model.roles import Checkpoint
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class TrackPresenter(Presenter[Track]):
    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        from arena.analysis.scale import misfits, rating_of, scale_caveat

        rungs, rows, ratings = self.run.anchors, [], {}
        for engine in self.run.engines:
            if isinstance(engine.role, Checkpoint) and (rating := rating_of(results.games, engine.id, rungs)):
                ratings[engine.id] = rating
                rows.append((engine.role.step, results.names[engine.id], rating))
        if not ratings:
            return None
        rows.sort(key=lambda row: row[0])
        series = Series(
            [step for step, _, _ in rows],
            [each.elo for _, _, each in rows],
            "joined",
            intervals=[
                None if each.low is None or each.high is None else (each.low, each.high)
                for _, _, each in rows
            ],
            hollow=[each.low is None for _, _, each in rows],
        )
        caption = "Each bar is a 95% interval. The scale is the ladder's, on which random play is 0."
        latest = max(ratings)
        warnings = misfits(results.games, {latest: ratings[latest].elo}, rungs, results.names)
        return Answer(
            f"{printable(results.names[latest], 80)} is at {ratings[latest]}.",
            " ".join(filter(None, [*warnings, scale_caveat(self.run)])),
            plots=(Plot("track", "Strength through training", caption, "Step", "Elo", [series]),),
            fields=[
                {"name": name, "step": step}
                | {key: value and round(value, 3) for key, value in each._asdict().items()}
                for step, name, each in rows
            ],
            table=[
                ["Checkpoint", "Step", "Rating", "Games"],
                *([name, f"{step:,}", str(each), str(each.games)] for step, name, each in rows),
            ],
        )

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{self.run.games:,} for the latest checkpoint"
