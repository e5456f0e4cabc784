"""What an engine can do wrong. The `bench` fixture also checks that no process is left."""

import gc
import resource
import sys

import pytest

from arena.process.channel import Channel
from entering import admitted, games_of
from support import wait_until

TIGHT = ("--movetime", 100, "--margin", 100)
FIRST_FIT = "from arena.sdk import serve\nserve(lambda state: state.legal_moves()[0])\n"


def verdicts(bench):
    """For each game, how it ended and who was blamed."""
    return [(g["end"], g["culprit"] and g["players"][g["culprit"] - 1]) for g in bench.games()]


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        (None, 0, "there is no file"),
        (b"\x7fELF\0\0", 0o644, "not executable"),
        (b"#!/bin/sh\r\necho ugiok\r\n", 0o755, "CRLF"),
        (b"\x7fELF\0\0", 0o755, "Exec format error"),
    ],
)
def test_a_program_that_cannot_start_is_refused(bench, content, mode, cause):
    if content:
        (bench.folder / "bot").write_bytes(content)
        (bench.folder / "bot").chmod(mode)
    message = bench.arena("run", "ugi:./bot", "random", "--out", "run", status=2).stderr
    assert cause in message
    assert str(bench.folder) in message
    assert not bench.out.exists()


def test_a_syntax_error_is_refused_with_the_command_and_folder(bench):
    (bench.folder / "bot.py").write_text("def broken(:\n")
    message = bench.arena("run", "ugi:bot.py", "random", status=2).stderr
    assert "SyntaxError" in message
    assert str(bench.folder / "bot.py") in message


@pytest.mark.parametrize("command", ['ugi:"sleep 60"', "ugi:cat"])
def test_silence_at_the_handshake_names_the_missing_reply(bench, command):
    message = bench.arena("run", command, bench.engine("sound"), "--startup", 1, status=2).stderr
    assert "`ugiok`" in message
    assert "flush" in message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets it shrink its pipe")
def test_an_engine_that_never_reads_cannot_block_the_arena(bench):
    engine = bench.engine("deaf") + ":fen=" + "7" * 9000
    message = bench.arena("run", engine, "random", "--startup", 2, "--movetime", 10, status=2).stderr
    assert "stopped reading" in message


def test_a_slow_start_is_off_the_clock(bench):
    bench.run("slow_start", "--movetime", 100, "--margin", 3000)
    assert verdicts(bench) == [("win", None)] * 2


@pytest.mark.parametrize(
    ("keys", "options", "expected"),
    [
        (":Levl=3", [], "Did you mean 'Level'"),
        (":Level=10", [], "from 1 up to 9"),
        (":Style=mad", [], "calm, wild"),
        ("", ["--game", "connect4:9x7"], "plays=any"),
    ],
)
def test_what_an_engine_does_not_offer_is_refused_with_the_choices(bench, keys, options, expected):
    assert expected in bench.arena("run", bench.engine("sound") + keys, "random", *options, status=2).stderr


def test_two_engines_never_share_a_name(bench):
    bench.arena("run", "random", "random", "--games", 2, "--no-report", "--out", "run")
    assert len(set(bench.games()[0]["players"])) == 2
    assert "'x'" in bench.arena("run", "x=random", "x=greedy", status=2).stderr


@pytest.mark.parametrize(
    ("mode", "options", "end", "detail"),
    [
        ("crash", (), "crash", "exited with status 1"),
        ("segfault", (), "crash", "SIGSEGV"),
        ("crash_off_turn", (), "crash", "exited with status 4"),
        ("crash_leaving_children", (), "crash", "exited with status 3"),
        ("say:0_4", (), "illegal", "'0_4'"),
        ("say:٤", (), "illegal", "'٤'"),
        ("say:h", (), "illegal", "'h'"),
        ("say:", (), "protocol", "no move"),
        ("hang", TIGHT, "time", "within 200 ms"),
        ("spin", TIGHT, "time", "within 200 ms"),
        ("hang", ("--hang", 0.5), "time", "within 500 ms"),
        ("hang", ("--nodes", 10, "--hang", 0.5), "time", "within 500 ms"),
        ("crowd", ("--movetime", 100, "--margin", 50), "time", "150 ms"),
        ("hog", ("--memory", 100), "memory", "100 MB"),
        ("child_hog", ("--memory", 100), "memory", "100 MB"),
    ],
)
def test_a_fault_is_a_forfeit_and_the_run_goes_on(bench, mode, options, end, detail):
    bench.run(mode, *options)
    assert verdicts(bench) == [(end, "faulty")] * 2
    for game in bench.games():
        assert detail in game["detail"]
        assert game["scores"][game["culprit"] - 1] == 0


def test_the_evidence_of_a_crash_is_shown_as_text(bench):
    bench.run("crash")
    shown = bench.arena("show", bench.out, 1).stdout
    assert "RuntimeError: the board \\x1b[31mexploded" in shown
    assert "> go depth 1" in shown
    assert "2 crash" in bench.arena("rate", bench.out).stdout


def test_a_late_answer_cannot_reach_the_next_game(bench):
    bench.run("late", *TIGHT)
    assert verdicts(bench) == [("time", "faulty")] * 2
    assert bench.log().count("started faulty") >= 2


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("exit_after_game", ()),
        ("exact", ("--movetime", 200)),
        ("overdraw", ("--tc", "0.1+0", "--margin", 3000)),
        ("loud_stderr", ()),
        ("chatty", ()),
        ("stubborn", ()),
    ],
)
def test_what_is_no_fault_leaves_the_result_alone(bench, mode, options):
    bench.run(mode, *options)
    assert verdicts(bench) == [("win", None)] * 2


