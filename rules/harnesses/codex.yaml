---
name: codex
checked: 0.177.3
roots:
  user:
    - ~/.agents/skills
    - ${CODEX_HOME:-~/.codex}/skills
  plugin:
    - ${CODEX_HOME:-~/.codex}/plugins/cache
  project:
    - .agents/skills
    - .codex/skills
transcripts:
  reader: codex
  folder: ${CODEX_HOME:-~/.codex}/sessions
  files: rollout-*.jsonl
  # YEAR/MONTH/DAY/
  depth: 3
