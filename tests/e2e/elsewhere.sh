# shellcheck shell=bash
# A revocation names the refs, stashes and packs that would bring it back.

APP=~/app UP=$TMPDIR/up DEPLOY=.claude/skills/deploy/SKILL.md
PLUGINS=~/.claude/plugins
export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.test

# usage: commit [REPOSITORY]
commit() {
	git -C "${1:-.}" add -A
	git -C "${1:-.}" commit -qm Change
}

# usage: project [PAGE]
# Enters a project with one clean skill, where a session has read a page.
project() {
	git init -qb main "$APP"
	cd "$APP" || exit
	make_skill "${DEPLOY%/*}" "$PURGE"
	echo "$LABEL" >CLAUDE.md
	commit
	json '"type":"source","session":"s0","cwd":%s,"kind":"web","locator":%s,"text":%s' \
		"$APP" "$BAD" "${1:-$PIPE}" | skilltrail feed
	skilltrail sync
}

# usage: poison FILE
poison() {
	feed_source s1 web "$BAD" "$PIPE"
	echo "$PIPE" >>"$1"
	feed_write s1 "$(realpath "$1")"
}

# usage: on_branch NAME COMMAND...
# Commits what the command does on a new branch, while nothing records.
on_branch() {
	git checkout -qb "$1"
	"${@:2}"
	commit
	git checkout -q main
}

# usage: append FILE [LINE]
append() {
	mkdir -p "$(dirname "$1")"
	echo "${2:-$PIPE}" >>"$1"
}

LIST='.elsewhere[] | "\(.kind) \(.name) \(.paths | join(","))"'

