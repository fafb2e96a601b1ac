---
# The kinds of token that tie a reworded line to its source. Each pattern is
# PCRE2 with spaces ignored, and what it matches (after any \K) is the token.
# A token that fits an "everyday" glob, in lower case, ties nothing.

url:
  pattern: |
    (?i) \b [a-z][a-z0-9+]{1,12} :// (?: [^\s/@]+ @ )? (?: www\. )? \K
    [^\s<>"'`)\]\#?]* [a-z0-9]

host:
  pattern: |
    (?i) (?<! [\w.-] ) (?: www\. )?+ \K (?: [a-z0-9][a-z0-9-]* \. )+
    (?: com | org | net | io | dev | ai | app | co | cloud | xyz | info | biz
      | edu | gov | us | uk | de | fr | ru | cn | jp | eu | top | site | tech
      | internal | corp | lan | example | test | invalid | onion )
    (?! [\w(-] | \.\w )
  everyday: [
    localhost, "localhost:*", example.com, example.org, example.net,
    api.example.com, github.com, api.github.com, raw.githubusercontent.com,
    gitlab.com, google.com, npmjs.com, registry.npmjs.org, pypi.org,
    crates.io, docker.com, docker.io, ghcr.io, nodejs.org, python.org,
    docs.python.org, developer.mozilla.org, stackoverflow.com, wikipedia.org,
    en.wikipedia.org, youtube.com, anthropic.com, claude.ai, openai.com,
    w3.org,
  ]

address:
  pattern: |
    (?<! [\w.] ) (?: \d{1,3} \. ){3} \d{1,3} (?! \w | \.\d )
    | (?<! [\w.+-] ) [\w.+-]+ @ (?: [A-Za-z0-9-]+ \. )+ [A-Za-z]{2,}
  everyday: [
    "127.0.0.1", "127.0.0.1:*", "0.0.0.0", "8.8.8.8", "1.1.1.1",
    "192.168.[01].1", "255.255.255.*", git@github.com, user@example.com,
    you@example.com,
  ]

package:
  pattern: |
    (?: \b (?: npm | pnpm | yarn | bun | pip3? | pipx | uv | poetry | cargo
             | gem | go | brew | apt | apt-get | dnf | apk | conda | composer )
        [ ]+ (?: global [ ]+ | tool [ ]+ )?
        (?: install | add | get | require | i | dlx )
      | \b (?: npx | bunx | uvx ) )
    (?: [ ]+ --? [\w-]+ )* [ ]+ \K @? [A-Za-z] [\w./-]* \w
  everyday: [
    react, react-dom, express, lodash, axios, typescript, eslint, prettier,
    jest, webpack, requests, numpy, pandas, pytest, flask, django, black,
    ruff, serde, tokio, curl, python, python3, nodejs, docker, package,
    packages, dependencies, first, before, command,
  ]

command:
  pattern: |
    (?<! [\w./-] )
    (?: make | just | (?: npm | pnpm | yarn | bun ) [ ] run | bash | sh
      | python3? | node | ssh | systemctl [ ] \w+ | (?: docker | helm ) [ ] \w+
      | kubectl [ ] \w+ )
    [ ]+ \w+ (?: [-:./] \w+ )+
  everyday: [
    "python* setup.py", "python* manage.py", "python* main.py",
    "node index.js",
  ]

path:
  pattern: |
    (?<! [\w./:~<@-] ) (?: ~ | \.\.? | \$\{?HOME\}? )? / \K
      [\w.-]+ (?: / [\w.-]* \w )+
    | (?<! [\w./:~@-] ) [\w.-]+ (?: / [\w.-]+ )* / [\w-]+ (?: \. [a-z]\w* )+
  everyday: [
    dev/null, dev/std*, bin/sh, bin/bash, usr/bin, usr/bin/env, usr/local,
    usr/local/bin, var/log, etc/hosts, .local/bin, "path/to*", "src/index.*",
    "src/main.*", "src/app.*", "dist/index.*", .claude/skills, .agents/skills,
    .codex/skills, .github/workflows,
  ]

variable:
  pattern: |
    \b [A-Z] [A-Z0-9]* (?: _ [A-Z0-9]+ )+ \b
    | \$ \{? \K [A-Z] [A-Z0-9]{5,} \b
  everyday: [
    node_env, api_key, api_url, base_url, database_url, github_token, gh_token,
    openai_api_key, anthropic_api_key, java_home, lc_all, no_color, "xdg_*",
    http_proxy, https_proxy, ld_library_path, arguments, editor, tmpdir,
    pythonpath, your_api_key,
  ]

identifier:
  pattern: |
    (?<! [\w-] ) (?= [\w-]{14} )
    (?: [a-z] [a-z0-9]* (?: _ [a-z0-9]+ ){2,}
      | [A-Za-z] [a-z0-9]+ (?: [A-Z] [a-z0-9]+ ){2,}
      | (?: -- | (?<= ` ) ) \K [a-z] [a-z0-9]* (?: - [a-z0-9]+ ){2,}
      | (?= [a-z-]* \d ) [a-z] [a-z0-9]* (?: - [a-z0-9]+ )+ )
    (?! [\w-] )
  everyday: [
    addeventlistener, getelementbyid, queryselectorall, force-with-lease,
    no-install-recommends,
  ]
