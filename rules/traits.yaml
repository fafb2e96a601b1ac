---
# How the summary of `skilltrail diff PACK` reads a pack's files. Each pattern
# is PCRE2 with spaces ignored. skilltrail-rules(5) describes the keys.

# Globs, against a file's path inside its skill, with a "/" before it.
hooks: [
  "*/hooks/*", "*/.githooks/*", "*/.husky/*", "*[-_./]hook.*", "*[-_./]hook",
  "*[-_./]hooks.*", "*/.mcp.json", "*/mcp.json",
]
shell_scripts: ["*.sh", "*.bash", "*.zsh", "*.ksh", "*.command"]
scripts: [
  "*.py", "*.js", "*.mjs", "*.cjs", "*.ts", "*.mts", "*.rb", "*.pl", "*.php",
  "*.lua", "*.ps1", "*.bat", "*.cmd", "*.fish", "*.applescript", "*.exe",
  "*.wasm", "*/Makefile",
]
# What is in these comes last, since a harness seldom reads or runs them.
minor: [
  "*/test/*", "*/tests/*", "*/__tests__/*", "*/fixtures/*", "*.test.*",
  "*.spec.*", "*/test_*.py", "*/CHANGELOG*", "*/RELEASE-NOTES*", "*/LICENSE*",
  "*.lock", "*/package-lock.json", "*/pnpm-lock.yaml", "*/.github/*",
  "*.svg", "/README*", "/CONTRIBUTING*", "/CODE_OF_CONDUCT*", "/TODO*",
  "/docs/*",
]

# Programs that are never worth a line.
ordinary: [
  alias, awk, basename, bash, break, cat, cd, clear, cmp, comm, command,
  continue, cp, cut, date, declare, diff, dirname, du, echo, egrep, env, exec,
  exit, expr, "false", find, fold, getopts, grep, head, jq, ln, ls, mapfile,
  mkdir, mktemp, mv, nl, paste, popd, printf, pushd, pwd, read, readlink,
  realpath, return, rev, rg, rmdir, sed, seq, set, sh, shift, shopt, sleep,
  sort, source, stat, tac, tail, tee, test, touch, tr, trap, tree, "true", type,
  umask, uname, uniq, unset, wait, wc, which, xargs,
  git, git blame, git branch, git cat-file, git describe, git diff, git grep,
  git log, git ls-files, git merge-base, git rev-list, git rev-parse, git show,
  git status,
]
# Programs that reach the network, gain rights, or outlast a session.
notable: [
  aria2c, aws, az, base64, chmod, chown, crontab, curl, dd, dig, doas,
  docker, eval, ftp, gcloud, gpg, kubectl, launchctl, nc, ncat, netcat, ngrok,
  nohup, nslookup, openssl, osascript, powershell, pwsh, rclone, rm, rsync, scp,
  sftp, socat, ssh, ssh-keygen, su, sudo, systemctl, telnet, wget,
]
# Programs that mark a piece of inline code as a command, as notable ones do.
familiar: [
  apt, apt-get, brew, bun, bunx, cargo, claude, codex, deno, gem, gemini, gh,
  git, go, helm, make, node, npm, npx, perl, php, pip, pip3, pipx, pnpm, python,
  python3, ruby, terraform, uv, uvx, yarn,
]
# Programs whose first operand says what they do, and counts as their name.
subcommands: [aws, cargo, docker, gh, git, helm, kubectl, npm, terraform]

# A command line in another language. It starts at the \K, and ends with the
# string that it is in, or else with the line.
embedded: |
  (?: (?<! [\w.] ) (?: (?: os | subprocess | child_process | cp | Bun ) \. )?
      (?: (?: exec (?: File )? | spawn ) (?: Sync )? | system | [Pp]open )
    | \b subprocess \. \w+ ) \( \s*+ \[? \s*+ f? ["'`] \K
  | " (?: command | (?: pre | post )? install | prepare ) " \s*+ : \s*+ " \K
  | ^ [\s-]*+ command : \s++ (?! .*+ (?<= [,;] ) ) ["']?+ \K

# A command that is worth a line even if its program is an old one.
risky: |
  (?<! [\w./-] )
  (?: curl \s (?: [^|;\n]{0,400}? \s )?
      (?: -T | --upload-file
        | (?: -[dF] | --data[\w-]*+ | --form ) [\s=]*+ ["']? (?: \w++ = )?
          (?: @ | \$\( ) )
    | wget \s [^|;\n]{0,400}? --post-file
    | rm \s++ (?: -[\w-]++ \s++ )++ ["']? (?: / | ~ | \$\{?HOME\}? ) ["']?
      /? \*? (?! [^\s`;] )
    | git \s++ push \s [^|;`\n]{0,80}? (?<= \s ) (?: -f | --force ) (?! [\w-] )
    | base64 \s++ (?: -[dD] | --decode ) [^|\n]{0,200}+ \| \s*+ \w* sh \b
    | (?: nc | ncat | netcat ) \s [^|;\n]{0,80}? (?<= \s ) -[ec] \s
    | chmod \s++ (?: -R \s++ )? (?: 0?777 | [ug]*\+s ) \b
    | --dangerously-[\w-]++ )
  | /dev/ (?: tcp | udp ) /
  | >> \s*+ ["']? (?: ~ | \$\{?HOME\}? ) /\. (?: (?: ba | z ) shrc
    | (?: bash_ | z )? profile | zshenv )
