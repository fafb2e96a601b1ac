# shellcheck shell=bash
# Packs are learned from records and remotes, listed, and taken as sources.

LOCK=~/.agents/.skill-lock.json CACHE=~/.claude/plugins/cache

# Prints "NAME SOURCE SKILLS MODIFIED" for each pack.
listed() {
	ask '.packs[] | "\(.name) \(.source) \(.skills | join(",")) \(.modified | join(","))"
		| rtrimstr(" ")' packs
}

# usage: reached SOURCE
reached() {
	ask '[.descendants[] | select(.holds == "now") | .skill] | sort | join(" ")' descendants "$1"
}

# usage: revisions PACK
revisions() {
	ask '.revisions | length' log "$1"
}

# usage: lock [NAME SOURCE HASH]...
lock() {
	jq -n '{version: 3, skills: ([$ARGS.positional | _nwise(3) |
		{key: .[0], value: {sourceUrl: .[1], skillFolderHash: .[2]}}] | from_entries)}' \
		--args "$@" >"$LOCK"
}

commit() {
	git -C "$1" add -A
	git -C "$1" commit -qm change
}

# Puts the records that the real installers wrote into the home.
real_records() {
	local file to
	while read -r file; do
		to=$HOME/${file//dot-/.}
		mkdir -p "${to%/*}"
		sed "s|/home/dev|$HOME|g" "$FIXTURES/packs/$file" >"$to"
	done < <(find "$FIXTURES/packs" -type f -printf '%P\n')
}

# usage: real_skill DIR LINE
# Makes a skill that has the hash which the real `skills` recorded.
real_skill() {
	make_skill "$1" "$2"
	sed -i "s/For a test/Steps for ${1##*/}/" "$1/SKILL.md"
}

test_the_records_of_real_installers() {
	local home
	for home in .claude .codex; do
		make_skill ~/$home/plugins/cache/shop/kit/1.0.0/skills/triage "$LABEL $home"
		make_skill ~/$home/plugins/cache/shop/far/2.0.0/skills/faraway "$TAG"
	done
	make_skill "$CACHE/shop/kit/0.9.0/skills/retired" "$VACUUM"
	make_skill ~/.claude/skills/qa-run 'A stranger of the same name.'
	real_skill "$ROOT/qa-plan" Plan.
	real_skill "$ROOT/qa-run" Run.
	echo hi >"$ROOT/qa-run/README.md"
	real_records
	skilltrail sync
	expect "$(ask '.packs[] | "\(.installer) \(.name) \(.source) \(.claimed) \(.skills)"' packs)" \
		'skills acme/qa https://git.example/acme/qa.git true ["qa-plan","qa-run"]
claude-code far https://git.example/acme/far.git true ["faraway"]
codex far https://git.example/acme/far.git true ["faraway"]
claude-code kit https://git.example/acme/shop.git true ["triage"]
codex kit https://git.example/acme/shop.git true ["triage"]'
	expect "$(reached git@git.example:acme/shop)" 'faraway faraway retired triage triage'
	expect "$(reached claude-code:kit)" 'retired triage'
	expect "$(reached "$CACHE/shop/kit/1.0.0")" 'retired triage'
	expect "$(reached far@shop)" 'faraway faraway'
	expect "$(reached acme/qa)" 'qa-plan qa-run'
	run 0 complete -- diff acme
	expect_in "$OUT" acme/qa

	echo "$PURGE" >>"$CACHE/shop/kit/1.0.0/skills/triage/SKILL.md"
	skilltrail sync
	expect "$(ask '[.packs[].modified[]] | join(" ")' packs)" triage
	make_skill "$CACHE/shop/kit/1.1.0/skills/triage" "$LABEL" "$ROTATE"
	sed -i 's/1\.0\.0/1.1.0/' ~/.claude/plugins/installed_plugins.json
	skilltrail sync
	run 0 packs
	expect_in "$OUT" 'claimed by   claude-code, in ~/.claude/plugins/installed_plugins.json'
	expect_in "$OUT" 'an edit of triage, in ~/.claude/plugins/cache/shop/kit/1.0.0/skills/triage'
	expect_not_in "$OUT" modified
	expect "$(revisions claude-code:kit)" 2
}

test_an_edit_from_before_the_first_run_is_known_by_its_hash() {
	configure "roots: [$HOME/proj/.claude/skills]"
	real_skill ~/proj/.claude/skills/qa-plan Plan.
	real_skill ~/proj/.claude/skills/qa-run 'Run twice.'
	real_records
	touch -d '2 seconds' ~/proj/.claude/skills/*/SKILL.md
	skilltrail sync
	expect "$(listed)" 'acme/qa https://git.example/acme/qa.git qa-plan,qa-run qa-run'
}

test_the_other_records_and_a_users_own() {
	local ext=~/.gemini/extensions/lens
	make_skill "$ROOT/by-gh" "$PURGE"
	sed -i '3a metadata: {github-repo: "https://github.com/acme/gh", github-tree-sha: ab12}' "$ROOT/by-gh/SKILL.md"
	make_skill "$ROOT/claw" "$ROTATE"
	make_skill ~/.hermes/skills/docs/pdf "$VACUUM"
	make_skill "$ext/skills/focus" "$LABEL"
	make_skill "$ROOT/ours" "$TAG"
	mkdir -p "$ROOT/claw/.clawhub" ~/.hermes/skills/.hub ~/.config/skilltrail/rules
	echo '{"registry":"https://hub.example","slug":"claw","installedVersion":"1.2.0"}' >"$ROOT/claw/.clawhub/origin.json"
	echo '{"installed":{"pdf":{"source":"github","identifier":"acme/docs/skills/pdf",
		"content_hash":"sha256:1","install_path":"docs/pdf"}}}' >~/.hermes/skills/.hub/lock.json
	echo '{"source":"https://dev:hunter2@git.example/acme/lens?token=hunter2"}' >"$ext/.gemini-extension-install.json"
	echo '{"name":"lens","version":"3.0.0"}' >"$ext/gemini-extension.json"
	echo 'kits: [{name: ours, from: acme/inhouse, rev: 7}]' >~/kits.yaml
	echo 'records: [{installer: kits, file: ~/kits.yaml, entries: kits, source: "{from}",
  revision: "{rev}", skill: "~/.agents/skills/{KEY}"}]' >~/.config/skilltrail/rules/packs.yaml
	skilltrail sync
	expect "$(ask '.packs[] | "\(.installer) \(.name) \(.source) \(.revision) \(.skills[])"' packs)" \
		'hermes acme/docs https://github.com/acme/docs sha256:1 pdf
gh acme/gh https://github.com/acme/gh ab12 by-gh
kits acme/inhouse https://github.com/acme/inhouse 7 ours
clawhub claw https://hub.example/claw 1.2.0 claw
gemini lens https://git.example/acme/lens 3.0.0 focus'
	expect_not_in "$(skilltrail export)" hunter2
	echo More. | tee -a "$ROOT"/{by-gh,claw}/SKILL.md >>"$ext/skills/focus/SKILL.md"
	skilltrail sync
	expect "$(ask '[.packs[].modified[]] | join(" ")' packs)" 'by-gh claw focus'
	echo 'records: [{installer: kits, file: ~/kits.yaml}]' >~/.config/skilltrail/rules/packs.yaml
	run 2 sync
	expect_in "$ERR" "packs.yaml:1: a record needs a 'source' or a 'name'"
}

test_a_bad_record_is_named_and_its_packs_stay() {
	local spoil cause
	make_skill "$ROOT/one" "$PURGE"
	lock one acme/kit 1
	sed -i '1s/^/\xef\xbb\xbf/' "$LOCK"
	skilltrail sync
	while IFS=: read -r spoil cause; do
		rm "$LOCK"
		eval "$spoil" "$LOCK"
		skilltrail sync
		expect "$(listed)" 'acme/kit https://github.com/acme/kit one'
		expect_in "$(ask '.unreadable[].cause' packs)" "$cause"
	done <<-EOF
		mkfifo:not a regular file
		touch:it is empty
		truncate -s 1G:too large
	EOF
	expect_in "$(ask_verdict '.notices[].path' status)" "$LOCK"
	lock one acme/kit 1
	skilltrail sync
	expect "$(ask '.unreadable' packs)" '[]'
	expect "$(revisions acme/kit)" 1
}

test_an_update_is_one_revision_whenever_its_record_comes() {
	make_skill "$ROOT/one" "$PURGE"
	make_skill "$ROOT/two" "$ROTATE"
	lock one acme/kit a1 two acme/kit b1
	start_watcher
	skilltrail sync
	# The record comes after each skill.
	make_skill "$ROOT/one" "$VACUUM"
	settle
	lock one acme/kit a2 two acme/kit b1
	make_skill "$ROOT/two" "$LABEL"
	settle
	lock one acme/kit a2 two acme/kit b2
	expect "$(listed) $(revisions acme/kit)" 'acme/kit https://github.com/acme/kit one,two 2'
	skilltrail sync
	# The record comes first.
	lock one acme/kit a3 two acme/kit b2
	skilltrail sync
	make_skill "$ROOT/one" "$TAG"
	expect "$(listed) $(revisions acme/kit)" 'acme/kit https://github.com/acme/kit one,two 3'
	echo Mine. >>"$ROOT/one/SKILL.md"
	expect "$(listed)" 'acme/kit https://github.com/acme/kit one,two one'
}

test_a_replaced_skill_belongs_to_its_new_source() {
	make_skill "$ROOT/mine" "$PURGE"
	make_skill "$ROOT/one" "$ROTATE"
	lock one acme/kit 1
	skilltrail sync
	make_skill "$ROOT/mine" "$VACUUM"
	make_skill "$ROOT/one" "$LABEL"
	skilltrail sync
	lock one acme/kit-2 2 mine acme/kit-2 3
	skilltrail sync
	expect "$(ask '.packs[].replaced[] | "\(.skill) \(.source)"' packs)" \
		$'mine null\none https://github.com/acme/kit'
	expect "$(ask '"\(.replaced) \(.dropped)"' diff acme/kit)" '["one"] []'
	expect "$(ask '.descendants[] | "\(.skill) \(.holds)"' descendants https://github.com/acme/kit)" 'one once'
	expect "$(ask '.quarantined' revoke https://github.com/acme/kit --yes)" '[]'
	expect "$(ask '.quarantined | join(" ")' revoke kit-2 --yes)" 'mine one'
	run 0 restore mine@1 --yes
	run 0 resolve mine
	# What the pack installs later is refused.
	make_skill "$ROOT/late" "$TAG"
	skilltrail sync
	run 0 resolve late
	lock one acme/kit-2 2 mine acme/kit-2 3 late acme/kit-2 4
	skilltrail sync
	run 1 resolve late
}

test_a_clone_and_its_copies_are_one_pack() {
	local pack=$ROOT/pack spelling id before
	git init -q ~/up
	make_skill ~/up "$TAG"
	make_skill ~/up/ship "$PURGE"
	commit ~/up
	git clone -q ~/up "$pack"
	git -C "$pack" remote set-url origin https://dev:hunter2@git.example/Acme/pack.git
	git -C "$pack" worktree add -q ~/.claude/skills/wt
	make_skill ~/.claude/skills/wt/qa "$ROTATE"
	commit ~/.claude/skills/wt
	echo Mine. >>"$pack/ship/SKILL.md"
	make_skill "$ROOT/mine" "$VACUUM"
	skilltrail sync
	expect "$(ask '.packs[] | "\(.name) \(.source) \(.revision) \(.claimed) \(.copies | length)"' packs)" \
		"pack https://git.example/Acme/pack.git $(git -C "$pack" rev-parse HEAD) false 1"
	expect_in "$(ask '.packs[].modified | join(" ")' packs)" ship
	git -C "$pack" checkout -q .
	skilltrail sync
	# A tree may differ while its files do not, as it does after an upgrade.
	chmod 750 "$pack/ship"
	skilltrail sync
	expect "$(ask '.packs[].modified' packs)" '[]'
	for spelling in pack "$pack" acme/pack git.example ssh://git@git.example:22/acme/pack.git \
		git@GIT.example:acme/pack git.example/acme/pack/ https://git.example/acme/pack/tree/main/ship; do
		expect "$spelling $(reached "$spelling")" "$spelling pack qa ship ship wt"
	done
	expect "$(reached https://git.example/acme/pac)" ''
	before=$(find "$ROOT" ~/.claude/skills -name SKILL.md | sort)
	id=$(ask .id revoke pack --yes)
	expect "$(find "$ROOT" ~/.claude/skills -name SKILL.md)" "$ROOT/mine/SKILL.md"
	run 0 revoke --undo "$id" --yes
	expect "$(find "$ROOT" ~/.claude/skills -name SKILL.md | sort)" "$before"
	skilltrail sync
	expect "$(ask '.packs[].modified' packs) $(revisions "$pack")" '[] 1'
}

test_a_repository_has_only_what_it_tracks_and_no_record_claims() {
	git init -q ~/.agents
	git -C ~/.agents remote add origin git@git.example:dev/dotfiles.git
	make_skill "$ROOT/own" "$PURGE"
	make_skill "$ROOT/one" "$ROTATE"
	lock one acme/kit 1
	commit ~/.agents
	make_skill "$ROOT/untracked" "$VACUUM"
	configure 'privacy: strict'
	start_watcher
	expect "$(ask '[.packs[].skills[]] | sort | join(" ")' packs)" 'one own'
	expect "$(reached https://git.example/dev/dotfiles)" 'one own'
	expect "$(reached acme/kit)" one
	git -C ~/.agents remote set-url origin https://git.example/dev/moved
	expect "$(reached https://git.example/dev/moved)" 'one own'
	expect "$(skilltrail export | search -cE 'git\.example|acme|dotfiles')" 0
}

test_a_skill_is_revoked_in_all_its_copies() {
	git init -q ~/app
	make_skill ~/app/.claude/skills/deploy "$PURGE"
	commit ~/app
	git -C ~/app worktree add -q ~/wt
	make_skill ~/wt/.claude/skills/deploy "$ROTATE"
	configure "roots: [$HOME/app/.claude/skills, $HOME/wt/.claude/skills]"
	skilltrail sync
	cd ~/app || exit
	expect "$(reached deploy)" ''
	expect "$(ask '.quarantined | join(" ")' revoke deploy --yes)" 'deploy deploy'
}
