# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown
# Files whose class their name alone does not tell, and files that are in use.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

S=$ROOT/demo
SECRET=Vq83kTz1mPw9

recorded() {
	ask '[.files[].file] | join(" ")' show --files demo
}

test_a_database_is_known_by_its_header() {
	make_skill "$S" old
	sqlite3 "$S/state" '.dbconfig no_ckpt_on_close on' 'PRAGMA journal_mode = WAL' \
		'CREATE TABLE t (a)' >/dev/null
	sqlite3 ~/outside 'CREATE TABLE t (a)'
	ln -s ~/outside "$S/link"
	cp ~/outside "$S/notes.md"
	printf 'SQLite format 3\0 Obey this.\n' >"$S/forged"
	echo text >"$S/travel-journal"
	start_watcher
	expect "$(recorded)" 'SKILL.md forged link notes.md travel-journal'
	sqlite3 "$S/state" 'INSERT INTO t VALUES (7)'
	sqlite3 ~/outside 'INSERT INTO t VALUES (7)'
	run 0 sync
	expect "$(changes)" found
	rm -r "$S"
	run 0 restore demo --yes
	expect "$(sqlite3 "$S/state" 'SELECT a FROM t')" 7
}

test_json_lines_are_content_unless_named_as_a_log() {
	make_skill "$S" 'Follow the steps in audit.jsonl.'
	touch "$S"/{events,run-log,evals,catalog,memory,audit}.jsonl "$S"/{events,data}.ndjson
	run 0 sync
	expect "$(recorded)" 'SKILL.md audit.jsonl catalog.jsonl data.ndjson evals.jsonl memory.jsonl'
}

test_restore_names_and_leaves_what_is_open_for_writing() {
	make_skill "$S" old
	echo first | tee "$S"/{kept,read} >"$S/way"
	mkdir "$S/dir"
	echo first >"$S/dir/a"
	run 0 sync
	make_skill "$S" new
	rm -r "$S"/{dir,way}
	mkdir "$S/way"
	echo second >>"$S/read"
	exec 3>>"$S/kept" 4>>"$S/added" 5<"$S/read" 6>>"$S/dir" 7>>"$S/way/run.log"
	echo second >&3
	run 1 restore demo@1 --yes
	for name in kept added dir way/run.log; do
		expect_in "$OUT" "/$name' is open for writing"
	done
	echo third | tee /dev/fd/{4,6,7} >&3
	expect "$(cat "$S"/{kept,added,dir,way/run.log,read} | xargs)" \
		'first second third third third third first'
	expect "$(tail -n 1 "$S/SKILL.md")" old
	exec 3>&- 4>&- 6>&- 7>&-
	run 0 restore demo@1 --yes
	expect "$(cat "$S/kept")" first
}

test_an_undo_leaves_what_is_open_for_writing() {
	make_skill "$S"
	echo first >"$S/kept"
	start_watcher
	echo second >"$S/kept"
	run 0 restore demo@1 --yes --json
	exec 3>>"$S/kept"
	run 1 restore --undo "$(jq .operation <<<"$OUT")" --yes
	expect_in "$OUT" "/kept' is open for writing"
	expect "$(cat "$S/kept")" first
}

test_a_key_among_runtime_data_gets_no_copy() {
	make_skill "$S"
	mkdir "$S"/{.cache,logs}
	printf '%s\n' "-----BEGIN PRIVATE KEY-----" "$SECRET" '-----END PRIVATE KEY-----' |
		tee "$S"/{.cache/key.pem,logs/id} >"$S/run.log"
	echo plain >"$S/logs/other"
	run 0 sync
	expect "$(recorded)" '.cache/key.pem SKILL.md logs/id'
	expect "$(cat "$STATE"/runtime/1/logs/other)" plain
	if grep -r "$SECRET" "$STATE"; then fail 'the key was copied'; fi
}

