"""Whatever is done to a store, in whatever order, its promises hold."""

import tempfile
import time
from itertools import combinations
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lored.memory import Store
from lored.memory.folder import encode_meta
from lored.memory.markdown import Document
from lored.memory.updates import canonical
from support.stores import NODE_20, NODE_22, NODE_24, captured

TEXTS = st.sampled_from(
    [NODE_20, NODE_22, NODE_24, f"{NODE_20.lower()}.", "This project targets Node 22", "Indent Makefiles with tabs"]
)
PROJECTS = st.sampled_from([None, "kiln", "forge"])
SESSIONS = st.sampled_from(["s1", "s2", "s3"])
PICK = st.integers(0, 11)


def summary(store):
    return {m.id: (m.text, m.project, m.standing, m.reason, m.adopted, m.sources) for m in store.memories()}


def active_ids(store):
    return {memory.id for memory in store.memories() if memory.standing == "active"}


class AnySequence(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = self.open()
        self.captures, self.saved_files = [], []

    def teardown(self):
        self.folder.cleanup()

    def open(self):
        return Store(Path(self.folder.name, "memory"), Path(self.folder.name, "state"))

    def pick(self, number):
        memories = sorted(self.store.memories(), key=lambda memory: (memory.text, memory.id))
        return memories[number % len(memories)]

    def lines(self):
        return self.store.folder.read_text(self.store.folder.index).splitlines(keepends=True) or ["# Notes\n"]

    def save(self, lines):
        self.store.folder.path.mkdir(exist_ok=True)
        self.store.folder.index.write_text("".join(lines))

    has_memories = precondition(lambda self: self.store.memories())

    @rule(text=TEXTS, project=PROJECTS, by_agent=st.booleans())
    def write(self, text, project, by_agent):
        owners = {m.id for m in self.store.memories() if m.standing == "active" and not m.by_agent}
        outcome = self.store.write(text, via="mcp:a" if by_agent else "cli", project=project, by_agent=by_agent)
        assert outcome.memory.standing == ("held" if outcome.action == "held" else "active")
        if by_agent:
            assert all(self.store.get(id).standing == "active" for id in owners)

    @rule(text=TEXTS, project=PROJECTS, session=SESSIONS, day=PICK, act=st.sampled_from(["stated", "likely"]))
    def capture(self, text, project, session, day, act):
        shelved = [
            m.id for m in self.store.memories() if m.reason in ("forgotten", "deleted") and len(m.statements) == 1
        ]
        self.captures.append(captured(text, 100 * day + len(self.captures), act, session, project))
        self.store.capture(self.captures[-1:])
        for memory in map(self.store.get, shelved):
            assert memory.standing == "archived" or len(memory.statements) > 1

    @rule()
    def reprocess(self):
        before = summary(self.store)
        self.store.recapture(self.captures, {each.event.source.key for each in self.captures})
        assert summary(self.store) == before

    @has_memories
    @rule(number=PICK)
    def forget(self, number):
        assert self.store.forget(self.pick(number).id, via="cli").reason not in (None, "replaced")

    @has_memories
    @rule(number=PICK)
    def restore_or_adopt(self, number):
        memory = self.pick(number)
        act = self.store.restore if memory.standing == "archived" else self.store.adopt
        assert act(memory.id, via="cli").memory.standing == "active"

    @has_memories
    @rule(number=PICK, text=TEXTS)
    def edit(self, number, text):
        assert self.store.edit(self.pick(number).id, text, via="ui").standing == "active"

    @precondition(lambda self: self.store.conflicts())
    @rule(both=st.booleans(), newer=st.booleans())
    def settle(self, both, newer):
        pair = self.store.conflicts()[0]
        keep, other = pair[newer].id, pair[not newer].id
        self.store.settle(keep, other, both=both, via="cli")
        assert self.store.get(keep).standing == "active"
        assert (self.store.get(other).standing == "active") == both

    @rule(text=TEXTS, at=PICK)
    def type_a_line(self, text, at):
        lines = self.lines()
        lines.insert(at, f"- [fact] {text}\n")
        self.save(lines)

    @rule(number=PICK, to=st.none() | PICK, keep=st.booleans())
    def delete_move_or_copy_a_line(self, number, to, keep):
        lines = self.lines()
        if entries := [line for line in lines if line.startswith("- ")]:
            line = entries[number % len(entries)]
            if not keep:
                lines.remove(line)
            if to is not None:
                lines.insert(to, line)
            self.save(lines)

    @rule()
    def open_in_an_editor(self):
        self.saved_files.append(self.lines())

    @precondition(lambda self: self.saved_files)
    @rule()
    def save_from_the_stale_editor(self):
        self.save(self.saved_files.pop())

    @rule(session=SESSIONS)
    def purge(self, session):
        self.store.purge({("session", session): time.time()})
        assert all(source.session != session for memory in self.store.memories() for source in memory.sources)

    @rule()
    def rename(self):
        before = {m.id: m.standing for m in self.store.memories() if m.project == "kiln"}
        is_merge = any(memory.project == "forge" for memory in self.store.memories())
        self.store.rename_project("kiln", "forge", keep_old=False)
        self.captures = [each._replace(project="forge") if each.project == "kiln" else each for each in self.captures]
        assert is_merge or before == {m.id: m.standing for m in self.store.memories() if m.project == "forge"}

    @invariant()
    def a_reopened_store_is_the_same_and_changes_no_file(self):
        live = summary(self.store)
        files = {file: file.read_bytes() for file in self.store.folder.path.glob("*")}
        assert summary(self.open()) == live
        if self.store.folder.meta.exists():
            statements = (each for memory in self.store.memories() for each in memory.statements)
            assert self.store.folder.meta.read_bytes() == encode_meta(statements)
        assert {file: file.read_bytes() for file in self.store.folder.path.glob("*")} == files

    @invariant()
    def the_file_lists_exactly_the_active_memories(self):
        ids = {(canonical(each.text), m.project): m.id for m in self.store.memories() for each in m.statements}
        listed = {ids[canonical(entry.text), entry.heading] for entry in Document("".join(self.lines())).entries()}
        assert listed == active_ids(self.store)

    @invariant()
    def active_memories_that_conflict_are_left_to_a_person(self):
        listed = {frozenset(memory.id for memory in pair) for pair in self.store.conflicts()}
        for one, other in combinations((m for m in self.store.memories() if m.standing == "active"), 2):
            ids = {statement.id for statement in other.statements}
            if any(ids & set(each.conflict) for each in one.statements):
                assert {one.id, other.id} in listed or any(ids & set(each.apart) for each in one.statements)


TestAnySequence = AnySequence.TestCase
TestAnySequence.settings = settings(max_examples=40, stateful_step_count=25)
