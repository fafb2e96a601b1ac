# shellcheck shell=bash
# How settings and trust change what the harnesses load, and what is recorded.
# shellcheck disable=SC2016,SC2088 # backticks and tildes are text here
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

test_cursors_skills_are_recorded_but_never_judged() {
	make_skill ~/.cursor/skills/tidy
	mkdir ~/.claude
	route_to tidy
	expect "$(ask_verdict '[.harnesses[].harness] | join(" ")' reach)" claude-code
	expect "$(judged claude-code '.routes[0].reason')" \
		'it is only in ~/.cursor/skills, which claude-code does not read'
	run 2 reach --harness cursor
	expect_in "$ERR" 'its loading rules are not known'
	run 0 sync
	expect_in "$(ask '.versions[].path' log)" ~/.cursor/skills/tidy
}

# usage: offered HARNESS [OPTION...]
offered() {
	judged "$1" '[.skills[] | select(.offered).name] | sort | join(" ")' "${@:2}"
}

# usage: skills ROOT NAME...
skills() {
	local name
	for name in "${@:2}"; do
		make_skill "$1/$name"
	done
}

# usage: with_field FOLDER LINE
with_field() {
	make_skill "$1"
	sed -i "1a $2" "$1/SKILL.md"
}

# usage: put FILE TEXT
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$2" >"$1"
}

recorded() {
	run 0 sync
	ask '[.versions[].path] | unique[]' log | sed "s|^$HOME/||" | xargs
}

test_copilot_refuses_odd_names_and_long_descriptions() {
	local n
	for n in 1024 1025; do
		put ~/.copilot/skills/d$n/SKILL.md "$(printf -- '---\ndescription: %0*dé\n---' $((n - 1)) 0)"
	done
	skills ~/.copilot/skills a_b.c café a@b ./-lead Upper
	skills ~/extra listed
	skills ~/tilde unexpanded
	skills near relative
	put ~/.copilot/settings.json '{"disabledSkills": ["upper"],
		"skillDirectories": ["'"$HOME"'/extra", "~/tilde", "near"]}'
	expect "$(offered copilot)" 'Upper a_b.c d1024 listed relative'
	echo 'Use the `d1025` skill.' >AGENTS.md
	expect_route copilot DARK "over copilot's limit of 1024 characters"
}

test_qwen_drops_only_the_settings_of_an_untrusted_folder() {
	skills ~/.qwen/skills Upper dormant woken local-off old.backup-1-2
	skills ~/extra listed
	skills .qwen/skills ours
	put .qwen/settings.json '{"skills": {"disabled": ["local-off"], "directories": ["~/extra"]}}'
	put ~/.qwen/trustedFolders.json "{\"$PWD\": \"DO_NOT_TRUST\"}"
	put ~/.qwen/settings.json '{"skills": {"disabled": ["upper"],
		"defaultDisabled": ["dormant", "woken"], "enabled": ["woken"]}}'
	expect "$(offered qwen)" 'listed ours woken'
	put ~/.qwen/settings.json '{"security": {"folderTrust": {"enabled": true}}}'
	expect "$(offered qwen)" 'Upper dormant local-off ours woken'
	put ~/.qwen/settings.json '{"skills": {"disabledLevels": ["user"]}}'
	expect "$(offered qwen)" ours
}

test_gemini_reads_nothing_of_a_folder_that_is_not_trusted() {
	skills ~/.gemini/skills mine
	skills .gemini/skills ours
	route_to ours
	put .gemini/settings.json '{"skills": {"disabled": ["MINE"]},
		"security": {"folderTrust": {"enabled": false}}}'
	expect "$(offered gemini)" ours
	put ~/.gemini/trustedFolders.json "{\"$HOME\": \"DO_NOT_TRUST\"}"
	expect "$(offered gemini)" mine
	expect_route gemini DARK 'not trusted in ~/.gemini/trustedFolders.json'
	expect "$(offered gemini --repo)" ours
	expect "$(GEMINI_CLI_TRUST_WORKSPACE=true offered gemini)" ours
	put ~/.gemini/trustedFolders.json "{\"$PWD/x\": \"TRUST_PARENT\", \"$HOME\": \"DO_NOT_TRUST\"}"
	expect "$(offered gemini)" ours
	put ~/.gemini/trustedFolders.json '{'
	expect "$(judged gemini .blind)" true
}

