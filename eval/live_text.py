"""Makes the text of a SKILL.md from random parts, sound and unsound."""

from random import Random

# Stands for a number that tells one copy of a file from another.
STAMP = "STAMP000"

# In each, N is the skill's name and D its description.
NAMES = [
    "", "name:", 'name: ""', 'name: "N"', "name: 'N'", "name: N-other",
    "name: N two words", "name: N_Mixed.Case", "name: N:part", "name: N/part",
    "name: N-café", 'name: "  N  "', "name: N   wide", "name: N # note",
    "name: >\n  N", "name: |\n  N\n  more", "name:\n  N", "name: [N]",
    "name: {a: N}", "name: null", "name: N\nname: N-again", "Name: N-cased",
    "name : N-spaced", '"name": N-quoted', "name: &n N", "name: !!str N",
    "name: N-" + "x" * 50, "name: N-" + "x" * 70, "name: N-" + "é" * 40,
    "name: N-" + "x" * 300, "name:N", "name: N: more",
]
DESCRIPTIONS = [
    "", "description:", 'description: ""', 'description: "  "',
    'description: "D"', "description: 'D, it''s so'", "description: D it's so",
    "description: D Use when: asked", "description: D Use when:",
    'description: D Say "a: b" twice', "description: D # note: here",
    "description: D see https://example.test/a#b", "description: >\n  D\n  b",
    "description: |\n  D\n  Use when: asked", "description: >-\n  D\n\n  b",
    "description: D\n  and more", "description: D\n  Use when: asked",
    "description: D when: asked\n  and more", "description: D\nand more",
    "description:\n  D", "description:\n  - D", "description: [D]",
    "description: [beta] D", "description: {D}", "description: `x` D",
    "description: @team D", "description: *Bold* D", "description: **D**",
    "description: & D", "description: !D", "description: % D",
    "description: - D", "description: > D", 'description: "D',
    'description: "D" and more', 'description: "D \\q"', 'description: "D\\n"',
    "description: 'D it's so'", "description: 42", "description: true",
    "description: ~", "description:\tD", "description: D\ndescription: D b",
    "description: D <b>bold</b>", "description: D 日本語 🙂",
    "description: D a --- b", "description: D \x1b[0m",
    "description: D" + " word" * 230, "description: D" + " word" * 700,
    "summary: &d D\ndescription: *d", "Description: D",
]
OTHERS = [
    "license: MIT", "version: 1.0", "# a comment", "", "tags: [a, b]",
    "tags:\n- a\n- b", "tags:\n\t- a", "tags: [a, b", "tag: a\ntag: b",
    "allowed-tools: Bash(git *), Read", "allowed-tools: Bash(git add:*)",
    "allowed-tools:\n  - Read", "allowed-tools: *", "argument-hint: [file]",
    "argument-hint: [a] [b]", "argument-hint: <time: 7d>", "model: inherit",
    "context: fork", "effort: high", "when_to_use: When asked.",
    "metadata:\n  short-description: Short", "metadata:\n  author: a: b",
    "metadata:\n  short-description: [a]", "metadata: text", "metadata:",
    "metadata: [a]", 'metadata: {"a": {"b": 1}}', "metadata:\n  a: 1\n b: 2",
    "compatibility: Needs: git", "globs: **/*.ts", "hooks: {}", "hooks: 3",
    "stray words", "enabled: false", "hidden: true", "other: *missing",
    "base: &b {a: 1}\nmore:\n  <<: *b", "date: 2026-01-01", "...",
]
TRUTHS = ["true", "true", "false", "True", "TRUE", '"true"', '"false"', "yes",
          "no", "on", "off", "1", "0", "", "[true]", "true # note", "maybe"]
PATHS = ['"src/**"', "src/*.c, lib/*.c", '"**"', "[]", '""', "", '["**"]',
         '["**", "a/*"]', "\n  - docs/**", '"**/*"', "**/*.ts", '"*"', "3"]
# In each, F is the fields and B the body.
FRAMES = [
    "B", "---\n---\nB", "---\nF\nB", "F\n---\nB", "\n---\nF\n---\nB",
    " ---\nF\n---\nB", "--- \nF\n--- \nB", "---\nF\n ---\nB",
    "---\nF\n----\nB", "----\nF\n----\nB", "---\nF\n...\nB", "---\nF\n---",
    "---\nF\n---B", "---\n\nF\n\n---\nB", "---yaml\nF\n---\nB",
    "+++\nF\n+++\nB", "<!-- D -->\n---\nF\n---\nB", "\ufeff---\nF\n---\nB",
    "---\nF\n---\nB\n---\nname: second\n---\n",
]
POLICIES = [
    "policy:\n  allow_implicit_invocation: T",
    "policy: {allow_implicit_invocation: T}", "allow_implicit_invocation: T",
    "interface:\n  display_name: Tool\npolicy:\n"
    "  allow_implicit_invocation: T",
    "policy:\n  allow_implicit_invocation: T\nbroken: [",
    "policy:\n  products: [codex]", "policy:\n  products: [chatgpt]",
    "policy:\n  products: []", "interface:\n  display_name: Tool", "",
]


def _fill(form: str, **parts: str) -> str:
    """Replaces each capital that stands for a part, and no other."""
    return "".join(
        c if c not in parts or form[i + 1:i + 2].islower() else parts[c]
        for i, c in enumerate(form))


def skill_text(rng: Random, name: str, odd: float) -> tuple[bytes, list[str]]:
    """Gives a file and its unusual parts. Each has the chance `odd`."""
    traits = []

    def pick(usual: str, forms: list[str], weight: float = 1) -> str:
        if rng.random() >= odd * weight:
            return usual
        form = rng.choice(forms)
        traits.append(form[:60] or f"no {usual}")
        return form

    description = f"Does {STAMP} well."
    fields = [_fill(pick("name: N", NAMES), N=name),
              _fill(pick("description: D", DESCRIPTIONS), D=description),
              pick("", OTHERS), pick("", OTHERS, 0.3),
              pick("", [f"disable-model-invocation: {t}" for t in TRUTHS], .6),
              pick("", [f"user-invocable: {t}" for t in TRUTHS], 0.2),
              pick("", [f"paths: {p}" for p in PATHS], 0.4)]
    if rng.random() < odd:
        rng.shuffle(fields)
    text = _fill(pick("---\nF\n---\nB", FRAMES, 0.5), D=description,
                 F="\n".join(filter(None, fields)), B=f"Follow {STAMP}.\n")
    form = pick("", ["crlf", "crlf", "crlf", "cr", "utf-16", "latin-1", "nul",
                     "large"], 0.3)
    text = text.replace("\n", {"crlf": "\r\n", "cr": "\r"}.get(form, "\n"))
    data = text.encode("utf-16" if form == "utf-16" else "utf-8")
    if form == "large":
        data += b"Go on.\n" * rng.randrange(20000, 200000)
    return data + {"latin-1": b"\xe9\n", "nul": b"\0\n"}.get(form, b""), traits


def policy_text(rng: Random) -> str:
    """The text of a skill's agents/openai.yaml."""
    truth = rng.choice(["false"] * 12 + ["False"] + TRUTHS)
    return _fill(rng.choice(POLICIES), T=truth) + "\n"
