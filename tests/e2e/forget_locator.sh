# shellcheck shell=bash
# Erasing a URL or a path from the record.
# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"
# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

PAGE=https://docs.example/zanzibar NOTES="$HOME/quokka plans/notes.md"

# usage: learn SKILL KIND LOCATOR LINE
learn() {
	feed_source "$1" "$2" "$3" "$4"
	make_skill "$ROOT/$1" "$4"
	feed_write "$1" "$ROOT/$1/SKILL.md"
}

expect_gone() {
	expect "$(search -rlia "$1" "$STATE")" ''
	run 0 verify "${@:2}"
}

remains() {
	jq -r '[.remains[].where] | unique | join(" ")' <<<"$OUT"
}

# usage: expect_both_say STATE [SQL]
# Tries the edit on a copy of the state.
expect_both_say() {
	local said
	cp -a "$STATE" "$TMPDIR/sound"
	sql "${2:-}"
	said=$(skilltrail export | "$TOP/scripts/verify_export.py" /dev/stdin || true)
	expect "$2: $(ask_verdict .state verify) ${said%%:*}" "$2: $1 $1"
	rm -r "$STATE" && mv "$TMPDIR/sound" "$STATE"
}

erase_a_page() {
	local head
	session claude-code one
	fetch zanzibar "$PURGE"
	fetch other "$ROTATE"
	write "$FILE" "$PURGE" "$ROTATE"
	run 0 sync
	head=$(skilltrail head)
	run 0 forget "$PAGE"
	expect_in "$OUT" "would erase $PAGE"
	expect "$(skilltrail head)" "$head"
	run 0 forget --locator 'HTTP://www.Docs.example/zanzibar/?utm_source=x#top' --yes
	expect_gone zanzibar --head "$head"
	expect_in "$(origins demo 5)" 'web forgotten:web/'
	expect "$(origins demo 6)" 'web https://docs.example/other strong recorded'

	fetch zanzibar "$VACUUM"
	edit "$FILE" "$VACUUM"
	run 0 sync
	expect "$(origins demo 7)" "$(origins demo 5)"
	expect_gone zanzibar
}

test_a_page_is_erased_and_never_stored_again() {
	local marker source
	in_both_ways erase_a_page
	marker=$(origins demo 5 | cut -d ' ' -f 2)
	for source in "$PAGE" docs.example "$marker"; do
		expect "$(ask '.descendants[].skill' descendants "$source")" demo
	done
	# With a new key, every transcript is read again.
	stop_watcher
	rm "$STATE/fingerprint.key"
	run 0 sync
	expect "$(sql "SELECT count(*) FROM source WHERE locator LIKE 'forgotten:%'")" 2
	expect_gone zanzibar
}

test_a_path_goes_from_prose_and_a_url_from_within_another() {
	learn one file "$NOTES" "$PURGE"
	learn two file "$NOTES.bak" "$ROTATE"
	learn three web "https://archive.example/2020/$PAGE" "$VACUUM"
	learn four web "$PAGE/below" "$LABEL"
	run 0 revoke "$NOTES" --mode forensic --yes --reason "See \"$NOTES\", and $PAGE."
	# shellcheck disable=SC2088 # as typed within quotes
	run 0 forget --locator '~/quokka plans/notes.md' --yes
	expect "$(origins two 5)" "file $NOTES.bak strong recorded"
	run 0 forget --locator "quokka plans" --yes
	run 0 forget "$PAGE" --yes
	expect_in "$OUT" 'Pages below that URL stay'
	expect_in "$(origins three 5)" forgotten:web/
	run 0 forget "$PAGE/*" --yes
	expect_gone 'quokka\|zanzibar'
	expect_both_say INTACT ''
	expect_in "$(sql "SELECT body ->> 'why' FROM entry WHERE type = 'revocation'")" '", and forgotten:web/'
	run 2 forget --locator / --yes
}

test_what_cannot_be_erased_is_named() {
	local id
	learn one web "$PAGE" "$PURGE"
	id=$(ask .id revoke "$PAGE" --yes)
	skilltrail attest "$id" >"$TMPDIR/attestation"
	run 0 backup "$TMPDIR/copy"
	make_skill "$ROOT/two" "Read [this]($PAGE)."
	run 1 forget "$PAGE" --yes --json
	expect "$(remains)" 'backup content revocation'
	run 1 resolve one
	run 1 forget --locator "$ROOT/one" --yes --json
	expect_in "$(remains)" in-use
	run 0 revoke --undo "$id" --yes
	[ -f "$ROOT/one/SKILL.md" ]

	rm -r "$ROOT/two"
	skilltrail forget --secret --yes <<<"$PAGE"
	run 1 forget "$PAGE" --yes --json
	expect "$(remains)" backup
	rm -r "$TMPDIR/copy"
	run 0 forget "$PAGE" --yes
	expect_gone zanzibar
	run 0 attest --verify "$TMPDIR/attestation"
	run 0 revoke "$PAGE" --yes
	[ ! -e "$ROOT/one" ]
}

