---
name: opencode
checked: 1.19.5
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
