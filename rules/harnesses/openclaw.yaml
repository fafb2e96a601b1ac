---
name: openclaw
checked: 2026.9.6
version:
  - {program: openclaw, package: openclaw}
  - files: ${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json
    key: meta.lastTouchedVersion
home: ${OPENCLAW_STATE_DIR:-~/.openclaw}
signs: [SOUL.md, openclaw.plugin.json]
roots:
  user:
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/skills
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/*/agent/workshop-skills
    - ~/.agents/skills
transcripts:
  # Older versions kept a file for each session, and renamed it at its end.
  - reader: openclaw
    folder: ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/*/sessions
    files: "*.jsonl"
  - reader: openclaw
    folder: ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/*/sessions
    files: "*.jsonl.[rd]e[sl]et*"
  - reader: openclaw
    folder: ~/.openclaw-*/agents/*/sessions
    files: "*.jsonl"
  - reader: openclaw
    folder: ~/.openclaw-*/agents/*/sessions
    files: "*.jsonl.[rd]e[sl]et*"
  - reader: openclaw
    folder: ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/*/agent
    files: openclaw-agent.sqlite
    rows:
      - >-
        SELECT e.rowid AS position, e.created_at AS time,
          e.session_id || e.seq AS mark, e.session_id AS session,
          (SELECT iif(json_valid(event_json),
             json_extract(event_json, '$.cwd'), NULL)
           FROM transcript_events
           WHERE session_id = e.session_id AND seq = 0) AS cwd,
          coalesce(
            iif(w.reason IN ('fork', 'rewind', 'recovery', 'compaction'),
              w.previous_session_id, NULL),
            (SELECT session_id FROM session_windows
             WHERE session_key = coalesce(w.spawned_by,
               iif(w.reason = 'fork', w.parent_session_key, NULL))
             AND created_at <= w.created_at
             ORDER BY created_at DESC LIMIT 1)) AS parent,
          iif(w.spawned_by IS NULL, w.created_at, 0) AS forked,
          w.spawned_by, w.channel, w.chat_type, w.hook_external_content_source,
          e.*
        FROM transcript_events e LEFT JOIN session_windows w USING (session_id)
  - reader: openclaw
    folder: ~/.openclaw-*/agents/*/agent
    files: openclaw-agent.sqlite
  - reader: openclaw-audit
    folder: ${OPENCLAW_STATE_DIR:-~/.openclaw}/state
    files: openclaw.sqlite
    rows:
      # A row for each call of the background review. Only the end of its run
      # names the reviewed session, so a call waits for that: for an hour, or
      # until the next review begins.
      - >-
        SELECT t.sequence AS position, t.occurred_at AS time,
          t.event_id AS mark, t.agent_id, t.tool_name, t.status,
          (SELECT max(occurred_at) FROM audit_events
           WHERE run_id = t.run_id AND tool_call_id = t.tool_call_id
           AND action = 'tool.action.started' AND sequence < t.sequence
          ) AS started,
          iif(f.session_id GLOB 'internal-session-effects-*', NULL,
            f.session_id) AS session,
          f.sequence IS NULL
            AND t.occurred_at > (strftime('%s', 'now') - 3600) * 1000
            AND NOT EXISTS (SELECT 1 FROM audit_events
              WHERE run_id GLOB 'skill-workshop-review:*'
              AND run_id != t.run_id AND sequence > t.sequence) AS unfinished
        FROM audit_events t LEFT JOIN audit_events f ON f.sequence = (
          SELECT max(sequence) FROM audit_events
          WHERE run_id = t.run_id AND action = 'agent.run.finished')
        WHERE t.run_id GLOB 'skill-workshop-review:*'
          AND t.action = 'tool.action.finished'
  - reader: openclaw-audit
    folder: ~/.openclaw-*/state
    files: openclaw.sqlite
loading:
  homes:
    variable: OPENCLAW_STATE_DIR
    others: ~/.openclaw-*
    active: ${OPENCLAW_PROFILE}
  agents:
    listed_in: [agents.entries, agents.list]
    implicit: main
    marker: SOUL.md
    workspace:
      - {setting: agent.workspace}
      - {setting: agents.defaults.workspace, default: true}
      - {path: "${OPENCLAW_WORKSPACE_DIR}", default: true}
      - {path: "${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace", default: true}
      - {setting: agents.defaults.workspace, path: "{agent}"}
      - ${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace-{agent}
  # A relative path is in the workspace.
  order:
    - skills
    - .agents/skills
    - path: ~/.agents/skills
      linked_folder: true
      off_by: ${OPENCLAW_STATE_DIR:-~/.openclaw}
    - path: ${OPENCLAW_STATE_DIR:-~/.openclaw}/skills
      linked_folder: true
    - {setting: agent.agentDir, path: workshop-skills}
    - ${OPENCLAW_STATE_DIR:-~/.openclaw}/agents/{agent}/agent/workshop-skills
    - {setting: skills.load.extraDirs, from: cwd, min_depth: 0}
  search: cwd
  max_depth: 6
  max_size: 256000
  linked_folder: inside
  linked_file: inside
  link_targets: skills.load.allowSymlinkTargets
  last_wins: true
  skip: [node_modules]
  fatal: [
    utf-16, missing, late, unclosed, yaml, repeated-key, no-description,
    empty-description,
  ]
  settings:
    - path: ${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json
      include: $include
    - path: ${OPENCLAW_CONFIG_PATH}
      include: $include
  disable:
    - in: settings
      key: skills.entries.{name}.enabled
      is: "false"
      exact: true
      name_in: metadata.openclaw|clawdbot.skillKey
    - {in: settings, key: agent.skills, omits: "{name}", exact: true}
    - in: settings
      key: agents.defaults.skills
      omits: "{name}"
      exact: true
      unless:
        - {in: settings, key: agent.skills}
    - {in: front-matter, key: metadata.openclaw|clawdbot.os, lacks: linux}
    - in: front-matter
      key: metadata.openclaw|clawdbot.requires.bins
      needs: programs
      also_in: [
        ~/.local/bin, ~/bin, ~/.npm-global/bin, ~/.bun/bin, ~/.volta/bin,
        ~/.local/share/pnpm, /usr/local/bin, /home/linuxbrew/.linuxbrew/bin,
      ]
      unless:
        - {in: front-matter, key: metadata.openclaw|clawdbot.always, is: "true"}
    - in: front-matter
      key: metadata.openclaw|clawdbot.requires.anyBins
      needs: any-program
      also_in: [
        ~/.local/bin, ~/bin, ~/.npm-global/bin, ~/.bun/bin, ~/.volta/bin,
        ~/.local/share/pnpm, /usr/local/bin, /home/linuxbrew/.linuxbrew/bin,
      ]
      unless:
        - {in: front-matter, key: metadata.openclaw|clawdbot.always, is: "true"}
    - in: front-matter
      key: metadata.openclaw|clawdbot.requires.env
      needs: variables
      also_in: [env, env.vars, "skills.entries.{name}.env", ./.env]
      name_in: metadata.openclaw|clawdbot.skillKey
      unless:
        - {in: front-matter, key: metadata.openclaw|clawdbot.always, is: "true"}
        - {in: settings, key: "skills.entries.{name}.apiKey"}
    - in: front-matter
      key: metadata.openclaw|clawdbot.requires.config
      needs: settings
      also_in: [browser.enabled, browser.evaluateEnabled]
      unless:
        - {in: front-matter, key: metadata.openclaw|clawdbot.always, is: "true"}
    - in: front-matter
      key: disable-model-invocation
      is: ["true", "yes", "on", "1"]
      any_case: true
      effect: user-only
  instructions:
    project: [AGENTS.md, SOUL.md, USER.md, IDENTITY.md, BOOTSTRAP.md, BOOT.md]
    search: cwd
  files:
    - {kind: memory, path: MEMORY.md, search: cwd, routes: true}
    - {kind: memory, path: DREAMS.md, search: cwd}
    - {kind: memory, path: memory/**/*.md, search: cwd}
  plugins:
    folders:
      - {setting: plugins.load.paths}
      - ${OPENCLAW_STATE_DIR:-~/.openclaw}/extensions/{folder}
      - ${OPENCLAW_STATE_DIR:-~/.openclaw}/git/{checkout}/{folder}
      - "${OPENCLAW_STATE_DIR:-~/.openclaw}/npm/projects/{project}/\
        node_modules/{folder}"
      - "${OPENCLAW_STATE_DIR:-~/.openclaw}/npm/projects/{project}/\
        node_modules/@{scope}/{folder}"
    manifests:
      - file: openclaw.plugin.json
        syntax: lax
        name: id
        required: [id, configSchema]
        parts: [{kind: skill, key: skills, single: true}]
      # The plugins of other harnesses, which it calls bundles.
      - file:
          - .codex-plugin/plugin.json
          - .cursor-plugin/plugin.json
          - .claude-plugin/plugin.json
          - plugin.json
        syntax: lax
        name: name
        parts: [{kind: skill, path: skills, key: skills, single: true}]
    disable:
      - {in: settings, key: plugins.enabled, is: "false"}
      - {in: settings, key: plugins.deny, has: "{plugin}"}
      - {in: settings, key: plugins.allow, lacks: "{plugin}"}
      - {in: settings, key: "plugins.entries.{plugin}.enabled", is: "false"}
runs:
  project: [.openclaw/extensions/**, hooks/*/handler.*]
hook:
  file: extensions/skilltrail/index.mjs
  kind: plugin
  template: openclaw.mjs
  manifest:
    file: extensions/skilltrail/openclaw.plugin.json
    template: openclaw.json
  enable:
    file: ${OPENCLAW_CONFIG_PATH:-openclaw.json}
    entry: plugins.entries.skilltrail
    # Without the second, a plugin can add nothing to the prompt.
    flags: [enabled, hooks.allowConversationAccess]
    allowed: plugins.allow
    include: $include
  needs: if a Gateway is running, restart it with 'openclaw gateway restart'
  ungated: >-
    a skill that hands /name straight to a tool, or an agent that another
    harness runs
  disabled_by:
    plugins.enabled: false
    plugins.deny: skilltrail
    plugins.entries.skilltrail.enabled: false
    plugins.entries.skilltrail.hooks.allowConversationAccess: false
    plugins.entries.skilltrail.hooks.allowPromptInjection: false
installers:
  openclaw skills install: catalogue
  openclaw plugins install: catalogue
  openclaw skills|plugins update: update
notice:
  headless:
    input: [program=openclaw-agent]
