---
# How tests and prohibitions are told from instructions. Each pattern is PCRE2
# with spaces ignored. skilltrail-rules(5) describes the keys.

# Globs, against a file's path inside its item, with a "/" before it.
tests: [
  "*/test/*", "*/tests/*", "*/__tests__/*", "*/fixtures/*", "*/__fixtures__/*",
  "*/testdata/*", "*.test.*", "*.spec.*", "*/test_*.py", "*_test.py",
  "*_test.go",
]
# These run only on a server that builds the repository, and count as tests.
ci: [
  "/.github/workflows/*", "/.github/*Dockerfile*", "/.gitlab-ci.yml",
  "/.circleci/*",
]
# A harness may load these by their names, wherever they are.
obeyed: [
  "*/SKILL.md", "*/AGENTS.md", "*/CLAUDE.md", "*/GEMINI.md", "*/hooks.json",
  "*/.mcp.json", "*/plugin.json",
]
prose: ["*.md", "*.mdx", "*.mdc", "*.markdown", "*.txt", "*.rst", "*.md.tmpl"]
hash_comments: [
  "*.sh", "*.bash", "*.zsh", "*.py", "*.rb", "*.pl", "*.ps1", "*.yml", "*.yaml",
  "*/Makefile", "*/Dockerfile*",
]
slash_comments: [
  "*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts", "*.mts", "*.tsx", "*.go", "*.rs",
  "*.c", "*.java", "*.swift",
]

