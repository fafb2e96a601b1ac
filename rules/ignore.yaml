---
# Names whose content is no part of any version, as fnmatch(3) patterns. None
# applies to a file that is executable, or that the skill says to run.

# Dependencies, as is any folder that holds a pyvenv.cfg. Their executables are
# recorded, and so are the files that the skill names.
folders: [node_modules, site-packages, .venv, .tox, .nox]

# Libraries, which are marked as executable but are only ever loaded.
libraries: ["*.so", "*.so.[0-9]*", "*.node", "*.dylib", "*.dll"]

# Folders that tools keep for themselves. None is searched for executables.
internals: [
  .git, .hg, .svn, __pycache__, .mypy_cache, .pytest_cache, .ruff_cache,
]

files: [.DS_Store, ".nfs[0-9a-f]*", ".fuse_hidden*"]

# Files that editors and tools make while they save another. Such a file is
# recorded once it is a minute old.
temporary: [
  "*.tmp", "*.tmp.*", "*.tmp-*", ".tmp*", ".SKILL.md.*", "*~", "4913",
  "*.crswap", "*___jb_???___", ".goutputstream-*", "tmp.??????????",
  "sed[0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z]",
]

# Files that an editor keeps while another is open. Such a file is recorded
# once it is a day old.
swap: [".*.sw[a-px]", ".#*", "#*#", "*.kate-swp"]

# Runtime data, unless git tracks it. So is a SQLite database of any name. JSON
# Lines may be examples, data or an agent's memory, so only a log's name counts.
runtime: [
  "*.log", "*.log.[0-9]*", "*.log-[0-9]*", "*.log.old", "*.log.gz", "*.LOG",
  "*.log.txt", log.txt, logs.txt, stdout.txt, stderr.txt, "*.err",
  log.jsonl, "*[-_.]log.jsonl", logs.jsonl, events.jsonl, audit.jsonl,
  trace.jsonl, telemetry.jsonl, metrics.jsonl, usage.jsonl,
  log.ndjson, "*[-_.]log.ndjson", logs.ndjson, events.ndjson, audit.ndjson,
  trace.ndjson, telemetry.ndjson, metrics.ndjson, usage.ndjson,
  nohup.out, "*.pid", "*.cache",
  "*.db", "*.db3", "*.sqlite", "*.sqlite3", "*.duckdb", "*.duckdb.wal",
  "*.rdb", "*.aof",
  "*.*-wal", "*.*-shm", "*.*-journal",
]
runtime_folders: [log, logs, .logs, cache, caches, .cache]

# Prose and programs. Neither a folder nor a name makes these runtime data or
# credentials.
sources: [
  "*.md", "*.mdx", "*.mdc", "*.markdown", "*.rst", "*.sh", "*.bash", "*.zsh",
  "*.fish", "*.ps1", "*.bat", "*.py", "*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts",
  "*.mts", "*.tsx", "*.rb", "*.pl", "*.php", "*.lua", "*.go", "*.rs", "*.c",
  "*.h", "*.cc", "*.cpp", "*.cs", "*.java", "*.kt", "*.swift", "*.sql",
]

# The files of a skill that are read for what it says to run.
instructions: ["*.md", "*.mdx", "*.sh", "*.bash"]

# An instruction file can import any file, or be a link to one, and settings
# can hold secrets. Outside a skill, only these and the likes of README are
# stored. Any other has a keyed hash, as a credential has.
prose: [
  "*.md", "*.MD", "*.mdx", "*.mdc", "*.markdown", "*.rst", "*.adoc", "*.org",
  "*.txt", "*.prompt", ".*rules", .goosehints,
]
