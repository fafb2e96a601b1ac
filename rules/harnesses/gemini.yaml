---
name: gemini
checked: 0.72.0
roots:
  user:
    - ${GEMINI_CLI_HOME:-~}/.gemini/skills
    - ${GEMINI_CLI_HOME:-~}/.agents/skills
  plugin:
    - ${GEMINI_CLI_HOME:-~}/.gemini/extensions/*/skills
  project:
    - .gemini/skills
    - .agents/skills
