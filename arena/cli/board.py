"""Draws positions, moves and endings for the terminal. Colour adds nothing that the characters do not say."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from rich.cells import cell_len
from rich.text import Text

from arena.games import Game, RoundFour, State
from arena.games.roundfour import NO_PIT, RINGS
from arena.model import Evaluation, Evidence, MoveLog
from arena.rules.drawing import Drawing, drawing_of, text_of
from arena.rules.sampling import sample_moves
from arena.text import counted, listed, printable, printable_lines

_PIECES = "XOHS"
_COLOURS = ("bold bright_red", "bold bright_yellow", "bold bright_green", "bold bright_cyan")
_FRAME = "blue"
_MARGIN = "  "

_Cell = tuple[int, int]
_LONGEST_MOVE = len("double:d")
_WIDEST_COLUMN = 24
_FORFEITS = {
    "illegal": "an illegal move",
    "time": "running out of time",
    "crash": "crashing",
    "memory": "using too much memory",
    "protocol": "breaking the protocol",
}


def piece(seat: int) -> Text:
    return Text(_PIECES[seat - 1], _COLOURS[seat - 1])


def seat_label(seat: int, name: str) -> Text:
    return Text.assemble(piece(seat), " ", name)


def legend(game: Game) -> str:
    """Return the lines that explain the marks on this game's board, or "" if there is nothing to explain."""
    drawing = drawing_of(game)
    if drawing.shape == "rings":
        return (
            "Holes joined by --- make a spoke. A turn moves a ring's top chips down the page.\n"
            "(.) empty pit   (X) chip in a pit   [O]X O covers X   > last move   * winning spoke"
        )
    if not game.version:
        return "[X] last move   *X* winning line"
    if drawing.shape == "text":
        return drawing.key
    sample, glyphs, start = sample_moves(game), _glyphs(drawing), game.start().board_text()
    entries = ["[X] last move"] if any(step.marked for step in sample) else []
    entries += ["*X* ended the game"] if any(step.has_line for step in sample) else []
    for cell, each in drawing.pieces.items():
        if name := each.name or ("blocked" if each.look == "block" and cell in start else ""):
            entries.append(f"{glyphs[cell].plain} {name}")
    for seat in sorted(set(drawing.sides.values())):
        sides = [side for side, owner in drawing.sides.items() if owner == seat]
        entries.append(f"{_PIECES[seat - 1]} has the {listed(sides)}")
    return "\n".join(filter(None, ["   ".join(entries), drawing.key]))


def draw(state: State) -> Text:
    """Return a picture of the position, with the last move and any winning line marked."""
    drawing = drawing_of(state.game)
    if drawing.shape == "text" or not drawing.fits(board := state.board_text()):
        lines = [Text(line) for line in text_of(state).split("\n")]
    else:
        marks = dict.fromkeys(state.last_cells(), "last") | dict.fromkeys(state.winning_cells(), "won")
        if drawing.shape == "rings" and isinstance(state.game, RoundFour):
            lines = _rings(state.game, board.split("/"), marks)
        else:
            lines = _grid(drawing, board.split("/"), marks)
    if holdings := state.holdings():
        held = (seat_label(seat, printable(str(each))) for seat, each in enumerate(holdings, 1))
        lines.append(Text("   ").join(held))
    for line in lines:
        line.rstrip()
    return Text("\n").join(Text(_MARGIN) + line for line in lines)


def _occupant(cell: str, mark: str = "") -> Text:
    if cell not in "1234":
        return Text(cell, "dim")
    text = piece(int(cell))
    if mark == "won":
        text.stylize("reverse")
    return text


