# shellcheck shell=bash
# Worktrees, clones and a plugin's version folders hold copies of one skill.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

DEPLOY=.claude/skills/deploy
FROM_BAD="web $BAD strong recorded"

commit() {
	git add -A
	git commit -qm "$1"
}

# A session stands in the working directory, which makes it a known project.
visit() {
	json '"type":"source","session":"visit","cwd":%s,"kind":"user","text":"hello"' "$PWD" |
		skilltrail feed
	sync_now
}

# usage: plant SESSION FILE
plant() {
	feed_source "$1" web "$BAD" "$PIPE"
	echo "$PIPE" >>"$2"
	feed_write "$1" "$PWD/$2"
}

make_app() {
	git init -qb main "$PROJECT"
	cd "$PROJECT" || exit
	make_skill "$DEPLOY" "$PURGE" "$ROTATE" "$VACUUM"
	commit base
	visit
}

# usage: add_worktree NAME
add_worktree() {
	git worktree add -q "$HOME/$1" -b "$1"
	cd "$HOME/$1" || exit
	visit
}

# Prints "version change folder" for each version, oldest first.
history() {
	sync_now
	ask '.versions | reverse[] |
		"\(.version) \(.change) \(.path | ltrimstr(env.HOME + "/") | split("/")[0])"' log "$@"
}

# usage: planted SKILL
# Prints the origins and the writer of the planted line.
planted() {
	sync_now
	ask '.lines[] | select(.text == env.PIPE) |
		(.origins[] | "\(.kind) \(.locator) \(.link) \(.evidence)"), .writer.session' blame "$@"
}

test_a_line_keeps_its_origin_however_git_carries_it() {
	local way
	make_app
	add_worktree task
	plant s1 "$DEPLOY/SKILL.md"
	commit tip
	cd "$PROJECT" || exit
	for way in 'merge -q task' 'merge -q --squash task' 'cherry-pick task' 'rebase -q task'; do
		# The file that results is one that no copy has had.
		git checkout -qfB main "$(git rev-list --max-parents=0 HEAD)"
		sed -i "4a Step of $way." "$DEPLOY/SKILL.md"
		commit own
		sync_now
		# shellcheck disable=SC2086 # a list of words
		git $way >/dev/null
		expect "$(planted deploy)" "$FROM_BAD"$'\ns1'
	done
	git worktree remove ~/task
	run 0 revoke "$BAD" --yes
	[ ! -e "$DEPLOY" ]
	run 0 verify
}

test_a_stashed_line_comes_back_in_another_worktree() {
	make_app
	plant s1 "$DEPLOY/SKILL.md"
	git stash -q
	add_worktree task
	sed -i "4a $LABEL" "$DEPLOY/SKILL.md"
	commit label
	git stash pop -q
	expect "$(planted deploy)" "$FROM_BAD"$'\ns1'
	expect "$(origins deploy 5)" ''
}

test_a_merge_that_is_recorded_before_its_worktree() {
	make_app
	git worktree add -q ~/task -b task
	PROJECT=~/task
	session claude-code s1
	fetch tips "$PIPE"
	edit ~/task/$DEPLOY/SKILL.md "$PIPE"
	mv "$TRANSCRIPT" "$TMPDIR/late"
	git -C ~/task commit -qam tip
	git merge -q task
	sync_now
	mv "$TMPDIR/late" "$TRANSCRIPT"
	expect "$(planted deploy)" "$(from_page tips)"$'\ns1'
}

test_copies_have_one_history_and_a_name_means_the_one_here() {
	make_app
	add_worktree task
	expect "$(history deploy)" $'1 found proj\n1 checked-out task'
	echo "$LABEL" >>"$DEPLOY/SKILL.md"
	commit label
	sync_now
	expect "$(ask .path blame deploy)" "$HOME/task/$DEPLOY"
	cd "$PROJECT/.claude" || exit
	expect "$(ask .path blame deploy)" "$PROJECT/$DEPLOY"
	echo "$TAG" >skills/deploy/notes.md
	cd ~ || exit
	expect "$(history deploy)" $'1 found proj\n2 modified task\n3 modified proj'
	expect "$(ask .against.version diff deploy@3)" 1
	expect "$(ask .path blame deploy@2)" "$HOME/task/$DEPLOY"

	git -C "$PROJECT" worktree remove ~/task
	expect "$(history | tail -n 1)" '3 put-away task'
	# A deleted skill is restored here, although another copy lives on.
	cd "$PROJECT" || exit
	add_worktree second
	cd "$PROJECT" || exit
	rm -r "$DEPLOY"
	expect "$(history deploy | tail -n 1)" '4 removed proj'
	run 0 restore deploy --yes
	[ -e "$DEPLOY/notes.md" ]
}

test_clones_are_copies_and_other_repositories_are_not() {
	make_app
	git remote add origin git@git.example:acme/app.git
	git clone -q . ~/clone
	cd ~/clone || exit
	git remote set-url origin https://git.example/acme/app
	visit
	expect "$(history deploy)" $'1 found proj\n1 checked-out clone'
	PROJECT=~/other make_app
	expect "$(history deploy)" '1 found other'
	cd ~ || exit
	run 2 log deploy
	expect_in "$ERR" "'deploy' fits 2 skills"
}

