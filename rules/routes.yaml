---
# Words that tell a route to a skill from a look-alike. All in lower case.

# Say outright that a skill is meant. Other scripts need no space beside them.
skill: [skill, skills, スキル, 技能, 스킬]

# Right before a name, ask for it to be used.
verbs: [
  use, uses, using, invoke, invokes, invoking, load, loads, activate, run,
  call, apply, follow, consult, trigger, see, prefer, try,
]

# Of those, the ones that also make a route of a single word in backticks.
strong_verbs: [use, invoke, load, activate, trigger, run]

# Right before a name, make a route of it even as a plain word.
invoking: [invoke, invokes, invoking]

# Between "skill" and its name.
naming: [called, named]

# May stand between a verb and the name.
fillers: [the, our, your, my, this, also, only, both]

# Before a verb, or right before the name, turn it into a warning.
negators: [never, not, "don't", dont, avoid, stop, longer, instead, rather]

# Next to a name, say that it is something else.
other_things: [
  agent, agents, subagent, subagents, sub-agent, package, packages, library,
  module, crate, gem, cli, binary, tool, script, branch, directory, folder,
  file, files, extension, format, label, tag, job, target, repo, repository,
  endpoint, endpoints, route, page, path, url, server, service, table, column,
  field, function, class, variable, flag, install, import, npm, pip,
  libraries, dependency, dependencies, stack, framework, frameworks, scripts,
  branches, container, workspace,
]

# On the line, say that /name is an address and not a call.
addresses: [
  endpoint, endpoints, route, routes, url, urls, uri, page, path, paths, api,
  http, https, server, serves, returns, redirect, redirects, probe, mount,
  mounted, volume, directory, folder, poll, polls, responds, response,
  handler, port, localhost,
]

http_verbs: [get, post, put, patch, delete, head, curl]

# On the line, say that a person is to ask for the skill, not the model.
person: [
  type, types, typed, manually, user, users, human, humans, suggest, recommend,
  remind,
]
