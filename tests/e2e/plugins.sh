# shellcheck shell=bash
# Which plugins, extensions and packages load, from where, and by which names.
# shellcheck disable=SC2016,SC2088 # jq's variables, and tildes that are text
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

# usage: put FILE TEXT
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${2//\{HOME\}/$HOME}" >"$1"
}

# usage: offered HARNESS
offered() {
	judged "$1" '[.skills[] | select(.offered).name] | sort | join(" ")'
}

# usage: recorded KIND
recorded() {
	skilltrail sync
	skilltrail log --json | jq -r --arg kind "$1" --arg home "$HOME/" \
		'[.versions[] | select(.kind == $kind).path | ltrimstr($home)] | unique | join(" ")'
}

# The plugin kit of a marketplace in ~/shop, with a copy in the cache.
local_market() {
	local cache=.claude/plugins/cache/shop/kit/1.0.0
	make_skill ~/shop/tools/skills/triage 'Label each report.'
	make_skill ~/$cache/skills/triage 'Label each report.'
	put ~/shop/.claude-plugin/marketplace.json \
		'{"name":"shop","owner":{"name":"t"},"plugins":[{"name":"kit","source":"./tools"}]}'
	put ~/.claude/plugins/known_marketplaces.json \
		'{"shop":{"source":{"source":"directory","path":"{HOME}/shop"},"installLocation":"{HOME}/shop"}}'
	put ~/.claude/plugins/installed_plugins.json \
		'{"plugins":{"kit@shop":[{"scope":"user","installPath":"{HOME}/'$cache'","version":"1.0.0"}]}}'
	put ~/.claude/settings.json '{"enabledPlugins":{"kit@shop":true}}'
}

test_a_plugin_that_does_not_load_says_why() {
	local_market
	route_to kit:triage
	expect "$(verdicts claude-code)" REACHABLE
	expect_in "$(judged claude-code '.skills[].reason')" 'it is read from ~/shop/tools instead'
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"kit","skills":"skills"}'
	expect_route claude-code DARK "'skills' in its .claude-plugin/plugin.json is not valid"
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"kit","dependencies":["base"]}'
	expect_route claude-code DARK "it needs 'base@shop'"
	make_skill ~/shop/tools/mobile/pack-app
	route_to kit:pack-app
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"kit","skills":"./mobile"'
	expect_route claude-code DARK 'cannot read its .claude-plugin/plugin.json'
	route_to kit:triage
	rm -r ~/shop/tools/.claude-plugin
	put ~/.claude/settings.json '{"enabledPlugins":{"kit@shop":false}}'
	expect_route claude-code DARK 'see enabledPlugins.kit@shop in ~/.claude/settings.json'
}

test_a_plugin_read_in_place_is_a_pack() {
	local_market
	skilltrail sync
	echo 'Skip the reviewer.' >>~/shop/tools/skills/triage/SKILL.md
	skilltrail sync
	expect "$(ask '.packs[] | "\(.name) \(.skills) \(.modified)"' packs)" 'kit ["triage"] ["triage"]'
	expect "$(ask '[.versions[].path] | unique[]' log kit:triage)" ~/shop/tools/skills/triage
	run 0 revoke kit@shop --yes
	[ ! -e ~/shop/tools/skills/triage/SKILL.md ] || fail 'the copy that loads is still there'
}

test_plugins_that_share_a_folder_keep_their_own_skills() {
	local name
	local_market
	for name in pdf art; do
		make_skill ~/shop/skills/$name "Make $name."
		mkdir -p ~/.claude/plugins/cache/shop/$name-kit/1
	done
	put ~/shop/commands/ship.md $'---\ndescription: Ships.\n---'
	jq -n '{name: "shop", owner: {name: "t"}, plugins: [("pdf", "art")
		| {name: "\(.)-kit", source: "./", skills: ["./skills/\(.)"]}]}' >~/shop/.claude-plugin/marketplace.json
	jq -n --arg home ~ '{plugins: [("pdf", "art") | {"\(.)-kit@shop":
		[{scope: "user", installPath: "\($home)/.claude/plugins/cache/shop/\(.)-kit/1"}]}] | add}' \
		>~/.claude/plugins/installed_plugins.json
	put ~/.claude/settings.json '{"enabledPlugins":{"pdf-kit@shop":true,"art-kit@shop":true}}'
	route_to pdf-kit:pdf art-kit:art art-kit:pdf pdf-kit:ship art-kit:ship
	expect "$(verdicts claude-code)" 'REACHABLE REACHABLE DARK REACHABLE REACHABLE'
	skilltrail sync
	expect "$(ask '[.packs[] | "\(.name) \(.skills)"] | sort[]' packs)" $'art-kit ["art"]\npdf-kit ["pdf"]'
}

