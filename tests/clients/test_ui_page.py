"""The review page in Chromium, on the real command."""

import re
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from lored.memory.ageing import DAY
from support.stores import NODE_20, NODE_22, active, archived, captured

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=20_000)

DEPLOYS, TABS, CACHE = "Deploys go out on Tuesdays", "Indent makefiles with tabs", "The cache lives in Redis"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;{0}$&"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, env={"HOME": str(tmp_path_factory.mktemp("home"))})


@pytest.fixture
def store(scratch, open_service):
    scratch.configure()
    return open_service().workspace.store


@pytest.fixture
def command(scratch, store):
    with scratch.spawn("ui", "--no-open", stdout=subprocess.PIPE, text=True) as process:
        process.link = re.search(r"http\S+", process.stdout.readline())[0]
        yield process
        process.terminate()


@pytest.fixture
def visit(browser, command):
    """Opens the link. A script error, an alert, a breach of the policy or a request elsewhere fails the test."""
    contexts, faults = [], []
    origin = re.match(r"http://[^/]+/", command.link)[0]

    def visit(view="", **options):
        contexts.append(browser.new_context(**{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(command.link + view)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def rows(page):
    return page.locator(".row > :first-child")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def act(page, key, notice):
    press(page, key)
    expect(page.get_by_role("status")).to_contain_text(notice)


def search(page, query):
    press(page, "/")
    page.keyboard.insert_text(query)
    press(page, "Enter")


def fill(store, *texts, **options):
    """They are listed in this order."""
    store.capture([captured(text, time.time() - 60 - age, **options) for age, text in enumerate(texts)])


def test_memories_are_narrowed_by_project_kind_and_search(store, visit):
    fill(store, DEPLOYS, project="one.example/acme/api", kind="decision")
    fill(store, CACHE, project="two.example/acme/api")
    fill(store, f"🙂🙂 {TABS}", "提交信息一律用英文", kind="constructor")
    page = visit()
    expect(rows(page)).to_have_count(4)

    page.get_by_role("radio", name="two.example/acme/api 1").check()
    expect(rows(page)).to_have_text([CACHE])
    press(page, "ArrowUp")
    expect(rows(page)).to_have_text([DEPLOYS])
    expect(page.get_by_role("radio", name="one.example")).to_be_focused()
    search(page, "redis")
    page.get_by_role("button", name="Clear the search and filters").click()
    page.get_by_role("radio", name="constructor 2").check()
    expect(rows(page)).to_have_count(2)

    for query, marked in (("tab", "tabs"), ("akefi", "akefi"), ("英文", "英文")):
        search(page, query)
        expect(page.locator("mark")).to_have_text([marked])
        expect(rows(page)).to_have_count(1)


def test_forgetting_is_undone_in_reverse_order_or_from_the_archive(store, visit):
    fill(store, DEPLOYS, TABS, CACHE)
    page = visit()
    expect(rows(page)).to_have_count(3)
    press(page, "j")
    page.keyboard.down("x")
    expect(page.get_by_role("status")).to_contain_text(TABS)
    page.keyboard.down("x")
    page.keyboard.up("x")
    press(page, "k")
    act(page, "x", DEPLOYS)
    assert active(store) == [CACHE]

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert archived(store) == [TABS]
    act(page, "u", TABS)
    expect(page.locator("h1")).to_have_text(TABS)
    act(page, "u", "Nothing to undo")

    act(page, "x", "Forgotten")
    page.get_by_role("radio", name="archived 1").check()
    expect(rows(page)).to_have_text([TABS])
    act(page, "r", "Restored")
    act(page, "u", "Nothing to undo")
    assert archived(store) == []


def test_an_edit_keeps_the_earlier_version_and_a_refused_one_keeps_the_typing(store, visit):
    fill(store, NODE_20)
    page = visit()
    expect(rows(page)).to_have_count(1)
    press(page, "e")
    page.get_by_label("Text").fill("x" * 2001)
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("the limit is 2,000")
    expect(page.get_by_label("Text")).to_have_value("x" * 2001)

    page.get_by_role("dialog").get_by_role("combobox").select_option("decision")
    page.get_by_label("Text").fill(NODE_22)
    act(page, "Enter", "Saved")
    assert [(m.text, m.kind, m.via) for m in store.memories() if not m.reason] == [(NODE_22, "decision", "ui")]
    page.locator(".card", has_text=NODE_20).get_by_role("button", name="Restore").click()
    expect(rows(page)).to_have_text([NODE_20])
    assert active(store) == [NODE_20]


def test_candidates_are_approved_or_rejected_and_an_undone_rejection_approves_nothing(store, visit):
    store.capture([captured(text, time.time(), "likely")._replace(score=1 / len(text)) for text in (DEPLOYS, CACHE)])
    page = visit("#review")
    expect(rows(page)).to_have_text([CACHE, DEPLOYS])
    expect(page.locator(".badge")).to_have_text("2")
    act(page, "x", "Rejected")
    act(page, "u", "Undone")
    assert {memory.standing for memory in store.memories()} == {"candidate"}
    act(page, "a", "Approved")
    act(page, "x", "Rejected")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    expect(page.locator(".badge")).to_be_hidden()
    assert (active(store), archived(store)) == ([CACHE], [DEPLOYS])


@pytest.mark.parametrize(("key", "kept"), [("o", [NODE_20]), ("n", [NODE_22]), ("b", [NODE_20, NODE_22])])
def test_a_conflict_is_settled_either_way_or_both(store, visit, key, kept):
    fill(store, NODE_20)
    store.write(NODE_22, via="mcp", by_agent=True)
    page = visit("#review")
    expect(page.locator(".side > .card .text")).to_have_text([NODE_20, NODE_22])
    act(page, key, "Kept")
    assert (active(store), store.conflicts()) == (kept, [])


def test_looking_at_a_dormant_memory_leaves_it_dormant_and_confirming_wakes_it(store, visit, monkeypatch):
    then = time.time() - 100 * DAY
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: then)
        fill(store, DEPLOYS)
    page = visit()
    expect(page.get_by_text("not stored on this machine")).to_be_visible()
    page.get_by_role("radio", name="dormant 1").check()
    expect(page.get_by_role("listbox")).to_have_attribute("aria-busy", "false")
    expect(rows(page)).to_have_text([DEPLOYS])
    act(page, "a", "Confirmed")
    expect(rows(page)).to_have_count(0)
    assert store.memories()[0].adopted == 1


def test_a_memory_leads_to_its_conversation_and_history_is_searched_through_the_daemon(scratch, visit):
    turns = ["Remember: always run the linter before a commit.", *(f"Step {number} is done." for number in range(9))]
    for number, text in enumerate(turns):
        scratch.say(text, "assistant" if number else "user")
    scratch.say(
        "🙂 filler " * 300 + "The linter is slow here." + " filler" * 300 + " The end.", "assistant", "s2", "loom"
    )
    scratch.say("Which linter did we pick?", session="s3", project="loom", at=time.time() - 10 * DAY)
    scratch.run("backfill")
    with scratch.daemon():
        page = visit()
        expect(page.locator(".details .message .text")).to_have_text(turns[:1])
        press(page, "c")
        expect(page.locator("dialog .text")).to_have_text(turns[:6])
        press(page, "x", "m")
        expect(page.locator("dialog .text")).to_have_text(turns)

        press(page, "Escape", "3")
        expect(page.get_by_text("Search what was said")).to_be_visible()
        search(page, "linter")
        expect(page.locator(".row mark")).to_have_text(["linter"] * 3)
        page.get_by_label("Any project").select_option(label="src/loom")
        expect(rows(page)).to_have_count(2)
        page.get_by_label("Any time").select_option("7")
        expect(rows(page)).to_have_count(1)
        expect(page.locator(".details mark")).to_be_in_viewport()
        expect(page.locator(".details")).not_to_contain_text("The end.")
        page.get_by_role("button", name="Show all").click()
        expect(page.locator(".details")).to_contain_text("The end.")
        page.get_by_label("Anyone").select_option("user")
        expect(page.get_by_text("No messages match")).to_be_visible()

        page.get_by_role("link", name="Status").click()
        expect(page.locator("h1")).to_have_text("The daemon is running")
        expect(page.locator("td")).to_contain_text(["claude_code", "healthy", "3", "12"])
        bars = [bar.get_attribute("aria-label") for bar in page.get_by_role("img").all()]
        assert (len(bars), sum(int(bar.rpartition(" ")[2]) for bar in bars)) == (30, 12)
    assert "linter" in scratch.markdown()


def test_markup_in_logs_and_memories_is_shown_as_text(scratch, store, visit):
    scratch.say(f"The banner reads {MARKUP}", "assistant", project="<img src=x>")
    scratch.run("backfill")
    store.write(f"The banner reads {MARKUP}", via="<img src=y>", project="<img src=z>", details=MARKUP)
    page = visit()

    def shows_it(*selectors):
        for selector in selectors:
            expect(page.locator(selector)).to_contain_text(MARKUP)
        expect(page.locator("body img, body script")).to_have_count(0)

    shows_it(".row", "h1", ".details .card")
    expect(page.get_by_role("radio", name="<img src=z>")).to_be_attached()
    press(page, "e")
    expect(page.get_by_label("Text")).to_have_value(f"The banner reads {MARKUP}")
    press(page, "Escape", "x")
    shows_it("#notice")
    press(page, "3")
    expect(page.get_by_role("option", name="src/<img src=x>")).to_be_attached()
    search(page, f"banner {MARKUP}")
    shows_it(".row", ".message")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")


def test_a_long_list_holds_few_rows_and_keeps_its_place_after_a_change(store, visit):
    store.capture([captured(f"Rule {n}", 1e9 - n, project=f"project-{n % 50}-{n // 50}") for n in range(301)])
    page = visit()
    expect(page.locator(".total")).to_have_text("301")
    press(page, "End")
    expect(page.locator("h1")).to_have_text("Rule 300")
    act(page, "x", "Rule 300")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Rule 299")
    expect(page.get_by_role("option", selected=True)).to_be_in_viewport()
    page.get_by_role("listbox").evaluate("list => list.scrollTop = list.scrollHeight / 2")
    expect(page.get_by_role("option", name="Rule 152")).to_be_in_viewport()
    assert rows(page).count() < 40
    press(page, "Home", "ArrowDown")
    expect(page.locator("h1")).to_have_text("Rule 1")


def test_language_and_theme_follow_the_browser_until_they_are_switched(visit):
    page = visit(locale="zh-CN", color_scheme="dark")
    expect(page.get_by_text("还没有记忆")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    press(page, "?")
    expect(page.get_by_role("dialog", name="键盘快捷键")).to_be_visible()
    press(page, "Escape", "l", "t")
    page.reload(wait_until="commit")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_a_narrow_window_shows_one_pane_at_a_time(store, visit):
    fill(store, DEPLOYS, "w" * 280)
    page = visit(viewport={"width": 360, "height": 640})
    rows(page).last.click()
    expect(page.get_by_role("listbox")).to_be_hidden()
    assert page.locator(".details").evaluate("pane => pane.scrollWidth") <= 360
    page.get_by_role("button", name="Back").click()
    expect(page.get_by_role("link", name="Status")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Filters", exact=True).click()
    page.get_by_role("radio", name="archived").check()
    page.get_by_role("button", name="Filters", exact=True).click()
    expect(page.get_by_role("radio", name="archived")).to_be_hidden()
    expect(page.get_by_text("No memories match")).to_be_visible()


def test_the_token_leaves_the_address_and_only_its_own_tab_can_reload(store, visit, command):
    page = visit("#status")
    expect(page.locator("h1")).to_have_text("The daemon is not running")
    assert re.fullmatch(r"http://127.0.0.1:\d+/#status", page.url)
    assert page.context.cookies() == []
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_text("Open the link that lored ui printed")).to_be_visible()
    page.reload(wait_until="commit")
    expect(page.locator("h1")).to_have_text("The daemon is not running")


def test_failures_say_why_and_so_does_a_stopped_command(scratch, store, visit, command):
    fill(store, DEPLOYS)
    scratch.configure(ingest="enabeld = true")
    page = visit()
    expect(page.locator(".placeholder")).to_contain_text("enabeld")
    scratch.configure()
    page.get_by_role("button", name="Try again").click()
    expect(rows(page)).to_have_text([DEPLOYS])

    fill(store, TABS)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(rows(page)).to_have_text([TABS, DEPLOYS])
    expect(page.locator("h1")).to_have_text(DEPLOYS)

    command.terminate()
    expect(page.locator("#stopped")).to_contain_text("The command has stopped.")
    act(page, "x", "The command has stopped.")
    assert archived(store) == []
