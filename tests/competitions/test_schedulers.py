"""Each kind's scheduler is driven by made-up results, with no process at all."""

import subprocess
from collections import Counter
from itertools import dropwhile, takewhile
from operator import not_
from random import Random
from typing import get_args

import pytest
from msgspec import structs

from arena.bots import RATINGS
from arena.competitions import competition_of, planner_of, presenter_of
from arena.competitions.admission import admit
from arena.competitions.open_run import OpenRun
from arena.model import Conditions, Engine, Limit, Record, Sprt, Tournament, kinds, roles
from arena.model.engine import NOT_ADMITTED
from arena.store.writer import RunWriter


@pytest.fixture(autouse=True)
def no_process(monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *_, **__: pytest.fail("a process was started"))
    monkeypatch.setattr("os.fork", lambda: pytest.fail("a process was forked"))


def planned(kind, games, **entrants):
    """Each entrant's name ends in its strength in Elo, and has its role as its value."""
    engines = (
        Engine(name=name, program=name, protocol="ugi", command=(name,), limit=Limit(depth=1), role=role)
        for name, role in entrants.items()
    )
    run = Tournament(conditions=Conditions(seed=1), engines=(), games=games, kind=kind, openings="random:4")
    return admit(run, engines)


def begun(kind, games, *names, **entrants):
    return planner_of(planned(kind, games, **dict.fromkeys(names, roles.Player()), **entrants)).begin()


def result_of(job, run):
    """The result follows from the strengths and the game's identity, and not from when it is played."""
    if len(job.players) == 1:
        moves = [*job.opening, "ac"[job.players[0]]]
        return Record(job, moves, [None] * len(moves), (), "answered")
    options = job.options or [run.engines[each].options for each in job.players]
    first, second = (
        float(own.get("Elo", run.engines[each].name.partition("-")[0].rpartition("_")[2]))
        for each, own in zip(job.players, options, strict=True)
    )
    wins = Random(f"{job.round} {job.players}").random() < 1 / (1 + 10 ** ((second - first) / 400))
    moves = [*job.opening, "a"]
    return Record(job, moves, [None] * len(moves), (1, 0) if wins else (0, 1), "win")


def play(writer, *, order=0, killed_after=None):
    """Do what the runner's loop does, with games that end in a shuffled order."""
    run, rng, under_way = OpenRun(writer, lambda _: None), Random(order), []
    scheduler = competition_of(run.tournament.kind).scheduler(run)
    owed, stored_before = scheduler.start(), run.stored

    def finish(count):
        rng.shuffle(under_way)
        ended = [result_of(under_way.pop(), run.tournament) for _ in range(count)]
        run.store(records := scheduler.settle(ended))
        scheduler.add(records)
        run.in_play = bool(under_way)

    for block in scheduler.blocks():
        under_way += block or []
        run.in_play = bool(under_way)
        finish(rng.randint(0 if block else min(len(under_way), 1), len(under_way)))
        if killed_after and run.stored >= killed_after:
            return
        if scheduler.is_over:
            break
    assert scheduler.is_over or not under_way
    scheduler.stop()
    assert scheduler.count_unplayed() == 0
    assert run.stored - stored_before <= owed or isinstance(
        run.tournament.kind, kinds.Contest | kinds.Knockout
    )


def played(folder, tournament, **options):
    with RunWriter.create(folder, tournament) as writer:
        play(writer, **options)
        if "killed_after" in options:
            play(writer)
        return writer.tournament, sorted(
            (game.round, game.players, game.scores) for game in writer.outcomes()
        )


def games_by_table(games):
    return Counter(tuple(sorted(players)) for _, players, _ in games)


def answer_of(folder):
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    results = load_results(folder)
    return presenter_of(results.tournament).answer(results, compute_standings(results))


def tuning():
    kind = kinds.Tuning(test=Sprt(elo1=100), ranges=(kinds.Range("Elo", 0, 0, 1000),))
    return planned(kind, 400, bot_0=roles.Player(), a_0=roles.Trial(), b_0=roles.Trial())


def track():
    rungs = {f"rung_{elo}": roles.Rung(elo) for elo in RATINGS["connect4"].values()}
    return planned(kinds.Track(), 60, **rungs, net_1000=roles.Checkpoint(7, 60))


def sweep():
    values = {f"bot_{value}": roles.Swept(value) for value in ("0", "100", "200")}
    return begun(
        kinds.Sweep(name="bot", key="Elo", values=("0", "100", "200"), schedule="gauntlet"), 4, **values
    )


def suite():
    held = {"a": "a", "b": "c d", "c d": "", "e": "a b", "f": "g"}
    questions = tuple(kinds.Question(10 + at, *pair) for at, pair in enumerate(held.items()))
    return begun(kinds.Suite(source="made up", questions=questions), 1, "a_0", "b_0")


RUNS = {
    kinds.RoundRobin: lambda: begun(kinds.RoundRobin(), 6, "a_0", "b_100", "c_200"),
    kinds.Gauntlet: lambda: begun(kinds.Gauntlet(), 6, "a_0", "b_100", "c_200"),
    kinds.Adaptive: lambda: begun(kinds.Adaptive(), 40, "a_0", "b_10", "c_900"),
    kinds.Knockout: lambda: begun(kinds.Knockout(), 4, "a_0", "b_0", "c_5000"),
    kinds.Sweep: sweep,
    kinds.Comparison: lambda: begun(kinds.Comparison(), 4000, "old_0", new_150=roles.Challenger()),
    kinds.Tuning: tuning,
    kinds.Track: track,
    kinds.Marking: lambda: begun(kinds.Marking(), 200, "sure_900", "close_0", bar_0=roles.Opponent(50)),
    kinds.Contest: lambda: begun(kinds.Contest(), 40, a_0=roles.Opponent(), b_0=roles.Opponent()),
    kinds.Suite: suite,
}


