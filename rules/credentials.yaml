---
# Files that hold credentials. A version stores only such a file's name, size
# and keyed hash. Names are fnmatch(3) patterns in which case does not count. A
# name also covers its backups, such as .env.bak.

# Example files are stored as usual, unless they hold a private key.
examples: [
  "*example*", "*sample*", "*template*", "*.tmpl", "*.tpl", "*.dist",
  "*.defaults", "*.schema", "*.schema.*", "*.pub",
]
backups: ["*.bak", "*.backup", "*.old", "*.orig", "*.save", "*.[0-9]"]

# A rule has `names`, or `holding`, a PCRE2 pattern in extended mode that the
# content must match, or both. With `runtime`, no copy is kept of runtime data
# that matches, whatever its name.
credentials:
  - names:
      [
        .env, ".env.*", ".env-*", ".env_*", "*.env", .flaskenv, .dev.vars,
        .netrc, _netrc, .pgpass, .git-credentials, .htpasswd, .vault-token,
        .s3cfg, .boto, .dockercfg, kubeconfig, "*.kubeconfig",
        .dockerconfigjson, .authinfo, .mylogin.cnf, credentials.tfrc.json,
        "*.tfstate", "*.keytab",
        credentials, .credentials, "*credentials.json", "*credentials.y*ml",
        "*credentials.toml", "*credentials.ini", "*credentials.txt",
        "*credentials.csv", "*accessKeys.csv", "*creds.json",
        "client_secret*.json",
        secrets, .secrets, secret, "*.secret", secret.txt, secrets.txt,
        secrets.json, .secrets.json, "secrets.y*ml", secrets.toml,
        token, "*.token", "*[-_]token", token.txt, "*[-_.]token.txt",
        token.json, token.pickle,
        "*api[-_]key", "*api[-_]key.txt", "*apikey", "*apikey.txt",
        password, .password, password.txt, cookies.txt,
        id_rsa, id_dsa, id_ecdsa, id_ecdsa_sk, id_ed25519, id_ed25519_sk,
        "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
      ]

  # Not a Keynote file, which is a ZIP archive, nor a public key.
  - names: ["*.key"]
    holding: '\A(?! PK\x03\x04 | \s*-----BEGIN\ (?:PGP\ |RSA\ )?PUBLIC )'

  # Settings, if a secret is spelled out and not taken from a variable.
  - names:
      [
        .npmrc, .yarnrc, .yarnrc.yml, .pypirc, .envrc, .my.cnf, rclone.conf,
        "*.tfvars", .terraformrc, .databrickscfg, .pg_service.conf, pip.conf,
        pip.ini, .condarc, .gemrc, .gitconfig, .curlrc, .wgetrc, .msmtprc,
        gradle.properties, .sentryclirc,
      ]
    holding: >-
      (?im) (?: token | _auth | AuthIdent | pass(?:word|wd)? | secret | _key )
      ["']? [\ \t]* [=:\ ] [\ \t]* ["']? [^\s"'$<=:]
      | ://[^\s/:@]+:[^\s/@$]+@

  # The settings of Maven and NuGet.
  - names: [settings.xml, nuget.config]
    holding: >-
      (?i) <pass(?:word|phrase)> [^\s<$] | Password" \s+ value=" [^"%$]

  # The logins of Docker, Kubernetes, GitHub's client, AWS SSO and WireGuard,
  # whose files have common names or any.
  - holding: >-
      \A \s* \{ (?s:.*?) "auths" \s*: (?s:.*?)
      "(?:auth|identitytoken|password)" \s*:\s* " (?!(?i)your) [^"\s<$]
  - holding: >-
      (?m) ^users: (?s:.*?) ^[\ -]+ user: (?s:.*?)
      ^\ + (?: (?:\w+-)?token | client-key-data | client-secret | password ) :
      \ + ["']? (?!(?i)your) [\w+/]
  - holding: '(?m) ^\ + oauth_token: \ + (?!(?i)your) \w{8}'
  - holding: >-
      \A \s* \{ (?= (?s:.*?) "startUrl" ) (?s:.*?) "accessToken" \s*:\s* "\w
  - holding: '(?m) ^PrivateKey \ * = \ * [A-Za-z0-9+/]{43}='

  # Files that a login leaves. Files of design tokens have the same names.
  - names:
      [
        "*token*.json", "*auth*.json", "*cookies.json", "*session*.json",
      ]
    runtime: true
    holding: >-
      (?i) " (?: (?:access|refresh|id|auth|api|bot)?_?token | \w*api_?key
      | \w*secret | password ) " \s* : \s* " [^"\s<$]{8}

  # A cloud's key file, whatever it is called.
  - holding: >-
      \A \s* \{ (?s:.*?) (?: "private_key" \s*:\s* "-----BEGIN[A-Z\ ]+-----\\n
      [A-Za-z0-9+/]{16} | "type" \s*:\s* "authorized_user" )
  - holding: >-
      (?im) \A (?: \s* [\#;].*\n )* \s* \[ (?s:.*?)
      ^ aws_secret_access_key [\ \t]* = [\ \t]* [A-Za-z0-9+/]{40}

  # A private key, whatever it is called.
  - holding: >-
      (?m) ^-----BEGIN\ [A-Z0-9\ ]* PRIVATE\ KEY (?:\ BLOCK)? ----- \r?\n
      (?: [\w-]+:.*\n | \r?\n )* [\w+/=-]{8}
  # A key that is indented or in a string. There a short key is only an example.
  - holding: >-
      -----BEGIN\ [A-Z0-9\ ]* PRIVATE\ KEY (?:\ BLOCK)? -----
      (?: \s | \\[rn] | [\w-]+:[^\n\\]*+ )*+ [A-Za-z0-9+/]{60}
  - holding: '\A PuTTY-User-Key-File-'
  - holding: '(?m) ^AGE-SECRET-KEY-1[A-Z0-9]{58}'
