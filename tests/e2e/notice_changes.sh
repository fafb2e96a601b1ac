# shellcheck shell=bash
# shellcheck disable=SC2016 # Markdown, and commands that run later
# What the notice says of pulls, packs and sessions, and what it keeps quiet.

# shellcheck source=tests/notice.sh
. "$TOP/tests/notice.sh"

DEPLOY=.claude/skills/deploy/SKILL.md

begin() {
	start_watcher
	expect "$(notice)" ''
}

test_a_pull_is_one_line_that_says_what_is_new() {
	local told
	upstream 'make_skill .claude/skills/old "$TAG"'
	git pull -q
	begin
	upstream 'make_skill .claude/skills/triage "Read https://bugs.example/new first."'
	upstream 'echo "$VACUUM" >>$DEPLOY; git rm -qr .claude/skills/old'
	upstream 'echo "$LABEL" >>CLAUDE.md'
	git pull -q
	told=$(notice)
	expect "${told%%; see*}" 'pulled into ~/app, with changes by Ann Lee: added triage; changed deploy and CLAUDE.md; removed old; new host: bugs.example'
	follow "$told"
	expect_in "$OUT" "+$VACUUM"
	expect_in "$OUT" "+$LABEL"
	expect "$(notice)" ''
	echo "$TAG" >>$DEPLOY
	expect "$(notice)" ''
	git stash -q
	expect "$(notice)" ''
}

test_the_model_hears_neither_authors_nor_text() {
	begin
	upstream 'echo "Read https://bugs.example/new first." >>$DEPLOY'
	git pull -q
	run 0 sync
	expect "$(skilltrail-hook claude-code <<<'{}' | from_json .hookSpecificOutput.additionalContext)" \
		'skilltrail: A pull into app changed deploy.'
}

test_each_way_to_pull_is_one_line() {
	local way told step=0
	begin
	for way in 'pull -q --no-rebase --no-edit' 'pull -q --rebase' 'merge -q --no-edit origin/main' \
		'rebase -q origin/main' 'reset -q --hard origin/main'; do
		make_skill .claude/skills/mine "Step $((++step))."
		commit
		expect "$(notice)" ''
		upstream 'echo "Step $step." >>$DEPLOY'
		git fetch -q
		eval "git $way"
		told=$(notice)
		expect_in "${told%%$'\n'*}" 'changed deploy'
		expect "$(wc -l <<<"$told")" 1
		follow "$told"
		expect_in "$OUT" "+Step $step."
	done
}

test_a_pull_that_met_a_conflict_is_told() {
	begin
	echo "$TAG" >>$DEPLOY
	commit
	upstream 'echo "$VACUUM" >>$DEPLOY'
	expect "$(notice)" ''
	git pull -q --no-rebase >/dev/null || git checkout -q --theirs $DEPLOY
	git commit -qa --no-edit
	expect_in "$(notice)" 'changed deploy'
}

test_a_session_that_uses_git_writes_nothing() {
	local command
	upstream 'git switch -qc task; echo "$TAG" >>$DEPLOY; make_skill .claude/skills/new'
	upstream 'git switch -q main; echo "$VACUUM" >>CLAUDE.md'
	begin
	session claude-code s1
	shell 'git pull -q'
	expect "$(notice)" "pulled into ~/app, with changes by Ann Lee: changed CLAUDE.md; see 'skilltrail diff ~/app/CLAUDE.md@2'"
	for command in 'switch -q task' 'rebase -q main' 'switch -q main'; do
		shell "git $command"
		expect "$command: $(notice)" "$command: "
	done
	echo "$LABEL" >>$DEPLOY
	make_skill .claude/skills/draft "$ROTATE"
	next_tick
	for command in 'status -s' 'stash -qu' 'stash pop -q'; do
		shell "git $command"
		expect "$command: $(notice)" "$command: "
	done
}

test_a_pull_is_told_without_a_watcher() {
	expect "$(notice)" ''
	upstream 'echo "$VACUUM" >>$DEPLOY'
	git pull -q
	echo "$TAG" >>$DEPLOY
	expect_in "$(notice)" 'changed deploy'
}