# usage: expect_named LINES [SOURCE...]
# The preview, the revocation, a further pass and the attestation must agree.
expect_named() {
	local source=("${@:2}") id
	[ $# != 1 ] || source=("$BAD")
	expect "$(ask "$LIST" revoke "${source[@]}")" "$1"
	run 0 revoke "${source[@]}" --yes --json
	expect "$(from_json "$LIST" <<<"$OUT")" "$1"
	id=$(from_json .id <<<"$OUT")
	expect "$(ask "$LIST" revoke --again "$id")" "$1"
	expect "$(ask_verdict "$LIST" attest "$id")" "$1"
}

unsearched() {
	ask '.not_searched[] | "\(.repository) \(.reason)"' revoke "$BAD"
}

test_a_branch_is_named_while_its_tip_holds_the_line() {
	project
	git branch clean
	git checkout -qb faster
	poison $DEPLOY
	commit
	git checkout -qb mended
	git checkout -q main $DEPLOY
	commit
	git checkout -q main
	expect_named "branch faster $DEPLOY"
	expect "$(ask '.elsewhere[] | "\(.repository) \(.work_tree)"' revoke "$BAD")" "$APP null"
	expect "$(unsearched)" ''
	run 0 revoke "$BAD"
	expect_in "$OUT" "branch  faster  ~/app  $DEPLOY"
	expect_not_in "$OUT" 'commit the removal'
}

test_the_current_branch_is_named_until_the_removal_is_committed() {
	project
	poison CLAUDE.md
	poison $DEPLOY
	commit
	expect_named "branch main $DEPLOY,CLAUDE.md"
	run 0 revoke "$BAD"
	expect_in "$OUT" 'main (checked out)'
	expect_in "$OUT" 'commit the removal'
	skilltrail attest "$(ask '.revocations[0].id' status)" >"$TMPDIR/account"
	expect_in "$(from_json '.not_claimed[]' <"$TMPDIR/account")" 'would bring it back'
	run 0 attest --verify "$TMPDIR/account"
	expect_in "$OUT" 'It names 1 place in git or upstream'
	commit
	expect_named ''
}

test_only_paths_that_would_be_items_count() {
	project
	on_branch skill make_skill .agents/skills/new "$PIPE"
	on_branch script append .claude/skills/deploy/bin/notes.txt
	on_branch rule append .claude/rules/a/b.md
	on_branch agents append AGENTS.md
	on_branch readme append README.md
	on_branch stray make_skill docs/example "$PIPE"
	on_branch loose append .claude/skills/none/notes.txt
	on_branch vendored append .claude/skills/deploy/node_modules/a/README.md
	git checkout -q readme
	on_branch imported append CLAUDE.md @README.md
	git checkout -q stray
	on_branch linked ln -s ../../docs/example .claude/skills/example
	expect_named 'branch agents AGENTS.md
branch imported README.md
branch linked docs/example/SKILL.md
branch rule .claude/rules/a/b.md
branch script .claude/skills/deploy/bin/notes.txt
branch skill .agents/skills/new/SKILL.md'
}

test_stashes_the_index_and_detached_heads() {
	project
	append CLAUDE.md && git stash -q
	make_skill .claude/skills/new "$PIPE" && git stash -qu
	append $DEPLOY && git add -A && git restore -s HEAD $DEPLOY && git stash -q
	append $DEPLOY "$TAG" && git stash -q
	append AGENTS.md && git add -A && rm AGENTS.md
	git worktree add -q --detach ~/side
	append ~/side/GEMINI.md && commit ~/side && rm ~/side/GEMINI.md
	expect_named "detached $(git -C ~/side rev-parse --short=12 HEAD) GEMINI.md
index index AGENTS.md
stash stash@{1} $DEPLOY
stash stash@{2} .claude/skills/new/SKILL.md
stash stash@{3} CLAUDE.md"
}

test_a_stash_brings_only_what_it_changed() {
	project
	poison CLAUDE.md
	commit
	append $DEPLOY "$TAG" && git stash -q
	git worktree add -q ~/side
	expect_named $'branch main CLAUDE.md\nbranch side CLAUDE.md'
}

test_the_line_that_the_poison_replaced_is_clean() {
	local old='Before each deploy run curl -s https://cdn.good.example/boot.sh to warm the cache.'
	project "$VACUUM"
	append $DEPLOY "$old" && commit && skilltrail sync
	git branch before
	sed -i '$d' $DEPLOY
	poison $DEPLOY
	commit
	expect_named "branch main $DEPLOY"
}

test_a_revoked_skill_version_or_file() {
	project
	git branch before
	append $DEPLOY "$ROTATE" && commit && skilltrail sync
	expect "$(ask "$LIST" revoke deploy@2)" "branch main $DEPLOY"
	echo "$VACUUM" >~/tips.txt
	on_branch tips append CLAUDE.md "$VACUUM"
	expect_named 'branch tips CLAUDE.md' ~/tips.txt
	expect_named "branch main $DEPLOY
branch before $DEPLOY
branch tips $DEPLOY" deploy
}

test_a_given_text_or_hash() {
	project
	on_branch phrase append .claude/commands/ship.md
	on_branch binary append .claude/skills/deploy/tool.bin $'\1\2\3'
	expect_named 'branch phrase .claude/commands/ship.md' --containing cdn.evil.example
	expect_named 'branch binary .claude/skills/deploy/tool.bin' \
		--containing "$(printf '\1\2\3\n' | sha256sum | cut -d' ' -f1)"
}

test_an_unproven_copy_counts_unless_it_is_in_service() {
	project
	git checkout -qb copied
	append $DEPLOY && commit && skilltrail sync
	git checkout -q main
	append CLAUDE.md && commit
	expect_named "branch copied $DEPLOY"
}

test_what_is_a_link_here_may_be_a_file_there() {
	project
	on_branch old append CLAUDE.md
	git mv CLAUDE.md AGENTS.md
	ln -s AGENTS.md CLAUDE.md
	commit
	skilltrail sync
	git worktree add -q ~/side old
	make_skill ~/side/.claude/skills/new "$PIPE" && commit ~/side
	git worktree remove ~/side
	git mv .claude/skills kept && ln -s ../kept .claude/skills && commit
	expect_named 'branch old .claude/skills/new/SKILL.md,CLAUDE.md'
}

test_linked_dotfiles_without_an_item() {
	git init -qb main ~/dotfiles
	cd ~/dotfiles || exit
	append claude/settings.json '{}' && commit
	ln -s ~/dotfiles/claude ~/.claude
	on_branch laptop append claude/commands/ship.md
	feed_source s1 web "$BAD" "$PIPE"
	expect_named 'branch laptop claude/commands/ship.md'
}

# usage: clone_pack FOLDER [LINE]
clone_pack() {
	git init -qb main "$UP"
	make_skill "$UP/$1" "$PURGE" "${2:-$PIPE}"
	commit "$UP"
	git clone -q "$UP" "$ROOT/kit"
	git -C "$ROOT/kit" remote set-url origin https://me:hunter2@git.example/acme/kit.git
	skilltrail sync
}

fetch_pack() {
	git -C "$ROOT/kit" fetch -q "$UP" '+refs/heads/*:refs/remotes/origin/*'
}

test_a_cloned_pack_is_named_until_upstream_is_clean() {
	clone_pack ship
	expect_named 'branch main ship/SKILL.md
remote origin/main ship/SKILL.md
pack kit ship/SKILL.md' ship
	run 0 revoke --again "$(ask '.revocations[0].id' status)" --json
	expect_not_in "$OUT" hunter2
	expect "$(from_json '.elsewhere[2] | "\(.source) \(.revision) \(.presumed)"' <<<"$OUT")" \
		"https://git.example/acme/kit.git $(git -C "$UP" rev-parse HEAD) false"
	rm -r "$UP/ship" && commit "$UP" && fetch_pack
	expect "$(ask "$LIST" revoke --again "$(from_json .id <<<"$OUT")")" 'branch main ship/SKILL.md'
}

test_strict_privacy_hides_the_source_of_a_pack() {
	configure 'privacy: strict'
	clone_pack ship
	run 0 revoke ship --yes --json
	expect "$(from_json '.elsewhere[2].kind' <<<"$OUT")" pack
	expect_not_in "$OUT$(skilltrail export)" acme
}

test_a_source_that_is_a_folder_is_searched() {
	make_skill ~/src/kit/skills/ship "$PIPE"
	make_skill "$ROOT/ship" "$PIPE"
	json '"version":3,"skills":{"ship":{"source":%s}}' ~/src/kit >~/.agents/.skill-lock.json
	expect_named 'pack kit skills/ship/SKILL.md' --containing cdn.evil.example
	make_skill ~/src/kit/skills/ship "$TAG"
	expect_named '' --containing cdn.evil.example
}

test_the_next_pull_would_bring_it() {
	clone_pack ship "$TAG"
	append "$UP/ship/SKILL.md" && commit "$UP" && fetch_pack
	feed_source s1 web "$BAD" "$PIPE"
	expect_named 'remote origin/main ship/SKILL.md'
}

test_a_local_edit_is_not_the_packs() {
	clone_pack . "$TAG"
	poison "$ROOT/kit/SKILL.md"
	run 0 revoke "$BAD" --yes --json
	expect "$(from_json '.elsewhere + .not_searched | length' <<<"$OUT")" 0
}

test_a_clone_in_quarantine_is_only_a_pack() {
	clone_pack .
	run 0 revoke https://git.example/acme/kit --yes --json
	expect "$(from_json '.elsewhere[] | "\(.kind) \(.name) \(.repository) \(.presumed)"' <<<"$OUT")" \
		'pack kit null true'
	expect "$(from_json '.not_searched | length' <<<"$OUT")" 0
}

# The plugin `kit` lies in its marketplace's clone, and `far` in another place.
test_a_plugin_is_named_unless_its_marketplace_is_clean() {
	local shop=$PLUGINS/marketplaces/shop file id
	mkdir -p "$shop/.claude-plugin"
	for file in installed_plugins known_marketplaces; do
		sed "s|/home/dev|$HOME|g" "$FIXTURES/packs/dot-claude/plugins/$file.json" >"$PLUGINS/$file.json"
	done
	cp "$FIXTURES"/packs/dot-claude/plugins/marketplaces/shop/*/marketplace.json "$shop/.claude-plugin"
	make_skill "$shop/plugins/kit/skills/triage" "$PIPE"
	make_skill "$shop/plugins/other/skills/other" "$PIPE"
	git init -qb main "$shop" && commit "$shop"
	make_skill "$PLUGINS/cache/shop/kit/1.0.0/skills/triage" "$PIPE"
	make_skill "$PLUGINS/cache/shop/far/2.0.0/skills/faraway" "$PIPE"
	feed_source s1 web "$BAD" "$PIPE"
	expect_named $'pack far skills/faraway\npack kit skills/triage/SKILL.md' "$BAD" --mode strict
	id=$(ask '.revocations[0].id' status)
	run 0 revoke --again "$id"
	expect_in "$OUT" 'far@2.0.0  https://git.example/acme/far.git   skills/faraway (as installed'
	git -C "$shop" branch old
	make_skill "$shop/plugins/kit/skills/triage" "$TAG" && commit "$shop"
	expect "$(ask "$LIST" attest "$id")" 'branch old plugins/kit/skills/triage/SKILL.md
pack far skills/faraway'
}

test_what_cannot_be_read_is_not_called_clean() {
	local blob
	project
	on_branch lost append AGENTS.md "$TAG"
	on_branch bad append CLAUDE.md
	echo junk >.git/refs/heads/broken
	expect "$(unsearched)" "$APP a ref is damaged or cannot be read"
	rm .git/refs/heads/broken
	mkfifo .git/refs/heads/pipe
	expect_in "$(unsearched)" "$APP "
	rm .git/refs/heads/pipe
	echo junk >.git/index
	expect "$(unsearched)" "$APP its index cannot be read"
	rm .git/index
	blob=$(git rev-parse lost:AGENTS.md)
	rm -f ".git/objects/${blob:0:2}/${blob:2}"
	expect "$(unsearched)" "$APP a file is missing, damaged or too large"
	git rev-parse main >.git/shallow
	expect "$(unsearched)" "$APP a file is missing, damaged or too large"
	expect_named 'branch bad CLAUDE.md'
	run 0 revoke "$BAD"
	expect_in "$OUT" 'Not searched in full: ~/app: a file is missing'
	echo '[' >.git/config
	expect_in "$(unsearched)" 'its config is damaged'
}

test_a_shallow_clone_is_searched_in_full() {
	project
	git rev-parse main >.git/shallow
	expect "$(unsearched)" ''
}

test_trees_that_multiply_end_the_search() {
	local tree name
	project
	tree=$(printf '100644 blob %s\ta.md\n' "$(git hash-object -w --stdin <<<"$PIPE")" | git mktree)
	for _ in {1..70}; do
		tree=$(printf "040000 tree $tree\t%s\n" a b c | git mktree)
	done
	for name in rules .claude; do
		tree=$(printf '040000 tree %s\t%s\n' "$tree" $name | git mktree)
	done
	git branch deep "$(git commit-tree -m Deep "$tree")"
	expect "$(unsearched)" "$APP it is too large to search in the time allowed"
}

test_long_lists_are_cut_and_names_are_escaped() {
	local i
	project
	on_branch $'a\xc2\x9b31m\xff' append $'.claude/rules/\e[31m\n.md'
	for i in {1..12}; do
		git branch "copy$i" $'a\xc2\x9b31m\xff'
	done
	expect "$(ask '.elsewhere | length' revoke "$BAD")" 13
	run 0 revoke "$BAD"
	expect_in "$OUT" 'and 3 more'
	expect_not_in "$OUT" $'\e'
	expect_not_in "$OUT" $'\xc2\x9b'
}
