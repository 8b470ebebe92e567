import { execFile } from "node:child_process";

const HOOK_TIMEOUT_MS = 2000;
const environment = () => ({ ...process.env, ...LORED.env });

/** What lored recalls for a prompt. Whatever goes wrong, the answer is "" and the turn goes on. */
function recall(harness, { session, folder, prompt, fresh }) {
  return new Promise((resolve, reject) => {
    const options = { env: environment(), timeout: HOOK_TIMEOUT_MS, killSignal: "SIGKILL" };
    const hook = execFile(LORED.hook, [harness], options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    hook.stdin.on("error", reject);
    hook.stdin.end(
      JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: session, cwd: folder, prompt, fresh_context: fresh }),
    );
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "");
}