def _glyphs(drawing: Drawing) -> dict[str, Text]:
    """Return what stands for each piece. Pieces that only colour would tell apart keep their characters."""
    texts = {
        cell: each.text
        or {"empty": ".", "absent": " ", "block": "#"}.get(each.look)
        or (_PIECES[each.seat - 1] if each.seat else cell)
        for cell, each in drawing.pieces.items()
    }
    uses, glyphs = Counter(texts.values()), {}
    for cell, each in drawing.pieces.items():
        is_plain = not (each.seat or each.colour or each.name)
        is_seat = cell == str(each.seat) and not each.text
        text = texts[cell] if uses[texts[cell]] == 1 or is_plain or is_seat else cell
        # A game's own colours are left out, since they may not show on the terminal's background.
        style = _COLOURS[each.seat - 1] if each.seat else "dim" if each.look == "empty" else ""
        glyphs[cell] = Text(text, style)
    return glyphs


def _grid(drawing: Drawing, rows: list[str], marks: dict[_Cell, str]) -> list[Text]:
    """Return the lines of a board of squares or hexagons, or of one in a frame."""
    present = set("".join(rows))
    # A character of the game's own must not pass for the piece of a seat that is on the board.
    taken = {letter for seat, letter in enumerate(_PIECES, 1) if str(seat) in present}
    glyphs = {cell: Text(cell.lower() if cell in taken else cell) for cell in present} | _glyphs(drawing)
    inner = max(1, *(glyph.cell_len for glyph in glyphs.values()), *map(cell_len, drawing.columns))
    # Rows of hexagons are shifted by half a cell, which must be a whole number of characters.
    gap = " " if drawing.shape == "hexagons" and inner % 2 else ""
    pitch, width = inner + 2 + len(gap), max(drawing.lengths)
    margin = max((cell_len(label) + 1 for label in drawing.rows), default=0)
    wall, lines = "|" if drawing.shape == "frame" else "", []
    for row, cells in enumerate(rows):
        line = Text(" " * (drawing.indents[row] * pitch // 2))
        line += _padded(Text(f"{drawing.rows[row]} " if drawing.rows else ""), "right", margin)
        line.append(wall, _FRAME)
        for column, cell in enumerate(cells.ljust(width) if wall else cells):
            mark = marks.get((row, column), "")
            left, right = {"last": ("[", "]"), "won": ("*", "*")}.get(mark, (" ", " "))
            glyph = _padded(glyphs[cell], "center", inner)
            if mark == "won":
                glyph.stylize("reverse")
            line += Text.assemble(left, glyph, right, gap)
        lines.append(line + Text(wall, _FRAME))
    if wall:
        lines.append(Text(f"{' ' * margin}+{'-' * pitch * width}+", _FRAME))
    if drawing.columns:
        is_above = not wall and tuple(drawing.rows[:1]) in (("0",), ("1",))
        indent = margin + len(wall) + 1 + drawing.indents[0 if is_above else -1] * pitch // 2
        labels = Text(f"  {gap}").join(_padded(Text(label), "center", inner) for label in drawing.columns)
        lines.insert(0 if is_above else len(lines), Text(" " * indent) + labels)
    return lines


def _padded(text: Text, side: Literal["center", "right"], width: int) -> Text:
    text = text.copy()
    text.align(side, width)
    return text


def _rings(game: RoundFour, rows: list[str], marks: dict[_Cell, str]) -> list[Text]:
    """Return the lines of a Round Four board, with a column for each ring, so that a spoke reads across."""
    spokes = len(game.spokes)
    steps = [len(ring) // spokes for ring in game.depths]
    height = max(steps)
    lines = [Text() for _ in range(spokes * height)]
    for ring, step in enumerate(steps):
        holes = {hole * height // step: hole for hole in range(step * spokes)}
        for at, line in enumerate(lines):
            entry = Text()
            if (hole := holes.get(at)) is not None:
                top, pit = rows[ring][hole], rows[len(RINGS) + ring][hole]
                entry = _hole(f"{RINGS[ring]}{hole + 1}", top, pit, marks.get((ring, hole), ""))
            entry.align("left", len(">d16 [O]X"))
            line.append_text(entry)
            line.append(" --- " if at % height == 0 and ring < len(RINGS) - 1 else "     ", _FRAME)
    return lines


def _hole(name: str, top: str, pit: str, mark: str) -> Text:
    label = {"last": ">", "won": "*"}.get(mark, " ") + f"{name:<4}"
    if pit == NO_PIT:
        return Text.assemble(label, " ", _occupant(top, mark))
    if top == ".":
        return Text.assemble(label, ("(", _FRAME), _occupant(pit, mark), (")", _FRAME))
    covered = Text(_PIECES[int(pit) - 1], "dim")
    return Text.assemble(label, ("[", _FRAME), _occupant(top, mark), ("]", _FRAME), covered)


class Narrator:
    """Words the lines that tell of one game. `names` has the players' names in the order of their seats."""

    def __init__(self, names: Sequence[str]) -> None:
        self._move_width = _LONGEST_MOVE
        self._names = [printable(name, 80) for name in names]

    def seat(self, seat: int) -> Text:
        return seat_label(seat, self._names[seat - 1])

    def seating(self) -> Text:
        seats = range(1, len(self._names) + 1)
        return Text("   ").join(Text.assemble(f"{seat}: ", self.seat(seat)) for seat in seats)

    def move(self, ply: int, seat: int, move: str, *remarks: str) -> Text:
        mover = self.seat(seat)
        mover.align("left", max(Text(name).cell_len for name in self._names) + 2)
        self._move_width = max(self._move_width, min(len(move), _WIDEST_COLUMN))
        line = Text.assemble(f"{ply:>3}. ", mover, "  ", (f"{printable(move):<{self._move_width}}", "bold"))
        line.append("  " + "  ".join(filter(None, remarks)))
        line.rstrip()
        return line

    def talk(self, seat: int, text: str) -> Text:
        return Text.assemble("     ", self.seat(seat), " says: ", (printable(text), "italic"))

    def result(self, scores: Sequence[float], moves: int) -> Text:
        after = f" after {counted(moves, 'move')}."
        if 1 in scores:
            return Text.assemble(self.seat(scores.index(1) + 1), " wins", after)
        if 0 in scores:
            sharers = Text(" and ").join(self.seat(seat) for seat, score in enumerate(scores, 1) if score)
            return Text.assemble(sharers, " share the point", after)
        return Text(f"A draw{after}")

    def forfeit(self, culprit: int, end: str, detail: str, evidence: Evidence | None) -> Text:
        text = Text.assemble(self.seat(culprit), f" forfeits by {_FORFEITS.get(end, printable(end))}")
        text.append(f": {printable(detail).rstrip('.')}." if detail else ".")
        if evidence and (lines := evidence.excerpt(0)):
            text.append("\n\n" + printable_lines("\n".join(lines)))
        return text


def log_lines(log: MoveLog) -> Text:
    """Return a move's log as it is shown under the move. A bar marks each line that the bot wrote."""
    lines = [
        Text.assemble("     ", (mark, "dim"), line)
        for mark, text in (("| ", log.text), ("stderr | ", log.stderr))
        if text
        for line in printable_lines(text).split("\n")
    ]
    counts = [log.cost] if log.answers else []
    counts += [f"{log.illegal:,} illegal"] if log.illegal else []
    return Text("\n").join([*lines, *([Text(f"     {', '.join(counts)}", "dim")] if counts else [])])


def time_taken(milliseconds: float | None) -> str:
    """Return a move's time as it is shown beside the move, or "" if the move was not timed."""
    return "" if milliseconds is None else f"{milliseconds:>7,.1f} ms"


def search_summary(said: Evaluation | None) -> str:
    """Return what an engine reported of its search, such as "score +12, depth 6".

    The score is from the engine's own point of view.
    """
    if said is None:
        return ""
    parts = []
    if said.mate is not None:
        parts.append(f"{'wins' if said.mate > 0 else 'loses'} in {abs(said.mate)}")
    elif said.score is not None:
        parts.append(f"score {said.score:+}")
    if said.depth is not None:
        parts.append(f"depth {said.depth}")
    if said.nodes is not None:
        parts.append(counted(said.nodes, "node"))
    return ", ".join(parts)
