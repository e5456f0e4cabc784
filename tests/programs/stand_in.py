"""A bot that exits on any line that the real referee of its platform would not send.

Usage: stand_in.py PLATFORM [HABIT]. It keeps its own board, so it also notices a position that does not
follow from the last one. It never flushes.
"""

import re
import sys

PLATFORM, HABIT = [*sys.argv[1:], ""][:2]


def expect(pattern):
    line = sys.stdin.readline()
    if not line:
        sys.exit(0)
    if not (found := re.fullmatch(pattern, line.removesuffix("\n"))):
        sys.exit(f"expected {pattern!r}, got {line!r}")
    return found


class Board:
    def __init__(self, width, height):
        self.height = height
        self.columns = [[] for _ in range(width)]

    def open_columns(self):
        return [number for number, discs in enumerate(self.columns) if len(discs) < self.height]

    def rows(self, empty):
        levels = reversed(range(self.height))
        return [[discs[row] if row < len(discs) else empty for discs in self.columns] for row in levels]

    def follow(self, text, shown, rival):
        """Accept `text` only if `shown` gives it after one drop by `rival`, and return that column."""
        for column in self.open_columns():
            self.columns[column].append(rival)
            if shown() == text:
                return column
            self.columns[column].pop()
        sys.exit(f"{text!r} does not follow from {shown()!r}")

    def choose(self, me):
        column = self.open_columns()[len(self.open_columns()) // 3]
        self.columns[column].append(me)
        return column


def codingame():
    me, rival = expect("0 1|1 0")[0].split()
    board = Board(9, 7)

    def shown():
        return ["".join(row) for row in board.rows(".")]

    for index in range(int(me), 64, 2):
        expect(str(index))
        rows = [expect("[.01]{9}")[0] for _ in range(7)]
        if index == 0:
            assert rows == shown()
            last = -1
        elif index == 2 and "0" not in "".join(rows):
            next(filter(None, board.columns))[0], last = "1", -2
            assert rows == shown()
        else:
            last = board.follow(rows, shown, rival)
        actions = board.open_columns() + [-2] * (index == 1)
        for line in (len(actions), *actions, last):
            expect(str(line))
        if index == 1 and HABIT == "steals":
            board.columns[last][0] = "1"
            print("sTeAl mine now")
        else:
            print(" " * (HABIT == "indents") + f"{board.choose(me)} good luck")
    expect("(?!)")


def theaigames():
    cap = int(expect(r"settings timebank (\d+)")[1])
    expect(r"settings time_per_move \d+")
    expect("settings player_names player1,player2")
    me = expect("settings your_bot player([12])")[1]
    expect(f"settings your_botid {me}")
    board = Board(*(int(expect(rf"settings field_{side} (\d+)")[1]) for side in ("columns", "rows")))

    def shown():
        return ";".join(map(",".join, board.rows("0")))

    for ply in range(int(me), 1000, 2):
        expect(f"update game round {ply}")
        field = expect("update game field (.*)")[1]
        if ply > 1:
            board.follow(field, shown, str(3 - int(me)))
        assert field == shown()
        assert 0 < int(expect(r"action move (\d+)")[1]) <= cap
        for _ in range({"slips": 2, "fails": 3}.get(HABIT, 0) if ply > 2 else 0):
            print("place_disc 99")
            expect(f"update game field {field}")
            expect(r"action move \d+")
        print(f"place_disc {board.choose(me)} and more")
        expect(f"update game field {shown()}")


def riddles():
    expect("settings player_names player0,player1")
    me = expect("settings your_bot player([01])")[1]
    cap = int(expect(r"settings timebank (\d+)")[1])
    expect(r"settings time_per_move \d+")
    expect(f"settings your_botid {me}")
    board = Board(*(int(expect(rf"settings field_{side} (\d+)")[1]) for side in ("width", "height")))

    def shown():
        return ",".join(map(",".join, board.rows(".")))

    for number in range(1, 1000):
        expect(f"update game round {number}")
        field = expect("update game field (.*)")[1]
        if (number, me) != (1, "0"):
            board.follow(field, shown, str(1 - int(me)))
        assert field == shown()
        assert 0 < int(expect(r"action move (\d+)")[1]) <= cap
        print(f"place_disc {board.choose(me)}" + " and more" * (HABIT == "chats" and number > 1))


def has_four(line):
    cells = {(int(column), line[:ply].count(column), ply % 2) for ply, column in enumerate(line)}
    return any(
        all((x + n * right, y + n * up, side) in cells for n in range(4))
        for x, y, side in cells
        for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    )


def pons():
    """Its scores always favour the rightmost column."""
    while True:
        line = expect("[1-7]*")[0]
        assert not has_four(line)
        assert all(line.count(column) <= 6 for column in line)
        if HABIT == "-a":
            print(line, *(-1000 if line.count(column) == 6 else column for column in "1234567"))
        else:
            print(line, -int(line[-1:] or 0))


globals()[PLATFORM]()