test_a_revocation_under_an_older_key_keeps_its_descendants() {
	learn one web "$PAGE" "$PURGE"
	run 0 revoke docs.example --yes
	rm "$STATE/fingerprint.key"
	run 1 forget "$PAGE" --yes --json
	expect "$(remains) $(jq -c .entries <<<"$OUT")" 'revocation []'
}

test_the_path_of_a_skill_goes_once_the_skill_has() {
	local dir=$HOME/quokka/.claude/skills/tidy query
	PROJECT=$HOME/quokka
	session claude-code one
	fetch zanzibar "$PURGE"
	write "$dir/SKILL.md" "$PURGE"
	run 0 sync
	feed_source two skill "$dir/SKILL.md" "$PURGE"
	make_skill "$ROOT/child" "$PURGE"
	feed_write two "$ROOT/child/SKILL.md"
	run 1 forget --locator ~/quokka --json
	expect "$(remains)" in-use
	rm -r ~/quokka
	run 0 forget --locator ~/quokka --yes
	expect_gone quokka
	expect_both_say INTACT ''
	expect_in "$(ask '.versions[0].path' log tidy)" forgotten:file/
	expect "$(ask '.descendants[] | select(.skill == "child").evidence' descendants "$PAGE")" recorded
	run 1 restore tidy --yes
	expect_in "$OUT" "cannot write in 'forgotten:"
	for query in log status graph 'show tidy@1' 'blame tidy@1' 'trace child' gc sync; do
		# shellcheck disable=SC2086
		run 0 $query
	done
	expect "$(find ~ -name 'forgotten*')" ''
	expect_gone quokka
}

test_an_erasure_hides_no_edit() {
	local erased='original != x'\'\' seq edit
	learn one web "$PAGE" "$PURGE"
	learn two web https://docs.example/other "$ROTATE"
	seq=$(sql "SELECT max(seq) FROM entry WHERE type = 'attribution'")
	cp "$STORE" "$TMPDIR/before.db"
	run 0 forget "$PAGE" --yes
	for edit in "body = replace(body, 'recorded', 'inferred') WHERE $erased" \
		"body = replace(body, 'forgotten:web/', 'https://innocent.example/') WHERE $erased" \
		"salt = randomblob(16) WHERE $erased" \
		"(body, salt, original) = (SELECT body, salt, x'' FROM old.entry o WHERE o.seq = entry.seq)
			WHERE $erased" \
		"salt = x'', original = x'$(commitments "$seq" | sed s/^/01/ | tr -d '\n')' WHERE seq = $seq"; do
		expect_both_say BROKEN "ATTACH '$TMPDIR/before.db' AS old; UPDATE main.entry SET $edit"
	done
	expect_both_say BROKEN "DELETE FROM entry WHERE type = 'forget';
		UPDATE seal SET count = count - 1 WHERE name = 'entry'"

	sql "UPDATE entry SET body = replace(body, 'recorded', 'inferred') WHERE seq = $seq"
	run 1 forget https://docs.example/other --yes --json
	expect "$(remains)" damaged
}

# usage: forge SEQ ASSIGNMENTS
# Edits an entry, and appends the tombstone that `forget` would.
forge() {
	local text next prev
	sql "UPDATE entry SET $2 WHERE seq = $1"
	read_fields "$1"
	text=$(hash_netstrings "$(sql "SELECT lower(hex(original)) FROM entry WHERE seq = $1")" "${FIELDS[@]}")
	IFS='|' read -r next prev < <(sql 'SELECT max(seq) + 1, lower(hex(hash)) FROM entry')
	sql "INSERT INTO entry VALUES ($next, 1, 'forget', 0, 0, '', '',
		'{\"erased\":[],\"fingerprints\":0,\"entries\":[[$1,\"$text\"]]}', x'$prev', x'', randomblob(16), x'');
		UPDATE seal SET count = count + 1 WHERE name = 'entry'"
	sql "UPDATE entry SET hash = x'$(entry_hash "$next" "$prev")' WHERE seq = $next"
}

# usage: expect_anchored STATE [REASON]
expect_anchored() {
	local said anchor=(--checkpoint "$TMPDIR/checkpoint" --key "$TMPDIR/key")
	said=$(skilltrail export | "$TOP/scripts/verify_export.py" /dev/stdin "${anchor[@]}" || true)
	expect "${said%%:*}" "$1"
	expect_in "$(ask_verdict '"\(.state) \(.reason)"' verify "${anchor[@]}")" "$1 ${2:-}"
}

# usage: expect_forgery REASON SEQ ASSIGNMENTS
expect_forgery() {
	forge "$2" "$3"
	expect_anchored BROKEN "entry $2: $1"
	load_state honest
}

