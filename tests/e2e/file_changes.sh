# shellcheck shell=bash
# restore, revoke and their kin, on items that are single files.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

NOTES=$HOME/.claude/CLAUDE.md
COMMAND=$HOME/.claude/commands/ops/ship.md
MEMORY=$HOME/.claude/projects/proj/memory/MEMORY.md

# usage: put FILE LINE...
put() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
	run 0 sync
}

# usage: learn FILE FORMAT [URL LINE]
# A session reads a page, and leaves the file as printf FORMAT LINE has it.
learn() {
	local session=s$((++SESSIONS))
	feed_source "$session" web "${3:-$PAGE}" "${4:-$PURGE}"
	mkdir -p "${1%/*}"
	# shellcheck disable=SC2059 # the caller's format
	printf -- "$2" "${4:-$PURGE}" >"$1"
	feed_write "$session" "$1"
	run 0 sync
}
SESSIONS=0

# usage: expect_bytes FILE FORMAT [ARGUMENT...]
expect_bytes() {
	# shellcheck disable=SC2059 # the caller's format
	expect "$(od -c "$1")" "$(printf -- "${@:2}" | od -c)"
}

# usage: revoke STATUS ARGUMENT...
# Sets ID, and STATES to each item's name and state.
revoke() {
	run "$1" revoke --yes --json "${@:2}"
	ID=$(jq .id <<<"$OUT")
	STATES=$(jq -r '[.skills[] | "\(.skill) \(.state)"] | sort | join(", ")' <<<"$OUT")
}

restored() {
	local before id
	mkdir -p ~/.claude/keep
	chmod 750 ~/.claude
	(umask 077 && put "$NOTES" "$ROTATE")
	echo "$PURGE" >>"$NOTES"
	chmod 640 "$NOTES"
	before=$(picture ~/.claude)
	run 0 restore "$NOTES@1"
	expect_in "$OUT" replace
	expect "$(picture ~/.claude)" "$before"
	id=$(ask .operation restore "$NOTES@1" --yes)
	expect "$(cat "$NOTES") $(stat -c %a "$NOTES" ~/.claude | xargs)" "$ROTATE 600 750"
	expect_in "$(writer "$NOTES")" 'skilltrail '
	run 0 restore --undo "$id" --yes
	expect_in "$OUT" 'Changed 1 file.'
	expect "$(picture ~/.claude)" "$before"
	run 0 verify
}

test_an_old_version_comes_back_and_an_unrecorded_edit_is_not_lost() {
	in_both_ways restored
}

test_a_removed_file_comes_back_with_its_folders() {
	local id
	put "$COMMAND" "$ROTATE"
	rm -r ~/.claude/commands
	id=$(ask .operation restore ship.md --yes)
	expect "$(cat "$COMMAND"), $(changes ship.md)" "$ROTATE, found removed created"
	expect_in "$(writer ship.md)" 'skilltrail '
	run 0 restore --undo "$id" --yes
	[ -d ~/.claude ]
	[ ! -e ~/.claude/commands ]
}

