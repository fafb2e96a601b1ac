#!/bin/sh
# usage: pre-commit.sh [OPTION...]
# The hook of .pre-commit-hooks.yaml. It chooses what `skilltrail check` compares.
set -eu

if ! command -v skilltrail >/dev/null; then
	echo "skilltrail is not on the PATH; install it, or set SKIP=skilltrail" >&2
	exit 2
fi

if [ -n "${PRE_COMMIT_FROM_REF:-}" ]; then
	# A push, or `pre-commit run --from-ref`. Its end need not be checked out.
	set -- --base "$PRE_COMMIT_FROM_REF" --head "${PRE_COMMIT_TO_REF:-HEAD}" "$@"
elif [ -n "${GIT_INDEX_FILE:-}" ] || ! git diff --cached --quiet; then
	# A commit, or `pre-commit run` before one.
	set -- --staged --base HEAD "$@"
fi
# With no change to judge, as in `pre-commit run --all-files`, all is judged.
exec skilltrail check "$@"
