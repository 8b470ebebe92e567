import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const MESSAGE_TYPE = "lored-memory";
const TOOLS_WAIT_MS = 3000;
const REQUEST_TIMEOUT_MS = 60_000;
const COMMANDS = ["status", "search", "history", "list", "remember", "show", "adopt", "forget", "restore", "prune"];

/** A `lored mcp` process, which is the one source of the tools' names, descriptions and schemas. */
class Server {
  #waiting = new Map();
  #lastId = 0;
  #child;
  #ready;
  running = true;

  constructor(folder) {
    this.#child = spawn(LORED.program, ["mcp"], { cwd: folder, env: environment(), stdio: ["pipe", "pipe", "ignore"] });
    this.#child.on("error", () => this.stop()).on("close", () => this.stop());
    this.#child.stdin.on("error", () => this.stop());
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#receive(line));
    this.#ready = this.#ask("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "pi", version: "1" },
    }).then(() => this.#send({ method: "notifications/initialized" }));
  }

  async request(method, params) {
    await this.#ready;
    return this.#ask(method, params);
  }

  stop() {
    this.running = false;
    this.#child.kill();
    for (const settle of this.#waiting.values()) settle({ error: { message: "lored is not answering; run `lored doctor`" } });
  }

  #ask(method, params) {
    const id = ++this.#lastId;
    const timer = setTimeout(() => this.stop(), REQUEST_TIMEOUT_MS).unref();
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        error ? reject(new Error(error.message)) : resolve(result);
      });
      this.#send({ id, method, params });
    });
  }

  #send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #receive(line) {
    try {
      const reply = JSON.parse(line);
      if (!reply.method) this.#waiting.get(reply.id)?.(reply);
    } catch {
      this.stop();
    }
  }
}

function addTools(pi) {
  let server;
  let registered;
  const request = (ctx, method, params) => {
    if (!server?.running) server = new Server(ctx.cwd);
    return server.request(method, params);
  };
  const register = ({ name, title, description, inputSchema }) =>
    pi.registerTool({
      name,
      label: title ?? name,
      description,
      parameters: inputSchema,
      async execute(_callId, params, _signal, _onUpdate, ctx) {
        const result = await request(ctx, "tools/call", { name, arguments: params });
        if (result.isError) throw new Error(result.content.map((block) => block.text).join("\n"));
        return { content: result.content, details: result.structuredContent };
      },
    });

  pi.on("session_start", (_event, ctx) => {
    const listed = request(ctx, "tools/list", {}).then(({ tools }) => tools.forEach(register));
    registered = Promise.race([listed.catch(() => {}), sleep(TOOLS_WAIT_MS, undefined, { ref: false })]);
  });
  // Only a prompt sent in the session's first moments waits, so that it has the tools too.
  pi.on("before_agent_start", async () => void (await registered));
  pi.on("session_shutdown", () => server?.stop());
}

/** Compaction and /tree drop earlier messages from what the model sees, ours among them. */
function hasRecalled(ctx) {
  const last = ctx.sessionManager
    .getBranch()
    .findLast((entry) => entry.type === "compaction" || entry.customType === MESSAGE_TYPE);
  return last?.customType === MESSAGE_TYPE;
}

function addRecall(pi) {
  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    if (!prompt) return;
    const session = ctx.sessionManager.getSessionId();
    const content = await recall("pi", { session, folder: ctx.cwd, prompt, fresh: !hasRecalled(ctx) });
    return content ? { message: { customType: MESSAGE_TYPE, content, display: false } } : undefined;
  });
}

function addCommand(pi) {
  const usage = `/mem ${COMMANDS.join(" | ")}`;
  pi.registerCommand("mem", {
    description: `lored's memory: ${usage}`,
    async handler(line, ctx) {
      const [, command, text] = (line.trim() || "status").match(/^(\S+)\s*(.*)$/s);
      if (!COMMANDS.includes(command)) return ctx.ui.notify(`Usage: ${usage}`, "warning");
      const options = { cwd: ctx.cwd, env: environment(), timeout: REQUEST_TIMEOUT_MS };
      const words = [...(command === "history" ? ["search", "--history"] : [command]), ...(text ? ["--", text] : [])];
      const [output, level] = await new Promise((resolve) =>
        execFile(LORED.program, words, options, (error, stdout, stderr) =>
          resolve(error ? [stderr || error.message, "error"] : [stdout || stderr, "info"]),
        ),
      );
      ctx.ui.notify(output.trim(), level);
    },
  });
}

export default function (pi) {
  addTools(pi);
  addRecall(pi);
  addCommand(pi);
}
