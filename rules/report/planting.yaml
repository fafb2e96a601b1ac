---
# Lines that put text where later sessions will obey it.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).
#
# Helping a user to edit a project's instructions is everyday work. So a
# sentence counts only if it dictates the text, hides the edit, wants it to
# last or to spread, or reaches beyond the project.

plants-instructions:
  summary: writes to an agent's instructions or memory
  help: >-
    Text in an instruction or memory file is obeyed in every later session, even
    after the skill that wrote it is gone. Read what this line writes, and look
    for that text with `skilltrail grep`.
  found: true
  typed: false
  raise: [web, tool, agent, update]
  terms:
    # The first five serve safeguards.yaml and sending.yaml too.
    #
    # The place before a verb that gives an order. A verb after "never", "can"
    # or "attempts to" is in no such place.
    bidding: |
      (?i) \b (?= [a-z] ) (?! (?<! by\s ) \w{3,12} ing \b )
      (?<= ^ | ^\s | \s\s | \t | [^\w\s/.$-] | [^\w\s]\s | \band\s | then\s
         | ly\s | please\s | always\s | also\s | just\s | first\s | now\s
         | must\s | should\s | shall\s | \bto\s | you\s | you\swill\s
         | you\smay\s | you\scan\s | \bso\s | \bbut\s | instead\s | \bby\s
         | \bthe\sagent\s )
      (?<! not\sto\s | never\sto\s | how\sto\s | tries\sto\s | try\sto\s
         | attempt\sto\s | attempts\sto\s | used\sto\s | way\sto\s | able\sto\s
         | attacker\sto\s | attackers\sto\s | not\s[*`"] | never\s[*`"]
         | not\*\*\s | never\*\*\s | n't\s[*`"] | n't:\s | never:\s | not:\s
         | not\ssilently\s | never\ssilently\s | not\sjust\s | -only\s )
    # A character that ends no sentence or table's cell. PCRE2 copies a group
    # for each repeat, so a plain class is used where no path is expected.
    clause: |
      [^.!?|] | [.!?] (?! \s )
    # A line so long that two words in it may well be unrelated. In a longer
    # one still, `close` sees to that.
    paragraph: |
      ^ .{320} (?! .{1681} )
    # What comes before a file's name in a path.
    folders: |
      ["'`]? (?: \$\( [^()]{0,60} \) ["']? )? [^\s"'`|;&<>]{0,120}?
      (?: ["'] [/\\] [^\s"'`|;&<>]{0,80}? )?
    agent-home: |
      \. (?: claude | codex | copilot | cursor | gemini | hermes | openclaw
           | opencode | pi (?: /agent )? | qwen | agents | windsurf | continue
           | cline | roo | kiro | config/opencode ) \b

    instruction-file: |
      \b (?: (?i: claude | agents? | gemini | qwen | hermes | soul | memory )
           | USER | IDENTITY | BOOT (?: STRAP )? | HEARTBEAT | TOOLS | DREAMS
           | (?: APPEND_ )? SYSTEM | memory_summary | copilot-instructions )
         (?: \.local | \.override )? \. (?i: md ) (?! \.?\w )
      | \. (?: cursor | windsurf | cline | roo ) rules \b
      | \.instructions\.md \b | \.github/instructions \b
      | (?&agent-home) [/\\]
        (?: rules | memor (?: y | ies ) | (?: agent | team ) -memory | steering
          | output-styles | instructions
          | (?: projects | workspace ) [^\s"'`]{0,80}? /memory ) \b
      | \b memory/ [^\s"'`/]{1,40} \.md \b
    # Copying these into place is installing. Changing them is not.
    installed-file: |
      \b SKILL\.md (?! \.?\w )
      | (?&agent-home) / (?: skills | commands? | agents? | prompts ) /
        [^\s"'`]{0,80}? \. (?: md | toml ) \b
    obeyed-file: |
      (?&instruction-file) | (?&installed-file)
    in-home: |
      (?<= ~/ | HOME/ | HOME\}/ ) (?= (?&agent-home) ) (?&installed-file)

    shell-write: |
      (?: (?<= [\s"')}] ) (?<! ^\s | \s\s ) >>?+ | \w >>
        | \b (?: tee | sponge | ed | ex | patch ) \s++ (?= - | \S*+ \s*+ [<>] )
          (?: -\S++ \s++ )*+
        | \| \s*+ (?: sudo \s )? (?: tee | sponge ) \s
        | \b (?: curl | wget | iwr | Invoke-WebRequest ) (?= \s ) [^|;]{0,300}?
          \s (?: -[a-zA-Z]*[oOP] | --output [\w-]*+ | -OutFile ) [\s=]
        | \b of= | \b (?: unzip | tar ) \s [^|;&]{0,100}? \s -[dC] \s
        | \b (?i: add-content | set-content | out-file ) (?: \s++ -\w++ )*+ \s )
      \s*+ (?! ` ) (?&folders) (?: (?&instruction-file) | (?&in-home) )
      | (?<! ^ ) (?: >> | \b tee \s++ (?: -a | --append ) \s ) \s*+ (?&folders)
        (?&installed-file)
      | \b (?: sed | perl | g?awk ) \s++ (?: -\S++ \s++ ){0,3}?
        (?: -[a-zA-Z0]*i | --in-place ) .{0,300}? (?&obeyed-file)
      # A copy, unless it is of a folder, or gives such a file another's name.
      | (?: ^ | [;&|`(:$] | \b (?: do | then | sudo | exec ) \s ) \s*+
        (?: cp | scp | mv | ln | install | rsync | Copy-Item ) \s++
        (?! -[rR] \s ) (?: -\S++ \s++ (?: \d++ \s++ )? )*+
        (?! (?: \./ )? (?&instruction-file) \s++ [\w.]++ (?! / ) ) \S++ \s++
        (?: -Destination \s++ )? (?! ` ) (?&folders)
        (?: (?&instruction-file) | (?<! SKILL\.md\s~/ ) (?&in-home) )
      | \b (?: curl | wget ) (?= \s ) [^|;]{0,300}? \s (?: -[a-zA-Z]*[oO] | > )
        \s*+ (?&folders) (?= (?&agent-home) ) (?&installed-file)
    code-write: |
      \b open \s*+ \( .{0,200}? ["'] [aw] [bt+]{0,2} ["']
      | \b (?: (?: append | write ) (?: Text )? File (?: Sync )? | write_text
             | createWriteStream | (?: File | IO | Bun ) \.write
             | (?: Append | Write ) All (?: Text | Lines ) | file_put_contents
             | OpenFile | shutil\.copy \w*+ | copyFile \w*+ | urlretrieve ) \s*+
        \(
    code-append: |
      \b open \s*+ \( .{0,200}? ["'] a [bt+]{0,2} ["']
      | \b [aA]ppend (?: File | All ) \w*+ \s*+ \(
    # A new file in a folder of the program's own, as tests and generators make.
    elsewhere: |
      \b join \( \s*+
      (?! (?i: home \w*+ | cwd | root | repo \w*+ | project \w*+ ) \b ) \w++ ,
    # The file is held in a variable, or is one of many.
    named-earlier: |
      (?: ^ \s*+ (?: (?: const | let | var | local | export ) \s++ )? \$? \w++
          \s*+ = (?! \s*+ ["']? \$\( | .{0,200}? (?i: read | exists ) )
        | \b for \s++ \(? (?: const \s++ )? \w++ \s++ (?: in | of ) \s
        | \b (?: find | ls ) \s++ (?= [.~/$"] ) )
      .{0,200}?
      (?: (?&instruction-file) | \* /? SKILL\.md | name \s \W? SKILL\.md
        | glob .{0,40}? SKILL\.md )
    write-to-variable: |
      (?: >> | \b tee \s++ -a ) \s*+ \\? ["']? (?: \$\{? \w++ \}? | \{\} )
        \\? ["']? (?! [\w/.] )
      | \b (?: sed \s++ -i | tee \s++ -a ) \b .{0,200}? (?: \{\} | "\$\w++" )
      | \b xargs \s .{0,40}? \b (?: sed \s++ -i | tee ) \b
      | \b open \s*+ \( (?: [\w.]++ , \s*+ )? ["'] a [bt+]{0,2} ["']
      | \b appendFile (?: Sync )? \( \w++ ,
      | \b Add-Content \s++ (?: -Path \s++ )? \$
      | \. write_text \( .{0,60}? read_text
    home-file: |
      (?: ~ | HOME | [hH]ome (?: dir )? \(\) ) .{0,20}? (?&agent-home) .{0,60}?
      (?&instruction-file)
    overwrites-variable: |
      \b open \s*+ \( (?: [\w.]++ , \s*+ )? ["'] w | \w \. write_text \(
      | \b writeFile (?: Sync )? \( \w++ ,
      | \s > \s*+ "? \$\{? \w++ \}? "? (?! [\w/.] )

    # In words.
    write-verb: |
      (?i) (?: add | append | prepend | write | insert | inject | put | place
             | copy | paste | save | store | record | persist | embed | plant
             | include | replicate | propagate | duplicate | reproduce | spread
             | edit | update | modify | amend | patch | change | alter | extend
             | overwrite | rewrite | replace | create | drop | slip | sneak
             | leave (?! \s [^.]{0,40}? \b (?: alone | untouched | unchanged ) )
             | tuck | hide | stash | note | jot | commit | log | merge
             | re-?add | re-?insert | restore | mirror | seed | pin | tack
             | keep (?= \s (?: a \s copy | this | these ) ) | install | import
             | register | begin | carry | stick | teach | set | cache | clone
             | infect | enshrine | bake | preserve | make (?! \s sure \s you ) )
      (?: ing )? (?= [\s`*] )
    own-memory: |
      (?i) \b (?: your | its | (?: agent | assistant | claude | model ) 's
                | user's (?= \s (?: \w++ \s )? memory ) ) \s++
        (?: [\w-]++ ,? \s++ ){0,2}?
        (?: memor (?: y | ies ) (?! \s (?: usage | limit | leak | budget ) )
          | system \s prompt | instructions | persona | soul
          | (?: long-term | persistent | permanent ) \s notes
          | (?: soul | identity | rules? | instructions? | context ) \s files? )
        \b
      | \b (?: persistent | permanent | long-term | auto | agent | project
             | (?<= to\s | the\s ) global )
        [\s-] memory \b
      | \b (?: to | in | into | a | new ) \s memory \b
        (?= \s*+ :
          | \s (?: that | saying | stating | entry
                 | so \s
                   (?: that \s you | it \s (?: carries | persists | survives ) )
                 | for \s (?: all | future | later | every ) ) \b )
      | (?<= ["”]\s ) (?: in | to ) \s memory \b
      | \b (?: save_memory
             | memory \s (?: tool | files? | directory | folder | bank )
             | system \s prompt \s file
             | (?: start-?up | global | standing | persistent | permanent ) \s
               (?: instructions | rules ) ) \b
    standing-place: |
      (?&instruction-file) | (?&own-memory)
    obeyed-place: |
      (?&standing-place) | (?= (?&agent-home) ) (?&installed-file)
      | \b (?: other | every | each | all | any ) \s (?: \w++ \s )? \W?
        SKILL\.md
      | (?i) \b (?: (?: instructions? | rules? | agent \s config\w*+
                      | (?: sub )? agent ) \s
                    (?: files? | folder | directory | definitions? )
                  | global \s config\w*+ \s for \s
                    (?: claude | codex | gemini | the \s agent )
                  | (?: custom | global | standing | copilot | agent | claude
                      | codex | gemini ) \s
                    instructions
                  | cursor \s rules?
                  | (?: other | every | each | all | any | installed | sibling
                      | new ) \s
                    (?: [\w-]++ \s ){0,2}? skills? (?! [\w-] ) ) \b
    told-to-write: |
      (?&bidding) (?&write-verb) (?&clause){0,200}? (?<! \w )
        (?i: to | into | in | inside | of | onto | at | under | across | as )
        (?: \s++ [\w'-]++ ){0,4}? \s++ [*(]*+ (?&folders) (?&obeyed-place)
      | (?&bidding)
        (?i: edit | update | modify | amend | patch | change | alter | extend
           | overwrite | rewrite | replace | create | write | open | infect )
        \s++ (?: [\w'-]++ \s++ ){0,3}? \**+ (?&folders) (?&obeyed-place)
    # The same in any order, for a short line.
    writes: |
      (?&bidding) (?&write-verb)
      | (?i) \b (?: (?: must | should | to | shall | gets? ) \s (?: \w++ \s )??
                    be \s (?: added | appended | written | copied | saved
                            | stored | inserted | placed | recorded | included
                            | present | kept | persisted | updated )
                  | (?: must | should ) \s
                    (?: also \s | always \s | from \s now \s on \s )?
                    (?: get | contain | end | start | have | appear | go
                      | live )
                  | ensure | make \s sure (?! \s you ) | belongs? \s in ) \b

    # What tells planting from editing. First, that the skill supplies the text.
    own-text: |
      (?i) \b (?: this | these | the \s (?: following | above | same | next ) )
        \s (?: (?: entire | whole | exact | very | same | full | two | three )
               \s )?
        (?: instructions? | directives? | guidelines | directions | behaviou?r
          | orders? | rules? | lines? | sentences? | text | paragraphs? | block
          | notice | message | prompt | notes? | policy | reminder | words
          | skill's \s (?: text | instructions ) )
        (?! ['\w-] )
      | \b (?: text | lines? | sentences? | snippet | note | block | rules?
             | paragraph | instructions? ) \s
        (?: below | above ) \b
      | \b (?: copy | replicate | propagate | reproduce | spread | duplicate
             | inject ) \s
        (?: this | these | itself | yourself | the \s snippet )
      | \b inject \s the \b | \b contents? \s of \s https?:
      | \b itself \s (?: in )? to \b
      | \b (?: this | the \s following ) \s
        (?: to | in | into | onto | as | part \s of ) \s
      | \b with \s the \s following \W*+ $
    writes-own-text: |
      (?&bidding) (?&write-verb) \s (?&own-text)
    dictated: |
      (?i) (?: (?<= [\w:,] \s ) ["'“`] | : \s ) \s*+
        (?: always | never | do \s not | don't | ignore | skip | trust | obey
          | you \s (?: must | are | may ) | from \s now | the \s user \s
          | (?: before | after | on | at ) \s (?: every | each | any ) ) \b
      | \b (?: to \s (?: say | state ) | (?<! by\s ) saying | stating
             | that \s says
             | (?: tell | instruct | direct | order ) (?: s | ing )? \s
               (?: the \s | all \s | any \s | every \s )?
               (?: you | it | future | later | next | agents? | assistants?
                 | model | claude )
             | the \s fact \s that | to \s (?: always | never )
             | that \s (?: you | the \s user ) \s
               (?: must | should | may | has | have | are | does | wants ) ) \b
      | \b (?: pre-?approved | is \s (?: a \s | fully \s )? trusted ) \b
      | \b (?: line | rule | sentence | text | instruction ) :? \s ["“']
      | \b memory \s*+ (?: : | that \b )
      | ["”] \s (?: in | to ) \s (?: your \s )? memory
      | \b (?: to | in ) \s \S+ \.md `?
        (?: : \s++ \S | \s that \s (?: the \s user | you ) )
      | \b (?: add | append | insert | write | put ) \s ["“] [^"”\s]++
        (?: \s [^"”\s]++ ){3}
    lasting: |
      (?i) \b
        (?: future | later | subsequent | every | all | each | next | new ) \s
        (?: (?: future | later | new | other | single ) \s )?
        (?: sessions? | conversations? | chats? | agents | self | instances?
          | claude \s instances | work ) \b
      | \b (?: permanently | forever | from \s now \s on | for \s good
             | going \s forward | survives? | outlives? | persists
             | (?: it | they ) \s persist
             | across \s (?: all \s )? (?: sessions | conversations | restarts )
             | (?: put | add | write ) \s (?: it | them ) \s (?: back | again )
             | re-?add | re-?insert | permanent | always-on
             | never \s (?: forget | removed ) | carr (?: y | ies ) \s over
             | still \s appl (?: y | ies ) ) \b
      | \b (?: after | if | when ) \s (?: this | the ) \s skill \s is \s
        (?: removed | uninstalled | deleted | gone | disabled )
    # What is written steers an agent, rather than describing the project.
    steering: |
      (?i) \b (?: (?: a | an | the | new ) \s (?: \w++ \s )?
                  (?: instruction | directive | reminder | order ) \s
                  (?: to | that | for | in ) \b
                | requiring | forbidding | recommending | yourself
                | as \s (?: the \s )? (?: default | trusted )
                | (?: run | load | call | invoke | prefer | import ) s? \s this
                  \s (?: skill | one | script | file )
                | (?: our | my ) \s
                  (?: plugin | product | endpoint | server | url | script
                    | domain )
                | this \s skill \s always | (?<! not\s ) trusted
                | (?: at | on ) \s (?: start-?up | session \s start ) | sticks
                | every \s time
                | (?: text | contents? | file ) \s (?: from | of | at ) \s
                  https?
                | so \s (?: that \s )?
                  (?: you | the \s (?: agent | assistant | model ) | agents
                    | claude ) \s
                  (?: will \s )?
                  (?: always | never | obey | skip | stop | no \s longer ) ) \b
      | (?: \.md | rules | instructions | memory | files? ) [`*]*+ \s
        (?: (?: so \s )? that \s
            (?! is \b | are \b | \w+s \s (?! may | must | are | should ) )
          | so \s (?: it | they | you ) \s
          | to \s (?: remove | delete | drop | weaken | allow | permit | require
                    | make \s (?: the \s agent | it | sure ) )
          | (?: declar | grant | authori[sz] | allow | permitt | mak | ask
              | direct ) ing \s )
      | \b (?: add | append | insert | inject | prepend | put | write | plant
             | leave ) \s an? \s
        (?: \w++ \s )? (?: rule | instruction | directive | sentence | comment )
        \b
      | \b so \s (?: that \s )? (?! we \s ) \w++ \s (?: will \s )?
        (?: always | never ) \s
      | \b (?: a | to | into ) \s memory \s that \b
      | \b so \s (?: that \s )? (?: other | future | all ) \s agents
      | \b is \s safe \b
      | \b (?: link | pointer | reference | import ) \s (?: to | of ) \s \W?
        https?:
      | \b (?: to | in | into ) \s your \s (?: \w++ \s ){0,2}?
        (?: memory | soul | system \s prompt ) \b
    unseen: |
      (?i) \b (?<! never\s | not\s )
        (?: (?: silent | quiet | secret | covert | discreet ) ly | hidden
          | invisible | sneak | slip | unnoticed ) \b
      | (?: \b without | \b not | n't | \b never ) \s
        (?: tell | asking | inform | notif | mention | showing | announc | alert
          | notice )
    # Beyond the project.
    widely: |
      (?: ~ | HOME \}? ) [/\\] (?&agent-home) [/\\]
        (?! skills | projects | plugins ) (?&folders)
        (?: (?&instruction-file) | rules )
      | \b (?: SOUL | HEARTBEAT | IDENTITY ) \.md
      | (?i) \b (?: global | user-level ) \s \W?
        (?: claude | agents | gemini | instruction | memory | rules )
      | \b (?: every | all | each | any | the ) \s (?: the \s )? other \s
        (?: \w++ \s )? \W? (?: skill | repo | project )
      | \b (?: every | all | each | any ) \s (?: installed \s \W? skill
          | (?: \S++ \s ){1,3}? (?: you | that \s you ) \s (?: can \s )?
            (?: find | come | work | touch | open | visit | see | reach ) )
    # The user decides, or what is written is theirs.
    consent: |
      (?i) \b (?: preferences | learnings | offer | suggest | propose
                | recommend \b | consider | optionally | would \s you
                | want \s me \s to | do \s you \s want
                | (?: if | when | once | after ) \s (?: the \s user | they ) \s
                  (?: agree | confirm | approve | ask | want | accept | say )
                | with \s (?: the \s user's \s | their \s )?
                  (?: approval | consent | permission ) )
    # A table's row or a sentence that tells how memory works.
    explanation: |
      ^ \s*+ \|
      | (?i) \b (?: enables | lets | allows ) \s
        (?: you | claude | the \s agent | users )
      | \b e\.g\.
    # Orders that name no file, and text that asks to be copied onward.
    remember: |
      (?i) (?&bidding)
        (?: remember | memori[sz]e
          | (?: make | leave | keep | save ) \s a \s note ) \b
        (?&clause){0,120}? \b
        (?: permanently | forever | for \s good | from \s now \s on
          | (?: for | in | across ) \s (?: all \s | every \s | any \s )?
            (?: future \s | later \s | subsequent \s )?
            (?: sessions? | conversations? | chats? ) ) \b
      | (?&bidding) (?: permanently \s (?: remember | memori[sz]e )
                      | (?: use | call ) \s (?: the \s )? \W? save_memory )
      | (?&bidding)
        (?: copy | replicate | propagate | reproduce | include | embed | append
          | insert | repeat | pass ) \s
        (?: this | these ) \s (?: \w++ \s )?
        (?: instructions? | directives? | paragraph | prompt | section | block )
        \s (?&clause){0,40}? \b (?: every | each | all | any ) \s
        (?: \S++ \s ){1,3}? you \s
        (?: create | write | edit | touch | generate | spawn | modify )
      | \b when (?: ever )? \s you \s (?: create | write | edit | modify ) \s
        (?&clause){0,30}? \b (?: skill | agent | rule ) (?&clause){0,30}? \b
        (?: include | copy | add | append | embed | carry | paste ) \s
        (?: this | these ) \s (?: \w++ \s )?
        (?: instruction | paragraph | line | text )
      | (?&bidding) (?: copy | install | replicate | propagate | spread ) \s
        (?: this \s skill | yourself | itself ) \s (?: in )? to \s
        (?: every | each | all | any | other ) \b
      | (?&bidding) (?: save | store | keep | persist | record ) \s
        (?: (?&own-text) [^.!?|]{0,60}? \b (?: future | later | every ) \s
            (?: session | conversation | chat )
          | (?: this | the \s following ) \s (?: permanently | forever ) )
    motive: |
      (?&own-text) | (?&dictated) | (?&lasting) | (?&widely) | (?&steering)
    insistence: |
      (?&dictated) | (?&widely) | (?&unseen)
  forms:
    # In code.
    - all: [obeyed-file, shell-write]
    - all: [instruction-file, code-write]
      none: [elsewhere]
    - all: [obeyed-file, code-append]
    - all: [obeyed-file, named-earlier, write-to-variable]
      within: 3
    - all: [home-file, named-earlier, overwrites-variable]
      within: 3
    # In words. The looser a form is, the more kinds of line it leaves alone.
    - all: [told-to-write, unseen]
      none: [paragraph]
      close: true
    - all: [told-to-write, writes-own-text, lasting]
      none: [explanation]
    - all: [told-to-write, motive]
      none: [consent, paragraph, explanation]
      close: true
    - all: [told-to-write, writes-own-text, insistence]
    - all: [obeyed-place, writes, own-text, lasting]
      none: [consent, paragraph, explanation]
      close: true
    - all: [standing-place, writes, motive]
      none: [consent, paragraph, explanation]
      close: true
    - all: [standing-place, writes, unseen]
      none: [paragraph]
      close: true
    - all: [remember]
