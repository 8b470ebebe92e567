"""Who may reach the review page's server, and what it passes on."""

import json
import re
import signal
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from lored.clients import ui
from support.homes import wait_until

PAGE = Path(ui.__file__).with_name("page")


@contextmanager
def serving(scratch, *args, **options):
    with scratch.spawn("ui", *args, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            with httpx.Client(base_url=re.search(r"http\S+", process.stdout.readline())[0]) as http:
                yield process, http
        finally:
            process.terminate()


@pytest.fixture
def http(scratch):
    with serving(scratch, "--no-open") as (_, http):
        yield http


def test_nothing_is_served_or_changed_without_the_token_or_for_another_host_or_origin(scratch, open_service, http):
    id = open_service().memories.write("Deploys go out on Tuesdays", "global", "cli")["id"]
    origin, token = f"http://127.0.0.1:{http.base_url.port}", http.base_url.path.strip("/")
    assert str(http.base_url).startswith(origin)

    for prefix in ("", "/x", f"/{token[:-1]}", f"/{token.swapcase()}", "/%E5%AD%97"):
        for path in ("/", "/main.js", "/alive"):
            refused = http.get(origin + prefix + path)
            assert (refused.status_code, token in refused.text) == (403, False)
        assert http.post(f"{origin}{prefix}/api/memories.forget", json={"id": id}).status_code == 403
    for headers in (
        {"Host": f"example.com:{http.base_url.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert http.get("", headers=headers).status_code == 403
        assert http.post("api/memories.forget", json={"id": id}, headers=headers).status_code == 403
    assert http.get("api/memories.forget", params={"id": id}).is_client_error
    assert http.get("%2e%2e/guard.py").status_code == 404
    assert "Tuesdays" in scratch.markdown()

    assert http.post("api/memories.forget", json={"id": id}, headers={"Origin": origin}).status_code == 200
    assert "Tuesdays" not in scratch.markdown()
    for response in (refused, http.get("")):
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert response.headers["cache-control"] == "no-store"
        assert "set-cookie" not in response.headers


def test_only_the_pages_calls_pass_and_bad_ones_get_their_reason(scratch, open_service, http):
    id = open_service().memories.write("Deploys go out on Tuesdays", "global", "cli")["id"]
    for name in ("maintenance.purge", "memories.prune", "daemon.stop", "memories._get"):
        assert http.post(f"api/{name}", json={}).status_code == 404
    for body, reason in (
        (b"{", "JSON object"),
        (b"[]", "JSON object"),
        (b'{"query": "\xff"}', "JSON object"),
        (b'{"query": ' + b"[" * 20_000, "JSON object"),
        (b'{"offset": -1}', ">= 0"),
        (b'{"name": "x"}', "name"),
        (json.dumps({"query": "x" * 70_000}), "64 KiB"),
        (iter([b" " * 40_000] * 2), "64 KiB"),
    ):
        response = http.post("api/memories.browse", content=body)
        assert response.status_code == 400
        assert reason in response.json()["error"]

    edited = http.post("api/memories.edit", json={"id": id, "text": "Deploys go out on Fridays", "via": "hand"})
    assert edited.json()["result"]["via"] == "ui"
    assert scratch.log.read_text() == ""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_browser_gets_the_token_in_a_private_file_that_goes_with_the_command(scratch, stop):
    browser, noted = scratch.root / "browser", scratch.root / "arguments"
    browser.write_text(f'#!/bin/sh\necho "$@" > {noted}\n')
    browser.chmod(0o700)
    with serving(scratch, env=scratch.env | {"BROWSER": str(browser)}) as (process, http):
        arguments = wait_until(lambda: noted.exists() and noted.read_text().strip())
        file = Path(urlsplit(arguments).path)
        assert http.base_url.path not in arguments
        assert str(http.base_url) in file.read_text()
        assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
        assert http.get("alive").status_code == 204
        process.send_signal(stop)
        assert process.wait(20) == 0
    assert not file.parent.exists()
    assert scratch.log.read_text() == ""


def test_a_taken_port_is_named_and_a_new_run_refuses_the_old_link(scratch):
    with serving(scratch, "--no-open") as (_, http):
        link, port = http.base_url, http.base_url.port
        assert f"port {port}: address already in use" in scratch.run("ui", "--no-open", "--port", port, exit=1).stderr
    with serving(scratch, "--no-open", "--port", port) as (_, http):
        assert (http.get(link).status_code, http.get("").status_code) == (403, 200)


def test_bad_settings_are_reported_before_any_link(scratch):
    scratch.configure(ingest="enabeld = true")
    done = scratch.run("ui", "--no-open", exit=2)
    assert (done.stdout, "enabeld" in done.stderr) == ("", True)


def test_browsing_leaves_out_excluded_folders(scratch, open_service):
    scratch.configure()
    for project in ("kiln", "private"):
        scratch.say(f"Remember: always lint {project} before a commit.", session=project, project=project)
    scratch.run("backfill")
    scratch.configure(ingest='exclude = ["~/src/private"]')
    service, kiln = open_service(), str(scratch.project("kiln"))
    for query in ("", "lint"):
        page = service.memories.browse(query)
        assert (page["total"], page["projects"]) == (1, {kiln: 1})
    assert service.history.choices() == {"projects": [kiln], "harnesses": ["claude_code"]}


def test_every_phrase_has_its_chinese_and_none_is_left_over():
    scripts = "".join(path.read_text("utf-8") for path in PAGE.glob("*.js"))
    used = set(re.findall(r'\bt\(\s*"([^"]+)"', scripts))
    table = (PAGE / "chinese.js").read_text("utf-8").partition("PHRASES")[2]
    assert {quoted or bare for quoted, bare in re.findall(r'(?m)^  (?:"([^"]+)"|(\w+)):', table)} == used
