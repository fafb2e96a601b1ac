---
name: codex
checked: 0.177.3
version:
  - {program: codex, package: "@openai/codex"}
  - files: ${CODEX_HOME:-~/.codex}/sessions/*/*/*/rollout-*.jsonl
    key: payload.cli_version
home: ${CODEX_HOME:-~/.codex}
session_variable: CODEX_SESSION_ID
signs: [.agents/skills, .codex, .codex-plugin, AGENTS.override.md]
roots:
  user:
    - ~/.agents/skills
    - ${CODEX_HOME:-~/.codex}/skills
    # Codex writes these itself. Its memory points to them, not its listing.
    - ${CODEX_HOME:-~/.codex}/memories/skills
  plugin:
    - ${CODEX_HOME:-~/.codex}/plugins/cache
  versions:
    - ${CODEX_HOME:-~/.codex}/plugins/cache/*/*/*
  project:
    - .agents/skills
    - .codex/skills
transcripts:
  - reader: codex
    folder: ${CODEX_HOME:-~/.codex}/sessions
    files: rollout-*.jsonl
    # YEAR/MONTH/DAY/
    depth: 3
  - reader: codex
    folder: ${CODEX_HOME:-~/.codex}/archived_sessions
    files: rollout-*.jsonl
  - reader: codex-memory
    folder: ${CODEX_HOME:-~/.codex}
    files: memories*_[0-9].sqlite
    rows:
      # The one row is changed in place, and its times are in whole seconds.
      - >-
        SELECT finished_at AS position, finished_at * 1000 + 999 AS time,
          started_at || ' ' || finished_at AS mark, started_at * 1000 AS started
        FROM jobs
        WHERE kind = 'memory_consolidate_global' AND finished_at >= started_at
