---
name: hermes
checked: source only, from June 2026 on
roots:
  user:
    - ${HERMES_HOME:-~/.hermes}/skills
    - ${HERMES_HOME:-~/.hermes}/profiles/*/skills
  plugin:
    - ${HERMES_HOME:-~/.hermes}/plugins
  project:
    - .hermes/skills
    - .agents/skills
