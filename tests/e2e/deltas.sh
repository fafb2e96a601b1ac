# shellcheck shell=bash
# Blobs that are stored as deltas of earlier ones.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

SECRET=ghp_Zq81LmXw0Rt5Kv7YbN3cJd9Hs2Fa6Ue4GpTo
IS_DELTA="substr(data, 1, 4) = x'502a4d18'"

# usage: noise LINES
noise() {
	head -c $(($1 * 30)) /dev/urandom | base64 -w 40
}

# Records the file, and keeps a copy under its version's number.
save() {
	skilltrail sync
	VERSIONS=$((${VERSIONS:-0} + 1))
	cp "$FILE" "$TMPDIR/v$VERSIONS"
}

# usage: grow COUNT
grow() {
	local i
	for ((i = 0; i < $1; i++)); do
		[ -e "$FILE" ] || make_skill "$SKILL" "$(noise 100)"
		noise 1 >>"$FILE"
		save
	done
}

# usage: expect_versions NUMBER...
expect_versions() {
	local n
	for n; do
		skilltrail show "demo@$n" 2>/dev/null | cmp - "$TMPDIR/v$n"
	done
}

# usage: blob_at NUMBER
blob_at() {
	echo "hash = x'$(sha256sum <"$TMPDIR/v$1" | cut -c -64)'"
}

# usage: expect_edit_within BYTES FILE
expect_edit_within() {
	local before
	before=$(sql 'SELECT sum(length(data)) FROM blob')
	sed -i '5s/^/edited /' "$2"
	skilltrail sync
	[ $(($(sql 'SELECT sum(length(data)) FROM blob') - before)) -le "$1" ]
}

test_an_edit_among_many_files_stores_little() {
	make_skill "$SKILL" one
	noise 2000 | split -l 5 - "$SKILL/part-"
	skilltrail sync
	expect_edit_within 3000 "$SKILL/part-aa"
	expect_edit_within 1000 "$SKILL/part-ka"
	expect_verdict 0 INTACT
}

test_an_edit_of_a_large_file_stores_little() {
	make_skill "$SKILL" one
	noise 75000 | tr -d '\n' | fold -w 30000 >"$SKILL/data.txt"
	skilltrail sync
	expect_edit_within 2000 "$SKILL/data.txt"
	skilltrail show demo data.txt 2>/dev/null | cmp - "$SKILL/data.txt"
}

test_zstd_reads_a_delta() {
	grow 2
	sql "SELECT writefile('$TMPDIR/delta', data) FROM blob WHERE $IS_DELTA AND $(blob_at 2)" >/dev/null
	zstd -qdc --patch-from "$TMPDIR/v1" "$TMPDIR/delta" | cmp - "$TMPDIR/v2"
}

test_forgetting_a_base_loses_no_other_version() {
	grow 9
	run 0 forget demo@1 --yes
	run 0 forget demo@5 --yes
	expect_versions 2 3 4 6 7 8 9
	run 2 show demo@5
	expect_in "$ERR" 'was forgotten'
	grow 2
	run 0 gc
	expect_versions 10 11
	expect_verdict 0 INTACT
}

test_a_forgotten_secret_is_in_no_base_and_no_delta() {
	make_skill "$SKILL" "$(noise 100)" "$SECRET"
	save
	grow 2
	sed -i "/$SECRET/d" "$FILE"
	grow 2
	echo "$SECRET" >>"$FILE"
	save
	sed -i "/$SECRET/d" "$FILE"
	grow 1
	run 0 forget --secret --yes --json <<<"$SECRET"
	expect "$(jq -c '[(.files | length), .remains]' <<<"$OUT")" '[4,[]]'
	expect "$(search -rlF "$SECRET" "$STATE")" ''
	expect "$(sql "SELECT count(*) FROM blob WHERE $IS_DELTA AND
		substr(data, 9, 32) NOT IN (SELECT hash FROM blob)")" 0
	expect_versions 4 5 7
	expect_verdict 0 INTACT
}

test_verify_names_each_version_that_a_damaged_base_hurts() {
	grow 9
	sql "UPDATE blob SET data = x'00' WHERE $(blob_at 5)"
	expect_verdict 1 BROKEN
	expect "$(jq -c '[.hurt[].version]' <<<"$OUT")" '[5,6,7,8]'
	run 1 verify
	expect_in "$OUT" 'SKILL.md of demo@5 is damaged'
	expect_in "$OUT" 'demo@5 to @8'
	expect_versions 1 2 3 4 9
	run 2 show demo@7
	expect "$OUT" ''

	# The base's content mends them all.
	cp "$TMPDIR/v5" "$FILE"
	skilltrail sync
	expect_verdict 0 INTACT
	expect_versions 5 6 7 8
}

test_recording_goes_on_without_a_base() {
	grow 3
	sql "DELETE FROM blob WHERE $(blob_at 1)"
	grow 2
	expect_versions 4 5
	expect_verdict 1 BROKEN
	expect "$(jq -c '[.hurt[].version]' <<<"$OUT")" '[1,2,3]'
}

test_the_latest_tree_is_mended_from_the_disk() {
	make_skill "$SKILL" one
	noise 50 | split -l 1 - "$SKILL/part-"
	save
	grow 1
	sql "UPDATE blob SET data = x'00' WHERE lower(hex(hash)) =
		(SELECT body->>'tree' FROM entry WHERE type = 'version' AND version = 1)"
	run 2 show demo@2
	skilltrail sync
	expect_versions 2
	expect_verdict 1 BROKEN
	expect "$(jq -c '[.hurt[].version]' <<<"$OUT")" '[1]'
}

test_a_delta_of_itself_is_damage() {
	grow 3
	sql "UPDATE blob SET data = CAST(substr(data, 1, 8) || hash || substr(data, 41) AS BLOB)
		WHERE $(blob_at 2)"
	run 2 show demo@2
	expect_in "$ERR" 'is damaged'
	expect_versions 1 3
}

test_backups_hold_deltas() {
	grow 4
	run 0 backup "$TMPDIR/saved-copy"
	run 0 backup --salvage "$TMPDIR/saved-salvage"
	load_state copy
	expect_versions 1 2 3 4
	load_state salvage
	expect_versions 1 2 3 4
}
