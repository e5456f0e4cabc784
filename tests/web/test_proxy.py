"""The site on the internet: connections that stall, and the manual's configuration of Caddy."""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from playwright.sync_api import expect

from contest_site import LEFT, RANDOM, bearer, contest, invite, upload
from support import ROOT, program, started, wait_until

IMPATIENT = [
    sys.executable,
    "-c",
    "import arena.cli, arena.web.connections as each; each.PATIENCE_SECONDS = 2; arena.cli.main()",
]


def half_an_upload(token, path="/api/submissions"):
    return (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 900000\r\n\r\n--b\r\n"
    ).encode()


def until_closed(connection):
    answer = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(1 << 16):
            answer += chunk
    return answer


def test_the_site_sheds_connections_that_stall():
    [ann] = invite("Ann")
    with contest("--quota", 1, command=IMPATIENT) as client, ExitStack() as stack:
        client.get("/api/standings")
        answers = {
            b"": b"",
            b"GET / HTTP/1.1\r\nHo": b"",
            b"GET /api/live HTTP/1.1\r\nHost: x\r\n\r\nGET /": b"HTTP/1.1 200",
            half_an_upload(ann): b"HTTP/1.1 408",
            half_an_upload("guess"): b"HTTP/1.1 401",
        }
        *stalled, trickling = [
            stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 90))
            for _ in range(len(answers) + 1)
        ]
        for connection, request in zip(stalled, answers, strict=True):
            connection.sendall(request)
        trickling.sendall(b"GET / HTTP/1.1\r\nSlow: ")

        def is_cut_off():
            try:
                trickling.sendall(b"x")
            except OSError:
                return True
            return False

        wait_until(is_cut_off)
        assert [until_closed(connection)[:12] for connection in stalled] == list(answers.values())
        # The room that the stalled upload had claimed is free again.
        assert upload(client, ann, LEFT + b"#" * 500_000).status_code == 202


@contextmanager
def caddy(site_port, *, under_a_path, read_body="3m"):
    """Runs the manual's configuration on loopback, with no TLS or admin endpoint. Gives its address."""
    whole, last_block = re.findall(
        r"```caddyfile\n(.*?)```", (ROOT / "docs/contests.md").read_text(), re.DOTALL
    )
    if under_a_path:
        whole = whole[: whole.index("arena.example.org")] + last_block
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    whole = whole.replace("{\n", "{\nadmin off\nauto_https off\n", 1).replace(":8000", f":{site_port}")
    whole = whole.replace("read_body 3m", f"read_body {read_body}")
    # An access log too, which shows every request and not only those that fail.
    whole = whole.replace("arena.example.org {", f"http://127.0.0.1:{port} {{\nbind 127.0.0.1\nlog")
    Path("Caddyfile").write_text(whole)
    home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], os.getcwd())
    with (
        open("caddy.log", "w") as log,
        started([program("caddy"), "run"], stdin=subprocess.DEVNULL, stderr=log, env=home) as process,
    ):
        try:
            wait_until(
                lambda: "serving initial" in Path("caddy.log").read_text() or process.poll() is not None
            )
            assert process.poll() is None, Path("caddy.log").read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_caddy_as_in_the_manual_sheds_stalled_uploads_and_logs_no_token():
    [ann] = invite("Ann")
    with (
        contest(command=IMPATIENT) as direct,
        caddy(direct.base_url.port, under_a_path=False, read_body="4s") as address,
        httpx.Client(base_url=address, timeout=90, trust_env=False, follow_redirects=True) as client,
    ):
        assert "<bdi>Ann</bdi>" in client.get(f"/submit/{ann}/").text
        assert upload(client, ann, LEFT).status_code == 202
        with socket.create_connection(("127.0.0.1", client.base_url.port), 90) as stalled:
            stalled.sendall(half_an_upload(ann, f"/submit/{ann}") + b"x" * 5000)
            until_closed(stalled)
        direct.process.kill()
        direct.process.wait()
        headers = bearer(ann) | {"Referer": f"{address}/submit/{ann}"}
        assert client.get(f"/submit/{ann}?last", headers=headers).status_code == 502
        wait_until(lambda: re.search(r"http\.log\.error.*/submit/TOKEN\?last", Path("caddy.log").read_text()))
        [cookie] = client.cookies.values()
    assert not re.search(f"{ann}|{cookie}", Path("caddy.log").read_text())


def test_the_site_works_under_a_path(browser):
    [ann] = invite("Ann")
    Path("bot.py").write_bytes(RANDOM)
    with contest() as direct, caddy(direct.base_url.port, under_a_path=True) as address:
        context, asked, home = browser.new_context(), [], f"{address}/club/"
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{home}submit/#{ann}")
        page.locator("input[type=file]").set_input_files("bot.py")
        page.get_by_text("Upload", exact=True).click()
        expect(page.locator(".submission .tag")).to_have_text("playing")
        assert [cookie["path"] for cookie in context.cookies()] == ["/club/submit"]
        page.locator(".links a").first.click()
        expect(page.locator("#board .disc").first).to_be_visible()
        page.locator("#scoreboard").get_by_text("Ann").click()
        page.locator("#latest li a").first.click()
        expect(page.locator("#seats")).to_contain_text("greedy")
        for path in (f"submit/{ann}", "submit"):
            page.goto(home + path)
            assert page.url == f"{home}submit/"
        page.locator("#latest li a").first.click()
        expect(page.locator("#seats")).to_contain_text("greedy")
        assert page.evaluate("document.getElementById('permalink').href").startswith(f"{home}games/")
        page.goto(f"{home}people/Ann/")
        assert page.url == f"{home}people/Ann"
        assert [url for url in asked if not url.startswith((home, "data:"))] == []
        page.goto(f"{address}/club")
        assert page.url == home
        context.close()
