# shellcheck shell=bash
# descendants, revoke's preview and the attestation name the same items.

# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

LINES=("$PURGE" "$ROTATE" "$VACUUM" "$LABEL" "$TAG")
SESSIONS=0

test_a_copy_by_hand_is_a_descendant() {
	make_skill "$ROOT/hidden" "$TAG" "$PURGE"
	run 0 sync
	family
	expect "$(ask '.descendants[] | select(.skill == "hidden") |
		"\(.holds) \(.evidence) \(.ranges[].line) \(.route[].locator)"' descendants "$PAGE")" \
		"now inferred 6 $PAGE"
}

test_copies_count_as_one_skill() {
	make_repository
	feed_source s web "$PAGE" "$PURGE"
	echo "$PURGE" >>~/app/.claude/skills/local/SKILL.md
	feed_write s ~/app/.claude/skills/local/SKILL.md
	add_worktree
	run 0 descendants "$PAGE"
	expect_in "$OUT" '1 skill (2 copies) descends'
}

make_repository() {
	git init -q ~/app
	make_skill ~/app/.claude/skills/local 'Mind the step.'
	echo 'Be brief.' >~/app/CLAUDE.md
	(cd ~/app && run 0 sync)
}

add_worktree() {
	local dir=~/side$((++SESSIONS))
	git -C ~/app add -A
	git -C ~/app commit -qm more --allow-empty
	git -C ~/app worktree add -q "$dir"
	(cd "$dir" && run 0 sync)
}

# usage: pick WORD...
# Sets PICK. A subshell would not advance RANDOM.
pick() {
	shift $((RANDOM % $#))
	PICK=$1
}

# Sets PICK to the main file of an item, and makes that if need be.
pick_item() {
	pick "$ROOT"/{one,two,three,four,group/five}/SKILL.md ~/app/.claude/skills/local/SKILL.md \
		~/app/CLAUDE.md ~/.claude/{CLAUDE.md,commands/ship.md,skills/kit/tool/SKILL.md}
	mkdir -p "${PICK%/*}"
	[[ -e $PICK || $PICK != */SKILL.md ]] || make_skill "${PICK%/*}"
	touch "$PICK"
}

# A session reads a source, and writes one of its lines into an item.
session_copies() {
	local session=s$((++SESSIONS)) line
	case $((RANDOM % 6)) in
	0 | 1) line=$PURGE && feed_source $session web "$PAGE" "$line" ;;
	2) line=$ROTATE && feed_source $session web https://docs.example/other "$line" ;;
	3) line=$VACUUM && feed_source $session file ~/notes/ops.md "$line" ;;
	4) line=$LABEL && feed_source $session tool lookup "$line" ;;
	5) line=$TAG && feed_source $session skill "$ROOT/origin/SKILL.md" "$line" ;;
	esac
	pick_item
	echo "$line" >>"$PICK"
	feed_write $session "$PICK"
}

random_step() {
	local from
	case $((RANDOM % 10)) in
	0 | 1 | 2 | 3) session_copies ;;
	4 | 5)
		pick_item
		echo "${LINES[RANDOM % 5]}" >>"$PICK"
		;;
	6)
		pick_item
		[ "$(wc -l <"$PICK")" -lt 2 ] || sed -i '$d' "$PICK"
		;;
	7)
		pick_item
		from=${PICK%/*}
		[[ $PICK != */SKILL.md ]] || cp -r "$from" "$ROOT/copy$((++SESSIONS))"
		;;
	8) add_worktree ;;
	9)
		pick_item
		rm "$PICK"
		;;
	esac
	run 0 sync
}

start_history() {
	make_repository
	mkdir -p ~/notes
	echo "$VACUUM" >~/notes/ops.md
	make_skill "$ROOT/origin" "$TAG"
	make_skill "$ROOT/group/five"
	make_skill ~/.claude/skills/kit/tool "$LABEL"
	git init -q ~/.claude/skills/kit
	git -C ~/.claude/skills/kit add -A
	git -C ~/.claude/skills/kit commit -qm first
	git -C ~/.claude/skills/kit remote add origin https://git.example/acme/kit
	feed_source first tool lookup "$LABEL"
	written first four "$LABEL"
}

# usage: agree SOURCE...
# Sets NAMED to the paths.
agree() {
	NAMED=$(ask_verdict '[.skills[].path] | sort[]' revoke "$@" 2>/dev/null)
	expect "$(ask_verdict '[(.descendants, .itself, .unchecked)[].path] | sort[]' \
		descendants "$@" 2>/dev/null)" "$NAMED"
}

# usage: attested ID SOURCE...
attested() {
	agree "${@:2}"
	expect "$(ask_verdict '[.standing.skills[].path] | sort[]' attest "$1" 2>/dev/null)" "$NAMED"
}

# usage: agree_throughout SOURCE...
agree_throughout() {
	local id before i
	echo "seed ${SEED:-1}, source $*" >&2
	agree "$@"
	pick balanced strict
	before=$(ask_verdict '[.skills[].path] | sort[]' revoke "$@" --mode "$PICK")
	id=$(ask_verdict .id revoke "$@" --mode "$PICK" --yes)
	attested "$id" "$@"
	expect "$(comm -23 <(sort <<<"$before") <(sort <<<"$NAMED") | search .)" ''
	for i in 1 2 3; do random_step; done
	attested "$id" "$@"
}

# usage: random_history NUMBER
random_history() {
	local i
	RANDOM=$((${SEED:-1} * 10 + $1))
	start_history
	for ((i = 0; i < (${SOAK:-0} ? 60 : 12); i++)); do random_step; done
}

test_for_a_url_a_tool_and_a_text() {
	random_history 1
	agree_throughout "$PAGE"
	agree_throughout lookup
	agree_throughout --containing 'signing certificate'
}

test_for_a_version_a_file_and_a_host() {
	random_history 2
	agree_throughout origin@1
	agree_throughout ~/notes/ops.md
	agree_throughout docs.example
}

test_for_a_skill_a_pack_and_a_folder() {
	random_history 3
	agree_throughout "$ROOT/origin"
	agree_throughout https://git.example/acme/kit
	agree_throughout "$ROOT/group"
}
