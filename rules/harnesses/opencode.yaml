---
name: opencode
checked: 1.19.5
version:
  - {program: opencode, package: opencode-ai}
  - files: ${XDG_CONFIG_HOME:-~/.config}/opencode/package.json
    key: dependencies.@opencode-ai/plugin
home: ${XDG_CONFIG_HOME:-~/.config}/opencode
signs: [.opencode, opencode.json, opencode.jsonc]
roots:
  user:
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skills
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skill
    - ${OPENCODE_CONFIG_DIR}/skills
    - ${OPENCODE_CONFIG_DIR}/skill
    - ~/.opencode/skills
    - ~/.agents/skills
    - ~/.claude/skills
  project:
    - .opencode/skills
    - .opencode/skill
    - .agents/skills
    - .claude/skills
transcripts:
  - reader: opencode
    folder: ${XDG_DATA_HOME:-~/.local/share}/opencode
    # A build from another channel adds the channel's name.
    files: opencode*.db
    rows:
      # Where there is no event table, or it is left empty, a part is changed in
      # place. A part that stays unfinished for ten minutes is read as it is.
      - >-
        SELECT p.rowid AS position, p.time_created AS time, p.id AS mark,
          p.id, p.data, s.directory AS cwd, s.time_created AS began,
          s.parent_id NOT NULL AS delegated, s.id AS agent,
          (SELECT json_type(data, '$.summary') = 'true' FROM message
           WHERE id = p.message_id AND json_valid(data)) AS summary,
          coalesce(up.parent_id, up.id, p.session_id) AS session,
          (SELECT json_extract(data, '$.role') FROM message
           WHERE id = p.message_id AND json_valid(data)) AS role,
          iif(p.time_updated / 1000 + 600 > strftime('%s') + 0
              AND json_valid(p.data),
            json_extract(p.data, '$.state.status') IN ('pending', 'running'),
            0) AS unfinished
        FROM part p
        LEFT JOIN session s ON s.id = p.session_id
        LEFT JOIN session up ON up.id = s.parent_id
      - >-
        SELECT e.rowid AS position, e.id AS mark, e.type,
          iif(json_valid(e.data), json_extract(e.data, '$.time'), 0) AS time,
          iif(e.type GLOB 'message.part.*', e.data, NULL) AS data,
          s.directory AS cwd, s.time_created AS began,
          s.parent_id NOT NULL AS delegated, s.id AS agent,
          (SELECT json_type(m.data, '$.summary') = 'true' FROM message m
           WHERE json_valid(m.data) AND m.id = iif(json_valid(e.data),
             json_extract(e.data, '$.part.messageID'), NULL)) AS summary,
          coalesce(up.parent_id, up.id, e.aggregate_id) AS session,
          (SELECT json_extract(m.data, '$.role') FROM message m
           WHERE json_valid(m.data) AND m.id = iif(json_valid(e.data),
             json_extract(e.data, '$.part.messageID'), NULL)) AS role
        FROM event e
        LEFT JOIN session s ON s.id = e.aggregate_id
        LEFT JOIN session up ON up.id = s.parent_id
  - reader: opencode
    folder: ${XDG_DATA_HOME:-~/.local/share}/opencode
    files: ${OPENCODE_DB}
