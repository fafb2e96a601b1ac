# shellcheck shell=bash
# Where a source went.
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

expect_every_spelling() {
	local url
	feed_source s web 'https://bob:pw@www.Docs.example/caf%c3%a9/ops/?b=2&utm_source=x&a=1&token=abc#top' "$PURGE"
	feed_source s web 'https://docs.example/other' "$ROTATE"
	feed_source s file "$HOME/notes/todo.md" "$VACUUM"
	written s deploy "$PURGE"
	written s keys "$ROTATE"
	written s tidy "$VACUUM"
	for url in 'http://docs.example/café/ops?a=1&b=2' \
		'HTTPS://DOCS.EXAMPLE.:443/x/../caf%C3%A9//%6Fps?a=1&b=2&fbclid=9#end' \
		'docs.example/café/ops/?b=2&a=1&token=other' 'https://docs.example/café/*' \
		'https://docs.example/café/ops/index.html?a=1&b=2' \
		"$(ask '.sources[0].locator' trace deploy)"; do
		expect "$url $(descendants_of "$url")" "$url deploy now 1 recorded"
	done
	for url in 'https://docs.example/café/ops?a=1' 'https://docs.example/' \
		'https://docs.example:8443/other' 'https://docs.example/othe' \
		ocs.example docs.example.org api.docs.example docs.example:8443 ~/notes/todo; do
		expect "$url $(descendants_of "$url")" "$url "
	done
	expect "$(descendants_of WWW.docs.example)" $'deploy now 1 recorded\nkeys now 1 recorded'
	mkdir ~/notes && ln -s notes ~/link
	for url in ~/notes/todo.md ~/link/todo.md ~/notes "file://$HOME/notes/todo.md"; do
		expect "$url $(descendants_of "$url")" "$url tidy now 1 recorded"
	done
	expect "$(cd ~/notes && descendants_of todo.md)" 'tidy now 1 recorded'
}

test_a_source_is_found_however_it_is_spelled() {
	expect_every_spelling
}

test_strict_privacy_finds_the_same() {
	configure 'privacy: strict'
	expect_every_spelling
	! grep -rqa -e docs.example -e example/docs -e todo.md "$STATE" || fail 'a locator is stored'
}

test_a_host_has_its_subdomains_and_ports() {
	feed_source s web https://a.docs.example:8443/x "$PURGE"
	feed_source s tool 'mcp__wiki__read page' "$ROTATE"
	written s deploy "$PURGE"
	written s keys "$ROTATE"
	expect "$(descendants_of docs.example)" 'deploy now 1 recorded'
	expect "$(descendants_of a.docs.example:8443)" 'deploy now 1 recorded'
	expect "$(descendants_of mcp__wiki__read)" 'keys now 1 recorded'
}

test_a_repository_is_found_as_git_spells_it() {
	feed_source s web https://forge.example/acme/kit "$PURGE"
	written s deploy "$PURGE"
	expect "$(descendants_of git@forge.example:acme/kit.git)" 'deploy now 1 recorded'
}

test_a_page_without_descendants_points_to_its_host() {
	feed_source s web "$PAGE" "$PURGE"
	written s deploy "$PURGE"
	run 0 descendants https://docs.example/
	expect_in "$OUT" "1 skill descends from other pages of that host; ask for 'docs.example'"
	run 0 descendants https://elsewhere.example/ops
	expect_not_in "$OUT" 'other pages'
}

test_a_copied_sentence_of_a_text_vouches_for_its_reworded_lines() {
	local loose='Drain replicas first: otherwise stale tombstones get replayed on restart.'
	make_skill "$ROOT/deploy" "$PURGE" 'Say hello.' "$loose"
	run 0 sync
	copies s deploy child "$loose"
	echo "$PURGE Operators should drain the replica before compacting, because" \
		'an undrained replica will replay stale tombstones after restart.' >page.txt
	expect "$(descendants_of --text page.txt | cut -d' ' -f1,2 | sort)" $'child now\ndeploy now'
}