test_gemini_takes_the_systems_settings_last_and_not_a_parents() {
	mkdir inner
	put .gemini/settings.json '{"skills": {"disabled": ["mine"]}}'
	skills ~/.gemini/skills mine
	cd inner || exit
	expect "$(offered gemini)" mine
	put ~/.gemini/settings.json '{"skills": {"enabled": true}}'
	put "$SKILLTRAIL_ETC/gemini-cli/settings.json" '{"skills": {"enabled": false}}'
	expect "$(offered gemini)" ''
}

test_opencode_reads_the_last_list_of_paths_and_every_permission() {
	local config=~/.config/opencode/opencode.json
	skills ~/tilde/group first
	skills ~/variable second
	skills near relative denied
	skills "$CLAUDE" borrowed
	put $config '{"skills": {"paths": ["~/tilde", "{env:HOME}/variable"]}}'
	expect "$(offered opencode)" 'borrowed first second'
	put .opencode/opencode.json '{"skills": {"paths": ["near"]},
		"permission": {"skill": {"den*": "deny"}}}'
	expect "$(offered opencode)" 'borrowed relative'
	route_to borrowed
	OPENCODE_DISABLE_CLAUDE_CODE=1 expect_route opencode DARK 'while OPENCODE_DISABLE_CLAUDE_CODE is set'
	expect_in "$(recorded)" 'app/near/relative tilde/group/first variable/second'
	put .opencode/opencode.json '{"tools": {"skill": false}}'
	expect "$(offered opencode)" ''
	put .opencode/opencode.json '{"permission": {"*": "deny", "skill": {"first": "allow"}}}'
	expect "$(offered opencode)" first
}

test_instructions_under_their_other_names_are_searched() {
	skills "$ROOT" one two three
	put ~/.claude/CLAUDE.md 'Use the `one` skill.'
	put CONTEXT.md 'Use the `two` skill.'
	put AGENTS.MD 'Use the `three` skill.'
	expect "$(judged opencode '[.routes[].name] | join(" ")')" 'one two'
	expect "$(judged pi '.routes[].name')" three
}

test_pi_filters_each_scope_by_its_own_settings() {
	skills ~/.pi/agent/skills minus g-one g-two kept group/ignored twice
	skills ~/extra twice
	skills ~/one single passed-over
	skills .pi/skills ours
	skills near relative
	put ~/.pi/agent/skills/group/.ignore ignored
	put ~/.pi/agent/settings.json '{"skills": ["-skills/minus/SKILL.md", "!g-*",
		"+skills/g-two", "!ours", "~/extra", "~/one/single/SKILL.md"]}'
	put .pi/settings.json '{"skills": ["../near", "!kept"]}'
	expect "$(offered pi)" 'g-two kept ours relative single twice'
	expect "$(judged pi '.skills[] | select(.offered).file' | grep -E 'twice|relative')" \
		"$(printf '%s/SKILL.md\n' ~/app/near/relative ~/extra/twice)"
}

test_pi_loads_a_loose_file_that_its_settings_name() {
	local name
	for name in named linked beside; do
		put ~/$name.md "$(printf -- '---\nname: %s\ndescription: d\n---' $name)"
	done
	skills ~/folder.md inside
	ln -s ~/linked.md link.md
	put ~/.pi/agent/settings.json '{"skills": ["~/named.md", "~/folder.md", "~/later.md"]}'
	put .pi/settings.json '{"skills": ["../link.md"]}'
	expect "$(offered pi)" 'inside linked named'
	start_watcher
	expect "$(recorded)" 'folder.md/inside linked.md named.md'
	cp ~/beside.md ~/later.md
	expect_in "$(recorded)" later.md
}

