"""Requests through each door, with 10,000 memories and 100,000 messages."""

import itertools
import json
import random
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median, quantiles

from timing import WORDS, Corpus, Home, Row, median_seconds, ms, sentence, timed

from lored.clients.client import Client
from lored.daemon.home import Home as LoredHome
from lored.memory import Recall, Store

MEMORIES = 10_000


def with_much_stored(corpus: Corpus) -> Iterator[Row]:
    with corpus.home("--sessions", 2800, "--no-tools") as home:
        home.run("lored", "backfill")
        chance, texts = random.Random(corpus.seed), home.add_memories(MEMORIES)
        # Half of the prompts have a memory to find.
        prompts = (
            f"Have a look at this: {chance.choice(texts) if n % 2 else sentence(chance)}. Can you fix it?"
            for n in itertools.count()
        )
        bare = median_seconds(lambda: home.run("python", "-c", "pass"), 41)

        def beside_bare(work: str, seconds: float) -> Row:
            return work, f"{ms(seconds)} = {seconds / bare:.1f}x", f"`python -c pass` {ms(bare)}"

        def hook() -> None:
            event = {"hook_event_name": "UserPromptSubmit", "session_id": str(chance.random()), "prompt": next(prompts)}
            home.run("lored-hook", "claude_code", stdin=json.dumps(event | {"cwd": str(home.project)}))

        with home.daemon():
            yield beside_bare("`lored-hook`, daemon up", median_seconds(hook, 61))
            yield from _inside(home, chance, prompts)
            for command in (
                ["search", "class attribute"],
                ["search", "--history", "slow test"],
                ["status"],
                ["--help"],
            ):
                seconds = median_seconds(lambda command=command: home.run("lored", *command), 21)
                yield beside_bare(f"`lored {' '.join(command[: 1 + (len(command) > 2)])}`, daemon up", seconds)
            with home.spawn("lored", "backfill", "--reset", stdout=subprocess.DEVNULL) as backfill:
                hooks = [timed(hook) for _ in itertools.takewhile(lambda _: backfill.poll() is None, itertools.count())]
            yield beside_bare("`lored-hook` during a backfill", median(hooks))
        yield beside_bare("`lored-hook`, no daemon", median_seconds(hook, 5))


def _inside(home: Home, chance: random.Random, prompts: Iterator[str]) -> Iterator[Row]:
    recall = Recall(Store(home.root / ".lored/memory", home.root / ".lored/state"))
    recall.warm()
    service, project = Client(LoredHome(home.root / ".lored")).service, str(home.project)
    yield "Memory lookup for a prompt", _spread(lambda: recall.for_prompt(next(prompts), project), 500), "target 1 ms"
    write = _spread(lambda: service.memories.write(sentence(chance), project, "cli"), 60)
    yield "A write through the daemon", write, "target 50 ms"
    with _mcp(home) as request:
        ping = f"MCP ping {_spread(lambda: request('ping'), 200)}"

        def search(tool: str, project: str | None) -> Callable[[], None]:
            def call() -> None:
                arguments = {"query": " ".join(chance.sample(WORDS, 3)), "project": project}
                request("tools/call", name=tool, arguments=arguments)

            return call

        yield "`history_search` over MCP, every project", _spread(search("history_search", "*"), 300), ping
        yield "`history_search` over MCP, one project", _spread(search("history_search", None), 300), ping
        yield "`memory_search` over MCP", _spread(search("memory_search", None), 300), ping


def _spread(work: Callable[[], object], times: int) -> str:
    seconds = [timed(work) for _ in range(times)]
    return f"{ms(median(seconds))} (p95 {ms(quantiles(seconds, n=20)[-1])})"


@contextmanager
def _mcp(home: Home) -> Iterator[Callable[..., None]]:
    with home.spawn("lored", "mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**body: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **body}).encode() + b"\n")
            server.stdin.flush()

        def request(method: str, **params: object) -> None:
            send(id=1, method=method, params=params)
            assert not json.loads(server.stdout.readline())["result"].get("isError")

        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "b", "version": "1"})
        send(method="notifications/initialized")
        yield request
