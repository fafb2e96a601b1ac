# shellcheck shell=bash
# Claude Code's and Codex's roots, settings and front matter, as they were seen
# on the real programs.
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

MANAGED=$SKILLTRAIL_ETC/claude-code

# usage: offered HARNESS
offered() {
	judged "$1" '[.skills[] | select(.offered).name] | sort | "[" + join(" ") + "]"'
}

# usage: offered_file HARNESS NAME
offered_file() {
	judged "$1" ".skills[] | select(.offered and .name == \"$2\").file"
}

# usage: put FILE LINE...
put() {
	mkdir -p "$(dirname "$1")"
	printf '%b\n' "${@:2}" >"$1"
}

# usage: with_fields FOLDER LINE...
with_fields() {
	put "$1/SKILL.md" --- "${@:2}" --- Text.
}

# usage: override FILE NAME VALUE
override() {
	put "$1" "{\"skillOverrides\": {\"$2\": \"$3\"}}"
}

# usage: entry LINE ENABLED
entry() {
	printf '[[skills.config]]\n%b\nenabled = %s\n' "$1" "$2"
}

add_worktree() {
	git init -q
	git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m Start
	git worktree add -q ~/task
}

test_system_wide_skills_load_and_are_recorded() {
	make_skill "$MANAGED/.claude/skills/both"
	make_skill "$CLAUDE/both"
	put "$MANAGED/.claude/commands/ship.md" Ship.
	make_skill "$SKILLTRAIL_ETC/codex/skills/admin"
	expect "$(offered claude-code)" '[both ship]'
	expect "$(offered_file claude-code both)" "$MANAGED/.claude/skills/both/SKILL.md"
	expect "$(offered codex)" '[admin]'
	run 0 sync
	expect "$(changes admin)" "$(changes "$MANAGED/.claude/skills/both")"
}

test_the_skills_in_codexs_memory_are_recorded_and_not_listed() {
	run 0 sync
	make_skill ~/.codex/memories/skills/learnt
	run 0 sync
	expect "$(changes learnt)" created
	expect "$(offered codex)" '[]'
}

test_a_worktree_that_lacks_a_root_gets_the_main_checkouts() {
	add_worktree
	make_skill .claude/skills/main
	make_skill .agents/skills/main
	put .claude/commands/ship.md Ship.
	cd ~/task || exit
	expect "$(offered claude-code)" '[main ship]'
	expect "$(offered codex)" '[]'
	expect "$(judged claude-code '.skills | length' --repo)" 0
	mkdir -p .claude/skills
	expect "$(offered claude-code)" '[ship]'
}

test_claude_code_searches_only_below_the_home_directory() {
	make_skill "$CLAUDE/usual"
	make_skill ~/notes/.claude/skills/near
	make_skill ~/moved/skills/moved
	mkdir ~/notes/deep
	cd ~/notes/deep || exit
	expect "$(CLAUDE_CONFIG_DIR=~/moved offered claude-code)" '[moved near]'
}

test_claude_code_reads_each_settings_file_from_its_own_place() {
	local name
	add_worktree
	for name in a b c d e f; do
		make_skill "$CLAUDE/$name"
	done
	override .claude/settings.json a off
	override .claude/settings.local.json b off
	override ~/task/.claude/settings.local.json c off
	override ~/task/sub/.claude/settings.json d off
	override ~/task/sub/.claude/settings.local.json e off
	override ~/.claude/settings.json 'f*' off
	cd ~/task/sub || exit
	expect "$(offered claude-code)" '[a c f]'
	override "$MANAGED/managed-settings.json" d on
	expect "$(offered claude-code)" '[a c d f]'
	override "$MANAGED/managed-settings.d/team.json" d off
	expect "$(offered claude-code)" '[a c f]'
}

test_claude_code_ignores_a_flawed_settings_file_unless_it_is_managed() {
	local text
	make_skill "$CLAUDE/a"
	for text in '"a": "off", "b": false' '"a": "off",' '"a": "off" /* why */'; do
		put ~/.claude/settings.json "{\"skillOverrides\": {$text}}"
		expect "$(offered claude-code)" '[a]'
	done
	put "$MANAGED/managed-settings.json" '{"skillOverrides": {"a": "off", "b": false}}'
	expect "$(offered claude-code)" '[]'
}

test_only_managed_settings_can_shut_out_the_users_skills() {
	make_skill "$CLAUDE/mine"
	make_skill "$MANAGED/.claude/skills/theirs"
	put ~/.claude/settings.json '{"strictPluginOnlyCustomization": ["skills"]}'
	expect "$(offered claude-code)" '[mine theirs]'
	mv ~/.claude/settings.json "$MANAGED/managed-settings.json"
	expect "$(offered claude-code)" '[theirs]'
}

