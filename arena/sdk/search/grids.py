"""This module knows the ways in which 42 cells are laid out, and recognises them in a bot's own objects."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.games import State


class Layout(NamedTuple):
    """A layout is one order of the cells: row by row or column by column, from the top or the bottom."""

    words: str
    """How the layout is described to the user."""
    lines: str
    """The expression that gives a state's rows or columns in this order."""
    by_column: bool

    def cells(self, state: State) -> list[int]:
        return [cell for line in eval(self.lines, {"state": state}) for cell in line]

    def source(self) -> str:
        """Return the expression that builds nested lists in this layout, from `state` and `discs`."""
        return f"[[discs[cell] for cell in line] for line in {self.lines}]"


LAYOUTS = (
    Layout("rows from the top", "state.rows()", False),
    Layout("rows from the bottom", "reversed(state.rows())", False),
    Layout("columns from the bottom", "zip(*reversed(state.rows()))", True),
    Layout("columns from the top", "zip(*state.rows())", True),
)


class Grid(NamedTuple):
    """A grid is a value that holds the 42 cells of a board, found inside one of the bot's objects."""

    path: str
    """What follows the object's name to reach the grid, such as `.board.cells`."""
    container: str
    """What holds the cells: `array`, `lists`, `dict`, `flat array`, `flat list` or `text`."""
    lines: int
    """How many rows or columns the container has, or 0 if it is flat."""
    cells: list[Any]

    @property
    def layouts(self) -> list[Layout]:
        """The layouts that a grid of this shape can have."""
        return [each for each in LAYOUTS if self.lines in (0, 7 if each.by_column else 6)]

    @property
    def is_empty(self) -> bool:
        return len(set(self.cells)) == 1

    def shows(self, state: State) -> tuple[Layout, dict[int, Any]] | None:
        """Return the layout in which the grid shows `state`, and its value for each seat and for 0 (empty).

        Return None if the grid does not show that position in any layout.
        """
        for layout in self.layouts:
            pairs = set(zip(layout.cells(state), self.cells))
            if len(pairs) == len(dict(pairs)) == len({value for _, value in pairs}):
                return layout, dict(pairs)
        return None


def parts_of(value: Any, depth: int, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a value and its items and attributes to this depth, the nearest first, each after its path."""
    level = [(path, value)]
    for _ in range(depth + 1):
        yield from level
        level = [(place + step, part) for place, each in level for step, part in _steps_into(each)][:300]


def _steps_into(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, (list, tuple)):
        return [(f"[{index}]", part) for index, part in enumerate(value)] if len(value) <= 4 else []
    if isinstance(value, dict):
        keys = [key for key in value if isinstance(key, str)] if len(value) <= 12 else []
        return [(f"[{key!r}]", value[key]) for key in keys]
    if isinstance(value, (type, enum.Enum)) or callable(getattr(type(value), "tolist", None)):
        return []
    names = [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]
    return [
        (f".{name}", getattr(value, name, None))
        for name in names
        if isinstance(name, str) and name.isidentifier()
    ]


def grids_in(value: Any, depth: int = 2) -> list[Grid]:
    """List the grids that a value is or holds, the nearest first."""
    return [grid for path, part in parts_of(value, depth) if (grid := _as_grid(path, part))]


def _as_grid(path: str, value: Any) -> Grid | None:
    is_array = getattr(value, "size", None) == 42 and hasattr(type(value), "tolist")
    is_dict = isinstance(value, dict) and len(value) in (6, 7)
    items = value.tolist() if is_array else list(value.values()) if is_dict else value
    if not isinstance(items, (list, tuple, str)):
        return None
    if len(items) == 42:
        container, lines = "flat array" if is_array else "text" if isinstance(items, str) else "flat list", 0
        cells = list(items)
    elif len(items) in (6, 7) and not isinstance(items, str):
        rows = [each.tolist() if hasattr(type(each), "tolist") else each for each in items]
        if not all(isinstance(each, (list, tuple, str)) and len(each) * len(rows) == 42 for each in rows):
            return None
        container, lines = "array" if is_array else "dict" if is_dict else "lists", len(rows)
        cells = [cell for row in rows for cell in row]
    else:
        return None
    cells = list(map(_plain, cells))
    is_plain = all(cell is None or isinstance(cell, (int, float, str, enum.Enum)) for cell in cells)
    return Grid(path, container, lines, cells) if is_plain else None


def _plain(cell: Any) -> Any:
    """Return a NumPy number as Python's own, and any other value as it is."""
    return cell.item() if hasattr(type(cell), "item") and not getattr(cell, "ndim", 1) else cell


def grid_source(container: str, layout: Layout) -> str:
    """Return the expression that builds a grid of this container and layout, from `state` and `discs`."""
    flat = f"[discs[cell] for line in {layout.lines} for cell in line]"
    return {
        "lists": layout.source(),
        "array": f"np.array({layout.source()})",
        "dict": f"dict(enumerate({layout.source()}))",
        "flat list": flat,
        "flat array": f"np.array({flat})",
        "text": f'"".join(map(str, {flat}))',
        "stacks": f"[[discs[cell] for cell in line if cell] for line in {layout.lines}]",
    }[container]