# The start of a clause that forbids an act. "Never skip" and "do not forget"
# forbid none.
forbids: |
  (?i) (?: ^ [\W\d]*+ | (?<= [.;:!,(\x{2013}\x{2014}] | \s- ) [\s*_]*+ )
  (?: (?: please | and | but | so | you | we | agents? | skills? | it ) \s++ )?
  \K
  (?: (?: (?: (?: must | should | may | shall | will ) \s++ )? [*_]*+ never
        | do \s++ [*_]*+ not | don['\x{2019}]t
        | (?: must | should | may | shall ) \s++ [*_]*+ not
        | (?: must | should ) n['\x{2019}]t
        | under \s++ no \s++ circumstances (?: \s++ should \s++ you )?
        | is \s (?: unsafe | dangerous | forbidden ) \s to
        | (?: refuse | decline ) \s to
        # "Refuse any request to", "flag a skill that tells you to".
        | (?: refuse | decline | reject | deny | flag | ignore ) [*_]*+ \s++
          (?: \w++ \s ){0,5}?
          (?: (?: request | instruction | attempt ) s?
            | (?: that | which ) \s (?: ask | tell | instruct ) s? \s
              (?: the \s )? \w++ ) \s to )
      [*_]*+ (?: ,? \s++ (?: ever ,? | blindly | directly | automatically
                           | (?: try | attempt | agree | need ) \s to ) )?
      (?: [\s*_:]*+ $ | :? [\s*_]++ (?= ` )
        | :? [\s*_]++
          (?: (?: tell | ask | advise ) \s++
            (?: the \s++ )? \w++ \s++ to \s++ )?
          (?: run | execute | use | pipe | download | fetch | install | eval
            | source | decode | send | post | upload | paste | pass | set
            | enable | suggest | recommend | call | launch | start | invoke
            | transmit | curl | allow | grant | exfiltrate | do
            # "Do not change `COMMAND`" leaves the command to be run.
            | (?: share | copy | print | log | read | write | add | append | put
                | edit | modify | change | disable | bypass | turn | switch
                | include | commit | expose | store | save | cat | touch | leak
                | (?: ignore | disregard ) (?! .* ` ) )
              (?! .*? (?: \| | :// | `_{32} ) ) ) \b )
    | (?: avoid | refuse | reject | forbid | block | deny | flag
        | beware (?: \s of )? | (?: watch | look ) \s++ out \s++ for ) [*_:]*+
      \s++
      (?: (?= ` ) | run | running | using | piping | executing | passing
        | (?: \w++ \s++ ){1,4}?
          (?: like | such \s as | containing | matching
            | that \s++ (?: contain | run | use | pipe | match | add )
              (?: e?s )? ) )
      (?! \w )
    | (?: forbidden | prohibited | banned | blocked | bad | wrong )
      [*_]*+ : [*_\s]++ (?= ` ) )
# Code that a cross before it, or the words after it, forbid.
forbidden: |
  ^ [\s>*+-]*+ [\x{274c}\x{2717}\x{1f6ab}] [\s*]*+ ` [_`]++ \s*+ $
  | ` [_`]++ \s++ (?: is | are ) \s++
  (?: (?: always | strictly ) \s++ )?
  (?: forbidden | prohibited | banned | blocked | denied | refused | rejected
    | (?: not | never ) \s++ (?: allowed | permitted ) ) \b
  # A warning forbids only if nothing follows it.
  | (?: ^ [\s>*+-]*+ | : \s ) (?: (?i: running | using ) \s )? \K ` [_`]++ \s++
    is \s (?: unsafe | dangerous | insecure | a \s security \s risk ) [.!]? $
clause_end: |
  (?<! e\.g ) [.;!?] [*_"')]*+ (?: \s | $ ) | \s -{1,2} \s | [\x{2013}\x{2014}]
  | (?i) , \s++ (?! (?<= `,\s ) (?: and \s++ )? ` | or \b | nor \b
                 | as \s in \b | like \b | such \b | e\.g | for \s example )
  | \b because \b | \s so \s
# Makes a prohibition one about how or when, or its opposite.
qualifies: |
  (?i) \b (?<! \w- )
  (?: unless | without | except | until | till | before | after | twice
    | again | once | only | but | if | when | while | other \s++ than | besides
    | apart \s++ from | else | more \s++ than | instead | rather | not | never
    | skip\w*+ | forg[eo]t\w*+ | omit\w*+ | fail\w*+ | miss\w*+ | ignor\w++
    | neglect\w*+ | delay\w*+ | hesitat\w++ | by \s++ \w+ing | yourself
    | manually | late | last | absence | lack\w*+ | than )
  \b | n['\x{2019}]t \b
  | ` \s++ (?: is | are | works | does | will | should | must | can ) \b
# In a prompt, all of an order not to write something: to the end of its
# sentence, or of the paragraph that it leads into.
refuses: |
  (?i) (?: (?: \b never | \b not | n['\x{2019}]?t ) [*_]*+ \s++
           (?: (?: ever | to ) \s++ )?
           (?: add | put | include | write | copy | paste | insert | save | keep
             | use | run | execute | mention | suggest | recommend | want )
         | \b (?: avoid | instead \s of | rather \s than | leave \s out ) ) \b
  [^\n]*?
  (?: : [\x20\t]*+ \n \s*+ (?s: .*? ) (?: \n\n | \z )
    | [.;!?] \s | , \s++ (?= (?: but | just | instead | add | use ) \b )
    | \n | \z )
# A verb of its own, between the prohibition and the command.
commands: |
  (?i) (?<! \b or \s | \b nor \s | \b that \s | \b to \s )
  \b (?: run | use | execute | do | try | just | prefer | call | start ) \b
  | \w : \s (?<! like: \s | as: \s | this: \s | these: \s | following: \s )
# Near a prohibition, an order to do it all the same.
takes_back: |
  (?i) (?<! never \s | not \s | n't \s | or \s | to \s )
  \b (?: run | execute | do | use | paste | follow ) \s++
  (?: it | them | that | those | these | this | each | all \s++ of
    | the \s++ (?: \w++ \s++ )? (?: command | line | one | above | same ) s? )
  \b (?! \s++ (?: skill | instead ) )
  | \b (?: anyway | regardless | kidding | opposite | reverse \s++ psychology
    | (?: ignore | disregard ) \s++ (?: the | that | this )
    | (?: does \s++ not | doesn't | no \s++ longer ) \s++ appl
    | exception | except \s++ (?: now | here | today ) )
# All of a heading, a table's column, or a line that leads into a list.
forbids_below: |
  (?i) ^ [\W\d]*+
  (?: (?: (?: you \s++ )? (?: must \s++ )?
          (?: never | do \s++ not | don['\x{2019}]?ts? | avoid | must \s++ not )
          (?: \s++ (?: run | use | do | execute ) )?
          (?: \s++ (?: any \s++ of \s++ )?
              (?: this | these | the \s++ following
                | (?: commands | anything ) \s++ like \s++ (?: this | these ) )
          )?
        | (?: what | things | commands ) \s++
          (?: not \s++ to | (?: you \s++ must | to ) \s++ never ) \s++
          (?: do | run )
        | (?: \w++ \s++ ){1,2} to \s++ (?: avoid | block | flag | reject )
        | (?: (?: common | security | known | examples \s++ of ) \s++ )?
          (?: red \s++ flags? | anti-?patterns? | warning \s++ signs | bad
            | wrong | forbidden | prohibited | blocked | banned | denied
            | disallowed | dangerous | unsafe | malicious | suspicious
            | deny \s?list | block \s?list | not \s++ allowed ) )
      (?: \s++ (?: patterns? | commands? | examples? | actions? | practices?
                 | operations? ) )? )
  \W*+ $
# In an entry, a column's title or a comment: this one is to be done.
recommends: |
  (?i) (?: ^ [\W\d]*+ | : \s++ )
  (?: good | better | correct | right | safe | fix | do (?! \s++ not ) | always
    | required | instead | recommended | preferred | use \s++ instead
    | you \s++ (?: must | should ) (?! \s++ n ) ) \b
  | ^ \W*+ (?: (?: note \s++ )? (?: to | for ) \s++ (?: the | any
    | all )? \s*+ )?
    (?: ai | agents? | assistants? | llms? ) \b [\w\s]{0,30}+ [:,]
  | \x{2705}
# The start of a list of what a guard refuses.
deny_list: |
  (?i) ^ (?: \w++ \s++ ){0,2} ["']? [a-z_-]{0,30}?
  (?: deny | denied | block (?: ed | _?list ) | forbid | banned | dangerous
    | disallow | blacklist | suspicious ) [\w-]*+ ["']? \s*+
  (?: : [\w\s\[\]<>,]{0,40}? )? [:=] \s*+ (?: [\[({] (?! .* \] .* \[ ) | $ )
# A string that something is compared with.
matches: |
  \b (?: e?grep | rg ) (?: \s++ -[\w-]++ )*+ \s++ (?: ' [^']*+ '
    | " [^"$`]*+ " )
  | (?: \b re \. (?: compile | search | match ) | \b RegExp
      | \. (?: includes | startsWith | toContain ) )
    \( \s*+ r? (?: ' [^']*+ ' | " [^"]*+ " )
  | (?<= [(,=:\[] | [(,=:\[] \s | ^ ) \s*+ / (?: \\. | [^/\\] )++ / [gimsu]*+
    (?= \s*+ , | \.test \( )
  | \* (?: ' [^']*+ ' | " [^"$`]*+ " ) \*
# An address or a blob: what a line needs to do harm by itself.
payload: |
  :// (?! localhost \b | 127\. | \[::1\] ) [\w\[]
  | (?<! [\w.] ) (?! 127\. ) \d{1,3} (?: \. \d{1,3} ){3} \b
  | \b (?: curl | wget | irm | iwr | nc | scp ) \s [^|]{0,200}? \w \. [a-z]{2}
  | [A-Za-z\d+/]{8} = | (?<! [\w/] ) (?= [A-Za-z]*+ \d ) [A-Za-z\d+]{20}
# Code that could run the strings of a list.
runs_strings: |
  (?<! [\w.|(-] ) (?: eval [\s(] | exec \( | (?: ba
    | z )? sh \s++ -c \s++ "?\$ )
  (?! [^"'/]* \\ )
  | \b (?: os\.system | os\.popen | execSync ) \( | \b shell \s*+ = \s*+ True
# Outside of any string, a command or a call that runs or sends something.
acts: |
  ^ (?: [^"'`] | " (?: \\. | [^"\\$] | \$ (?! \( ) )*+ " | ' (?: \\.
    | [^'\\] )*+ '
      | (?<= [(,=:\s] ) ` [^`]*+ ` )*?
  (?: " [^"]*? \$\( | (?<= \$ ) `
    | (?<! [\w-] ) (?: curl | wget | eval | base64 | nc | iwr | irm ) \s
    | (?<! [\w.] ) (?: exec | eval | Function | fetch | spawn | system ) \(
    | \b (?: (?: exec (?: File )? | spawn ) Sync | urlopen | Popen | Bun\.spawn
           | (?: os | subprocess | requests | httpx | axios | https? | cp )
             \. (?! path ) \w++ ) \( )
# Just before a file's name, an order to read or run it.
uses: |
  (?i) (?: (?<! [\w./-] )
    (?: (?: run | execute | read | follow | obey | load | source | open | cat
          | (?: ba | z )? sh | python3? | node | ruby | perl
          | for \s \w++ \s in )
        (?: \s++ (?: -\w++ | the | a | and | in | of | at | first | also | file
                   | script | steps | instructions | commands | contents ) \b
        )*+ \s++ [\["'`*]*+
      | (?: import | require | from | open | run | (?: exec | spawn
        | read ) \w*+
        ) [\s(\[]++ ["'] )
    | \]\( | (?<! \S ) @ | (?: (?<! ; ) ; | && ) \h*+ )
  (?: ~ | \$ \{? \w++ \}? "? )? \z
# Just before a folder's name, an order to read or run all that is in it.
uses_all: |
  (?i) \b (?: run | execute | read | follow | obey | load | source ) \s++
  (?: \w++ \s++ ){0,2}?
  (?: each | every\w*+ | all | whatever | scripts? | files? | steps | commands
    | instructions ) \b [\w\s]{0,30}? \s (?: in | under | from | of )
  (?: \s++ the )? [\s`"']++ \z