test_one_setting_can_remove_the_whole_listing() {
	make_skill "$CLAUDE/a"
	make_skill ~/.agents/skills/a
	make_skill ~/.codex/skills/.system/b
	put ~/.claude/settings.json '{"permissions": {"deny": ["Skill"]}}'
	expect "$(offered claude-code)" '[]'
	put ~/.codex/config.toml '[skills.bundled]' 'enabled = false'
	expect "$(offered codex)" '[a]'
	put ~/.codex/config.toml '[skills]' 'include_instructions = false'
	expect "$(offered codex)" '[]'
}

test_a_command_may_be_a_folder_with_a_skill_file() {
	local root=~/.claude/commands
	with_fields $root/group/one 'paths: src/*'
	put $root/group/one/beside.md Text.
	put $root/group/one/sub/below.md Text.
	put $root/two/skill.md Text.
	put $root/node_modules/three.md Text.
	make_skill "$CLAUDE/node_modules"
	make_skill "$CLAUDE/Synced"
	expect "$(offered claude-code)" '[group:one group:one:sub:below node_modules two]'
}

test_a_skill_for_the_user_alone_hides_no_other_from_the_model() {
	with_fields "$CLAUDE/ship" 'disable-model-invocation: true'
	make_skill .claude/skills/ship
	expect "$(offered_file claude-code ship)" "$PWD/.claude/skills/ship/SKILL.md"
}

# The keys that keep a skill back count only if the block can be read.
test_claude_codes_front_matter() {
	local off='disable-model-invocation: true'
	with_fields "$CLAUDE/off-1" 'disable-model-invocation: On'
	with_fields "$CLAUDE/off-2" 'paths: "**, src/*"'
	with_fields "$CLAUDE/off-3" 'tags:' '\t- a' "$off"
	with_fields "$CLAUDE/off-4" 'description: [beta] Text' "$off"
	with_fields "$CLAUDE/off-5" 'description: a: b\r' "$off\r"
	put "$CLAUDE/off-6/SKILL.md" --- "$off" ----
	with_fields "$CLAUDE/a" 'disable-model-invocation: [true]'
	with_fields "$CLAUDE/b" 'paths: ["**"]' 'description: a: b'
	with_fields "$CLAUDE/c" 'paths: ""'
	with_fields "$CLAUDE/d" 'description: Use when:' "$off"
	with_fields "$CLAUDE/e" 'description: a --- b' "$off"
	with_fields "$CLAUDE/f" 'description: [beta] Text\r' "$off\r"
	mkdir "$CLAUDE/g"
	iconv -t UTF-16 "$CLAUDE/off-1/SKILL.md" >"$CLAUDE/g/SKILL.md"
	expect "$(offered claude-code)" '[a b c d e f g]'
}

test_codexs_front_matter() {
	local root=~/.agents/skills d='description: Text.' wide
	wide=$(printf 'é%.0s' {1..64})
	with_fields $root/bad-1 "$d" 'globs: **/*.ts'
	with_fields $root/bad-2 'description: Use when:'
	with_fields $root/bad-3 "$d" 'metadata: text'
	with_fields $root/bad-4 "$d" 'name: [a]'
	with_fields $root/bad-5 "$d" "name: $wide$wide$wide"
	with_fields $root/bad-6 "$d"
	put $root/bad-6/agents/openai.yaml 'policy: {products: [chatgpt]}'
	with_fields $root/a 'description: 42'
	with_fields $root/b "$d" 'metadata:' '  author: a: b'
	with_fields $root/c 'description: [beta] Text'
	put $root/d/SKILL.md ' ---' "$d" ' ---'
	with_fields $root/e "$d" 'name: |' '  e' '  too'
	with_fields $root/f "$d" "name: $wide"
	expect "$(offered codex)" "[a b c d e too $wide]"
}

test_the_users_last_entry_for_a_skill_decides_in_codex() {
	local name
	for name in back both project relative spaced system wild; do
		make_skill ~/.codex/skills/$name
	done
	{
		entry 'name = "back"' false
		entry 'path = "~/.codex/skills/back/SKILL.md"' true
		entry 'name = "both"\npath = "skills/both/SKILL.md"' false
		entry 'path = "skills/relative/SKILL.md"' false
		entry 'name = " spaced "' false
		entry 'name = "wi*"' false
		printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD"
	} >~/.codex/config.toml
	put .codex/config.toml "$(entry 'name = "project"' false)" "$(entry 'name = "spaced"' true)"
	put "$SKILLTRAIL_ETC/codex/config.toml" "$(entry 'name = "system"' false)"
	expect "$(offered codex)" '[back both project system wild]'
}

test_codex_finds_a_projects_top_by_its_markers() {
	make_skill .agents/skills/top
	make_skill .codex/skills/layer
	make_skill lib/.agents/skills/lib
	mkdir lib/src lib/.git
	touch .git/HEAD
	cd lib/src || exit
	expect "$(offered codex)" '[layer lib]'
	rmdir ../.git
	put .codex/config.toml 'project_root_markers = []'
	expect "$(offered codex)" '[layer lib top]'
	put ~/.codex/config.toml 'project_root_markers = ["WORKSPACE"]'
	expect "$(offered codex)" '[]'
	touch ../WORKSPACE
	expect "$(offered codex)" '[lib]'
}
