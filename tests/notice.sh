# shellcheck shell=bash
# For the tests of what the notice tells, and where. They start in ~/app, which
# is a clone of ~/up.git and has the skill deploy.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

export SKILLTRAIL_INTERVAL=0 CLAUDE=$HOME/.claude/skills PROJECT=$HOME/app

# usage: notice [DIR [HARNESS]]
# Prints what the user is told, but for whether a watcher runs.
notice() {
	(cd "${1:-.}" && skilltrail sync)
	json '"cwd":%s,"source":"startup"' "$(realpath "${1:-.}")" |
		skilltrail-hook "${2:-claude-code}" | jq -r '.systemMessage // empty' |
		sed 's/^skilltrail: //' | search -v '^nothing is being recorded'
}

commit() {
	git add -A
	git commit -qm change
}

# usage: upstream COMMAND
# A teammate runs the command, and pushes.
upstream() {
	(cd ~/mate && eval "$1" && GIT_AUTHOR_NAME='Ann Lee' commit && git push -q origin HEAD)
}

# usage: by_agent FILE [LINE]
by_agent() {
	echo "${2:-$LABEL}" >>"$1"
	feed_write s "$(realpath "$1")"
}

# usage: follow NOTICE
# Runs the commands that it names, as they are printed, and sets OUT.
follow() {
	local commands
	commands=$(grep -o "'skilltrail [^']*'" <<<"$1" | tr -d "'")
	# shellcheck disable=SC2034 # for the caller
	OUT=$(bash -ec "$commands")
}

# usage: install_plugin VERSION LINE
install_plugin() {
	local dir=~/.claude/plugins/cache/shop/kit/$1
	make_skill "$dir/skills/plan" "$2"
	make_skill "$dir/skills/ship" "$ROTATE"
	json '"version":2,"plugins":{"kit@shop":[{"scope":"user","installPath":%s,"version":%s}]}' \
		"$dir" "$1" >~/.claude/plugins/installed_plugins.json
}

git init -q --bare -b main ~/up.git
git clone -q ~/up.git ~/mate 2>/dev/null
# shellcheck disable=SC2016 # upstream expands it
upstream 'git switch -qc main; make_skill .claude/skills/deploy "$PURGE"; echo Hello. >CLAUDE.md'
git clone -q ~/up.git ~/app
mkdir -p "$CLAUDE" ~/other
cd ~/app || exit
