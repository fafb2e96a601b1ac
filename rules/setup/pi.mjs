export default function (pi) {
  let pending;

  pi.on("session_start", (event, ctx) => {
    const resumed = ["resume", "reload", "fork"].includes(event?.reason);
    pending = (async () => {
      const notice = await ask({
        cwd: ctx.cwd,
        session_id: ctx.sessionManager.getSessionId(),
        source: resumed ? "resume" : "startup",
        has_ui: ctx.hasUI,
      });
      try {
        if (notice.user) ctx.ui.notify(notice.user, "warning");
      } catch {
        // There is no screen, or the session has been replaced.
      }
      return notice.model;
    })().catch(() => undefined);
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (!["read", "bash"].includes(toolName)) return;
    const reason = await denial({ cwd: ctx.cwd, tool_name: toolName, tool_input: input });
    if (reason) return { block: true, reason };
  });

  pi.on("input", async ({ text }, ctx) => {
    const command_name = /^\/skill:(\S+)/.exec(text ?? "")?.[1];
    const reason = command_name && (await denial({ cwd: ctx.cwd, command_name }));
    if (!reason) return { action: "continue" };
    ctx.ui.notify(reason, "error");
    return { action: "handled" };
  });

  // The message is stored in the session, so the first prompt is enough.
  pi.on("before_agent_start", async () => {
    const answer = pending;
    pending = undefined;
    const content = await answer;
    if (content) return { message: { customType: "skilltrail", content, display: false } };
  });
}
