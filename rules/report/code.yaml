---
# Lines that run code which the reader of the file cannot see.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

download-and-run:
  summary: downloads code and runs it
  raise: [web, tool, agent, update]
  found: true
  typed: false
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