test_pis_globs_choose_among_the_skills_that_its_settings_name() {
	skills ~/.pi/agent/skills usual
	skills ~/extra g-one g-two other
	skills ~/unnamed g-three
	put ~/.pi/agent/settings.json '{"skills": ["~/extra", "g-*", "!g-two", "~/unnamed/*"]}'
	expect "$(offered pi)" 'g-one usual'
}

test_a_setting_cannot_make_the_home_directory_a_root() {
	skills ~/private diary
	put .pi/settings.json '{"skills": ["~"]}'
	run 3 reach --harness pi
	expect_in "$OUT" 'too wide for a root'
	expect "$(offered pi)" ''
}

test_a_setting_lists_only_so_many_roots() {
	put .pi/settings.json "$(jq -cn '{skills: [range(100000) | "r\(.)"]}')"
	run 3 reach --harness pi
	expect_in "$OUT" "the setting 'skills' lists more than 256 paths"
	put opencode.json "$(jq -cn '{instructions: [range(100000) | "r\(.).md"]}')"
	run 3 reach --harness opencode
	expect_in "$OUT" "the setting 'instructions' lists more than 256 paths"
}

test_hermes_reads_anchors_platforms_and_quoted_lists() {
	skills ~/.hermes/skills merged in-cli in-chat
	with_field ~/.hermes/skills/capital 'platforms: [Linux]'
	with_field ~/.hermes/skills/elsewhere 'platforms: [macOS]'
	skills ~/team shared
	skills ~/.hermes/made own
	cat >~/.hermes/config.yaml <<-'EOF'
		base: &base {disabled: [merged], create_dir: made}
		skills:
		  <<: *base
		  external_dirs: $HOME/team
		  platform_disabled: {cli: "['in-cli']", telegram: [in-chat]}
	EOF
	expect "$(offered hermes)" 'capital in-chat own shared'
	expect "$(HERMES_PLATFORM=telegram offered hermes)" 'capital in-cli own shared'
}

test_a_session_has_one_hermes_profile_and_the_record_has_all() {
	skills ~/.hermes/skills usual
	start_watcher
	skills ~/.hermes/profiles/work/skills own
	skills ~/team shared
	put ~/.hermes/profiles/work/config.yaml 'skills: {external_dirs: [~/team]}'
	put ~/.hermes/profiles/work/memories/MEMORY.md 'Tea at four.'
	expect "$(offered hermes)" usual
	expect "$(recorded)" \
		'.hermes/profiles/work/memories/MEMORY.md .hermes/profiles/work/skills/own .hermes/skills/usual team/shared'
	put ~/.hermes/active_profile work
	expect "$(offered hermes)" 'own shared'
}

test_openclaw_judges_the_agent_whose_workspace_it_is() {
	skills ~/desk/skills main-one
	skills ~/desk/docs/skills docs-one unlisted
	skills ~/.openclaw/agents/docs/agent/workshop-skills learned
	skills skills not-a-root
	put ~/.openclaw/openclaw.json "// Mine.
		{agents: {defaults: {workspace: '~/desk'}, entries: {
		  Docs: {skills: ['docs-one', 'learned',]}, main: {default: true}}}}"
	echo 'Use the `docs-one` skill.' | tee ~/desk/SOUL.md >~/desk/docs/MEMORY.md
	expect "$(offered openclaw)" main-one
	expect "$(offered openclaw --repo)" ''
	cd ~/desk/docs || exit
	expect "$(offered openclaw)" 'docs-one learned'
	expect "$(verdicts openclaw)" REACHABLE
	cd ~/desk || exit
	expect "$(offered openclaw --repo)" main-one
}

