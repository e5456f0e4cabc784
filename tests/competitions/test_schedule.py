from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.competitions.schedule import Schedule
from arena.model import Conditions, Stage, Tournament


def jobs(seats, *stages, kind="roundrobin", span=1):
    tournament = Tournament(conditions=Conditions(seed=3), engines=(), games=0, stages=stages)
    schedule = Schedule(tournament, seats, gauntlet=kind == "gauntlet")
    found = [job for block in schedule.blocks(rounds_at_once=lambda *_: span) for job in block]
    assert sorted(job.id for job in found) == list(range(1, schedule.last_id + 1))
    return sorted(found, key=lambda job: job.id)


def rounds(count, engines, **more):
    return Stage(first_round=1, last_round=count, engines=engines, **more)


@given(st.integers(2, 4), st.integers(4, 7), st.integers(1, 5), st.integers(1, 4))
def test_every_engine_takes_every_seat_equally_often_however_blocks_are_cut(seats, engines, count, span):
    found = jobs(seats, rounds(count, engines), span=span)
    assert found == jobs(seats, rounds(count, engines))
    assert len({(job.round, job.players) for job in found}) == len(found)
    assert {frozenset(job.players) for job in found} == set(
        map(frozenset, combinations(range(engines), seats))
    )
    taken = Counter(pair for job in found for pair in enumerate(job.players))
    assert len(taken) == seats * engines
    assert len(set(taken.values())) == 1


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_late_entry_completes_the_round_robin(seats):
    late = jobs(seats, rounds(2, 4), rounds(2, 6, newcomers_from=4))
    assert late[: len(jobs(seats, rounds(2, 4)))] == jobs(seats, rounds(2, 4))
    assert Counter((j.round, j.players) for j in late) == Counter(
        (j.round, j.players) for j in jobs(seats, rounds(2, 6))
    )


def test_with_four_seats_each_engine_follows_each_rival_equally_often():
    follows = Counter(p for job in jobs(4, rounds(3, 4)) for p in pairwise(job.players + job.players[:1]))
    assert sorted(follows.values()) == [4] * 12
    assert len({job.players for job in jobs(4, rounds(6, 4))}) == 24


def test_in_a_gauntlet_the_first_engine_meets_the_rest():
    found = jobs(2, rounds(1, 3), rounds(1, 4, newcomers_from=3), kind="gauntlet")
    assert [job.players for job in found] == [(0, 1), (1, 0), (0, 2), (2, 0), (0, 3), (3, 0)]


@pytest.mark.parametrize(("seats", "engines"), [(3, 12), (4, 11), (4, 25), (3, 40)])
def test_a_large_field_draws_even_subsets(seats, engines):
    found = jobs(seats, rounds(3, engines))
    by_round = [{frozenset(job.players) for job in found if job.round == number} for number in (1, 2, 3)]
    assert [len(tables) for tables in by_round] == [200] * 3
    assert by_round[0] != by_round[1]
    tables = [table for each in by_round for table in each]
    played = Counter(index for table in tables for index in table)
    met = Counter(pair for table in tables for pair in combinations(sorted(table), 2))
    assert len(met) == engines * (engines - 1) // 2
    assert max(played.values()) < 1.08 * min(played.values())
    assert max(met.values()) - min(met.values()) <= 4


def test_a_drawn_round_is_the_same_in_a_lengthened_run():
    later = Stage(first_round=3, last_round=3, engines=12)
    assert jobs(3, rounds(2, 12), later) == jobs(3, rounds(3, 12))
