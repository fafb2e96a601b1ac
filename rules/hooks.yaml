---
# Where 'skilltrail setup' adds the hook, for each harness.
#
#   folder    the harness is in use if this exists
#   file      what to edit or write, below that folder
#   kind      json:   hooks.EVENT gets {hooks: [{type: command, command: ...}]}
#             yaml:   hooks.EVENT gets {command: ...}
#             plugin: the whole file is ours, from a template in rules/setup/
#   gate      for 'setup --gate': more events, each with a matcher of tools
#   ungated   the ways to a refused skill that the gate cannot close
#   needs     what the user must still do
#
# For 'skilltrail doctor', by dotted keys in the profile's settings files:
#
#   disabled_by   keys, each with the value that switches the hook off
#   trusted_by    a key that is set once the user trusts the hook
#   trusted_in    or a file, below the folder, that names it then
claude-code:
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}
  file: settings.json
  kind: json
  event: SessionStart
  gate: {PreToolUse: Skill|Read|Bash, UserPromptExpansion: ""}
  ungated: a file attached with @, or a skill that a subagent preloads
  disabled_by: {disableAllHooks: true}
codex:
  folder: ${CODEX_HOME:-~/.codex}
  file: hooks.json
  kind: json
  event: SessionStart
  gate: {PreToolUse: Bash, UserPromptSubmit: ""}
  ungated: >-
    a command that does not spell out the path, since Codex reads skills with
    its shell
  needs: >-
    start codex and trust the hook when it asks; until then 'codex exec' skips
    it in silence
  disabled_by:
    features.hooks: false
    hooks.state.{file}:session_start:{place}.enabled: false
  trusted_by: hooks.state.{file}:session_start:{place}.trusted_hash
gemini:
  folder: ${GEMINI_CLI_HOME:-~}/.gemini
  file: settings.json
  kind: json
  event: SessionStart
  gate: {BeforeTool: activate_skill|read_file|run_shell_command}
  ungated: a file attached with @
  disabled_by: {hooksConfig.enabled: false, hooksConfig.disabled: "{command}"}
hermes:
  folder: ${HERMES_HOME:-~/.hermes}
  file: config.yaml
  kind: yaml
  # Hermes ignores what a hook on on_session_start prints.
  event: pre_llm_call
  gate: {pre_tool_call: skill_view|read_file|terminal}
  ungated: a skill typed as /name or preloaded, which is no tool call
  needs: >-
    start hermes in a terminal and trust the hook when it asks, or run it once
    with --accept-hooks
  trusted_by: hooks_auto_accept
  trusted_in: shell-hooks-allowlist.json
opencode:
  folder: ${XDG_CONFIG_HOME:-~/.config}/opencode
  file: plugins/skilltrail.js
  kind: plugin
  template: opencode.mjs
  ungated: a skill run as /name, or an attached file
pi:
  folder: ${PI_CODING_AGENT_DIR:-~/.pi/agent}
  file: extensions/skilltrail.ts
  kind: plugin
  template: pi.mjs
  ungated: a file attached with @
