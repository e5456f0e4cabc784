"""`report.html`: one file, which fetches nothing."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

import jinja2

from arena.analysis.breakdown import UPSET_ELO, select_games
from arena.report import wording
from arena.report.charts.style import Picture
from arena.report.contents import Contents
from arena.report.page import setup
from arena.report.page.replays import MOST_GAMES, board_of, build_replays, page_json
from arena.report.page.tables import MOST_SECTIONS, engine_sections, mistaken_games, pool_tables
from arena.text import counted, printable, printable_lines

_STYLES = ("base", "opening", "tables", "games", "print")
_SCRIPTS = ("elements", "replays", "board", "rings", "notation", "viewer", "list", "tables", "page")
_FORFEITS_CITED = 3
_LONGEST_NAME = 200


def render_page(contents: Contents, pictures: Sequence[Picture]) -> str:
    selection = select_games(
        contents.results, contents.breakdown, most=MOST_GAMES, forfeits_each=_FORFEITS_CITED
    )
    cited = [game for games in selection.forfeits.values() for game in games]
    wanted = [*selection.games[:1], *cited, *mistaken_games(contents), *selection.games]
    replays = build_replays(contents, wanted, selection.upset)
    showpiece = None if selection.showpiece is None else replays.get(selection.showpiece)
    names = [printable(player.name, _LONGEST_NAME) for player in contents.breakdown.players]
    data = {
        "names": names,
        "endings": wording.ENDINGS,
        "board": board_of(contents.rules),
        "complete": len(replays) == contents.breakdown.games,
        "games": list(replays.values()),
    }
    script = f'(() => {{\n"use strict";\n{_joined("scripts", _SCRIPTS, "js")}}})();'
    return _template().render(
        contents=contents,
        standings=contents.standings,
        finding=contents.finding,
        names=names,
        tables=pool_tables(contents),
        pictures=pictures,
        sections=engine_sections(contents, selection, replays),
        most_sections=MOST_SECTIONS,
        replays=list(replays.values()),
        playable=any(replay.frames for replay in replays.values()),
        showpiece=showpiece if showpiece and showpiece.frames else None,
        upset_elo=UPSET_ELO,
        title=setup.title(contents),
        figures=setup.figures(contents),
        origins=setup.origins(contents),
        entrants=setup.entrants(contents),
        style=_joined("styles", _STYLES, "css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=page_json(data).decode(),
    )


def _joined(folder: str, names: Sequence[str], suffix: str) -> str:
    return "\n".join((files(__name__) / folder / f"{name}.{suffix}").read_text("utf-8") for name in names)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["wording"] = wording
    environment.filters |= {
        "counted": counted,
        "line": printable,
        "lines": printable_lines,
        "number": "{:,}".format,
        "percent": wording.percent,
        "duration": wording.duration,
        "signed": wording.signed,
    }
    return environment.get_template("report.html")
