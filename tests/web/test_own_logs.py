"""On a contest's site, a bot's log is for its owner alone."""

import re
from pathlib import Path

from contest_site import checked, contest, games_of, invite
from stored_runs import alter
from support import exported, wait_until

BOT = b"""
from arena.sdk import serve

def choose(state, turn):
    turn.log("plan of NAME")
    return turn.rng.choice(state.legal_moves())

serve(choose)
"""


def test_an_owner_sees_their_own_log_and_nobody_elses():
    tokens = dict(zip(("ada", "bob"), invite("ada", "bob"), strict=True))

    def meetings():
        return [game for game in exported("club") if set(game["players"]) == set(tokens)]

    with contest() as client:
        for name, token in tokens.items():
            checked(client, token, BOT.replace(b"NAME", name.encode()))
        wait_until(lambda: meetings() and games_of(client, "ada"))
        number = meetings()[0]["id"]
        # A forfeit shows its owner more of the record, and must not show the rival's log with it.
        forfeit = "UPDATE games SET ending = 'crash', culprit = 1, scores = '[0,1]' WHERE id = ?"
        alter(Path("club"), forfeit, number)
        for name, token in tokens.items():
            client.cookies.clear()
            client.post("/submit/sign-in", data={"token": token})
            page = client.get(f"/submit/games/{number}").raise_for_status().text
            assert set(re.findall(r"plan of (\w+)", page)) == {name}
        for path in ("/", f"/games/{number}", "/people/ada", f"/api/live?game={number}", "/api/scoreboard"):
            assert "plan of" not in client.get(path).raise_for_status().text
