// Nobody reads these sessions, so they must not use up a notice.
const UNATTENDED = /:(internal-session-effects|subagent|cron):/;
const HINT =
  "skilltrail has a notice. Suggest that the user run 'skilltrail reach' and 'skilltrail status'.";

export default {
  id: "skilltrail",
  name: "skilltrail",
  register(api) {
    const sessions = new Map();
    const workspaces = new Map();

    async function start(ctx, source) {
      const notice = await ask({
        cwd: ctx.workspaceDir,
        session_id: ctx.sessionId,
        source,
        program: process.title,
      });
      if (!notice.user) return undefined;
      api.logger?.warn?.(notice.user);
      return notice.model ?? HINT;
    }

    // The prompt is built afresh for each turn, so the one answer of a session
    // goes into each of them.
    api.on("before_prompt_build", async (event, ctx) => {
      if (ctx.workspaceDir) workspaces.set(ctx.agentId, ctx.workspaceDir);
      if ((ctx.trigger ?? "user") !== "user" || UNATTENDED.test(ctx.sessionKey)) return;
      let session = sessions.get(ctx.sessionKey);
      if (!session || session.id !== ctx.sessionId) {
        const resumed = event.messages?.some((message) => message?.role === "assistant");
        session = { id: ctx.sessionId, text: start(ctx, resumed ? "resume" : "startup") };
        sessions.set(ctx.sessionKey, session);
      }
      const text = await session.text;
      if (text) return { appendSystemContext: text };
    });

    api.on("before_tool_call", async ({ toolName, params }, ctx) => {
      if (!["read", "exec"].includes(toolName)) return;
      const workspace = workspaces.get(ctx?.agentId) ?? ".";
      const dir = String(params?.workdir ?? ".");
      const cwd = /^[/~]/.test(dir) ? dir : `${workspace}/${dir}`;
      const blockReason = await denial({ cwd, tool_name: toolName, tool_input: params });
      if (blockReason) return { block: true, blockReason };
    });
  },
};
