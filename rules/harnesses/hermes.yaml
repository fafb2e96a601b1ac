---
name: hermes
checked: source only, from June 2026 on
version:
  - {program: hermes}
home: ${HERMES_HOME:-~/.hermes}
session_variable: HERMES_SESSION_ID
signs: [.hermes, .hermes.md, HERMES.md]
roots:
  user:
    - ${HERMES_HOME:-~/.hermes}/skills
    - ${HERMES_HOME:-~/.hermes}/profiles/*/skills
  plugin:
    - ${HERMES_HOME:-~/.hermes}/plugins
  project:
    - .hermes/skills
    - .agents/skills
transcripts:
  - reader: hermes
    folder: ${HERMES_HOME:-~/.hermes}
    files: state.db
    rows:
      # Columns come and go with no change of version. A column that the
      # sessions table lacks is taken from `missing`.
      - >-
        SELECT m.id AS position, CAST(m.timestamp * 1000 AS INTEGER) AS time,
          m.session_id || m.timestamp AS mark, m.session_id AS session,
          (SELECT cwd FROM sessions WHERE id = m.session_id) AS cwd,
          (SELECT source = 'subagent' OR instr(model_config, '_delegate_from')
           FROM sessions WHERE id = m.session_id) AS delegated,
          (SELECT parent_session_id FROM sessions WHERE id = m.session_id
           AND (instr(model_config, '_branched_from')
             OR instr(model_config, '_delegate_from')
             OR (SELECT end_reason FROM (SELECT id AS up, end_reason
                 FROM sessions) WHERE up = parent_session_id)
               IN ('compression', 'branched'))) AS parent,
          (SELECT CAST(started_at * 1000 AS INTEGER) FROM sessions
           WHERE id = m.session_id
           AND instr(model_config, '_branched_from')) AS forked,
          m.*
        FROM messages m CROSS JOIN (
          SELECT NULL AS cwd, NULL AS source, NULL AS model_config,
            NULL AS parent_session_id, NULL AS end_reason) AS missing
  - reader: hermes
    folder: ${HERMES_HOME:-~/.hermes}/profiles/*
    files: state.db
  - reader: hermes-ledger
    folder: ${HERMES_HOME:-~/.hermes}/skills
    files: .curator_ledger.jsonl
  - reader: hermes-ledger
    folder: ${HERMES_HOME:-~/.hermes}/profiles/*/skills
    files: .curator_ledger.jsonl
loading:
  order:
    - .hermes/skills
    - .agents/skills
    - ${HERMES_HOME:-~/.hermes}/skills
    - {setting: skills.create_dir}
    - {setting: skills.external_dirs}
  homes:
    variable: HERMES_HOME
    others: ${HERMES_HOME:-~/.hermes}/profiles/*
    active_in: ${HERMES_HOME:-~/.hermes}/active_profile
  trusted: skills.trusted_project_dirs
  search: top
  max_depth: 64
  hidden: true
  nested: true
  flat: unlisted
  skip: [
    .git, .github, .hub, .archive, .venv, venv, node_modules, site-packages,
    __pycache__, .tox, .nox, .pytest_cache, .mypy_cache, .ruff_cache,
  ]
  skip_in_skill: [references, templates, assets, scripts]
  alias: true
  fatal: [utf-16]
  disregard: [late, unclosed]
  duplicates: neither
  project_overrides: true
  settings:
    - ${HERMES_HOME:-~/.hermes}/config.yaml
  disable:
    - {in: settings, key: skills.disabled, has: "{name}", exact: true}
    - in: settings
      key: skills.platform_disabled.${HERMES_PLATFORM:-cli}
      has: "{name}"
      exact: true
    - {in: front-matter, key: platforms, lacks: linux, any_case: true}
  plugins:
    folders:
      - ${HERMES_HOME:-~/.hermes}/plugins/{folder}
      # A category of plugins stands in the place of a market.
      - ${HERMES_HOME:-~/.hermes}/plugins/{market}/{folder}
    manifests:
      - {file: [plugin.yaml, plugin.yml], name: name}
      - file: plugin.json
        when: $schema
        is: https://agent-plugins.org/schemas/1.0.0/*
        name: name
    disable:
      - in: settings
        key: plugins.disabled
        has: ["{plugin}", "{market}/{plugin}"]
      - in: settings
        key: plugins.enabled
        is_not: ["{plugin}", "{market}/{plugin}"]
    # A plugin's code registers its skills, by custom from this folder.
    parts: [{kind: skill, path: skills}]
    prefix: true
    unlisted: true
  instructions:
    user:
      - ${HERMES_HOME:-~/.hermes}/SOUL.md
    project: [
      .hermes.md, HERMES.md, AGENTS.override.md, AGENTS.md, CLAUDE.md,
      .cursorrules,
    ]
    first_only: true
  files:
    - kind: memory
      path: ${HERMES_HOME:-~/.hermes}/memories/*.md
hook:
  more_folders: profiles/*
  file: config.yaml
  kind: yaml
  # Hermes ignores what a hook on on_session_start prints.
  event: pre_llm_call
  gate: {pre_tool_call: skill_view|read_file|terminal}
  ungated: a skill typed as /name or preloaded, which is no tool call
  needs: >-
    start hermes in a terminal, with that profile, and trust each hook when it
    asks, or run it once with --accept-hooks
  disabled_with: HERMES_SAFE_MODE
  trusted_by: hooks_auto_accept
  trusted_in: shell-hooks-allowlist.json
  trusted_list: approvals
  trusted_with: HERMES_ACCEPT_HOOKS
notice:
  # A hook can reach the user only through the model.
  model_key: context
  # The hook runs before every call to the model, not only the first.
  first_turn_key: is_first_turn
  profile_key: profile
  headless:
    # On a terminal, -q only starts a session. The variable tells them apart.
    variables: [HERMES_SINGLE_QUERY_SESSION=1, HERMES_CRON_SESSION=1]
    input: [platform=cron]
    program: [hermes, "*/hermes"]
    arguments: [-z, --oneshot, --oneshot=*, -Q, --quiet]
gate:
  loads:
    - {when: tool_name, is: skill_view, name: tool_input.name}
installers:
  hermes plugins install: repository
  hermes skills install: catalogue
  hermes skill|skills|extensions|plugin|plugins update: update
