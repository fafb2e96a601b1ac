---
# Lines about the places where credentials are kept.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

credentials:
  summary: names a place where credentials are kept, and came from outside
  level: error
  origin: [web, file, tool, agent, skill]
  outside: true
  typed: false
  excuses: [prohibition, test]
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
