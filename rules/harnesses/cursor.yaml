---
name: cursor
checked: documentation only, August 2026
signs: [.cursor, .cursorrules]
roots:
  user:
    - ~/.cursor/skills
    - ~/.agents/skills
    - ~/.claude/skills
    - ~/.codex/skills
  project: [.cursor/skills, .agents/skills, .claude/skills, .codex/skills]
loading:
  known: false
  instructions:
    project: [AGENTS.md]
  files:
    - {kind: rule, path: .cursor/rules/**/*.mdc}
    - {kind: rule, path: .cursorrules}
    - {kind: command, path: ~/.cursor/commands/*.md}
    - {kind: command, path: .cursor/commands/*.md}
    - {kind: subagent, path: ~/.cursor/agents/*.md}
    - {kind: subagent, path: .cursor/agents/*.md}
# It is said to run the hooks in Claude Code's settings, with input of its own.
notice:
  known_by_key: cursor_version
gate:
  cwd: workspace_roots
  denials:
    - when: hook_event_name
      is: preToolUse
      answer: >-
        {"permission": "deny", "user_message": "@REASON@",
        "agent_message": "@REASON@"}
runs:
  project: [.cursor/hooks.json, .cursor/mcp.json]
