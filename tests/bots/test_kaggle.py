"""The Kaggle host calls an agent as Kaggle does."""

import pytest

from arena.errors import InputError
from entering import SHELL_BOT, admitted, forfeits, played, write

STRICT = """
    import copy, random
    import numpy
    assert __name__ == "builtins" and "__file__" not in globals()
    calls = []

    def agent(obs, config):
        raise AssertionError("not the last callable")

    def last(obs, config):
        import neighbour
        print("action 99")
        assert set(obs) == {"board", "mark", "step", "remainingOverageTime"}
        assert config == dict(
            columns=8, rows=5, inarow=5, actTimeout=2, timeout=2, agentTimeout=60, episodeSteps=1000,
            runTimeout=1200, __raw_path__=config["__raw_path__"],
        )
        assert 0 < obs.remainingOverageTime <= 60
        assert obs.board is obs["board"] and copy.deepcopy(obs).board == obs.board
        assert obs.step == 40 - obs.board.count(0) and obs.mark == obs.step % 2 + 1
        assert len(calls) == (obs.step - 2) // 2, "globals last through one game"
        assert (obs.board[33], obs.board[25]) == (1, 2), "the top row comes first"
        calls.append(obs.step)
        columns = [column for column in range(8) if obs.board[column] == 0]
        obs.board.clear()
        return numpy.int64(random.choice([numpy.random.choice(columns) for _ in range(3)]))

    def agent(obs, config):
        raise AssertionError("defining a name again does not move it")
"""


@pytest.fixture
def rival():
    return write("rival.sh", SHELL_BOT) + ":plays=any"


def test_a_strict_agent_plays_and_its_games_follow_from_the_seed(rival):
    write("neighbour.py")
    # The trial move is made from the empty board, with a short clock.
    strict = STRICT.replace(
        "        import neighbour", "        if not obs.step: return 0\n        import neighbour"
    )
    bot = write("my agent.py", strict)
    runs = [played(bot, rival, game="connect4:8x5,connect=5", opening=("b", "b"), seed=s) for s in (1, 1, 2)]
    assert forfeits(runs[0]) == []
    first, again, other = ([record.moves for record in records] for records in runs)
    assert first == again != other


@pytest.mark.parametrize(
    ("source", "keys", "move"),
    [
        ("def agent(): return 1", "", "b"),
        ("def agent(obs): return 2", "", "c"),
        ("def agent(*arguments): return len(arguments) + 3", "", "d"),
        ("class A:\n def __call__(self, obs, config): return 4\nmine = A()", "", "e"),
        ("def agent(obs, config): pass", "", "a"),
        ("def one(obs): return 5\ndef two(obs): return 6", ":function=one", "f"),
        ("def agent(obs, config): return 6\nclass Helper: pass", "", "g"),
    ],
)
def test_which_callable_plays_and_what_it_gets(rival, source, keys, move):
    assert played(f"kaggle:{write('bot.py', source)}{keys}", rival)[0].moves[0] == move


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def agent(obs): return '3'", "a str, not an int"),
        ("def agent(obs): return True", "a bool, not an int"),
        ("def agent(obs): return 3.5", "a float, not an int"),
        ("def agent(obs): return -1", "played '-1'"),
        ("def agent(obs): return 1 / 0", "ZeroDivisionError"),
        ("def agent(obs):\nreturn 0", "IndentationError"),
        ("import no_such_package\ndef agent(obs): return 0", "--install"),
        ("depth = 3", "defines no function"),
    ],
)
def test_what_is_no_column_is_refused_with_the_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        admitted(f"kaggle:{write('bot.py', source)}")
