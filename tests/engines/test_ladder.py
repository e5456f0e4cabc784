"""The reference ladder: who plays, and where a lone engine is said to stand."""

import re
from itertools import count, pairwise

import pytest
from msgspec import structs

from arena.analysis.answer import Answer
from arena.analysis.standings import compute_standings
from arena.bots.find.finding import find_bots
from arena.bots.ladder import RATINGS, RUNGS
from arena.competitions import presenter_of
from arena.competitions.round_robin import RoundsPlanner
from arena.games import load_game, replay
from arena.model import Conditions, Limit
from arena.runner.tournament import plan
from arena.settings.options import SCHEDULES
from arena.settings.values import limit_values
from arena.store.results import load_results
from entering import as_engine, found, load_settings
from stored_runs import record, stored
from support import ROOT, arena, exported
from thinking import think

NAMES = list(RATINGS["connect4"])


def field(*engines, game="connect4", **options):
    settings = RoundsPlanner.prepare(load_settings(None, {"engines": engines, "game": game, **options}))
    return [bot.name for bot in find_bots(settings).bots], settings.schedule


def test_who_plays():
    assert field() == (NAMES, None)
    assert field("mcts") == (["mcts", *NAMES], "gauntlet")
    assert field("mcts", schedule="roundrobin") == (["mcts", *NAMES], "roundrobin")
    assert field("mcts", "greedy") == (["mcts", "greedy"], None)
    assert field(game="connect4:9x7,swap=true")[0] == NAMES[:-1]
    assert field(game="popout")[0] == list(RUNGS)[:-1]
    assert field(game="roundfour:players=4")[0] == NAMES[:-1]
    assert field(game="popout:9x7")[0] == NAMES[:5]


def test_an_engine_may_be_a_rung_or_share_a_name_with_one():
    assert field("mcts-300")[0] == ["mcts-300", *(name for name in NAMES if name != "mcts-300")]
    assert field("greedy=mcts")[0][:4] == ["greedy", "random", "mcts-3", "greedy-rung"]


def test_a_folder_of_bots_plays_without_the_ladder(tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / f"{name}.py").write_text(
            "from arena.sdk import serve\nserve(lambda s: s.legal_moves()[0])\n"
        )
    assert field(str(tmp_path)) == (["ann", "bob"], None)


def test_a_rung_keeps_its_limit_unless_it_is_given_its_own():
    entries = ["mcts-300", "strong=alphabeta-5k", "mcts-3:nodes=7"]
    engines = found(entries, Limit(movetime=5)).bots
    assert [(engine.name, engine.program, engine.limit.nodes) for engine in engines] == [
        ("mcts-300", "mcts", 300),
        ("strong", "alphabeta", 5000),
        ("mcts", "mcts", 7),
    ]
    assert "movetime=5" in plan(load_settings(None, {"movetime": 5, "game": "popout"})).notes[0]
    assert not plan(load_settings(None, {"movetime": 5, "engines": ["random"], "game": "popout"})).notes


