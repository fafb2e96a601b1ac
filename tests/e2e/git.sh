# shellcheck shell=bash
# Versions and lines name their commits, and no repository can do us harm.
# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

UP=$TMPDIR/up KIT=$ROOT/kit
export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.test

# usage: commit AUTHOR [REPOSITORY]
commit() {
	git -C "${2:-$UP}" add -A
	git -C "${2:-$UP}" commit -qm Change --author "$1 <${1,,}@example.test>"
}

# Ann writes two skills, Bob adds line 6 to one, and Cy changes no skill.
upstream() {
	git init -qb main "$UP"
	make_skill "$UP/demo" "$PURGE" && make_skill "$UP/other" "$TAG" && commit Ann
	echo "$ROTATE" >>"$UP/demo/SKILL.md" && commit Bob
	echo Notes >"$UP/README" && commit Cy
}

# Prints the author of each of a skill's versions, oldest first, or "-".
version_authors() {
	ask '[.versions[] | .git.author // "-" | split(" ")[0]] | reverse | join(" ")' log "$1"
}

# The same for its lines from the fifth on. "?" marks a commit that is not exact.
line_authors() {
	ask '[.lines[4:][].git | if . then (.author // "" | split(" ")[0] // "") +
		(if .exact then "" else "?" end) else "-" end] | join(" ")' blame "$@"
}

test_versions_and_lines_name_their_commits() {
	upstream
	git clone -q "$UP" "$KIT"
	echo Untracked >"$KIT/demo/notes.md"
	run 0 sync
	expect "$(ask '.versions[0].git | "\(.repository) \(.commit) \(.author) \(.exact)"' log demo)" \
		"$UP $(git -C "$UP" rev-parse HEAD~) Bob <bob@example.test> true"
	expect "$(line_authors demo), $(line_authors demo notes.md)" 'Ann Bob, '

	# One pull brings two commits to one skill, and removes the other.
	echo "$VACUUM" >>"$UP/demo/SKILL.md" && commit Di
	echo "$LABEL" >>"$UP/demo/SKILL.md" && commit Ed
	rm -r "$UP/other" && commit Flo
	git -C "$KIT" pull -q && run 0 sync
	expect "$(version_authors other)" 'Ann Flo'
	run 0 log demo
	expect_in "$OUT" "commit $(git -C "$UP" rev-parse --short=7 HEAD~) Ed"
	run 0 blame demo
	expect_in "$OUT" "$(git -C "$UP" rev-parse --short=7 HEAD~2) Di"

	# By hand: a new mode, a new line, and the content of an older commit.
	chmod +x "$KIT/demo/SKILL.md" && run 0 sync
	sed -i "5a $TAG" "$KIT/demo/SKILL.md" && run 0 sync
	expect "$(line_authors demo)" 'Ann - Bob Di Ed'
	git -C "$KIT" show ORIG_HEAD:demo/SKILL.md >"$KIT/demo/SKILL.md" && run 0 sync
	expect "$(version_authors demo)" 'Bob Ed - - -'

	rm -rf "$KIT/.git"
	expect "$(line_authors demo@2)" 'Bob? Bob? Ed? Ed?'
	run 0 verify
}

test_lines_are_followed_through_merges_renames_and_crlf() {
	upstream
	git -C "$UP" checkout -qb side && sed -i "4a $VACUUM" "$UP/demo/SKILL.md" && commit Di
	git -C "$UP" checkout -q main && echo "$LABEL" >>"$UP/demo/SKILL.md" && commit Ed
	git -C "$UP" merge -q --no-edit side
	git -C "$UP" mv demo renamed && commit Flo
	git clone -qc core.autocrlf=true "$UP" "$KIT"
	echo 'A local edit.' >>"$KIT/other/SKILL.md"
	run 0 sync
	expect "$(version_authors renamed), $(line_authors renamed)" 'Flo, Di Ann Bob Ed'
	expect "$(version_authors other), $(line_authors other)" '-, Ann -'
}

test_files_that_are_ahead_of_head_have_their_commit() {
	upstream
	git clone -q "$UP" "$KIT" && run 0 sync
	echo "$VACUUM" >>"$UP/demo/SKILL.md" && commit Di
	# A pull, caught before it has moved HEAD.
	git -C "$KIT" fetch -q && git -C "$KIT" read-tree -mu HEAD origin/main
	run 0 sync
	expect "$(version_authors demo), $(line_authors demo)" 'Bob Di, Ann Bob Di'
}

