---
name: qwen
checked: 0.24.4
version:
  - {program: qwen, package: "@qwen-code/qwen-code"}
  - files: ${QWEN_HOME:-~/.qwen}/projects/*/chats/*.jsonl
    key: version
home: ${QWEN_HOME:-~/.qwen}
session_variable: QWEN_CODE_SESSION_ID
signs: [.qwen, QWEN.md, qwen-extension.json]
roots:
  user:
    - ${QWEN_HOME:-~/.qwen}/skills
    - ~/.agents/skills
  project: [.qwen/skills, .agents/skills]
transcripts:
  - reader: qwen
    folder: ${QWEN_HOME:-~/.qwen}/projects
    files: "*.jsonl"
    depth: 3
    skip: [memory, workflows]
  - reader: qwen
    folder: ${QWEN_RUNTIME_DIR}/projects
    files: "*.jsonl"
    depth: 3
    skip: [memory, workflows]
loading:
  order:
    - {path: .qwen/skills, group: project}
    - {path: .agents/skills, group: project}
    - {path: "${QWEN_HOME:-~/.qwen}/skills", group: user}
    - {path: ~/.agents/skills, group: user}
    - {setting: skills.directories, from: cwd, group: user}
  search: cwd
  hidden: true
  skip: ["*.backup-[0-9]*-*[0-9]", "*.installing-[0-9]*-*[0-9]"]
  # Of ASCII, only letters, digits and _:.- are allowed.
  bad_names: ["*[ -,/;-@[-^`{-~]*"]
  fatal: [
    utf-16, missing, late, unclosed, no-name, no-description, empty-description,
  ]
  settings:
    - ${SKILLTRAIL_ETC:-/etc}/qwen-code/system-defaults.json
    - ${QWEN_HOME:-~/.qwen}/settings.json
    - {path: .qwen/settings.json, search: cwd}
    - ${SKILLTRAIL_ETC:-/etc}/qwen-code/settings.json
    - ${QWEN_CODE_SYSTEM_SETTINGS_PATH}
  trust:
    file:
      - ${QWEN_CODE_TRUSTED_FOLDERS_PATH}
      - ${QWEN_HOME:-~/.qwen}/trustedFolders.json
    distrust: DO_NOT_TRUST
    parent: TRUST_PARENT
    enabled: false
    enabled_by: security.folderTrust.enabled
    spares_roots: true
  disable:
    - {in: settings, key: skills.disabledLevels, has: user, roots: user}
    - {in: settings, key: skills.disabledLevels, has: project, roots: project}
    - {in: settings, key: skills.disabled, has: "{name}", any_case: true}
    - in: settings
      key: skills.defaultDisabled
      has: "{name}"
      any_case: true
      unless:
        - {in: settings, key: skills.enabled, has: "{name}", any_case: true}
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
    - {in: front-matter, key: paths, effect: user-only}
  instructions:
    user:
      - ${QWEN_HOME:-~/.qwen}/QWEN.md
      - ${QWEN_HOME:-~/.qwen}/AGENTS.md
    project: [QWEN.md, AGENTS.md]
    named_by: context.fileName
    named_in: ${QWEN_HOME:-~/.qwen}
    search: all
  files:
    - {kind: instructions, path: .qwen/QWEN.local.md, search: all}
    - kind: rule
      path: ${QWEN_HOME:-~/.qwen}/rules/**/*.md
    - {kind: rule, path: .qwen/rules/**/*.md}
    - kind: command
      path: ${QWEN_HOME:-~/.qwen}/commands/**/*.md
    - kind: command
      path: ${QWEN_HOME:-~/.qwen}/commands/**/*.toml
    - {kind: command, path: .qwen/commands/**/*.md, search: cwd}
    - {kind: command, path: .qwen/commands/**/*.toml, search: cwd}
    - kind: subagent
      path: ${QWEN_HOME:-~/.qwen}/agents/*.md
    - {kind: subagent, path: .qwen/agents/*.md, search: cwd}
    - kind: memory
      path: ${QWEN_HOME:-~/.qwen}/projects/*/memory/**/*.md
    - kind: memory
      path: ${QWEN_HOME:-~/.qwen}/memories/**/*.md
    - {kind: memory, path: .qwen/team-memory/**/*.md}
  plugins:
    folders: ${QWEN_HOME:-~/.qwen}/extensions/{folder}
    link: .qwen-extension-install.json
    needs_manifest: true
    manifests:
      - file: plugin.json
        when: $schema
        is: https://agent-plugins.org/schemas/*
        name: name
        required: name
        parts: [{kind: skill, path: skills}]
      - file: qwen-extension.json
        syntax: no-bom
        name: name
        required: name
        invalid: {name: "*[!a-zA-Z0-9_.-]*"}
    switches: ${QWEN_HOME:-~/.qwen}/extensions/extension-enablement.json
    parts:
      - {kind: skill, path: skills}
      - {kind: command, path: commands, files: "**/*.md"}
      - {kind: command, path: commands, files: "**/*.toml"}
      - {kind: subagent, path: agents, files: "*.md"}
      - kind: instructions
        path: QWEN.md
        key: contextFileName
        usual: undeclared
    prefix: true
runs:
  project: [.lsp.json, .qwen/.env, .qwen/workflows/*.js]
  plugin: [hooks/**]
  declared: [hooks]
hook:
  file: settings.json
  kind: json
  event: SessionStart
  gate:
    PreToolUse: skill|read_file|run_shell_command
    UserPromptExpansion: ""
  ungated: a file attached with @
  disabled_by:
    disableAllHooks: true
    tools.executionSandbox.filesystem: [read-only, workspace-write]
  disabled_with: [QWEN_CODE_SAFE_MODE, QWEN_CODE_SIMPLE]
  policy:
    files: ${QWEN_CODE_SYSTEM_SETTINGS_PATH:-/etc/qwen-code/settings.json}
notice:
  headless:
    program: [qwen, "*/qwen", "*/qwen-code/*"]
    # Any operand is a prompt, which is answered once.
    arguments: [-p, --prompt, --prompt=*, "[!-]*"]
    valued: [-*]
    piped: true
    unless: [--acp, --experimental-acp, serve, channel]
gate:
  loads:
    - {when: tool_name, is: skill, name: tool_input.skill}
    # One prompt may invoke several skills.
    - {name: command_name, between: " "}
  denials:
    - when: hook_event_name
      is: PreToolUse
      answer: >-
        {"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "permissionDecision": "deny", "permissionDecisionReason": "@REASON@"}}
installers:
  qwen extensions install|link: repository
  qwen extensions update: update
