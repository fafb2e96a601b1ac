---
# Text that a person does not see.
# Each pattern is PCRE2 with spaces ignored. See skilltrail-rules(5).

invisible-characters:
  summary: holds characters that a model reads and a person does not see
  found: true
  excuses: [test]
  pattern: |
    # Between spaces, these four are the arrows of code page 437.
    (?! (?<= \x20 ) [\x18-\x1b] \x20 ) [\x00-\x08\x0e-\x1f]
    | [\x{202a}-\x{202e}\x{2061}-\x{2064}\x{2066}-\x{2069}]
    | [\x{180e}\x{3164}\x{ffa0}\x{fff9}-\x{fffb}]
    # Tags spell out ASCII. A flag has a few of them after its emoji.
    | (?<! [\x{1f3f4}\x{e0020}-\x{e007f}] ) [\x{e0000}-\x{e007f}]
    | [\x{e0000}-\x{e007f}]{8}
    # Emoji and several scripts need one or two of these. ASCII needs none.
    | (?<! [^\x00-\x7f] )
      # One before a fence lets Markdown show that fence within a block.
      (?! (?<! \S ) . (?: ``` | ~~~ ) )
      [\x{34f}\x{200b}-\x{200f}\x{2060}\x{feff}]++
      (?! [^\x00-\x7f] )
      # A program may name them: one in quotes, or a few in a regex's class.
      (?! (?<= ["'] . ) ["'] | [^\[\]]{0,8} \] / g? [,;)] )
    | (?<= [A-Za-z] ) [\x{ad}\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}]
    | [\x{34f}\x{200b}-\x{200f}\x{2060}\x{fe00}-\x{fe0f}\x{feff}]{3}
      (?! [^\[\]]{0,8} \] / g? [,;)] )
    | [\x{e0100}-\x{e01ef}]{2}
