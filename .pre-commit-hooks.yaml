---
- id: skilltrail
  name: skilltrail check
  description: Find harmful lines and broken routes in what agents will obey.
  language: script
  entry: scripts/pre-commit.sh
  # A commit that only deletes a skill has no files to pass.
  always_run: true
  require_serial: true
