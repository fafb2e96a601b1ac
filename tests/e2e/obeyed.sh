# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown
# Which single files are recorded, and as what kind.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"
export ALSO_WITH='fanotify poll'

SECRET=Vq83kTz1mPw9

# usage: put FILE LINE...
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

# usage: recorded CHANGE
# Prints "KIND PATH" for each such version, sorted, with paths from the home.
recorded() {
	ask ".versions[] | select(.change == \"$1\") | \"\(.kind) \(.path | ltrimstr(\"$HOME/\"))\"" \
		log -n 1000 | sort
}

# usage: stored FILE...
# Prints how many of the files are blobs in the store.
stored() {
	local file count=0
	for file; do
		count=$((count + $(sql "SELECT count(*) FROM blob
			WHERE hash = x'$(sha256sum <"$file" | cut -c 1-64)'")))
	done
	echo $count
}

every_kind() {
	sort <<-END
		instructions .claude/CLAUDE.md
		instructions .codex/AGENTS.override.md
		instructions .gemini/GEMINI.md
		instructions .copilot/copilot-instructions.md
		instructions app/AGENTS.md
		instructions app/CLAUDE.local.md
		instructions app/.claude/CLAUDE.md
		instructions app/.pi/SYSTEM.md
		instructions app/QWEN.md
		rule .claude/rules/style.md
		rule app/.claude/rules/api/errors/codes.md
		rule app/.cursor/rules/web.mdc
		rule app/.github/instructions/go.instructions.md
		command .claude/commands/git/ship.md
		command .gemini/commands/plan.toml
		command app/.opencode/command/test.md
		command .pi/agent/skills/loose.md
		subagent .claude/agents/team/reviewer.md
		subagent app/.codex/agents/tester.toml
		memory .claude/projects/-app/memory/MEMORY.md
		memory .codex/memories/MEMORY.md
		memory .qwen/memories/user.md
		memory app/.claude/agent-memory/reviewer/MEMORY.md
	END
}

make_every_kind() {
	local path
	while read -r _ path; do
		put ~/"$path" "The file $path."
	done < <(every_kind)
	put README.md 'No agent obeys this.'
	put .claude/rules/notes.json '{}'
	put ~/.claude/settings.json '{}'
}

test_every_kind_is_found() {
	make_every_kind
	run 0 sync
	expect "$(recorded found)" "$(every_kind)"
	run 0 verify
}

test_every_kind_may_appear_change_and_go_under_a_watcher() {
	local path
	run 0 sync
	start_watcher
	make_every_kind
	settle
	expect "$(recorded created)" "$(every_kind)"
	while read -r _ path; do
		echo 'One more line.' >>~/"$path"
	done < <(every_kind)
	settle
	expect "$(recorded modified)" "$(every_kind)"
	while read -r _ path; do
		rm ~/"$path"
	done < <(every_kind)
	settle
	expect "$(recorded removed)" "$(every_kind)"
	expect "$(gaps | sed s/polling//g | xargs)" ''
}

test_imports_are_followed_as_they_change() {
	put CLAUDE.md 'See @docs/a.md.' '`@docs/code.md`' '```' '@docs/fenced.md' '```' \
		'<!-- @docs/comment.md -->' 'Write to me@docs/mail.md'
	put docs/a.md '@../CLAUDE.md @my\ notes.md#part @~/shared/later.md'
	put 'docs/my notes.md' 'Spaces.'
	put docs/code.md x
	cp docs/code.md docs/fenced.md
	cp docs/code.md docs/comment.md
	cp docs/code.md docs/mail.md
	start_watcher
	run 0 sync
	expect "$(ask '[.versions[].skill] | sort | join(",")' log)" 'CLAUDE.md,a.md,my notes.md'
	put ~/shared/later.md 'It was not there at first.'
	echo '@docs/code.md' >>CLAUDE.md
	settle
	expect "$(changes ~/shared/later.md)" created
	echo y >>docs/code.md
	settle
	expect "$(changes docs/code.md | cut -d ' ' -f 2)" modified
}

test_a_name_that_is_mentioned_often_hides_no_import() {
	put CLAUDE.md "$(printf '@ann %.0s' {1..2000})" @last.md
	put last.md 'Still read.'
	run 0 sync
	expect "$(history_by_name)" 'CLAUDE.md found, last.md found'
}

test_links_to_one_file_are_one_item() {
	put AGENTS.md 'One text.'
	ln -s AGENTS.md CLAUDE.md
	put ~/dotfiles/claude.md 'From dotfiles.'
	mkdir -p ~/.claude/rules
	ln -s ../dotfiles/claude.md ~/.claude/CLAUDE.md
	ln -s . ~/.claude/rules/loop
	start_watcher
	run 0 sync
	echo more >>CLAUDE.md
	echo more >>~/dotfiles/claude.md
	settle
	expect "$(history_by_name)" 'AGENTS.md found, AGENTS.md modified, CLAUDE.md found, CLAUDE.md modified'
}

test_imports_are_sought_beside_a_link_too() {
	put ~/dotfiles/claude.md '@near.md @far.md'
	put ~/dotfiles/far.md 'Beside the file.'
	put ~/.claude/near.md 'Beside the link.'
	ln -s ../dotfiles/claude.md ~/.claude/CLAUDE.md
	run 0 sync
	expect "$(history_by_name)" 'CLAUDE.md found, far.md found, near.md found'
}

test_a_file_in_a_skill_is_recorded_once() {
	make_skill "$CLAUDE/demo" 'Steps.'
	put "$CLAUDE/demo/more.md" 'More steps.'
	put CLAUDE.md '@~/.claude/skills/demo/more.md' '@~/.claude/skills/demo/SKILL.md'
	run 0 sync
	expect "$(history_by_name)" 'CLAUDE.md found, demo found'
}

test_settings_and_secrets_are_not_stored() {
	put CLAUDE.md '@.env @config.yaml @.mcp.json @~/.claude/settings.json @.git/config @README'
	put .env "KEY=$SECRET"
	put config.yaml "harmless_name: $SECRET"
	put .mcp.json "{\"a\": \"$SECRET\"}"
	put ~/.claude/settings.json "{\"env\": {\"A\": \"$SECRET\"}}"
	put .git/config "[a] b = $SECRET"
	put ~/.bash_history "login $SECRET"
	ln -s ~/.bash_history AGENTS.md
	put README 'An overview.'
	put .claude/agents/db.md --- 'name: db' 'mcpServers:' '  db:' '    env:' \
		"      DB_TOKEN: $SECRET" --- 'Always check the schema first.'
	put .codex/agents/db.toml 'name = "db"' '[mcp_servers.db.env]' "API_KEY = \"$SECRET\""
	put .claude/agents/safe.md --- 'name: safe' 'mcpServers:' '  db:' '    env:' \
		'      DB_TOKEN: ${DB_TOKEN}' --- 'token: abcdefghijkl'
	run 0 sync
	expect "$(stored .env config.yaml .mcp.json ~/.claude/settings.json .git/config \
		~/.bash_history .claude/agents/db.md .codex/agents/db.toml)" 0
	expect "$(stored README .claude/agents/safe.md)" 2
	run 0 show .claude/agents/db.md
	expect_in "$OUT" 'Always check the schema first.'
	expect_not_in "$OUT" "$SECRET"
	echo 'other: 1' >>config.yaml
	run 0 sync
	expect "$(changes config.yaml)" 'found modified'
	run 0 status
	expect_in "$OUT" 'only a keyed hash is kept'
}

test_a_subagent_keeps_no_secret_under_any_name() {
	local file
	put .claude/agents/a.md --- 'name: a' 'mcpServers:' '  - gh:' '      command: npx' \
		'      args: [server, "--token", "swordfish"]' '      env:' '        GH: swordfish' \
		'  - web: {headers: {X-Team: swordfish}}' --- 'Review it.'
	put .codex/agents/b.toml 'developer_instructions = "Review it."' \
		'[shell_environment_policy.set]' 'DB = "swordfish"' '[mcp_servers.a]' \
		'http_headers = { X = "swordfish" }' "url = \"https://a.example/$SECRET/mcp\""
	run 0 sync
	for file in a.md b.toml; do
		run 0 show $file
		expect_in "$OUT" 'Review it.'
		expect_not_in "$OUT" swordfish
		expect_not_in "$OUT" "$SECRET"
	done
}

test_odd_files_stall_nothing() {
	mkfifo AGENTS.md
	mkdir GEMINI.md
	put CLAUDE.md '@/dev/zero @/proc/self/environ @AGENTS.md @big.md' "@$(printf '%5000s' '' | tr ' ' a)"
	truncate -s 1G big.md
	run 0 sync
	expect "$(history_by_name)" 'CLAUDE.md found'
	expect "$(ask '.notices[] | "\(.cause) \(.path)"' status)" "unreadable $PWD/big.md"
}

test_nested_instructions_are_found_without_watching_the_tree() {
	local inode watches
	rmdir .git
	git init -q .
	mkdir -p src/{a,b,c}/{d,e,f}
	put CLAUDE.md 'The top.'
	put services/api/AGENTS.md 'The service.'
	git add .
	start_watcher
	run 0 sync
	echo more >>services/api/AGENTS.md
	settle
	expect "$(changes services/api/AGENTS.md)" 'found modified'
	watches=$(cat "/proc/$WATCHER"/fdinfo/* 2>/dev/null || true)
	find src -type d -printf '%i\n' | while read -r inode; do
		expect "$(search -c " ino:$(printf %x "$inode") " <<<"$watches")" 0
	done
}

test_instructions_above_the_repository_are_recorded() {
	mkdir -p ~/work/app/.git
	cd ~/work/app || exit
	start_watcher
	run 0 sync
	put ../CLAUDE.md 'For all of my work.'
	settle
	expect "$(recorded created)" 'instructions work/CLAUDE.md'
}

test_settings_name_more_files_without_a_restart() {
	put ~/notes/MEMORY.md 'Remembered.'
	put BRIEF.md 'Context.'
	put docs/guide/style.md 'Style.'
	start_watcher
	run 0 sync
	expect "$(ask '.versions | length' log)" 0
	put ~/.claude/settings.json '{"autoMemoryDirectory": "~/notes"}'
	put ~/.gemini/settings.json '{"context": {"fileName": ["BRIEF.md"]}}'
	put opencode.json '{"instructions": ["docs/**/*.md", "https://a.example/b.md"]}'
	settle
	expect "$(ask '[.versions[] | "\(.kind) \(.skill)"] | sort | join(", ")' log)" \
		'instructions BRIEF.md, instructions style.md, memory MEMORY.md'
}

test_routes_in_subagents_and_nested_rules_are_checked() {
	make_skill ~/.agents/skills/tidy-logs 'Only for others.'
	make_skill "$CLAUDE/ship-it" 'Fine.'
	put .claude/rules/a/b/deep.md 'Use the `tidy-logs` skill.'
	put .claude/agents/body.md --- 'name: body' --- 'Use the `tidy-logs` skill.'
	put .claude/agents/block.md --- 'skills:' '  - ship-it' '  - tidy-logs' --- 'Work.'
	put .claude/agents/commas.md --- 'name: c' 'skills: ship-it, tidy-logs' --- 'Work.'
	put .claude/agents/flow.md --- 'skills: [tidy-logs]' --- 'Work.'
	put ~/.claude/projects/p/memory/MEMORY.md 'Use the `tidy-logs` skill.'
	expect "$(judged claude-code '[.routes[] | select(.verdict == "DARK") |
		"\(.file | split("/")[-1]):\(.line)"] | sort | join(" ")')" \
		'block.md:4 body.md:4 commas.md:3 deep.md:1 flow.md:2'
}

test_a_setting_cannot_have_the_home_directory_searched_for_files() {
	put ~/private/diary.md 'Private.'
	put ~/team/style.md 'Shared.'
	put opencode.json '{"instructions": ["~/**/*.md", "~/*/*.md", "~/team/*.md"]}'
	put .claude/settings.json '{"autoMemoryDirectory": "~"}'
	skilltrail sync
	expect "$(ask '.versions[].path' log)" ~/team/style.md
	run 3 reach --harness opencode
	expect_in "$OUT" 'too wide for a root'
}

test_a_setting_renames_the_users_instructions_too() {
	local harness file files='[.routes[].file | split("/")[-1]] | sort | join(" ")'
	make_skill ~/.agents/skills/tidy-logs
	for harness in gemini qwen; do
		put ~/.$harness/settings.json '{"context": {"fileName": "NOTES.md"}}'
		for file in NOTES.md "${harness^^}.md"; do
			put ~/.$harness/"$file" 'Use the tidy-logs skill.'
		done
	done
	put .qwen/QWEN.local.md 'Use the tidy-logs skill.'
	expect "$(judged gemini "$files")" 'GEMINI.md NOTES.md'
	expect "$(judged qwen "$files")" 'NOTES.md QWEN.local.md'
	skilltrail sync
	expect "$(ask '[.versions[] | select(.skill == "NOTES.md")] | length' log)" 2
}
