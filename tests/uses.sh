# shellcheck shell=bash
# Sessions that load skills. It needs tests/session.sh.

# usage: load_skill DIR [BODY]
# Claude Code's Skill tool. The body is that on the disk, unless it is given.
load_skill() {
	local body=${2:-$(tail -n +5 "$1/SKILL.md")}
	call Skill '"skill":%s' "${1##*/}"
	result "Launching skill: ${1##*/}"
	prompt "Base directory for this skill: $1"$'\n\n'"$body" '"isMeta":true'
	next_tick
}

# usage: feed_load SESSION SKILL [FIELDS]
feed_load() {
	json '"type":"source","kind":"skill","session":%s,"locator":%s'"${3:+,$3}" "$1" "$2" |
		skilltrail feed
}