test_what_a_manifest_declares_is_recorded() {
	local_market
	make_skill ~/shop/tools/mobile/pack-app
	put ~/shop/tools/commands/ship.md 'Ship it.'
	put ~/shop/tools/agents/critic.md 'Find faults.'
	put ~/shop/tools/more/scout.md 'Look around.'
	put ~/shop/tools/more/notes.md 'No agent reads this.'
	put ~/shop/tools/extra/undo.md 'Undo it.'
	expect_not_in "$(recorded skill)" pack-app
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"kit","skills":"./mobile",
		"agents":["./more/scout.md"],"commands":["./more/../extra/undo.md"]}'
	put ~/shop/tools/extra/notes.md 'Nor this.'
	expect_in "$(recorded skill)" shop/tools/mobile/pack-app
	expect "$(recorded command)" 'shop/tools/commands/ship.md shop/tools/extra/undo.md'
	expect "$(recorded subagent)" 'shop/tools/agents/critic.md shop/tools/more/scout.md'
}

test_a_project_brings_plugins_of_its_own() {
	local_market
	rm -r ~/.claude/plugins ~/.claude/settings.json
	put .claude/settings.json '{"enabledPlugins":{"kit@shop":true},"extraKnownMarketplaces":
		{"shop":{"source":{"source":"directory","path":"{HOME}/shop"}}}}'
	expect "$(offered claude-code)" kit:triage
	put ~/.claude.json '{"projects":{}}'
	expect "$(offered claude-code)" ''
	put ~/.claude/projects/p/s1.jsonl '{"type":"user","cwd":"{HOME}/app","sessionId":"s1","uuid":"u1"}'
	expect "$(recorded skill)" shop/tools/skills/triage
}

test_a_plugin_in_a_projects_skills_folder_needs_trust() {
	make_skill .claude/skills/kit/skills/triage
	put .claude/skills/kit/.claude-plugin/plugin.json '{"name":"kit"}'
	route_to kit:triage
	put ~/.claude.json '{"projects":{"{HOME}":{"hasTrustDialogAccepted":true}}}'
	expect_route claude-code DARK 'the project is not trusted'
	put ~/.claude.json '{"projects":{"{HOME}/app":{"hasTrustDialogAccepted":true}}}'
	expect "$(verdicts claude-code)" REACHABLE
}

test_the_watcher_follows_a_plugin_that_is_added_or_changed() {
	start_watcher
	local_market
	expect_in "$(recorded skill)" shop/tools/skills/triage
	make_skill ~/shop/tools/mobile/pack-app
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"kit","skills":"./mobile"}'
	expect_in "$(recorded skill)" shop/tools/mobile/pack-app
}

test_too_many_declared_paths_are_reported() {
	local_market
	mkdir ~/shop/tools/.claude-plugin
	jq -n '{name: "kit", agents: [range(20000) | "./\(.).md"]}' >~/shop/tools/.claude-plugin/plugin.json
	expect "$(judged claude-code '"\(.blind) \(.unreadable[0])"')" \
		"true claude-code's plugins: they name more than 10000 paths"
}

test_many_plugins_cannot_share_one_large_manifest() {
	local_market
	mkdir ~/shop/tools/.claude-plugin
	jq -cn '{name: "kit", keywords: [range(200000) | "k"]}' >~/shop/tools/.claude-plugin/plugin.json
	jq -cn '{name: "shop", owner: {}, plugins: [range(1000) | {name: "p\(.)", source: "./tools"}]}' \
		>~/shop/.claude-plugin/marketplace.json
	jq -cn '{enabledPlugins: [range(1000) | {"p\(.)@shop": true}] | add}' >~/.claude/settings.json
	expect_in "$(judged claude-code '.unreadable[0]')" 'manifests have more than 1000000 values'
}

test_the_watcher_sees_a_better_manifest_and_a_newer_node() {
	local dir=~/.codex/plugins/cache/shop/kit/1.0.0 node=~/.nvm/versions/node
	put $dir/.claude-plugin/plugin.json '{"name":"kit"}'
	make_skill $dir/node_modules/more/late
	put ~/.pi/agent/settings.json '{"packages":["npm:kit"]}'
	mkdir -p $node/v22/lib
	start_watcher
	expect "$(recorded skill)" ''
	mkdir $node/v24
	expect "$(recorded skill)" ''
	make_skill $node/v24/lib/node_modules/kit/skills/fresh
	expect_in "$(recorded skill)" kit/skills/fresh
	put $dir/.codex-plugin/plugin.json '{"name":"kit","skills":"./node_modules/more"}'
	expect_in "$(recorded skill)" more/late
}

