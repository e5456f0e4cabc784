"""A track's answer says whether training still gains strength, with a curve of rating against step."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.analysis.answer import OPEN_DOT, Answer, Plot, Series
from arena.competitions.presenter import Presenter
from arena.competitions.schedule import rounds_for
from arena.model.kinds import Track
from arena.model.roles import Checkpoint
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.scale import Rating
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class TrackPresenter(Presenter[Track]):
    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        from arena.analysis.scale import misfits, rating_and_clusters, scale_caveat
        from arena.competitions.track.progress import Point, progress

        rungs, rows, ratings, points, entrants = self.run.anchors, [], {}, {}, {}
        for engine in self.run.engines:
            role, name = engine.role, results.names[engine.id]
            if isinstance(role, Checkpoint) and (
                found := rating_and_clusters(results.games, engine.id, rungs)
            ):
                ratings[engine.id], entrants[role.step] = found[0], engine.id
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
        if any(series.hollow):
            caption += f" {OPEN_DOT}"
        judged, newest = entrants[max(entrants)], max(ratings)
        checked = {each: ratings[each].elo for each in (judged, newest)}
        warnings = misfits(results.games, checked, rungs, results.names)
        rated = f"{printable(results.names[judged], 80)} is at {ratings[judged]}."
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
                ["Checkpoint", "Step", "Elo", "95% interval", "Games"],
                *([name, f"{step:,}", *_figures(each), str(each.games)] for step, name, each in rows),
            ],
        )

    def games_owed(self, results: "Results") -> int:
        return sum(
            max(2 * rounds_for(each.role.games, 2) - int((results.games.players == each.id).sum()), 0)
            for each in self.run.playing
            if isinstance(each.role, Checkpoint)
        )

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{self.run.games:,} for the latest checkpoint"


def _figures(rating: "Rating") -> tuple[str, str]:
    if rating.low is None or rating.high is None:
        return f"~{round(rating.elo)}", "rough"
    return str(round(rating.elo)), f"{round(rating.low)} to {round(rating.high)}"
