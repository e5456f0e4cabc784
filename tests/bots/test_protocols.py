"""Each protocol against a strict stand-in, and UCI against the real Fairy-Stockfish."""

import pytest

from arena.bots.ladder import rungs_for
from arena.errors import InputError
from arena.games import load_game
from arena.model import Limit
from arena.runner.tournament import plan
from entering import KAGGLE_AGENT, SHELL_BOT, admitted, forfeits, load_settings, played, stand_in, write
from support import arena, exported, program

CODINGAME = "connect4:9x7,swap=true"


@pytest.fixture
def rival():
    return write("rival.sh", SHELL_BOT) + ":plays=any"


@pytest.mark.parametrize(
    ("protocol", "habit", "game"),
    [
        ("codingame", "", CODINGAME),
        ("theaigames", "", "connect4"),
        ("theaigames", "slips", "connect4:8x5"),
        ("riddles", "", "connect4"),
        ("riddles", "", "connect4:8x5"),
        ("pons", "", "connect4"),
        ("pons", "-a", "connect4"),
    ],
)
def test_a_strict_stand_in_plays_whole_games(rival, protocol, habit, game):
    records = played(f"{protocol}:{stand_in(protocol, habit)}", rival, game=game)
    assert forfeits(records) == []
    if protocol == "pons":
        assert records[0].moves[0] == records[1].moves[1] == "g"


def test_codingame_steals_and_is_stolen_from():
    records = played(
        *(f"codingame:{stand_in('codingame', habit)}" for habit in ("steals", "")), game=CODINGAME
    )
    assert forfeits(records) == []
    assert [record.moves[:2] for record in records] == [["d", "d"], ["d", "swap"]]
    assert records[1].talk[1].text == "mine now"


@pytest.mark.parametrize(("protocol", "habit"), [("theaigames", "fails"), ("riddles", "chats")])
def test_what_loses_on_the_platform_loses_here(rival, protocol, habit):
    records = played(f"{protocol}:{stand_in(protocol, habit)}", rival)
    assert [(record.end, record.culprit) for record in records] == [("illegal", 1), ("illegal", 2)]


def test_a_leading_space_is_no_codingame_move():
    with pytest.raises(InputError, match="played ' 3 good luck'"):
        admitted(f"codingame:{stand_in('codingame', 'indents')}", game=CODINGAME)


@pytest.mark.parametrize(
    ("protocol", "game"),
    [
        ("codingame", "connect4"),
        ("theaigames", "connect4:connect=5"),
        ("riddles", CODINGAME),
        ("pons", "connect4:8x6"),
        ("kaggle", "popout"),
        ("uci", "connect4:13x6"),
        ("uci", "pop10"),
    ],
)
def test_a_game_that_the_protocol_cannot_carry_is_refused(protocol, game):
    with pytest.raises(InputError, match=r"cannot play .* plays only"):
        admitted(f"{protocol}:{write('bot.py')}", game=game)


@pytest.mark.parametrize(
    ("keys", "cause"), [("notation=digits0", "does not apply"), ("Hash=1", "no options")]
)
def test_keys_that_mean_nothing_to_the_protocol_are_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        admitted(f"{write('bot.py', KAGGLE_AGENT)}:{keys}")


@pytest.mark.parametrize("game", ["connect4", "connect4:9x7"])
def test_fairy_stockfish_plays_our_game(rival, game):
    records = played(program("fairy-stockfish"), rival, game=game, limit=Limit(depth=6), opening=("d", "d"))
    assert [(record.end, record.scores) for record in records] == [("win", (1, 0)), ("win", (0, 1))]


def test_a_uci_engine_that_is_still_playing_chess_is_refused():
    write(
        "chess.sh",
        """
        while read -r line; do case $line in
          uci) printf "option name %s type string\\n" VariantPath UCI_Variant; echo uciok ;;
          isready) echo readyok ;;
          "go perft 1") echo "Nodes searched: 20" ;;
        esac; done
        """,
    )
    with pytest.raises(InputError, match="counts 20 first moves, not 7"):
        admitted("chess.sh")


@pytest.mark.parametrize(
    ("asked", "limit", "note"),
    [
        (None, Limit(movetime=2000, bank=60_000), "plays under its platform's clock"),
        (Limit(depth=3), Limit(movetime=2000, bank=60_000), "cannot be told depth=3"),
        (Limit(movetime=70), Limit(movetime=70), None),
    ],
)
def test_a_time_limit_binds_all_and_no_other_does(rival, asked, limit, note):
    entrants = admitted(write("bot.py", KAGGLE_AGENT), rival, limit=asked)
    assert [engine.limit for engine in entrants.engines] == [limit, asked or Limit(movetime=100)]
    assert [note in each for each in entrants.notes] == [True] * bool(note)


def test_a_lone_codingame_bot_meets_the_rungs_that_play_its_game(monkeypatch):
    # Getting the rungs ready would compile their searches.
    monkeypatch.setattr("arena.bots.readying.warm_up", lambda *_: None)
    monkeypatch.setattr("arena.bots.readying.require_first_move", lambda *_: None)
    tournament = plan(load_settings(None, {"engines": [f"mine=codingame:{stand_in('codingame')}"]}))
    assert tournament.conditions.game == CODINGAME
    assert [engine.name for engine in tournament.engines] == ["mine", *rungs_for(load_game(CODINGAME))]


def test_codingame_bots_play_codingames_game_from_the_empty_board():
    bots = [f"{name}={stand_in('codingame')}" for name in "ab"]
    done = arena("run", *bots, "--games", 2, "--jobs", 1, "--margin", 60_000, "--no-report", "--out", "run")
    assert "Detected codingame by probing: a and b." in done.stderr
    assert "No openings are used" in done.stderr
    games = exported("run")
    assert [(game["game"], game["opening"], game["culprit"]) for game in games] == [(CODINGAME, [], None)] * 2