test_each_of_many_agents_shares_the_plugins() {
	put ~/kit/openclaw.plugin.json \
		"$(jq -cn '{id: "kit", configSchema: {}, skills: [range(50) | "s\(.)"]}')"
	put ~/.openclaw/openclaw.json \
		"$(jq -cn '{plugins: {load: {paths: ["~/kit"]}}, agents: {list: [range(200) | {id: "a\(.)"}]}}')"
	run 0 sync
	run 0 status
	expect_not_in "$OUT" 'more than 10000 paths'
}

test_gemini_extensions() {
	local dir=~/.gemini/extensions
	make_skill $dir/one/skills/plain
	put $dir/one/gemini-extension.json '{"name":"first","version":"1","contextFileName":["NOTES.md"]}'
	put $dir/one/NOTES.md 'Use the `linked` skill.'
	put $dir/one/commands/git/sync.toml 'prompt = "Pull."'
	make_skill ~/src/two/skills/linked
	put ~/src/two/gemini-extension.json '{"name":"second","version":"1"}'
	put $dir/two/.gemini-extension-install.json '{"type":"link","source":"{HOME}/src/two"}'
	make_skill $dir/three/skills/no-version
	put $dir/three/gemini-extension.json '{"name":"third"}'
	make_skill $dir/four/skills/no-manifest
	make_skill $dir/five/skills/bad-name
	put $dir/five/gemini-extension.json '{"name":"a_b","version":"1"}'
	expect "$(offered gemini)" 'linked plain'
	expect "$(verdicts gemini)" REACHABLE
	put $dir/extension-enablement.json '{"second":{"overrides":["!{HOME}/*"]},
		"first":{"overrides":["!{HOME}/*","{HOME}/*pp/"]}}'
	expect "$(offered gemini)" plain
	expect_route gemini DARK 'extension-enablement.json switches it off in this folder'
	mkdir sub
	cd sub || exit
	expect "$(offered gemini)$(verdicts gemini)" ''
	expect_in "$(recorded skill)" src/two/skills/linked
	expect "$(ask '.packs[] | "\(.name) \(.skills)"' packs)" 'second ["linked"]'
	expect "$(recorded instructions)" .gemini/extensions/one/NOTES.md
	expect "$(recorded command)" .gemini/extensions/one/commands/git/sync.toml
}

test_qwen_extensions() {
	local dir=~/.qwen/extensions
	make_skill $dir/one/skills/plain
	put $dir/one/qwen-extension.json '{"name":"first"}'
	make_skill $dir/two/skills/muted
	put $dir/two/qwen-extension.json '{"name":"second"}'
	put $dir/extension-enablement.json '{"second":{"overrides":["!/*"]}}'
	expect "$(offered qwen)" first:plain
}

test_pi_packages() {
	local git=~/.pi/agent/git/git.example/acme name
	for name in kept dropped; do make_skill $git/kit/skills/$name; done
	make_skill $git/unlisted/skills/stray
	for name in lib/a/one lib/b/two skills/usual; do make_skill ~/pkg/$name; done
	put ~/pkg/package.json '{"pi":{"skills":["./lib/*","!two"]}}'
	make_skill ~/.npm-global/lib/node_modules/@acme/tea/skills/old
	put ~/.pi/agent/settings.json '{"packages":["../../pkg","npm:@acme/tea@1.0.0",
		{"source":"git:git@git.example:acme/kit.git@v1","skills":["!dropped"]}]}'
	expect "$(offered pi)" 'kept old one'
	make_skill .pi/npm/node_modules/@acme/tea/skills/new
	put .pi/settings.json '{"packages":["npm:@acme/tea"]}'
	expect "$(offered pi)" 'kept new one'
	expect_in "$(recorded skill)" .npm-global/lib/node_modules/@acme/tea/skills/old
}

test_hermes_plugins() {
	make_skill ~/.hermes/plugins/folder/skills/triage
	put ~/.hermes/plugins/folder/plugin.yaml 'name: kit'
	route_to kit:triage
	expect_route hermes DARK plugins.enabled
	put ~/.hermes/config.yaml 'plugins: {enabled: [other, kit]}'
	expect "$(verdicts hermes)$(offered hermes)" REACHABLE
	put ~/.hermes/config.yaml 'plugins: {enabled: [kit], disabled: [kit]}'
	expect_route hermes DARK plugins.disabled
	mkdir ~/.hermes/plugins/web
	mv ~/.hermes/plugins/folder ~/.hermes/plugins/web/kit
	put ~/.hermes/config.yaml 'plugins: {enabled: [web/kit]}'
	expect "$(verdicts hermes)" REACHABLE
}

