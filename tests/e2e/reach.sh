# shellcheck shell=bash
# Which skills each harness loads, and the verdicts on routes to them.
# shellcheck disable=SC2016,SC2088 # backticks and tildes are text here
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

# Builds a tree that the real harness was run on, and compares what it offered.
# usage: agrees_with HARNESS [TREE]
agrees_with() {
	local cases=$FIXTURES/discovery/$1${2:+.$2}.jsonl
	cd && rm -r app
	jq -r --arg home "$HOME" '
		if .git_root then @sh "mkdir -p \(.git_root)/.git \(.cwd)"
		elif .path then @sh "p=\(.path); [[ $p != */* ]] || mkdir -p \"./${p%/*}\"; " +
			if .link then @sh "ln -s \($home + "/" + .link) \"$p\""
			elif .latin1 then @sh "printf %s \(.latin1) | iconv -t LATIN1 >\"$p\""
			else @sh "printf %s \(.text | gsub("[{]HOME[}]"; $home)) >\"$p\"" end +
			if .repeat then
				@sh "; for ((i = 0; i < \(.repeat[1]); i++)); do printf %s \(.repeat[0]); done >>\"$p\""
			else "" end
		else empty end' "$cases" | bash -e
	cd "$(head -n 1 "$cases" | jq -r .cwd)" || exit
	judged "$1" '[.skills[] | select(.offered)]' >"$TMPDIR/offered"
	expect "$(jq -r --arg home "$HOME" --slurpfile offered "$TMPDIR/offered" '
		select(.case) | ($home + "/" + .file) as $file | .name as $name
		| if any($offered[0][]; .file == $file and .name == ($name // .name)) == .offered then "ok" else .case end' \
		"$cases" | sort | uniq -c | xargs)" "$(grep -c '"case"' "$cases") ok"
}

test_agrees_with_claude_code() {
	agrees_with claude-code
}

test_agrees_with_codex() {
	agrees_with codex
}

test_agrees_with_claude_code_on_settings() {
	agrees_with claude-code settings
}

test_agrees_with_claude_code_on_plugins() {
	agrees_with claude-code plugins
}

test_agrees_with_claude_code_on_which_plugins_are_on() {
	agrees_with claude-code enablement
}

test_agrees_with_claude_code_on_entries_of_marketplaces() {
	agrees_with claude-code entries
}

test_agrees_with_claude_code_on_faulty_manifests() {
	agrees_with claude-code manifests
}

test_agrees_with_codex_on_faulty_manifests() {
	agrees_with codex manifests
}

test_agrees_with_codex_on_plugins() {
	agrees_with codex plugins
}

test_agrees_with_copilot() {
	agrees_with copilot
}

test_agrees_with_qwen() {
	agrees_with qwen
}

test_agrees_with_openclaw() {
	agrees_with openclaw
}

test_agrees_with_gemini() {
	agrees_with gemini
}

test_agrees_with_opencode() {
	agrees_with opencode
}

test_agrees_with_pi() {
	agrees_with pi
}

test_hermes_follows_its_source() {
	local name
	for name in ops/nested .hidden/dotted .archive/archived outer outer/references/inner off; do
		make_skill ~/.hermes/skills/$name
	done
	make_skill ~/extra/external
	make_skill .agents/skills/local
	route_to nested dotted archived inner off external local
	printf 'skills:\n  disabled: [off]\n  external_dirs: [~/extra]\n' >~/.hermes/config.yaml
	expect "$(verdicts hermes)" 'REACHABLE REACHABLE DARK DARK DARK REACHABLE DARK'
	echo '  trusted_project_dirs: [~/app]' >>~/.hermes/config.yaml
	make_skill ~/extra/nested other
	make_skill ~/extra/local other
	route_to nested local
	expect "$(judged hermes '.routes[].reason')" \
		"$(printf '%s\n' "~/.hermes/skills/ops/nested and ~/extra/nested differ, and none wins: the name alone loads neither" \
			"~/app/.agents/skills/local wins over ~/extra/local")"
}

test_routes_are_told_from_look_alikes() {
	local name sign text wrong=''
	for name in tidy-logs review ship pdf health 'Odd Name'; do
		make_skill ".claude/skills/$name"
	done
	make_skill ~/kit/skills/lint-all
	mkdir -p ~/.claude/plugins
	echo "{\"plugins\":{\"kit@m\":[{\"installPath\":\"$HOME/kit\"}]}}" \
		>~/.claude/plugins/installed_plugins.json
	while read -r sign text; do
		printf '%b\n' "$text" >CLAUDE.md
		[ "$(judged claude-code 'if .routes == [] then "-" else "+" end')" = "$sign" ] ||
			wrong+="$sign $text"$'\n'
	done <"$FIXTURES/routes.txt"
	expect "$wrong" ''
}

test_a_nested_skill_is_dark_only_where_depth_matters() {
	make_skill "$CLAUDE/ops/tidy-logs"
	route_to tidy-logs
	expect_route claude-code DARK 'at depth 2, and claude-code reads to depth 1'
	expect "$(judged claude-code '.routes[0] | "\(.file):\(.line)"')" "$HOME/app/CLAUDE.md:1"
	expect "$(verdicts opencode)" REACHABLE
	echo 'Read ~/.claude/skills/ops/tidy-logs/SKILL.md first.' >CLAUDE.md
	run 0 reach --harness claude-code
	route_to tidy-logs
	expect_cure claude-code
}

test_a_skill_in_another_root_is_linked_in_its_own_scope() {
	make_skill "$ROOT/mine"
	make_skill .agents/skills/ours
	route_to mine
	expect_route claude-code DARK 'only in ~/.agents/skills, which claude-code does not read; it loads in codex'
	route_to mine ours
	expect_cure claude-code
	[ -L "$CLAUDE/mine" ]
	expect "$(ls "$ROOT/mine")" SKILL.md
	expect "$(readlink .claude/skills/ours)" ../../.agents/skills/ours
}

test_a_projects_link_goes_beside_the_skill_with_or_without_git() {
	make_skill .agents/skills/ours
	route_to ours
	rmdir .git && mkdir sub && cd sub || exit
	expect_cure claude-code
	[ -L ../.claude/skills/ours ]
}

test_the_fixes_for_all_harnesses_can_be_pasted_in_a_row() {
	mkdir -p ~/.codex ~/.gemini ~/.pi/agent
	make_skill "$ROOT/wide" 'Kept.'
	iconv -t UTF-16 "$ROOT/wide/SKILL.md" >wide && mv wide "$ROOT/wide/SKILL.md"
	make_skill "$ROOT/small" && mv "$ROOT/small/"{SKILL,skill}.md
	make_skill "$CLAUDE/foreign" && mv ~/.claude ~/kept
	configure 'roots: [~/kept/skills]'
	route_to wide small foreign
	run 1 reach
	sed -n 's/^    fix: //p' <<<"$OUT" | sh -e
	run 0 reach
	expect "$(tail -n 1 "$ROOT/wide/SKILL.md")" Kept.
	expect "$(ls ~/kept/skills/foreign)" SKILL.md
}

test_a_root_in_the_settings_may_be_a_pattern() {
	make_skill ~/kits/a/skills/tidy-logs
	configure 'roots: ["~/kits/*/skills"]'
	route_to tidy-logs
	expect_route claude-code DARK 'only in ~/kits/a/skills'
	run 0 sync
	rm -r ~/kits/a
	expect_route claude-code GONE 'has been removed'
}

test_a_fix_brings_in_the_skill_and_not_its_backup() {
	make_skill "$ROOT/tidy-logs" old
	mkdir -p "$CLAUDE/.trash"
	cp -r "$ROOT/tidy-logs" "$CLAUDE/.trash/"
	cp -r "$ROOT/tidy-logs" "$ROOT/old-tidy-logs"
	make_skill "$ROOT/tidy-logs" new
	route_to tidy-logs
	expect_cure claude-code
	expect "$(tail -n 1 "$CLAUDE/tidy-logs/SKILL.md")" new
}

test_odd_files_are_named_for_what_they_are() {
	mkdir -p "$ROOT/pipe" && mkfifo "$ROOT/pipe/SKILL.md"
	route_to pipe
	expect_route codex DARK 'not a regular file'
	make_skill "$ROOT/returns" && sed -zi 's/\n/\r/g' "$ROOT/returns/SKILL.md"
	printf '# Rules\r```\r```\rUse the `returns` skill.\r' >AGENTS.md
	expect_route codex DARK 'end in CR alone'
	expect "$(judged codex '.routes[0].line')" 4
	truncate -s 5M AGENTS.md
	expect_in "$(judged codex '.unreadable[0]')" 'limit of 4 MiB'
	rm AGENTS.md && mkfifo AGENTS.md
	expect_in "$(judged codex '.unreadable[0]')" 'not a regular file'
}

test_a_stale_copy_does_not_hide_a_removal() {
	make_skill "$CLAUDE/tidy-logs" new
	make_skill "$ROOT/tidy-logs" old
	run 0 sync
	rm -r "$CLAUDE/tidy-logs"
	route_to tidy-logs
	expect_route claude-code DARK '~/.claude/skills/tidy-logs has been removed'
}

test_a_huge_tree_blinds_only_a_harness_that_would_search_it() {
	make_skill "$CLAUDE/tidy-logs"
	mkdir -p ~/big/{1..230} ~/wide
	for i in {1..230}; do
		ln -s ~/big ~/wide/"$i"
	done
	ln -s ~/wide "$CLAUDE/wide"
	route_to tidy-logs
	run 0 reach --harness claude-code
	run 3 reach --harness opencode
	expect_in "$OUT" 'the limit is 50,000'
}

test_a_bad_settings_file_in_the_home_directory_is_told_once() {
	make_skill "$CLAUDE/tidy-logs"
	echo '{oops' >~/.claude/settings.json
	cd || exit
	expect "$(judged claude-code '.unreadable | length')" 1
}

test_a_fix_is_safe_whatever_the_path() {
	make_skill "$CLAUDE/it's \$(touch ~/pwned); *\`x\`/tidy-logs"
	route_to tidy-logs
	expect_cure claude-code
	[ ! -e ~/pwned ]
}

test_no_fix_is_given_that_would_not_work() {
	make_skill "$CLAUDE/ops/taken"
	mkdir "$CLAUDE/taken"
	make_skill "$CLAUDE/new"$'\n'line/odd
	route_to taken odd
	expect "$(judged claude-code '.routes[] | "\(.verdict) \(.fix)"')" $'DARK null\nDARK null'
}

test_a_linked_file_and_a_broken_link() {
	make_skill ~/dots/one
	make_skill ~/dots/two
	mkdir -p "$ROOT"/{one,two}
	ln -s ~/dots/one/SKILL.md "$ROOT/one/"
	ln -s ~/dots/two/SKILL.md "$ROOT/two/"
	echo kept >"$ROOT/two/.notes"
	route_to one two
	expect_route codex 'DARK DARK' 'is a symlink, which codex skips'
	expect_cure codex
	[ -L "$ROOT/one" ]
	[ -f ~/dots/one/SKILL.md ]
	[ -e "$ROOT/two/.notes" ]
	ln -s nowhere "$ROOT/dangling" && ln -s loop "$ROOT/loop"
	route_to dangling
	expect_route codex DARK 'leads nowhere'
	route_to loop
	expect_route codex DARK loops
}

test_faults_in_the_file_are_named_and_cured() {
	local file=$ROOT/tidy-logs/SKILL.md harness edit reason
	route_to tidy-logs
	while IFS='|' read -r harness edit reason; do
		make_skill "$ROOT/tidy-logs" 'body: a: b'
		sh -c "$edit" <"$file" >"$TMPDIR/edited" && mv "$TMPDIR/edited" "$file"
		expect_route "$harness" DARK "$reason"
		expect_cure "$harness"
		expect "$(tail -n 1 "$file" | tr -d '\r')" 'body: a: b'
	done <<-'END'
		codex|sed '1s/^/\xef\xbb\xbf/'|byte order mark
		codex|sed '1s/^/\n /'|blank space comes before
		pi|sed 's/For a test./Tidies. Flags: --all, "it" says/'|not in quotes (line 3)
		pi|sed 's/For a test./Use when: x/; s/$/\r/'|not in quotes (line 3)
		pi|iconv -t UTF-16|UTF-16
	END
	mv "$file" "$ROOT/tidy-logs/skill.md"
	expect_route codex DARK 'called skill.md, and must be SKILL.md'
	expect_cure codex
}

test_a_fault_that_the_harness_lets_pass_is_a_note() {
	make_skill "$CLAUDE/tidy-logs"
	sed -i 's/For a test./Flags: --all/; 1s/^/\xef\xbb\xbf/' "$CLAUDE/tidy-logs/SKILL.md"
	route_to tidy-logs
	run 0 reach
	expect "$(judged claude-code '[.notes[].kind] | join(" ")')" 'BOM FRONTMATTER'
}

test_the_folders_name_and_the_declared_one() {
	make_skill "$ROOT/tidy-logs"
	mv "$ROOT/tidy-logs" "$ROOT/tidy"
	mkdir ~/.claude && ln -s "$ROOT" "$CLAUDE"
	route_to tidy tidy-logs
	expect_route codex 'DARK REACHABLE' "knows it only as 'tidy-logs'"
	expect "$(verdicts claude-code)" 'REACHABLE REACHABLE'
	expect_in "$(judged claude-code '.notes[].text')" "both as 'tidy' and as 'tidy-logs'"
	expect_in "$(judged codex '.notes[].text')" "as 'tidy-logs', and not as 'tidy'"
}

test_a_one_word_name_that_is_to_be_run_is_a_route() {
	make_skill "$CLAUDE/ops/review"
	# shellcheck disable=SC2016 # Markdown
	printf '%s\n' 'Run `review` first.' 'Run the `review` script.' 'Run `make review`.' >CLAUDE.md
	expect "$(verdicts claude-code)" DARK
}

test_a_skill_for_users_only() {
	make_skill "$CLAUDE/tidy-logs"
	sed -i '2a disable-model-invocation: true' "$CLAUDE/tidy-logs/SKILL.md"
	route_to tidy-logs
	echo 'Ask the user to type /tidy-logs.' >>CLAUDE.md
	expect_route claude-code 'DARK REACHABLE' 'only the user can invoke it'
}

test_settings_turn_skills_off() {
	make_skill "$CLAUDE/one"
	make_skill "$CLAUDE/two"
	route_to one two
	echo '{"skillOverrides": {"one": "off", "two": "off"}} ' >~/.claude/settings.json
	mkdir .claude
	echo '{"skillOverrides": {"two": "on"}}' >.claude/settings.json
	expect_route claude-code 'DARK REACHABLE' 'skillOverrides.one in ~/.claude/settings.json'
	echo '{oops' >.claude/settings.local.json
	expect_in "$(judged claude-code '"\(.blind) \(.unreadable[0])"')" \
		"true $HOME/app/.claude/settings.local.json"
}

test_plugins_and_bundled_skills() {
	make_skill ~/.codex/plugins/cache/m/kit/1.9.0/skills/old
	make_skill ~/.codex/plugins/cache/m/kit/1.10.0/skills/new-one
	mkdir ~/.codex/plugins/cache/m/kit/1.10.0/.codex-plugin
	echo '{"name":"kit"}' >~/.codex/plugins/cache/m/kit/1.10.0/.codex-plugin/plugin.json
	echo '[plugins."kit@m"]' >~/.codex/config.toml
	route_to kit:new-one new-one kit:old skill-creator
	expect "$(verdicts codex)" 'REACHABLE DARK REACHABLE'
	printf '[plugins."kit@m"]\nenabled = false # for now\n' >~/.codex/config.toml
	expect "$(verdicts codex)" 'DARK DARK REACHABLE'
}

test_duplicates_say_which_wins() {
	make_skill "$CLAUDE/tidy-logs" mine
	make_skill .claude/skills/tidy-logs ours
	make_skill "$ROOT/tidy-logs" mine
	make_skill .agents/skills/tidy-logs ours
	route_to tidy-logs
	expect_route claude-code DUPLICATE '/.claude/skills/tidy-logs wins over ~/app/.claude/skills/tidy-logs'
	expect_in "$(sh -c "$(judged claude-code '.routes[0].compare')" || true)" $'-mine\n+ours'
	expect_route gemini DUPLICATE '/app/.agents/skills/tidy-logs wins over'
	expect_route codex DUPLICATE 'none wins'
	expect_route opencode DUPLICATE varies
	: >CLAUDE.md
	expect_in "$(judged claude-code '.notes[].text')" '; compare: diff '
}

test_links_and_identical_copies_are_no_duplicates() {
	make_skill "$ROOT/tidy-logs"
	mkdir ~/.gemini && ln -s "$ROOT" ~/.gemini/skills
	route_to tidy-logs
	expect "$(judged gemini '[.routes[].verdict, (.skills, .notes | length)] | join(" ")')" 'REACHABLE 1 0'
	make_skill .gemini/skills/tidy-logs
	run 0 reach
	expect_in "$OUT" 'are identical copies'
	echo more >.gemini/skills/tidy-logs/notes.md
	expect "$(verdicts gemini)" DUPLICATE
}

test_a_skill_that_we_saw_go_is_gone() {
	make_skill "$CLAUDE/one"
	make_skill "$CLAUDE/two" unlike
	make_skill ~/other/.claude/skills/theirs
	feed_write s ~/other/.claude/skills/theirs/SKILL.md
	route_to one two theirs never-seen
	rm -r "$CLAUDE/one" ~/other
	expect_route claude-code 'GONE REACHABLE' 'has been removed'
	mv "$CLAUDE/two" "$CLAUDE/deux" && sed -i s/two/deux/ "$CLAUDE/deux/SKILL.md"
	run 0 sync
	expect_route claude-code 'GONE GONE' 'was removed on'
	expect_in "$(judged claude-code '.routes[1].reason')" 'renamed to ~/.claude/skills/deux'
	expect "$(judged claude-code .not_a_skill)" 2
}

test_nothing_to_look_at_is_never_a_pass() {
	run 3 reach
	expect_in "$ERR" 'no harness is in use'
	mkdir ~/.claude
	run 3 reach
	expect_in "$OUT" 'BLIND: there are no skills'
	make_skill "$CLAUDE/tidy-logs"
	run 3 reach
	expect_in "$OUT" 'BLIND: there are no routes'
	route_to tidy-logs
	run 0 reach
	expect "$OUT$ERR" 'claude-code: 1 of 1 route reachable; 1 of 1 skill offered'
	mkdir .claude && ln -s skills .claude/skills
	run 3 reach
	expect_in "$OUT" '/app/.claude/skills: Too many levels'
	[ ! -e "$STATE" ]
}

test_an_unreadable_root_is_blind() {
	skip_as_root
	make_skill "$CLAUDE/tidy-logs"
	mkdir -p .claude/skills && chmod 0 .claude/skills
	route_to tidy-logs
	run 3 reach
	expect_in "$OUT" '/app/.claude/skills: Permission denied'
}

test_each_instruction_file_is_read_once_through_imports() {
	make_skill "$CLAUDE/tidy-logs"
	mkdir docs
	printf '@AGENTS.md\n@docs/a.md\n`@docs/no.md`\n' >CLAUDE.md
	echo 'Run /tidy-logs. @../CLAUDE.md' | tee docs/no.md docs/extra.md >docs/a.md
	ln -s docs/a.md AGENTS.md
	expect "$(judged claude-code '.routes[].file')" "$HOME/app/AGENTS.md"
	expect "$(SKILLTRAIL_ROUTES=docs/extra.md verdicts claude-code)" 'REACHABLE REACHABLE'
	expect "$(SKILLTRAIL_ROUTES=docs/typo.md judged claude-code .blind)" true
	expect "$(verdicts gemini)" ''
}

test_routes_inside_skills_need_all() {
	make_skill "$CLAUDE/outer" 'The outer skill hands over to `dark-one`.'
	make_skill "$ROOT/dark-one"
	route_to outer
	expect "$(verdicts claude-code)" REACHABLE
	expect "$(verdicts claude-code --all)" 'REACHABLE DARK'
}

test_instructions_as_people_save_them() {
	local form
	make_skill "$CLAUDE/tidy-logs"
	for form in 'sed s/^/\xef\xbb\xbf/' 'sed s/$/\t\r/' 'iconv -t UTF-16' 'head -c -1'; do
		echo '/tidy-logs' | $form >CLAUDE.md
		expect "$(verdicts claude-code)" REACHABLE
	done
}

test_a_listing_over_the_budget_is_a_note() {
	local i
	for i in {1..40}; do
		make_skill "$CLAUDE/s$i"
		sed -i "s/For a test./$(printf %0$((300 + i))d 0)x/" "$CLAUDE/s$i/SKILL.md"
	done
	route_to s1
	run 0 reach
	expect_in "$OUT" 'of an assumed 8000 characters'
	expect_in "$OUT" 's40, s39, s38, s37, s36'
}

test_sarif_for_the_repository_alone() {
	make_skill .claude/skills/ops/tidy-logs
	make_skill "$CLAUDE/tidy-logs"
	echo 'Use the `tidy-logs` skill.' >CLAUDE.md
	run 0 reach
	run 1 reach --repo --sarif
	expect "$(jq -c '.version, (.runs[0].results[] | [.ruleId,
		(.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine)])' <<<"$OUT")" \
		$'"2.1.0"\n["DARK","CLAUDE.md",1]'
	rm CLAUDE.md
	run 3 reach --repo --sarif
	expect "$(jq .runs[0].invocations[0].executionSuccessful <<<"$OUT")" false
}

