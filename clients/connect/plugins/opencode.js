/** OpenCode 1: recalled text is stored with the prompt, as a part that is marked as not typed. */
async function server({ directory }) {
  const subagents = new Set();
  const compacted = new Set();
  return {
    async event({ event }) {
      if (event.type === "session.created" && event.properties.info.parentID) subagents.add(event.properties.info.id);
      if (event.type === "session.compacted") compacted.add(event.properties.sessionID);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (subagents.has(sessionID) || !typed.length) return;
      const text = await recall("opencode", {
        session: sessionID,
        folder: directory,
        prompt: typed.map((part) => part.text).join("\n"),
        fresh: compacted.delete(sessionID),
      });
      // Parts are ordered by id, and this one has to come last.
      const id = `${parts.at(-1).id}~`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
  };
}

/** OpenCode 2: recalled text is added to each request of the turn, and never stored. */
async function setup(ctx) {
  const latest = new Map();
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const session = await ctx.session.get({ sessionID }).catch(() => undefined);
    if (!session || session.parentID) return;
    const folder = session.location.directory;
    const text = await recall("opencode", { session: sessionID, folder, prompt: prompt.text, fresh: true });
    latest.set(sessionID, { messageID, text });
  });
  await ctx.session.hook("context", ({ sessionID, messages }) => {
    const { messageID, text } = latest.get(sessionID) ?? {};
    // Beside the prompt rather than in the system text, where it would void the cache of the whole conversation.
    if (text) messages.find((message) => message.id === messageID)?.content.push({ type: "text", text });
  });
}

export default { id: "lored", server, setup };
