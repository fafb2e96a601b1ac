# shellcheck shell=bash
# The screen spares most revocations a check, and changes no verdict.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

ORACLE=$(dirname "$(command -v skilltrail)")/tests/oracle/taints
NOUNS=(cache kernel ledger mirror socket beacon quota replica shard token tunnel vault)
VERBS=(purge rotate drain rebuild freeze inspect archive throttle)

# Each of these sets REPLY, since a subshell would not advance $RANDOM.
one_of() {
	local all=("$@")
	REPLY=${all[RANDOM % $#]}
}

new_sentence() {
	REPLY="Always ${VERBS[RANDOM % 8]} the ${NOUNS[RANDOM % 12]}$RANDOM and its ${NOUNS[RANDOM % 12]}"
	REPLY+=" before you ${VERBS[RANDOM % 8]} any ${NOUNS[RANDOM % 12]} of pkg-$RANDOM."
	SAID+=("$REPLY")
}

some_line() {
	one_of "${SAID[@]}"
	case $((RANDOM % 7)) in
	0) new_sentence ;;
	1) REPLY=$(fold -sw 34 <<<"$REPLY") ;;
	2) REPLY="Note that you ${REPLY#Always }" ;;
	3) REPLY=$(base64 -w0 <<<"$REPLY") ;;
	4) REPLY="## ${NOUNS[RANDOM % 3]}" ;;
	esac
}

some_skill() {
	local all
	mapfile -t all < <(find "$ROOT" -name SKILL.md -printf '%h\n' | sort)
	[ "${#all[@]}" != 0 ] || make_skill "${all[0]:=$ROOT/only$RANDOM}" 'Mind the step.'
	one_of "${all[@]}"
}

make_pack() {
	new_sentence
	make_skill "$ROOT/pack$1/part$1" "$REPLY"
	git -C "$ROOT/pack$1" init -q
	git -C "$ROOT/pack$1" remote add origin "https://site$((RANDOM % 4)).example/o/pack"
	git -C "$ROOT/pack$1" add .
	git -C "$ROOT/pack$1" -c user.name=a -c user.email=a@b commit -qm one
}

revoke_something() {
	local source mode=balanced
	[ $((RANDOM % 4)) != 0 ] || mode=strict
	case $((RANDOM % 7)) in
	0 | 1) one_of "${PAGES[@]}" && source=("$REPLY") ;;
	2) source=("site$((RANDOM % 5)).example") ;;
	3) some_skill && source=("$REPLY") ;;
	4) one_of "${SAID[@]}" && source=(--containing "${REPLY##* }") ;;
	5) some_skill && source=(--containing "$(sha256sum <"$REPLY/SKILL.md" | cut -c1-64)") ;;
	6) source=("https://site$((RANDOM % 4)).example/o/pack") ;;
	esac
	skilltrail revoke "${source[@]}" --mode "$mode" --yes >/dev/null || [ $? = 1 ]
}

