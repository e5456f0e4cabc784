"""What is stored of an engine's `info` lines."""

from math import inf, nan
from random import Random

import pytest

import arena as api
from arena.model import Evaluation
from arena.protocols.search_output import evaluation
from arena.sdk import Turn
from support import arena

EXACT = "depth 3 nodes 30 score cp 12"


@pytest.mark.parametrize(
    ("lines", "stored"),
    [
        ([EXACT, "depth 4 nodes 50 score mate 5 lowerbound"], Evaluation(3, 50, 12)),
        ([EXACT, "depth 4 score cp -80 upperbound nodes 50 pv a"], Evaluation(3, 50, 12)),
        (["depth 4 nodes 50 score cp 7 lowerbound"], Evaluation(4, 50)),
        (["depth 3 score cp 5 lowerbound", EXACT], Evaluation(3, 30, 12)),
        ([f"multipv  1 {EXACT}", "depth 3 multipv 2 score cp -900"], Evaluation(3, 30, 12)),
        ([EXACT, *(f"multipv {rank} score cp -{rank}" for rank in range(2, 200))], Evaluation(3, 30, 12)),
        ([EXACT, *["depth 4 currmove a nodes 90"] * 99], Evaluation(3, 90, 12)),
        ([f"{EXACT} string a lowerbound of multipv 2", "string depth 9 score cp 7"], Evaluation(3, 30, 12)),
        ([EXACT, "score mate -4"], Evaluation(3, 30, mate=-4)),
        (["score cp -0.25"], Evaluation(score=-0.25)),
        (["score cp 1e999"], Evaluation(score=2**63 - 1)),
        (["string nothing"], None),
    ],
)
def test_the_last_exact_score_of_the_best_line(lines, stored):
    assert evaluation("".join(f"info {line}\n" for line in lines).encode() + b"bestmove a\n") == stored


@pytest.mark.parametrize(
    ("score", "whole", "stored"),
    [(0.37, 0, 0.37), (-2e-7, 0, -2e-7), (12.0, 12, 12), (99.5, 100, 99.5), (-inf, -(2**53), -(2**53))],
)
def test_a_reported_score_is_kept_and_other_programs_get_a_whole_one(score, whole, stored):
    lines = []
    turn = Turn([], 1, Random(), {}, lines.append, lambda _: False)
    turn.report(score=score)
    turn.report(score=nan)
    assert f" score cp {whole} " in f"{lines[0]} "
    assert evaluation("\n".join([*lines, "bestmove a\n"]).encode()).score == stored


def test_a_fraction_reaches_the_reader(tmp_path):
    (tmp_path / "net.py").write_text(
        "from arena.sdk import serve\n"
        "serve(lambda state, turn: turn.report(score=0.37) or state.legal_moves()[0])\n"
    )
    arena("run", "net.py", "random", "--depth", 1, "--games", 2, "--out", "run", cwd=tmp_path)
    assert "score +0.37" in arena("show", tmp_path / "run", 1).stdout
    assert set(api.load(tmp_path / "run").moves["score"].dropna()) == {0.37}
