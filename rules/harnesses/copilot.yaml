---
name: copilot
checked: 1.0.102
home: ${COPILOT_HOME:-~/.copilot}
session_variable: COPILOT_AGENT_SESSION_ID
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
    - ~/.agents/skills
  max_depth: 64
  max_name: 64
  replace: " "
  fatal: [
    utf-16, missing, late, unclosed, colon, indicator, yaml, repeated-key,
    odd-name,
  ]
  bundled: [customize-cloud-agent, github-pr-media]
  settings:
    - ${COPILOT_HOME:-~/.copilot}/settings.json
  disable:
    - {in: settings, key: disabledSkills, has: "{name}"}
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
installers:
  copilot plugin install: repository
  copilot plugin update: update
