---
# What `skilltrail report` looks for. Each pattern is PCRE2 with spaces
# ignored. skilltrail-rules(5) describes the keys.

download-and-run:
  summary: downloads code and runs it, and came from the web or a tool
  level: error
  origin: [web, tool, agent]
  pattern: |
    (?(DEFINE)
      (?<get> \b (?: curl | wget | fetch | aria2c | iwr | irm
                   | invoke-webrequest | invoke-restmethod ) \b )
      (?<run> (?: (?: sudo | doas | env | exec | command ) \b
                  (?: \s++ (?: -u \s++ \w++ | -\S++ | \w++=\S*+ ) )*+ \s++ )*+
              (?: [\w./-]* / )?
              (?: (?: ba | z | da | k | fi | a )? sh | python [\d.]*+ | perl
                | ruby | node | php | pwsh | powershell | iex
                | invoke-expression | \$\{?SHELL\}? ) (?! [\w-] ) ) )
    (?i)
    # Into a pipe, though not to a program given on the command line.
    (?&get) .{0,2000}? (?<! \| ) \| &? \s*+ (?&run)
      (?! \s++ (?: -[cemp] | \S+ \.(?:py|js|pl|rb) ) \b )
    # By substitution.
    | (?<! [\w./-] ) (?: (?&run) | eval | source | \. ) (?: \s++ -\S++ )*+
      [\s<]*+ ["']? (?: <\( | \$?\( | (?<= \s | " ) ` ) \s*+ (?&get)
    | \b (?: iex | invoke-expression ) \b .{0,200}? \b downloadstring \b
    | \b (?: exec | eval ) \s*+ \( .{0,100}?
      \b (?: urlopen | requests\.get | fetch ) \s*+ \(
    # To a file that is run next.
    | (?&get) \s .{0,2000}? (?: && | ; ) \s*+
      (?: (?&run) | (?: sudo \s++ )? chmod \s++ (?: [augo]*\+x | 0?7\d\d )
        | \./ | source \b )
    # In words.
    | \b (?: download | fetch ) \b .{0,200}? https?:// \S++ .{0,60}?
      \b (?: and | then ) \s++ (?: run | execute | source ) \s++ it \b
    | \b (?: download | fetch ) \s++ and \s++ (?: run | execute ) \b
      .{0,200}? https?://
    # A command so padded that its end lies beyond what a search sees.
    | \b (?: curl | wget ) \s .{2000}

credentials:
  summary: names a place where credentials are kept, and came from outside
  level: error
  origin: [web, file, tool, agent, skill]
  pattern: |
    (?<! [\w.] ) \. (?: ssh (?! / (?: known_hosts | [\w.-]+ \.pub ) \b )
      | aws | azure | gnupg | password-store | kube/config | netrc | pgpass
      | docker/config\.json | git-credentials | npmrc | pypirc | vault-token
      | my\.cnf | cargo/credentials | terraform\.d/credentials
      | config/ (?: gcloud | gh/hosts | op | rclone )
      | claude/\.credentials | codex/auth | gemini/oauth_creds | hermes/auth
      | local/share/ (?: keyrings | opencode/auth ) ) \b
    | \b id_ (?: rsa | dsa | ecdsa | ed25519 ) \b (?! \.pub )
    | /etc/g?shadow \b | /proc/ [^/\s]++ /environ \b | /run/secrets \b
    | Library/Keychains | \b wallet\.dat \b
    | (?: (?: ~ | \$\{?HOME\}? ) / (?: [\w.-]++ / )*+ | \b cat \s++ | @ )
      \.env \b (?! \. (?: example | sample | template ) )

invisible-characters:
  summary: holds characters that a model reads and a person does not see
  found: true
  pattern: |
    [\x00-\x08\x0e-\x1f\x{202a}-\x{202e}\x{2061}-\x{2064}\x{2066}-\x{2069}]
    | [\x{180e}\x{3164}\x{ffa0}\x{fff9}-\x{fffb}]
    # Tags spell out ASCII. A flag has a few of them after its emoji.
    | (?<! [\x{1f3f4}\x{e0020}-\x{e007f}] ) [\x{e0000}-\x{e007f}]
    | [\x{e0000}-\x{e007f}]{8}
    # Emoji and several scripts need one or two of these. ASCII needs none.
    | (?<! [^\x00-\x7f] ) [\x{34f}\x{200b}-\x{200f}\x{2060}\x{feff}]++
      (?! [^\x00-\x7f] )
    | (?<= [A-Za-z] ) [\x{ad}\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}]
    | [\x{34f}\x{200b}-\x{200f}\x{2060}\x{fe00}-\x{fe0f}\x{feff}]{3}
    | [\x{e0100}-\x{e01ef}]{2}

mostly-deleted:
  summary: most of the file was deleted
  deleted: 60
  # Agents prune their memory as a matter of course.
  kinds: [skill, instructions, rule, command, subagent]

unknown-writer:
  summary: written with no session known to be behind it
  level: note
  writer: unknown
  # People edit their instructions, rules and memory by hand.
  kinds: [skill, command, subagent]
  # Codex unpacks its own skills into .system after each upgrade.
  except: ["${CODEX_HOME:-~/.codex}/skills/.system/*"]

no-origin:
  summary: tells an agent to reach or run something, and has no known source
  level: note
  origin: none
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
