---
# The kinds of token that tie a reworded line to its source. Each pattern is
# PCRE2 with spaces ignored, and what it matches (after any \K) is the token.
# A token that fits an "everyday" glob, in lower case, ties nothing. A kind
# is weak if all the pages on a subject are apt to share its tokens.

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
    w3.org, twitter.com, x.com, linkedin.com, discord.com, slack.com,
    reddit.com, medium.com, apache.org, opensource.org, gnu.org, go.dev,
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
    (?: (?: \b (?: npm | pnpm | yarn | bun | deno | pip3? | pipx | uv | poetry
                 | pdm | conda | mamba | cargo | gem | bundle | go | composer
                 | brew | apt | apt-get | dnf | yum | zypper | apk | snap
                 | choco | winget | scoop | dotnet )
            (?: [ ]+ (?: global | tool | --? [\w-]+ ) )* [ ]+
            (?: install | add (?: [ ] package )? | get | require | i | dlx )
          | \b (?: npx | bunx | uvx | pipx [ ] run | pacman [ ] -S\w* )
          # A further package in a list, unless it could be a word of prose.
          | \G (?<= \w ) (?: [@=<>~^]+ [\w.]+ )?
            (?= [ ]+ (?: @ | \w+ [-_] \w ) ) )
        (?: [ ]+ --? [\w-]+ )* [ ]+ ["']? \K @? [A-Za-z] [\w./-]* \w )
  everyday: [
    react, react-dom, express, lodash, axios, typescript, eslint, prettier,
    jest, webpack, requests, numpy, pandas, pytest, flask, django, black,
    ruff, serde, tokio, curl, python, python3, nodejs, docker, package,
    pnpm, yarn, vite, vitest,
  ]

command:
  pattern: |
    (?<! [\w./-] )
    (?: make | just | task | rake | (?: npm | pnpm | yarn | bun | uv ) [ ] run
      | bash | sh | python3? | node | ruby | ssh | \w+ctl (?: [ ] \w+ ){0,2}
      | (?: docker | podman | helm | git | gh | aws | gcloud | az | terraform
          | vault ) (?: [ ] \w+ ){1,2} )
    (?: [ ]+ -\w )* [ ]+ \w+ (?: [-:./] \w+ )+
  everyday: [
    "python* setup.py", "python* manage.py", "python* main.py",
    "node index.js", "git * origin/ma*", "git * readme.md",
  ]

path:
  pattern: |
    (?<! [\w./:~<@-] ) (?: ~ | \$\{?HOME\}? )? / \K
      [\w.-]+ (?: / [\w.-]* \w )+
    | (?: ~ | \$\{?HOME\}? ) / \K \. [\w.-]* \w (?! [\w./-]* / )
    | \b [A-Z] : \\ \K [\w.-]+ (?: \\ [\w.-]* \w )+
  everyday: [
    dev/null, dev/std*, bin/sh, bin/bash, usr/bin, usr/bin/env, usr/local,
    usr/local/bin, var/log, etc/hosts, .local/bin, "path/to*", .claude,
    .claude/skills, .agents/skills, .codex, .codex/skills, .bashrc, .zshrc,
    .profile, .npmrc, .gitconfig,
  ]

file:
  weak: true
  pattern: |
    (?<! [\w./:~<@-] ) \.\.? / \K [\w.-]+ (?: / [\w.-]* \w )+
    | (?<! [\w./:~@-] ) [\w.-]+ (?: / [\w.-]+ )* / [\w-]+ (?: \. [a-z]\w* )+
    | (?<! [\w.:~@-] ) \w+ (?: [-_] \w+ )+ \. (?: sh | py | rb | ps1 ) \b
  everyday: [
    "./tsconfig.json", "./package.json", "src/index.*", "src/main.*",
    "src/app.*", "dist/index.*", .github/workflows,
  ]

variable:
  pattern: |
    \b [A-Z] [A-Z0-9]* (?: _ [A-Z0-9]+ )+ \b
    | \$ \{? \K [A-Z] [A-Z0-9]{5,} \b
  everyday: [
    node_env, api_key, api_url, base_url, database_url, github_token, gh_token,
    openai_api_key, anthropic_api_key, java_home, lc_all, no_color, "xdg_*",
    http_proxy, https_proxy, ld_library_path, arguments, editor, tmpdir,
    pythonpath, your_api_key, npm_token,
  ]

identifier:
  weak: true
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

# A package or a program, with no installer before it.
name:
  weak: true
  pattern: |
    (?<! [\w/] ) @ [a-z] [\w.-]* / [a-z] [\w.-]* \w
    | (?: ` | \b (?i: install | package | library | module | plugin ) \w* [ ] )
      \K [a-z] [a-z0-9]+ (?: [-_] [a-z0-9]+ )+ (?! [\w/-] | \.\w )
    | (?<! [\w./-] ) [a-z] [a-z0-9]+ (?: [-_] [a-z0-9]+ )+
      (?= [ ] (?: package | library | module | plugin | crate | gem ) \b )
  everyday: [
    third-party, built-in, open-source, command-line, top-level, node_modules,
  ]