test_ordinary_work_says_nothing() {
	upstream 'git switch -qc task; echo "$TAG" >>$DEPLOY; make_skill .claude/skills/new'
	upstream 'git switch -q main; echo code >main.c'
	begin
	for step in 'git pull -q' 'git switch -q task' 'git rebase -q main' 'git switch -q main' \
		'git worktree add -q ~/side task; notice ~/side' 'git worktree remove ~/side' \
		'echo "$LABEL" | tee -a $DEPLOY >>CLAUDE.md' commit 'git merge -q --no-edit -Xours task >/dev/null' \
		'make_skill "$CLAUDE/mine"' 'rm -r .claude/skills/deploy'; do
		expect "$step: $(eval "$step")$(notice)" "$step: "
	done
}

test_a_skill_on_another_branch_breaks_only_a_route_to_a_skill() {
	echo 'Run `lint` before you push.' >CLAUDE.md
	commit
	git switch -qc task
	make_skill .claude/skills/lint
	commit
	begin
	git switch -q main
	expect "$(notice)" ''
	echo 'Use the `lint` skill.' >>CLAUDE.md
	expect_in "$(notice)" 'GONE lint: CLAUDE.md:2 routes to it; ~/app/.claude/skills/lint is not in this checkout'
}

test_a_plugin_is_one_line_however_often_it_was_updated() {
	local told
	begin
	install_plugin 1.0.0 "$TAG"
	told=$(notice)
	expect "${told%%; see*}" 'pack kit was installed from shop: added plan and ship'
	follow "$told"
	install_plugin 1.1.0 "$LABEL"
	run 0 sync
	install_plugin 1.2.0 'Run `npx left-pad` first.'
	told=$(notice)
	expect "${told%%; see*}" 'pack kit was updated from 1.0.0 to 1.2.0: changed plan; new package: left-pad'
	follow "$told"
	expect_in "$OUT" "-$TAG"
	rm -r ~/.claude/plugins/cache/shop/kit/1.[01].0
	expect "$(notice)" ''
	rm -r ~/.claude/plugins/cache/shop ~/.claude/plugins/installed_plugins.json
	expect "$(notice)" ''
}

test_an_update_that_changes_no_item_is_told_only_for_what_it_runs() {
	local hooks=~/.claude/plugins/cache/shop/kit/1.2.0/hooks
	install_plugin 1.0.0 "$TAG"
	begin
	install_plugin 1.1.0 "$TAG"
	expect "$(notice)" ''
	mkdir -p $hooks
	echo '{"hooks": {}}' >$hooks/hooks.json
	install_plugin 1.2.0 "$TAG"
	expect_in "$(notice)" 'from 1.1.0 to 1.2.0: changed no skill; new hook: hooks/hooks.json'
}

test_a_clone_is_installed_and_updated_by_a_checkout() {
	git init -q -b main ~/tools
	(cd ~/tools && make_skill one "$TAG" && make_skill two && commit)
	begin
	git clone -q ~/tools "$CLAUDE/tools"
	expect "$(notice)" "pack tools was installed from ~/tools: added one and two; see 'skilltrail log tools'"
	(cd ~/tools && make_skill one "$LABEL" && commit && git tag v2)
	(cd "$CLAUDE/tools" && git fetch -q && git checkout -q v2)
	expect_in "$(notice)" 'changed one'
	rm -rf "$CLAUDE/tools"
	expect "$(notice)" ''
}

test_the_first_skill_in_dotfiles_installs_no_pack() {
	git init -q -b main ~/dots
	git -C ~/dots remote add origin https://git.example/me/dots
	begin
	(cd ~/dots && make_skill mine "$TAG" && commit)
	ln -s ~/dots/mine "$CLAUDE"
	expect "$(notice)" ''
}

test_what_sessions_changed_is_one_line() {
	local told
	begin
	by_agent $DEPLOY
	by_agent CLAUDE.md "$TAG"
	told=$(notice)
	expect "${told%%; see*}" '1 skill and 1 other file changed by an agent: deploy, CLAUDE.md (~/app/CLAUDE.md)'
	follow "$told"
	expect_in "$OUT" deploy@2
	expect "$(notice)" ''
}

