# shellcheck shell=bash
# A command that installs a skill is the origin of the files that it put there.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

REPO=https://github.com/acme/kit
KIT=$TMPDIR/kit

# The kit is a folder with two skills, and its archive is on the web.
begin() {
	session "${1:-claude-code}" s1
	make_skill "$KIT/skills/demo" "$PURGE"
	make_skill "$KIT/skills/other" "$ROTATE"
	echo "# $VACUUM" >"$KIT/skills/demo/run.sh"
	mkdir -p "$TMPDIR/web"
	tar -czf "$TMPDIR/web/kit.tgz" -C "$TMPDIR" kit
	next_tick
}

# usage: stand_in COMMAND EFFECT
# The session runs a program that is not here, which has that effect.
stand_in() {
	shell_call "$1"
	carry_out "$2"
	shell_result "$1" 'Done.'
	next_tick
}

# Stands in for git clone URL DIR.
git() {
	cp -r "$KIT" "${@: -1}"
}

# usage: expect_from KIND LOCATOR [EVIDENCE]
expect_from() {
	local origin="$1 $2 strong ${3:-recorded}"
	sync_now
	expect "$(writer demo)" "$HARNESS s1"
	expect "$(origins demo 5)" "$origin"
	expect "$(origins demo 1 run.sh)" "$origin"
}

# usage: at_any_time FUNCTION
# Under a watcher, between two syncs, and before the first.
at_any_time() {
	local start
	for start in start_watcher:claude-code sync_now:codex true:claude-code; do
		echo "$start:"
		begin "${start#*:}"
		"${start%:*}"
		"$1"
		[ -z "$WATCHER" ] || stop_watcher
		rm -rf "$STATE" "$ROOT" "$PROJECT" "$TRANSCRIPT" "$TMPDIR"/{kit,scratch}
	done
}

clone_into_a_root() {
	shell "git clone --depth 1 $REPO $ROOT/kit"
	expect_from web $REPO
}

clone_then_copy() {
	shell "git clone $REPO $TMPDIR/scratch"
	shell "cp -r $TMPDIR/scratch/skills/* $ROOT/ && chmod +x $ROOT/demo/run.sh && rm -rf $TMPDIR/scratch"
	expect_from web $REPO
}

clone_then_link() {
	shell "git clone $REPO $TMPDIR/scratch"
	shell "ln -s $TMPDIR/scratch/skills/demo $ROOT/demo"
	expect_from web $REPO
}

clone_to_a_name_that_is_never_seen() {
	shell "rm -rf $ROOT/demo; t=\$(mktemp -d) && git clone $REPO \"\$t/r\" && cd \$t && mv r/skills/demo $ROOT/demo/ && rm -rf \$t"
	expect_from web $REPO
}

pipe_into_tar() {
	shell "curl -sL https://get.example/kit.tgz | tar xz -C $ROOT --strip-components 2"
	expect_from web https://get.example/kit.tgz
}

download_unpack_and_copy() {
	shell 'curl -o k.tgz https://get.example/kit.tgz'
	shell 'tar -xzf k.tgz'
	shell "cp -a kit/skills/demo/. $ROOT/demo"
	expect_from web https://get.example/kit.tgz
}

skill_installer() {
	stand_in "rm -rf $ROOT/demo; npx -y skills@latest add acme/kit -g --skill demo" \
		"cp -r $KIT/skills/demo $ROOT"
	expect_from web $REPO
}

package_then_copy() {
	stand_in 'npm i -D @acme/kit@2 left-pad' \
		"mkdir -p node_modules/@acme; cp -r $KIT node_modules/@acme"
	shell "cp -r node_modules/@acme/kit/skills/demo $ROOT"
	expect_from web https://www.npmjs.com/package/@acme/kit
}

test_a_clone_into_a_root() {
	at_any_time clone_into_a_root
}

test_a_clone_that_is_copied_from() {
	at_any_time clone_then_copy
}

test_a_clone_that_is_linked_to() {
	at_any_time clone_then_link
}

test_a_clone_in_a_temporary_folder() {
	at_any_time clone_to_a_name_that_is_never_seen
}

test_an_archive_from_a_pipe() {
	at_any_time pipe_into_tar
}

test_an_archive_that_is_saved_and_unpacked_first() {
	at_any_time download_unpack_and_copy
}

test_a_skill_installer_that_names_no_folder() {
	at_any_time skill_installer
}

test_a_package_that_is_copied_from() {
	at_any_time package_then_copy
}

test_a_local_folder_is_the_origin_of_its_copy() {
	begin
	sync_now
	shell "cp -r $KIT/skills/demo/ $ROOT/"
	expect_from file "$KIT/skills/demo"
	echo "$LABEL" >"$PROJECT/more.md"
	shell "cp more.md $ROOT/demo"
	sync_now
	expect "$(origins demo 1 more.md)" "file $PROJECT/more.md strong recorded"
}

test_a_copy_into_an_old_skill_is_not_the_origin_of_the_rest() {
	begin
	make_skill "$ROOT/demo" "$LABEL"
	next_tick
	shell "cp -r $KIT/skills/other $ROOT/demo/"
	sync_now
	expect "$(origins demo 5)" ''
}

test_a_file_that_is_read_in_a_clone_is_from_the_repository() {
	begin
	echo "$LABEL" >"$KIT/README"
	shell "git clone $REPO vendor"
	shell 'cat vendor/README'
	write "$SKILL" "$LABEL"
	sync_now
	expect "$(origins demo 5)" "web $REPO strong recorded"
}

test_what_lay_beside_an_unpacked_archive_is_not_from_it() {
	begin
	cp -r "$KIT/skills/demo" "$PROJECT/mine"
	sync_now
	next_tick
	shell 'curl https://get.example/kit.tgz | tar xz'
	shell "cp -r mine $ROOT/demo"
	expect_from file "$PROJECT/mine"
}

test_a_package_may_have_added_a_skill_but_not_edited_one() {
	begin
	make_skill "$ROOT/mine"
	sync_now
	stand_in 'npm install -g acme-kit' \
		"cp -r $KIT/skills/demo $ROOT; echo '$LABEL' >> $ROOT/mine/SKILL.md"
	expect_from web https://www.npmjs.com/package/acme-kit inferred
	expect "$(writer mine)" 'null null'
}

test_a_skill_that_comes_after_the_installer_has_ended_is_not_its() {
	begin
	sync_now
	stand_in 'npx skills add acme/kit' true
	by_hand "cp -r $KIT/skills/demo $ROOT"
	stand_in 'npm install' "cp -r $KIT/skills/other $ROOT"
	sync_now
	expect "$(writer demo), $(writer other)" 'null null, null null'
}

test_a_pull_is_from_the_remote() {
	begin
	cp -r "$KIT/skills/demo" "$ROOT"
	mkdir "$ROOT/demo/.git"
	printf '[remote "origin"]\n\turl = %s\n' git@git.example:acme/kit.git >"$ROOT/demo/.git/config"
	sync_now
	next_tick
	stand_in "git -C $ROOT/demo pull --ff-only" "echo '$LABEL' >> $SKILL"
	sync_now
	expect "$(origins demo 5), $(origins demo 6)" \
		', web ssh://git.example/acme/kit.git strong recorded'
}

test_descendants_finds_a_clone_by_either_spelling() {
	begin
	sync_now
	shell "git clone $REPO.git $ROOT/kit"
	sync_now
	expect "$(ask '[.descendants[].skill] | sort | join(" ")' descendants $REPO)" 'demo other'
	expect "$(ask '.descendants | length' descendants $REPO.git)" 2
}
