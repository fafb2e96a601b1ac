---
# Words that tell a route to a skill from a look-alike. All in lower case.

# Words that say outright that a skill is meant. A word that is not ASCII needs
# no space beside it.
skill: [skill, skills, スキル, 技能, 스킬]

# Verbs that, right before a name, ask for the skill to be used.
verbs: [
  use, uses, using, invoke, invokes, invoking, load, loads, activate, run,
  call, apply, follow, consult, trigger, see, prefer, try,
]

# The verbs that also make a route of a single word in backticks.
strong_verbs: [use, invoke, load, activate, trigger, run]

# The verbs that make a route of a name with no markup.
invoking: [invoke, invokes, invoking]

# Words between "skill" and its name.
naming: [called, named]

# Words that may stand between a verb and the name.
fillers: [the, our, your, my, this, also, only, both]

# Words that, before a verb or a name, warn against the skill.
negators: [never, not, "don't", dont, avoid, stop, longer, instead, rather]

# Words that, next to a name, say that the name is not a skill's.
other_things: [
  agent, agents, subagent, subagents, sub-agent, package, packages, library,
  module, crate, gem, cli, binary, tool, script, branch, directory, folder,
  file, files, extension, format, label, tag, job, target, repo, repository,
  endpoint, endpoints, route, page, path, url, server, service, table, column,
  field, function, class, variable, flag, install, import, npm, pip,
  libraries, dependency, dependencies, stack, framework, frameworks, scripts,
  branches, container, workspace,
]

# Words that, anywhere on the line, say that /name is an address and not a call.
addresses: [
  endpoint, endpoints, route, routes, url, urls, uri, page, path, paths, api,
  http, https, server, serves, returns, redirect, redirects, probe, mount,
  mounted, volume, directory, folder, poll, polls, responds, response,
  handler, port, localhost,
]

# Words that, right before /name, say that it is an address.
http_verbs: [get, post, put, patch, delete, head, curl]

# Words that, anywhere on the line, say that a person is to ask for the skill.
person: [
  type, types, typed, manually, user, users, human, humans, suggest, recommend,
  remind,
]

# The rest decides whether a name that no skill has is noted as missing.

# Words that, like the verbs, ask for "the NAME skill".
requests: [with, via, through, to, read, check, execute, need, requires]

# A name that is made only of these words, and "skill", stands for any name.
placeholders: [
  name, names, my, your, some, other, another, this, that, example, sample,
  new, old, plugin, namespace, command, cmd, slug, id, xxx, xyz, abc, here,
]

# A hyphenated word with no markup is an adjective if it starts or ends so.
qualifiers: [
  above, already, appropriate, auto, aware, based, below, best, built, bundled,
  called, defined, facing, focused, generated, in, installed, invocable,
  invoked, level, local, matching, mentioned, most, named, newly, non, only,
  oriented, party, per, pre, provided, purpose, related, relevant, same,
  scoped, side, specific, sub, well, wide,
]

# Words that, earlier on the line, say that a name is only an example.
examples: [example, examples, eg, suppose, imagine]