def test_noise_is_tolerated_and_a_huge_count_is_stored(bench):
    bench.run("noisy")
    assert verdicts(bench) == [("win", None)] * 2
    assert bench.games()[0]["evals"][2]["nodes"] == 2**63 - 1


def test_a_second_bestmove_is_discarded_with_a_warning(bench):
    assert "faulty wrote 'bestmove zz' off its turn" in bench.run("twice").stderr
    assert verdicts(bench) == [("win", None)] * 2


@pytest.mark.parametrize("mode", ["flood", "endless_line"])
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on data")
def test_a_flood_meets_its_deadline_in_bounded_memory(bench, mode):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    bench.run(mode, "--movetime", 1000, preexec_fn=limit_memory)
    assert verdicts(bench) == [("time", "faulty")] * 2


def test_an_engine_that_stops_starting_is_set_aside_and_the_rest_play(bench):
    done = bench.run("stops_starting", "random", "--games", 4, status=1)
    assert "faulty no longer starts" in done.stderr
    assert "out of licences" in done.stderr
    assert "7 games could not be played" in done.stderr
    assert sum("faulty" not in game["players"] for game in bench.games()) == 4


def test_burning_the_processor_off_its_turn_is_named(bench):
    engines = [bench.engine("burner"), bench.engine("think", "calm")]
    done = bench.arena(
        "run", *engines, "--depth", 1, "--games", 2, "--jobs", 1, "--no-report", "--openings", "none"
    )
    assert "faulty uses the processor off its turn" in done.stderr
    assert "calm uses" not in done.stderr


def test_a_changed_file_is_refused_until_it_has_a_new_name(bench):
    bot = bench.folder / "bot.py"
    source = "open('notes.txt', 'a').write('.')\n" + FIRST_FIT
    bot.write_text(source)
    process = bench.start("run", "bot.py", "random", "--games", 10**7, "--no-report", "--out", "run")
    wait_until(bench.stored)
    bot.write_text(source + "# better\n")
    assert f"arena resume run NEWNAME={bot}" in process.communicate()[1]
    assert process.returncode == 1
    assert "NEWNAME=" in bench.arena("resume", "run", status=2).stderr


def test_a_changed_engine_entered_again_takes_the_place_of_the_old(bench):
    bot = bench.folder / "bot.py"
    bot.write_text(FIRST_FIT)
    bench.arena("run", "bot.py", "random", "--games", 2, "--no-report", "--out", "run")
    bot.write_text(FIRST_FIT.replace("[0]", "[-1]"))
    bench.arena("resume", "run", "bot2=bot.py", "--no-report")
    assert [sorted(game["players"]) for game in bench.games()[::2]] == [["bot", "random"], ["bot2", "random"]]


def test_hostile_names_stay_text(bench):
    names = ["a\\", '"x",y', "<b>", "=1+1", "$\\foo$", "../x", "\x1b[31mred", "[bold]"]
    tables = "".join(f"[[engines]]\nprogram = 'random'\nname = {_toml(name)}\n" for name in names)
    (bench.folder / "t.toml").write_text(tables)
    done = bench.arena("run", "-c", "t.toml", "--games", 2, "--out", "run")
    assert {name for game in bench.games() for name in game["players"]} == set(names)
    assert "\x1b" not in done.stdout + done.stderr + bench.log()
    assert all(name in done.stdout for name in names if name.isprintable())
    assert ",'=1+1," in (bench.out / "standings.csv").read_text()
    assert {path.name for path in bench.folder.iterdir()} == {"faulty.py", "t.toml", "run"}


def test_every_line_can_be_logged(bench):
    bench.run("sound", "--log-lines")
    assert "faulty > position startpos moves a a\n" in bench.log()
    assert "sound < bestmove a\n" in bench.log()


def _toml(text):
    return '"' + "".join(f"\\u{ord(char):04x}" for char in text) + '"'


@pytest.mark.parametrize("limit", [("--depth", 1), ("--tc", "600+1")])
def test_a_fault_among_instant_games_is_judged_and_shown_like_any_other(bench, limit):
    bench.run("say:a 0.2", "--games", 100, "--openings", bench.book("aaaa"), *limit)
    forfeits = [game for game in bench.games() if game["culprit"]]
    assert 0 < len(forfeits) < 100
    assert {(game["end"], game["players"][game["culprit"] - 1]) for game in forfeits} == {
        ("illegal", "faulty")
    }
    assert all(len(game["times_ms"]) == len(game["moves"]) for game in bench.games())
    shown = bench.arena("show", bench.out, forfeits[-1]["id"]).stdout
    assert f"> position startpos moves {' '.join(forfeits[-1]['moves'])}\n" in shown
    assert shown.count("< bestmove a") >= 2


def test_what_an_instant_engine_reports_is_stored_with_its_move(bench):
    bench.run("reporting", "--games", 40, "--openings", bench.book("dd"))
    for game in bench.games():
        expected = [None] * len(game["moves"])
        for turn, ply in enumerate(range(2 + game["players"].index("faulty"), len(expected), 2), 1):
            expected[ply] = None if turn == 3 else {"depth": turn, "nodes": ply, "score": -7}
        assert game["evals"] == expected
        assert [talk["text"] for talk in game["talk"]] == ["hello"]


@pytest.mark.parametrize("log_lines", [False, True])
def test_an_ended_engines_output_is_freed_without_a_collection(bench, log_lines):
    def channels():
        return sum(type(each) is Channel for each in gc.get_objects())

    engines = admitted(bench.engine("crash"), bench.engine("say:zz", "other")).engines
    gc.collect()
    gc.disable()
    try:
        before = channels()
        assert all(record.culprit for record in games_of(engines, games=20, log_lines=log_lines))
        assert channels() <= before + 2  # The last table may stay.
    finally:
        gc.enable()