test_a_submodule_that_is_a_skill_names_its_own_repository() {
	git init -q "$UP" && make_skill "$UP" "$PURGE" && commit Ann
	git init -q "$KIT"
	git -C "$KIT" -c protocol.file.allow=always submodule -q add "$UP" inner
	commit Bob "$KIT" && run 0 sync
	expect "$(version_authors inner) $(line_authors inner)" 'Ann Ann'
	expect "$(ask '.versions[0].git.repository' log inner)" "$UP"
}

test_a_repository_that_cannot_be_read_costs_only_git_facts() {
	local object
	upstream
	git -C "$UP" config uploadpack.allowFilter true
	git clone -q --depth 1 "file://$UP" "$ROOT/shallow"
	git clone -q --filter=blob:none "file://$UP" "$ROOT/partial"
	git clone -q "$UP" "$ROOT/sound"
	git clone -q --no-hardlinks "$UP" "$ROOT/damaged"
	object=$(git -C "$UP" rev-parse HEAD~2)
	rm -f "$ROOT/damaged/.git/objects/${object:0:2}/${object:2}"
	make_skill "$ROOT/newer" && git init -q --object-format=sha256 "$ROOT/newer"
	make_skill "$ROOT/stuck" && git init -q "$ROOT/stuck"
	mkfifo fifo && git -C "$ROOT/stuck" config include.path ~/fifo
	run 0 sync

	expect "$(ask '.skills, .gaps, (.unreadable_repositories[] | "\(.path | sub(".*/"; "")) \(.reason |
		match("damaged|sha256|partial|shallow|timed out").string)")' status | paste -sd ,)" \
		'10,0,damaged damaged,newer sha256,partial partial,shallow shallow,stuck timed out'
	rm -r "$ROOT/stuck"
	run 0 status
	expect_in "$OUT" 'only git facts are lost'
	expect "$(ask '.lines[4].git | "\(.commit) \(.author) \(.exact)"' blame "$ROOT/shallow/demo")" \
		"$(git -C "$UP" rev-parse HEAD) null false"
	expect "$(line_authors "$ROOT/partial/demo"), $(line_authors "$ROOT/damaged/demo")" '? ?, ? ?'
}

test_nothing_that_a_repository_names_runs_and_nothing_is_written() {
	local key before trap=$TMPDIR/trap
	need_strace
	upstream
	git -C "$UP" config uploadpack.allowFilter true
	git clone -q --filter=blob:none "file://$UP" "$KIT"
	printf '#!/bin/sh\ntouch ~/sprung\n' >"$trap" && chmod +x "$trap"
	mkdir "$TMPDIR/hooks" && ln "$trap" "$TMPDIR/hooks/reference-transaction"
	echo '* filter=x diff=x' | tee "$KIT/.gitattributes" >"$KIT/.git/info/attributes"
	for key in core.{fsmonitor,sshCommand,pager,alternateRefsCommand} credential.helper \
		filter.x.{clean,smudge,process} diff.x.{textconv,command} remote.origin.uploadpack; do
		git -C "$KIT" config "$key" "$trap"
	done
	git -C "$KIT" config core.hooksPath "$TMPDIR/hooks"
	git -C "$KIT" config remote.origin.url https://me:hunter2@git.example/kit.git
	# A reflog that is missing must not be made.
	rm -r "$KIT/.git/logs" && echo Edit >>"$KIT/other/SKILL.md"
	before=$(find "$KIT" -printf '%p %C@\n')

	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -fo trace -e trace=execve,socket \
		sh -c 'skilltrail sync && skilltrail blame demo && skilltrail status' >out
	expect_in "$(cat trace)" '["skilltrail-git"]'
	expect "$(search -E "$trap|AF_INET|/git\"" trace)" ''
	expect "$(find "$KIT" -printf '%p %C@\n')" "$before"
	[ ! -e sprung ]
	expect_in "$(cat out)" https://git.example/kit.git
	expect "$(search -rl hunter2 out "$STATE")" ''
}

test_strict_privacy_names_no_remote() {
	configure 'privacy: strict'
	upstream
	git clone -q "$UP" "$KIT" && git -C "$KIT" remote set-url origin https://git.example/kit
	run 0 sync
	expect "$(ask '.versions[0].git.repository' log demo)" "$KIT"
	expect "$(ask '.lines[0].git.repository' blame demo)" "$KIT"
}

test_a_watcher_names_commits_and_never_loads_the_library() {
	upstream
	git clone -q "$UP" "$KIT"
	start_watcher
	echo "$VACUUM" >>"$UP/demo/SKILL.md" && commit Di
	git -C "$KIT" pull -q && settle
	expect "$(ask '.versions[0].git.commit' log demo)" "$(git -C "$UP" rev-parse HEAD)"
	expect "$(search libgit2 "/proc/$WATCHER/maps")" ''
}
