# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown
# Skills that format 1 recorded, and that are described differently now.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

SECRET=Vq83kTz1mPw9

# usage: put_blob FILE
# Stores it in a zstd frame of one raw block, and prints its hash.
put_blob() {
	local hash size
	hash=$(sha256sum <"$1" | cut -c 1-64) size=$(stat -c %s "$1")
	{
		perl -e 'print pack "H10 V a3", "28b52ffda0", $ARGV[0], pack "V", $ARGV[0] << 3 | 1' "$size"
		cat "$1"
	} >"$TMPDIR/frame"
	sql "REPLACE INTO blob VALUES (x'$hash', readfile('$TMPDIR/frame'))"
	echo "$hash"
}

# usage: record_as_format_1 FILE...
# Makes a store of format 1 whose one version has these files, in this order.
record_as_format_1() {
	local file hash tree lines body zeros field fields=''
	zeros=$(printf %064d 0)
	mkdir -p "$STATE"
	chmod 700 "$STATE"
	sqlite3 "$TMPDIR/sample.db" <"$FIXTURES/format-1/store.sql"
	sqlite3 "$TMPDIR/sample.db" '.schema --nosys' | sqlite3 "$STORE"
	for file; do
		if [ -L "$SKILL/$file" ]; then
			printf 'l 0777 0 %s %s\0%s\0' "$zeros" "$file" "$(readlink "$SKILL/$file")"
			echo 0 >&3
		else
			hash=$(put_blob "$SKILL/$file")
			printf 'f %s %s %s\0\0' "$(stat -c '%04a %s' "$SKILL/$file")" "$hash" "$file"
			echo "0 +$(wc -l <"$SKILL/$file")" >&3
		fi
	done >"$TMPDIR/tree" 3>"$TMPDIR/lines"
	tree=$(put_blob "$TMPDIR/tree") lines=$(put_blob "$TMPDIR/lines")
	body=$(jq -cn --arg tree "$tree" --arg lines "$lines" --arg root "$ROOT" \
		'{change: "found", $tree, $lines, $root, since: 0, written: 1}')
	for field in "$zeros" 1 1 version 1 1 demo "$SKILL" "$body"; do
		fields+="${#field}:$field,"
	done
	hash=$(printf %s "$fields" | sha256sum | cut -c 1-64)
	sql "INSERT INTO entry VALUES (1, 1, 'version', 1, 1, 'demo', '$SKILL', '$body', x'$zeros', x'$hash');
		INSERT INTO seal VALUES ('entry', 1, 0);
		PRAGMA application_id = $((0x534b5452)); PRAGMA user_version = 1"
}

old_skill() {
	make_skill "$SKILL" 'Run `node_modules/kit/run.js`.'
	mkdir -p "$SKILL/node_modules/kit"
	mkdir -m 700 "$SKILL/mine"
	echo old | tee "$SKILL"/{mine/a,run.log,node_modules/kit/run.js} >~/outside.sh
	echo "PASSWORD=$SECRET" >"$SKILL/.env"
	ln -s ~/outside.sh "$SKILL/link"
	record_as_format_1 .env SKILL.md link mine/a run.log
}

latest_files() {
	sql "SELECT body ->> 'files' FROM entry WHERE type = 'version' ORDER BY seq DESC LIMIT 1"
}

test_the_upgrade_makes_no_version_and_the_next_change_does() {
	old_skill
	echo later >>"$SKILL/run.log"
	start_watcher
	run 0 gc
	expect "$(changes)" found
	expect "$(skilltrail show demo run.log)" old
	echo new >>~/outside.sh
	expect "$(changes) $(latest_files)" 'found modified ["link"]'
	expect_stored_path node_modules/kit/run.js
	run 0 diff demo
	expect_not_in "$OUT" "$SECRET"
	run 0 verify
}

expect_stored_path() {
	skilltrail show demo "$1" | cmp - "$SKILL/$1"
}

test_a_change_between_the_upgrade_and_the_first_look_is_a_version() {
	old_skill
	expect "$(changes)" found
	# The clock of files lags by a tick.
	sleep 0.05
	echo new >>"$SKILL/node_modules/kit/run.js"
	chmod 755 "$SKILL/mine"
	run 0 sync
	expect "$(changes) $(latest_files)" 'found modified ["node_modules/kit/run.js","mine/"]'
}

test_an_old_version_replaces_neither_a_log_nor_a_credential() {
	old_skill
	run 0 sync
	echo later >>"$SKILL/run.log"
	echo PASSWORD=new >"$SKILL/.env"
	echo mistake >>"$FILE"
	run 0 restore demo@1 --yes
	expect "$(cat "$SKILL"/{.env,run.log,node_modules/kit/run.js})" $'PASSWORD=new\nold\nlater\nold'
	expect "$(grep -c mistake "$FILE" || :) $(writer demo | cut -d ' ' -f 1)" '0 skilltrail'
	rm -r "$SKILL"
	run 0 restore demo@1 --yes
	expect "$(stat -c %a "$SKILL/mine") $(tail -n 1 "$SKILL/run.log")" '700 later'
}

test_doctor_names_a_stored_credential_with_the_command_that_erases_it() {
	local fix
	# No test may reach a real systemd.
	install -D /bin/false "$TMPDIR/bin/systemctl"
	PATH=$TMPDIR/bin:$PATH
	old_skill
	run 1 doctor --json
	fix=$(jq -er '.checks[] | select(.name == "credentials").fix' <<<"$OUT")
	expect "$fix" "skilltrail forget '$SKILL' '.env' --yes"
	eval "$fix"
	run 2 show demo .env
	OUT=$(skilltrail doctor --json) || :
	expect "$(jq -r '.checks[] | select(.name == "credentials").state' <<<"$OUT")" ok
	run 0 sync
	expect "$(changes)" found
	rm "$SKILL/.env"
	run 0 restore demo@1 --yes
	expect_in "$OUT" "'.env' is missing"
	run 0 verify
}

test_runtime_data_of_format_1_is_not_shown_as_deleted() {
	make_skill "$SKILL"
	echo old | tee "$SKILL/gone" >"$SKILL/run.log"
	sqlite3 "$SKILL/state" 'CREATE TABLE t (a)'
	record_as_format_1 SKILL.md gone run.log state
	run 0 sync
	expect "$(changes)" found
	rm "$SKILL/gone"
	run 0 sync
	run 0 diff demo
	expect "$(grep ^diff <<<"$OUT")" 'diff --git a/gone b/gone'
	run 0 diff demo@2 demo@1
	expect "$(grep ^diff <<<"$OUT")" 'diff --git a/gone b/gone'
}
