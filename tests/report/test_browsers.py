"""The page works in the browsers that are not Chromium."""

import base64
import io
import os
import socket
import subprocess
from contextlib import ExitStack

import httpx
import numpy as np
import pytest
from matplotlib.image import imread

from support import arena, program, started, wait_until


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    run = tmp_path_factory.mktemp("browsers") / "run"
    arena("run", "greedy", "random", "--games", 4, "--seed", 1, "--out", run)
    return (run / "report.html").as_uri()


@pytest.fixture
def webkit(tmp_path):
    """Sends a WebDriver command to WebKit, which needs a display even when nobody looks."""
    xvfb, driver = program("Xvfb"), program("WebKitWebDriver")
    with ExitStack() as ending:

        def start(*command, **options):
            process = ending.enter_context(started(command, **options))
            ending.callback(process.terminate)
            return process

        screen = start(xvfb, "-displayfd", "1", "-screen", "0", "1280x900x24", stdout=subprocess.PIPE)
        display = f":{int(screen.stdout.readline())}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        start(
            driver, f"--port={port}", env={"DISPLAY": display, "HOME": tmp_path, "PATH": os.environ["PATH"]}
        )
        retrying = httpx.HTTPTransport(retries=8)
        client = ending.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}/session", transport=retrying, timeout=120)
        )
        opened = client.post(f"http://127.0.0.1:{port}/session", json={"capabilities": {}})
        session = opened.raise_for_status().json()["value"]["sessionId"]
        ending.callback(client.delete, session)

        def send(command, **fields):
            answer = client.request("POST" if fields else "GET", f"{session}/{command}", json=fields or None)
            return answer.raise_for_status().json()["value"]

        yield send


def shows_discs(screenshot):
    """Only the script draws them."""
    red = np.abs(imread(screenshot)[..., :3] * 255 - (0xE5, 0x39, 0x4A)).sum(axis=2) < 12
    return red.sum() > 2000


def test_firefox_draws_the_board(address, tmp_path):
    command = [program("firefox-esr"), "--headless", "--profile", tmp_path, "--window-size=1280,700"]
    subprocess.run([*command, "--screenshot", tmp_path / "shot.png", address], check=True)
    assert shows_discs(tmp_path / "shot.png")


def test_webkit_draws_the_board_with_its_letters(address, webkit):
    webkit("url", url=address)
    wait_until(lambda: shows_discs(io.BytesIO(base64.b64decode(webkit("screenshot")))))
    widths = (
        "return [...document.querySelectorAll('#board .label')].map((l) => l.getBoundingClientRect().width)"
    )
    assert [3 < width < 30 for width in webkit("execute/sync", script=widths, args=[])] == [True] * 7
