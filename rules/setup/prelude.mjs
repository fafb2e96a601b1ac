// Written by 'skilltrail setup'; 'skilltrail setup --undo' removes it.
// Tells you and the model, once a session, which skills cannot be loaded.
import { execFile } from "node:child_process";

const HOOK = "@HOOK@";

// Never rejects: whatever goes wrong, there is just nothing to tell.
function ask(input) {
  return new Promise((resolve) => {
    const limits = { timeout: 4000, killSignal: "SIGKILL" };
    const child = execFile(HOOK, ["@HARNESS@"], limits, (_, out) => resolve(out));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(input));
  })
    .then(JSON.parse)
    .then((answer) => ({
      user: answer.systemMessage,
      model: answer.hookSpecificOutput?.additionalContext,
    }))
    .catch(() => ({}));
}
