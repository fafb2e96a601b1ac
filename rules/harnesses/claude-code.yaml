---
name: claude-code
checked: 2.1.358
version:
  - program: claude
    package: "@anthropic-ai/claude-code"
    after: /claude/versions/
  - files: ${CLAUDE_CONFIG_DIR:-~/.claude}/projects/*/*.jsonl
    key: version
home: ${CLAUDE_CONFIG_DIR:-~/.claude}
session_variable: CLAUDE_CODE_SESSION_ID
roots:
  user:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
  plugin:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/cache
  versions:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/cache/*/*/*
  project:
    - .claude/skills
transcripts:
  reader: claude-code
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}/projects
  files: "*.jsonl"
  # PROJECT/SESSION/subagents/, and two more for grouped subagents.
  depth: 5
  skip: [tool-results, memory]
loading:
  order:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
    - .claude/skills
    - path: ${CLAUDE_CONFIG_DIR:-~/.claude}/commands
      flat: command
    - path: .claude/commands
      flat: command
  search: parents
  hidden: true
  name: folder
  alias: true
  max_size: 1000000
  fatal: [utf-16]
  disregard: [late, unclosed, yaml]
  # The budget for a context of 200,000 tokens. It grows with the context.
  budget: 8000
  max_description: 1536
  bundled: [
    claude-api, code-review, dataviz, fewer-permission-prompts, init,
    keybindings-help, loop, plugin-authoring, run, security-review, simplify,
    update-config, workflow-authoring,
  ]
  settings:
    - ${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json
    - .claude/settings.json
    - .claude/settings.local.json
  disable:
    - {in: settings, key: "enabledPlugins.{plugin}@{market}", is_not: "true"}
    - {in: settings, key: "skillOverrides.{name}", is: "off"}
    - in: settings
      key: skillOverrides.{name}
      is: user-invocable-only
      effect: user-only
    - in: front-matter
      key: disable-model-invocation
      is: "true"
      effect: user-only
    # A skill with `paths` is off until the session reads a file that matches.
    - {in: front-matter, key: paths}
    - in: settings
      key: permissions.deny
      has: [Skill, "Skill({name})"]
      effect: refused
  plugins:
    index: ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/installed_plugins.json
    prefix: true
    bare: true
  instructions:
    user:
      - /etc/claude-code/CLAUDE.md
      - ${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md
    project: [CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md]
    fallback: [AGENTS.md]
    search: all
  files:
    - {kind: rule, path: /etc/claude-code/.claude/rules/**/*.md}
    - kind: rule
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/rules/**/*.md
    - {kind: rule, path: .claude/rules/**/*.md, search: all}
    - {kind: subagent, path: /etc/claude-code/.claude/agents/**/*.md}
    - kind: subagent
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/agents/**/*.md
    - {kind: subagent, path: .claude/agents/**/*.md, search: parents}
    # Only the chosen style is read.
    - kind: instructions
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/output-styles/*.md
      routes: false
    - {kind: instructions, path: .claude/output-styles/*.md, routes: false}
    - kind: memory
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/projects/*/memory/**/*.md
    - {kind: memory, path: "**/*.md", setting: autoMemoryDirectory}
    - kind: memory
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/agent-memory/**/*.md
    - {kind: memory, path: .claude/agent-memory/**/*.md}
    - {kind: memory, path: .claude/agent-memory-local/**/*.md}
# How prose writes a call of the Skill tool, up to the skill's name.
calls: [Skill(, 'Skill("', "Skill('", 'skill: "']
hook:
  file: settings.json
  kind: json
  event: SessionStart
  gate: {PreToolUse: Skill|Read|Bash, UserPromptExpansion: ""}
  ungated: a file attached with @, or a skill that a subagent preloads
  disabled_by: {disableAllHooks: true}
  disabled_with: [CLAUDE_CODE_SAFE_MODE, CLAUDE_CODE_SIMPLE]
  policy:
    files:
      - /etc/claude-code/managed-settings.json
      - /etc/claude-code/managed-settings.d/*.json
    disabled_by:
      allowManagedHooksOnly: true
      strictPluginOnlyCustomization: [true, hooks]
gate:
  loads:
    - {when: tool_name, is: Skill, name: tool_input.skill}
    - {name: command_name}
  denials:
    - when: hook_event_name
      is: PreToolUse
      answer: >-
        {"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "permissionDecision": "deny", "permissionDecisionReason": "@REASON@"}}
installers:
  claude plugin|plugins install|i|add: catalogue
  claude skill|skills|extensions|plugin|plugins update: update