loading:
  order:
    - .opencode/skills
    - .opencode/skill
    - path: .agents/skills
      hidden: true
      off_by:
        - ${OPENCODE_DISABLE_EXTERNAL_SKILLS}
    - path: .claude/skills
      hidden: true
      off_by:
        - ${OPENCODE_DISABLE_EXTERNAL_SKILLS}
        - ${OPENCODE_DISABLE_CLAUDE_CODE}
        - ${OPENCODE_DISABLE_CLAUDE_CODE_SKILLS}
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skills
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skill
    - ${OPENCODE_CONFIG_DIR}/skills
    - ${OPENCODE_CONFIG_DIR}/skill
    - ~/.opencode/skills
    - ~/.opencode/skill
    - path: ~/.agents/skills
      hidden: true
      off_by:
        - ${OPENCODE_DISABLE_EXTERNAL_SKILLS}
    - path: ~/.claude/skills
      hidden: true
      off_by:
        - ${OPENCODE_DISABLE_EXTERNAL_SKILLS}
        - ${OPENCODE_DISABLE_CLAUDE_CODE}
        - ${OPENCODE_DISABLE_CLAUDE_CODE_SKILLS}
    - {setting: skills.paths, from: cwd, replaces: true}
  min_depth: 0
  max_depth: 64
  nested: true
  fatal: [
    utf-16, missing, late, indicator, yaml, repeated-key, no-name, odd-name,
    no-description, odd-description,
  ]
  duplicates: vary
  bundled: [customize-opencode]
  settings:
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/config.json
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc
    - ${OPENCODE_CONFIG}
    - {path: opencode.json, search: parents}
    - {path: opencode.jsonc, search: parents}
    - {path: .opencode/opencode.json, search: parents}
    - {path: .opencode/opencode.jsonc, search: parents}
    - ~/.opencode/opencode.json
    - ~/.opencode/opencode.jsonc
    - ${OPENCODE_CONFIG_DIR}/opencode.json
    - ${OPENCODE_CONFIG_DIR}/opencode.jsonc
    - ${SKILLTRAIL_ETC:-/etc}/opencode/opencode.json
    - ${SKILLTRAIL_ETC:-/etc}/opencode/opencode.jsonc
  disable:
    # The agent called build is the one that a session starts with.
    - {in: settings, key: "agent.build.permission.skill.{name}", is: deny}
    - {in: settings, key: agent.build.permission.skill, is: deny}
    - in: settings
      key: permission.skill.{name}
      is: deny
      unless:
        - {in: settings, key: "agent.build.permission.skill.{name}"}
    - in: settings
      key: permission.skill
      is: deny
      unless:
        - {in: settings, key: agent.build.permission.skill}
    - in: settings
      key: permission.*
      is: deny
      unless:
        - {in: settings, key: permission.skill, is: [allow, ask]}
        - {in: settings, key: "permission.skill.{name}"}
        - {in: settings, key: agent.build.permission.skill}
    - in: settings
      key: tools.skill
      is: "false"
      unless:
        - {in: settings, key: permission.skill}
        - {in: settings, key: agent.build.permission.skill}
  instructions:
    user:
      - ${XDG_CONFIG_HOME:-~/.config}/opencode/AGENTS.md
      - ~/.claude/CLAUDE.md
    project: [AGENTS.md]
    fallback: [CLAUDE.md, CONTEXT.md]
    first_only: true
  files:
    - {kind: instructions, setting: instructions}
    - kind: subagent
      path: ${XDG_CONFIG_HOME:-~/.config}/opencode/agent*/**/*.md
    - kind: subagent
      path: ${OPENCODE_CONFIG_DIR}/agent*/**/*.md
    - {kind: subagent, path: .opencode/agent*/**/*.md}
    - {kind: subagent, path: ~/.opencode/agent*/**/*.md}
    - kind: subagent
      path: ${XDG_CONFIG_HOME:-~/.config}/opencode/mode*/*.md
    - {kind: subagent, path: .opencode/mode*/*.md}
    - kind: command
      path: ${XDG_CONFIG_HOME:-~/.config}/opencode/command*/**/*.md
    - kind: command
      path: ${OPENCODE_CONFIG_DIR}/command*/**/*.md
    - {kind: command, path: .opencode/command*/**/*.md}
    - {kind: command, path: ~/.opencode/command*/**/*.md}
runs:
  project: [
    .opencode/plugin*/*.js, .opencode/plugin*/*.ts,
    .opencode/tool*/*.js, .opencode/tool*/*.ts,
  ]
hook:
  file: plugins/skilltrail.js
  kind: plugin
  template: opencode.mjs
  ungated: a skill run as /name, or an attached file
  disabled_with: OPENCODE_PURE
notice:
  headless:
    program: [opencode, "*/opencode", "*/opencode.exe", "*/.opencode"]
    arguments: [run]
    valued: [--agent, -m, --model, --prompt]
    unless: [-i, --interactive]
gate:
  loads:
    - {when: tool_name, is: skill, name: tool_input.name}
