import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory.search.memories import MemoryIndex, Note


def note(id, text, project=None, candidate=False, details=""):
    return Note(id, text, project, candidate, details)


def index_of(*notes):
    index = MemoryIndex()
    index.update(notes, [])
    return index


def ids(hits):
    return [id for id, _ in hits]


NOTES = [
    note("pnpm", "Use pnpm, never npm."),
    note("rollback", "数据库迁移必须可以回滚。"),
    note("draft", "Open a pull request only when the list of changes is final."),
    note("invoice", "Invoices are sent from a queue, in after_refund."),
]


@pytest.fixture(scope="module", params=[0, 5000], ids=["small store", "large store"])
def store(request):
    filler = (note(f"f{n}", f"Service s{n} uses the list in file f{n} for orchard") for n in range(request.param))
    return index_of(*NOTES, *filler)


@pytest.mark.parametrize(
    ("prompt", "id"),
    [
        ("npm install lodash", "pnpm"),
        ("给用户表写个迁移", "rollback"),
        ("write a database migration", "rollback"),
        ("make a PR", "draft"),
        ("the invoicing is late", "invoice"),
        ("some pasted line\n" * 10_000 + "does pnpm replace npm", "pnpm"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_prompt_about_a_note_recalls_it(store, prompt, id):
    assert ids(store.recall(prompt, None)) == [id]


@pytest.mark.parametrize(
    "prompt",
    ["", "yes", "never use that", "reverse the list", "open the file", "这个必须可以用", "about orchard", "refund it"],
)
def test_a_prompt_that_shares_only_weak_words_recalls_nothing(store, prompt):
    assert store.recall(prompt, None) == []


@pytest.mark.parametrize(
    ("aside", "request_"),
    [
        ("what is a pnpm store?", "what is our pnpm store?"),
        ("who invented pnpm", "who broke the pnpm setup"),
        ("pnpm 和 deno 有什么区别", "pnpm 又装不上了"),
        ("shorten this line about invoices", "shorten the invoices"),
    ],
)
def test_a_general_question_or_a_small_edit_needs_more_than_one_shared_name(store, aside, request_):
    assert store.recall(aside, None) == []
    assert len(store.recall(request_, None)) == 1


def test_a_rival_tool_recalls_the_choice_but_is_no_search_hit(store):
    assert ids(store.recall("yarn add lodash", None)) == ["pnpm"]
    assert store.search("yarn", None, 5) == []


def test_a_whole_identifier_counts_though_its_parts_are_everyday_words():
    index = index_of(note("n", "Slow on CI: test_read_line"))
    assert ids(index.recall("test_read_line hangs", None)) == ["n"]
    assert index.recall("read the next line", None) == []


def test_a_word_counts_for_more_in_the_note_that_opens_with_it():
    index = index_of(note("about", "Kafka runs on Nomad"), note("passing", "Ansible sets up Nomad, Consul and Kafka"))
    assert ids(index.recall("restart kafka", None)) == ["about"]


def test_a_question_about_our_own_ways_needs_less():
    index = index_of(note("node", "The project targets Node 22"))
    assert ids(index.recall("what node version do we use?", None)) == ["node"]
    assert ids(index.recall("remove the node from the tree", None)) == []


def test_a_runner_up_must_bear_on_another_part_of_the_prompt():
    index = index_of(
        note("best", "Kafka broker retention quota is a week"),
        note("echo", "Kafka broker upgrades wait for Monday"),
        note("other", "Grafana alerts are read-only"),
    )
    assert ids(index.recall("raise kafka broker retention quota, then fix grafana alerts", None)) == ["best", "other"]


def test_recall_keeps_to_global_notes_and_those_of_the_project():
    index = index_of(*(note(name or "global", "Kafka retention is a week", name) for name in (None, "a", "b")))
    assert set(ids(index.recall("kafka retention", "a"))) == {"global", "a"}
    assert ids(index.recall("kafka retention", None)) == ["global"]
    assert ids(index.search("kafka", ["b"], 5)) == ["b"]
    assert len(index.search("kafka", None, 5)) == 3


def test_a_candidate_is_searchable_but_recalled_only_on_a_strong_match():
    index = index_of(note("c", "Kafka retention is a week", candidate=True))
    assert ids(index.search("kafka", None, 5)) == ["c"]
    assert index.recall("kafka", None) == []
    assert ids(index.recall("kafka retention", None)) == ["c"]


def test_a_candidate_does_not_push_out_a_memory():
    index = index_of(note("c", "Kafka retention in Grafana", candidate=True), note("m", "Grafana is read-only"))
    assert ids(index.recall("kafka retention in grafana", None)) == ["c", "m"]


def test_details_are_searched_below_the_text_and_never_recalled():
    index = index_of(note("in details", "Queues", details="we run Kafka"), note("in text", "Kafka"))
    assert ids(index.search("kafka", None, 5)) == ["in text", "in details"]
    assert ids(index.recall("kafka", None)) == ["in text"]


@pytest.mark.parametrize(
    ("query", "id"), [("库", "rollback"), ("rollback", "rollback"), ("afterRefund", "invoice"), ("never", "pnpm")]
)
def test_search_finds_characters_translations_identifiers_and_grammar(store, query, id):
    assert ids(store.search(query, None, 1)) == [id]


texts = st.lists(
    st.sampled_from(["kafka", "redis", "pull request", "数据库", "getUser", "\ud800"]) | st.text(max_size=4)
)
texts = texts.map(" ".join)
names = st.sampled_from("abcd")
notes = st.builds(note, names, texts, st.sampled_from([None, "p"]), st.booleans(), texts)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.lists(notes, max_size=3), st.lists(names, max_size=2)), max_size=5), texts)
def test_any_updates_give_the_same_answers_as_a_fresh_index(updates, query):
    index, current = MemoryIndex(), {}
    for changed, removed in updates:
        index.update(changed, removed)
        current = {id: one for id, one in current.items() if id not in removed} | {one.id: one for one in changed}
    fresh = index_of(*current.values())
    assert index.search(query, None, 9) == fresh.search(query, None, 9)
    assert index.recall(query, "p") == fresh.recall(query, "p")
