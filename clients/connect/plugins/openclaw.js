const UNATTENDED_TRIGGERS = ["cron", "heartbeat", "memory"];
const UNATTENDED_SESSION = /(^|:)(cron|subagent|hook):/;

export default {
  id: "lored",
  register(api) {
    api.on("before_prompt_build", async (event, ctx) => {
      if (UNATTENDED_TRIGGERS.includes(ctx.trigger) || UNATTENDED_SESSION.test(ctx.sessionKey ?? "")) return;
      const context = await recall("openclaw", {
        session: ctx.sessionId ?? ctx.sessionKey,
        folder: ctx.workspaceDir,
        prompt: event.currentUserMessage ?? event.prompt,
        // OpenClaw does not store what we add, so the next turn has never seen it.
        fresh: true,
      });
      return context ? { prependContext: context } : undefined;
    });
  },
};
