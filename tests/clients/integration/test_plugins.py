"""The JavaScript plugins, loaded by Node into the least of a host, against the real hook and MCP server."""

import json
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="the plugins need Node")

RULE = "Always use pnpm to install dependencies, never npm."
PRELUDE = """
import plugin from "./plugin.mjs";
const prompt = "Install the dependencies with npm or pnpm", cwd = process.cwd(), on = {};
const report = (value) => console.log(JSON.stringify(value ?? null));
"""
PI = """
const tools = {}, commands = {};
plugin({
  on: (name, handler) => (on[name] ??= []).push(handler),
  registerTool: (tool) => (tools[tool.name] = tool),
  registerCommand: (name, command) => (commands[name] = command),
});
const ctx = { cwd, ui: { notify: report }, sessionManager: { getSessionId: () => "s1", getBranch: () => [] } };
const emit = (name, event) => Promise.all(on[name].map((handler) => handler(event, ctx)));
"""
PROMPTS = {
    "pi": (
        ".pi/agent/extensions/lored.js",
        PI + 'report((await emit("before_agent_start", { prompt })).at(-1)?.message.content);',
    ),
    "opencode": (
        ".config/opencode/plugin/lored.js",
        """const parts = [{ id: "prt_1", type: "text", text: prompt }];
        await (await plugin.server({ directory: cwd }))["chat.message"]({ sessionID: "s1" }, { message: {}, parts });
        report(parts.find((part) => part.synthetic)?.text);""",
    ),
    "openclaw": (
        ".openclaw/extensions/lored/index.js",
        """plugin.register({ on: (name, handler) => (on[name] = handler) });
        report((await on.before_prompt_build({ prompt }, { sessionId: "s1", workspaceDir: cwd }))?.prependContext);""",
    ),
}


def host(scratch, harness, script):
    shutil.copy(scratch.root / PROMPTS[harness][0], scratch.root / "plugin.mjs")
    (scratch.root / "host.mjs").write_text(PRELUDE + script)
    output = subprocess.check_output(["node", scratch.root / "host.mjs"], cwd=scratch.project(), timeout=60)
    return list(map(json.loads, output.splitlines()))


def test_each_plugin_adds_the_projects_memory_to_a_prompt(scratch, cli, open_service):
    scratch.configure()
    open_service().memories.write(RULE, str(scratch.project()), "cli", "decision")
    with scratch.daemon():
        for harness, (_, script) in PROMPTS.items():
            cli("connect", harness, "--private")
            assert RULE in host(scratch, harness, script)[0]


@pytest.mark.parametrize("harness", PROMPTS)
def test_a_turn_goes_on_after_lored_was_uninstalled(scratch, cli, install_programs, harness):
    folder = install_programs("gone")
    cli("connect", harness, "--private")
    shutil.rmtree(folder)
    assert host(scratch, harness, PROMPTS[harness][1]) == [None]


def test_pi_gets_the_tools_and_the_mem_command(scratch, cli):
    cli("connect", "pi")
    script = f"""{PI}
    await emit("session_start");
    while (!tools.memory_write) await new Promise((resolve) => setTimeout(resolve, 20));
    report(Object.keys(tools).length);
    report((await tools.memory_write.execute("1", {{ text: "{RULE}" }}, null, null, ctx)).details.action);
    await commands.mem.handler("search --pnpm", ctx);
    await emit("session_shutdown");"""
    tools, action, found = host(scratch, "pi", script)
    assert (tools, action) == (8, "added")
    assert RULE in found
