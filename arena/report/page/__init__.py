"""Rendering `report.html` and the other HTML pages.

Each is a single file that holds its styles and scripts.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import jinja2

from arena.analysis.breakdown import UPSET_ELO, Selection, select_games
from arena.games import Game
from arena.report import wording
from arena.report.charts.style import Picture
from arena.report.contents import Contents
from arena.report.models import model_table
from arena.report.page import setup
from arena.report.page.boards import board_of
from arena.report.page.logs import LEAST_ROOM, Logs, places_of_logs
from arena.report.page.replays import MOST_GAMES, Replay, build_replays, page_json, smaller_by, within
from arena.report.page.tables import MOST_SECTIONS, engine_sections, mistaken_games, pool_tables
from arena.rules.drawing import drawing_of
from arena.store.records import lacks_own_rules
from arena.text import counted, percent, printable, printable_lines, short_names

_STYLES = ("base", "opening", "tables", "games", "models", "site", "show", "feedback", "print")
_SCRIPTS = (
    "elements",
    "theme",
    "replays",
    "board",
    "cells",
    "rings",
    "notation",
    "logs",
    "viewer",
    "list",
    "tables",
    "live",
    "show",
    "page",
)
_FORFEITS_CITED = 3
_LONGEST_NAME = 200
_SHORT_NAME = 22
_ROOM_FOR_PNGS = 1_200_000
_AROUND_LOGS = 1000
"""The most bytes of markup and words that a page gains by having logs."""
_PUBLISHED_FOOTER = "Paths, table talk and the engines' own output are left out."
LARGEST_PAGE = 4_900_000
"""The largest size of `report.html`, in bytes. Logs and replays are left out to stay within it."""


def render_page(contents: Contents, pictures: Sequence[Picture]) -> str:
    selection = select_games(
        contents.results, contents.breakdown, most=MOST_GAMES, forfeits_each=_FORFEITS_CITED
    )
    cited = [game for games in selection.forfeits.values() for game in games]
    wanted = [*selection.games[:1], *cited, *mistaken_games(contents), *selection.games]
    replays = build_replays(contents, wanted, selection.upset)
    pictures = _with_fewer_pngs(pictures)
    page = _report(contents, pictures, selection, replays)
    logs = Logs(contents, replays)
    largest = LARGEST_PAGE - (_AROUND_LOGS + len(page_json(places_of_logs(contents))) if logs.size else 0)
    if (excess := len(page.encode()) + min(logs.size, LEAST_ROOM) - largest) > 0:
        page = _report(contents, pictures, selection, replays := smaller_by(excess, replays))
    if logs.size:
        logs.add_to(replays, largest - len(page.encode()))
        page = _report(contents, pictures, selection, replays)
    return page


def is_published(page: bytes) -> bool:
    """Return whether a report's HTML was made for the public, judging by its footer.

    No name or output of a bot can forge that footer, because its `<` would be escaped.
    """
    return bool(re.search(rb"<footer[^<]*" + re.escape(_PUBLISHED_FOOTER.encode()), page))


def _with_fewer_pngs(pictures: Sequence[Picture]) -> list[Picture]:
    """Return the pictures, with a PNG only for as many as leave the page room for its replays."""
    kept = within(_ROOM_FOR_PNGS, enumerate(len(each.files["png"]) for each in pictures))
    return [
        each if place in kept else replace(each, files={"svg": each.files["svg"]})
        for place, each in enumerate(pictures)
    ]


def _report(
    contents: Contents, pictures: Sequence[Picture], selection: Selection, replays: dict[int, Replay]
) -> str:
    showpiece = None if selection.showpiece is None else replays.get(selection.showpiece)
    forfeits = {
        place: [replays[game].number for game in games if game in replays]
        for place, games in selection.forfeits.items()
    }
    leading = [plot.name for plot in contents.finding.plots if plot.leads]
    return render(
        "report.html",
        [player.name for player in contents.breakdown.players],
        contents.rules,
        list(replays.values()),
        total=contents.breakdown.games,
        endings=[kind for kind, count in contents.breakdown.endings.items() if count],
        contents=contents,
        standings=contents.standings,
        finding=contents.finding,
        failures=setup.failures(contents, forfeits),
        tables=pool_tables(contents),
        leading_charts=[each for each in pictures if each.name in leading],
        # The heat maps are kept apart, because the crosstable shows the same figures.
        pictures=[
            each for each in pictures if not each.name.startswith(("head-to-head", "tokens", *leading))
        ],
        heat_maps=[each for each in pictures if each.name.startswith("head-to-head")],
        models=model_table(contents.standings, contents.survey),
        model_charts=[each for each in pictures if each.name.startswith("tokens")],
        places_of_logs=places_of_logs(contents) if any(each.whole_logs for each in replays.values()) else [],
        sections=engine_sections(contents, selection, replays),
        most_sections=MOST_SECTIONS,
        showpiece=showpiece if showpiece and showpiece.frames else None,
        published_footer=_PUBLISHED_FOOTER,
        lacks_rules=lacks_own_rules(contents.results),
        upset_elo=UPSET_ELO,
        title=setup.title(contents),
        figures=setup.figures(contents),
        origins=setup.origins(contents),
        entrants=setup.entrants(contents),
    )


def render(
    template: str, names: Sequence[str], rules: Game | None, replays: Sequence[Replay], **values: Any
) -> str:
    """Render a template as an HTML page, with the styles, the scripts and the data for the replay viewer.

    `values` are passed to the template. Among them, `total` is the number of games that `replays` were chosen
    from.
    """
    names = [printable(name, _LONGEST_NAME) for name in names]
    short = short_names(names, _SHORT_NAME)
    values = {"total": len(replays), "endings": list(dict.fromkeys(each.end for each in replays))} | values
    data: dict[str, object] = {
        "names": names,
        "short": short,
        "endings": wording.ENDINGS,
        "board": board_of(rules),
        "complete": len(replays) == values["total"],
        "games": replays,
    }
    if places := values.get("places_of_logs"):
        data["places_of_logs"] = places
    return (
        templates()
        .get_template(template)
        .render(
            names=names,
            short=short,
            rules=rules,
            in_columns=bool(rules and drawing_of(rules).in_columns),
            replays=replays,
            playable=any(replay.frames for replay in replays),
            graded=any(frame.grade for replay in replays for frame in replay.frames),
            has_logs=bool(places) or any(replay.logs for replay in replays),
            has_log_text=bool(places) or any(log.text or log.stderr for each in replays for log in each.logs),
            data=page_json(data).decode(),
            **values,
        )
    )


def assets(styles: Sequence[str], scripts: Sequence[str]) -> dict[str, str]:
    """Return the values with which `frame.html` holds these styles and scripts, and lets the scripts run."""
    script = f'(() => {{\n"use strict";\n{_joined("scripts", scripts, "js")}}})();'
    return {
        "style": _joined("styles", styles, "css"),
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }


def _joined(folder: str, names: Sequence[str], suffix: str) -> str:
    return "\n".join((files(__name__) / folder / f"{name}.{suffix}").read_text("utf-8") for name in names)


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"wording": wording, **assets(_STYLES, _SCRIPTS)}
    environment.filters |= {
        "base64": lambda content: b64encode(content).decode(),
        "counted": counted,
        "line": printable,
        "lines": printable_lines,
        "number": "{:,}".format,
        "percent": percent,
        "duration": wording.duration,
        "signed": wording.signed,
    }
    return environment