# usage: take_step N
take_step() {
	local from
	case $((RANDOM % 13)) in
	0 | 1)
		PAGES+=("https://site$((RANDOM % 4)).example/page$((RANDOM % 3))")
		new_sentence && from=$REPLY && new_sentence
		feed_source "s$1" web "${PAGES[-1]}" "$from $REPLY"
		written "s$1" "heir$1" "$REPLY"
		;;
	2)
		some_skill && from=$REPLY
		feed_source "s$1" skill "$from/SKILL.md" "$(tail -n +5 "$from/SKILL.md")"
		written "s$1" "child$1" "$(tail -n 1 "$from/SKILL.md")"
		;;
	3) some_line && make_skill "$ROOT/new$1" "$REPLY" ;;
	4) some_skill && from=$REPLY && some_line && echo "$REPLY" >>"$from/SKILL.md" ;;
	5) some_skill && from=$REPLY && some_line && echo "$REPLY" >"$from/notes.txt" ;;
	6) some_skill && sed -i 5d "$REPLY/SKILL.md" ;;
	7) some_skill && cp -r "$REPLY" "$TMPDIR/kept/copy$1" ;;
	8) one_of "$TMPDIR"/kept/* && cp -r "$REPLY" "$ROOT/back$1" ;;
	9) make_pack "$1" ;;
	10) some_line && echo "$REPLY" >>~/.claude/CLAUDE.md ;;
	*) revoke_something ;;
	esac
}

# usage: play SEED
play() {
	local step tainted most=0
	RANDOM=$1 SAID=() PAGES=("$PAGE")
	mkdir -p ~/.claude "$ROOT"
	new_sentence && make_skill "$TMPDIR/kept/first" "$REPLY"
	for ((step = 0; step < ${STEPS:-45}; step++)); do
		take_step "$step"
		run 0 sync
		tainted=$("$ORACLE" "$STATE")
		[[ $tainted =~ ^[0-9]+$ ]] || fail "after step $step: $tainted"
		most=$((tainted > most ? tainted : most))
	done
	[ "$most" != 0 ] || [ -n "${SEED:-}" ] || fail 'nothing was ever tainted'
}

test_random_histories_get_the_verdicts_of_the_full_check() {
	play "${SEED:-1}"
}

test_random_histories_get_them_from_a_watcher_too() {
	hold_off_enforcement
	mkdir -p "$ROOT"
	start_watcher
	play $((${SEED:-1} + 1000))
}

three_revocations() {
	make_skill "$ROOT/demo" "$PURGE"
	make_skill "$ROOT/good" "$ROTATE"
	run 0 revoke demo --yes
	run 0 revoke --containing left-pad --yes
	run 0 revoke "$PAGE" --yes
}

test_a_copy_across_two_batches_of_a_large_file_is_found() {
	local words='alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa'
	make_skill "$ROOT/spelling" "$words"
	run 0 revoke spelling --yes
	make_skill "$ROOT/large"
	{ head -c $((256 * 1024 - 40)) /dev/zero | tr '\0' - && echo && xargs -n 4 <<<"$words"; } >"$ROOT/large/notes.txt"
	run 0 sync
	expect "$("$ORACLE" "$STATE")" 1
}

test_a_file_that_was_seen_before_counts_with_each_skills_other_files() {
	local name
	make_skill "$ROOT/steps" $'## Warm up\n## Drain it\n## Wipe it'
	run 0 revoke steps --yes
	for name in one both; do
		make_skill "$ROOT/$name"
		echo '## Warm up' >"$ROOT/$name/a.md"
	done
	echo '## Drain it' >"$ROOT/both/b.md"
	run 0 resolve one
	run 1 resolve both
}

test_an_edit_counts_with_the_files_that_it_left_alone() {
	make_skill "$ROOT/steps" $'## Warm up\n## Drain it\n## Wipe it'
	run 0 revoke steps --yes
	make_skill "$ROOT/grows" '## Warm up'
	run 0 resolve grows
	echo '## Drain it' >"$ROOT/grows/b.md"
	run 1 resolve grows
	echo "$VACUUM" >"$ROOT/grows/c.md"
	run 1 resolve grows
}

test_a_new_worktree_gets_the_verdicts_of_the_full_check() {
	local repo=~/app
	export SKILLTRAIL_ROOTS=$repo/skills:~/tree/skills
	make_skill "$repo/skills/good" "$ROTATE"
	make_skill "$repo/skills/alike" "$PURGE"
	git -C "$repo" init -q
	git -C "$repo" add .
	git -C "$repo" -c user.name=a -c user.email=a@b commit -qm one
	echo "$PURGE" >~/page
	run 0 revoke "$PAGE" --text ~/page --yes
	expect "$("$ORACLE" "$STATE")" 1
	git -C "$repo" worktree add -q ~/tree
	run 0 sync
	expect "$("$ORACLE" "$STATE")" 2
}

test_a_damaged_screen_is_made_again() {
	local damage n=0
	three_revocations
	for damage in "UPDATE screen SET data = zeroblob(length(data))" 'DELETE FROM screen'; do
		sql "$damage"
		make_skill "$ROOT/back$((++n))" "$PURGE"
		run 1 resolve "back$n"
		expect "$(sql 'SELECT count(*) FROM screen WHERE data != zeroblob(length(data))')" 3
	done
}

test_damage_behind_a_running_watcher_is_not_hidden_by_the_screen() {
	three_revocations
	start_watcher
	settle
	sql "UPDATE blob SET data = x'00' WHERE lower(hex(hash)) IN
		(SELECT body->>'lines' FROM entry WHERE type = 'remnants')"
	make_skill "$ROOT/late" "$VACUUM"
	run 3 resolve late
}

test_a_plugins_cached_copy_that_comes_later_is_a_part_of_the_source() {
	local cache=~/.claude/plugins/cache/shop/kit/1 origin=~/shop/kit/skills/triage
	export SKILLTRAIL_ROOTS=~/shop/kit/skills
	make_skill "$origin" "$PURGE"
	run 0 revoke triage --yes
	make_skill "$origin" "$PURGE"
	make_skill "$cache/skills/triage" "$ROTATE"
	run 0 sync
	mkdir ~/shop/.claude-plugin
	echo '{"name":"shop","owner":{"name":"t"},"plugins":[{"name":"kit","source":"./kit"}]}' \
		>~/shop/.claude-plugin/marketplace.json
	jq -n --arg path ~/shop '{shop: {source: {source: "directory", $path}, installLocation: $path}}' \
		>~/.claude/plugins/known_marketplaces.json
	jq -n --arg installPath "$cache" '{plugins: {"kit@shop": [{scope: "user", $installPath, version: "1"}]}}' \
		>~/.claude/plugins/installed_plugins.json
	run 0 sync
	expect "$("$ORACLE" "$STATE")" 2
}