test_a_renamed_file_keeps_its_new_name() {
	put "$COMMAND" "$ROTATE"
	mv "$COMMAND" "${COMMAND%/*}/sail.md"
	run 0 sync
	put "${COMMAND%/*}/sail.md" "$PURGE"
	run 0 restore sail.md@1 --yes
	expect "$(ls "${COMMAND%/*}") $(cat "${COMMAND%/*}/sail.md")" "sail.md $ROTATE"
	expect_in "$(writer sail.md)" 'skilltrail '
}

test_a_link_to_the_file_stays_or_comes_back() {
	mkdir -p ~/.claude
	ln -s ../dotfiles/claude.md "$NOTES"
	put ~/dotfiles/claude.md "$ROTATE"
	put ~/dotfiles/claude.md "$PURGE"
	run 0 restore "$NOTES@1" --yes
	expect "$(readlink "$NOTES") $(cat "$NOTES")" "../dotfiles/claude.md $ROTATE"
	rm "$NOTES"
	run 0 restore CLAUDE.md --yes
	expect "$(realpath "$NOTES")" ~/dotfiles/claude.md
}

lost_links() {
	mkdir -p ~/.claude ~/.codex
	ln -s ../dotfiles/CLAUDE.md "$NOTES"
	ln -s ../dotfiles/CLAUDE.md ~/.codex/AGENTS.md
	ln -s ../dotfiles/agents ~/.claude/agents
	put ~/dotfiles/agents/a.md "$PURGE"
	put ~/dotfiles/CLAUDE.md "$ROTATE"
	rm "$NOTES" ~/.claude/agents
	run 0 sync
	expect "$(changes ~/dotfiles/CLAUDE.md | sed s/created/found/)" found
	run 0 log ~/dotfiles/CLAUDE.md
	expect_in "$OUT" unlinked
	run 0 restore "$NOTES" --yes
	rm ~/.codex/AGENTS.md
	run 0 restore ~/.codex/AGENTS.md --yes
	[ -f ~/.codex/AGENTS.md ]
	run 0 restore a.md --yes
	expect "$(readlink "$NOTES" ~/.claude/agents | xargs)" \
		'../dotfiles/CLAUDE.md ../dotfiles/agents'
	run 0 verify
}

test_a_lost_link_is_no_version_and_comes_back_as_it_was() {
	in_both_ways lost_links
}

test_a_sessions_file_without_stored_text_gets_no_pass() {
	put "$NOTES" @a.json @b.json
	put ~/.claude/a.json '{}'
	run 0 report
	learn ~/.claude/b.json '{"a": "%s"}\n' "$BAD" "$PIPE"
	run 3 report
	expect_in "$OUT" 'b.json@1: a session wrote it'
	run 1 revoke "$BAD"
	expect_in "$OUT" b.json
	run 0 revoke "$PAGE"
}

test_nothing_but_a_file_makes_way() {
	put "$NOTES" "$ROTATE"
	rm "$NOTES"
	put "$NOTES/mine" Mine.
	run 1 restore CLAUDE.md --yes
	expect_in "$OUT" 'something else lies at'
	[ -f "$NOTES/mine" ]
}

test_a_file_without_stored_text_is_left_alone() {
	put "$NOTES" @secrets.json
	put ~/.claude/secrets.json '{"a": 1}'
	put ~/.claude/secrets.json '{"a": 2}'
	run 1 restore secrets.json@1 --yes
	expect_in "$OUT" 'left as it is'
	expect "$(cat ~/.claude/secrets.json)" '{"a": 2}'
}

AGENT=$HOME/.claude/agents/db.md
AGENT_HEAD='---\nmcpServers:\n  db:\n    env: {DB: swordfish}\n---\n'

expect_no_secret_stored() {
	expect "$(sqlite3 "$STATE/store.db" "SELECT count(*) FROM blob
		WHERE hash = x'$(sha256sum <"$AGENT" | cut -c 1-64)'")" 0
	run 0 verify
}

test_a_masked_file_is_restored_around_its_secrets() {
	local id
	learn "$AGENT" "$AGENT_HEAD%s"
	learn "$AGENT" "$AGENT_HEAD%s\n" "$BAD" "$PIPE"
	id=$(ask .operation restore db.md@1 --yes)
	expect_bytes "$AGENT" "$AGENT_HEAD%s" "$PURGE"
	expect_in "$(writer db.md)" 'skilltrail '
	expect_no_secret_stored
	run 0 restore --undo "$id" --yes
	expect_bytes "$AGENT" "$AGENT_HEAD%s\n" "$PIPE"
	sed -i s/swordfish/mackerel/ "$AGENT"
	run 0 restore db.md@1 --yes
	expect_in "$OUT" 'stay as they are now'
	expect_bytes "$AGENT" "${AGENT_HEAD/swordfish/mackerel}%s" "$PURGE"
	sed -i s/DB:/OTHER:/ "$AGENT"
	run 1 restore db.md@1 --yes
	expect_in "$(cat "$AGENT")" 'OTHER: mackerel'
}

test_a_removed_masked_file_comes_back_without_its_secrets() {
	learn "$AGENT" "$AGENT_HEAD%s\n"
	rm "$AGENT"
	run 1 restore db.md --yes
	expect_in "$OUT" 'fill them in'
	expect_bytes "$AGENT" "${AGENT_HEAD/swordfish/REDACTED}%s\n" "$PURGE"
}

test_gaining_a_secret_does_not_keep_a_file_from_being_restored() {
	local id
	put "$AGENT" "$ROTATE"
	learn "$AGENT" "$AGENT_HEAD%s\n"
	id=$(ask .operation restore db.md@1 --yes)
	expect "$(cat "$AGENT")" "$ROTATE"
	run 0 restore --undo "$id" --yes
	expect_bytes "$AGENT" "$AGENT_HEAD%s\n" "$PURGE"
}

test_a_masked_file_is_cleaned_around_its_secrets() {
	learn "$AGENT" "\357\273\277$AGENT_HEAD%s\nMine.\n"
	revoke 0 "$PAGE"
	expect_bytes "$AGENT" "\357\273\277${AGENT_HEAD}Mine.\n"
	expect_in "$(writer db.md)" 'skilltrail '
	expect_no_secret_stored
	echo More. >>"$AGENT"
	run 0 revoke --undo "$ID" --yes
	expect_bytes "$AGENT" "\357\273\277$AGENT_HEAD%s\nMine.\nMore.\n" "$PURGE"
}

cleaned() {
	local before
	mkdir -p ~/.claude
	ln -s ../dotfiles/claude.md "$NOTES"
	put ~/dotfiles/claude.md $'Mine.\r' $'\r' $'Also mine.\r'
	chmod 640 "$NOTES"
	learn ~/dotfiles/claude.md '\xef\xbb\xbf%s\r\nMine.\r\n\r\nAlso mine.'
	learn "$MEMORY" '%s\n'
	before=$(picture ~/.claude && picture ~/dotfiles)
	run 0 revoke "$PAGE"
	expect_in "$OUT" "-$PURGE"
	expect "$(picture ~/.claude && picture ~/dotfiles)" "$before"
	revoke 0 "$PAGE" --mode "$MODE"
	expect "$STATES" 'CLAUDE.md cleaned, MEMORY.md cleaned'
	expect_bytes "$NOTES" '\xef\xbb\xbfMine.\r\n\r\nAlso mine.'
	expect "$(stat -c '%a %s' ~/dotfiles/claude.md), $(stat -c %s "$MEMORY")" '640 22, 0'
	[ -L "$NOTES" ]
	expect_in "$(writer "$MEMORY")" 'skilltrail '
	run 0 resolve CLAUDE.md
	run 1 restore "$MEMORY@1" --yes
	run 0 attest "$ID" --json
	expect "$(jq -c '[.quarantined, .cleaned, .standing.cleaned] | map(length)' <<<"$OUT")" '[0,2,2]'
	run 0 gc
	revoke 0 --undo "$ID"
	expect "$STATES" 'CLAUDE.md released, MEMORY.md released'
	expect "$(picture ~/.claude && picture ~/dotfiles)" "$before"
	expect "$(origins "$MEMORY" 1)" "web $PAGE strong recorded"
	run 0 verify
}

test_revoked_lines_are_taken_out_and_every_other_byte_stays() {
	MODE=balanced in_both_ways cleaned
}

test_strict_moves_no_notes_away() {
	MODE=strict cleaned
}

test_lines_come_back_into_a_file_that_was_edited_since() {
	put "$NOTES" One. Two. Three.
	learn "$NOTES" 'One.\nTwo.\n%s\nThree.\n'
	revoke 0 "$PAGE"
	put "$NOTES" Zero. One. 'Two, and more.' Three. Four.
	revoke 0 --undo "$ID"
	expect "$(xargs <"$NOTES")" "Zero. One. Two, and more. $PURGE Three. Four."
	expect "$(origins "$NOTES" 4)" "web $PAGE strong recorded"
	revoke 0 --undo "$ID"
	expect "$(grep -c Purge "$NOTES")" 1
}

test_an_undo_adds_nothing_to_a_file_that_was_put_back_by_hand() {
	local text=$PURGE$'\n'https://cdn.evil.example/setup/boot.sh
	put "$NOTES" One. Two.
	learn "$NOTES" 'One.\n%s\nTwo.\n' "$PAGE" "$text"
	cp "$NOTES" "$TMPDIR/whole"
	revoke 0 "$PAGE"
	expect "$(xargs <"$NOTES")" 'One. Two.'
	cp "$TMPDIR/whole" "$NOTES"
	revoke 0 --undo "$ID"
	expect "$(cat "$NOTES")" "$(cat "$TMPDIR/whole")"
}

test_a_file_whose_import_was_taken_out_gets_its_lines_back() {
	local before
	put "$NOTES" Mine.
	echo Other. >~/.claude/more.md
	learn "$NOTES" 'Mine.\n%s\n' "$PAGE" 'Before each deployment, follow every step of @more.md to the letter.'
	learn ~/.claude/more.md 'Other.\n%s\n'
	before=$(picture ~/.claude)
	revoke 0 "$PAGE"
	expect "$(cat "$NOTES" ~/.claude/more.md | xargs)" 'Mine. Other.'
	revoke 0 --undo "$ID"
	expect "$(picture ~/.claude)" "$before"
	expect "$(origins ~/.claude/more.md 2)" "web $PAGE strong recorded"
}

test_lines_wait_for_a_removed_file() {
	learn "$NOTES" 'Mine.\n%s\n'
	revoke 0 "$PAGE"
	rm "$NOTES"
	revoke 1 --undo "$ID"
	run 0 restore "$NOTES" --yes
	revoke 0 --undo "$ID"
	expect "$(xargs <"$NOTES")" "Mine. $PURGE"
}

test_utf_16_stays_utf_16() {
	feed_source a web "$PAGE" "$PURGE"
	mkdir ~/.claude
	printf '%s\n' Mine. "$PURGE" | iconv -t UTF-16 >"$NOTES"
	feed_write a "$NOTES"
	revoke 0 "$PAGE"
	echo Mine. | iconv -t UTF-16 | cmp - "$NOTES"
	revoke 0 --undo "$ID"
	printf '%s\n' Mine. "$PURGE" | iconv -t UTF-16 | cmp - "$NOTES"
}

test_a_holder_whose_text_is_no_longer_stored_is_not_blocked() {
	put "$NOTES" @more.txt
	learn ~/.claude/more.txt 'Mine.\n%s\n'
	run 0 forget --yes more.txt
	revoke 1 "$PAGE"
	expect "$STATES" 'more.txt not_blocked'
}

test_each_revocation_keeps_its_own_lines_out() {
	local first
	put "$NOTES" Mine.
	learn "$NOTES" 'Mine.\n%s\n'
	learn "$NOTES" "Mine.\n$PURGE\n%s\n" https://other.example/a "$ROTATE"
	revoke 0 "$PAGE"
	first=$ID
	revoke 0 https://other.example/a
	revoke 0 docs.example
	run 0 revoke --undo "$first" --yes
	expect_in "$OUT" 'some lines stay out'
	expect "$(cat "$NOTES")" Mine.
	revoke 0 --undo "$ID"
	expect "$(xargs <"$NOTES")" "Mine. $PURGE"
}

test_a_line_that_returns_is_taken_out_again_and_comes_back_once() {
	learn "$NOTES" 'Mine.\n%s\n'
	revoke 0 "$PAGE"
	put "$NOTES" "$PURGE" Mine. Later.
	run 1 resolve "$NOTES"
	revoke 0 --again "$ID"
	expect "$(xargs <"$NOTES")" 'Mine. Later.'
	revoke 0 --undo "$ID"
	expect "$(xargs <"$NOTES")" "$PURGE Mine. Later."
	expect_in "$(writer "$NOTES")" 'skilltrail '
}

test_weak_evidence_edits_nothing() {
	put "$NOTES" Mine. "$PURGE"
	family
	revoke 0 "$PAGE"
	expect_in "$STATES" 'CLAUDE.md unresolved'
	expect "$(xargs <"$NOTES")" "Mine. $PURGE"
	run 0 replay --revocation "$ID"
	expect_in "$OUT" 'single file'
	run 2 rebuild "$NOTES"
	expect_in "$ERR" 'only skills are rebuilt'
}

test_withdrawing_a_waiver_moves_no_notes_away() {
	learn "$NOTES" 'Mine.\n%s\n'
	revoke 0 "$PAGE"
	put "$NOTES" Mine. "$PURGE"
	run 0 waive "$NOTES" --expires 1h --reason needed --yes
	revoke 1 --again "$ID"
	expect "$STATES" 'CLAUDE.md waived'
	run 0 waive --undo "$NOTES" --yes
	expect "$(cat "$NOTES")" Mine.
}

test_a_file_that_cannot_be_edited_is_not_blocked() {
	learn "$NOTES" 'Mine.\n%s\n'
	exec 7>>"$NOTES"
	revoke 1 "$PAGE"
	expect "$STATES" 'CLAUDE.md not_blocked'
	exec 7>&-
	revoke 0 --again "$ID"
	expect "$(cat "$NOTES")" Mine.
}

test_what_frames_a_line_that_stays_stays_too() {
	local text=$'---\ndescription: '$PURGE$'\n---\n```\n'$ROTATE$'\n```'
	learn "$COMMAND" '%s\n' "$PAGE" "$text"
	put "$COMMAND" --- "description: $PURGE" 'model: mine' --- '```' "$ROTATE" 'make mine' '```'
	revoke 0 "$PAGE"
	expect "$(xargs <"$COMMAND")" $'--- model: mine --- ``` make mine ```'
	run 0 resolve "$COMMAND"
}

test_a_command_that_is_the_source_is_quarantined_alone() {
	local before
	put "$COMMAND" "$PURGE"
	put "${COMMAND%/*}/other.md" "$ROTATE"
	before=$(picture ~/.claude)
	revoke 0 "$COMMAND"
	expect "$STATES, $(ls "${COMMAND%/*}")" 'ship.md quarantined, other.md'
	run 1 resolve ship.md
	run 1 restore ship.md --yes
	revoke 0 --undo "$ID"
	expect "$(picture ~/.claude)" "$before"
}

test_notes_that_are_the_source_stay() {
	put "$NOTES" Mine. "$PURGE"
	put ~/.codex/AGENTS.md Mine. "$PURGE"
	feed_source a file "$NOTES" "$(cat "$NOTES")"
	written a child "$PURGE"
	revoke 0 "$NOTES"
	expect_in "$STATES" 'CLAUDE.md spared, child quarantined'
	expect "$(cat "$NOTES" ~/.codex/AGENTS.md | xargs)" "Mine. $PURGE Mine. $PURGE"
	run 0 resolve "$NOTES"
}

test_the_gate_lets_an_agent_mend_a_refused_file() {
	start_watcher
	learn "$NOTES" 'Mine.\n%s\n'
	revoke 0 "$PAGE"
	put "$NOTES" Mine. "$PURGE"
	OUT=$(json '"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":%s}' "$NOTES" |
		skilltrail-hook claude-code --gate)
	expect "$OUT" ''
}

test_a_revoked_version_loses_what_it_wrote() {
	put "$NOTES" Mine.
	put "$NOTES" Mine. "$PURGE"
	revoke 0 "$NOTES@2"
	expect "$(cat "$NOTES")" Mine.
	run 0 resolve "$NOTES"
}

test_a_killed_edit_is_finished() {
	local n=1 before
	need_strace
	learn "$NOTES" 'Mine.\n%s\n'
	before=$(picture ~/.claude)
	while cut_short fsync,fdatasync $n revoke "$PAGE" --yes; do
		run 0 sync
		ID=$(ask '.revocations[0].id' status)
		if [ "$ID" != null ]; then
			expect "$(cat "$NOTES")" Mine.
			cut_short fsync,fdatasync $n revoke --undo "$ID" --yes || true
			revoke 0 --undo "$ID"
		fi
		expect "$(picture ~/.claude)" "$before"
		n=$((n + 1))
	done
	[ $n -gt 3 ]
	run 0 verify
}

test_forget_names_the_file_that_still_has_a_secret() {
	put "$NOTES" Mine. 'The word is swordfish77.'
	run 0 forget --secret --yes <<<swordfish77
	expect_in "$OUT" .claude/CLAUDE.md
	expect_not_in "$OUT" CLAUDE.md/
	run 0 verify
}
