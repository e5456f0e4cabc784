"""Drafted mains for Java, C++ and JavaScript, and what a project that cannot play is told."""

import os
import re
import shutil

import pytest

from arena.bots.adapt.mains import draft_main
from arena.errors import InputError
from entering import admitted, forfeits, found, games_of, write
from support import arena, program

# Each bot answers with the column of its opponent's disc in the second row from the bottom, or else the first
# free one. So it plays f after `ff` only if it sees the board the right way up, with the right sides.
JAVA = {
    "src/game/ai/Brain.java": """package game.ai;
        import game.Grid;
        class Brain {
            private int bestMove(char[][] board) {
                System.out.println("bestmove g");
                for (int c = 0; c < 7; c++) if (board[4][c] == 'O' && Grid.isFree(board, c)) return c;
                for (int c = 0; ; c++) if (Grid.isFree(board, c)) return c;
            }
        }""",
    "src/game/Grid.java": "package game; public class Grid { public static boolean isFree(char[][] b, int c)"
    " { return b[0][c] == ' '; } }",
    "src/game/Main.java": "package game; import missing.Lib; class Main { void main() { new JFrame(); } }",
    "test/BrainTest.java": "import org.junit.Test; class BrainTest {}",
}
CPP = {
    "ai/brain.h": "int best_move(int board[6][7]);",
    "ai/brain.cpp": """#include <cstdio>
        #include "brain.h"
        bool is_free(int board[6][7], int c);
        int best_move(int board[6][7]) {
            puts("bestmove g");
            for (int c = 0; c < 7; c++) if (board[4][c] == 2 && is_free(board, c)) return c;
            for (int c = 0; ; c++) if (is_free(board, c)) return c;
        }""",
    "game.cpp": "bool is_free(int board[6][7], int c) { return !board[0][c]; }\nint main() { return 1; }",
    "window.cpp": "#include <SFML/Missing.hpp>\nvoid draw() { sf::RenderWindow window; }",
    "Makefile": "all:\n\tfalse\n",
}
SCRIPT = """function bestMove(board) {
  console.log("bestmove g");
  const free = [0, 1, 2, 3, 4, 5, 6].filter((c) => !board[0][c]);
  return free.find((c) => board[4][c] === 2) ?? free[0];
}
"""
PAGE = {
    "index.html": '<script src="page.js"></script>',
    "page.js": SCRIPT + "document.body.onclick = bestMove;",
}
PROJECTS = {
    "java": (JAVA, "javac", """return call(new Brain(), "bestMove", (Object) p.rows(' ', 'X', 'O'));"""),
    "cpp": (CPP, "g++", "int board[6][7]; p.copy(p.rows(0, 1, 2), board); return best_move(board);"),
    "page": (PAGE, "node", "return bestMove(p.rows(0, 1, 2));"),
    "commonjs": (
        {"ai.js": SCRIPT + "module.exports = { bestMove };"},
        "node",
        "return bot.bestMove(p.rows(0, 1, 2));",
    ),
    "module": ({"ai.mjs": "export " + SCRIPT}, "node", "return bot.bestMove(p.rows(0, 1, 2));"),
}


def folder_of(files, name="repo"):
    for path, text in files.items():
        write(f"{name}/{path}", text)
    return name


def finished(draft, edit, folder="."):
    return write(
        f"{folder}/{draft.file_name}", re.sub(r"throw .*is not finished.*", lambda _: edit, draft.text)
    )


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_draft_plays_after_one_edit(kind):
    files, tool, edit = PROJECTS[kind]
    for needed in (tool, "bwrap"):
        program(needed)
    draft = draft_main(folder_of(files))
    assert re.search("best_?move", draft.calls[0], re.IGNORECASE)
    with pytest.raises(InputError, match=r"is not finished\. Replace line \d+"):
        found(["repo"], adapter=write(draft.file_name, draft.text))
    engines = admitted("repo", "random", adapter=finished(draft, edit), sandbox=True).engines
    records = games_of(engines, ("f", "f"), sandbox=True) + games_of(engines, tuple("bff"), sandbox=True)
    assert forfeits(records) == []
    assert (records[0].moves[2], records[3].moves[3]) == ("f", "f")


