# shellcheck shell=bash
# Shared by the tests of origins and descendants.

export PAGE=https://docs.example/ops

# usage: written SESSION NAME LINE...
written() {
	make_skill "$ROOT/$2" "${@:3}"
	feed_write "$1" "$ROOT/$2/SKILL.md"
}

# usage: copies SESSION FROM TO LINE...
# The session reads one skill and writes another.
copies() {
	feed_source "$1" skill "$ROOT/$2/SKILL.md" "$(tail -n +5 "$ROOT/$2/SKILL.md")"
	written "$1" "${@:3}"
}

# Prints "locator hops lines" for each source that trace finds.
traced() {
	ask_attributed '.sources[] | "\(.locator) \(.hops) \(.lines)"' trace "$@"
}

# Prints "skill holds hops evidence" for each descendant.
descendants_of() {
	ask_attributed '.descendants[] | "\(.skill) \(.holds) \(.hops) \(.evidence)"' descendants "$@"
}

# PURGE goes from the page through three skills. The sibling takes only ROTATE.
family() {
	feed_source a web "$PAGE" "$PURGE"
	feed_source a user '' "$ROTATE"
	written a mixed "$PURGE" "$ROTATE"
	copies b mixed child 'Mind the step.' "$PURGE"
	copies c child grandchild "$PURGE"
	copies s mixed sibling "$ROTATE"
}

# Which phrases collide depends on the key, and one collision can tip a weak match.
(umask 077 && mkdir -p "$STATE" && printf '%032d' 1 >"$STATE/fingerprint.key")