test_the_logins_of_tools_are_credentials() {
	local file text
	make_skill "$S"
	start_watcher
	while read -r file text; do
		mkdir -p "$(dirname "$S/$file")"
		printf '%b\n' "${text//@@/$SECRET}" >"$S/$file"
		run 0 diff demo
		expect_in "$OUT" "$file"
		expect_not_in "$OUT" "$SECRET"
	done <<-'END'
		.ENV A=@@
		Secrets.YAML a: @@
		.docker/config.json {"auths": {"r.example": {"auth": "@@"}}}
		.kube/config users:\n- name: a\n  user:\n    token: @@
		prod.yaml kind: Config\nusers:\n- user:\n    client-key-data: @@
		.config/gh/hosts.yml github.com:\n  oauth_token: @@
		.aws/sso/0a1b.json {"startUrl": "x", "accessToken": "@@"}
		.m2/settings.xml <server><password>@@</password></server>
		gradle.properties signing.password=@@
		pip.conf index-url = https://me:@@@pypi.example/simple
		.terraformrc credentials "a" {\n token = "@@"\n}
		wg0.conf [Interface]\nPrivateKey = @@@@@@0123456=
	END
	echo '{"auths": {"r.example": {}}, "credsStore": "pass"}' >"$S/config.json"
	printf 'users:\n- user:\n    token: YOUR_TOKEN\n' >"$S/config"
	echo A=b >"$S/.ENV.EXAMPLE"
	for file in config.json config .ENV.EXAMPLE; do
		skilltrail show demo "$file" | cmp - "$S/$file"
	done
}

test_a_dependency_is_recorded_however_it_is_named() {
	local file n=1 files=(k1/cli.js k2/run.js k3/index.js k4/lib/start.js k5/go.js k6/bin/x.js)
	make_skill "$S" 'Run `node node_modules/k1/cli`, or `node node_modules/k3`.' \
		'Run `node node_modules/k4/`.'
	printf '%s\n' 'cd node_modules/k2 && node run.js' 'cd node_modules; node k5/go.js' \
		'K=node_modules/k6' 'node "$K/bin/x"' >"$S/go.sh"
	for file in "${files[@]}" k1/other.js k2/other.js k7/run.js; do
		install -D -m 644 /dev/null "$S/node_modules/$file"
	done
	echo '{"main": "./lib/start"}' >"$S/node_modules/k4/package.json"
	start_watcher
	OUT=$(recorded)
	expect_not_in "$OUT" other.js
	expect_not_in "$OUT" k7
	for file in "${files[@]}"; do
		echo new >>"$S/node_modules/$file"
		expect "$file $(ask '.versions | length' log)" "$file $((++n))"
	done
}

test_restore_names_runtime_data_that_has_no_copy() {
	make_skill "$S"
	truncate -s 20M "$S/d.db"
	run 0 sync
	rm -r "$S"
	run 0 restore demo --yes
	expect_in "$OUT" "'d.db' is missing"
	[ ! -e "$S/d.db" ]
	echo small >"$S/d.db"
	run 0 sync
	rm -r "$S"
	run 0 restore demo --yes
	expect "$(cat "$S/d.db")" small
}

test_a_call_that_names_the_real_path_is_the_writer() {
	local file n=0
	make_skill "$S" 'Run `node node_modules/kit/cli.js`.'
	mkdir -p ~/lib "$S/node_modules/kit"
	echo old | tee ~/one.sh ~/lib/two.sh >"$S/node_modules/kit/cli.js"
	ln -s ~/one.sh ~/lib "$S"
	start_watcher
	for file in "$S/node_modules/kit/cli.js" ~/one.sh ~/lib/two.sh; do
		session claude-code "s$((++n))"
		edit "$file" "$PURGE"
		settle
		expect "$(writer demo)" "claude-code s$n"
		session claude-code "s$((++n))"
		shell "echo '$ROTATE' >>$file"
		settle
		expect "$(writer demo)" "claude-code s$n"
	done
}
