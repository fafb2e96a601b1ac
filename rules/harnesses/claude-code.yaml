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
signs: [.claude, .claude-plugin, CLAUDE.md]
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
    - path: ${SKILLTRAIL_ETC:-/etc}/claude-code/.claude/skills
      group: managed
      skip: [synced]
    - path: ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
      group: skills
      skip: [synced]
    - {path: .claude/skills, group: skills, skip: [synced]}
    - path: ${SKILLTRAIL_ETC:-/etc}/claude-code/.claude/commands
      group: commands
      flat: command
      skip: [node_modules]
    - path: ${CLAUDE_CONFIG_DIR:-~/.claude}/commands
      group: commands
      flat: command
      skip: [node_modules]
    - path: .claude/commands
      group: commands
      flat: command
      skip: [node_modules]
  search: inherited
  hidden: true
  name: folder
  alias: true
  user_only_yields: true
  max_size: 1000000
  front_matter:
    closing: anywhere
    tabs: true
    # A value with a mark of YAML in it, unless it is in quotes or is a list.
    quote: |
      ^ [a-zA-Z_-]+ : [ \t]++
      (?! (?: ".*" | '.*' | \[ [^][]* \] ) \s* $ | \[ .* \r )
      .* (?: [][{}*&#!|>%@`] | :[ ] )
  disregard: [utf-16, late, unclosed, yaml]
  # The budget for a context of 200,000 tokens. It grows with the context.
  budget: 8000
  max_description: 1536
  bundled: [
    claude-api, code-review, dataviz, fewer-permission-prompts, init,
    keybindings-help, loop, plugin-authoring, run, security-review, simplify,
    update-config, workflow-authoring,
  ]
  built_in: [
    add-dir, agents, batch, clear, compact, config, context, cost, debug,
    deep-research, doctor, effort, export, goal, help, hooks, insights, mcp,
    memory, model, permissions, plan, plugin, pr-comments, recap,
    reload-plugins, reload-skills, rename, resume, review, rewind,
    run-skill-generator, schedule, skills, status, statusline,
    team-onboarding, usage, verify,
  ]
  settings:
    - path: ${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json
      strict: true
    - {path: .claude/settings.json, search: cwd, strict: true}
    - {path: .claude/settings.local.json, search: cwd, strict: true}
    - {path: .claude/settings.local.json, search: main, strict: true}
    - path: ${SKILLTRAIL_ETC:-/etc}/claude-code/managed-settings.json
      group: managed
    - path: ${SKILLTRAIL_ETC:-/etc}/claude-code/managed-settings.d/*.json
      group: managed
  choices:
    enabledPlugins: ["true", "false"]
    skillOverrides: ['"on"', '"name-only"', '"user-invocable-only"', '"off"']
  disable:
    - in: settings
      key: strictPluginOnlyCustomization
      is: ["true", skills]
      files: [managed]
      roots: [skills, commands]
    - in: settings
      key: skillOverrides.{name}
      is: "off"
      exact: true
      roots: [managed, skills, commands]
    - in: settings
      key: skillOverrides.{name}
      is: user-invocable-only
      exact: true
      roots: [managed, skills, commands]
      effect: user-only
    - in: front-matter
      key: disable-model-invocation
      is: ["true", "yes", "on", "1"]
      exact: true
      any_case: true
      effect: user-only
    # A skill with `paths` is off until the session reads a file that matches.
    - in: front-matter
      key: paths
      beyond: ["**", "**/**", "/**"]
      roots: [managed, skills]
    - {in: settings, key: permissions.deny, has: Skill}
    - in: settings
      key: permissions.deny
      has: Skill({name})
      effect: refused
  plugins:
    index: ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/installed_plugins.json
    enabled: enabledPlugins
    markets:
      known: ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/known_marketplaces.json
      declared: extraKnownMarketplaces
      cache: ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/cache
      file: .claude-plugin/marketplace.json
      required: [name, owner, plugins]
      types: {strict: flag, author: map}
      contained: true
    folders:
      - path: ${CLAUDE_CONFIG_DIR:-~/.claude}/skills/{folder}
        market: skills-dir
        by_default: true
      - path: .claude/skills/{folder}
        market: skills-dir
        by_default: true
    trusted_in: ${CLAUDE_CONFIG_DIR:-~}/.claude.json
    manifests:
      - file: .claude-plugin/plugin.json
        name: name
        required: name
        invalid: {name: "* *"}
        types:
          name: text
          version: text
          defaultEnabled: flag
          dependencies: list
          skills: paths
          commands: [paths, sources]
          agents: markdown
          outputStyles: paths
          settings: map
          userConfig: map
          hooks: [json, map, maps]
          mcpServers: [paths, map, maps]
          lspServers: [json, map, maps]
    dependencies: dependencies
    # A command wins over a skill of its name.
    parts:
      - kind: command
        path: commands
        key: commands
        usual: undeclared
        files: "**/*.md"
        offered: true
      - {kind: skill, path: skills, key: skills, single: true, top: true}
      - {kind: subagent, path: agents, key: agents, files: "**/*.md"}
    prefix: true
    bare: true
    plain_names: true
    listed_by: [description, when_to_use]
  instructions:
    user:
      - ${SKILLTRAIL_ETC:-/etc}/claude-code/CLAUDE.md
      - ${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md
    project: [CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md]
    fallback: [AGENTS.md]
    search: all
  files:
    - kind: rule
      path: ${SKILLTRAIL_ETC:-/etc}/claude-code/.claude/rules/**/*.md
    - kind: rule
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/rules/**/*.md
    - {kind: rule, path: .claude/rules/**/*.md, search: all}
    - kind: subagent
      path: ${SKILLTRAIL_ETC:-/etc}/claude-code/.claude/agents/**/*.md
    - kind: subagent
      path: ${CLAUDE_CONFIG_DIR:-~/.claude}/agents/**/*.md
    - {kind: subagent, path: .claude/agents/**/*.md, search: inherited}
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
runs:
  project: [.mcp.json, .claude/workflows/*.js]
  plugin:
    [hooks/**, monitors/monitors.json, .mcp.json, .lsp.json, settings.json]
  declared: [hooks, mcpServers, lspServers, monitors]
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
      - ${SKILLTRAIL_ETC:-/etc}/claude-code/managed-settings.json
      - ${SKILLTRAIL_ETC:-/etc}/claude-code/managed-settings.d/*.json
    disabled_by:
      allowManagedHooksOnly: true
      strictPluginOnlyCustomization: [true, hooks]
notice:
  headless:
    variables: [
      CLAUDE_CODE_SESSION_ATTENDED=0, CLAUDE_CODE_ENTRYPOINT=sdk-*,
      CLAUDE_CODE_ENTRYPOINT=claude-code-github-action,
    ]
    # A run that an editor's session starts inherits the editor's variables.
    program: [claude, "*/claude", "*/claude.exe"]
    arguments: [-p, --print]
    unless: [--input-format*]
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