def test_a_main_is_part_of_the_version_and_of_the_run():
    program("node")
    draft = draft_main(folder_of(PAGE))
    versions = {
        admitted(f"repo:adapter={finished(draft, edit)}").engines[0].fingerprint
        for edit in ("return p.legal[0];", "return p.legal.pop();")
    }
    assert len(versions) == 2
    arena("run", f"repo:adapter={draft.file_name}", "random", "--games", 2, "--no-report", "--out", "run")
    os.remove(draft.file_name)
    shutil.rmtree("repo")
    assert "forfeit" not in arena("resume", "run", "greedy", "--no-report").stdout


def test_what_is_no_column_is_not_played():
    program("node")
    with pytest.raises(InputError, match=r"choose returned \[ 3, 10 \], and not a column"):
        admitted(folder_of(PAGE), adapter=finished(draft_main("repo"), "return [3, 10];"))


def test_a_bots_text_stays_a_comment_in_the_draft():
    draft = draft_main(
        folder_of({"A\n\\u000a.java": "class A { int bestMove(int \\u000aboard) { return 0; } }"})
    )
    assert "\\u" not in draft.text
    assert all(line.lstrip().startswith("//") for line in draft.text.splitlines() if "u000a" in line)


STUDENT = """public class %s implements Player {
    public int pick(int[] heights) { int c = %d; while (heights[c] == 6) c = (c + 1) %% 7; return c; }
}"""
LOADING_MAIN = """class Main { public static void main(String[] a) throws Exception {
    Class.forName("Ann");
    java.util.Scanner in = new java.util.Scanner(System.in);
    while (in.hasNextLine()) {
        String line = in.nextLine();
        System.out.println(line.equals("ugi") ? "ugiok" : line.startsWith("go") ? "bestmove a" : "readyok");
    }
} }"""


@pytest.mark.parametrize("is_in_starter", [False, True])
def test_one_main_calls_each_students_own_class(is_in_starter):
    for needed in ("javac", "bwrap"):
        program(needed)
    starter = {"Player.java": "public interface Player { int pick(int[] h); }"}
    folder_of(starter | {"Sample.java": STUDENT % ("Sample", 6)}, "starter")
    folder_of({"Ann.java": STUDENT % ("Ann", 1), "Bob.java": STUDENT % ("Bob", 2)}, "class")
    folder_of({"A.java": STUDENT % ("A", 0), "B.java": STUDENT % ("B", 0)}, "class/cy")
    draft = draft_main("class", "starter")
    assert "//   return new OWN_CLASS().pick(p.heights);" in draft.text
    main = finished(draft, "return new OWN_CLASS().pick(p.heights);", "starter" if is_in_starter else ".")
    if is_in_starter:
        entrants = admitted("class", with_="starter")
        assert [record.moves[0] for record in games_of(entrants.engines)] == ["b", "c"]
        assert "A in A.java and B in B.java" in entrants.unranked[0].reason
        return
    shutil.rmtree("class/cy")
    flags = ("--against", "random=50", "--games", 2, "--margin", 60_000, "--no-report", "--out", "marks")
    done = arena("mark", "class", "--with", "starter", "--adapter", main, *flags)
    assert re.findall(r"(?m)^(\w+) +marked", done.stdout) == ["Ann", "Bob"]


def test_a_student_is_told_what_their_own_work_is_and_not_a_classmates():
    folder_of({"Player.java": "public interface Player { int pick(int[] h); }"}, "starter")
    window = "class Bob { int bestMove() { new JFrame(); } }"
    folder_of({"Ann.java": STUDENT % ("Ann", 1), "Bob.java": window}, "class")
    said = arena("mark", "class", "--with", "starter", "--against", "random=50", "--no-report").stderr
    assert re.search(r"Ann is a library .*`arena adapt \S*class --with \S*starter`.* such as pick", said)
    assert "Bob is a program with a window" in said


def test_a_class_that_the_courses_main_loads_by_name_is_compiled():
    program("javac")
    folder_of(
        {"Player.java": "interface Player { int pick(int[] h); }", "Main.java": LOADING_MAIN}, "starter"
    )
    assert len(admitted(write("Ann.java", STUDENT % ("Ann", 1)), with_="starter").engines) == 1


