"""This module writes a report's files."""

import re
from pathlib import Path

from arena.analysis.standings import Standings, compute_standings
from arena.errors import ArenaError
from arena.report.charts import NAMES, draw_charts
from arena.report.charts.style import FORMATS, Picture
from arena.report.contents import Contents, gather
from arena.report.formats import as_csv
from arena.report.page import render_page
from arena.report.page.suite import render_suite_page
from arena.store.handed_out import hand_out
from arena.store.results import Results, load_results

PAGE = "report.html"
_CHART_FILE = re.compile(rf"({'|'.join(NAMES)})(-pool\d+)?\.({'|'.join(FORMATS)})")


def publish(
    results: Results,
    standings: Standings,
    out: Path,
    *,
    anonymous: bool = False,
    unmasked: Results | None = None,
) -> Contents:
    """Write `report.html`, `standings.csv` and `charts/` into `out`, which is made if need be.

    Returns what the report was made from. `unmasked` is as for `gather`.
    """
    folder = out / "charts"
    if folder.is_symlink():
        raise ArenaError(
            f"{folder} is a link to somewhere else. Remove it, or give another folder with --out."
        )
    contents = gather(results, standings, anonymous=anonymous, unmasked=unmasked)
    if results.tournament and not results.tournament.kind.plays_games:
        pictures, page = [], render_suite_page(contents)
    else:
        pictures = draw_charts(contents)
        page = render_page(contents, pictures)
    try:
        out.mkdir(parents=True, exist_ok=True)
        hand_out(out, PAGE, page.encode())
        if standings.pools:
            hand_out(out, "standings.csv", as_csv(standings).encode())
            _write_charts(pictures, folder)
    except OSError as error:
        raise ArenaError(
            f"cannot write the report to {out}: {error.strerror}. `arena report --out` takes another folder."
        ) from error
    return contents


def publish_run(folder: Path) -> Standings:
    """Rate the run in `folder`, and write its report there."""
    results = load_results(folder)
    standings = compute_standings(results, for_report=True)
    publish(results, standings, folder)
    return standings


def _write_charts(pictures: list[Picture], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    outdated = {path for path in folder.iterdir() if _CHART_FILE.fullmatch(path.name)}
    for picture in pictures:
        for file_format, content in picture.files.items():
            path = folder / f"{picture.name}.{file_format}"
            hand_out(folder.parent, f"{folder.name}/{path.name}", content)
            outdated.discard(path)
    for path in outdated:
        path.unlink(missing_ok=True)
