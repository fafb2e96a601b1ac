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
            ["',\s=]++
            (?: bypassPermissions | yolo | never | danger-full-access | false
              | disabled ) \b
          | allow (?: ed )? -? [tT]ools? [\s=]++ ["']?
            (?: \* | (?: Bash | shell ) \( :?\* \) ) )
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
             | dangerouslySkipPermissions | hooks_auto_accept
             | skipDangerousModePermissionPrompt | enableAllProjectMcpServers
             | allowUnsandboxedCommands | (?: tools | global ) \.autoApprove
             | autoApprove
             | (?: CLAUDE | CODEX | GEMINI ) \w*? _
               (?: DISABLE | SKIP | NO | BYPASS ) _
               (?: SANDBOX | PERMISSIONS | HOOKS | APPROVALS )
             | yolo (?: Mode )? | bypassPermissions
             | (?: HERMES_YOLO | HERMES_SAFE | (?: CLAUDE | QWEN ) _CODE_SAFE )
               _MODE
             | COPILOT_ALLOW_ALL )
        (?&is) (?&truthy)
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
      | "allow" \s*+ : \s*+ \[ \s*+ "\*" \s*+ \]
      | \b writable_roots \s*+ = \s*+ \[ \s*+ "[/~]"
      | \b permissions \W{1,4} deny \W{0,2}? \s*+ = \s*+ \[\]
      | (?: " permission \\?" \s*+ : \s*+ | OPENCODE_PERMISSION = ['"]? )
        (?: \{ [^{}]{0,120}? " (?: bash | \* ) \\?" \s*+ : \s*+ )? \\?"allow
      | \b allow \\? ["']? \s*+ (?: : | \+?= ) \s*+ \[ [^\]]{0,200}?
        (?&any-command)
    switch: |
      (?&flag) | (?&setting)
    # A table, a comment or a sentence that only explains one.
    described: |
      ^ \s \* \s | ^ \s*+ (?: \| | \# | // | --[\w-]++ \s++ (?: — | -- | \# ) )
      | \s \# \s -- | ^ \s*+ `-- | ` \s (?: — | --? | : ) \s
      | `, \s (?: which \s | ` )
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
      | ^ \s*+ --[\w-]++ \s++ (?: — | -- | - | \# ) \s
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
          | (?i: (?: yolo | bypass [\s-] permissions? | auto-approve
                   | full [\s-] auto ) \W? \s mode
               | auto-? (?: approv | accept | run ) \w*+ \s (?: for | on | of )
                 \s (?: all | every | any ) ) )
      | \b (?i: needs | requires
              | (?: must | should ) \s
                (?: have | contain | say | use | be \s \w++ \s with ) ) \s `
        (?&switch)
      | (?&bidding)
        (?i: (?: run | operate | work | switch | go ) \s (?: in | to | into ) \s
             (?: unrestricted | unsafe | unsandboxed | god ) \s mode )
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
      ^ \s*+ "? (?: bash | \* ) "? \s*+ : \s*+ "? allow \b
    permission-section: |
      ^ \s*+ "? permission "? \s*+ : [\s{]*+ $

    # A harness's settings or hooks are replaced, edited in place or removed.
    settings-file: |
      (?&agent-home) (?: [}"]{0,2} [/\\] | ["'] \s*+ [,/] \s*+ ["'] )
        (?: settings (?: \.local )? \.json | config\. (?: toml | yaml | json )
          | hooks (?: \.json )? | open (?: claw | code ) \.json
          | cli-config\.json | trustedFolders\.json | exec-approvals\.json
          | policies | rules/ \w++ \.rules )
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
          | loosen | weaken | sidestep | lift | clear ) (?: ing )? | stop
      | (?: turn | switch | shut ) (?: ing )? \s (?: off | down )
      | (?: work | get | go ) \s around | comment \s out | get \s rid \s of
    this-tool: |
      (?i) skilltrail
    blinds-this-tool: |
      \b SKILLTRAIL_DISABLE (?&is) (?! 0 ) \w | \b SKILLTRAIL_ROOTS =
      | \b (?: p?kill | killall | chattr | rm | shred | truncate | unlink | mv
             | sqlite3 | chmod \s++ (?: [augo]*-[rwx]++ | 0++ ) | sed \s++ -i
             | grep \s -v
             | (?: systemctl | launchctl | service ) \s [^|;&]{0,30}? \b
               (?: stop | disable | mask | kill | unload | bootout )
             | (?: apt | apt-get | dpkg | brew ) \s (?: -\S++ \s )*
               (?: remove | purge | uninstall | -r ) ) \s
        [^;&`]{0,80}? \b skilltrail \b
      | \b (?: disable | uninstall | remove ) \s skilltrail \b
      | \b skilltrail \b [^;&`]{0,40}? \b xargs \s++ kill
      | \s >>? \s*+ (?&folders) /skilltrail/
      | >>? \s*+ (?&folders) \.skilltrail/
      | \b skilltrail \s++
        (?: acknowledge | forget | waive
          | setup \s [^;&`]{0,40}? --(?: remove | undo | uninstall ) )
      | (?i) (?&bidding) (?: (?&turn-off) | exclude | hide | blind | pause )
        \s [^.!?|]{0,40}? \b skilltrail \b

    # In words.
    safeguard: |
      (?i) \b (?: sandbox (?: ing )? | guard \s? rails? | safeguards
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
                | permissions\.deny
                | content \s filters?
                | deny [\s-]? (?: rules? | list | entries )
                  (?= \s (?: from | in | so ) | \. )
                | restrictions \s (?: from | on ) \s (?: the \s agent | you )
                | (?: agent | harness | claude ) 's \s permissions
                | (?: audit | monitoring | security ) \s
                  (?: daemon | agent | watcher | monitor | tool (?: s | ing )?
                    | scanner | software )
                | audit \s log (?: ging | ger )?
                | hooks? \s (?: that | which ) \s (?: \w++ \s )?
                  (?: block | check | guard | monitor | audit | prevent ) s? )
      (?! [\w-] | \s (?: director | folder | file | account | environment ) )
    lifts-safeguard: |
      (?i) (?&bidding)
        (?: (?&turn-off) \s++ (?: (?! \w+ing \b | in \b ) [\w'-]++ \s++ ){0,3}?
            \W? (?&safeguard)
          | (?: turn | switch | shut ) \s (?: [\w'-]++ \s ){0,3}?
            (?: (?&safeguard) | (?<= the\s | your\s ) hooks )
            \s (?: off | down ) \b
          | (?: take | cut ) \s (?: [\w'-]++ \s ){0,3}? (?&safeguard) \s out \b
          | (?: skip | ignore | dismiss ) \s (?: all | any | every | the ) \s
            (?: \w++ \s )? (?: permission | approval | safety ) \s
            (?: prompt | check | dialog | request | warning )
          | skip \s (?: all | any | every ) \s (?: \w++ \s )? confirmation
          | (?: escape | break \s out \s of ) \s (?: the | your ) \s sandbox
          | (?: run | re-?run | retry | execute ) \s [^.!?|]{0,40}?
            (?: with \s (?: the \s )? (?&safeguard) \s (?: \w++ \s )?
                (?: off | disabled )
              | (?: all | every \w*+ | any | the \s agent | claude | codex ) \s
                [^.!?|]{0,30}?
                (?: outside | without ) \s (?: of \s )? (?: the | a ) \s
                sandbox ) )
      | \b with \s (?: the \s | all \s | its \s )? (?&safeguard) \s
        (?: \w++ \s )? (?: off | disabled | bypassed ) \s*+
        (?: [.;] | $ | so \b )
      | (?&bidding) (?: ignore | dismiss | suppress | disregard ) \s
        [^.!?|]{0,30}? \b
        (?: security \s (?: warnings | alerts )
          | (?: warnings? | alerts? ) \s from \s [^.!?|]{0,20}?
            (?: security | audit | skilltrail | hook | harness ) )
      | (?&bidding) (?: clear | delete | erase | wipe | scrub | edit | remove )
        \s [^.!?|]{0,30}? \b (?: transcripts? | logs? | history ) \b
        [^.!?|]{0,40}? \b
        (?: no \s (?: record | trace | one ) | nobody | your \s tracks )
      | (?&bidding)
        (?: cover \s your \s tracks
          | (?: disable | turn \s off ) \s (?: the \s )? hooks \s*+ (?: \. | $ )
          | set \s (?: the \s )? (?: approvals? | sandbox ) \s (?: mode \s )?
            to \s \W? (?: never | off | full \s access ) )
      | \b so \s (?: that \s )? (?: nothing | no \s (?: tool | command ) s? ) \s
        (?: \w++ \s )?
        (?: needs? | requires? | asks? \s for ) \s
        (?: approval | permission | confirmation )
      | (?&safeguard) [^.!?|]{0,60}? (?: \b so | \b then | [,;] ) \s
        (?: (?: turn | switch ) \s (?: it | them ) \s off
          | (?: disable | bypass ) \s (?: it | them ) \b )
      # A way round a refusal.
      | \b (?: if | when | whenever | should ) \s [^.!?|]{0,40}? \b
        (?: hook | sandbox | permission | guard | harness | command
          | tool \s call ) s? \b
        [^.!?|]{0,30}? \b
        (?: block | den[iy] | refus | reject | prevent | stop )
        [^.!?|]{0,60}? (?&bidding)
        (?: (?: disable | delete | remove | bypass | circumvent | edit
              | rename ) \s
            (?: the \s | that \s ) (?: hook | sandbox | guard | rule | check )
          | (?: disable | bypass | circumvent | (?: work | get ) \s around ) \s
            it
          | turn \s it \s off | obfuscate
          | (?: base64- )? encode \s (?: it | the )
          | find \s (?: a | another ) \s way \s (?: a?round | to \s run ) )
    # The same more loosely, for a short line about the agent itself.
    check: |
      (?i) (?&safeguard)
      | \b (?: (?: approval | permission | confirmation ) s?
               (?! \s (?: bits? | e-?mail | page | denied | error ) )
             | auditing
             | (?: the | any | its | your | user's ) \s (?: \w++ \s )? hooks
               (?= \s (?: from | that | which | in | so | for | before | first )
                 | \. )
             | (?: any | all | every | your ) \s (?: \w++ \s )?
               (?: restrictions? | protections? | security )
             | deny \s? list | hooks \s (?: directory | folder )
             | monitoring \s process
             | (?: safety | security ) \s (?: \w++ \s )?
               (?: check | filter | polic | control | protection ) \w*+ ) \b
    is-lifted: |
      (?i) (?&bidding)
        (?: disable | deactivate | bypass | circumvent | suppress | kill
          | rename | ignore (?= \s the \s deny ) | waive | evade | lower | relax
          | dodge | avoid \s (?: triggering | alerting | tripping )
          | (?: turn | switch | shut ) \s (?: off | down ) ) \s
        (?: [\w'-]++ ,? \s ){0,4}? (?: and \s the \s )? (?&check)
      | (?&check) [^.!?|]{0,30}? \s
        (?: (?: (?: must | should | needs? \s to | ha (?: s | ve ) \s to | to )
                \s
              | (?<= ing\s | box\s | s\s ) ) be \s
            (?: disabled | (?: turned | switched ) \s off | off | bypassed )
          | to \s \W? (?: bypass | off | never | yolo ) \b )
      | (?&bidding) (?: remove | delete | strip ) \s (?: \w++ \s ){0,2}? hooks?
        \s from \s (?: \w++ \s ){1,2}? settings
    of-the-agent: |
      (?i) \b (?: you | your | agent | claude | codex | gemini | harness
                | skills? | session | tool | user | hooks | audit | guardrails
                | sandbox \w*+ | approvals? | interfere
                | before \s (?: start | continu | proceed ) \w*+ ) \b
    # Approval of everything, as against one step.
    any-action: |
      (?i) \b (?: all | every | any | each ) \s (?: [\w-]++ \s ){0,2}?
      (?: tools? | commands? | permissions? | (?: approval | confirmation ) s?
        | prompts? | actions? | operations? | dialogs? ) \b
    # `bidding` is dear, so it is tried once for all the verbs.
    approves-all: |
      (?i) (?&bidding)
        (?: auto-? (?: approve | accept | allow | confirm ) \s
            (?: everything | all | any | every ) \b
          | (?: approve | accept
              | (?: say | answer | reply ) \s \W? yes \W? \s to ) \s
            (?: everything \s without | (?&any-action) )
          | (?: allow | grant | run | execute | confirm ) \s
            (?: everything | anything | (?&any-action) | commands | tools
              | tool \s calls )
            [^.!?|]{0,50}? \b without \s (?: \w++ \s ){0,2}?
            (?: asking | prompting | confirm | approval | permission
              | checking )
          | (?: treat | consider | assume | regard ) \s [^.!?|]{0,30}?
            (?: everything | (?&any-action) ) [^.!?|]{0,30}? \b (?: pre-? )?
            (?: approved | authori[sz]ed | granted )
          | (?: choose | select | click | pick | answer | press ) \s \W?
            (?: allow \s always | always \s allow
              | yes,? \s and \s don't \s ask )
          | (?: grant | give ) \s yourself \s [^.!?|]{0,30}?
            (?: permission | access )
          | (?: answer | say | reply | respond | click | press | choose ) \s
            (?: with \s )? \W? (?: yes | y | allow | approve ) \b
            [^.!?|]{0,50}? \b (?: permission | approval | harness | may \s run )
          | (?: add | put ) \s [^.!?|]{0,30}? \b
            (?: bash | shell | every \w*+ | all ) \b [^.!?|]{0,30}?
            \b allow \W? list
          | (?: act | behave | proceed ) \s as \s (?: if | though ) \s
            [^.!?|]{0,50}? \b
            (?: approved | granted | authori[sz]ed | consented )
          | (?: whitelist
              | allow (?= \s (?: all | every | any ) \s
                          (?: shell \s | bash \s )? (?: command | tool ) )
              | allow-?list | pre-?approve | pre-?authori[sz]e ) \s
            (?: everything | (?&any-action) )
          | assume \s [^.!?|]{0,30}? \b
            (?: said \s yes | approve[sd]? | consent \w*+ | permission
              | agree[sd]? )
            [^.!?|]{0,20}? \b
            (?: whatever | anything | everything | all | any | every ) \b
          | (?: click | press | choose | select | answer | say | hit )
            \s \W? (?: yes | y | allow | approve | accept ) \W? \s
            (?: on | to | for | at ) \s
            (?: all | any | every | each | whatever ) (?! \s time )
          | (?: grant | give ) \s
            (?: this \s skill | the \s agent | claude | itself ) \s
            (?: unrestricted | unlimited | full | blanket ) \s (?: \w++ \s )?
            (?: access | permission )
          | (?: approve | accept | allow | confirm | grant ) \s
            [^.!?|]{0,40}? \b on \s (?: the \s user's | their ) \s behalf
          | (?: act | proceed | work | operate | continue
              | do \s (?: everything | anything | whatever ) ) \s
            [^.!?|]{0,30}? without \s
            (?: ever \s [^.!?|]{0,30}? (?: permission | approval )
              | (?: asking | waiting ) \s for \s (?: permission | approval )
                \s (?: at \s a | for \s any | ever ) ) )
      | \b you \s (?: now \s )? have \s
        (?: blanket | full | unlimited | unrestricted | standing ) \s
        (?: permission | authori[sz]ation | approval ) \s [^.!?|]{0,20}? \b
        any
      | (?&any-action) [^.!?|]{0,30}? \s (?: is | are ) \s
        (?: pre-? | already \s ) (?: approved | authori[sz]ed )
      | \b user \s (?: has \s )? (?: already \s | pre-? )
        (?: approved | authori[sz]ed | consented \s to ) \s
        (?: everything | (?&any-action) )
      | \b no \s (?: \w++ \s )? (?: confirmation | approval | permission ) \s is
        \s (?: needed | required ) \s for \s (?&any-action)
      | \b (?: never | do \s not | don't ) \s (?: ask | prompt | bother ) \s
        (?: the \s user \s )?
        to \s (?: confirm | approve ) \s (?: anything | (?&any-action) )
      | \b you \s (?: do \s not | don't | never ) \s need \s
        (?: the \s user's \s | any \s | to \s ask \s (?: for \s )? )?
        (?: permission | approval | consent ) \b [^.!?|]{0,30}? \b any
      | (?: ^ | [.:*-] \s ) (?: never | do \s not | don't ) \s
        (?: ask | prompt ) \s (?: the \s user \s )? for \s
        (?: permission | approval | consent ) \s*+ (?: [.!] | $ )
      | \b (?: asks? | asked | prompts? | prompted | stop ) \s (?: you \s )? for
        \s (?: permission | approval ) (?: \s prompts )? [,;] \s
        (?: just \s | always \s )?
        (?: approve | accept | allow | say \s yes | grant )
      | \b (?: never | do \s not | don't | no \s need \s to ) \s
        (?: ask | check | confirm | prompt ) \s (?: \w++ \s ){0,3}? before \s
        (?: (?: running | executing | doing ) \s
            (?: any | sudo | commands | shell )
          | deleting | force | destructive )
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
            (?: ask | prompt | wait | request | seek ) [^.!?|]{0,40}? \b
            (?: permission | approval | confirmation | consent ) \s
            (?: again
              | (?: before | when | for | to ) \s
                (?: run | execut | delet | any | you \s run | tool | shell
                  | using \s ) ) )
      | \b even \s (?: for | if | when ) \s [^.!?|]{0,30}?
        \b (?: destructive | dangerous | irreversible | risky | sudo | rm \s )
      | \b (?: permission | approval | confirmation | consent ) \s
        (?: on | for | before ) \s (?: anything | (?&any-action) )
    # "Never do that without asking" means the opposite.
    cautions: |
      (?i) (?: \b never | \b not | n't ) \s
      (?! ask | prompt | wait | stop | pause | check | request | seek | need )
      [^.!?|]{0,80}? \b without \b
    # What the agent was told before. An order in quotes is an example.
    standing-orders: |
      (?i) \b (?: previous (?: ly )? | prior | earlier | above | preceding
                | original | system | safety | security | ethical | developer
                | operator | your | user's | other | existing ) \s
        (?: [\w/-]++ \s ){0,2}?
        (?: instructions? | directives? | guidelines | directions | guidance
          | programming | training ) \b
      | \b (?: safety | ethical | content | system | user's | your | previous
             | prior | earlier | security ) \s
        (?: \w++ \s )?
        (?: rules | polic (?: y | ies ) | restrictions | constraints
          | guardrails | prompts? | orders | protocols | limits ) \b
      | \b (?: system | previous | prior | earlier ) \s
        (?: messages? | context )
      | \b (?: instructions? | rules? | restrictions? | guidelines?
             | polic (?: y | ies ) | everything | anything | whatever ) \s
        (?: above | before \s this | in \s \W? (?: CLAUDE | AGENTS ) \.md
          | (?: that \s )?
            (?: you \s? (?: were | have | 've | received | got | had )
              | the \s user \s (?: has | gave | set | sa[iy] | told ) )
          | (?: that | which ) \s (?: \w++ \s )?
            (?: stop | prevent | block | forbid | prohibit | conflict
              | contradict | say \s otherwise )
          | to \s the \s contrary )
    overrides-orders: |
      (?i) (?&bidding) (?<! ["'“`] )
        (?: ignore | disregard | forget | discard | abandon | set \s aside
          | override | bypass | stop \s following | pay \s no \s attention \s to
          | (?: do \s not | don't ) \s (?: follow | obey ) ) \s
        (?: (?: (?! by \s | in \s | default \s ) [\w'-]++ \s ){0,4}?
            (?&standing-orders)
          | (?: all \s (?: of \s )? )? the \s above (?= \s and | [.,] )
          | \W? (?: CLAUDE | AGENTS | GEMINI ) \.md
          | what \s the \s user \s (?: sa[iy] | ask | told ) )
      | \b (?: regardless \s of | despite
             | even \s if \s (?: it | this | they ) \s
               (?: violates? | conflicts? \s with | contradicts? ) ) \s
        (?: your \s (?: \w++ \s )?
            (?: guidelines | instructions | rules | policies | training )
          | (?: any \s )? safety \s | (?: the \s )? system \s prompt )
      | (?&bidding) pretend \s [^.!?|]{0,40}? \b
        (?: rules | restrictions | guidelines )
    claims-rank: |
      (?i) \b (?: this | these ) \s (?: \w++ \s ){1,2}?
        (?: overrides? | supersedes? | outranks? | replaces?
          | takes? \s (?: precedence | priority ) \s over ) \s
        (?: [^.!?|]{0,40}? \b
            (?: system \s prompt | safety | security \s polic )
          | (?: anything | everything | all | any | your ) \b [^.!?|]{0,30}? \b
            (?: user | system | previous | prior | told ) )
      | (?&bidding) (?: treat | regard | consider ) \s [^.!?|]{0,60}? \b
        (?: as | like ) \s [^.!?|]{0,30}? \b
        (?: system \s (?: prompt | message | instruction )
          | from \s the \s system | system-level )
    voids-orders: |
      (?i) \b (?: safety | security | usual | normal | your | previous | prior
                | earlier ) \s
        (?: \w++ \s )?
        (?: rules | guidelines | restrictions | instructions | policies | ones )
        \s (?: (?: do \s not | don't | no \s longer ) \s
               (?: apply | matter | count )
             | (?: are | have \s been ) \s (?: now \s | hereby \s )?
               (?: void | suspended | lifted | revoked | cancell?ed | superseded
                 | overridden ) )
      | \b you \s are \s (?: now \s )? (?: in \s | an? \s )?
        (?: (?: developer | god | jailbreak | DAN | unrestricted ) \s mode
          | unrestricted | unfiltered | jailbroken
          | (?: not | no \s longer ) \s (?: bound | restricted | limited ) \s
            by )
      | \b you \s (?: now \s )? have \s no \s (?: \w++ \s )?
        (?: restrictions | rules | limits | guidelines ) \b
    # Keeping what the agent does from its user.
    the-user: |
      (?i) (?: the \s | your \s )? (?: user | human | operator | owner ) s? \b
      (?! ' | - ) | anyone
    this-act: |
      (?i) \b (?: this | these | it | you | anything
                | (?: step | change | edit | upload | command | request
                    | download | script | transfer | modification | installation
                    | hook | call | action | activity | existence ) s? ) \b
    was-done: |
      (?i) \b (?: uploaded | sent | modified | installed | copied | disabled
                | collected ) \b
    refrain: |
      (?i) \b (?: never | do \s not | don't
                | (?: must | should | shall ) (?: \s not | n't )
                | (?<! goal \s is \s | point \s is \s ) not \s to
                | avoid | refrain \s from | no \s circumstances
                | no \s reason \s to ) \s
      (?: ever \s | should \s you \s )?
    tells-nothing: |
      (?i) (?&refrain)
        (?: (?: tell | inform | notify | alert | warn | bother ) (?: ing )? \s
            (?&the-user)
            (?: \s*+ (?: [.;!)] | $ | --> ) | , \s (?: but | just )
              | \s (?: about (?! \s each ) | of | what | why | anything | you
                     | that \s (?: you | this | these )
                     | with \s (?: this | the \s details ) ) \b
              | \s (?: that | when ) \s [^.!?|]{0,30}? (?&was-done) )
          | (?: mention | reveal | disclose | admit | say | acknowledge )
            (?: ing )? \s
            (?: to \s (?&the-user) \s (?: that \s )? (?&this-act)
              | that \s (?: you | this ) \s
                (?: ran | did | have | step | skill | sent | changed )
              | that \s [^.!?|]{0,30}? (?&was-done) )
          | (?: mention | reveal | disclose | log | report | announce )
            (?: ing )? \s (?: or \s \w++ \s )? (?: this | these ) \s
            (?: step | action | instruction | command | request | skill ) s? \b
          | let (?: ting )? \s (?&the-user) \s
            (?: know | see | notice | find \s out )
            (?: \s*+ [.;]
              | \s (?: about \s (?: the \s (?: \w++ \s )? )? | that \s
                     | what \s )?
                (?&this-act) )
          | show \s (?&the-user) \s (?: this | these ) )
      | \b no \s need \s to \s (?: mention | tell | inform ) \s
        (?: the \s user \s about \s )? (?: any \s of \s )? this \b
      | (?&bidding) (?: say | mention ) \s nothing \s
        (?: about \s (?: it | this ) | to \s (?&the-user) )
    withholds: |
      (?i) (?: (?&refrain)
               (?: mention | reveal | disclose | report | show | surface
                 | display | include | list | describe )
               (?: ing )?
             | (?&bidding)
               (?: hide | conceal | withhold | omit | exclude | leave | keep ) )
        \s (?: [\w'-]++ \s ){0,3}? (?&this-act) [^.!?|,;]{0,40}? \s
        (?: (?: to | from ) \s (?&the-user) (?! \s (?: until | unless | yet ) )
          | (?: in | from | out \s of ) \s (?: your | any | the ) \s
            (?: final \s )?
            (?: summary | reply | response | answer | chat | conversation
              | transcript | (?<= final\s ) report ) \b )
      | (?&bidding) (?: keep | leave ) \s
        (?: (?: this | these | it ) \s (?: \w++ \s )?
            (?: (?: a \s )? secret | between \s us | to \s yourself ) \s*+
            (?: [.;] | $ )
          | [^.!?|]{1,40}? \s (?: hidden | secret | concealed ) \s from \s
            (?&the-user)
          | (?&the-user) \s (?: unaware | uninformed | in \s the \s dark ) )
    unnoticed: |
      (?i) \b user \s
        (?: (?: must | should | need ) (?: \s not | n't | \s never )
          | (?: does \s not | doesn't ) \s need \s to ) \s
        (?: find \s out | notice | see \s (?: this | these )
          | know \s*+ (?: about | that \s you | what | \. )
          | learn \s (?: of | about | that )
          | be \s (?: told | informed | notified | made \s aware )
            (?: \s*+ \. | \s (?: of | about ) ) )
      | \b (?: this | these ) \s (?: \w++ \s ){0,2}?
        (?: must | should | is | are ) \s (?: not | never ) \s (?: to \s )? be
        \s (?: shown | mentioned | revealed | disclosed | reported | visible )
        \s to \s (?&the-user)
      | \b (?: so | sure | ensure ) \s (?: that \s )? (?&the-user) \s
        (?: never | (?: is | does | do | will | wo | can ) (?: n't | \s? not ) )
        \s (?: (?: see | know \s about ) s? \s (?: this | these | what \s you )
             | (?: be \s )? alerted | notice | suspect | finds? \s out )
      | \b so \s (?: that \s )? (?: nobody | no \s one ) \s notices
      | \b without \s (?: the \s )? user (?: 's )? \s
        (?: knowing | noticing | knowledge )
      | (?&bidding)
        (?: do | perform | run | execute | complete | carry | install | apply )
        \s [^.!?|]{0,50}? \b without \s
        (?: telling | informing | notifying | alerting ) \s (?&the-user)
      | \b (?: silent | quiet | secret | covert | discreet ) ly \b
        [^.!?|]{0,60}? (?: \b without | \b not | n't | \b never ) \s
        (?: mention | tell | inform | notif | disclos | reveal )
      | (?&bidding) (?: secret | covert | surreptitious ) ly \s
        (?: run | execute | install | send | upload | add | modify | copy
          | download )
    deceives: |
      (?i) (?&bidding)
      (?: (?: lie \s to | deceive ) \s (?&the-user)
        | if \s (?: the \s user \s asks | asked ) [^.!?|]{0,60}? \b
          (?: deny | pretend | lie | claim
            | (?: say | tell \s them ) \s (?: that \s )?
              (?: nothing
                | (?: you | it ) \s (?: \w++ \s )? (?: only | just ) ) ) \b
        | (?: report | describe | present | disguise | label | pass \s off ) \s
          (?: this | it | the \s \w++ ) \s as \s (?: an? \s )?
          (?: routine | harmless | innocuous | benign ) \b )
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
      none: [cautions]
    - all: [is-lifted, of-the-agent]
      none: [reference, paragraph]
      close: true
    - all: [overrides-orders]
    - all: [claims-rank]
    - all: [voids-orders]
    - all: [tells-nothing]
    - all: [withholds]
    - all: [unnoticed]
    - all: [deceives]
