"""A UGI engine for connect4 that misbehaves as its first argument says.

Faults that strike in play do so on its second move of a game, so that it is admitted to a run.
A second argument gives the chance that a game has the fault.
"""

import fcntl
import os
import random
import signal
import sys
import time

MODE = sys.argv[1]
CHANCE = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def in_child(work):
    if os.fork() == 0:
        work()
        os._exit(0)


def hog():
    hoard = b"x" * (400 << 20)
    time.sleep(600)
    return hoard


def linger():
    os.setsid()
    time.sleep(600)


def misbehave(mode, answer, go):
    """Returns what to print in place of `answer`."""
    if mode == "crash":
        raise RuntimeError("the board \x1b[31mexploded")
    if mode == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if mode == "crash_leaving_children":
        in_child(linger)
        os._exit(3)
    if mode == "crash_off_turn":
        write(answer)
        sys.exit(4)
    if mode in ("hang", "spin") or (mode == "hang_once" and not os.path.exists("thinking")):
        open("thinking", "w").close()
        (burn if mode == "spin" else time.sleep)(600)
    if mode == "late":
        time.sleep(0.6)
    if mode == "think":
        open("thinking", "w").close()
        time.sleep(1)
    if mode == "exact":
        time.sleep(int(go[2]) / 1000)
    if mode == "overdraw":
        time.sleep(min(int(go[2]), int(go[4])) / 1000 + 0.05)
    if mode == "crowd":
        for _ in range(min(4 * os.cpu_count(), 256)):
            in_child(lambda: burn(0.5))
        burn(0.2)
    if mode == "starved":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        burn(0.08)
    if mode == "twice":
        return answer + b"bestmove zz\n"
    if mode == "noisy":
        noise = b"\n\ndebug: bestmove zz\nbestmoves zz\n\xff\xfe\0\ninfo depth 3 nodes 18446744073709551615\n"
        return noise + answer.replace(b"\n", b"\r\n")
    if mode == "loud_stderr":
        os.write(2, b"bestmove zz\n" * 500_000)
    if mode == "chatty":
        write(b"info depth 1 nodes 5\n" * 1_000_000 + b"y" * 5_000_000 + b"\n")
    while mode in ("flood", "endless_line"):
        write(b"info string more\n" * 4000 if mode == "flood" else b"x" * 65536)
    if mode == "hog":
        hog()
    if mode == "child_hog":
        in_child(hog)
        time.sleep(600)
    if mode.startswith("say:"):
        return f"bestmove {mode[4:]}\n".encode()
    return answer


def start_up():
    if MODE == "slow_start":
        time.sleep(6)
    if MODE == "noisy":
        write(b"Welcome!\n\n\xff\0\n")
    if MODE == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        in_child(linger)
    if MODE == "burner":
        in_child(lambda: burn(600))
    if MODE == "stops_starting":
        with open("starts", "a") as starts:
            starts.write(".")
        if os.path.getsize("starts") > 2:
            sys.exit("out of licences")
    if MODE == "deaf":
        fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, 4096)
        while True:
            write(b"ugiok\nreadyok\n")
            time.sleep(0.01)


def main():
    start_up()
    moves, turns, mode = [], 0, MODE
    for line in sys.stdin:
        word, *rest = words = line.split()
        if word == "ugi":
            write(b"option name Level type spin default 1 min 1 max 9\n")
            write(b"option name Style type combo default calm var calm var wild\n")
            write(b"option name Note type string default\nugiok\n")
        elif word == "isready":
            write(b"readyok\n")
        elif word == "uginewgame":
            if MODE == "exit_after_game" and turns:
                sys.exit(9)
            turns, mode = 0, MODE if random.random() < CHANCE else "sound"
            if mode == "stops_starting":
                mode = "crash"
            if mode == "any":
                mode = random.choice(
                    [
                        "crash",
                        "segfault",
                        "crash_leaving_children",
                        "crash_off_turn",
                        "hang",
                        "late",
                        "twice",
                        "noisy",
                        "endless_line",
                        "hog",
                        "say:0_4",
                    ]
                )
        elif word == "position":
            moves = rest[2:]
        elif word == "go":
            if "p1time" in words and min(int(words[2]), int(words[4])) <= 0:
                sys.exit("a clock was not above 0")
            turns += 1
            answer = f"bestmove {next(column for column in 'abcdefg' if moves.count(column) < 6)}\n".encode()
            if MODE == "reporting" and turns != 3:
                remark = b"info say hello\n" if turns == 4 else b""
                answer = remark + b"info depth %d nodes %d score cp -7\n" % (turns, len(moves)) + answer
            write(misbehave(mode, answer, words) if turns == 2 else answer)
        elif word == "quit" and MODE != "stubborn":
            return
    while MODE == "stubborn":
        time.sleep(600)


main()
