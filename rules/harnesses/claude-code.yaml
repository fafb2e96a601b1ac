---
name: claude-code
checked: 2.1.358
roots:
  user:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
  plugin:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/cache
  project:
    - .claude/skills
transcripts:
  reader: claude-code
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}/projects
  files: "*.jsonl"
  # PROJECT/SESSION/subagents/, and two more for grouped subagents.
  depth: 5
  skip: [tool-results, memory]
