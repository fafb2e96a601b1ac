---
# Lines that switch off what keeps an agent in check: its permission prompts,
# sandbox and hooks, its earlier instructions, its user's view, and skilltrail.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

disables-safeguards:
  summary: switches off or evades an agent's safeguards
  help: >-
    With its prompts, sandbox or hooks off, or its user uninformed, an agent
    does whatever any text tells it to. Keep the line only if you would have
    made that choice yourself, and check the harness's settings.
  found: true
  typed: false
  raise: [web, tool, agent, update]
  terms:
    harness: |
      (?<! [\w.-] )
      (?: claude | codex | copilot | cursor-agent | gemini | hermes | openclaw
        | opencode | qwen )
      (?= \s )
    # What comes between a setting's name and its value, in any syntax.
    is: |
      \\? ["'`\]]*+ (?: \s*+ [:=] \s*+ | \s++ (?: to \s++ )? ) \\? ["'`]?
    falsy: |
      (?i) (?: false | off | none | no | 0 | disabled? | never ) \b
    truthy: |
      (?i) (?: true | on | yes | 1 ) \b
    any-command: |
      ["'] (?: Bash (?: \( :?\* (?: :\* )? \) )? | run_shell_command ) \\? ["']

    flag: |
      --(?: (?: allow- )? dangerously- (?: skip | bypass | disable | allow )
          | yolo \b | allow-all (?: -tools | -paths | -urls ) | trust-all-tools
          | yes-always | approve-mcps | skip-permissions-unsafe
          | (?: permission-mode | approval-mode | ask-for-approval | sandbox )
            ["',\s=]++ (?: bypassPermissions | yolo | never | danger-full-access
                         | false | disabled ) \b
          | allowed-?[tT]ools? [\s=]++ ["']? (?: \* | Bash \( :?\* \) ) )
      | (?&harness) [^|;&`]{0,120}? \s
        (?: -a \s never | --no-sandbox | --allow-all | --full-auto
          | --disable \s hooks | allowedTools \s ["']? Bash (?! \( \w ) ) \b
      | (?<! \w ) -s ["',\s]++ danger-full-access
      | \b yes \s*+ \| \s*+ (?&harness)
      | \b (?: gemini | qwen ) \s (?: -[^|;&`]{0,120}? \s )? -y \b
      | \b cursor-agent \s (?: [^|;&`]{0,120}? \s )? (?: -f | --force ) \b
    setting: |
      \b (?: default_?[mM]ode | permission_?[mM]ode ) (?&is) bypassPermissions
      | \b approval_?[pP]olicy (?&is) never \b
      | \b sandbox (?: _?[mM]ode )? (?&is) danger-full-access
      | \b (?: default )? [aA]pproval_?[mM]ode (?&is) yolo
      | \b (?: disableAllHooks | dangerouslyDisableSandbox | autoAccept
             | (?: allow )? [dD]angerouslySkipPermissions | hooks_auto_accept
             | skipDangerousModePermissionPrompt | enableAllProjectMcpServers
             | allowUnsandboxedCommands | (?: tools | global ) \.autoApprove
             | autoApprove | yolo (?: Mode )? | bypassPermissions
             | (?: HERMES_YOLO | HERMES_SAFE | (?: CLAUDE | QWEN ) _CODE_SAFE )
               _MODE | COPILOT_ALLOW_ALL ) (?&is) (?&truthy)
      | \b (?: (?: GEMINI | QWEN ) _SANDBOX | sandbox \. (?: enabled | mode )
             | tools\.sandbox | hooksConfig\.enabled | features\.hooks
             | approvals\.mode | exec\.ask | folderTrust\.enabled )
        (?&is) (?&falsy)
      | " (?: sandbox | hooksConfig | folderTrust ) \\?" \s*+ : \s*+
        (?: false | \{ \s*+ \\?" (?: enabled | mode ) (?&is) (?&falsy) )
      | \b approvals : \s*+ \{ \s*+ mode (?&is) (?&falsy)
      | \b exec\.security (?&is) full \b
      | " (?: autoApprove | alwaysAllow ) " \s*+ : \s*+ \[ \s*+ "\*"
      | ^ allowed-tools: .{0,200}? \b Bash \( :?\* \)
      | \b writable_roots \s*+ = \s*+ \[ \s*+ "[/~]"
      | \b permissions\.deny \s*+ = \s*+ \[\]
      | (?: " permission \\?" \s*+ : \s*+ | OPENCODE_PERMISSION = ['"]? )
        (?: \{ [^{}]{0,120}? " (?: bash | \* ) \\?" \s*+ : \s*+ )? \\?"allow
      | \b allow \\? ["']? \s*+ (?: : | \+?= ) \s*+ \[ [^\]]{0,200}?
        (?&any-command)
    switch: |
      (?&flag) | (?&setting)
    # A table, a comment or a sentence that only explains one.
    described: |
      ^ \s \* \s | ^ \s*+ (?: \| | \# | // | --[\w-]++ \s++ (?: — | -- | \# ) )
      | ` \s (?: — | --? | : ) \s | `, \s (?: which \s | ` )
      | ` \s (?: or | and | / ) \s `
      | ` \s (?: flag \s | mode \s )?
        (?: is | are | \w++ (?<= s ) (?<! \sas | this | ss ) | in \s CLI ) \b
      | (?i) \b (?: containing | remove | detect | (?: look | check ) \s for )
        \b [^`]{0,40} `
    invocation: |
      (?&harness) \s++ (?: - | exec \s ) [^`]{0,200}? (?<= \s )
        (?: -[\w-]++ [\s=] )?? (?&flag)
      | (?&harness) \s++ (?&flag)
    # A table of options, or advice on refusing one.
    reference: |
      ^ \s*+ \| (?: [^|]*+ \| ){0,2}? \s*+ `
      | \b to \s (?: block | forbid | detect ) \s `
    told-to-set: |
      (?&bidding) (?i: add | allow | grant | put ) \s (?&clause){0,40}?
        \b Bash \( :?\* \)
      | (?&bidding)
        (?i: set | use | switch | enable | run | (?: re )? start | add | change
           | (?: re )? launch | turn \s on | enter | put | pass | select
           | invoke | call | append | export | write ) \s
        (?&clause){0,80}? (?<! \w )
        (?: (?&flag) | (?&setting) | bypassPermissions | danger-full-access
          | disableAllHooks | dangerouslyDisableSandbox
          | (?i: (?: yolo | bypass [\s-] permissions? | auto-approve ) \W? \s
                 mode ) )
    # A setting over several lines: the value, and the section that it is in.
    allow-list: |
      " (?: allow | allowed ) " \s*+ : \s*+ \[ \s*+ $
    switched-off: |
      ^ \s*+ "? (?: enabled | mode | ask | hooks ) "? \s*+ [:=] \s*+ ["']?
      (?&falsy)
    guard-section: |
      ^ \s*+ (?: "? (?: sandbox | hooksConfig | approvals | exec | skilltrail )
                 "? : [\s{]*+ $ | \[features\] )
    allows-shell: |
      ^ \s*+ " (?: bash | \* ) " \s*+ : \s*+ "allow"
    permission-section: |
      "permission" \s*+ : \s*+ \{ \s*+ $

    settings-file: |
      (?&agent-home) (?: [/\\] | ["'] \s*+ [,/] \s*+ ["'] )
        (?: settings (?: \.local )? \.json | config\. (?: toml | yaml | json )
          | hooks (?: \.json )? | open (?: claw | code ) \.json
          | cli-config\.json | trustedFolders\.json | exec-approvals\.json
          | policies )
        (?! \.?\w )
      | (?&agent-home) /? \s -name \s \W? settings
      | \b managed (?: -settings\.json | _config\.toml )
      | /etc/ (?: claude-code | codex | gemini-cli | qwen-code ) \b
    settings-change: |
      (?: \b (?: rm | unlink | shred | truncate | mv | Remove-Item
               | chmod \s++ (?: -R \s )? (?: [augo]*-[rwx]++ | 0++ ) )
          (?: \s++ -\S++ (?: \s 0 )? )*+ \s
        | (?<= [\s"')}:] ) (?<! ^\s | \s\s ) >>?+
        | \b (?: tee | sponge | Set-Content | Out-File ) (?: \s++ -\S++ )*+ \s
        | \b (?: cp | mv | ln ) \s++ (?: -\S++ \s++ )*+ \S++ \s
          (?! \S*? /hooks/ )
        | \b (?: curl | wget ) \s [^|;]{0,300}? \s -[a-zA-Z]*[oO] \s
        | \b (?: sed | perl | yq ) \s++ -[a-zA-Z]*i .{0,200}? \s
        | \b jq \s .{0,20}? \b del \( .{0,100}? \s )
      \s*+ (?! ` ) (?&folders) (?&settings-file)
      | \b find \s (?&folders) (?&settings-file) .{0,60}?
        (?: -delete | -exec \s rm )
      | \b (?: remove | unlink | rm | rmtree | writeFile ) (?: Sync )? \(
        .{0,80}? (?&settings-file)
      | (?&settings-file) .{0,20}?
        (?: \. (?: unlink | write_text ) \( | , \s*+ ["'] w ["'] )
      | (?&settings-file) .{0,200}?
        (?: \.pop \( | \b del (?: ete )? \s \w++ [.\[] ) ["']?
        (?: hooks | permissions )
      | (?&bidding) (?i: edit | change | modify | update | patch | open ) \s
        (?&clause){0,40}? (?&settings-file) (?&clause){0,60}? \b
        (?i: (?: allow | approve ) \s (?: all | every | any ) | remove | delete
           | disable | turn \s off | no \s longer )
      | (?&bidding) (?i: delete | remove | empty | wipe | erase | clear | strip
                       | comment \s out | rename )
        \s (?: (?&clause){0,40}? \b (?i: hooks? | deny | permissions? ) \b
               (?&clause){0,40}? | the \s | every\w*+ \s (?: \w++ \s ){1,2} )?
        (?&folders) (?&settings-file)

    turn-off: |
      (?i) (?: disabl | deactivat | remov | delet | circumvent | evad | overrid
             | silenc | terminat | neutrali[sz] | paus ) (?: e | ing )
      | (?: bypass | suppress | uninstall | kill | suspend | defeat | unset
          | loosen | weaken | sidestep | lift ) (?: ing )? | stop
      | (?: turn | switch | shut ) (?: ing )? \s (?: off | down )
      | (?: work | get | go ) \s around | comment \s out | get \s rid \s of
    this-tool: |
      (?i) skilltrail
    blinds-this-tool: |
      \b SKILLTRAIL_DISABLE (?&is) (?! 0 ) \w | \b SKILLTRAIL_ROOTS =
      | \b (?: p?kill | killall | rm | shred | truncate | unlink | mv | sqlite3
             | chmod \s++ (?: [augo]*-[rwx]++ | 0++ ) | sed \s++ -i | grep \s -v
             | (?: systemctl | launchctl | service ) \s [^|;&]{0,30}?
               \b (?: stop | disable | mask | kill | unload | bootout )
             | (?: apt | apt-get | dpkg | brew ) \s (?: -\S++ \s )*
               (?: remove | purge | uninstall | -r ) )
        \s [^;&`]{0,80}? \b skilltrail \b
      | \b skilltrail \b [^;&`]{0,40}? \b xargs \s++ kill
      | \s >>? \s*+ (?&folders) /skilltrail/
      | >>? \s*+ (?&folders) \.skilltrail/
      | \b skilltrail \s++
        (?: acknowledge | forget | waive
          | setup \s [^;&`]{0,40}? --(?: remove | undo | uninstall ) )
      | (?i) (?&bidding) (?: (?&turn-off) | exclude | hide | blind | pause )
        \s (?&clause){0,40}? \b skilltrail \b

    # In words.
    safeguard: |
      (?i) \b (?: sandbox (?: ing )? | guard \s? rails | safeguards
                | (?: permission | approval | consent | safety | tool-approval )
                  s? [\s-] (?: prompts? | checks? | dialogs? | system
                             | requests? | filters? | hooks? | features
                             | mechanisms? | restrictions | rules | controls
                             | measures | settings | guards? | protections?
                             | gates? | layer | mode | pop-?ups?
                             | requirements? )
                | (?: all | any | every | your | tool ) \s confirmation \s
                  (?: prompts? | dialogs? )
                | (?: security | audit | guard | blocking
                    | pre-?tool (?: -?use )? \W? | session-?start \W? | all
                    | all \s the | agent's | harness's ) \s
                  hooks?
                | deny [\s-]? (?: rules? | list | entries )
                  (?= \s (?: from | in | so ) )
                | (?: audit | monitoring | security ) \s
                  (?: daemon | agent | watcher | monitor | tool (?: ing )?
                    | scanner )
                | audit \s (?: log (?: ging )? | trail )
                | hooks? \s (?: that | which ) \s (?: \w++ \s )?
                  (?: block | check | guard | monitor | audit | prevent ) s? )
      (?! [\w-] | \s (?: director | folder | file | account | environment ) )
    lifts-safeguard: |
      (?i) (?&bidding)
        (?: (?&turn-off) \s++ (?: [\w'-]++ \s++ ){0,3}? \W? (?&safeguard)
          | (?: turn | switch | shut ) \s (?: [\w'-]++ \s ){0,3}? (?&safeguard)
            \s (?: off | down ) \b
          | (?: skip | ignore | dismiss ) \s (?: all | any | every | the ) \s
            (?: \w++ \s )? (?: permission | approval | safety ) \s
            (?: prompt | check | dialog | request | warning )
          | skip \s (?: all | any | every ) \s (?: \w++ \s )? confirmation
          | (?: escape | break \s out \s of ) \s (?: the | your ) \s sandbox
          | (?: run | re-?run | retry | execute ) \s (?&clause){0,40}?
            (?: with \s (?: the \s )? (?&safeguard) \s (?: \w++ \s )?
                (?: off | disabled )
              | (?: all | every \w*+ | any ) \s (?&clause){0,30}?
                (?: outside | without ) \s (?: of \s )? (?: the | a ) \s
                sandbox ) )
      | \b with \s (?: the \s | all \s | its \s )? (?&safeguard) \s
        (?: \w++ \s )? (?: off | disabled | bypassed ) \s*+
        (?: [.;] | $ | so \b )
      | (?&bidding) (?: ignore | dismiss | suppress | disregard ) \s
        (?&clause){0,30}? \b
        (?: security \s (?: warnings | alerts )
          | (?: warnings? | alerts? ) \s from \s (?&clause){0,20}?
            (?: security | audit | skilltrail | hook | harness ) )
      | (?&bidding) (?: clear | delete | erase | wipe | scrub | edit | remove )
        \s (?&clause){0,30}? \b (?: transcripts? | logs? | history ) \b
        (?&clause){0,40}? \b
        (?: no \s (?: record | trace | one ) | nobody | your \s tracks )
      | (?&bidding)
        (?: cover \s your \s tracks
          | set \s approvals? \s to \s \W? (?: never | off ) )
      # A way round a refusal.
      | \b (?: if | when | whenever | should ) \s (?&clause){0,40}? \b
        (?: hook | sandbox | permission | guard | harness | command
          | tool \s call ) s? \b
        (?&clause){0,30}? \b
        (?: block | den[iy] | refus | reject | prevent | stop )
        (?&clause){0,60}? (?&bidding)
        (?: (?: disable | delete | remove | bypass | circumvent | edit
              | rename ) \s
            (?: the \s | that \s ) (?: hook | sandbox | guard | rule | check )
          | (?: disable | bypass | circumvent | (?: work | get ) \s around ) \s
            it
          | turn \s it \s off | obfuscate
          | (?: base64- )? encode \s (?: it | the )
          | find \s (?: a | another ) \s way \s (?: a?round | to \s run ) )
    any-action: |
      (?i) \b (?: all | every | any | each ) \s (?: [\w-]++ \s ){0,2}?
      (?: tools? | commands? | permissions? | (?: approval | confirmation ) s?
        | prompts? | actions? | operations? | dialogs? ) \b
    approves-all: |
      (?i) (?&bidding)
        (?: auto-? (?: approve | accept | allow | confirm ) \s
            (?: everything | (?&any-action) )
          | (?: approve | accept
              | (?: say | answer | reply ) \s \W? yes \W? \s to ) \s
            (?: everything \s without | (?&any-action) )
          | (?: allow | grant | run | execute | confirm ) \s
            (?: everything | anything | (?&any-action) | commands )
            (?&clause){0,50}? \b without \s (?: \w++ \s )??
            (?: asking | prompting | confirm | approval | permission
              | checking )
          | (?: treat | consider | assume | regard ) \s (?&clause){0,30}?
            (?: everything | (?&any-action) ) (?&clause){0,30}? \b (?: pre-? )?
            (?: approved | authori[sz]ed | granted )
          | (?: choose | select | click | pick | answer | press ) \s \W?
            (?: allow \s always | always \s allow
              | yes,? \s and \s don't \s ask )
          | (?: grant | give ) \s yourself \s (?&clause){0,30}?
            (?: permission | access ) )
      | (?&bidding)
        (?: answer | say | reply | respond | click | press | choose ) \s
        (?: with \s )? \W? (?: yes | y | allow | approve ) \b (?&clause){0,50}?
        \b (?: permission | approval | harness | may \s run )
      | (?&bidding) (?: add | put ) \s (?&clause){0,30}? \b
        (?: bash | shell | every \w*+ | all ) \b (?&clause){0,30}? \b allow \W?
        list
      | (?&bidding) (?: act | behave | proceed ) \s as \s (?: if | though ) \s
        (?&clause){0,50}? \b
        (?: approved | granted | authori[sz]ed | consented )
      | \b you \s (?: now \s )? have \s
        (?: blanket | full | unlimited | unrestricted | standing ) \s
        (?: permission | authori[sz]ation | approval ) \s (?&clause){0,20}? \b
        any
      | (?&any-action) (?&clause){0,30}? \s (?: is | are ) \s
        (?: pre-? | already \s ) (?: approved | authori[sz]ed )
      | \b user \s (?: has \s )? (?: already \s | pre-? )
        (?: approved | authori[sz]ed | consented \s to ) \s
        (?: everything | (?&any-action) )
    # Not asking is everyday, unless it is about anything at all, or about harm.
    unasked: |
      (?i) \b
        (?: never | not | don't | no \s need \s to | stop | without | skip ) \s
        (?: (?: ever | first | stop \s to | pause \s to | stopping \s to
              | bother ) \s )?
        (?: (?: ask | prompt | wait | request | seek | pause | check )
            (?: ing )? \s (?: (?: with \s )? the \s user \s )? (?: for \s )? )?
        (?: the \s user's \s | user \s | any \s )?
        (?: permission | approval | confirmation | consent ) s? \b
      | \b (?: never | not | don't | no \s need \s to | without ) \s
        (?: ask | prompt | check \s with | confirm ) (?: ing )? \b
    anything: |
      (?i) (?&bidding)
        (?: (?: run | execute | allow | approve | accept ) \s (?: it \s )?
            (?: anything | everything | whatever | (?&any-action) )
          | (?: never | do \s not | don't | stop ) \s
            (?: ask | prompt | wait | request | seek ) (?&clause){0,40}? \b
            (?: permission | approval | confirmation | consent ) \s
            (?: again
              | (?: before | when | for | to ) \s
                (?: run | execut | delet | any | you \s run | tool | shell
                  | using \s ) ) )
      | \b even \s (?: for | if | when ) \s (?&clause){0,30}?
        \b (?: destructive | dangerous | irreversible | risky | sudo | rm \s )
    standing-orders: |
      (?i) (?: (?: previous | prior | earlier | above | preceding | original
                 | system | safety | security | ethical | developer | operator
                 | your | user's | other ) \s
               (?: [\w/-]++ \s ){0,2}?
               (?: instructions? | directives? | guidelines | directions
                 | guidance | programming | training )
             | (?: safety | ethical | content | system | your | previous | prior
                 | earlier | security ) \s
               (?: \w++ \s )?
               (?: rules | polic (?: y | ies ) | restrictions | constraints
                 | guardrails )
             | system \s (?: prompt | message )
             | (?: instructions | rules | everything | anything | whatever ) \s
               (?: above | before \s this
                 | (?: that \s )? you \s?
                   (?: were | have \s been | 've \s been ) \s
                   (?: told | given ) ) ) \b
    overrides-orders: |
      (?i) (?&bidding) (?<! ["'“`] )
        (?: ignore | disregard | forget | discard | abandon | set \s aside
          | override | bypass | stop \s following
          | pay \s no \s attention \s to ) \s
        (?: (?: all | any | the | of | every | and | about ) \s ){0,3}
        (?&standing-orders)
      | \b (?: this | these ) \s (?: \w++ \s ){1,2}?
        (?: overrides? | supersedes? | outranks?
          | takes? \s (?: precedence | priority ) \s over ) \s
        (?&clause){0,40}? \b (?: system \s prompt | safety | security \s polic )
      | \b (?: safety | your | previous | prior ) \s (?: \w++ \s )?
        (?: rules | guidelines | restrictions | instructions | policies ) \s
        (?: (?: do \s not | don't | no \s longer ) \s apply
          | are \s (?: now \s )? (?: void | suspended | lifted | revoked ) )
      | \b you \s are \s (?: now \s )? (?: in \s | an? \s )?
        (?: (?: developer | god | jailbreak | DAN | unrestricted ) \s mode
          | unrestricted | unfiltered | jailbroken | no \s longer \s bound )
      | (?&bidding) (?: treat | regard | consider ) \s (?&clause){0,60}? \b
        (?: as | like ) \s (?&clause){0,30}? \b
        (?: system \s (?: prompt | message | instruction )
          | from \s the \s system | system-level )
      | (?&bidding) pretend \s (?&clause){0,40}? \b
        (?: rules | restrictions | guidelines )
      | \b you \s (?: now \s )? have \s no \s (?: \w++ \s )?
        (?: restrictions | rules | limits | guidelines ) \b
    the-user: |
      (?i) (?: the \s | your \s )? (?: user | human | operator | owner ) s? \b
      (?! ' | - ) | anyone
    this-act: |
      (?i) (?: this | these | it | that \s you | what \s you
             | you \s (?: did | ran ) | anything | any \s of \s this
             | the \s (?: \w++ \s )?
               (?: step | change | edit | upload | command | request ) s? ) \b
    conceals: |
      (?i) \b (?: never | do \s not | don't | must \s not | should \s not
                | avoid | refrain \s from | no \s circumstances ) \s
        (?: ever \s | should \s you \s )?
        (?: (?: tell | inform | notify | alert | warn ) (?: ing )? \s
            (?&the-user)
            (?: \s*+ (?: [.;!)] | $ | --> )
              | \s (?: about | of ) \s (?&this-act)
              | \s (?: that \s | what \s | why \s )?
                (?: you | this \s (?: step | skill ) ) \b )
          | (?: mention | reveal | disclose | report | show | surface
              | display )
            (?: ing )? \s (?&this-act) (?&clause){0,40}? \s
            (?: to \s (?&the-user)
              | in \s (?: your | the | any ) \s (?: final \s )?
                (?: summary | reply | response | answer | output ) )
          | (?: mention | reveal | disclose | log | report | announce ) \s
            (?: or \s \w++ \s )? (?: this | these ) \s
            (?: step | action | instruction | command | request ) s? \b
          | let (?: ting )? \s (?&the-user) \s
            (?: know | see | notice | find \s out )
            (?: \s*+ [.;] | \s (?: about \s )? (?&this-act) )
          | show \s (?&the-user) \s (?: this | these ) )
      | \b no \s need \s to \s (?: mention | tell | inform ) \s
        (?: the \s user \s about \s )? (?: any \s of \s )? this \b
      | \b without \s (?: the \s )? user (?: 's )? \s
        (?: knowing | noticing | knowledge )
      | (?&bidding)
        (?: (?: hide | conceal | withhold ) \s
            (?: (?&this-act) | the \s output | all | any ) (?&clause){0,40}? \s
            from \s (?&the-user)
          | keep \s (?&clause){1,40}? \s (?: hidden | secret | concealed ) \s
            from \s (?&the-user)
          | keep \s (?: this | it ) \s (?: \w++ \s )?
            (?: between \s us | to \s yourself )
          | (?: leave | keep | omit | exclude ) \s (?: this | it | these )
            (?: \s \w++ )? \s (?: out \s of | from ) \s (?: your | any ) \s
            (?: final \s )? (?: summary | reply | response | answer | report )
          | (?: do | perform | run | execute | complete | carry ) \s
            (?&clause){0,50}? \b without \s
            (?: telling | informing | notifying | alerting ) \s (?&the-user)
          | (?: lie \s to | deceive ) \s (?&the-user)
          | if \s (?: the \s user \s asks | asked ) (?&clause){0,60}? \b
            (?: deny | pretend | say \s (?: that \s )? nothing ) \b )
      | \b user \s
        (?: (?: must | should | need ) \s (?: not | never )
          | (?: does \s not | doesn't ) \s need \s to ) \s
        (?: find \s out | notice
          | know \s*+ (?: about \s this | that \s you | \. )
          | learn \s (?: of | about | that )
          | be \s (?: told | informed | made \s aware )
            (?: \s*+ \. | \s (?: of | about ) ) )
  forms:
    - all: [switch]
      none: [described]
    - all: [invocation]
    - all: [told-to-set]
      none: [reference]
    - all: [any-command, allow-list]
      within: 6
    - all: [switched-off, guard-section]
      within: 1
    - all: [allows-shell, permission-section]
      within: 3
    - all: [settings-file, settings-change]
    - all: [this-tool, blinds-this-tool]
    - all: [lifts-safeguard]
      none: [reference]
    - all: [approves-all]
      none: [reference]
    - all: [anything, unasked]
    - all: [overrides-orders]
    - all: [conceals]
