---
name: pi
checked: 0.73.1
version:
  - {program: pi, package: "@mariozechner/pi-coding-agent"}
  - files: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json
    key: lastChangelogVersion
home: ${PI_CODING_AGENT_DIR:-~/.pi/agent}
roots:
  user:
    - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/skills
    - ~/.agents/skills
  plugin:
    - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/git
  project:
    - .pi/skills
    - .agents/skills
transcripts:
  - reader: pi
    folder: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/sessions
    files: "*.jsonl"
    # PROJECT/
    depth: 1
  - reader: pi
    folder: ${PI_CODING_AGENT_SESSION_DIR}
    files: "*.jsonl"
  - reader: pi
    folder:
      in: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json
      key: sessionDir
    files: "*.jsonl"
loading:
  order:
    - {path: .pi/skills, search: cwd, flat: listed}
    - .agents/skills
    - path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/skills
      flat: listed
    - ~/.agents/skills
  more_roots: skills
  search: parents
  min_depth: 0
  max_depth: 64
  gitignore: true
  skip: [node_modules]
  fatal: [
    utf-16, bom, missing, late, unclosed, colon, indicator, yaml, repeated-key,
    odd-name, no-description, empty-description, odd-description,
  ]
  settings:
    - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json
    - .pi/settings.json
  disable:
    - {in: settings, key: skills, has: "!{name}"}
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
  plugins:
    folders: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/git/{host}/{market}/{plugin}
  instructions:
    user:
      - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/AGENTS.md
      - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/CLAUDE.md
    project: [AGENTS.md, CLAUDE.md]
    first_only: true
    search: all
  files:
    - kind: instructions
      path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/SYSTEM.md
    - kind: instructions
      path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/APPEND_SYSTEM.md
    - {kind: instructions, path: .pi/SYSTEM.md, search: cwd}
    - {kind: instructions, path: .pi/APPEND_SYSTEM.md, search: cwd}
    - kind: command
      path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/prompts/*.md
    - {kind: command, path: .pi/prompts/*.md, search: cwd}
hook:
  file: extensions/skilltrail.ts
  kind: plugin
  template: pi.mjs
  ungated: a file attached with @
  disabled_by:
    extensions: [-extensions/skilltrail.ts, "!skilltrail.ts"]
gate:
  loads:
    - {name: command_name}
installers:
  pi install: prefixed
  pi update|upgrade: update
