export const Skilltrail = async ({ client, directory }) => {
  const notices = new Map();

  async function toast(message) {
    try {
      await client.tui.showToast({ body: { message, variant: "warning" } });
    } catch {
      // There is no screen.
    }
  }

  async function start(session_id, source) {
    const notice = await ask({ cwd: directory, session_id, source });
    // A toast that is sent as the session opens vanishes unread.
    if (notice.user) setTimeout(toast, 1000, notice.user).unref?.();
    return notice.model;
  }

  return {
    event: async ({ event }) => {
      const session = event?.properties?.info;
      if (event?.type !== "session.created" || !session || notices.has(session.id)) return;
      // A subagent's session is no new start for the user.
      notices.set(session.id, session.parentID ? undefined : start(session.id, "startup"));
    },

    "tool.execute.before": async ({ tool }, { args }) => {
      if (!["skill", "read", "bash"].includes(tool)) return;
      const reason = await denial({ cwd: directory, tool_name: tool, tool_input: args });
      if (reason) throw new Error(reason);
    },

    // OpenCode builds the system prompt afresh for each request, so the one
    // answer of a session goes into each of them.
    "experimental.chat.system.transform": async (input, output) => {
      const id = input?.sessionID;
      if (!id) return;
      if (!notices.has(id)) notices.set(id, start(id, "resume"));
      const text = await notices.get(id);
      if (text) output?.system?.push(text);
    },
  };
};
