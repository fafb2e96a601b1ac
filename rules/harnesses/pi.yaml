---
name: pi
checked: 0.73.1
roots:
  user:
    - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/skills
    - ~/.agents/skills
  plugin:
    - ${PI_CODING_AGENT_DIR:-~/.pi/agent}/git
  project:
    - .pi/skills
    - .agents/skills
