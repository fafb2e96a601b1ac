---
name: openclaw
checked: 2026.9.6
home: ${OPENCLAW_STATE_DIR:-~/.openclaw}
roots:
  user:
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace/skills
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/skills
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/*/agent/workshop-skills
    - ~/.agents/skills
loading:
  order:
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace/skills
    - ~/.agents/skills
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/skills
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/main/agent/workshop-skills
  more_roots: skills.load.extraDirs
  search: cwd
  max_depth: 6
  max_size: 256000
  linked_file: false
  skip: [node_modules]
  fatal: [
    utf-16, missing, late, unclosed, yaml, repeated-key, no-description,
    empty-description,
  ]
  settings:
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json
  disable:
    - {in: settings, key: "skills.entries.{name}.enabled", is: "false"}
    - {in: front-matter, key: metadata.openclaw.os, lacks: linux}
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