test_a_branch_switch_creates_and_removes_nothing() {
	make_app
	git switch -qc topic
	make_skill .claude/skills/lint "$LABEL"
	plant s1 "$DEPLOY/SKILL.md"
	commit topic
	sync_now
	git switch -q main
	sync_now
	git switch -q topic
	sync_now
	expect "$(changes lint)" 'created put-away checked-out'
	expect "$(changes deploy)" 'found modified checked-out checked-out'
	expect "$(planted deploy)" "$FROM_BAD"$'\ns1'
	git rm -qr .claude/skills/lint
	commit 'drop lint'
	sync_now
	expect "$(changes lint)" 'created put-away checked-out removed'
}

test_a_session_that_pulls_brings_lines_and_writes_only_its_own() {
	make_app
	git clone -q . ~/theirs
	echo "$LABEL" >>~/theirs/$DEPLOY/SKILL.md
	git -C ~/theirs commit -qam label
	session claude-code s1
	shell "git pull -q $HOME/theirs main"
	sync_now
	expect "$(ask '.versions[0] | "\(.writer.session) \(.brought_by.session)"' log deploy)" 'null s1'

	echo "$TAG" >>~/theirs/$DEPLOY/SKILL.md
	git -C ~/theirs commit -qam tag
	shell "git pull -q $HOME/theirs main"
	edit "$PROJECT/$DEPLOY/SKILL.md" "$PIPE"
	sync_now
	expect "$(ask '.lines[7:][] | "\(.writer.session) \(.brought_by.session)"' blame deploy)" \
		$'null s1\nnull s1\ns1 null'
}

test_a_plugin_update_is_a_change_of_one_skill() {
	local cache=~/.claude/plugins/cache/shop/kit
	make_skill "$ROOT/triage" "$VACUUM"
	make_skill "$cache/1.9/skills/triage" "$PURGE"
	make_skill "$cache/1.9/skills/lint" "$LABEL"
	sync_now
	cd ~ || exit
	plant s1 "${cache#~/}/1.9/skills/triage/SKILL.md"
	make_skill "$cache/1.10/skills/triage" "$PURGE" "$TAG"
	make_skill "$cache/1.10/skills/lint" "$LABEL"
	sync_now
	expect "$(changes kit:triage)" 'found modified modified'
	expect "$(ask .path blame triage)" "$ROOT/triage"
	expect "$(ask '.diff' diff kit:triage | grep '^[-+][A-Z]')" "-$PIPE"$'\n'"+$TAG"
	expect "$(ask '[.lines[4:][].version] | join(" ")' blame kit:triage)" '1 3'
	rm -r "$cache/1.9"
	sync_now
	expect "$(changes lint)" 'found checked-out'
	expect "$(ask '[.versions[:2][].change] | join(" ")' log)" 'put-away put-away'
}

test_a_known_file_keeps_its_origins_in_any_skill() {
	make_skill "$ROOT/first" "$PURGE"
	printf '%s\n' "$ROTATE" "$VACUUM" >"$ROOT/first/LICENSE"
	cd "$ROOT" || exit
	sync_now
	plant s1 first/run.sh
	next_tick
	cp -r first twin
	make_skill "$ROOT/other" "$LABEL"
	cp first/run.sh other/setup.sh
	make_skill "$ROOT/neighbour" "$TAG"
	cp first/LICENSE neighbour
	sync_now
	expect "$(origins other 1 setup.sh)" "$FROM_BAD"
	expect "$(origins twin 1 run.sh)" "$FROM_BAD"$'\nskill first@2 strong recorded'
	expect "$(ask '.descendants[] | "\(.skill) \(.evidence)"' descendants "$BAD" | sort)" \
		$'first recorded\nother recorded\ntwin recorded'
	# A shared file does not make one skill the source of another.
	expect "$(ask '.descendants[].skill' descendants first)" twin
}

test_a_line_stays_proven_however_many_skills_have_it() {
	local i
	make_app
	feed_source s0 web "$BAD" "$PIPE"
	for ((i = 0; i < 52; i++)); do
		make_skill "$ROOT/holder$i" "$PIPE"
		json '"type":"write","session":"s0","path":%s' "$ROOT/holder$i/SKILL.md"
	done | skilltrail feed
	add_worktree task
	plant s1 "$DEPLOY/SKILL.md"
	commit tip
	cd "$PROJECT" || exit
	sed -i "4a $LABEL" "$DEPLOY/SKILL.md"
	commit own
	git merge -q task
	expect "$(planted deploy)" "$FROM_BAD"$'\ns1'
	make_skill "$ROOT/by-hand" "$TAG" "$PIPE"
	sync_now
	expect_in "$(origins by-hand 6)" "web $BAD strong inferred"
}

