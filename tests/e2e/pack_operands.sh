# shellcheck shell=bash
# Each way to name a pack finds it, also in the first query after an upgrade.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"


# usage: clone DIR REMOTE SKILL...
clone() {
	local name
	git init -q "$1"
	for name in "${@:3}"; do
		make_skill "$1/$name" "The steps of $name."
	done
	git -C "$1" add -A
	git -C "$1" commit -qm first
	git -C "$1" remote add origin "$2"
}

reached() {
	ask '[.descendants[].skill] | sort | join(" ")' descendants "$1"
}

visit() {
	jq -nc --arg cwd "$1" '{type: "source", session: "s", $cwd, kind: "user", text: "hello"}' |
		skilltrail feed
}

# usage: record_as_format_1 PROJECT...
# Records what is on the disk as format 1 did: with no repository, copy or pack.
record_as_format_1() {
	local git gits project
	mapfile -t gits < <(find ~ -name .git)
	for git in "${gits[@]}"; do mv "$git" "$TMPDIR/${git//\//+}"; done
	for project; do visit "$project"; done
	run 0 sync
	for git in "${gits[@]}"; do mv "$TMPDIR/${git//\//+}" "$git"; done
	sql "DELETE FROM copy; DELETE FROM meta WHERE name LIKE 'packs-%' OR name = 'surveyed';
		REPLACE INTO meta VALUES ('upgraded', 1)"
}

versions() {
	sql "SELECT count(*) FROM entry WHERE type = 'version'"
}

test_a_url_of_its_files_is_the_pack_and_no_other_page_is() {
	local url hub=https://github.com/acme
	clone "$ROOT/kit" git@github.com:acme/kit.git lint ship
	clone "$ROOT/kit2" $hub/kit2 near
	clone "$ROOT/odd" $hub/kit@odd odd
	clone "$ROOT/sub" https://lab.example/grp/sub.git sub
	clone "$ROOT/deep" https://lab.example/grp/sub/archive/blob.git deep
	run 0 sync
	for url in $hub/kit/{blob,raw}/main/{ship/SKILL.md,tree/x} $hub/kit{.git,}{@v1,@a/b,#v1} \
		$hub/kit/archive/{refs/heads/main.zip,v1.tar.gz} {git@github.com:,}acme/kit{@,#}v1 \
		https://raw.githubusercontent.com/acme/kit/main/ship/SKILL.md \
		https://codeload.github.com/acme/kit/zip/main; do
		expect "$url $(reached "$url")" "$url lint ship"
	done
	for url in $hub/kit/{issues/12,pull/3/files,wiki/blob/a/b,archive/notes} $hub/ki@t \
		https://lab.example/grp/sub/-/issues/1; do
		expect "$url $(reached "$url")" "$url "
	done
	expect "$(reached $hub/kit@odd) $(reached $hub/kit2/blob/main/x)" 'odd near'
	expect "$(reached https://lab.example/grp/sub/-/archive/v1/sub-v1.zip)" sub
	expect "$(reached https://lab.example/grp/sub/archive/blob/-/raw/main/x)" deep
	run 2 log acme/kit@9
	expect_in "$ERR" "no revision '9'"
}

test_revoking_a_repository_reaches_a_fork_of_it() {
	local hub=https://git.example
	clone "$ROOT/kit" $hub/me/kit lint ship
	run 0 sync
	git -C "$ROOT/kit" remote add upstream git@git.example:acme/kit.git
	git -C "$ROOT/kit" remote add colleague $hub/colleague/kit
	run 0 sync
	expect "$(reached $hub/acme/kit), $(reached $hub/me/kit)" 'lint ship, lint ship'
	expect "$(reached $hub/colleague/kit)" ''
	expect "$(ask '[.packs[].source] | join(" ")' packs)" $hub/me/kit
	run 0 revoke $hub/acme/kit --yes
	[ ! -e "$ROOT/kit/lint/SKILL.md" ]
	[ ! -e "$ROOT/kit/ship/SKILL.md" ]
}

test_each_operand_that_is_offered_works() {
	local privacy operand found
	clone "$ROOT/a/kit" https://git.example/acme/kit a1 a2
	clone "$ROOT/b/kit" git@git.example:other/kit.git b1 b2
	for privacy in '' 'privacy: strict'; do
		rm -rf "$STATE"
		configure "$privacy"
		run 0 sync
		run 2 descendants kit
		found=
		while read -r operand; do
			found+="$(reached "$operand"),"
			expect "$(ask .pack log "$operand")" kit
		done < <(sed -n 's/^skilltrail:   \([^ ]*\).*/\1/p' <<<"$ERR")
		expect "$found" 'a1 a2,b1 b2,'
	done
}

test_the_first_query_after_an_upgrade_knows_packs_and_copies() {
	local before tree
	clone "$ROOT/kit" https://git.example/acme/kit lint ship
	clone ~/app https://git.example/me/app .claude/skills/deploy
	make_skill ~/other/.claude/skills/deploy 'Another skill.'
	for tree in ~/task ~/early ~/app/.claude/worktrees/inner; do
		git -C ~/app worktree add -q "$tree"
	done
	make_skill ~/early/.claude/skills/draft
	make_skill ~/app/.claude/worktrees/inner/.claude/skills/draft
	record_as_format_1 ~/app ~/other ~/task ~/early ~/app/.claude/worktrees/inner
	rm -r ~/early ~/other ~/app/.claude/worktrees
	make_skill "$ROOT/unseen"
	before=$(versions)

	# Without the right to write, it says that it could not look.
	chmod a-w "$STATE"
	run 3 descendants https://git.example/acme/kit --json
	expect "$(from_json .blind <<<"$OUT")" true
	run 3 packs
	expect_in "$OUT" 'could not be looked up'
	run 2 log kit
	expect_in "$ERR" 'no pack is known'
	chmod u+w "$STATE"
	run 0 head
	expect "$(sql "SELECT count(*) FROM entry WHERE type = 'pack'")" 0

	expect "$(reached https://git.example/acme/kit)" 'lint ship'
	run 0 log kit
	expect_not_in "$ERR" 'no pack is known'
	expect "$(versions)" "$before"
	expect "$(sql 'SELECT count(*) FROM copy GROUP BY item ORDER BY 1 DESC' | xargs)" '4 2 1 1 1'

	git -C ~/app worktree remove ~/task
	run 0 sync
	run 0 log draft
	expect "$(sql "SELECT count(*) FROM entry WHERE body ->> 'change' = 'removed'
		AND name = 'deploy' GROUP BY body ->> 'checkout'
		ORDER BY body ->> 'checkout'" | xargs)" '1 3'
}
