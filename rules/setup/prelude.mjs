// Written by 'skilltrail setup'; 'skilltrail setup --undo' removes it.
// Tells you and the model, once a session, which skills cannot be loaded.
// With the gate, it also denies loading a skill that holds revoked content.
import { execFile } from "node:child_process";

const HOOK = "@HOOK@";
const GATE = "@GATE@";

// Never rejects: whatever goes wrong, there is just no answer.
function run(flags, input) {
  return new Promise((resolve) => {
    const limits = { timeout: 4000, killSignal: "SIGKILL" };
    const child = execFile(HOOK, ["@HARNESS@", ...flags], limits, (_, out) => resolve(out));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(input));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

async function ask(input) {
  const answer = await run([], input);
  return { user: answer.systemMessage, model: answer.hookSpecificOutput?.additionalContext };
}

// Why this must not go ahead, if it must not.
async function denial(input) {
  return GATE ? (await run(["--gate"], input)).reason : undefined;
}
