"""Connecting edits other programs' files as people really keep them."""

import json
import tomllib
from pathlib import Path

import json5
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from ruamel.yaml.compat import StringIO

from lored.clients.connect import is_connected
from lored.clients.connect.document import Document
from lored.memory.errors import LoredError

GEMINI, CODEX, HERMES = ".gemini/settings.json", ".codex/config.toml", ".hermes/config.yaml"
HARNESS_OF = {GEMINI: "gemini_cli", CODEX: "codex", HERMES: "hermes"}
FILES = [
    (GEMINI, "{}\n"),
    (GEMINI, '{"theme":"dark","mcpServers":{"other":{"command":"x"}}}\n'),
    (GEMINI, '{\n\t"mcpServers": {},\n\t"hooks": {\n\t\t"BeforeAgent": []\n\t}\n}\n'),
    (GEMINI, '// mine\n{\n    "a": "} // ,", // why, really\n    /* "b": 1, */\n    "名": 1.50 // last\n}\n'),
    (GEMINI, "{\n  mcpServers: { other: { command: 'it\\'s', }, },\n  n: 0x10,\n}\n"),
    (GEMINI, '{\n  "hooks": {\n    // none yet\n  },\n  "cut": "\\ud83d"\n}\n'),
    (GEMINI, '{\n "hooks": {"BeforeAgent": [\n  {"hooks": [{"command": "echo \'"}]}\n ]}}\n'),
    (CODEX, "# only a comment\n"),
    (CODEX, "model = 'x'  # why\n\n[mcp_servers.other]\ncommand = 'x'\n\n# profiles\n[profiles.a]\nb = 1\n\n"),
    (CODEX, "[mcp_servers]\n"),
    (CODEX, 'mcp_servers = { other = {command="x"} }\n'),
    (CODEX, 'mcp_servers.other.command = "x"\nmodel = "y"\n[a]\nb = 1\n'),
    (HERMES, "# only a comment\n"),
    (HERMES, "model:\n    name:   'x'  # why\n    on: ~\nnote: |\n    two\n    lines\n\n# the end\n"),
    (HERMES, "hooks: {}\nmcp_servers:\n  # none yet\n\n# next\nother: [1,2]\n"),
    (
        HERMES,
        "hooks:\n  pre_llm_call:\n  - command: mine\n    timeout: 3\n# servers\nmcp_servers:\n  a: {command: x}\n",
    ),
    (HERMES, "---\nhooks:\n    pre_llm_call:\n        -   {command: mine}\nbase: &b {x: 1}\ncopy: *b\n"),
    (HERMES, '{\n "model": "😀",\n "mcp_servers": {\n  "a": {"command": "x"}\n }\n}\n'),
]
SAVED_AS = {
    "plain": lambda text: text,
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}


def save(home, name, text):
    path = home / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def load(path):
    parse = {".json": json5.loads, ".toml": tomllib.loads, ".yaml": YAML(typ="safe").load}[path.suffix]
    return parse(path.read_text("utf-8-sig"))


def is_subsequence(short, long):
    remaining = iter(long)
    return all(character in remaining for character in short)


@pytest.mark.parametrize("style", SAVED_AS)
@pytest.mark.parametrize(("name", "text"), FILES)
def test_connecting_only_adds_and_disconnecting_gives_back_the_same_bytes(home, cli, name, text, style):
    original = SAVED_AS[style](text)
    path = save(home, name, original)

    cli("connect", HARNESS_OF[name], "--private")
    connected = path.read_bytes()
    assert load(path)["mcpServers" if name == GEMINI else "mcp_servers"]["lored"]["args"] == ["mcp"]
    assert is_subsequence(original.replace(" ", ""), connected.decode())
    assert connected.count(b"\r\n") == (connected.count(b"\n") if "\r" in original else 0)

    cli("disconnect", HARNESS_OF[name])
    assert path.read_bytes() == original.encode()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (GEMINI, '{"a": 1,, }', "column"),
        (GEMINI, "[1]", "its content is not a table"),
        (GEMINI, '{"hooks": {"BeforeAgent": "x"}}', "hooks.BeforeAgent is not a list"),
        (GEMINI, "[" * 100_000, "recursion"),
        (CODEX, "model = \n", "line 1"),
        (HERMES, "a: 1\nb: [\n", "invalid YAML at line 3"),
        (HERMES, "hooks: &shared\n  a: 1\nother: *shared\n", "without touching other settings"),
    ],
    ids=lambda value: value[:24],
)
def test_a_file_that_cannot_be_edited_is_left_alone_with_the_cause(home, cli, name, text, cause):
    path = save(home, name, text)
    with pytest.raises(LoredError, match=cause) as raised:
        cli("connect", HARNESS_OF[name], "--private")
    assert str(path) in str(raised.value)
    assert [(file, file.read_text()) for file in home.rglob("*") if file.is_file()] == [(path, text)]


def test_what_the_user_added_after_connecting_survives_disconnecting(home, cli):
    path = save(home, CODEX, 'model = "x"\n')
    cli("connect", "codex")
    later = "\n# trusted\n[projects.a]\nlevel = 1\n"
    path.write_text(path.read_text() + "# slow disk\ntimeout = 30\n\n[mcp_servers.lored.tools.a]\nask = 1\n" + later)
    cli("disconnect", "codex")
    assert path.read_text() == 'model = "x"\n' + later


@pytest.mark.parametrize("name", [GEMINI, HERMES])
def test_entries_are_found_again_after_the_harness_rewrote_its_file(home, cli, name):
    path = save(home, name, '{"model": "x"}')
    cli("connect", HARNESS_OF[name], "--private")
    path.write_text(dump(dict(reversed(load(path).items())), path.suffix))
    assert "already connected" in cli("connect", HARNESS_OF[name])
    cli("disconnect", HARNESS_OF[name])
    assert load(path) == {"model": "x"}
    assert not is_connected(HARNESS_OF[name])


def test_a_huge_file_that_was_cut_off_is_refused_without_the_slow_parser(monkeypatch):
    monkeypatch.delattr(json5, "loads")
    content = json.dumps({"history": ["an earlier prompt"] * 100_000}).encode()
    assert Document(Path("settings.json"), content).has(("history",))
    with pytest.raises(ValueError, match=r"Expecting .* line"):
        Document(Path("settings.json"), content[:-1])


def dump(data, suffix, indent=2):
    if suffix == ".yaml":
        writer, output = YAML(), StringIO()
        writer.indent(mapping=indent or 2, sequence=4, offset=indent or 0)
        writer.dump(data, output)
        return output.getvalue()
    return tomlkit.dumps(data) if suffix == ".toml" else json.dumps(data, indent=indent, ensure_ascii=False)


words = st.text("ab ,:#/*'\"\\{}[]名\n", max_size=6)
values = st.recursive(
    words | st.integers(0, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)
tables = st.dictionaries(st.sampled_from("abc"), values, min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from([".json", ".toml", ".yaml"]), tables, tables, st.sampled_from([None, 2]), words)
def test_adding_a_table_and_removing_it_changes_nothing_else(suffix, top, servers, indent, command):
    path, original = Path(f"settings{suffix}"), dump({"servers": servers, **top}, suffix, indent).encode()
    document = Document(path, original)
    document.set(("servers", "lored"), {"command": command})

    document = Document(path, document.encode())
    assert document.get(()) == {"servers": {**servers, "lored": {"command": command}}, **top}
    document.remove(("servers", "lored"))
    assert document.encode() == original