test_a_forged_tombstone_cannot_name_another_page() {
	local seq why n entry_salt salt marker other unlike="it was rewritten, but not as 'forget' does"
	feed_source one web "$PAGE" "$PURGE"
	feed_source one web https://docs.example/quokka "$ROTATE"
	feed_source one web https://docs.example/stays "$VACUUM"
	feed_source one file "$HOME/copy of $PAGE" "$LABEL"
	make_skill "$ROOT/one" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	feed_write one "$ROOT/one/SKILL.md"
	run 0 revoke "$PAGE" --mode forensic --yes --reason "See $PAGE and docs.example/quokka."
	seq=$(sql "SELECT max(seq) FROM entry WHERE type = 'attribution'")
	why=$(sql "SELECT max(seq) FROM entry WHERE type = 'revocation'")
	skilltrail checkpoint --public-key >"$TMPDIR/key"
	skilltrail checkpoint >"$TMPDIR/checkpoint"
	entry_salt=$(sql "SELECT lower(hex(salt)) FROM entry WHERE seq = $seq")

	run 0 forget "$PAGE" --yes
	expect_anchored INTACT
	expect_in "$(origins one 8)" 'file forgotten:file/'
	run 0 forget https://docs.example/quokka --yes
	expect_anchored INTACT
	expect_gone 'zanzibar\|quokka'
	# Of the path and four locators, only the first and one more keep a salt.
	skilltrail export >"$TMPDIR/export"
	expect "$(for salt in "$entry_salt" $(for n in 1 2 3 4 5; do hash_netstrings "$entry_salt" $n; done); do
		search "$salt" "$TMPDIR/export"
	done | wc -l)" 2

	save_state honest
	marker=$(origins one 5 | cut -d ' ' -f 2)
	expect_forgery 'it does not match its hash' "$seq" "body = replace(body, '/stays', '/else')"
	for other in https://innocent.example/ "https://innocent.example/#$marker" forgotten:innocent.example; do
		expect_forgery "$unlike" "$seq" "body = replace(body, '$marker', '$other')"
	done
	expect_forgery "$unlike" "$why" "body = json_set(body, '$.why', 'See innocent.example')"
	expect_forgery "$unlike" "$why" "body = replace(body, 'See ', '\\x')"
	expect_forgery "$unlike" "$seq" "original = CAST(original || x'00' AS BLOB)"
	# It can hide more, which shows that the tombstones above were well made.
	forge "$why" "body = json_set(body, '$.why', 'forgotten:')"
	expect_anchored INTACT
}

test_a_kill_leaves_a_sound_store_and_the_next_run_finishes() {
	local n=1 shim mark=$TMPDIR/reached stride=${SOAK:+1}
	shim=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so
	learn one web "$PAGE" "$PURGE"
	cp -a "$STATE" "$TMPDIR/start"
	for ((; ; n += ${stride:-23})); do
		rm -rf "$STATE" "$mark" && cp -a "$TMPDIR/start" "$STATE"
		LD_PRELOAD=$shim ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 FAIL_HOW=kill \
			FAIL_AT=$n FAIL_BELOW=$STATE FAIL_MARK=$mark \
			skilltrail forget "$PAGE" --yes >/dev/null || [ $? = 137 ]
		[ -e "$mark" ] || break
		run 0 verify
		run 0 forget "$PAGE" --yes
		expect_gone zanzibar
	done 2> >(sed /Killed/d >&2)
	[ "$n" -gt 50 ]
}

test_a_pack_loses_its_address_and_can_still_be_revoked() {
	local git=(git -C "$ROOT/kit") id head
	make_skill "$ROOT/kit/a" "$PURGE"
	make_skill "$ROOT/kit/b" "$ROTATE"
	"${git[@]}" init -q
	"${git[@]}" remote add origin git@forge.example:Zanzibar/Kit.git
	"${git[@]}" add -A && "${git[@]}" commit -qm one
	make_skill "$ROOT/locked" "$VACUUM"
	echo '{"version":3,"skills":{"locked":{"skillFolderHash":"1",
		"sourceUrl":"https://github.com/Quokka/tools/tree/main/x"}}}' >~/.agents/.skill-lock.json
	id=$(ask .id revoke kit --yes)
	run 1 forget https://forge.example/zanzibar/kit --yes --json
	expect "$(remains) $(jq -c .entries <<<"$OUT")" 'revocation []'
	run 0 revoke --undo "$id" --yes

	run 0 forget https://forge.example/zanzibar/kit --yes
	run 0 forget --locator github.com/quokka/tools --yes
	head=$(skilltrail head)
	touch ~/.agents/.skill-lock.json
	run 0 sync
	expect "$(skilltrail head)" "$head"
	echo "$TAG" >>"$ROOT/kit/a/SKILL.md"
	"${git[@]}" commit -qam two
	run 0 sync
	expect_gone 'zanzibar\|quokka'
	expect_both_say INTACT ''
	expect "$(ask '[.packs[] | "\(.name) \(.source[:10])"] | sort | join(", ")' packs)" \
		'forgotten/tools forgotten:, kit forgotten:'
	expect "$(ask '[.versions[].git.repository | values] | unique[]' log a)" \
		"$(ask '.packs[] | select(.name == "kit").source' packs)"
	run 0 revoke git@forge.example:Zanzibar/Kit.git --yes
	run 1 resolve b
}