loading:
  order:
    - .agents/skills
    - {path: .codex/skills, search: checkout}
    - ~/.agents/skills
    - ${CODEX_HOME:-~/.codex}/skills
    - path: ${CODEX_HOME:-~/.codex}/skills/.system
      group: bundled
    - ${SKILLTRAIL_ETC:-/etc}/codex/skills
  min_depth: 0
  max_depth: 6
  nested: true
  linked_file: false
  max_name: 64
  front_matter:
    closing: indented
    one_line: true
    texts: [name, description, metadata.short-description]
    maps: [metadata]
    # A value with a colon in it, or one that only starts like a list or a map.
    quote: |
      ^ [^:]+ : \s++ (?: (?! ["'|>#] ) (?: (?! \s\# ) . )*? : \s+ \S
      | [@`] | (?! (?: \[ [^][]* \] | \{ [^{}]* \} ) \s* (?: $ | \# ) ) [[{] )
  fatal: [
    utf-16, encoding, bom, missing, late, unclosed, yaml, repeated-field,
    no-description, empty-description, odd-field,
  ]
  duplicates: neither
  # Codex writes these to .system when it first runs.
  bundled: [skill-creator, skill-installer]
  built_in: [
    approvals, compact, create-statusline, diff, imagegen, init,
    match-settings-to-the-task, mention, openai-docs, plan, review,
    review-agent, status,
  ]
  settings:
    - ${SKILLTRAIL_ETC:-/etc}/codex/config.toml
    - path: ${CODEX_HOME:-~/.codex}/config.toml
      group: user
    - {path: .codex/config.toml, search: checkout, trust: projects}
    - ${SKILLTRAIL_ETC:-/etc}/codex/managed_config.toml
  markers: project_root_markers
  disable:
    - in: settings
      key: skills.config
      select: {name: "{name}", path: "{file}"}
      item: {enabled: "false"}
      exact: true
      files: [user]
    - {in: settings, key: skills.include_instructions, is: "false"}
    - {in: settings, key: skills.bundled.enabled, is: "false", roots: [bundled]}
    - {in: agents/openai.yaml, key: policy.products, lacks: [codex, CODEX]}
    - in: agents/openai.yaml
      key: policy.allow_implicit_invocation
      is: "false"
      effect: user-only
  plugins:
    folders: ${CODEX_HOME:-~/.codex}/plugins/cache/{market}/{plugin}/{version}
    semver: true
    preferred: local
    needs_manifest: true
    manifests:
      - file: plugin.json
        when: $schema
        is: https://agent-plugins.org/schemas/*
        syntax: no-bom
        name: name
        required: name
        invalid:
          $schema: ["*/[!1].*", "*/1.[!0]*"]
          name: ["*[!a-z0-9.-]*", "*--*", "*..*", "[.-]*", "*[.-]"]
        types:
          version: text
          description: text
          author: map
          keywords: list
          homepage: text
          repository: text
          license: text
        contained: true
        parts: [{kind: skill, path: skills, depth: 1}]
      - file:
          - .codex-plugin/plugin.json
          - .claude-plugin/plugin.json
          - .cursor-plugin/plugin.json
        syntax: no-bom
        name: name
        types:
          name: text
          version: [text, nothing]
          description: [text, nothing]
          keywords: list
          apps: [text, nothing]
          interface: [map, nothing]
        parts:
          - {kind: skill, path: skills, key: skills, usual: fallback}
          # An install turns a plugin's commands into these.
          - {kind: skill, path: .codex-plugin/migrated-command-skills}
    paths: plain
    disable:
      - {in: settings, key: features.plugins, is: "false"}
      - {in: settings, key: "plugins.{plugin}@{market}", is: "", exact: true}
      - in: settings
        key: plugins.{plugin}@{market}.enabled
        is: "false"
        exact: true
    prefix: true
    inherit: true
  instructions:
    user:
      - ${CODEX_HOME:-~/.codex}/AGENTS.override.md
      - ${CODEX_HOME:-~/.codex}/AGENTS.md
    project: [AGENTS.override.md, AGENTS.md]
    first_only: true
  files:
    - {kind: instructions, setting: project_doc_fallback_filenames}
    - {kind: instructions, setting: model_instructions_file}
    - kind: subagent
      path: ${CODEX_HOME:-~/.codex}/agents/**/*.toml
    - {kind: subagent, path: .codex/agents/**/*.toml}
    - kind: rule
      path: ${CODEX_HOME:-~/.codex}/rules/*.rules
      routes: false
    - {kind: rule, path: .codex/rules/*.rules, routes: false}
    - kind: command
      path: ${CODEX_HOME:-~/.codex}/prompts/*.md
    - kind: memory
      path: ${CODEX_HOME:-~/.codex}/memories/MEMORY.md
    - kind: memory
      path: ${CODEX_HOME:-~/.codex}/memories/memory_summary.md
    - kind: memory
      path: ${CODEX_HOME:-~/.codex}/memories_v2/memory_summary.md
runs:
  project: [.codex/hooks.json]
  plugin: [hooks/**, hooks.json, .mcp.json, mcp.json]
  declared: [hooks, mcpServers]
hook:
  file: hooks.json
  kind: json
  event: SessionStart
  gate: {PreToolUse: Bash, UserPromptSubmit: ""}
  ungated: >-
    a command that does not spell out the path, since Codex reads skills with
    its shell
  needs: >-
    start codex and trust the hook when it asks, once for each event; until then
    'codex exec' skips it in silence
  disabled_by:
    features.hooks: false
    hooks.state.{file}:{event}:{place}.enabled: false
  policy:
    files:
      - ${SKILLTRAIL_ETC:-/etc}/codex/managed_config.toml
      - ${SKILLTRAIL_ETC:-/etc}/codex/requirements.toml
    disabled_by: {allow_managed_hooks_only: true}
  trusted_by: hooks.state.{file}:{event}:{place}.trusted_hash
  trusted_hash: >-
    {"additionalContextLimit": null, "async": false, "command": null,
    "statusMessage": null, "timeout": 600, "type": "command"}
notice:
  headless:
    transcript: [source=exec, source=mcp]
    program: [codex, "*/codex", "*/codex-*-linux-*"]
    arguments: [exec, e, review]
    valued: [-C, --cd, --add-dir, -m, --model, -p, --profile]
gate:
  loads:
    # Codex puts a skill into the prompt for each $name.
    - {when: hook_event_name, is: UserPromptSubmit, name: prompt, after: $}
  denials:
    - when: hook_event_name
      is: PreToolUse
      answer: >-
        {"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "permissionDecision": "deny", "permissionDecisionReason": "@REASON@"}}
installers:
  codex plugin|plugins install|i|add: catalogue
  # This script's --path takes several words, so no operand is the source.
  install-skill-from-github.py: repository-option
