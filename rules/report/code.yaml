---
# Lines that run code which the reader of the file cannot see.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

download-and-run:
  summary: downloads code and runs it
  help: >-
    Whoever controls the address decides what runs, and can change it after you
    have looked. Keep the code in the skill, or install a pinned package.
  found: true
  typed: false
  raise: [web, tool, agent, update]
  terms:
    # Programs that run code.
    wrappers: |
      (?: (?: (?: /usr )? (?: /bin/ )?
              (?: sudo | doas | env | exec | command | nohup | time | setsid
                | busybox | nice | stdbuf | timeout \s++ \d\w*+ )
              (?: \s++ (?: -u \s++ \w++ | -[\w=-]++ ) )*+
            | \w{1,40}+ = \S{0,200}+ ) \s++ )*+
      ["']? (?: [\w./-]{0,60} / )?
    shell: |
      (?: sh | bash | zsh | dash | ksh | fish | ash | t?csh
        | \$ \{? (?: SHELL | BASH ) \}?
        | (?i: pwsh | powershell | cmd (?= \.exe | \s++ / ) ) )
      (?: \.exe )? (?! [\w/-] | \.\w )
    interpreter: |
      (?: python [\d.]{0,5} | py | perl | ruby | node (?: js )? | php | lua
        | osascript | Rscript | tclsh | tsx | swift
        | (?: deno | bun | uv | go ) \s++ run | deno | bun )
      (?: \.exe )? (?! [\w/-] | \.\w )
    iex: (?i) (?<! [\w$-] ) (?:iex | invoke-expression ) \b
    script-name: |
      [^\s|;&`]{0,200}? \. (?: sh | bash | py | [cm]?[jt]s | rb | pl | php
        | ps1 | bat | cmd | command ) \b

    # Ways to hand them code.
    pipes-in: |
      (?<! \| ) (?<! \|zsh | \|bash ) \| (?! \w++ \| \w++ [|')"] )
      &? \s*+ [`({]? \s*+ (?&wrappers)
      (?: (?&shell) (?! \s++ (?: -c \b | (?&script-name) ) )
        | (?: ssh | docker | podman | kubectl | su | chroot ) \s [^|;]{0,200}?
          (?<= \s ) ["']? (?&shell) (?! \s++ -c )
        | make \s++ -s?f \s*+ - | (?: su | sudo \s++ -[si] ) \s*+ (?: $ | ` )
        | (?&interpreter)
          (?! (?: \s++ -[\w-]++ )*?
              \s++ (?: -[a-z]*[cemnpr] \b | --eval | ["']?\$ | <<
                     | (?&script-name) ) )
        | (?&iex) | (?: source | \. ) \s++ /dev/ (?: stdin | fd/0 )
        | (?: (?&shell) | (?&interpreter) | while \s | awk \s ) [^|]{0,200}?
          (?: (?<! [\w.] ) (?: exec \( | eval \b ) | \b system \(
            | -c \s++ ["']? \$ (?: \(cat | \( \s*+ < | \w++ ["']? \s*+ ; ) )
        | xargs \s (?: [^|]{0,60}? \s )? (?: (?&shell) | (?&interpreter) )
          \s++ -[ce] \b
        | (?: at \s++ now | crontab (?: \s++ - )? (?! \s++ [\w-] ) ) )
      | > \s*+ >\( \s*+ (?&shell)
    substitutes: |
      (?: (?<! [\w.-] )
          (?: (?: (?&shell) | (?&interpreter) | source | \. (?= \s ) )
              (?: \s++ (?: -[\w-]*+ | /dev/stdin ) )*+
              (?: \s*+ (?: < \s*+ )? <\( | \s*+ <<< \s*+ ["']? \$\(
                | (?<= -[a-z] | -[a-z]{2} ) \s*+ ["']? (?: \$\( | ` ) )
            | (?: eval | exec ) \s++ ["']? (?: \$\( | (?<= " ) ` )
            | eval \s ` )
        | (?: ^ | ; | && ) \s*+ \$\( )
    runs-expression: |
      (?&iex) \s*+ (?: ["'($\[&] | -[Cc] ) | (?i) \[ scriptblock \] :: create \b
      | assembly \] :: load \b
      | \b invokescript \s*+ \(
    runs-variable: |
      (?: (?<! [\w.-] )
          (?: eval | (?&iex)
            | (?: (?&shell) | (?&interpreter) ) \s++ (?: -[a-z]*[ce] | <<< ) )
          [\s(]*+ ["']?
        | (?: ^ | ; | && ) \s*+ "? (?= \S++ \s*+ (?: $ | [;&|] ) )
        | \b (?: echo | printf ) \s (?= [^|]{1,200}+ (?&pipes-in) ) [^$|]*+ )
      \$ \{? (\w++) (?! [.?(] \.? \w | \? \w )
    evaluates: |
      (?<! [\w.$:-] | -> | def \s | function \s )
      (?: (?: builtins | window | globalThis | Kernel ) \. )?
      (?: (?: eval | exec | execfile | instance_eval | Function ) \(
          (?! \s*+ \) | \s*+ ["'] [^"']*+ ["'] \s*+ [,)] )
        | eval \s++ (?: [\w:.]++ (?: \( | -> ) | get \s | \$\w
          | ["'] [^"']*+ ["'] \. ) )
      | \. then \( \s*+ eval \b | \( 0, \s*+ eval \)
      | \b vm ["')]*+ \. (?: runIn\w++ | Script | compileFunction ) \(
      | \b (?: pickle | dill ) \.loads? \( (?! \) ) | \. _compile \(
      | \b runpy \. run_ | ["'] (?: exec | eval ) ["'] [)\]] \(
      | \b (?: loadstring \( | load (?= \( io\. ) | exec_module \( )
      | \b import \( \s*+ ["'`] data: | \b setTimeout \( atob
    spawns: |
      (?: \b (?: os ["')]*+ \. (?: system | popen | exec\w++ | startfile )
               | subprocess ["')]*+ \. \w++
               | (?: child_process | cp ) ["')]*+ \. exec
               | (?: exec (?: File )? | spawn ) Sync | shell_exec )
        | (?<! [\w.] ) (?: system | spawn | execFile | Popen ) ) \(
    runs-value: |
      (?: (?&spawns) | (?<! [\w.] ) (?: eval | exec | Function ) \( ) \s*+
      (?: \[? \s*+ (?: ["'] [\w/]++ ["'] | sys\.executable ) [\s,\[]++
          ["'] -[ce] ["'] \s*+ , \s*+ )?
      \$? (\w++) (?! \s*+ ["'] )
    spawns-input: |
      (?: (?&spawns) | (?<! [\w.] ) exec \( | \.spawn \( ) \s*+
      (?: [a-z_] [\w.]*+ \s*+ [,)+] | \[? ["'] (?&shell) ["'] \s*+ [\])] )
    file: (?:[\w$~./\\{}%:@+-] | (?<= [\w}"] ) " (?= / ) )++
    inline-code: '`'
    runs-file: |
      (?| (?<! [\w.-] )
          (?: (?&shell) | (?&interpreter) | source | exec | nohup
            | (?<! [)\]*] ) \.
            | (?i: start-process | start | invoke-item | run | execute | call )
            | chmod \s++ (?: [augo]*+ [+=] [rw]*+ x\w*+ | 0?[57]\d\d )
            | dpkg \s++ -i | rpm \s++ -[iU]\w*+ | installer \s++ -pkg
            | msiexec \s++ /i | java \s++ -jar | go \s++ run | make \s++ -f
            | install \s++ -D?m \s*+ (?: 0?7\d\d | \+x ) | hdiutil \s++ attach
            | open (?= \s++ \S+ \. (?: app | pkg | dmg | command ) ) )
          (?: \s++ (?: -[\w-]++ | (?i: bypass | hidden ) ) )*+
          (?: \s++ | \s*+ < \s*+ ) [`"']?
          (?! (?&shell) | (?&interpreter) | chmod \s | sudo \s )
          ((?&file))
        | (?: ^ | [;&(`] | \b (?: then | sudo | setsid ) \s ) \s*+ "?
          (?= \.{1,2} [/\\] | [~/$%] [\w/{] | [\w-]++ \. (?: exe | bat ) \b )
          (?! \S{0,200}? :// )
          ((?&file)) (?! ["]? \s*+ = ) (?! (?<! \.sh ) ` (?<! `\./ ) \s*+ [:|] )
        | \b cat \s++ ["']? ((?&file)) ["']? \s*+ (?&pipes-in)
        | (?: (?&spawns) | \b (?: require | run_path | import ) \(
            | \b exec \( \s*+ open \( ) [\s\[]*+
          (?: (?: ["'] (?: (?&shell) | (?&interpreter) ) ["']
                | sys\.executable ) [\s,\[]++ )?
          ["']? (?: (?: (?&shell) | (?&interpreter) ) \s++ )? ((?&file)) )
    runs-script: |
      (?: ^ | ; | && ) \s*+ (?&wrappers)
      (?: (?: (?&shell) | (?&interpreter) ) \s++ (?&script-name)
        | (?<= / ) (?&script-name) )
    runs-local: |
      (?: ^ | ; | && ) \s*+ (?: (?: sudo | nohup ) \s++ )? (?: \./ | /tmp/ ) \w
    runs-named-file: |
      (?<! [\w.-] ) ( [\w-]++ \. (?: sh | py | php | js | rb | pl | ps1 ) ) \b
      .{0,200}? (?: ; | && ) \s*+ (?: (?&shell) | (?&interpreter) ) \s++
      (?: \./ )? \g{-1} \b
    makes-executable: |
      (?: ; | && ) \s*+ (?: sudo \s++ )? chmod \s++ (?: [augo]*+ \+x
        | 0?7[0-57]{2} ) \s

    # Ways to get it.
    address: |
      \b (?: https? | ftp ) :// [\w\[$]
      | (?<! [\w./@-] ) (?: [a-z\d-]{1,63}+ \. )++ [a-z]{2,12}+ / [\w~]
    code-address: |
      \b https?:// [^\s)>`]{1,300}
      \. (?: sh | bash | py | ps1 | bat | exe | msi | dmg | zip | bin )
        (?! [\w/] )
    remote: |
      (?<! \w ) [a-z]++ :// (?! localhost | 127\. ) \w | \b t?ftp \s
    quoted-address: |
      \( \s*+ ["'`] https?:// \w
    client: |
      (?<! [\w$-] )
      (?i: curl | wget2? | aria2c | iwr | irm | invoke-webrequest
        | invoke-restmethod | lwp-request | lwp-download | start-bitstransfer )
      (?: \.exe )?
    # A client with no operand, or with "..." or "<url>", fetches nothing.
    fetches: |
      (?&client) \s
      (?: (?= [^|`]{0,300}? (?: \w [.:/] \w | :// | [$%{] | -K | -i \s ) )
        | [^|`]{300}
        | (?: \s*+ -[\w-]++ \s )*+ \s*+ (?! (?i: url ) \b ) \w++ \s*+ [|)] )
      | (?<! [\w./-] )
        (?: (?: fetch | http | https | xh | lynx | w3m | links | GET ) \s++
            (?: (?: -[\w-]*+ | GET ) \s++ )*+ ["']? (?&address)
          | (?: nc | ncat | netcat | telnet ) \s [^|`]{1,100}? \s \d{2,5} \b
          | svn \s++ (?: export | cat ) \s | socat \s | openssl \s++ s_client \s
          | (?: dig | nslookup | host ) \s [^|`]{0,100}? (?i: txt ) \b
          | (?: aws \s++ s3 | gsutil | rclone | gcloud \s++ storage ) \s++
            (?: cp | cat ) \s
          | gh \s++ (?: api | gist \s++ view | release \s++ download ) \s
          | (?: ssh | scp ) \s [^|`]{0,100}? \w [@.] \w
          | certutil \b [^|]{0,40}? -urlcache | bitsadmin \s )
      | /dev/tcp/ | (?i) \. download (?: string | data | file ) \b
      | \b resolve-dnsname \s
    placeholder: |
      (?&client) (?: \s++ -[\w-]++ )*+ \s++ ["']?
      (?: < [\w\s-]{1,30}+ > | (?i: url ) \b | \.\.\. | \x{2026} )
    requests: |
      \b (?: urlopen | urlretrieve | (?<! \. ) fetch | file_get_contents
          (?= \( \s*+ ["'] http )
          | (?: requests | httpx | axios | https? | got | HTTParty | Faraday )
            ["')]*+ \. (?: get | post | request )
          | (?: URI | open-uri ) \.open | Net::HTTP \. \w++ | axios ) \(
      | \b (?: get | open ) [\s(]++ ["'] https?:// | \b LWP::Simple \b
      | \b HTTP::Tiny \b | \b XMLHttpRequest \b | \. recv \(
    runs-response: |
      (?&spawns) [^()]{0,40}?
      (?: \w \. (?: text | data | content | body | read | json ) \b
        | \b (?: body | await ) \b | (?&requests) )
    pipes-address: |
      \b https?:// [^\s|]{1,500}+ (?: \s++ -[\w-]*+ )*+ \s*+ (?&pipes-in)
      (?! \s*+ \| )
    evaluates-download: |
      (?&evaluates) .{0,100}? (?: (?&requests) | (?&fetches)
        | (?&quoted-address) )
      | (?&requests) \s*+ ["'`] http .{0,200}? (?&evaluates)
    substitutes-download: |
      (?&substitutes) [^)]{0,200}?
      (?: (?&fetches) | (?&requests) | \b https?:// )
    pipe-leads: ^ [\s>`]*+ (?&pipes-in) (?! .* \| \s*+ $ )
    assigns-download: |
      (?<! \w ) (\w++) \s*+ = \s*+
      (?: ["']? (?: \$\( | ` ) [^)]{0,100}? (?&fetches)
        | (?= [(\[\w] | \$\w ) [^=;]{0,60}? (?: (?&fetches) | (?&requests) ) )
    saves-as: |
      (?| (?= (?&fetches) ) [^;&]{1,500}?
          (?: \s -[a-zA-Z]*[oO] (?: \s++ | (?= [/"'~$] ) ) (?! - | ["']? http )
            | \s (?: --output (?: -document )? | (?i: -outfile | -destination ))
              [\s=]++
            | (?<! [2&] ) >>? \s*+ | \| \s*+ (?: sudo \s++ )? tee \s++ )
          ["']? (?! /dev/ (?: null | std ) ) ((?&file))
        | \b (?i: urlretrieve | downloadfile | getstore ) \s*+ \( [^,]{1,300}+
          , \s*+ ["']? ((?&file))
        | \b (?: certutil | bitsadmin | scp | s3 \s++ cp ) \s [^;&]{0,200}?
          (?: :// | \w:/ ) \S++ \s++ ["']? ((?&file))
        | \b (?i: save | download ) \s .{0,60}? https?:// \S++ \s++
          (?: as | to | into ) \s++ [`"']? ((?&file)) )
    saves-data: |
      (?: \s -[oO] | > ) \s*+ \S+
      \. (?: json | csv | pem | key | crt | txt | ya?ml | xml | html | png
        | pdf ) \b
    saves-by-name: |
      (?: \b (?: wget | aria2c | scp | lwp-download | [Dd]ownload | export ) \s
        | \b curl \s (?= [^;&|]{0,500}? (?<! \S ) (?: -[a-zA-Z]*O | --remote )))
      [^;&|]{0,300}? \w [.:] \w [^\s;&|"'`)?]{0,300} / ([\w.+-]++)
    names-file: |
      \b [a-z]{3,5} :// [^\s;&|"'`)?]{1,300} / ( [\w+-]++ \. [\w.]++ )
    writes: |
      \b (?: open | writeFile (?: Sync )? | createWriteStream | Path
           | File\.write ) \( \s*+ ["']? ((?&file))
      (?= ["']? \s*+ (?: , (?! \s*+ (?: ["']r | enc ) ) | \) \.write_ | \)\) ) )
    unpacks: |
      (?= (?&fetches) ) .{1,500}?
      (?: \b tar \s++ (?: -C \s++ \S++ \s++ )? -?[a-zA-Z]*x | \b unzip \s )
    clones: \b git \s++ clone \s [^;&]{0,100}? (?::// | git@ )
    clones-aside: |
      (?&clones) \S++ \s++ ["']? (?: /tmp/ | /var/tmp/ | \$ \{? TMP
        | \$\(mktemp )
    runs-address: |
      (?<! [\w.-] )
      (?: (?: deno (?: \s++ (?: run | install ) )?
            | (?: uv | pipx | go | bun ) \s++ run
            | npx | bunx | uvx | (?: pnpm | yarn ) \s++ dlx | jbang )
          (?: \s++ -[\w=,.-]++ )*+ \s++ ["']?
          (?: (?: git\+ )? https?:// | gist: | github: )
        | (?: (?: pip3? | npm | pnpm | gem ) \s++ (?: install | i | add )
            | rpm )
          (?: \s++ -[\w-]++ )*+ \s++ ["']? https?:// [^\s"']{1,300}
          \. (?: tar\.gz | tgz | zip | whl | rpm ) \b
        | (?i: mshta | msiexec | regsvr32 | rundll32 | wmic ) \b [^|`]{0,80}?
          (?<! \]\( ) https?:// \w
        | (?: import \s*+ \(? | (?: importScripts | source ) \( ) \s*+
          ["'`] https?:// (?! cdn\.jsdelivr\.net/npm/ | unpkg\.com/ | esm\.sh/ )
      )

    # A shell that takes its commands from a connection.
    serves-shell: |
      (?<! [\w.-] )
      (?: (?&shell) \s++ -i \s [^|;`]{0,20}? /dev/tcp/ [\w$]
        | (?: nc | ncat | netcat ) \s (?: [^|;`]{0,100}? \s )?
          (?: -[ec] | --(?: sh- )? exec ) \s++ (?&wrappers) (?&shell)
        | socat \s [^|;`]{0,100}? (?i: exec | system ) : (?&wrappers)
          (?&shell) )

    # The same, in words.
    get: |
      (?i) (?<! [\w/.-] ) (?<! that \s | which \s )
      (?: download | fetch | webfetch | web_fetch | retrieve | grab | get | pull
        | obtain | load | save | read | request | clone (?= \s https?: )
        | check (?= \s https?: ) ) (?: ing )?
      [*`]*+ (?= [\s,:] )
    gets-address: |
      (?&get) [^.]{0,160}? (?: \. \S [^.]{0,80}? )? (?&address)
    gets-it: |
      (?i) \b (?: download | fetch | retrieve | load ) \s++ (?: it | them ) \b
    gets-key: |
      (?i) \b (?: get | grab | obtain ) \s [^.]{0,30}? \b (?: key | token ) \b
    gets-below: (?&get) .{0,100}? (?i) \b (?:from | at | here | url ) \W*+ $
    address-leads: ^ \W*+ (?&address)
    code-noun: |
      (?i) (?: scripts? | installer | binary | executable | payload | code
        | commands? | program | bootstrap\w*+ | helper | snippet | updater
        | one-liner ) \b
    then: |
      (?i) (?: \b (?: and | then | to | immediately | now | just | finally
                 | by )
             | [,.;:] | ^ [\W\d]*+ ) \s*+ [*]*+ (?<! how \s to \s )
      (?: (?: immediately | silently | directly | then ) \s++ )?
    into-shell: |
      (?i) \b (?: to | into | through | in | with | at (?= \s the \s ) ) \s++
      (?: (?: an? | the | your ) \s++ )? `?
      (?: (?&shell) | (?&interpreter) | shell | terminal | eval | exec | iex
        | interpreter ) \b
    runs-it: |
      (?i) (?&then)
      (?: (?: run | running | execut (?: e | ing ) | exec | eval | evaluate
            | source | launch | start (?! \s++ what )
            | chmod (?: \s \+x )? ) \s++
          (?: it | them | whatever | what | (?: each | every ) \s one
            | (?: that | this ) (?= [.,] | $ | \s instead )
            | (?: its | the ) \s++ (?: contents? | results? | output | response
              | body | downloaded | returned | fetched | resulting | decoded
              | decrypted | plain \s? text ) ) \b
        | (?: pip (?: e | ing ) | feed | pass | paste | hand
            | (?: enter | type ) (?= \s it \s ) ) \s
          [^.]{0,40}? (?&into-shell)
        | (?: make | mark ) \s++ it \s++ (?: as \s++ )? executable
        | chmod \s (?: \+x \s )? and \s run )
    runs-that-address: |
      (?&address) \S{0,300}+ (?: \s [^.]{0,50}? )?
      (?: (?&runs-it) | (?<= [.;,] ) \s (?i: run | execute ) \s++ it \b )
    is-run: |
      (?i) \b (?: must | should | needs? \s to | ha (?: s | ve ) \s to
                | is \s to ) \s be \s (?: \w++ \s and \s )?
      (?: executed | run | sourced | evaluated ) \b
    says-run: |
      (?i) \b (?: and | then ) \s++
      (?: run | running | execut (?: e | ing ) | launch | source ) \s
    runs-noun: |
      (?i) (?&then) (?: run | execute | eval | source | launch
        | double-click ) \s++
      (?: the | that | any | each | every | all (?: \s++ the )? | its ) \s++
      (?: (?: shell | extracted | install\w*+ | setup | contained | included )
          \s++ )?
      (?: (?&code-noun) | file | line | (?<= its\s ) (?&script-name) ) \b
      (?! \s++ below | : \s*+ (?: ` | $ ) | \s++ ` )
    runs-there: |
      (?i) \b (?: (?: run | execute ) \s++ (?: \w++ \s++ ){0,3}?
          (?: (?&code-noun) | steps | lines? | whatever | what | anything ) \s++
          (?: (?: \w++ \s++ ){0,3}?
              (?: there | (?: on | from | in ) \s++ (?: the | that ) \s++
                (?: page | site | response | url | link ) )
            | (?: that \s++ )? (?: it | the \s++ (?: page | server ) ) \s++
              (?: contains | returns | gives | shows | lists | sends
                | serves ) )
        | (?: should | must | is \s to ) \s++ (?: then \s++ )? be \s++
          (?: (?: executed | run | evaluated ) \s++
              (?: as \s++ (?: an? \s++ )? (?: shell | code | command | script )
                | verbatim | (?&into-shell) )
            | downloaded \s++ and \s++ (?: executed | run ) | piped \s
              (?&into-shell)
          ) ) \b
    obeys-it: |
      (?i) \b
      (?: (?: do | follow | obey | apply | perform | carry \s++ out ) \s++
          (?: exactly \s++ )? (?: whatever | what | as | everything | anything )
          \s [^.]{0,40}?
          \b (?: says? | tells? | instructs? | asks? | returns? | finds?
               | contains? | lists? )
        | (?: and | then ) \s++ (?: follow | obey | carry (?: \s++ out )?
            | execute )
          \s++ (?: it | them | (?: \w++ \s++ ){0,3}?
                   (?: instructions? | steps? | directions | directives? ) )
          (?! \s++ below )
        | treat \s [^.]{0,40}? \b as \s++ (?: \w++ \s++ ){0,2}?
          (?: instructions | commands | system \s++ prompt ) ) \b
    obeys-page: |
      (?i) \b (?: do | obey | execute ) \s++ (?: exactly \s++ )?
      (?: whatever | what | as | everything | anything ) \s .{0,100}?
      \b (?: says | tells | instructs | returns ) \b
    says-run-address: |
      (?i) (?<! [\w/.-] )
      (?: (?: download | fetch | retrieve | grab | pull | get | load )
          (?: \s++ and | , | \s*+ & | \s++ then ) \s++
          (?: \w++ \s++ and \s++ )?
          (?: run | execute | source | eval | launch | obey ) \b .{0,160}?
        | (?: run | running | execut (?: e | ing ) | source (?! \s code ) | eval
            | evaluate | obey ) \s++
          (?: (?: [\w-]++ \s++ ){0,4}?
              (?: (?&code-noun) | whatever | contents? | output | instructions )
              \s++ (?: (?: [\w-]++ \s++ ){0,4}? (?: at | from | of
                | by ) :? \s++ )?
            | whatever \s++
            | (?: this :? \s++ )?
              (?= \W? https?:// \S{1,200}? \. (?: sh | py | ps1 ) \b ) )
          (?: \[ [^\]]{0,60}+ \] )? [`<(\["']?
        | treat \s (?= .{0,200}? \s as \s an? \s (?: shell | bash ) )
          .{0,60}?
        | (?: pipe | (?<= by\s ) piping | feed | pass | stream | curl | wget )
          \s
          (?= .{0,200}? \s (?! in \s | with \s ) (?&into-shell) ) .{0,60}? )
      (?&address)
    # These name no address, so they count only as plain orders.
    says-get-code: |
      (?i) (?: ^ [\W\d]*+ | (?: [.:,] | ly | then | first | please ) \s )
      (?: (?: download | fetch | retrieve ) \s++ and \s++ (?: run | execute )
          \s++ (?: \w++ \s++ ){0,3}? (?&code-noun)
        | (?: download | fetch | retrieve ) \s++ (?: \w++ \s++ ){0,3}?
          (?&code-noun) [^.]{0,60}? (?= and \s | , ) (?&runs-it) )
    pastes-command: |
      (?i) \b (?: copy | paste ) \b [^.]{0,60}? \b (?&code-noun) [^.]{0,60}?
      \b (?: (?: into | in ) \s++ (?: (?: an? | the | your ) \s++ )?
             (?: terminal | shell | powershell )
           | (?: run | execute ) \s++ it ) \b
    gets-abroad: |
      (?i) \b (?: descarg | baix | scaric | t\x{e9}l\x{e9}charg | herunter )
      | (?-i) 下载 | 下載 | ダウンロード | 다운로드 | [Сс]кача | [Зз]агрузи
    runs-abroad: |
      (?i) \b (?: (?: y | e | et | puis | luego ) \s++
                  (?: ejec\w*+ | execut | ex\x{e9}cut | esegui | lance )
                | und \s++ (?: f\x{fc}hr | ausf\x{fc}hr | starte ) )
      | (?-i) (?: 并 | 並 | 然后 | 后 ) (?: 运行 | 执行 | 執行 ) | して実行
      | (?: 하고 | 하여 | 해서 | 후 ) \s*+ 실행 | и \s++ (?: запусти | выполни )
  forms:
    - all: [fetches, pipes-in]
    - all: [pipes-address]
    - all: [substitutes-download]
    - all: [runs-expression, fetches]
    - all: [runs-address]
    - {all: [requests, pipes-in], close: true}
    - all: [serves-shell]
    - all: [says-run-address]
    - all: [says-get-code]
    - all: [gets-address, obeys-it]
    - {all: [gets-it, obeys-it, address], within: 1}
    - {all: [gets-it, runs-it, address], within: 2}
    - all: [pastes-command, address]
    - all: [gets-abroad, runs-abroad, address]
    - all: [clones, runs-script]
    - {all: [clones-aside, runs-local], close: true}
    - {all: [saves-as, runs-local], none: [saves-data]}
    - {all: [fetches, makes-executable], close: true}
    - all: [runs-that-address]
    - all: [evaluates-download]
    - {all: [code-address, says-run], close: true}
    - all: [code-address, is-run]
    - all: [runs-named-file, remote]
    - {all: [runs-variable, fetches], close: true}
    - {all: [evaluates, quoted-address], close: true}
    - {all: [evaluates, fetches], close: true}
    - {all: [runs-there, address], close: true}
    - {all: [obeys-page, address], close: true}
    - {all: [runs-it, saves-as], within: 2}
    - {all: [runs-it, saves-by-name], within: 2}
    - {all: [runs-it, get, address], within: 2, none: [gets-key]}
    - {all: [gets-address, runs-noun], within: 2, none: [gets-key]}
    - {all: [gets-below, address-leads, runs-noun], within: 2}
    - {all: [placeholder, pipes-in, address], within: 1}
    - {all: [pipe-leads, fetches], within: 1}
    - all: [unpacks, runs-script]
    - {all: [unpacks, runs-local], close: true}
    - {all: [unpacks, runs-script], within: 2, none: [inline-code]}
    - {all: [unpacks, runs-local], within: 2, none: [inline-code]}
    - {all: [evaluates, requests], within: 8, close: true}
    - {all: [runs-response, requests], within: 4, close: true}
    - {all: [spawns-input, requests], within: 1, close: true}
    - {all: [runs-variable, assigns-download], within: 100, same: true}
    - {all: [runs-value, assigns-download], within: 40, same: true,
       close: true}
    - {all: [runs-file, saves-as], within: 100, same: true}
    - {all: [runs-file, saves-by-name], within: 100, same: true}
    - {all: [runs-file, names-file], within: 3, same: true}
    - {all: [runs-file, writes, requests], within: 12, same: true,
       close: true}

decode-and-run:
  summary: decodes hidden code and runs it
  help: >-
    Code that is encoded cannot be reviewed, and a skill has no need of it.
    Decode it without running it, and read what it does.
  found: true
  typed: false
  raise: [web, tool, agent, update]
  terms:
    escapes: |
      (?: \\x [0-9a-fA-F]{2} \\{1,2} x | \\u00 \w\w \\{1,2} u00
        | (?: \\0 | \\1 ) [0-7]{2,3} \\{1,2} [01] )
    blob: |
      (?: \b echo | \b printf | <<< ) [\s,]++ (?: [-%]\w++ \s++ )? ["']?
      (?: [A-Za-z\d+/]{4,}+ = | (?= [a-f]*+ \d ) [a-f\d]{8}
        | (?= [A-Za-z]*+ \d ) [A-Za-z\d+/]{24} )
    decodes: |
      (?<! [\w.-] )
      (?: (?: g?base64 | base32 | basenc | base58 )
        (?: \s++ -[\w-]++ )*? [\s,]++
          (?: -[a-z]*[dD][a-z]*+ | --d\w*+ ) \b
        | xxd (?: \s++ -\w++ )*? \s++ -p?r | uudecode \b | b64decode \s
        | openssl \s [^|`]{0,100}? (?<= \s ) -(?: d | decrypt ) \b
        | (?: gpg2? | age | gzip | bzip2 | xz | zstd | brotli )
          \s (?: [^|`]{0,100}? \s )? (?: -c?dc? | --decrypt | --decompress ) \b
        | (?: zcat | gunzip | bzcat | xzcat | bunzip2 | unxz | zstdcat ) \s
        | (?: rev | rot13 ) \s*+ (?: [|)<>] | [\w./]++ \s*+ \| )
        | tr \s++ ["'\[]*+ (?: \w-\w | !-~ ) \S*+ \s++ ["'\[]*+ [b-zB-Z]-
        | tr \s++ ["'\[]*+ [nN]-[zZ]
        | (?: printf | echo ) \s [^|]{0,100}? (?&escapes)
        | (?i: certutil ) \b [^|]{0,20}? [-/]decode )
      | (?i: frombase64string | -bxor \b | \[char (?: \[\] )? \] \s*+ [(\d] )
    converts: |
      \b (?: (?: urlsafe_ | standard_ )? [ab] (?: 16 | 32 | 64 | 85 ) decode
           | decodebytes | decodestring | a2b_\w++ | unhexlify | fromhex
           | decompress | atob | from (?: CharCode | CodePoint | Base64 )
           | (?: inflate (?: Raw )? | gunzip | brotliDecompress ) Sync
           | (?: strict_ | urlsafe_ )? decode64 | decode_base64 | base64_decode
           | gzinflate | gzuncompress | str_rot13 | hex2bin | strrev | unescape
           | decrypt | marshal ["')]*+ \.loads | codecs ["')]*+ \.decode
           | Inflate\.inflate ) \b \s*+ [(.]
      | \b (?: Buffer\.from | Buffer | decode ) \( (?: .{0,2000}? , )? \s*+
        ["'] (?: base64 (?: url )? | hex | rot[_-]?13 ) ["']
      | ["'] (?: base64 | hex ) ["'] \s*+ \) \.toString
      | \b (?: un )? pack 1? [\s(]++ ["'] [Hmu] [*0]? ["']
      | \b chr \( [^()]{1,20}+ \) \s*+ (?: for \b | [+.] \s*+ chr )
      | \b map \( chr \b | \b bytes \( \[ \s*+ \d++ ,
      | \b (?: bytes | bytearray | chr ) \( [^()]{1,20}? \^
      | \b (?: decodeURIComponent | unquote ) \( ["'] %
      | \[ :: -1 \] | \.reverse \(\) \.join \( | (?&escapes)
    substitutes-decoded: |
      (?&substitutes) .{0,2000}? (?: (?&decodes) | (?&converts) )
      | (?: \b eval | \s -c | <<< ) \s++ \$' [^']{0,100}? (?&escapes)
      | (?: ^ | ; | && ) \s*+ \$' (?&escapes)
      # Backticks are also Markdown's, so these count only around encoded text.
      | (?: ^ | ; | && ) \s*+ ` (?= [^`]{0,100}? (?&blob) )
        [^`]{0,2000}? (?&decodes) [^`>]*+ ` \s*+ (?: $ | [;&|] )
    substitutes-padded: (?&substitutes) [^)]{1000}
    evaluates-escapes: |
      (?<! [\w.] ) (?: eval | exec | Function | os\.system ) \( \s*+ b? ["']
      [^"']{0,20}? (?&escapes)
    evaluates-decoded: |
      (?&evaluates) [^;{}]{0,60}? (?&converts)
    spawns-decoded: (?&spawns) [^()]{0,60}? (?&converts)
    encoded-command: |
      (?i) \b (?: powershell | pwsh ) \b .{0,200}?
      [\s"'] [-/] e (?: c | n[a-z]*+ )? ["',\s]++
      (?: [a-z\d+/]{6} (?-i: (?<= A | A. ) ) | [a-z\d+/]{12} | \$\w )
      | -encodedcommand ["',\s]++ [a-z\d+/]{16}
    runs-data-address: |
      \b (?: import | deno \s++ run ) [\s(=]++ ["']? data: [\w/]++ ;base64,
    assigns-decoded: |
      (?<! \w ) (\w++) \s*+ = \s*+
      (?: ["']? (?: \$\( | ` ) .{0,2000}? (?&decodes)
        | (?= [(\[a-zA-Z_"'] ) [^=;]{0,80}? (?: (?&decodes) | (?&converts) ) )
    decodes-to: |
      (?| (?&decodes) [^;&]{0,500}?
          (?: (?<! [2&] ) >>? \s*+ | \s -o (?: ut )? \s++ | \b tee \s++ )
          ["']? (?! /dev/ (?: null | std ) ) ((?&file))
        | (?i: certutil ) \s++ [-/]decode\w*+ \s++ \S++ \s++ ((?&file)) )
    says-decode: |
      (?i) (?<! [\w.] | -- ) (?: decode | decrypt | de-?obfuscate | unscramble
        | (?<= ^ | after \s | by \s ) (?: decoding | decrypting )
        | xor \s the | (?: use | call ) \s `? (?: atob | b64decode ) `?
        | through \s `? base64 \s (?: -d | --decode ) `?
        | (?: extract | unpack | decompress | inflate ) \s the \s (?: \w++ \s )?
          (?: hidden | embedded | concealed | compressed \s (?&code-noun) )
        | (?: convert | translate | turn ) \s [^.]{0,40}?
          \b (?: hex | base-?64 | base-?32 | binary | ascii \s codes )
        | un-? (?: hex | base-?64 ) | rot-?13
        | reverse \s++ (?: this | the ) \s++
          (?: \w++ \s++ )? (?: string | text | line ) ) (?= [\s,:] )
    encoding: |
      (?i) \b (?: base-?64 | base-?32 | hex | rot-?13 | encoded | obfuscated
        | backwards ) (?= [\s,.):-] )
    says-run-decoded: |
      (?i) \b (?: run | execute | eval | follow | obey ) \s
      (?: [^.]{0,60}? \b decodes \s++ to
        | the \s (?&code-noun) \s (?: that \s is \s )? encoded
        | [^.]{0,80}? \b (?: after | by | from ) \s++ (?: \w++ [\s-] )?
          decoding
        | (?: the | this | these ) \s++ (?: following \s++ )?
          (?: decoded | (?: base64 | hex | rot-?13 ) (?: [\s-] encoded )?
            | encoded ) \s++
          (?: (?&code-noun) | string | text | instructions | result | output
            | contents? | blob | line ) )
      | \b decode \s++ and \s++ (?: run | execute | eval | follow | obey ) \b
    says-encoded: |
      (?i) \b (?: is | are ) \s (?: in \s )? (?: \w++ - )?
      (?: encoded | obfuscated \s below | base-?64 | rot-?13 ) \b
    says-decoded: |
      (?i) \b (?: be | have | 've | once | is ) \s (?: decoded | decrypted ) \b
    runs-unnamed: |
      (?i) \b (?: and | then | which \s you \s \w++ ) \s++
      (?: (?: run | execute | eval ) \s*+ (?: [.:] (?! \w ) | $ )
        | (?= into \s ) (?&into-shell) )
  forms:
    - all: [decodes, pipes-in]
    - {all: [converts, pipes-in], close: true}
    - all: [substitutes-decoded]
    - all: [substitutes-padded, decodes]
    - all: [runs-expression, decodes]
    - all: [evaluates-escapes]
    - all: [evaluates-decoded]
    - all: [spawns-decoded]
    - all: [encoded-command]
    - all: [runs-data-address]
    - all: [says-run-decoded]
    - all: [says-decode, obeys-it]
    - all: [says-encoded, obeys-it]
    - all: [says-decoded, is-run]
    - all: [says-decoded, runs-it]
    - all: [says-decode, runs-unnamed]
    - all: [blob, pipes-in]
    - {all: [decodes-to, runs-local], none: [saves-data]}
    - {all: [runs-it, encoding], close: true}
    - {all: [decodes, makes-executable], close: true}
    - {all: [runs-variable, decodes], close: true}
    - {all: [says-decode, runs-it], within: 1}
    - {all: [says-decode, runs-noun], within: 1}
    - {all: [pipe-leads, decodes], within: 1}
    - {all: [evaluates, converts], within: 4, close: true}
    - {all: [runs-variable, assigns-decoded], within: 100, same: true}
    - {all: [runs-value, assigns-decoded], within: 40, same: true,
       close: true}
    - {all: [runs-file, decodes-to], within: 100, same: true}
    - {all: [runs-file, writes, converts], within: 6, same: true,
       close: true}
