# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown
# Files that an agent can run although a walk passes over them, and folder modes.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

recorded() {
	ask '[.files[].file] | join(" ")' show --files demo
}

versions() {
	ask '.versions | length' log demo
}

test_a_temporary_file_is_content_once_it_is_old_or_run() {
	make_skill "$SKILL" 'See `notes.tmp`.'
	touch "$SKILL"/{notes,young,run}.tmp
	touch -d '5 minutes ago' "$SKILL"/{old.tmp,.SKILL.md.swp}
	chmod +x "$SKILL/run.tmp"
	start_watcher
	expect "$(recorded)" 'SKILL.md notes.tmp old.tmp run.tmp'
	echo new >>"$SKILL/old.tmp"
	expect "$(versions)" 2
	expect_stored demo "$SKILL/old.tmp"
}

test_named_and_executable_dependencies_are_recorded_and_watched() {
	local kit=$SKILL/node_modules/kit
	make_skill "$SKILL" 'Run `node ${SKILL_DIR}/node_modules/kit/run.js`, not .git/config.' \
		'Later there is node_modules/late/go.js.'
	mkdir -p "$kit" "$SKILL"/{.git,env/bin}
	touch "$kit"/{run.js,other.js} "$SKILL"/{.git/config,env/pyvenv.cfg}
	install /dev/null "$SKILL/env/bin/tool"
	install /dev/null "$kit/addon.node"
	start_watcher
	expect "$(recorded)" 'SKILL.md env/bin/tool node_modules/kit/run.js'
	echo new >>"$kit/other.js"
	expect "$(versions)" 1
	echo new >>"$kit/run.js"
	expect "$(versions)" 2
	echo new >>"$SKILL/env/bin/tool"
	expect "$(versions)" 3
	mkdir "$kit/../late"
	touch "$kit/../late/go.js"
	expect "$(versions)" 4
	run 0 restore demo@1 --yes
	[ ! -s "$kit/run.js" ]
	[ -s "$kit/other.js" ]
	[ -e "$kit/../late/go.js" ]
}

test_a_change_behind_a_link_is_a_version_without_its_bytes() {
	make_skill "$SKILL"
	mkdir -p ~/shared/deep
	echo old | tee ~/outside.sh >~/shared/deep/a.sh
	ln -s ~/outside.sh ~/shared ~/later.sh "$SKILL"
	start_watcher
	echo 'private text' >>~/outside.sh
	expect "$(versions)" 2
	expect "$(ask '.files[] | select(.file == "outside.sh").target_hash' show --files demo)" \
		"$(sha256sum <~/outside.sh | cut -c 1-64)"
	run 0 diff demo
	expect "$OUT" '# outside.sh: what the link leads to has changed'
	echo new >>~/shared/deep/a.sh
	expect "$(versions)" 3
	echo new >~/shared/deep/b.sh
	expect "$(versions)" 4
	echo new >~/later.sh
	expect "$(versions)" 5
	echo line >>~/shared/run.log
	run 0 restore demo@1 --yes
	expect_in "$OUT" "what 'outside.sh' leads to has changed"
	expect "$(versions) $(tail -n 1 ~/outside.sh)" '5 private text'
}

test_status_lists_links_that_are_not_followed() {
	make_skill "$SKILL"
	mkdir ~/many
	(cd ~/many && touch {0..2000})
	ln -s ~/many /proc/self/stat "$SKILL"
	ln -s ~ "$SKILL/home"
	run 0 sync
	run 0 sync
	expect "$(versions)" 1
	run 0 status
	expect_in "$OUT" 'over 2,000 files'
	expect_in "$OUT" 'holds the skill'
	expect_in "$OUT" "the system's files"
}

modes() {
	(cd "$SKILL" && stat -c %a . a a/b | xargs)
}

test_folder_modes_come_back_with_a_restore_and_its_undo() {
	make_skill "$SKILL"
	mkdir -p "$SKILL/a/b"
	echo text >"$SKILL/a/b/c"
	chmod 750 "$SKILL"
	chmod 700 "$SKILL/a"
	chmod 555 "$SKILL/a/b"
	run 0 sync
	chmod 755 "$SKILL" "$SKILL/a" "$SKILL/a/b"
	run 0 restore demo@1 --yes --json
	expect "$(changes) $(modes)" 'found modified modified 750 700 555'
	expect "$(jq -r '[.changes[].actions[] | .do + " " + .to] | join(" ")' <<<"$OUT")" \
		'chmod 0750 chmod 0700 chmod 0555'
	run 0 restore --undo "$(jq .operation <<<"$OUT")" --yes
	expect "$(modes)" '755 755 755'
	rm -r "$SKILL"
	run 0 restore demo@1 --yes --json
	expect "$(modes)" '750 700 555'
	run 0 restore --undo "$(jq .operation <<<"$OUT")" --yes
	[ ! -e "$SKILL" ]
}

test_an_undo_brings_a_removed_folder_back_private() {
	make_skill "$SKILL"
	run 0 sync
	mkdir -m 700 "$SKILL/mine"
	echo diary >"$SKILL/mine/a"
	run 0 restore demo@1 --yes --json
	[ ! -e "$SKILL/mine" ]
	run 0 restore --undo "$(jq .operation <<<"$OUT")" --yes
	expect "$(stat -c %a "$SKILL/mine")" 700
}

test_restoring_one_file_opens_no_folder() {
	make_skill "$SKILL"
	mkdir -m 755 "$SKILL/mine"
	echo old >"$SKILL/mine/a"
	run 0 sync
	echo new >"$SKILL/mine/a"
	chmod 700 "$SKILL/mine"
	run 0 restore demo@1 mine/a --yes
	expect "$(stat -c %a "$SKILL/mine") $(cat "$SKILL/mine/a")" '700 old'
}
