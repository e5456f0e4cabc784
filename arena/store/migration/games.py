"""This module brings a game of formats 1 to 3, or of a file that was exported from one, up to date.

Those formats kept two facts about a loss on time only in its English `detail`, and this is the only code that
depends on that wording. They could also hold a secret key in what an engine was sent or wrote.
"""

import re
import sqlite3
from collections.abc import Mapping
from functools import partial

from msgspec import structs

from arena.model import Evidence, Tournament
from arena.model.secrets import concealed
from arena.store import schema

_WAITED = re.compile(r"(?:answered after|sent no .{1,40} within) ([0-9][0-9,]{0,15}) (ms|s)\b")
_GIVEN_UP = re.compile(r"(?:had )?(.*) against this opponent, so it was given up on .*")


def late_ms_in(detail: str) -> float | None:
    """Return the milliseconds that a loss on time's `detail` says the referee waited, if it says so."""
    if not (waited := _WAITED.match(detail)):
        return None
    return float(waited[1].replace(",", "")) * (1000 if waited[2] == "s" else 1)


def secrets_stored_in(run: Tournament) -> dict[str, str]:
    """Return the secret keys that a run which has just been read from its file holds in the clear."""
    return {key: value for engine in run.engines for key, value in engine.secrets.items()}


def upgrade_extras(text: str, end: str, secrets: Mapping[str, str]) -> str:
    """Return the column `extras` of a game that ended as `end`, in today's format and without `secrets`."""
    if end != "time" and not secrets:
        return text
    extras, conceal = schema.decode_extras(text), partial(concealed, secrets=secrets)
    evidence = extras.evidence
    extras = structs.replace(
        extras,
        detail=conceal(extras.detail),
        talk=tuple(structs.replace(remark, text=conceal(remark.text)) for remark in extras.talk),
        evidence=evidence and Evidence(tuple(map(conceal, evidence.lines)), conceal(evidence.stderr)),
    )
    if end == "time":
        cause = _GIVEN_UP.fullmatch(extras.detail)
        extras = structs.replace(
            extras, late_ms=late_ms_in(extras.detail), given_up=cause[1] if cause else ""
        )
    return schema.encode(extras).decode()


def upgrade_games(connection: sqlite3.Connection, run: Tournament) -> None:
    """Rewrite the games of `run`, as it was read from its file, inside the caller's transaction."""
    # Without this, a secret key would stay in the file's free space, from here or from the engines' rows.
    connection.execute("PRAGMA secure_delete = ON").fetchall()
    secrets = secrets_stored_in(run)
    connection.create_function("upgrade", 2, partial(upgrade_extras, secrets=secrets))
    outdated = "extras IS NOT NULL" if secrets else "extras IS NOT NULL AND ending = 'time'"
    connection.execute(f"UPDATE games SET extras = upgrade(extras, ending) WHERE {outdated}")
    connection.execute(f"UPDATE games SET checksum = {schema.CHECKSUMS['games']} WHERE {outdated}")
