"""Knockouts and finals."""

from collections import Counter

from support import arena, exported


def meetings(folder):
    return Counter(tuple(sorted(game["players"])) for game in exported(folder))


def test_a_final_is_seeded_from_the_standings_with_byes(tmp_path):
    arena(
        "run",
        "random",
        "mcts-3",
        "alphabeta-5k",
        "greedy",
        "--seed",
        1,
        "--no-report",
        "--out",
        tmp_path / "league",
    )
    done = arena("final", tmp_path / "league", "--top", 3, "--seed", 1, "--out", tmp_path / "final")
    assert "alphabeta-5k  (bye)" in done.stdout
    assert "alphabeta-5k wins the knockout" in done.stdout
    assert meetings(tmp_path / "final") == {("greedy", "mcts-3"): 6, ("alphabeta-5k", "greedy"): 6}
    assert "Semi-finals" in (tmp_path / "final/report.html").read_text()
    arena(
        "final",
        tmp_path / "league",
        "--top",
        3,
        "--schedule",
        "roundrobin",
        "--games",
        2,
        "--no-report",
        "--out",
        tmp_path / "all",
    )
    assert list(meetings(tmp_path / "all").values()) == [2, 2, 2]


def test_a_tie_always_ends(tmp_path):
    (tmp_path / "left.py").write_text("from arena.sdk import serve\nserve(lambda s: s.legal_moves()[0])\n")
    options = ["--schedule", "knockout", "--games", 2, "--no-report", "--out", "run"]
    done = arena("run", "b=left.py", "a=left.py", *options, cwd=tmp_path)
    assert "b  6 - 6  a  (level, so the higher seed)" in done.stdout
    assert arena("resume", "run", "--no-report", cwd=tmp_path).stdout == done.stdout


def test_it_needs_two_seats(tmp_path):
    done = arena("run", "--schedule", "knockout", "--game", "roundfour:players=3", status=2, cwd=tmp_path)
    assert "needs two seats" in done.stderr