test_a_user_can_add_a_harness() {
	local profile=~/.config/skilltrail/rules/harnesses/acme.yaml
	mkdir -p "${profile%/*}"
	printf '%s\n' 'name: acme' 'roots: {user: [~/.acme/skills]}' 'loading:' '  max_depth: 2' \
		'  instructions: {project: [ACME.md]}' >"$profile"
	make_skill ~/.acme/skills/a/two-deep
	make_skill ~/.acme/skills/a/b/three-deep
	echo 'Use `two-deep` and `three-deep`.' >ACME.md
	run 1 reach
	expect "$(verdicts acme)" 'REACHABLE DARK'
	echo '  fatal: [boom]' >>"$profile"
	run 2 reach
	expect_in "$ERR" "acme.yaml:6: there is no fault 'boom'"
}

test_the_answer_names_its_directory() {
	make_skill "$CLAUDE/demo"
	route_to demo
	expect "$(ask .directory reach)" "$HOME/app"
}

test_a_broken_file_that_a_package_names_is_dark() {
	mkdir -p ~/kit ~/.pi/agent
	printf '\xef\xbb\xbf---\nname: tidy\ndescription: d\n---\n' >~/kit/tidy.md
	echo '{"pi": {"skills": ["tidy.md"]}}' >~/kit/package.json
	echo '{"packages": ["~/kit"]}' >~/.pi/agent/settings.json
	route_to tidy
	expect_route pi DARK 'byte order mark'
}