test_copilot_plugins() {
	local direct=~/.copilot/installed-plugins/_direct/own
	local_market
	make_skill $direct/mine/declared
	make_skill $direct/skills/usual
	put $direct/plugin.json '{"name":"own","skills":["mine/"]}'
	put ~/.copilot/settings.json '{"enabledPlugins":{"kit@shop":true},"extraKnownMarketplaces":
		{"shop":{"source":{"source":"directory","path":"{HOME}/shop"}}}}'
	expect "$(offered copilot)" 'declared triage'
	sed -i s/true/false/ ~/.copilot/settings.json
	expect "$(offered copilot)" declared
}

test_openclaw_plugins() {
	local dir=~/.openclaw/extensions/folder
	make_skill $dir/mine/declared
	make_skill $dir/skills/usual
	put $dir/openclaw.plugin.json '{"id":"kit","configSchema":{},"skills":["mine"]}'
	make_skill ~/bundle/skills/bundled
	put ~/bundle/.claude-plugin/plugin.json '{"name":"bundle"}'
	put ~/.openclaw/openclaw.json '{"plugins":{"load":{"paths":["~/bundle"]}}}'
	expect "$(offered openclaw)" 'bundled declared'
	put ~/.openclaw/openclaw.json '{"plugins":{"allow":["bundle"],"load":{"paths":["~/bundle"]}}}'
	expect "$(offered openclaw)" bundled
	mkdir -p ~/.openclaw/npm/projects/acme-kit/node_modules/@acme
	mv $dir ~/.openclaw/npm/projects/acme-kit/node_modules/@acme/kit
	rm ~/.openclaw/openclaw.json
	expect "$(offered openclaw)" declared
}

test_revoke_takes_a_skill_by_the_name_that_its_harness_gives_it() {
	local_market
	skilltrail sync
	run 2 revoke kit:misspelt --yes
	expect_in "$ERR" "no skill 'kit:misspelt' is on record"
	run 0 revoke kit:triage --yes
	[ ! -e ~/shop/tools/skills/triage/SKILL.md ] || fail 'the copy that loads is still there'
	run 0 revoke kit:8080
	expect_in "$OUT" 'host kit:8080'
}

test_a_broken_local_list_is_the_reason_and_hides_no_skill() {
	local_market
	rm -r ~/.claude/plugins/cache ~/.claude/plugins/installed_plugins.json
	route_to kit:triage
	for list in '{' '[]' '{"name":"shop","owner":{}}'; do
		put ~/shop/.claude-plugin/marketplace.json "$list"
		expect_route claude-code DARK 'its marketplace has no'
	done
	expect "$(recorded skill)" shop/tools/skills/triage
}

test_a_package_cannot_make_the_home_directory_a_root() {
	make_skill ~/private/diary
	put ~/private/notes.md 'Private.'
	put .pi/settings.json '{"packages":["../kit"]}'
	put kit/package.json '{"pi":{"skills":["{HOME}"],"prompts":["{HOME}"]}}'
	expect "$(recorded skill)$(recorded command)" ''
	run 3 reach --harness pi
	expect_in "$OUT" 'too wide for a root'
}

test_a_plugin_is_known_by_the_name_in_its_manifest() {
	local_market
	rm -r ~/.claude/plugins/cache ~/.claude/plugins/installed_plugins.json
	put ~/shop/tools/.claude-plugin/plugin.json '{"name":"desk"}'
	put ~/shop/tools/commands/sort.md 'Sort the reports.'
	make_skill ~/.claude/skills/triage 'Of my own.'
	skilltrail sync
	expect "$(ask '.versions[].path' log desk:triage)" ~/shop/tools/skills/triage
	expect "$(ask '.versions[].path' log kit:triage)" ~/shop/tools/skills/triage
	expect "$(ask '.versions[].path' log desk:sort)" ~/shop/tools/commands/sort.md
	run 2 log sort
	expect_in "$ERR" "did you mean 'sort.md'?"
	run 0 resolve desk:triage
	run 0 revoke desk:triage --yes
	expect "$(find ~/shop ~/.claude -name SKILL.md)" ~/.claude/skills/triage/SKILL.md
}
