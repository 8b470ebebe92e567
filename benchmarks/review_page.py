"""CPU time of the review page with 10,000 memories and 1,000 candidates. Needs Linux, Chromium and the dev extra."""

import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from lored.memory import Store
from lored.memory.model import KINDS, Capture, Event, Source

RUNS = 7


def fill(home):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(5_000)]
    captures = []
    for n in range(11_000):
        text = "The {} build reads {} from {} before the {} step".format(*chance.sample(words, 4))
        event = Event(
            time.time() - n * 60, "stated" if n % 11 else "likely", "codex", Source("codex", "s", "m", str(n))
        )
        captures.append(Capture(text, chance.choice(list(KINDS)), f"example.com/acme/p{n % 40}", event))
    store = Store(home / "memory", home / "state")
    store.capture(captures)
    print(sum(memory.standing == "active" for memory in store.memories()), "memories")


def measure(page, link, pid):
    devtools = page.context.browser.new_browser_cdp_session()
    samples = defaultdict(list)

    def clocks():
        browser = sum(each["cpuTime"] for each in devtools.send("SystemInfo.getProcessInfo")["processInfo"])
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))
        return ticks / os.sysconf("SC_CLK_TCK"), browser, time.monotonic()

    def step(name, action, shown):
        before = clocks()
        action()
        page.wait_for_selector(shown, state="attached")
        wall = time.monotonic() - before[2]
        page.wait_for_timeout(700)  # what follows in the background counts too
        after = clocks()
        samples[name].append((after[0] - before[0], after[1] - before[1], wall))

    press = page.keyboard.press
    for _ in range(RUNS):
        step("open", lambda: page.goto(link), ".row")
        step("jump to the last", lambda: press("End"), "[aria-posinset='10000']")
        step("forget", lambda: press("x"), "#notice button[aria-keyshortcuts=u]")
        step("undo", lambda: press("u"), "#notice :text('Undone')")
        step("search that all match", lambda: page.fill("[type=search]", "build"), "mark")
    for name, runs in samples.items():
        server, browser, wall = (statistics.median(each) * 1000 for each in zip(*runs, strict=True))
        print(f"{name:24} server {server:4.0f} ms   browser {browser:4.0f} ms   wall {wall:5.0f} ms")
    print(page.locator(".row").count(), "rows in the document; load", os.getloadavg())


with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
    fill(Path(home, ".lored"))
    command = [Path(sys.executable).with_name("lored"), "ui", "--no-open"]
    with subprocess.Popen(command, env={"HOME": home}, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = re.search(r"http\S+", server.stdout.readline())[0]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(locale="en-US")
            measure(page, link, server.pid)
        finally:
            server.terminate()
