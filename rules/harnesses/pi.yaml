---
name: pi
checked: 0.73.1
version:
  - {program: pi, package: "@mariozechner/pi-coding-agent"}
  - files: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json
    key: lastChangelogVersion
home: ${PI_CODING_AGENT_DIR:-~/.pi/agent}
signs: [.pi]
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
    - {setting: skills, in: project, flat: listed, group: project-listed}
    - {path: .pi/skills, search: cwd, flat: listed, group: project}
    - {path: .agents/skills, group: project}
    - {setting: skills, in: user, flat: listed, group: user-listed}
    - {setting: skills.customDirectories, flat: listed}
    - path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/skills
      flat: listed
      group: user
    - {path: ~/.agents/skills, group: user}
  search: parents
  min_depth: 0
  max_depth: 64
  gitignore: true
  ignore_files: [.ignore, .fdignore]
  skip: [node_modules]
  fatal: [
    utf-16, bom, missing, late, unclosed, colon, indicator, yaml, repeated-key,
    odd-name, no-description, empty-description, odd-description,
  ]
  settings:
    - path: ${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json
      group: user
    - {path: .pi/settings.json, search: cwd, group: project}
  disable:
    - {in: settings, key: skills, filters: signs, files: user, roots: user}
    - in: settings
      key: skills
      filters: signs
      files: project
      roots: project
    # A glob names no root. It chooses among the skills that its list names.
    - in: settings
      key: skills
      filters: globs
      files: user
      roots: user-listed
    - in: settings
      key: skills
      filters: globs
      files: project
      roots: project-listed
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
  plugins:
    packages:
      key: packages
      # The usual answers of `npm root -g`.
      global:
        - ${NPM_CONFIG_PREFIX}/lib/node_modules
        - ${npm_config_prefix}/lib/node_modules
        - ${NVM_BIN}/../lib/node_modules
        - ~/.npm-global/lib/node_modules
        - ~/.local/lib/node_modules
        - ~/.nvm/versions/node/*/lib/node_modules
        - ~/.bun/install/global/node_modules
        - /usr/local/lib/node_modules
        - /usr/lib/node_modules
    manifests:
      - file: package.json
        when: pi
        syntax: lax
        parts:
          - {kind: skill, key: pi.skills, loose: true}
          - {kind: command, key: pi.prompts, files: "**/*.md"}
    parts:
      - {kind: skill, path: skills, loose: true}
      - {kind: command, path: prompts, files: "**/*.md"}
    paths: glob
  instructions:
    user:
      - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/AGENTS.md
      - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/CLAUDE.md
    project: [AGENTS.md, AGENTS.MD, CLAUDE.md, CLAUDE.MD]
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
runs:
  project: [.pi/extensions/*.js, .pi/extensions/*.ts, .pi/extensions/*/index.*]
  plugin: [extensions/*.js, extensions/*.ts, extensions/*/index.*]
  declared: [pi.extensions]
hook:
  file: extensions/skilltrail.ts
  kind: plugin
  template: pi.mjs
  ungated: a file attached with @
  disabled_by:
    extensions: [-extensions/skilltrail.ts, "!skilltrail.ts"]
notice:
  headless:
    input: [has_ui=false]
gate:
  loads:
    - {name: command_name}
installers:
  pi install: prefixed
  pi update|upgrade: update