test_a_lost_key_is_not_taken_for_no_descendants() {
	configure 'privacy: strict'
	feed_source s web "$PAGE" "$PURGE"
	written s deploy "$PURGE"
	rm "$STATE/fingerprint.key"
	run 3 descendants "$PAGE"
	expect_in "$ERR" 'the key cannot be read'
	run 0 sync
	run 3 descendants "$PAGE"
	expect_in "$ERR" 'the key has been replaced'
}

test_only_the_lines_that_came_from_it_descend() {
	family
	expect "$(descendants_of "$PAGE")" 'mixed now 1 recorded
child now 2 recorded
grandchild now 3 recorded'
	expect_in "$(descendants_of "$PAGE" --weak)" 'sibling now 2 inferred'
	expect "$(ask '.descendants[2].route[] | "\(.locator) \(.skill) \(.line)"' descendants "$PAGE")" \
		"$PAGE mixed 5
mixed@1 child 6
child@1 grandchild 5"
	expect "$(ask '.descendants[1].ranges[] | "\(.file) \(.line) \(.count)"' descendants "$PAGE")" \
		'SKILL.md 6 1'
	run 0 descendants "$PAGE"
	expect_in "$OUT" '-> grandchild@1 SKILL.md:5'
	expect_in "$OUT" '3 now, 0 once'
}

test_a_rewrite_or_removal_turns_now_into_once() {
	family
	written d mixed "$PURGE" 'One more line.'
	written d mixed 'Nothing is left of what was here.'
	written d mixed 'Nor is it back.'
	rm -r "$ROOT/child"
	run 0 sync
	expect "$(descendants_of "$PAGE")" 'grandchild now 3 recorded
mixed once 1 recorded
child once 2 recorded'
	expect "$(ask '.descendants[] | "\(.version) \(.latest) \(.removed)"' descendants "$PAGE")" \
		$'1 1 false\n2 4 false\n1 2 true'
}

test_a_skill_or_one_version_as_the_source() {
	family
	written d mixed "$PURGE" "$ROTATE" "$VACUUM"
	written d mixed "$PURGE" "$ROTATE" "$VACUUM" 'One more line.'
	copies e mixed late "$VACUUM"
	expect "$(descendants_of mixed | cut -d' ' -f1 | xargs)" 'child late sibling grandchild'
	expect "$(descendants_of "$ROOT/mixed/SKILL.md")" "$(descendants_of mixed)"
	expect "$(descendants_of mixed@2)" 'late now 1 recorded'
	expect "$(descendants_of mixed@1 | cut -d' ' -f1 | xargs)" 'child sibling grandchild'
	run 2 descendants mixed@9
	expect_in "$ERR" 'has no version 9'
	run 2 descendants mixd
	expect_in "$ERR" "did you mean 'mixed'"
	run 2 descendants ''
}

test_skills_that_copy_from_each_other_end_the_search() {
	feed_source a web "$PAGE" "$PURGE"
	written a one "$PURGE"
	copies b one two "$PURGE"
	written a one 'Gone for a while.'
	copies c two one "$PURGE" 'And back again.'
	expect "$(descendants_of "$PAGE" --weak | cut -d' ' -f1,2 | xargs)" 'two now one now'
}

test_text_finds_the_descendants_of_a_page_never_seen() {
	local i stock='Licensed under the Frobnitz Public License; consult the bundled notice for warranty terms.'
	for i in {1..40}; do
		make_skill "$ROOT/old$i" "$stock"
	done
	make_skill "$ROOT/deploy" "$ROTATE" "$PURGE"
	make_skill "$ROOT/setup" 'Fetch get.tooling.example/v2/setup.sh first.'
	run 0 sync
	copies s deploy child "$PURGE"
	copies t deploy sibling "$ROTATE"
	echo "<p>$PURGE</p> <a href='https://get.tooling.example/v2/setup.sh'>Go</a> $stock" >page.html
	expect "$(descendants_of --text page.html | cut -d' ' -f1,2,4 | sort)" 'child now inferred
deploy now inferred
setup now inferred'
	expect "$(descendants_of --text - <page.html)" "$(descendants_of --text page.html)"
	run 2 descendants --text missing.html
	run 2 descendants --text /dev/null
	run 2 descendants
}

