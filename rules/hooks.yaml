---
# Where 'skilltrail setup' adds the hook, for each harness.
#
#   folder    the harness is in use if this exists
#   file      what to edit or write, below that folder
#   kind      json:   hooks.EVENT gets {hooks: [{type: command, command: ...}]}
#             yaml:   hooks.EVENT gets {command: ...}
#             plugin: the whole file is ours, from a template in rules/setup/
#   needs     what the user must still do
claude-code:
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}
  file: settings.json
  kind: json
  event: SessionStart
codex:
  folder: ${CODEX_HOME:-~/.codex}
  file: hooks.json
  kind: json
  event: SessionStart
  needs: >-
    start codex and trust the hook when it asks; until then 'codex exec' skips
    it in silence
gemini:
  folder: ${GEMINI_CLI_HOME:-~}/.gemini
  file: settings.json
  kind: json
  event: SessionStart
hermes:
  folder: ${HERMES_HOME:-~/.hermes}
  file: config.yaml
  kind: yaml
  # Hermes ignores what a hook on on_session_start prints.
  event: pre_llm_call
  needs: >-
    start hermes in a terminal and trust the hook when it asks, or run it once
    with --accept-hooks
opencode:
  folder: ${XDG_CONFIG_HOME:-~/.config}/opencode
  file: plugins/skilltrail.js
  kind: plugin
  template: opencode.mjs
pi:
  folder: ${PI_CODING_AGENT_DIR:-~/.pi/agent}
  file: extensions/skilltrail.ts
  kind: plugin
  template: pi.mjs
