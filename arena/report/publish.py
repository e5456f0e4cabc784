"""Writing a report's files."""

import os
import re
from pathlib import Path

import pandas as pd

from arena.analysis.standings import Standings, compute_standings
from arena.errors import ArenaError
from arena.report import wording
from arena.report.chart_style import FORMATS, chart_style, rendered
from arena.report.charts import head_to_head_chart, ratings_chart
from arena.report.summary import player_fields
from arena.store.escaping import to_cell
from arena.store.results import load_results

_CHARTS = {"ratings": ratings_chart, "head-to-head": head_to_head_chart}
_CHART_FILE = re.compile(rf"({'|'.join(_CHARTS)})(-pool\d+)?\.({'|'.join(FORMATS)})")
_MOST_POOLS_DRAWN = 10


def standings_frame(standings: Standings) -> pd.DataFrame:
    """A row for each rated engine."""
    rows = [
        player_fields(player) | {"pool": number}
        for number, pool in enumerate(standings.pools, 1)
        for player in pool.players
    ]
    return pd.DataFrame(rows)


def publish(standings: Standings, out: Path) -> None:
    """Writes `standings.csv` and `charts/` into `out`, which is made if need be. With no games, nothing."""
    if not standings.pools:
        return
    frame = standings_frame(standings)
    frame["name"] = frame["name"].map(to_cell)
    charts = out / "charts"
    if charts.is_symlink():
        raise ArenaError(
            f"{charts} is a link to somewhere else. Remove it, or give another folder with --out."
        )
    try:
        charts.mkdir(parents=True, exist_ok=True)
        _replace(out / "standings.csv", frame.to_csv(index=False).encode())
        _write_charts(standings, charts)
    except OSError as error:
        raise ArenaError(
            f"cannot write the report to {out}: {error.strerror}. `arena report --out` takes another folder."
        ) from error


def publish_run(folder: Path) -> Standings:
    """Rates the run in `folder`, and writes its report there."""
    standings = compute_standings(load_results(folder))
    publish(standings, folder)
    return standings


def _write_charts(standings: Standings, folder: Path) -> None:
    outdated = {path for path in folder.iterdir() if _CHART_FILE.fullmatch(path.name)}
    with chart_style():
        for number, pool in enumerate(standings.pools[:_MOST_POOLS_DRAWN], 1):
            suffix = f"-pool{number}" if number > 1 else ""
            for name, draw in _CHARTS.items():
                figure = draw(pool, wording.conditions(standings, pool))
                for file_format in FORMATS:
                    path = folder / f"{name}{suffix}.{file_format}"
                    _replace(path, rendered(figure, file_format))
                    outdated.discard(path)
    for path in outdated:
        path.unlink(missing_ok=True)


def _replace(path: Path, content: bytes) -> None:
    """A reader never sees half a file, and a link in someone else's folder is not written through."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
