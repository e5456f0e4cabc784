"""A track's answer says whether training still gains strength, with a curve of rating against step."""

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
        from arena.analysis.scale import misfits, rating_and_clusters, scale_caveat
        from arena.competitions.track.progress import Point, progress

        rungs, rows, ratings, points = self.run.anchors, [], {}, {}
        for engine in self.run.engines:
            role, name = engine.role, results.names[engine.id]
            if isinstance(role, Checkpoint) and (
                found := rating_and_clusters(results.games, engine.id, rungs)
            ):
                ratings[engine.id] = found[0]
                rows.append((role.step, name, found[0]))
                points[role.step] = Point(printable(name, 80), *found)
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
        rated = f"{printable(results.names[latest], 80)} is at {ratings[latest]}."
        verdict = [*progress([points[step] for step in sorted(points)])] if len(points) > 1 else []
        caveats = list(filter(None, [*warnings, scale_caveat(self.run)]))
        sentences = [*verdict, rated, *caveats]
        y_label = "Elo (random play is 0)"
        return Answer(
            sentences[0],
            " ".join(sentences[1:]),
            " ".join([rated, *caveats, *verdict]),
            plots=(
                Plot("track", "Strength through training", caption, "Step", y_label, [series], leads=True),
            ),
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
