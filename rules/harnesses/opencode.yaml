---
name: opencode
checked: 1.19.5
home: ${XDG_CONFIG_HOME:-~/.config}/opencode
roots:
  user:
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skills
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skill
    - ~/.opencode/skills
    - ~/.agents/skills
    - ~/.claude/skills
  project:
    - .opencode/skills
    - .opencode/skill
    - .agents/skills
    - .claude/skills
loading:
  order:
    - .opencode/skills
    - .opencode/skill
    - {path: .agents/skills, hidden: true}
    - {path: .claude/skills, hidden: true}
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skills
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/skill
    - ~/.opencode/skills
    - {path: ~/.agents/skills, hidden: true}
    - {path: ~/.claude/skills, hidden: true}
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
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc
    - opencode.json
    - opencode.jsonc
  disable:
    - {in: settings, key: "permission.skill.{name}", is: deny}
  instructions:
    user:
      - ${XDG_CONFIG_HOME:-~/.config}/opencode/AGENTS.md
    project: [AGENTS.md]
    fallback: [CLAUDE.md]
