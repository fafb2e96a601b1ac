---
name: gemini
checked: 0.72.0
version:
  - {program: gemini, package: "@google/gemini-cli"}
home: ${GEMINI_CLI_HOME:-~}/.gemini
signs: [.gemini, GEMINI.md, gemini-extension.json]
roots:
  user:
    - ${GEMINI_CLI_HOME:-~}/.gemini/skills
    - ${GEMINI_CLI_HOME:-~}/.agents/skills
  plugin:
    - ${GEMINI_CLI_HOME:-~}/.gemini/extensions/*/skills
  project:
    - .gemini/skills
    - .agents/skills
transcripts:
  - reader: gemini
    folder: ${GEMINI_CLI_HOME:-~}/.gemini/tmp/*/chats
    files: "*.jsonl"
    # PARENT/, for subagents.
    depth: 1
  # Older versions kept a chat as one object.
  - reader: gemini
    folder: ${GEMINI_CLI_HOME:-~}/.gemini/tmp/*/chats
    files: session-*.json
loading:
  order:
    - .agents/skills
    - .gemini/skills
    - ${GEMINI_CLI_HOME:-~}/.agents/skills
    - ${GEMINI_CLI_HOME:-~}/.gemini/skills
  search: cwd
  min_depth: 0
  nested: true
  skip: [node_modules]
  replace: ':\/<>*?"|'
  fatal: [missing, late, unclosed, no-name, no-description]
  bundled: [antigravity-support, skill-creator]
  settings:
    - ${SKILLTRAIL_ETC:-/etc}/gemini-cli/system-defaults.json
    - ${GEMINI_CLI_HOME:-~}/.gemini/settings.json
    - {path: .gemini/settings.json, search: cwd}
    - ${SKILLTRAIL_ETC:-/etc}/gemini-cli/settings.json
    - ${GEMINI_CLI_SYSTEM_SETTINGS_PATH}
  trust:
    file:
      - ${GEMINI_CLI_TRUSTED_FOLDERS_PATH}
      - ${GEMINI_CLI_HOME:-~}/.gemini/trustedFolders.json
    distrust: DO_NOT_TRUST
    parent: TRUST_PARENT
    enabled_by: security.folderTrust.enabled
    overridden_by: ${GEMINI_CLI_TRUST_WORKSPACE}
  disable:
    - {in: settings, key: skills.enabled, is: "false"}
    - {in: settings, key: skills.disabled, has: "{name}", any_case: true}
  plugins:
    folders: ${GEMINI_CLI_HOME:-~}/.gemini/extensions/{folder}
    link: .gemini-extension-install.json
    needs_manifest: true
    manifests:
      - file: gemini-extension.json
        syntax: no-bom
        name: name
        required: [name, version]
        invalid: {name: "*[!a-zA-Z0-9-]*"}
    switches: "${GEMINI_CLI_HOME:-~}/.gemini/extensions/\
      extension-enablement.json"
    parts:
      - {kind: skill, path: skills}
      - {kind: command, path: commands, files: "**/*.toml"}
      - {kind: subagent, path: agents, files: "*.md"}
      - kind: instructions
        path: GEMINI.md
        key: contextFileName
        usual: undeclared
  instructions:
    user:
      - ${GEMINI_CLI_HOME:-~}/.gemini/GEMINI.md
    project: [GEMINI.md]
    named_by: context.fileName
    named_in: ${GEMINI_CLI_HOME:-~}/.gemini
    named_adds: true
  files:
    - kind: command
      path: ${GEMINI_CLI_HOME:-~}/.gemini/commands/**/*.toml
    - {kind: command, path: .gemini/commands/**/*.toml, search: cwd}
    - kind: subagent
      path: ${GEMINI_CLI_HOME:-~}/.gemini/agents/*.md
    - {kind: subagent, path: .gemini/agents/*.md, search: cwd}
    - kind: memory
      path: ${GEMINI_CLI_HOME:-~}/.gemini/tmp/*/memory/*.md
runs:
  # The variables can switch off the sandbox, and put system.md in force.
  project: [.gemini/.env, .gemini/system.md]
  plugin: [hooks/**]
hook:
  file: settings.json
  kind: json
  event: SessionStart
  gate: {BeforeTool: activate_skill|read_file|run_shell_command}
  ungated: a file attached with @
  disabled_by: {hooksConfig.enabled: false, hooksConfig.disabled: "{command}"}
  policy:
    files: ${GEMINI_CLI_SYSTEM_SETTINGS_PATH:-/etc/gemini-cli/settings.json}
  # In any other folder it runs no hook, not even the user's.
  trusted_folder: true
notice:
  headless:
    program: [gemini, "*/gemini", "*/gemini.js", "*/gemini-cli/*"]
    arguments: [-p, --prompt, --prompt=*]
    piped: true
    unless: [--acp, --experimental-acp]
gate:
  loads:
    - {when: tool_name, is: activate_skill, name: tool_input.name}
installers:
  gemini skills|extensions install|link: repository
  gemini skill|skills|extensions|plugin|plugins update: update
