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
