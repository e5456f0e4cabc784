"""The four kinds of limit, as users write them."""

import re
from collections.abc import Mapping

from arena.model import Limit
from arena.plan.values import LARGEST_INTEGER, BadValueError, refusal, whole, written

LIMIT_KEYS = ("tc", "movetime", "depth", "nodes")
DEFAULT_LIMIT = Limit(movetime=100)
LONGEST_SECONDS = 1_000_000

_HIGHEST = {"movetime": LONGEST_SECONDS * 1000, "depth": 10_000, "nodes": LARGEST_INTEGER}
_SECONDS = r"\s*([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*"
_TIME_CONTROL = re.compile(rf"{_SECONDS}(?:\+{_SECONDS})?")


def parse_limit(values: Mapping[str, object]) -> Limit | None:
    """The limit that the limit keys among `values` set, if there is one."""
    keys = [key for key in values if key in LIMIT_KEYS and values[key] is not None]
    if not keys:
        return None
    if len(keys) > 1:
        raise BadValueError(keys[1], f"give one kind of limit, not {' and '.join(keys)} together.")
    key = keys[0]
    if key == "tc":
        return _time_control(values[key])
    return Limit(**{key: whole(key, values[key], 1, _HIGHEST[key])})


def limit_values(limit: Limit | None) -> dict[str, str | int]:
    """The key and value that `parse_limit` reads as `limit`."""
    if limit is None:
        return {}
    if limit.bank:
        return {"tc": f"{limit.bank / 1000:.15g}+{limit.increment / 1000:.15g}"}
    return {key: getattr(limit, key) for key in _HIGHEST if getattr(limit, key)}


def _time_control(value: object) -> Limit:
    if match := _TIME_CONTROL.fullmatch(written(value)):
        base, increment = float(match[1]), float(match[2] or 0)
        if base >= 0.001 and max(base, increment) <= LONGEST_SECONDS:
            return Limit(bank=round(base * 1000), increment=round(increment * 1000))
    raise refusal(
        "tc", value, f"BASE+INC in seconds, such as 10+0.1, with BASE from 0.001 to {LONGEST_SECONDS:,}"
    )
