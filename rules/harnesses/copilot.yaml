---
name: copilot
checked: 1.0.102
version:
  - {program: copilot, package: "@github/copilot"}
  # It updates itself into this folder.
  - files: ${XDG_CACHE_HOME:-~/.cache}/copilot/pkg/*/*/package.json
    key: version
  - files: ${COPILOT_HOME:-~/.copilot}/session-state/*/events.jsonl
    key: data.copilotVersion
home: ${COPILOT_HOME:-~/.copilot}
session_variable: COPILOT_AGENT_SESSION_ID
signs: [
  .github/agents, .github/copilot-instructions.md, .github/instructions,
  .github/skills,
]
roots:
  user:
    - ${COPILOT_HOME:-~/.copilot}/skills
    - ~/.agents/skills
  project: [.github/skills, .agents/skills, .claude/skills]
transcripts:
  reader: copilot
  folder: ${COPILOT_HOME:-~/.copilot}/session-state
  files: events.jsonl
  depth: 1
loading:
  order:
    - .github/skills
    - .agents/skills
    - .claude/skills
    - {path: .claude/commands, flat: command}
    - ${COPILOT_HOME:-~/.copilot}/skills
    - {path: ~/.agents/skills, off_by: "${COPILOT_HOME:-~/.copilot}"}
    - {setting: skillDirectories, from: cwd, tilde: false, min_depth: 0}
  max_depth: 64
  max_name: 64
  description_limit: 1024
  replace: " "
  bad_names: ["[!A-Za-z0-9]*", "*[!A-Za-z0-9_.:-]*"]
  fatal: [
    utf-16, missing, late, unclosed, colon, indicator, yaml, repeated-key,
    odd-name,
  ]
  bundled: [customize-cloud-agent, github-pr-media]
  settings:
    - ${COPILOT_HOME:-~/.copilot}/settings.json
  disable:
    - {in: settings, key: disabledSkills, has: "{name}", exact: true}
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
  instructions:
    user:
      - ${COPILOT_HOME:-~/.copilot}/copilot-instructions.md
    project: [AGENTS.md, CLAUDE.md, GEMINI.md, .github/copilot-instructions.md]
  files:
    - kind: rule
      path: ${COPILOT_HOME:-~/.copilot}/instructions/**/*.instructions.md
    - {kind: rule, path: .github/instructions/**/*.instructions.md}
    - {kind: rule, path: .claude/rules/**/*.md}
    - kind: subagent
      path: ${COPILOT_HOME:-~/.copilot}/agents/*.md
    - {kind: subagent, path: .github/agents/*.md}
  plugins:
    enabled: enabledPlugins
    markets:
      declared: extraKnownMarketplaces
      file:
        - marketplace.json
        - .plugin/marketplace.json
        - .github/plugin/marketplace.json
        - .claude-plugin/marketplace.json
    folders:
      - path: ${COPILOT_HOME:-~/.copilot}/installed-plugins/{market}/{plugin}
        by_default: true
    manifests:
      - file:
          - .plugin/plugin.json
          - plugin.json
          - .github/plugin/plugin.json
          - .claude-plugin/plugin.json
        name: name
    parts:
      - {kind: skill, path: skills, key: skills, usual: undeclared}
      - kind: command
        path: commands
        key: commands
        usual: undeclared
        files: "*.md"
        offered: true
      - {kind: subagent, path: agents, key: agents, files: "*.md"}
runs:
  project:
    - .github/hooks/*.json
    - .github/copilot/settings.json
    - .github/copilot/settings.local.json
    - .github/lsp.json
    - .github/mcp.json
    - .vscode/mcp.json
  plugin: [hooks/hooks.json, hooks.json, .mcp.json, .github/mcp.json]
  declared: [hooks, mcpServers]
hook:
  file: hooks/skilltrail.json
  kind: json
  # Spelt so, an event has Claude Code's fields and most of its tools' names.
  event: SessionStart
  gate: {PreToolUse: skill|Read|Bash}
  fails_closed: true
  ungated: a skill typed as /name, or a file attached with @
  settings: [
    .claude/settings.json, .claude/settings.local.json,
    .github/copilot/settings.json, .github/copilot/settings.local.json,
  ]
  disabled_by: {disableAllHooks: true}
  policy:
    files: ${SKILLTRAIL_ETC:-/etc}/github-copilot/managed-settings.json
    disabled_by: {allowManagedHooksOnly: true}
notice:
  # A hook can reach the user only through the model.
  model_key: additionalContext
  # It runs the hooks in a project's .claude/settings.json. In the home
  # directory, those are the user's.
  known_by_variable: COPILOT_PROJECT_DIR
  headless:
    program: [copilot, "*/copilot"]
    arguments: [-p, --prompt, --prompt=*]
gate:
  loads:
    - {when: tool_name, is: skill, name: tool_input.skill}
  denials:
    - when: hook_event_name
      is: PreToolUse
      answer: >-
        {"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "permissionDecision": "deny", "permissionDecisionReason": "@REASON@"}}
installers:
  copilot plugin install: repository
  copilot plugin update: update
