# shellcheck shell=bash
# Stores that earlier releases wrote. These tests and their samples never
# change: a release that fails one needs a migration.

BAD=https://docs.example/tips

# usage: thaw FORMAT
thaw() {
	SAMPLE=$FIXTURES/format-$1
	cp -R "$SAMPLE/home/." ~
	chmod -R u+w,go=rX ~
	chmod -R go= "$STATE"/*.key
	chmod 700 "$STATE"
	if [ -e "$SAMPLE/store.sql" ]; then
		sqlite3 "$STATE/store.db" <"$SAMPLE/store.sql"
	else
		gunzip <"$SAMPLE/store.db.gz" >"$STATE/store.db"
		gunzip <"$SAMPLE/store.db-wal.gz" >"$STATE/store.db-wal"
	fi
}

# From here on the scratch home is at the path that the sample was written at.
move_in() {
	local place=(bwrap --dev-bind / / --tmpfs /home --bind "$HOME" /home/dev
		--ro-bind "$(command -v skilltrail)" /home/skilltrail
		--ro-bind "$SAMPLE" /home/sample --chdir /home/dev
		--setenv HOME /home/dev)
	"${place[@]}" true 2>/dev/null || skip 'bubblewrap cannot mount a home here'
	SAMPLE=/home/sample
	eval "skilltrail() { ${place[*]@Q} /home/skilltrail \"\$@\"; }"
}

# A later release may add fields, and nothing else.
expect_answers() {
	local command status output words asked=0
	while IFS=$'\t' read -r command status output; do
		read -ra words <<<"$command"
		run "$status" "${words[@]}" --json
		jq -e --argjson was "$output" 'def keeps($was):
			if ($was | type) == "object" or ($was | type) == "array" then
				. as $is | type == ($was | type) and
				(type == "object" or length == ($was | length)) and
				all($was | keys[]; . as $k | $is[$k] | keeps($was[$k]))
			else . == $was end; keeps($was)' <<<"$OUT" >/dev/null ||
			fail "$command gave"$'\n'"$OUT"$'\n'"and not"$'\n'"$output"
		asked=$((asked + 1))
	done < <(jq -r '"\(.command)\t\(.status)\t\(.output)"' "$1")
	expect "$asked" "$(wc -l <"$1")"
}

expect_anchored() {
	run 0 verify --json --checkpoint "$SAMPLE/checkpoint.txt" --key "$SAMPLE/key.txt"
	expect_in "$OUT" '"state":"INTACT"'
}

test_a_store_of_format_1_verifies_and_answers_as_it_did() {
	thaw 1
	expect_anchored
	expect_answers "$SAMPLE/answers.jsonl"
	run 0 show older@2
	expect "$OUT" 'An old note.'
	run 0 attest --verify "$SAMPLE/attestation.json" --key "$SAMPLE/key.txt"
}

test_a_store_of_format_1_goes_on_recording() {
	thaw 1
	move_in
	run 0 sync
	expect "$(changes sibling)" 'created modified modified'
	run 0 resolve demo
	run 1 resolve child
	expect "$(ask .state resolve hotfix)" waived

	# What is revoked is still known by its text.
	make_skill "$ROOT/again" "$(skilltrail show child@1 | tail -n 1)"
	run 0 sync
	run 1 resolve again
	expect_in "$OUT" "$BAD"

	run 0 restore older --yes
	expect "$(cat "$ROOT/older/SKILL.md")" 'An old note.'
	run 0 revoke --undo "$(ask '.revocations[0].id' status)" --yes
	run 0 resolve child
	[ -f "$ROOT/child/SKILL.md" ]
	expect_anchored
}

test_the_released_store_answers_and_gives_back_its_quarantine() {
	local versions
	thaw 1-released
	expect_answers "$SAMPLE/answers.jsonl"
	versions=$(ask '.versions | length' log)
	move_in
	run 0 sync
	expect "$(ask '.versions | length' log)" "$versions"
	run 1 resolve child

	# What format 1 recorded stays, and what came after it goes.
	feed_source new web https://docs.example/ops "$TAG"
	make_skill "$ROOT/later" "$TAG"
	feed_write new /home/dev/.agents/skills/later/SKILL.md
	run 1 forget https://docs.example/ops --yes --json
	expect "$(jq -c '[(.entries | length), .remains[].where]' <<<"$OUT")" '[1,"format-1"]'
	expect_in "$(origins later 5)" 'web forgotten:web/'
	expect "$(ask '[.descendants[].skill] | sort | join(" ")' descendants https://docs.example/ops)" 'demo later'

	run 0 revoke --undo "$(ask '.revocations[0].id' status)" --yes
	run 0 resolve child
	[ -f "$ROOT/child/SKILL.md" ]
	expect_anchored
	run 0 attest --verify "$SAMPLE/attestation.json" --key "$SAMPLE/key.txt"
}

test_an_acknowledgement_of_format_1_holds_and_can_be_taken_back() {
	local line id
	thaw 1
	move_in
	line=$(skilltrail show child@1 | sed -n 6p)
	run 0 revoke --undo "$(ask '.revocations[0].id' status)" --yes
	make_skill "$ROOT/other" "$line"
	run 0 sync
	run 0 report child other --rule download-and-run
	expect "$(ask '.findings[].acknowledgement | .id, .reason' report other --all --rule download-and-run)" \
		$'0f73874796481454\nSeen.'
	id=$(ask '.findings[].id' report other --all --rule download-and-run)
	expect "$(ask '.reopened[]' acknowledge --undo "$id")" 0f73874796481454
	run 1 report child --rule download-and-run
}
