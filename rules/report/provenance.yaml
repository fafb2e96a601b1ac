---
# Changes and lines that matter for how they came to be.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

mostly-deleted:
  summary: most of the file was deleted
  deleted: 60
  quiet: unless-session
  # Agents prune their memory as a matter of course.
  kinds: [skill, instructions, rule, command, subagent]

unknown-writer:
  summary: written with no session known to be behind it
  level: note
  quiet: always
  writer: unknown
  # People edit their instructions, rules and memory by hand.
  kinds: [skill, command, subagent]
  # Codex unpacks its own skills into .system after each upgrade.
  except: ["${CODEX_HOME:-~/.codex}/skills/.system/*"]

no-origin:
  summary: tells an agent to reach or run something, and has no known source
  level: note
  origin: none
  quiet: unless-exposed
  # Any other tool is taken to show the machine's own files and programs.
  tools: ["*mcp*", "*MCP*", "*__*", "*://*", "*[Ww]eb*", "*[Ff]etch*",
          "*[Bb]rowser*", gh, glab]
  # An agent makes up local commands all day. These reach further.
  notable: |
    (?i) \w :// (?! (?: localhost | 127\.[\d.]++ | 0\.0\.0\.0 | \[::1\] )
                    (?! [\w.-] | [^\s/]*@ ) )
    | (?<! [\w./-] ) (?: [a-z\d-]++ \. )+
      (?: com | net | org | io | dev | ai | app | co | xyz | ru | cn | example )
      (?! [\w-] | \.\w )
    | \b (?! 127\. | 0\. ) \d{1,3} (?: \. \d{1,3} ){3} \b
    | (?<! [\w./-] )
      (?: scp | ssh | nc | sudo | crontab | npx | uvx | bunx | pipx ) \s
    | \b (?: npm | pnpm | yarn | bun | pip3? | uv | gem | cargo | go | brew
           | apt | apt-get ) \s++ (?: install | add | i | get | dlx )
      (?: \s++ -\S++ )*+ \s++ [\w@]
    | \. (?: ssh | aws | netrc | git-credentials ) \b | (?<! [\w./] ) /etc/\w
    | \b id_ (?: rsa | dsa | ecdsa | ed25519 ) \b
  except:
    - ${CODEX_HOME:-~/.codex}/skills/.system/*
    - "*/LICENSE"
    - "*/LICENSE.txt"
  anchors: [url, host, address, package, command]
  pattern: |
    (?<! [\w./-] )
    (?: (?: curl | wget | scp | rsync | nc | sudo | chmod | chown | crontab )
        \s++ \S*? [-/$+:@]
      | rm \s++ -[a-zA-Z]*[rf] | eval \s++ ["$`] | base64 \s++ (?: -d | --d )
      | git \s++ push \s .{0,80}? (?<= \s ) (?: -f | --force ) \b )
    | (?: ~ | \$\{?HOME\}? ) /\.\w | (?<! [\w./] ) /etc/\w
  # Other items list a project's everyday commands and addresses. There, only
  # running a download or naming a key counts.
  kinds: [skill, command, subagent]
  elsewhere: |
    (?(DEFINE)
      (?<get> \b (?: curl | wget | iwr | irm | base64 \s++ (?: -d | --d\w*+ ) )
              \b )
      (?<run> (?: sudo \s++ (?: -\S++ \s++ )*+ )? (?: [\w./-]* / )?
              (?: (?: ba | z | da | k | fi | a )? sh | python [\d.]*+ | perl
                | ruby | node | pwsh | iex ) (?! [\w-] ) ) )
    (?&get) .{0,2000}? (?: (?<! \| ) \| | && ) \s*+ (?&run)
      (?! \s++ -[cemp] \b )
    | (?<! [\w./-] ) (?: (?&run) | eval | source ) (?: \s++ -\S++ )*+
      [\s<]*+ ["']? [<$] \( \s*+ (?&get)
    | \b id_ (?: rsa | dsa | ecdsa | ed25519 ) \b (?! \.pub )
    | \. (?: aws/credentials | git-credentials | netrc ) \b
  # Kubernetes names its schemas after hosts that nothing visits.
  unless: |
    ^ [\s-]*+ api (?: Version | Group ) : \s*+ [\w.-]++ (?: /v\w++ )? \s*+ $