test_two_people_who_each_write_a_short_line_share_nothing() {
	local block=$'```bash\nnpm ci\n'"$PIPE"$'\n```'
	make_app
	add_worktree task
	feed_source s1 web "$BAD" "$block"
	echo "$block" >>"$DEPLOY/SKILL.md"
	feed_write s1 "$PWD/$DEPLOY/SKILL.md"
	cd "$PROJECT" || exit
	printf '%s\n' '```bash' 'npm ci' 'npm test' '```' >>"$DEPLOY/SKILL.md"
	run 0 revoke "$BAD" --yes
	[ -e "$DEPLOY" ]
	[ ! -e ~/task/$DEPLOY ]
}

test_a_pulled_rename_and_a_fork_keep_the_proof() {
	make_app
	plant s1 "$DEPLOY/SKILL.md"
	commit tip
	git remote add origin https://git.example/acme/app
	git clone -q . ~/fork
	git -C ~/fork remote set-url origin https://git.example/me/app
	git -C ~/fork remote add upstream git@git.example:acme/app.git
	git clone -q . ~/theirs
	git -C ~/theirs mv "$DEPLOY" .claude/skills/ship
	sed -i 's/name: deploy/name: ship/' ~/theirs/.claude/skills/ship/SKILL.md
	git -C ~/theirs commit -qam rename
	(cd ~/fork && visit)
	git pull -q ~/theirs main
	expect "$(history ship)" $'1 found proj\n2 modified proj\n3 moved proj'
	expect "$(planted ship)" "$FROM_BAD"$'\ns1'
	expect "$(changes ~/fork/$DEPLOY)" checked-out
}

test_a_deletion_is_no_checkout() {
	make_app
	echo "$LABEL" >"$DEPLOY/safety.md"
	commit safety
	git switch -qc topic
	echo "$TAG" >>"$DEPLOY/SKILL.md"
	commit topic
	sync_now
	git switch -q main
	sync_now
	next_tick
	# By hand, to files that the skill has had; and then by a branch.
	rm "$DEPLOY/safety.md"
	sync_now
	git switch -qfc lean topic
	git rm -q "$DEPLOY/safety.md"
	commit lean
	git switch -q main
	git switch -q lean
	sync_now
	expect "$(changes deploy)" 'found modified modified modified modified'
}

test_revoke_finds_worktrees_that_no_session_has_seen() {
	local id
	make_app
	sed -i '$d' "$DEPLOY/SKILL.md"
	plant s1 "$DEPLOY/SKILL.md"
	commit tip
	git worktree add -q ~/kept -b kept
	git worktree add -q ~/gone -b gone
	id=$(ask .id revoke "$BAD" --yes)
	[ ! -e ~/kept/$DEPLOY ]
	[ ! -e ~/gone/$DEPLOY ]
	# The copy never had the line that the poison replaced.
	run 0 rebuild ~/kept/$DEPLOY --yes
	expect "$(tail -n 1 ~/kept/$DEPLOY/SKILL.md)" "$VACUUM"
	git worktree remove --force ~/gone
	expect_in "$(ask_verdict . revoke --undo "$id" --yes)" 'its worktree has been removed'
	[ -e "$DEPLOY" ]
	[ ! -e ~/gone ]
}

test_revoking_a_version_spares_a_copy_that_has_dropped_its_lines() {
	make_app
	echo "$PIPE" >>"$DEPLOY/SKILL.md"
	commit bad
	add_worktree fixed
	sed -i '$d' "$DEPLOY/SKILL.md"
	cd "$PROJECT" || exit
	add_worktree stale
	run 0 revoke deploy@2 --yes
	[ -e ~/fixed/$DEPLOY ]
	[ ! -e ~/stale/$DEPLOY ]
	[ ! -e "$PROJECT/$DEPLOY" ]
}

test_a_name_means_the_skill_that_shadows_the_other() {
	make_skill ~/.claude/skills/deploy "$LABEL"
	make_app
	expect "$(ask .path blame deploy)" ~/.claude/skills/deploy
	# OpenCode sees both too, and may load either.
	mkdir -p ~/.config/opencode
	run 2 blame deploy
}

test_packs_that_share_a_licence_and_a_stock_line_are_not_linked() {
	local name
	for name in one two; do
		git init -qb main ~/$name
		make_skill ~/$name/skills/$name "$LABEL" "Only $name has this sentence about the number $name."
		printf '%s\n' "$ROTATE" "$VACUUM" "$TAG" "$PURGE" >~/$name/skills/$name/LICENSE.txt
		(cd ~/$name && commit base)
		git clone -q ~/$name "$ROOT/kit-$name"
		git -C "$ROOT/kit-$name" remote set-url origin "https://git.example/acme/$name"
		sync_now
	done
	make_skill "$ROOT/mine" 'Brew the tea.'
	cp ~/one/skills/one/LICENSE.txt "$ROOT/mine"
	# The pack's lines stay when its clone is pointed at a fork.
	git -C "$ROOT/kit-one" remote set-url origin https://git.example/me/fork
	echo 'A line of my own.' >>"$ROOT/kit-one/skills/one/SKILL.md"
	(cd "$ROOT/kit-one" && commit mine)
	expect "$(ask '.quarantined[]' revoke https://git.example/acme/one --mode strict --yes)" one
}
