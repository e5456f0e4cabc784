"""How `llm` reads a move in a reply: as models write it, and never by a guess."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.games import load_game, replay
from arena_engines.llm.masking import masked
from arena_engines.llm.reading import read_move, without_thoughts

POSITIONS = {
    "connect4": [],
    "popout": ["d", "e"],
    "powerup": [],
    "roundfour": [],
    "openspiel:tic_tac_toe": [],
    "openspiel:connect_four": [],
    "openspiel:chess": [],
}


def position(game):
    return replay(load_game(game), POSITIONS[game])


def read(reply, game="connect4"):
    reading = read_move(without_thoughts(reply)[0], position(game))
    assert bool(reading.move) != bool(reading.fault)
    return reading.move


@pytest.mark.parametrize(
    "reply",
    [
        "Final answer: d",
        "c is bad, and e is worse.\r\n\r\nFINAL ANSWER: D.\r\n",
        "**Final answer:** d",
        "**Final Answer**: **D**",
        "### Final Answer\n\n`d`",
        "Final answer:\n```text\nd\n```",
        "```\nFinal answer: d\n```",
        "Final answer: Column D",
        "Final answer: the d column",
        "Final answer: I will drop my disc in column d.",
        "Final answer: d (the centre, which makes a threat)",
        "Final answer: d - it blocks",
        "Final answer: d, because it blocks c",
        "Final answer: d. This blocks column c.",
        "Final answer: I'd play d",
        "Final answer: <|begin_of_box|>d<|end_of_box|>",
        "Final answer: d because it wins",
        "Final answer: [d]",
        "Final answer: 'd'",
        "Final answer: “d”",
        "Final answer: _d_",
        "So my final answer is d.",
        "I cannot win yet. Final answer: d",
        "Final answer: d\n\nThis keeps c and e open for later.",
        "Final answer: d\nFinal answer: D",
        "I must end with\nFinal answer: MOVE\nso:\nFinal answer: d",
        "## Final answer\nThe centre is in the most lines.\n\nFinal answer: d",
        r"\boxed{d}",
        r"Thus $\boxed{\text{D}}$.",
        "**Final Answer**\n\\[\n\\boxed{d}\n\\]",
        r"Final Answer: The final answer is $\boxed{d}$. I hope it is correct.",
        r"\boxed{\text{Final answer: d}}",
        "<answer>\nd\n</answer>",
        "<think>Final answer: c? No.</think>Final answer: d",
        "Final answer: c, perhaps.\n</think>\n\nd",
        '{"move": "d"}',
        'Here it is:\n```json\n{\n  "reasoning": "c or e would lose",\n  "final_answer": "D"\n}\n```',
        "d",
        "**D**.",
        "Column d",
        "```\nd\n```",
        "I play d.",
        "Column c loses. Therefore, I'll play column D.",
        "The centre is good.\n**Move:** d",
        "Answer:\nd",
    ],
)
def test_the_ways_to_write_a_move(reply):
    assert read(reply) == "d"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "<think>Final answer: d",
        "<think>Final answer: d</think>",
        "Final answer:",
        "Final answer: MOVE",
        "Final answer: d or e",
        "Final answer: d, e",
        "Final answer: d, h",
        "Final answer: d/e",
        "Final answer: d and e",
        "Final answer: d (or e)",
        "Final answer: d (e is as good)",
        "Final answer: d (a is as good)",
        "Final answer: d. No, e.",
        "Final answer: d is bad",
        "Final answer: d?",
        "Final answer: ~~d~~",
        "Final answer: a b c d e f g",
        "Final answer:\nd\ne",
        "Final answer:\n- d\n- e",
        "Final answer: d\nor e",
        "Final answer: d\nWait, that loses. Column e is better.",
        "Final answer: d\nFinal answer: e",
        "Final answer: h\nFinal answer: d",
        "Final answer: d\nFinal answer: none",
        "Final answer: d\n\\boxed{e}",
        r"\boxed{d} or \boxed{e}",
        r"$\boxed{d}$ or e",
        r"It is not \boxed{d}.",
        "If you play c, my final answer is d",
        "Final answer: not d",
        "Final answer: anything but d",
        "Final answer: a move in the centre",
        "Final answer: 4",
        "Final answer: column 3",
        "Final answer: d4",
        "Final answer: h",
        "Final answer: pop d",
        "not d",
        "4",
        "A good question!",
        "I play a disc",
        "A: the centre",
        "I will not play d.",
        "I play c. I play d.",
        "I play d. That loses, though.",
        "The options are:\nc\nd",
        "c\nd",
        "1. c\n2. d",
        "Legal moves: a b c d e f g",
        "Move: c\nMove: d",
        '{"move": ["d", "e"]}',
        '{"move": "d", "move": "e"}',
        '{"move": "c"}\n{"move": "d"}',
        'Final answer: c\n{"move": "d"}',
        '{"column": 3}',
    ],
)
def test_what_is_asked_again(reply):
    assert read(reply) == ""


@pytest.mark.parametrize(
    ("game", "answer", "move"),
    [
        ("connect4", "a", "a"),
        ("connect4", "A, because it blocks", "a"),
        ("popout", "pop d", "pop:d"),
        ("popout", "Pop from column D", "pop:d"),
        ("popout", "pop: d", "pop:d"),
        ("popout", "pop(d)", "pop:d"),
        ("popout", "drop d", "d"),
        ("popout", "d (pop)", ""),
        ("popout", "pop e", ""),
        ("powerup", "play the anvil in column c", "anvil:c"),
        ("powerup", "c, with the bomb", ""),
        ("roundfour", "B12", "b12"),
        ("roundfour", "ring b, hole 3", "b3"),
        ("roundfour", "turn ring c", "turn:c"),
        ("roundfour", "b", ""),
        ("openspiel:tic_tac_toe", "4", "4"),
        ("openspiel:tic_tac_toe", "X(1, 1)", "4"),
        ("openspiel:tic_tac_toe", "4 = x(1,1)", "4"),
        ("openspiel:tic_tac_toe", "4 (x(0,0))", ""),
        ("openspiel:tic_tac_toe", "1, 1", ""),
        ("openspiel:tic_tac_toe", "-1", ""),
        ("openspiel:tic_tac_toe", "1.5", ""),
        ("openspiel:connect_four", "x3", "3"),
        ("openspiel:connect_four", "column 3", ""),
    ],
)
def test_the_moves_of_other_games(game, answer, move):
    assert read(f"Final answer: {answer}", game) == move


def test_a_model_that_copies_the_example_is_told_so():
    assert (
        "in place of the word MOVE"
        in read_move("MOVE: O X\n\nFinal answer: MOVE", position("connect4")).fault
    )


def test_half_a_move_in_json_is_not_read():
    assert read('{"type": "pop", "column": "d"}', "popout") == ""


FORMS = st.sampled_from(["Final answer: %s", "**Final Answer:** `%s`.", r"$\boxed{%s}$", "Final answer:\n%s"])
PROSE = st.lists(st.sampled_from(["a", "b", "d", "or", "not", "4", "pop", "*", "{", "I play", ".", "\n"]))


@given(st.sampled_from(list(POSITIONS)), FORMS, PROSE, st.data())
def test_any_move_or_label_is_read_after_any_prose(game, form, prose, data):
    state = position(game)
    move = data.draw(st.sampled_from(state.legal_moves()))
    written = data.draw(st.sampled_from([move, move.upper(), state.label(move)]))
    assert read(f"{' '.join(prose)}.\n{form % written}", game) == move


@given(st.sampled_from(list(POSITIONS)), FORMS, FORMS, st.sampled_from([" or ", ", ", "/", " "]), st.data())
def test_two_moves_are_never_read_as_one(game, form, other_form, between, data):
    one, other = data.draw(st.permutations(position(game).legal_moves()))[:2]
    assert read(form % f"{one}{between}{other}", game) == ""
    assert read(f"{form % one}\n{other_form % other}", game) == ""


@given(
    st.lists(st.text(max_size=5) | st.sampled_from(["Final answer:", "\\boxed{", "}", '{"move":', "d", "\n"]))
)
def test_any_text_gives_a_legal_move_or_a_fault(parts):
    assert read("".join(parts)) in ["", *"abcdefg"]


@pytest.mark.parametrize(
    "filler", ["{", "\\boxed{", "*", "_", " ", "\n", "Final answer: d\n", "<think>", "a"]
)
def test_a_model_that_is_stuck_in_a_loop_is_read(filler):
    assert read(filler * 20_000) in ("", "d")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Bad key pass-Zq81xT0pLm44Wv.", "Bad key [key]."),
        ("Bad key pass-****44Wv", "Bad key [key]****[key]"),
        ("…81xT0pLm4…", "…[key]…"),
        ("Final answer: pass", "Final answer: pass"),
    ],
)
def test_a_key_is_masked_whole_or_in_part(said, shown):
    assert masked(said, "pass-Zq81xT0pLm44Wv", is_reply=True) == shown


def test_a_column_with_words_for_a_pop_is_not_taken_for_a_drop():
    assert not read_move("Final answer: column d, remove the bottom disc", position("popout")).move
