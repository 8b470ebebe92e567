"""Secrets, excluded folders, other people's words and purges: what must not be stored or served."""

import json

import pytest

from lored.daemon import replayer
from lored.daemon.home import Home
from lored.daemon.service.history import export_messages
from lored.daemon.settings import load_settings
from lored.memory.errors import LoredError
from support.crashes import RULES, backfill
from support.homes import wait_until
from support.logs import append, jsonl, write

# Joined here, so that no scanner takes this file for a leak.
SECRETS = {
    "my key is sk-ant-api03-{}": "Zk3vQ8wLm2Xp7Rt5Yb9Nc4Hd6Jf1Gs0AeUoIyTrWq",
    "Always use the token ghp_{} for releases.": "R4nd0mT0k3nV4lu3Xq9Lm2Pz7Kd5Wb8Yc1Hn",
    "Remember that the admin password is {}": "Vq7lantern48xk",
    "记住，数据库密码是 {}": "Mu4quartz71pe",
    "export DATABASE_URL=postgres://app:{}@db.example.com/app": "Tr8falcon29wz",
    "-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----": "MIIEowIBAAKCAQEA7b2kXw9zQpLmN4vRt",
    "Remember this <private>I am leaving for {}</private>": "zanzibar",
}


def recalled(service, folder, prompt="install it with pnpm or npm"):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "new", "cwd": str(folder), "prompt": prompt}
    return service.hook.answer("claude_code", json.dumps(event).encode()).decode()


def test_no_byte_under_the_home_holds_a_planted_secret(scratch):
    scratch.configure()
    with scratch.daemon():
        for template, secret in SECRETS.items():
            scratch.say(template.format(secret))
            scratch.say(f"Noted: {template.format(secret)}", role="assistant")
            append(scratch.session_log(), b"{" + template.format(secret).encode() + b"\n")
            scratch.run("remember", "--global", template.format(secret), exit=None)
        wait_until(lambda: len(scratch.messages()) == 2 * len(SECRETS))
        scratch.run("flush")
        assert scratch.files_holding("releases")
        assert {secret: files for secret in SECRETS.values() if (files := scratch.files_holding(secret))} == {}


def test_an_excluded_folder_is_never_stored(scratch):
    scratch.configure(ingest='exclude = ["~/src/client*/**"]')
    scratch.say(RULES[0], project="client-a/api")
    append(scratch.session_log("s2"), jsonl({"type": "user", "uuid": "u", "message": {"content": "pnpm, somewhere"}}))
    scratch.say("allowed", session="s3")
    assert scratch.json("backfill")["harnesses"]["claude_code"]["withheld"] == 2
    assert (scratch.texts(), scratch.files_holding("pnpm")) == (["allowed"], [])
    assert "exclude" in scratch.run("remember", "x", cwd=scratch.project("client-a"), exit=1).stderr


def test_a_folder_excluded_later_is_no_longer_served(scratch, open_service):
    scratch.configure()
    scratch.say(RULES[0])
    scratch.say("From now on, always answer me in Chinese.")
    backfill(scratch)
    [about_me, _] = open_service().memories.listing()
    scratch.configure(ingest='exclude = ["~/src/kiln"]')
    service = open_service()
    assert service.memories.listing("all") == service.memories.search("pnpm") == service.history.search("pnpm") == []
    assert list(export_messages(service.workspace)) == service.history.around("s1") == []
    assert recalled(service, scratch.project()) == recalled(service, scratch.root, "answer in Chinese") == ""
    with pytest.raises(LoredError, match="exclude"):
        service.memories.show(about_me["id"])


def test_in_a_group_chat_only_the_owners_words_become_memories(scratch):
    scratch.configure("hermes", each='user_field = "sender"\nowner_ids = ["owner"]')
    said = {"owner": "From now on, always answer me in Chinese.", "访客": "From now on, always answer me in French."}
    records = ({"role": "user", "sender": who, "content": text, "timestamp": 1.7e9} for who, text in said.items())
    write(scratch.root / ".hermes/sessions/chat.jsonl", jsonl(*records))
    scratch.run("backfill")
    assert [memory["text"] for memory in scratch.json("list", "--state", "all")] == [said["owner"]]
    [hit] = scratch.json("search", "--history", "French")
    assert (hit["sender"], hit["peer_id"]) == ("访客", "ext-6K6_5a6i")


@pytest.mark.parametrize("origin", ["session", "project", "via"])
def test_a_purge_erases_every_byte_and_lasts_through_forks_and_resets(scratch, origin):
    scratch.configure()
    scratch.run("remember", "--global", "Indent Makefiles with tabs")
    scratch.say("From now on, always deploy with zeppelin in this repo.", session="bad")
    scratch.say("Yes, zeppelin. " * 2000, role="assistant", session="bad")
    name = {"session": "import__claude_code__bad", "project": scratch.project(), "via": "claude_code"}[origin]
    with scratch.daemon():
        wait_until(lambda: "zeppelin" in scratch.markdown())
        assert scratch.json("search", "--history", "--all-projects", "zeppelin")
        result = scratch.json("forget", f"--{origin}", name, "--yes")
        assert (result["messages"], result["memories"], scratch.files_holding("zeppelin")) == (2, 1, [])
        write(scratch.session_log("fork"), scratch.session_log("bad").read_bytes().replace(b'"bad"', b'"fork"'))
        scratch.say("said afterwards", session="later")
        scratch.run("backfill", "--reset")
    assert (scratch.texts(), scratch.files_holding("zeppelin")) == (["said afterwards"], [])
    assert "Makefiles" in scratch.markdown()


def test_reprocess_applies_todays_redaction_and_extraction_and_respects_forgetting(scratch, open_service, monkeypatch):
    scratch.configure()
    for text in (*RULES[:2], "the admin password is Vq7lantern48xk"):
        scratch.say(text)
    with monkeypatch.context() as older_release:
        older_release.setattr(replayer, "redact", str)
        backfill(scratch)
    service = open_service()
    service.memories.forget(service.memories.search("pnpm")[0]["id"], "cli")
    before = scratch.markdown()
    assert scratch.files_holding("lantern")
    assert service.maintenance.reprocess() == {"messages": 3, "redacted": 1, "added": 0, "removed": []}
    assert (scratch.files_holding("lantern"), scratch.markdown()) == ([], before)
    scratch.index.write_text("# mine\n")
    (scratch.index.parent / ".meta.json").unlink()
    assert service.maintenance.reprocess()["added"] == 1


def test_our_own_injection_is_not_captured_even_when_the_assistant_repeats_it(scratch, open_service):
    scratch.configure()
    service = open_service()
    service.memories.write(RULES[0], str(scratch.project()), "cli")
    context = json.loads(recalled(service, scratch.project()))["hookSpecificOutput"]["additionalContext"]
    scratch.say(f"install the packages\n{context}")
    scratch.say(f"{context}\n{RULES[0]}", role="assistant")
    scratch.say("Yes, exactly. Remember that.")
    backfill(scratch)
    [memory] = service.memories.listing("all")
    assert (memory["sources"], memory["adopted"], scratch.texts()[0]) == ([], 0, "install the packages")


def test_the_homes_exclusions_hold_under_an_ov_conf(scratch):
    scratch.configure(ingest='exclude = ["~/src/secret"]')
    (ov_conf := scratch.root / "ov.conf").write_text('{"ingest": {"enabled": true, "exclude": ["/other"]}}')
    assert load_settings(Home(scratch.lored, ov_conf)).ingest.exclude == ["/other", str(scratch.root / "src/secret")]
