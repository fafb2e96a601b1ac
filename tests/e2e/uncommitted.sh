# shellcheck shell=bash
# A preview warns of the repositories and uncommitted work that a move takes.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

git() {
	command git -c user.name=Test -c user.email=test@example.com \
		-c init.defaultBranch=main "$@" >/dev/null
}

# usage: committed DIR [OPTION...]
committed() {
	git init "${@:2}" "$1" && git -C "$1" add . && git -C "$1" commit -m One
}

# usage: expect_warnings KINDS [ARGUMENT...]
# By default the command revokes demo.
expect_warnings() {
	local want=$1
	shift
	[ $# -gt 0 ] || set -- revoke demo
	run 0 "$@" --json
	expect "$(jq -r '"\(.changes | length): \([.changes[].warnings[].kind] | join(" "))"' <<<"$OUT")" "1: $want"
}

# usage: work_in_a_repository [OPTION...]
work_in_a_repository() {
	rm -rf ~/.agents
	make_skill "$ROOT/before/inner" 'Another.'
	make_skill "$SKILL" 'Tag it.'
	echo one >"$SKILL/notes"
	ln -s notes "$SKILL/link"
	committed ~/.agents "$@"
	expect_warnings ''
	touch -h -d yesterday "$SKILL"/*
	echo 'Not in the skill.' >"$ROOT/before/inner/new"
	git -C ~/.agents add skills/before
	expect_warnings ''
	echo two >"$SKILL/notes"
	echo draft >"$SKILL/draft"
	expect_warnings uncommitted
	expect "$(jq -c '.changes[0].warnings[0] | [.modified.files, .untracked.files]' <<<"$OUT")" \
		'[["notes"],["draft"]]'
	run 0 revoke demo
	expect_in "$OUT" "uncommitted work from the git repository at '$HOME/.agents': 1 modified file (notes)"
	git -C ~/.agents add .
	expect_warnings staged
	git -C ~/.agents commit -m Two
	expect_warnings ''
}

test_modified_untracked_and_staged_files_are_told_from_committed_ones() {
	work_in_a_repository
	work_in_a_repository --object-format=sha256
}

test_a_repository_is_named_wherever_it_lies_in_the_skill() {
	make_skill ~/upstream 'Tag it.'
	committed ~/upstream
	git clone -q ~/upstream "$SKILL"
	expect_warnings repository
	run 0 revoke demo
	expect_in "$OUT" "the whole git repository at '$SKILL'"
	rm -rf "$SKILL/.git"
	expect_warnings ''
	mkdir -p "$SKILL/node_modules/tool" && touch "$SKILL/node_modules/tool/file"
	committed "$SKILL/node_modules/tool"
	git init --bare "$SKILL/mirror"
	expect_warnings 'repository repository'
}

test_a_linked_worktree_is_named() {
	mkdir ~/main && echo 'Tag it.' >~/main/notes
	committed ~/main
	git -C ~/main worktree add -q "$SKILL/tool"
	make_skill "$SKILL" 'Ship it.'
	expect_warnings worktree
	echo 'More.' >>"$SKILL/tool/notes"
	expect_warnings 'worktree uncommitted'
	rm -rf ~/main
	expect_warnings 'worktree unreadable'
}

test_a_damaged_index_is_reported() {
	make_skill "$SKILL" 'Tag it.'
	committed ~/.agents
	truncate -s 40 ~/.agents/.git/index
	expect_warnings unreadable
}

test_nothing_that_the_repository_names_is_run() {
	make_skill "$SKILL" 'Tag it.'
	echo '* filter=mine' >"$SKILL/.gitattributes"
	committed "$SKILL"
	git -C "$SKILL" config core.fsmonitor "touch $HOME/ran"
	git -C "$SKILL" config filter.mine.clean "touch $HOME/ran"
	echo 'More.' >>"$FILE"
	expect_warnings uncommitted
	[ ! -e ~/ran ]
}

test_other_commands_that_move_a_folder_warn_too() {
	make_skill "$SKILL" 'Tag it.'
	committed "$SKILL"
	run 0 sync
	mkdir "$ROOT/archive" && mv "$SKILL" "$ROOT/archive"
	run 0 sync
	expect_warnings repository restore demo
}
