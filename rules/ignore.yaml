---
# Names that are no part of any version, as fnmatch(3) patterns.

# Neither walked nor watched. Nor is any folder that holds a pyvenv.cfg.
folders: [
  .git, .hg, .svn, node_modules, __pycache__, site-packages, .venv, .tox, .nox,
  .mypy_cache, .pytest_cache, .ruff_cache,
]

# What editors and tools leave beside a file while they save it.
files: [
  "*.tmp", "*.tmp.*", "*.tmp-*", ".tmp*", ".SKILL.md.*", ".*.sw[a-px]", "*~",
  "4913", ".#*", "#*#", "*.kate-swp", "*.crswap", "*___jb_???___",
  ".goutputstream-*", ".nfs[0-9a-f]*", ".fuse_hidden*", .DS_Store,
  "tmp.??????????",
  "sed[0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z][0-9A-Za-z]",
]