test_a_writer_that_is_learned_late_is_told_once() {
	begin
	session claude-code s1
	TRANSCRIPT=~/held edit "$PWD/$DEPLOY" "$TAG"
	expect "$(notice)" ''
	cat ~/held >>"$TRANSCRIPT"
	expect_in "$(notice)" '1 skill changed by an agent: deploy;'
	expect "$(notice)" ''
}

test_what_a_harness_writes_for_itself_is_no_news() {
	local memory=~/.claude/projects/${PWD//[^a-zA-Z0-9]/-}/memory
	mkdir -p "$memory"
	make_skill ~/.codex/skills/.system/one
	make_skill ~/.codex/skills/.system/two
	begin
	by_agent "$memory/MEMORY.md"
	by_agent ~/.codex/skills/.system/one/SKILL.md
	rm -r ~/.codex/skills/.system/two
	expect "$(notice)$(notice . codex)" ''
}

test_a_memory_that_changes_all_day_hides_no_other_change() {
	local memory=~/.claude/projects/${PWD//[^a-zA-Z0-9]/-}/memory/MEMORY.md
	mkdir -p "${memory%/*}"
	begin
	by_agent CLAUDE.md
	by_agent "$memory"
	run 0 sync
	stop_watcher
	# More versions than a notice reads. They need not verify.
	sqlite3 "$STATE/store.db" "
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
		INSERT INTO entry (time, type, skill, version, name, path, body, prev, hash)
		SELECT time, type, skill, version + i, name, path, body, prev, hash FROM n,
		(SELECT * FROM entry WHERE type = 'version' ORDER BY seq DESC LIMIT 1)"
	OUT=$(json '"source":"startup"' | skilltrail-hook claude-code)
	expect_in "$OUT" 'changed by an agent: CLAUDE.md'
}

test_what_is_on_record_is_told_between_two_scans() {
	unset SKILLTRAIL_INTERVAL
	expect "$(notice)" ''
	upstream 'echo "$VACUUM" >>$DEPLOY'
	git pull -q
	expect_in "$(notice)" 'pulled into ~/app'
	expect "$(notice)" ''
}

test_a_removed_skill_is_told_if_git_lacks_it() {
	make_skill "$CLAUDE/mine" "$TAG"
	make_skill .claude/skills/draft "$LABEL"
	begin
	rm -r "$CLAUDE/mine" .claude/skills/{draft,deploy}
	OUT=$(notice)
	expect_in "$OUT" '2 skills removed: '
	expect_not_in "$OUT" deploy
}

test_an_update_that_is_too_large_to_search_still_names_its_hook() {
	local dir=~/.claude/plugins/cache/shop/kit/1.1.0
	install_plugin 1.0.0 "$TAG"
	begin
	mkdir -p $dir/hooks $dir/skills/plan
	echo '{"hooks": {}}' >$dir/hooks/hooks.json
	seq -f 'Step %.0f of the long list.' 6000 >$dir/skills/plan/steps.md
	install_plugin 1.1.0 "$LABEL"
	expect_in "$(notice)" 'changed plan; new hook: hooks/hooks.json;'
}

test_a_new_command_is_quoted_but_not_a_sentence_about_one() {
	begin
	upstream 'echo "Do not run \`git push --force\` on main." >>$DEPLOY'
	git pull -q
	expect_in "$(notice)" 'changed deploy; see'
	upstream 'printf "%s\n" "~~~sh" "git push --force origin" "~~~" >>$DEPLOY'
	git pull -q
	expect_in "$(notice)" 'changed deploy; new command: git push --force origin; see'
}

test_a_renamed_skill_and_a_new_one_are_called_that() {
	begin
	upstream 'git mv .claude/skills/{deploy,release}'
	git pull -q
	expect_in "$(notice)" 'added release; removed deploy;'
	make_skill "$CLAUDE/fresh" "$TAG"
	feed_write s "$CLAUDE/fresh/SKILL.md"
	expect_in "$(notice)" '1 skill added by an agent: fresh;'
}
