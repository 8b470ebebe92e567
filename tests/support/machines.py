"""Machines that change their memories apart, and a plain account of what must hold once they have all synced."""

import itertools
import random
import time

from lored.memory.markdown import has_conflict_markers
from lored.memory.model import Capture, Event, Source

PROJECTS = (None, "example.org/kiln", "example.org/loom")
RIVALS = tuple(f"Indent with {width} spaces" for width in (2, 4, 8))


def ticking_clock(monkeypatch):
    """Every machine reads one clock, which never gives the same time twice."""
    ticks = itertools.count(time.time(), 0.02)
    monkeypatch.setattr(time, "time", lambda: next(ticks))


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def rewrite(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def captured_now(text, session, project=None):
    source = Source("codex", session, text, f"{session}/{text}")
    return Capture(text, "fact", project, Event(round(time.time(), 3), "stated", "codex", source))


class Story:
    """Random steps on the stores. A line is one memory through all its wordings; each wording is one odd word."""

    def __init__(self, seed, stores, sync):
        self.random, self.stores, self.sync = random.Random(seed), stores, sync
        self.words = (f"zq{''.join(letters)}" for letters in itertools.product("bcdfghkm", repeat=3))
        self.line_of = {}
        self.sessions = {}
        self.last_step = {}
        """By line, with the wording that it concerned."""
        self.revived = set()
        """Lines that were restored, after which more than one of their wordings may stand."""
        self.purged, self.prose, self.rule = set(), [], {}

    def play(self, steps):
        choices = [self.add, self.capture, self.replace, self.edit, self.edit, self.move, self.forget, self.delete]
        choices += [self.restore, self.purge, self.write_prose, self.sync, self.sync, self.sync]
        for _ in range(steps):
            self.random.choice(choices)(self.random.choice(self.stores))
        for _ in range(2):
            for store in self.random.sample(self.stores, len(self.stores)):
                self.sync(store)

    def add(self, store):
        word = self._new_line()
        store.write(word, via="cli", project=self.random.choice(PROJECTS), details=self.random.choice(["", word]))

    def capture(self, store):
        word = self._new_line()
        self.sessions[word] = f"session-{len(self.line_of)}"
        store.capture([captured_now(word, self.sessions[word], self.random.choice(PROJECTS))])

    def replace(self, store):
        project, text = self.random.choice(PROJECTS[:2]), self.random.choice(RIVALS)
        store.write(text, via="cli", project=project)
        self.rule[project] = text

    def edit(self, store):
        if memory := self._pick(store, "active"):
            word = next(self.words)
            self.line_of[word] = self.line_of[memory.text]
            rewrite(store.folder.index, f"] {memory.text} ", f"] {word} ")
            self._done(store, "shown", word)

    def move(self, store):
        if memory := self._pick(store, "active"):
            line = self._take_line(store, memory)
            project = self.random.choice([each for each in PROJECTS if each != memory.project])
            store.folder.index.write_text(f"{store.folder.index.read_text()}## {project or 'Global'}\n{line}")
            self.revived.add(self.line_of[memory.text])
            self.sessions.pop(memory.text, None)
            self._done(store, "shown", memory.text)

    def forget(self, store):
        if memory := self._pick(store, "active"):
            store.forget(memory.id, via="cli")
            self._done(store, "gone", memory.text)

    def delete(self, store):
        if memory := self._pick(store, "active"):
            self._take_line(store, memory)
            self._done(store, "gone", memory.text)

    def restore(self, store):
        if memory := self._pick(store, "archived"):
            store.restore(memory.id, via="cli")
            self.revived.add(self.line_of[memory.text])
            self._done(store, "restored", memory.text)

    def purge(self, store):
        if self.sessions:
            word = self.random.choice(sorted(self.sessions))
            store.purge({("session", self.sessions[word]): time.time()})
            self.purged.add(word)

    def write_prose(self, store):
        self.prose.append(f"A note on {next(self.words)}.\n")
        file = store.folder.path / self.random.choice(["MEMORY.md", "Lore/notes.md"])
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = file.read_text().splitlines(keepends=True) if file.exists() else []
        lines.insert(self.random.randint(0, len(lines)), self.prose[-1])
        file.write_text("".join(lines))

    def check(self):
        first, *others = (files_in(store.folder.path) for store in self.stores)
        assert all(files == first for files in others)
        everything = b"".join(first.values()).decode()
        assert not has_conflict_markers(everything)
        assert all(everything.count(line) == 1 for line in self.prose)
        memories = self.stores[0].memories()
        assert files_in(self.stores[0].folder.path) == first, "the merged Markdown and metadata disagree"
        standing = [memory for memory in memories if memory.standing == "active"]
        assert first.get("MEMORY.md", b"").count(b"<!--") == len(standing)
        assert {(each.project, each.text) for each in standing if each.text in RIVALS} == set(self.rule.items())
        shown, kept = {memory.text for memory in standing}, {memory.text for memory in memories}
        erased = {word for word in self.purged if word in self.sessions}
        assert not any(word in everything for word in erased)
        assert kept >= self.line_of.keys() - self.purged
        for line, (step, word) in self.last_step.items():
            wordings = {each for each in shown if self.line_of.get(each) == line}
            if word in self.purged:
                continue
            if line not in self.revived:
                assert wordings == ({word} if step == "shown" else set()), (step, word)
            elif step == "shown":
                assert word in wordings
            elif step == "restored":
                assert wordings

    def _new_line(self):
        word = next(self.words)
        self.line_of[word], self.last_step[word] = word, ("shown", word)
        return word

    def _pick(self, store, standing):
        memories = [each for each in store.memories() if each.standing == standing and each.text in self.line_of]
        # Few lines get most of the attention, so that machines often act on the same one.
        memories.sort(key=lambda memory: (self.line_of[memory.text], memory.text, memory.project or ""))
        return self.random.choice(memories[:3]) if memories else None

    def _take_line(self, store, memory):
        lines = store.folder.index.read_text().splitlines(keepends=True)
        (line,) = (line for line in lines if f"<!-- {memory.id} -->" in line)
        store.folder.index.write_text("".join(each for each in lines if each != line) or "# Memory\n")
        return line

    def _done(self, store, step, word):
        store.memories()
        self.last_step[self.line_of[word]] = step, word