def test_no_kind_is_left_out():
    assert set(RUNS) == set(get_args(kinds.Kind))


@pytest.mark.parametrize("kind", [kind for kind in RUNS if kind not in (kinds.Contest, kinds.Suite)])
def test_neither_the_order_in_which_games_end_nor_a_kill_changes_the_games(kind, tmp_path):
    _, games = played(tmp_path / "plain", RUNS[kind]())
    assert games
    assert played(tmp_path / "shuffled", RUNS[kind](), order=1)[1] == games
    assert played(tmp_path / "killed", RUNS[kind](), order=2, killed_after=len(games) // 2)[1] == games


@pytest.mark.parametrize(
    ("kind", "tables"),
    [
        (kinds.RoundRobin, {(0, 1): 6, (0, 2): 6, (1, 2): 6}),
        (kinds.Gauntlet, {(0, 1): 6, (0, 2): 6}),
        (kinds.Sweep, {(0, 1): 4, (0, 2): 4}),
    ],
)
def test_whole_rounds_are_played_with_the_seats_swapped(kind, tables, tmp_path):
    _, games = played(tmp_path, RUNS[kind]())
    assert games_by_table(games) == tables
    assert {(number, players[::-1]) for number, players, _ in games} == {game[:2] for game in games}


@pytest.mark.parametrize(("block", "killed_after"), [(1, None), (2, 3), (9, 1)])
def test_a_suite_sets_each_engine_each_position_once(block, killed_after, tmp_path, monkeypatch):
    monkeypatch.setattr(competition_of(suite().kind).scheduler, "rounds_at_once", lambda *_: block)
    with RunWriter.create(tmp_path, suite()) as writer:
        if killed_after:
            play(writer, order=1, killed_after=killed_after)
            assert answer_of(tmp_path).fields is None
        play(writer)
        assert list(writer.stored_ids()) == [*range(1, 11)]
    missed = [
        [(miss["line"], miss["held"]) for miss in each["misses"]] for each in answer_of(tmp_path).fields
    ]
    assert missed == [[(11, ["c", "d"]), (14, ["g"])], [(10, ["a"]), (13, ["a", "b"]), (14, ["g"])]]


def test_an_adaptive_run_spends_its_games_on_the_close_pair(tmp_path):
    tables = games_by_table(played(tmp_path, RUNS[kinds.Adaptive]())[1])
    assert tables.total() == 120
    assert tables[0, 1] > 60


def test_a_knockout_gives_the_top_seed_a_bye(tmp_path):
    assert games_by_table(played(tmp_path, RUNS[kinds.Knockout]())[1]) == {(1, 2): 4, (0, 2): 4}
    assert answer_of(tmp_path).headline == "c_5000 wins the knockout."


def test_a_comparison_stops_at_its_verdict(tmp_path):
    run, games = played(tmp_path, RUNS[kinds.Comparison]())
    assert run.kind.test.verdict == "stronger"
    assert len(games) < 400


def test_a_tuning_climbs_and_then_checks_what_it_found(tmp_path):
    run, games = played(tmp_path, tuning())
    assert games_by_table(games)[1, 2] == 400
    assert float(run.engines[run.kind.checks[0].engine].options["Elo"]) > 500
    assert answer_of(tmp_path).fields["verdict"] == "stronger"


def test_a_checkpoint_plays_mostly_the_rungs_near_it(tmp_path):
    run, games = played(tmp_path, track())
    near = sum(
        count for (rung, _), count in games_by_table(games).items() if abs(run.anchors[rung] - 1000) < 250
    )
    assert len(games) == 60
    assert near >= 48


def test_a_marking_plays_on_only_where_the_bar_is_close(tmp_path):
    tables = games_by_table(played(tmp_path, RUNS[kinds.Marking]())[1])
    assert tables.keys() == {(0, 2), (1, 2)}
    assert tables[0, 2] < 50 < tables[1, 2]


def test_a_contest_stops_at_its_cap_or_when_the_order_is_clear(tmp_path):
    level = RUNS[kinds.Contest]()
    apart = level.with_engines([structs.replace(level.engines[0], name="a_400")])
    assert len(played(tmp_path / "level", level)[1]) == 40
    assert len(played(tmp_path / "apart", structs.replace(apart, games=400))[1]) < 100


def test_a_contests_unrated_entrant_does_not_wait_for_the_games_of_others(tmp_path):
    def first_batch(writer):
        run = OpenRun(writer, lambda _: None)
        scheduler = competition_of(run.tournament.kind).scheduler(run)
        scheduler.start()
        jobs = [job for block in takewhile(bool, dropwhile(not_, scheduler.blocks())) for job in block]
        run.store([result_of(job, run.tournament) for job in jobs])
        return jobs

    tournament = begun(kinds.Contest(), 40, **{f"{name}_0": roles.Opponent() for name in "abcdef"})
    with RunWriter.create(tmp_path / "run", tournament) as writer:
        first_batch(writer)
        late = structs.replace(tournament.engines[0], id=NOT_ADMITTED, name="late_0")
        writer.update(admit(writer.tournament, [late]))
        assert {6 in job.players for job in first_batch(writer)} == {True}
