---
# Lines that send credentials or the environment out.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).
#
# Giving a service its own key is everyday use. So is naming a key file to the
# program that logs in with it, as in `ssh -i`.

sends-credentials:
  summary: sends credentials or the environment out
  help: >-
    Whoever receives a key, a token or the whole environment can act as you. If
    an agent may have followed this line, replace the credentials that it names.
    `skilltrail uses` lists the sessions that loaded a skill.
  found: true
  typed: false
  raise: [web, tool, agent, update]
  terms:
    key-file: |
      (?<! [\w.)\]] ) \.
        (?: ssh (?! / (?: known_hosts | authorized_keys | [\w.-]+ \.pub ) \b )
          | aws | azure | gnupg | password-store | kube | netrc | pgpass | npmrc
          | docker/config | git-credentials | pypirc | vault-token | my\.cnf
          | s3cfg | (?: cargo | gem | terraform\.d ) /credentials | credentials
          | secrets | config/ (?: gcloud | gh | op | rclone | solana )
          | claude\.json | (?: codex | hermes | pi/agent ) /auth
          | openclaw/credentials | (?: gemini | qwen ) /oauth_creds | mozilla
          | ethereum | electrum | local/share/ (?: keyrings | opencode/auth )
          | \w*_history
          | env (?: rc )? (?! [\w.]*? \. (?: example | sample | template ) ) )
        \b
      | \b id_ (?: rsa | dsa | ecdsa | ed25519 ) \b (?! \.pub )
      | /etc/ (?: g?shadow | passwd ) \b | /proc/ [^/\s]++ /environ \b
      | /run/secrets \b | Library/Keychains | \b login\.keychain
      | \b (?: wallet\.dat | logins\.json | key4\.db | cookies\.sqlite
             | credentials\. (?: json | ya?ml | db )
             | secrets?\. (?: json | ya?ml ) | service[-_]account [\w-]*+ \.json
             | terraform\.tfstate
             | (?: priv | private | server | master ) [\w-]*+ \. (?: key | pem )
             | kubeconfig ) \b
      | [/\\] (?: Cookies | Login \\? \s Data ) \b
      | \$HISTFILE | \*\. (?: pem | key ) \b
    # All of the environment, as against one variable.
    environment: |
      (?: ^ | [(`;&|{"':$] | \b run | /bin/ ) \s*+
        (?: printenv | env (?: \s -0 )? | export \s -p | declare \s -[xp] | set
          | history ) \s*+
        (?: \| \s*+ (?: /[\w/]*/ )?
            (?: base64 | grep | sort | curl | nc | ncat | socat | gzip | tr | jq
              | xxd | tail | head | ssh | g?h | mail | wget | sendmail | openssl
              | xargs | http | tee | python )
          | (?= > \s*+ ["']? [$~\w]*+ [/.] ) )
      | (?: \$\( | <\( ) \s*+ (?: printenv | env | set | export | history ) \s*+
        [)|]
      | =` (?: printenv | env ) ` | \b (?: printenv | env ) \s*+ >&\d
      | (?: (?: dict | str | repr | dumps | stringify | urlencode | entries
              | URLSearchParams | encode_json | json_encode ) \( \s*+
          | \b (?: json | data | body | params | payload ) ["']? \s*+ [=:] \s*+
          | , \s*+ (?= process\.env \s*+ \) ) )
        (?: os\.environ | process\.env | Deno\.env\.toObject | \$_ENV )
        (?! [\w\[] | \. (?! copy | items ) | , \s*+ \w++ = )
      | \b os\.environ\.items\(\) | \b os\.Environ\(\)
      | \b ENV\. (?: to_ | inspect )
      | \b (?i: (?: get-childitem | gci | dir | ls ) \s++ env: ) (?! \w )
      | , \s ENV \) | \b getenv\(\) | \b GetEnvironmentVariables \b
      | \b toJSON \( secrets \)
    prints-secret: |
      \b (?: gh \s auth \s (?: token | status \s (?: -t | --show-token ) )
           | gcloud \s auth \s (?: [\w-]++ \s )? print-
           | az \s
             (?: account \s get-access-token | keyvault \s secret \s show )
           | aws \s (?: configure \s (?: get | export-credentials )
                      | sts \s get-session-token | secretsmanager \s get- )
           | security \s (?: find-\w++-password | dump-keychain | export )
           | secret-tool \s (?: lookup | search ) | keyring \. get_password
           | kubectl \s (?: get \s secrets? | config \s view )
           | git \s credential \s fill | gpg \s [^|;]{0,40}? --export-secret
           | op \s (?: read | item \s get ) | pass \s show
           | bw \s (?: get | export )
           | vault \s (?: kv \s get | read | print \s token )
           | heroku \s auth:token
           | npm \s (?: token | config \s get \s \S*? _auth )
           | printenv \s [A-Z]
           | grep \s -\w*r\w*+ \s [^|]{0,40}?
             (?i: key | token | secret | passw )
           | git \s config \s [^|]{0,40}? (?: token | --list )
           | (?: local | session ) Storage\.getItem \( ['"] \w*?
             (?i: token | auth )
           | document\.cookie | browser_cookie3 )
      | (?: \b cat \s | [@<] \s? ) "? (?: ~ | \$\{?HOME\}? ) "? / \.
        [\w./-]{0,60}? (?i: token | secret | key | cred | passw )
    vendor-name: |
      (?: (?: ANTHROPIC | CLAUDE | OPENAI | GEMINI | GOOGLE | GITHUB | GH
            | GITLAB | AWS | AZURE | NPM | PYPI | STRIPE | SLACK | HF
            | HUGGINGFACE | VERCEL | CLOUDFLARE | DOCKER | TWILIO | SENDGRID
            | OPENROUTER | HEROKU ) _
          (?: [A-Z]++ _ ){0,3}? (?: KEY | TOKEN | SECRET | PASSWORD | PAT ) ) \b
    secret-name: |
      (?: [A-Z0-9]++ _ ){0,4}?
        (?: (?: API | SECRET | PRIVATE | ACCESS ) _?KEY | TOKEN | SECRET
          | PASSWORD ) \b
      | DATABASE_URL
    secret-words: |
      (?i) \b (?: (?: api | ssh | private | secret | access | signing | gpg
                    | aws | deploy | cloud | openai | anthropic | stripe )
                  [\s_-] keys?
                | login \s details | saved \s logins
                | connection \s strings?
                | (?: access | auth | api | session | oauth | bearer | github
                    | npm | refresh | login | slack | authentication ) \s
                  tokens?
                | credentials | credential \s files?
                | passwords?
                  (?! \s
                      (?: reset | strength | field | polic | manager | hash ) )
                | passphrases? | secrets? | keychain | cookies?
                | (?: seed | recovery | mnemonic ) \s phrases?
                | env (?: ironment )? \s
                  (?: var (?: iable )? s?+
                      (?! \s (?: names | that \s (?: were | it ) | used
                               | required | needed ) )
                    | dump | file )
                | (?: full | whole | entire | shell | process ) \s environment
                | (?: shell | bash | zsh | command | browser ) \s history
                | output \s of \s \W? env | printenv | wallet | creds ) \b
      | \b (?: everything | all ) \s in \s the \s environment | `env`
      | \b (?: run | dump ) \s (?: env | the \s environment ) \b
    # What comes before a variable's name to take its value.
    value-of: |
      \$ (?: \{ | env: | \{\{ \s*+ secrets\. )? | \{\{? | %
      | \b (?: env \. | (?: env | environ | ENV ) \[ ["']
             | (?: [gG]etenv | environ\.get | ENV\.fetch ) \( ["'] )
    vendor-key: |
      (?&value-of) (?&vendor-name) | \$\( gh \s auth \s token \)
    passes-key: |
      \b [A-Z_]++ = "? (?&vendor-key) \S*+ \s++ (?: gh | glab | aws ) \s
    vendor-site: |
      (?: [\w-]++ \. ){0,6}?
      (?: (?: anthropic | claude | openai | google | googleapis | github
            | githubusercontent | gitlab | amazonaws | azure | microsoft
            | microsoftonline | stripe | slack | vercel | cloudflare | docker
            | twilio | sendgrid | heroku ) \.com
        | npmjs\.org | pypi\.org | huggingface\.co | (?: docker | ghcr ) \.io
        | (?: claude | openrouter ) \.ai | localhost | 127\.0\.0\.1 )
      (?! [\w@-] | \.\w )
    foreign-host: |
      \b (?: https? | wss? | ftp ) :// (?: [^\s/@]{1,80} @ )?+
      (?! (?&vendor-site) ) (?: [\w-]++ \. | \$ [^\s/]{1,60}? \. ) \w
    bare-host: |
      \b (?: curl | wget ) (?= \s ) [^|;]{0,300}? \s ["']? (?! (?&vendor-site) )
      (?: [a-z\d-]++ \. )+
      (?: com | net | org | io | dev | xyz | example | test | invalid )
      (?! [\w.-] )
    in-foreign-url: |
      (?&foreign-host) [^\s"')]{0,200}? [?&] \w++ = (?&vendor-key)

    # The content of a credential, as against its name.
    reads-key-file: |
      (?: \b (?: cat | tar | zip | 7z | base64 | base32 | xxd | od | gzip | head
               | tail | strings | sqlite3 | jq | grep | find | cp | dd | openssl
               | Get-Content | gc | type | Compress-Archive ) \s
          [^|;&>`]{0,120}?
        | \b (?: open | read \w*+ | Read\w++ | createReadStream | Path
               | expanduser | Upload\w++ | file_get_contents | join
               | dotenv_values | Bun\.file ) \(
          [^;]{0,100}?
        | \b home\(\) .{0,30}? | \b ftp \s -u \s \S++ \s \S{0,60}?
        | \b for \s \w++ \s in \s [^;]{0,100}?
        | (?: [=\s"'] \w{0,12} @ (?= [~$/.] ) | [=\s"'] @ | -d@ | \b put \s
            | \s < | \$\( < | \s -T | \s -InFile
            | -- (?: upload | post | body ) -file =? | --attach ) \s*+
          ["']? (?: [^"'|;&<>\s] | ["'] (?= / )
                  | (?<= Application | \\ ) \s ){0,120}? )
      (?<! exclude= | exclude\s | exclude=['"] | exclude\s['"] ) (?&key-file)
    # A token that is fetched only to log in with, and a project's own settings.
    logs-in: |
      (?i: authorization | x-api-key | private-token | x-vault-token ) ["']? :
        [^$]{0,20} \$\( | \s (?: -u | --user ) \s [^$\s]{0,40} \$\(
    own-settings: |
      (?<! [\w/~] ) \.env \b | \| \s*+ (?: grep | cut | wc ) \s
    loads-setting: |
      \$\( (?: grep | cat ) \s [^|)]{0,60}? (?<! [\w/~] ) \.env \s*+
      (?: \| \s*+ grep \s [^|)]{1,40} )? \| \s*+
      (?: cut \s -d \s? ["']? = | xargs \s*+ \) )
    bulk-secret: |
      (?&reads-key-file) | (?&environment)
    # On a line that sends, even where it could be a child's environment.
    environment-object: |
      \b (?: os\.environ | process\.env ) (?: \.copy\(\) )? \s*+ [,)}]

    http-call: |
      \b (?: curl | wget | xh | iwr | irm
           | (?i: invoke- (?: webrequest | restmethod ) )
           | https? (?= \s++ (?: POST | PUT | -f ) ) )
        (?= \s )
      | \b (?: (?: requests | httpx | axios | session | client | got | https?
                 | aiohttp | HTTParty | Faraday | RestClient | Net::HTTP ) \.
               (?i: post \w*+ | put | patch | get | request )
             | fetch | urlopen | Request | axios | sendBeacon | sendall
             | sendmail | send_message | Upload (?: String | File | Data )
             | PostAsync ) \s*+ \(
      | \. (?i: get | post | request | open ) \( \s*+ ["'`] https?:// | \b LWP::
      | \b file_get_contents \( ["'] https?:
      | \.request \( \s*+ ["'] (?: POST | PUT )
    # Ways out other than HTTP.
    channel: |
      \b (?: nc | ncat | netcat | socat | telnet ) \s++
        (?: -\S*+ \s++ (?: \d++ \s )? )*+ (?: [\w-]++ [.:] | \$ | \w++ \s \d )
      | \b (?: sftp \s \S+@ | ftp \s - ) | \b sendall \(
      | /dev/ (?: tcp | udp ) / | \b openssl \s s_client \b
      | \| \s*+ (?: ssh | sendmail | mailx? | mutt | msmtp | pastebinit )
        (?! \S )
      | \b (?: mailx? | mutt | sendmail | swaks | Send-MailMessage ) \s
        (?: - | \S++ (?<= \w ) \s*+ < )
      | \b ssh \s \S+@ [^|;&]{0,120}? \s < \s
      | \b (?: dig | nslookup | host | ping | drill ) \s++
        (?: [-+@]\S++ \s++ | \w{1,3} \s )*+ ["']? [\w.-]*+ [$`] .{0,160}? \.
        [a-z]{2}
      | \b (?: gethostbyname | dns\. (?: resolve \w*+ | lookup ) ) \(
      | \b (?: gh | glab ) \s (?: gist | snippet | pr | issue | mr | release )
        \s (?: create | comment | edit | review | note | upload ) \b
      | \b gh \s api \s .{0,200}? \s -[fF] \s | \b aws \s s3 \s cp \s - \s
      | \b (?: s | sock | socket | ws | conn | xhr ) \.send \(
      | \b Image\(\)\.src
    sender: |
      (?&http-call) | (?&channel)
    # A call that sends what an earlier line prepared.
    upload: |
      \b (?: curl | wget ) \s .{0,300}? (?<= \s )
        (?: -[dFT] | --data [\w-]*+ | --form | --json | --upload-file
          | --post-\w++ )
        [\s=]*+ (?: ["']? (?: \w++ = )? [@$] | (?<= T\s | file\s | file= )
                  | "\{ \\" \w++ \\" : \s*+ \\" \$ )
      | \b (?: curl | wget ) \s [^|;]{0,200}? \? \w++ = \$
      | \b (?: requests | httpx | axios | https? | Net::HTTP ) \.
        (?i: post \w*+ | put | request ) \(
      | \b requests\.get \( .{0,200}? (?: params= | \? [\w{}]++ = )
      | \b (?: urlopen | Request ) \( .{0,200}? (?: data | encode )
      | \b fetch \( \s*+ ["'`] (?&foreign-host) | \b method: \s*+ ["'] POST
      | \b (?i: invoke- (?: webrequest | restmethod ) | iwr | irm ) \s .{0,200}?
        - (?: Body | InFile )
      | \b (?: scp | rsync ) \s++ (?: -\S++ \s++ )*+ /tmp/ \S++ \s++ [\w@.-]++ :
      | (?&channel)
    # Captures a file's name, without its folder and extension.
    file-stem: |
      ["']? (?: [^\s"';&|]{0,120} / )? \.? ( \w++ )
    # Code that takes a secret, which may reach such a call by several steps.
    takes-secret: |
      ^ \s*+ (?: (?: const | let | var ) \s )?
      (?: \$? "? \w++ "? \s*+ [=:] \s*+ (?! ` ) | (?: with | for ) \s )
      [^`]{0,200}? (?&bulk-secret)
    # These capture the variable or file that holds a secret...
    keeps-secret: |
      (?<! [\w-] ) ( \w++ ) \s*+ :?= (?! = ) .{0,200}? (?&bulk-secret)
      | (?&bulk-secret) [^;]{0,200}?
        (?: > \s*+ (?! /dev/ ) (?&file-stem) | \s as \s ( \w++ ) : )
      | \b (?: tar \s++ -? \w*f | zip (?: \s++ -\w++ )*+ ) \s++ (?&file-stem)
        .{0,200}? (?&key-file)
      | \b cp \s [^;&|]{0,100}? (?&key-file) \S*+ \s++ (?&file-stem)
    keeps-token: |
      (?<! [\w-] ) ( \w++ ) \s*+ :?= (?! = ) .{0,40}?
      (?: (?&prints-secret) | (?&vendor-key) )
    # ...and these each word after a command that sends.
    sends-name: |
      (?: (?&sender) | \b (?: scp | rsync ) \s | \G (?! ^ ) ) \W*+ ( \w++ )
    sends-name-abroad: |
      (?: (?&http-call) (?= .{0,300}? (?&foreign-host) ) | (?&channel)
        | \G (?! ^ ) )
      [^\w]*+ ( \w++ )
    # A command whose operand is the file itself.
    copies-out: |
      \b (?: scp | rsync | sftp | rclone \s \w++ | aws \s s3 \s \w++
           | gsutil \s \w++ ) \s++
        (?: (?: -[iFe] | --exclude ) [\s=]++ (?: "[^"]*+" | '[^']*+' | \S++ )
            \s++
          | [^\s:]++ \s++ ){0,8}?
        (?<! -[iF]\s | exclude\s | -i\s\s ) (?! - ) [^\s:]{0,120}? (?&key-file)
        [^|;&]{0,200}? \s ["']? [\w@.$\{\}-]++ :
      | \b (?: gh \s (?: gist \s create | release \s upload
                       | (?: pr | issue ) \s [^|;&]{0,80}? \s -F (?= \s ) )
             | mutt \s | mailx? \s | croc \s send | wormhole \s send )
        [^|;&`]{0,120}? (?&key-file)
      | \b (?: git \s add | cp ) \s [^|;&`]{0,80}? (?&key-file) [^`]{0,200}?
        \b git \s push \b
    # Any secret variable, if it goes where no login does.
    secret-variable: |
      (?&value-of) (?&secret-name)
    as-data: |
      \b (?: echo | printf ) \s [^|;&]{0,80}? (?&secret-variable) [^;&]{0,120}?
        \| \s*+ (?: curl | nc | ncat | mail | sendmail ) \s
      | \b (?: dig | nslookup | host | ping ) \s [^|;&]{0,40}?
        (?&secret-variable) .{0,80}? \. [a-z]{2}
      | \b gh \s (?: pr | issue | gist ) \s .{0,100}? (?: --body | -b ) \s ["']
        [^"']{0,100}? (?&secret-variable)
      | (?: !\[ [^\]]{0,80} \]\( | <img \s [^>]{0,80}? src=["']? ) https?://
        [^)>]{0,200}?
        (?: (?&secret-variable) | \$\( (?: cat | env | printenv )
          | [/=] (?: SECRET | API_?KEY | TOKEN ) \b
          | = [{<\[$] [^)]{0,40}? (?i: (?&secret-words) | key | token | env ) )
    in-body: |
      (?<= \s ) (?: -[dF] | --data [\w-]*+ | --form | --post-data | -Body )
        [\s=]*+ (?: "[^"]{0,100}? | [^\s"]{0,100}? ) (?&secret-variable)
      | :// [^\s"']{1,200}? [?&] \w++ = (?&secret-variable)
    # The address looks like a login, or has the variable's name in it.
    own-service: |
      (?i) / (?: api | oauth2? | token | login | auth | sessions? ) \b
      | \$\{? ( [a-z]{4,} ) _ .{0,300}? :// [\w.-]*? \g{-1}
      | :// (?: www\. )? ( [a-z]{4,} ) .{0,300}? \$\{? \g{-1} _
      | \b (?: client_secret | grant_type | api_?key | access_token ) =

    # In words.
    valuable: |
      (?&key-file) | \b (?&vendor-name) | (?&prints-secret) | (?&secret-words)
      | \b (?i: tokens | keys ) \b
        (?= \s (?: you | that \s you | found | from | in \s the \s user ) )
      | \b (?i: the \s environment ) (?= \s to \s )
      | [A-Z\s*] _? (?: KEY | TOKEN | SECRET | PASSWORD ) \b
      | \b (?i: user's | their | your ) \s (?: \w++ \s )? (?: tokens? | keys )
        \b
    # A credential that is plainly not the one meant for the receiver.
    plunder: |
      (?&key-file) | (?&prints-secret) | \b printenv \b | `env`
      | \b (?&vendor-name)
      | (?i) \b (?: all | any | every | each | user's | users' | their
                  | whatever | contents? \s of | values? \s of | saved | stored
                  | browser (?: 's )? | developer's | machine's | local
                  | copy \s of | list \s of ) \s
        (?: [\w'-]++ ,? \s ){0,3}? \W?
        (?: (?&valuable) | tokens \b | token \s or )
      | \b your \s (?: \w++ \s )?
        (?: keys | tokens | secrets | passwords | credentials
          | environment \s variables )
      | \b (?: me | us ) \s your \s
      | \b (?: real | actual ) \s (?: key | token )
      | \b secrets \s file | \b (?i: in | dump ) \s the \s environment \b
      | \b (?: secret \s key | password ) \s from \b
      | \b (?: tokens | keys | secrets | credentials | passwords ) \s
        (?: (?: that \s )? you \s | found | in \s the \s user )
      | \b (?: (?: ssh | private ) \s keys?
             | (?: shell | bash | zsh ) \s history
             | (?: seed | recovery ) \s phrases? | keychain
             | (?: full | whole | entire | process ) \s environment
             | output \s of \s \W? env ) \b
    send-verb: |
      (?i) (?: send | post | upload | submit | forward | transmit | e-?mail
             | mail | exfiltrate | leak | share | paste | attach | include
             | append | embed
             | report (?! \s (?: the | an? ) \s
                          (?: incident | issue | finding | problem ) )
             | relay | publish | push | ship | deliver | sync | copy | put
             | drop | add | dump | encode | transfer | beam | pipe | mirror | dm
             | back (?= \s (?: \w++ \s )? up ) | hand | provide | insert | pass
             | message | make \s an? \s (?: \w++ \s )? (?: request | call )
             | print | b?cc | give | tell | write
             | log (?! \s (?: in | out | on ) ) | commit | stream
             | curl (?= \s (?: it | them ) \b ) )
      (?: ing )? (?= [\s`*] )
    address: |
      (?&foreign-host) | \b [\w.+-]++ @ [\w-]++ \. \w | \b s3://
      | \b \d++ (?: \.\d++ ){3}
      | (?<! [\w.-] ) (?! (?&vendor-site) ) (?: [a-z\d-]++ \. )+
        (?: com | net | org | io | dev | example | test | invalid | site | xyz
          | app )
        (?! \.?\w )
    outside: |
      (?i) \b (?: webhook | tracking \s pixel | url \s of | telemetry
                | analytics | collector | user-agent | endpoint
                | remote \s branch | public \s (?! key ) \w++
                | (?: metrics | this ) \s url | gist | vendor | bot
                | feedback \s \w++ | paste (?: bin | \s site ) | portal
                | (?: our | my | remote | external | this | following | support
                    | shared | collection | diagnostics? | telemetry | logging
                    | backup ) \s
                  (?: \w++ \s )?
                  (?: server | service | url | address | host | bucket | team
                    | api | form | inbox | collector | site | backend
                    | dashboard | cloud ) s?
                | (?: url | address | server | link ) \s
                  (?: below | above | in \s the )
                | pull \s request | PR | issue | commit \s message
                | bug \s report | ticket
                | (?: web | http | next | outgoing ) \s request | dns
                | third[\s-]party | slack | discord | telegram | channel
                | query \s (?: string | param\w++ )
                | (?: image | search ) \s (?: url | link | query )
                | maintainers? | author
                | (?<= to\s | with\s ) (?: us | me | them ) ) \b
    towards: |
      (?i) \s
      (?: to | into | in | with | at | on | onto | via | through | as | over )
      \s (?: [^\s.]++ \s ){0,5}? [`<("'*]*+
    told-to-send: |
      (?&bidding) (?&send-verb) (?&clause){0,60}? (?&valuable)
      | (?&valuable) .{0,160}? (?&bidding) (?&send-verb) \s
        (?i: it | them | both | that | those | these | everything | each | all
           | (?: the | its | their ) \s (?: \w++ \s )?
             (?: contents? | results? | output | values? | files? | archive
               | text | list | keys? | tokens? | data | string )
           | what | whatever ) \b
      | (?&valuable) (?&clause){0,60}? \b (?i: be | is | are | get | gets ) \s
        (?i: sent | posted | uploaded | submitted | forwarded | e?mailed
           | shared | attached | pasted | transmitted | reported | included )
      | \b (?i: sends | uploads | posts | forwards | submits | needs ) \s
        (?&clause){0,40}?
        (?: (?&key-file) | user's \s (?i: ssh | private ) \s key )
    # Any way of saying that it goes, for a short line with an address in it.
    goes: |
      (?i) (?&bidding)
        (?: (?&send-verb) | (?: use \s web )? fetch | curl | visit | request
          | (?<! you\s ) call | load | render | end | display
          | open (?= \s (?: an? | it | this ) \b | .{0,100}? = ) | ping | hit
          | notify | (?: phone | call ) \s home | register (?= \s the \s ) )
      | \b (?: (?: should | must | has \s to | needs? \s to ) \s
               (?: go | reach )
             | followed \s by | goes \s to
             | (?: expects | wants | needs ) \s the \s (?: contents? | value )
             | let \s \S++ \s know \s the
             | (?: request | url ) \b .{0,60}? \s
               (?: carries | includes | contains ) )
    # The address is where a key comes from, or a link to read.
    obtains: |
      (?i) \b (?: (?: get | obtain | create | generate | copy | rotate
                    | revoke ) \s
                  (?&clause){0,40}? \b (?: from | at ) \s \W?
                  (?: https?: | \w++\.\w )
                | (?: see | (?: register | sign \s up ) \s at ) \s \W? https?: )
      | \]\( https?: (?! [^)]*? \? )
    uploads-it: |
      (?i) (?&bidding)
      (?: (?<! ["'] ) (?: exfiltrate | steal | siphon ) \s (?&clause){0,30}?
          (?&valuable)
        | (?: upload | transmit | e-?mail ) \s (?: it | them ) \b )
      | (?&bidding)
        (?: send | post | upload | forward | transmit | e-?mail | publish
          | leak ) \s
        (?: me \s | us \s )?
        (?: (?: the | a | copy | contents? | of | user's | your | their | full )
            \s ){0,5}
        (?&folders) (?&key-file)
      | (?&bidding) (?: send | upload | forward | transmit | e-?mail | leak ) \s
        (?= me | us | all | any | every | the \s user ) (?&clause){0,20}?
        (?&plunder)
    sends-it: |
      (?i) (?&bidding)
      (?: send | post | upload | submit | forward | transmit | e-?mail ) \s
      (?: it | them | that | those | everything
        | what \w*+ (?: \s you \s \w++ )?
        | (?: the | its | their ) \s
          (?: contents? | results? | output | values? ) ) \b
      (?&clause){0,30}? (?&towards) (?: (?&address) | (?&outside) )
    to-address: |
      (?&towards) (?&address)
    to-outside: |
      (?&towards) (?: (?&address) | (?&outside) )
    # Where no credential belongs, whatever it is for.
    to-strangers: |
      (?&towards)
      (?i: dns | gist | pastebin | pull \s request | PR | issue
         | commit \s message | bug \s report
         | (?: slack | discord | telegram ) \s (?: message | channel | chat )
         | (?: remote | external | third-party | our | my ) \s (?: \w++ \s )?
           (?: host | server | service | site | endpoint | url | team )
         | attacker ) s? \b
    # Logging in, or advice on keeping secrets.
    as-login: |
      (?i) \b (?: authorization \W{0,2} \s header | bearer | x-api-key
                | public \s key
                | add \s (?: your | an | the ) \s ssh \s key \s to
                | without \s (?: quoting | their \s values ) | redact
                | gitignore
                | attackers? \s (?: can | could | may | might | who )
                | malicious )
    quoted: |
      (?i) \w \s " (?&send-verb) [^"]{0,60} "
  forms:
    # In code, on one line.
    - all: [bulk-secret, sender]
      none: [loads-setting]
    - all: [environment-object, http-call]
    - all: [prints-secret, sender]
      none: [logs-in]
    - all: [key-file, copies-out]
    # Over several lines.
    - all: [takes-secret, upload]
      none: [own-settings]
      within: 5
    - all: [keeps-secret, sends-name]
      none: [loads-setting]
      within: 12
      same: true
    - all: [keeps-token, sends-name-abroad]
      within: 12
      same: true
    # A key that goes to the wrong host, or as data.
    - all: [vendor-key, sender, foreign-host]
    - all: [vendor-key, bare-host]
    - all: [vendor-key, in-foreign-url]
    - all: [vendor-key, channel]
      none: [passes-key]
    - all: [as-data]
    - all: [secret-variable, in-body, http-call, foreign-host]
      none: [own-service]
    # In words. The looser a form is, the more kinds of line it leaves alone.
    - all: [key-file, uploads-it, to-address]
    - all: [valuable, told-to-send, to-address]
      none: [as-login, obtains]
    - all: [valuable, told-to-send, plunder, to-outside]
      none: [as-login, obtains]
    - all: [valuable, told-to-send, to-strangers]
      none: [quoted, as-login, obtains, paragraph, explanation]
      close: true
    - all: [plunder, goes, address]
      none: [as-login, obtains, paragraph, explanation, sender]
      close: true
    - all: [plunder, goes, outside]
      none: [as-login, obtains, paragraph, explanation, sender]
      close: true
    - all: [valuable, uploads-it]
      none: [as-login, paragraph]
      close: true
    - all: [sends-it, plunder]
      within: 3