CONSOLE = """#include <iostream>
int best_move() { return 3; }
int main() { std::cout << "Enter a column"; std::cin.get(); }"""
SERVER = SCRIPT + 'require("express")().listen(0);'


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (
            {"main.cpp": CONSOLE, "Makefile": "all:\n\tfalse"},
            r"is a console game.* Run `arena adapt \S*repo`",
        ),
        (JAVA, "with a window.* Run `arena adapt .*such as bestMove"),
        (
            {"ai.js": 'require("ramda"); require("fs");' + SCRIPT},
            "needs the package ramda. Run `npm install",
        ),
        ({"src/Ai.java": "import org.a.B; class Ai { int bestMove() {} }"}, r"needs org\.a\. "),
        (
            {"src/ai.cpp": '#include "game/rules.h"\nint best_move() {}'},
            "includes game/rules.h, which is not",
        ),
        (PAGE, "is a web page.* Run `arena adapt"),
        ({"server.js": SERVER}, "is a server.* Run `arena adapt"),
        (
            {"server.js": SERVER.replace(SCRIPT, "const miniMax = (\n  board,\n  depth\n) => {\n};\n")},
            "is a server.* such as miniMax",
        ),
        (
            {"index.html": '<script src="./Pin.js"></script>', "Pin.js": "class Pin {}", "Wit.js": SCRIPT},
            r"is a web page.* Run `arena adapt \S*repo`",
        ),
        (
            {"connect4-backend/api.js": SERVER, "connect4-frontend/view.js": "document.body", "README": ""},
            r"is a server.* Run `arena adapt \S*repo`",
        ),
        (
            {"think.cpp": "int think(int h[7]) { return 0; }", "think.h": ""},
            "is a library.* Run `arena adapt",
        ),
        ({"src/Ai.cs": "using System.Windows.Forms; int Minimax() {}"}, "window, in C#.* neither drafts nor"),
        ({"src/lib.rs": "fn negamax() {}"}, "No main can be drafted for Rust"),
        ({"main.cpp": "int main() { sf::RenderWindow window; }"}, "no computer player was found"),
    ],
)
def test_a_project_is_told_what_it_is_without_being_built(files, told, capfd):
    with pytest.raises(InputError, match=told) as refusal:
        admitted(folder_of(files))
    assert "Command:" not in str(refusal.value)
    assert not re.search("Compiling|Building", capfd.readouterr().err)


def test_a_library_that_only_the_window_should_need_is_named_if_the_player_includes_it(monkeypatch):
    monkeypatch.setattr("arena.bots.adapt.libraries._SYSTEM_FOLDERS", ())
    with pytest.raises(InputError) as refusal:
        admitted(folder_of(CPP | {"game.cpp": ""}))
    assert "SFML" not in str(refusal.value)
    write("repo/ai/brain.h", "#include <SFML/Graphics.hpp>")
    with pytest.raises(InputError, match=r"Only its window should need SFML.* through brain\.h"):
        admitted("repo")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_calls_are_found_whatever_ends_a_line(end):
    assert draft_main(write("ai.cpp", f"// mine{end}int best_move() {{ return 3; }}{end}")).calls == (
        "int best_move()",
    )


@pytest.mark.parametrize(("sides", "is_told"), [("0, 2, 1", False), ("0, 1, 2", True)])
def test_an_edit_that_swaps_the_sides_is_told_so(sides, is_told):
    program("node")
    script = """function bestMove(board) {
      const at = (row, column) => board[row]?.[column];
      const landing = (column) => board.map((row) => row[column]).lastIndexOf(0);
      const run = (c, who, down, across) => [1, 2, 3, 4].findIndex(
        (step) => at(landing(c) + step * down, c + step * across) !== who);
      const wins = (c, who) => [[0, 1], [1, 0], [1, 1], [1, -1]].some(
        ([down, across]) => run(c, who, down, across) + run(c, who, -down, -across) >= 3);
      const free = [0, 1, 2, 3, 4, 5, 6].filter((c) => !board[0][c]);
      return free.find((c) => wins(c, 2)) ?? free.find((c) => wins(c, 1)) ?? free[0];
    }
    module.exports = { bestMove };"""
    folder = folder_of({"ai.js": script, "package.json": "{}"})
    main = finished(draft_main(folder), f'return require("./ai.js").bestMove(p.rows({sides}));')
    entrants = admitted(folder, adapter=main)
    assert entrants.engines[0].recipe.reading.is_proven is not is_told
    assert ("seems to have its sides swapped" in " ".join(entrants.notes)) is is_told