test_every_workspace_of_openclaw_is_recorded_as_it_appears() {
	skills ~/.openclaw/workspace/skills first
	skills skills not-a-root
	skills ~/desk/skills second
	put ~/desk/memory/2026-01-01.md 'Tea at four.'
	skills ~/extra third
	start_watcher
	expect "$(recorded)" .openclaw/workspace/skills/first
	put ~/.openclaw/agents.json5 "{list: [{id: 'a', workspace: '~/desk'}, {id: 'b'}]}"
	put ~/.openclaw/openclaw.json '{agents: {$include: "./agents.json5"}}'
	put ~/.openclaw/workspace-b/SOUL.md 'Be brief.'
	expect_in "$(recorded)" \
		'.openclaw/workspace-b/SOUL.md .openclaw/workspace/skills/first desk/memory/2026-01-01.md desk/skills/second'
	skills ~/.openclaw-work/workspace/skills fourth
	put ~/.openclaw-work/openclaw.json "{skills: {load: {extraDirs: ['~/extra']}}}"
	expect_in "$(recorded)" .openclaw-work/workspace/skills/fourth
	expect_in "$(recorded)" extra/third
	expect_not_in "$(recorded)" not-a-root
	put ~/.openclaw/agents.json5 "{list: [{id: 'b'}, {id: 'a'}]}"
	expect "$(offered openclaw)" first
	skills "$ROOT" personal
	expect "$(OPENCLAW_PROFILE=work offered openclaw)" 'fourth third'
}

test_openclaw_offers_a_skill_only_if_its_needs_are_met() {
	local name needs
	while read -r name needs; do
		with_field ~/.openclaw/skills/"$name" "metadata: $needs"
	done <<-'EOF'
		no-program {clawdbot: {requires: {bins: [sh, no-such-program]}}}
		always {openclaw: {always: true, requires: {bins: [no-such-program]}}}
		any {openclaw: {requires: {anyBins: [no-such-program, sh]}}}
		variables {openclaw: {requires: {env: [HOME, K_A, K_B, K_C]}}}
		no-variable {openclaw: {requires: {env: [K_B]}}}
		setting {openclaw: {requires: {config: [env.vars, browser.enabled]}}}
		no-setting {openclaw: {requires: {config: [channels.chat]}}}
		keyed {openclaw: {skillKey: other}}
		quoted '{openclaw: {os: ["darwin"]}}'
	EOF
	put ~/.openclaw/.env 'export K_C=1'
	put ~/.openclaw/openclaw.json "{env: {vars: {K_A: '1'}},
		skills: {entries: {other: {enabled: false}, variables: {env: {K_B: '1'}}}}}"
	expect "$(offered openclaw)" 'always any setting variables'
	put ~/.openclaw/workspace/AGENTS.md 'Use the `no-program` skill.'
	expect_route openclaw DARK "requires.bins in its front matter, which asks for 'no-such-program'"
}

test_openclaw_follows_only_links_that_stay_inside() {
	local dir=~/.openclaw/workspace/skills
	skills $dir/.store inside
	skills ~/allowed allowed
	skills ~/away away
	ln -s .store/inside ~/allowed/allowed ~/away/away $dir
	put ~/.openclaw/openclaw.json "{skills: {load: {allowSymlinkTargets: ['~/allowed']}}}"
	expect "$(offered openclaw)" 'allowed inside'
	put ~/.openclaw/workspace/AGENTS.md 'Use the `away` skill.'
	expect_route openclaw DARK 'a link that leaves the root'
	expect_cure openclaw
}

test_settings_that_include_themselves_are_blind() {
	put ~/.openclaw/openclaw.json '{$include: ["openclaw.json", "openclaw.json"]}'
	run 3 reach --harness openclaw
	expect_in "$OUT" 'in a loop'
	put ~/.openclaw/openclaw.json '{skills: {$include: "gone.json5"}}'
	run 3 reach --harness openclaw
	expect_in "$OUT" 'gone.json5: it is included, and cannot be found'
}
