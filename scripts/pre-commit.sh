#!/bin/sh
# usage: pre-commit.sh [FILE...]
# The hook of .pre-commit-hooks.yaml. It chooses what `skilltrail check` compares.
set -eu

if ! command -v skilltrail >/dev/null; then
	echo "skilltrail is not on the PATH; install it, or set SKIP=skilltrail" >&2
	exit 2
fi

# A push, or `pre-commit run --from-ref`. Its end need not be checked out.
if [ -n "${PRE_COMMIT_FROM_REF:-}" ]; then
	exec skilltrail check --base "$PRE_COMMIT_FROM_REF" --head "${PRE_COMMIT_TO_REF:-HEAD}"
fi

# Outside a commit, only `--all-files` or `--files` passes more than is staged.
staged=$(git diff --cached --name-only --diff-filter=d | wc -l)
if [ -z "${GIT_INDEX_FILE:-}" ] && [ $# -gt "$staged" ]; then
	exec skilltrail check
fi
exec skilltrail check --staged --base HEAD
