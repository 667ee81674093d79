// Written by `l-log init`, which also renews it. It hands OpenCode's events to `l-log hook`.
import { execFile } from "node:child_process"

const LOG = []
const TOOLS = ["edit", "write", "apply_patch", "bash"]

export const LLog = async ({ directory }) => {
  const started = new Set()

  // Empty if l-log is missing, slow or has nothing to say.
  const ask = (moment, session, fields) =>
    new Promise((resolve) => {
      const command = ["hook", moment, ...LOG, "--agent", "opencode"]
      const child = execFile("l-log", command, { cwd: directory, timeout: 30000 }, (_, out) => resolve(out))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ session_id: session, cwd: directory, ...fields }))
    })
      .then((out) => JSON.parse(out).hookSpecificOutput.additionalContext)
      .catch(() => "")

  return {
    event: async ({ event }) => {
      if (event.type !== "session.compacted") return
      started.delete(event.properties.sessionID)
      await ask("compact", event.properties.sessionID)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const model = message.model?.modelID
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text)
      const notes = []
      if (!started.has(sessionID)) {
        started.add(sessionID)
        // To l-log, resuming a conversation that it has not seen is the same as starting one.
        notes.push(await ask("session-start", sessionID, { model, source: "resume" }))
      }
      notes.push(await ask("prompt", sessionID, { model, prompt: prompt.join("\n") }))
      const text = notes.filter(Boolean).join("\n")
      const id = `${parts.at(-1)?.id ?? "prt_"}l`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const exitCode = result?.metadata?.exit
      if (!TOOLS.includes(tool) || exitCode === 0 || typeof result?.output !== "string") return
      const tool_response = { output: result.output, exitCode }
      const text = await ask("tool", sessionID, { tool_name: tool, tool_input: args, tool_response })
      if (text) result.output += `\n\n${text}`
    },
  }
}