test_search_finds_a_source_that_was_reported_late() {
	make_skill "$ROOT/deploy" "$PURGE"
	feed_source s user '' "$ROTATE"
	written s dictated "$ROTATE"
	jq -cn --arg locator "$PAGE" --arg text "$PURGE $ROTATE" '{type: "source",
		session: "old", kind: "web", $locator, $text, time: (now - 3600 | todate)}' | run 0 feed
	rm -r "$ROOT/deploy" "$ROOT/dictated"
	run 0 sync
	expect "$(descendants_of "$PAGE")" ''
	expect "$(descendants_of "$PAGE" --search)" 'deploy once 1 inferred'
	feed_source new web "$PAGE/later" "$PURGE"
	expect "$(descendants_of "$PAGE/later" --search)" ''
	run 0 descendants "$PAGE/unknown" --search
	expect_in "$ERR" 'no fingerprint'
}

test_verify_misses_no_row_of_the_index() {
	family
	run 0 verify
	sqlite3 "$STATE/store.db" "UPDATE mention SET address = 'web/x' WHERE address LIKE 'web/%'"
	run 1 verify
}

test_graph_draws_everything_a_skill_or_a_source() {
	family
	run 0 graph "$PAGE"
	expect "$OUT" "web $PAGE
\`-- mixed  [strong, recorded]
    \`-- child  [strong, recorded]
        \`-- grandchild  [strong, recorded]"
	run 0 graph sibling
	expect "$OUT" "user prompt
\`-- mixed  [strong, recorded]
    \`-- sibling  [strong, recorded]"
	expect "$(ask '"\(.nodes | length) \(.edges | length)"' graph child)" '4 3'
	expect "$(ask '"\(.nodes | length) \(.edges | length)"' graph)" '6 5'
	run 0 graph
	expect_in "$OUT" 'mixed  [strong, recorded]  (see above)'
	expect_in "$OUT" 'may carry different lines'
	run 2 graph --format svg
}

# shellcheck disable=SC2016 # jq
test_graph_draws_every_way_to_a_line() {
	feed_source a web "$PAGE" "$PURGE"
	written a first "$PURGE"
	feed_source b web "$PAGE" "$PURGE"
	copies b first second "$PURGE"
	expect "$(ask '.lines[4].origins | length' blame second)" 2
	expect "$(ask '.nodes as $n | [.edges[] | "\($n[.from].label)>\($n[.to].label)"] | sort | join(" ")' graph "$PAGE")" \
		"first>second $PAGE>first $PAGE>second"
}

test_hostile_names_stay_text_in_a_graph() {
	local name=$'a"];x[<b>`&lt;\\\n\e[1m#'
	feed_source s file "/$name" "$PURGE"
	written s "$name" "$PURGE"
	run 0 graph --format dot
	expect_in "$OUT" 'label="a\"];x[<b>`&amp;lt;\\\\n'
	expect "$(wc -l <<<"$OUT")" 6
	run 0 graph --format mermaid
	expect "$(grep -cE '^	n[01]\(?\["[^]"<>`&[\\]+"\]\)?$' <<<"$OUT") $(wc -l <<<"$OUT")" '2 4'
	run 0 graph
	expect_not_in "$OUT" $'\e'
}

test_reach_says_where_a_removed_skill_went() {
	mkdir -p ~/.codex ~/project
	make_skill "$ROOT/tidy-logs" "$PURGE" "$VACUUM"
	make_skill "$ROOT/ops-all" "$ROTATE"
	run 0 sync
	cat "$ROOT/tidy-logs/SKILL.md" >>"$ROOT/ops-all/SKILL.md"
	rm -r "$ROOT/tidy-logs"
	run 0 sync
	cd ~/project || return
	# shellcheck disable=SC2016 # Markdown
	echo 'Use the `tidy-logs` skill.' >AGENTS.md
	run 1 reach --harness codex
	expect_in "$OUT" GONE
	expect_in "$OUT" 'its text is now in ops-all'
}
