---
# Commands that install skills or packages. To add an installer, add a line
# here, and a row to installers_name_what_they_install in tests/unit/shell.c. A
# harness's own commands go under the same key in its profile, in harnesses/.
#
# The key is the program and the words that follow it, with | between
# alternatives. Options are skipped, as is a runner such as npx or uvx.
# The value says what the remaining operands are:
#
#   repository         a URL, a path, or OWNER/NAME on GitHub; it holds skills
#   repository-option  the same, but given by --url or --repo alone
#   catalogue          as prefixed, or a name that only the program knows
#   prefixed           npm:PACKAGE, git:REPOSITORY, a URL or a path
#   update             skills that are installed already, or nothing
#   clone              a repository, and a folder that defaults to its name
#   export             a repository, and a folder that defaults to "."
#   npm, pypi          packages of that registry
#
# A new kind is a function, and a row of kinds[], in scanner/shell/install.c.
installers:
  skills|openskills add|install|i: repository
  skills|openskills|clawhub|clawdhub update|upgrade: update
  add-skill: repository
  clawhub|clawdhub install: catalogue
  gh skill|skills install|add: repository
  gh skill|skills|extensions|plugin|plugins update: update
  gh repo clone: clone
  hg clone: clone
  svn checkout|co|export: clone
  degit|tiged: export
  npm|pnpm|yarn|bun install|i|add: npm
  yarn global add: npm
  pip|pip3|pipx install: pypi
  uv pip|tool install: pypi
  uv|poetry add: pypi
