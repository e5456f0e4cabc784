from hypothesis import given
from hypothesis import strategies as st

from arena.protocols.search_output import evaluation, usual_report

LINES = [
    b"info depth 3 score cp -4 nodes 90 time 1 pv d c\n",
    b"info depth 4 seldepth 9 multipv 1 score cp 7 nodes 200 nps 5\r\n",
    b"info depth 5 multipv 2 score cp 1 nodes 300\n",
    b"info depth 6 score cp 9 lowerbound nodes 400\n",
    b"info depth 7 score mate -3\n",
    b"info nodes 999\n",
    b"info string depth 1 score cp 5 nodes 1\n",
    b"thinking\n",
]


@given(st.lists(st.sampled_from(LINES), min_size=1))
def test_the_short_path_stores_the_same_evaluation(lines):
    output = b"".join(lines) + b"bestmove d\n"
    assert usual_report(output) == (evaluation(output), b"bestmove d\n")
    assert usual_report(b"info say hello\n" + output)[1] == b""