def placed(folder, wins, game="connect4", schedule="gauntlet"):
    """After a gauntlet in which `bot` won so many of 20 games against each rung, from the lowest."""
    conditions = Conditions(game=game)
    bot, *rungs = RoundsPlanner.prepare(load_settings(None, {"engines": ["bot=mcts"], "game": game})).engines
    engines = tuple(map(as_engine, found([structs.replace(bot, limit=Limit(depth=3)), *rungs]).bots))
    ids = count(1)
    records = [
        record(next(ids), (0, rung)[::side], (number < won, number >= won)[::side], round=number // 2 + 1)
        for rung, won in enumerate(wins, 1)
        for number in range(20)
        for side in [(-1) ** number]
    ]
    records = [structs.replace(each, scores=tuple(map(float, each.scores))) for each in records]
    results = load_results(
        stored(folder, [], records, engines=engines, conditions=conditions, kind=SCHEDULES[schedule])
    )
    return presenter_of(results.tournament).answer(results, compute_standings(results))


@pytest.mark.parametrize(
    ("wins", "place"),
    [
        ([20, 19, 16, 4, 1, 0, 0], "between greedy and mcts-300"),
        ([20, 19, 16, 4, 1, 11, 0], "between greedy and mcts-300"),
        ([20, 9, 18, 17, 2, 0, 0], "between mcts-300 and alphabeta-300"),
        ([2, 0, 0, 0, 0, 0, 0], "below random, the lowest rung that it met"),
        ([20, 20, 18], "above greedy, the highest rung that it met"),
        ([20, 20, 20, 20, 19, 18, 15, 10], "level with perfect, the highest rung that it met"),
    ],
)
def test_the_place_on_the_ladder(tmp_path, wins, place):
    assert placed(tmp_path, wins).headline == f"bot stands {place}."


def test_the_evidence_admits_doubt(tmp_path):
    assert placed(tmp_path, [20, 19, 12, 4, 1]).support == (
        "It scored 60% against greedy and 20% against mcts-300. "
        "These games do not tell it from greedy for sure. "
        "The ladder was measured on the default openings, so with these the number may be off. "
        "On the ladder's scale it is 818 Elo (95% interval 625 to 1011)."
    )


def test_in_another_game_the_scores_order_the_rungs_and_no_rating_is_quoted(tmp_path):
    assert placed(tmp_path, [20, 19, 2, 1, 16], game="popout:9x7") == Answer(
        "bot stands between alphabeta-300 and greedy.",
        "It scored 80% against alphabeta-300 and 10% against greedy.",
    )


def test_other_runs_place_nobody(tmp_path):
    assert placed(tmp_path / "one rung", [20]) is None
    assert placed(tmp_path / "round robin", [20, 10, 0], schedule="roundrobin") is None


def test_a_lone_bot_plays_the_ladder_and_is_told_where_it_stands(tmp_path):
    (tmp_path / "mybot.py").write_text(
        "from arena.sdk import serve\n"
        "serve(lambda state: (state.winning_moves() or state.legal_moves())[0])\n"
    )
    done = arena("run", "mybot.py", "--games", 2, "--seed", 1, "--jobs", 1, "--out", "run", cwd=tmp_path)
    assert re.search(r"^mybot stands (below random|between (random|mcts-3) and)", done.stdout, re.MULTILINE)
    games = exported(tmp_path / "run")
    assert [sorted(game["players"]) for game in games[::2]] == [sorted(["mybot", name]) for name in NAMES]


@pytest.mark.parametrize(("weak", "strong"), list(pairwise(NAMES[:-2])))
def test_a_rung_beats_the_one_below(weak, strong):
    points, openings = 0, [first + second for first in "abcd" for second in "abcdefg"]
    for index, opening in enumerate(openings * 2):
        state, seat = replay(load_game("connect4"), opening), 1 + index // len(openings)
        while not state.scores:
            rung = RUNGS[strong if state.to_move == seat else weak]
            [(key, value)] = limit_values(rung.limit).items()
            state.play(think(rung.engine, state, f"{key} {value}", seed=index * 100 + len(state.moves))[0])
        points += state.scores[seat - 1]
    assert points > 1.1 * len(openings)


def test_the_list_and_the_manual_give_the_same_ladder():
    listing = arena("list", "engines").stdout
    manual = (ROOT / "docs/engines.md").read_text(encoding="utf-8")
    for name, (engine, limit) in RUNGS.items():
        cells = " | ".join(str(ratings.get(name, "-")) for ratings in RATINGS.values())
        assert f"| `{name}` | `{engine}:{limit}` | {cells} |" in manual
        if name in NAMES:
            assert re.search(rf"^{name} +{RATINGS['connect4'][name]}  {engine}:{limit}$", listing, re.M)
