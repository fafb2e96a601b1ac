---
name: cursor
checked: documentation only, August 2026
roots:
  user:
    - ~/.cursor/skills
    - ~/.agents/skills
    - ~/.claude/skills
    - ~/.codex/skills
  project: [.cursor/skills, .agents/skills, .claude/skills, .codex/skills]
loading:
  known: false
  files:
    - {kind: rule, path: .cursor/rules/**/*.mdc}
    - {kind: rule, path: .cursorrules}
    - {kind: command, path: ~/.cursor/commands/*.md}
    - {kind: command, path: .cursor/commands/*.md}
    - {kind: subagent, path: ~/.cursor/agents/*.md}
    - {kind: subagent, path: .cursor/agents/*.md}
