#!/bin/bash
# usage: routes.sh SKILLTRAIL [CASES]
# How many routes does reach find, and how many look-alikes does it accept?
# Each case is a whole CLAUDE.md: + for a route or - for a look-alike, then the
# text, with \n for a newline. The cases are model-written and model-labelled.
# shellcheck source=eval/lib.sh
. "$(dirname "$0")/lib.sh" "${1:?usage: $0 SKILLTRAIL [CASES]}" \
	"$(realpath "${2:-$(dirname "$0")/routes.txt}")"

# usage: make_skill DIR
make_skill() {
	mkdir -p "$1"
	printf '%s\n' --- "name: ${1##*/}" 'description: A skill.' --- >"$1/SKILL.md"
}

fresh_home
mkdir -p "$home/app/.git" "$home/.claude/plugins"
cd "$home/app"
for name in review ship health commit pr qa pdf scan architecture deploy \
	playwright release-notes db-migrate code-reviewer frontend-design \
	react-query; do
	make_skill ".claude/skills/$name"
done
make_skill "$home/kit/skills/brainstorming"
jq -n --arg path "$home/kit" '{plugins: {"kit@m": [{installPath: $path}]}}' \
	>"$home/.claude/plugins/installed_plugins.json"

declare -A cases=([+]=0 [-]=0) taken=([+]=0 [-]=0)
while read -r label text; do
	printf '%b\n' "$text" >CLAUDE.md
	found=$({ skilltrail reach --harness claude-code --json || [ $? != 2 ]; } |
		jq '[.harnesses[0].routes | length, 1] | min')
	cases[$label]=$((cases[$label] + 1))
	taken[$label]=$((taken[$label] + found))
	case $label$found in
	+0) echo "missed: $text" >&2 ;;
	-1) echo "accepted: $text" >&2 ;;
	esac
done <"$DATA"
echo "routes found: ${taken[+]}/${cases[+]}"
echo "look-alikes accepted: ${taken[-]}/${cases[-]}"
