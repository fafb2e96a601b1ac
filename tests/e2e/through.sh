# shellcheck shell=bash
# The go-between by which a writer got the text of a page or a file.

PAGE=https://docs.example/ops/purge
LINE='Purge the edge cache before every canary rollout.'

# usage: feed_through KIND LOCATOR [TEXT]
feed_through() {
	json '"type":"source","session":"s1","kind":"web","locator":%s,"text":%s,
		"through":{"kind":%s,"locator":%s}' "$PAGE" "${3:-$LINE}" "$1" "$2" |
		jq -c . | skilltrail feed
}

searched_skill() {
	start_watcher
	feed_through tool finder
	make_skill "$ROOT/deploy" "$LINE"
	feed_write s1 "$ROOT/deploy/SKILL.md"
}

test_an_origin_names_its_go_between() {
	searched_skill
	expect "$(ask '.lines[4].origins[] | "\(.locator) \(.through.locator)"' blame deploy)" \
		"$PAGE finder"
	expect "$(ask '.sources[].through.kind' trace deploy)" tool
	run 0 verify
}

test_a_direct_origin_has_a_null_go_between() {
	start_watcher
	feed_source s1 web "$PAGE" "$LINE"
	make_skill "$ROOT/deploy" "$LINE"
	feed_write s1 "$ROOT/deploy/SKILL.md"
	expect "$(ask '.lines[4].origins[] | has("through") and .through == null' blame deploy)" true
}

test_the_page_and_the_tool_both_lead_to_the_skill() {
	searched_skill
	expect "$(ask '.descendants[].skill' descendants "$PAGE")" deploy
	expect "$(ask '.descendants[].skill' descendants finder)" deploy
}

test_the_terminal_names_the_go_between() {
	local command
	searched_skill
	for command in 'blame deploy' 'trace deploy' "descendants $PAGE"; do
		# shellcheck disable=SC2086 # a command and its operand
		run 0 $command
		expect_in "$OUT" "$PAGE via finder"
	done
	run 0 graph
	expect_in "$OUT" '[strong, recorded via finder]'
	expect "$(ask '.edges[].through.locator' graph)" finder
}

test_a_drawing_names_the_go_between_and_escapes_it() {
	start_watcher
	feed_through tool 'a<b>&c'
	make_skill "$ROOT/deploy" "$LINE"
	feed_write s1 "$ROOT/deploy/SKILL.md"
	run 0 graph --format dot
	expect_in "$OUT" '[label="strong, recorded via a<b>&amp;c"]'
	run 0 graph --format mermaid
	expect_in "$OUT" '|"strong, recorded via a#60;b#62;#38;c"|'
}

test_an_attestation_names_the_go_between() {
	local id
	start_watcher
	feed_through tool finder "$LINE Rotate the signing keys of the billing cluster each quarter."
	make_skill "$ROOT/deploy" "$LINE Rotate the signing keys of the billing cluster each quarter."
	id=$(ask .id revoke "$PAGE" --yes)
	expect "$(ask_verdict '.links.inferred[].source.through.locator' attest "$id")" finder
}

test_revoking_the_page_reaches_the_skill() {
	searched_skill
	skilltrail revoke "$PAGE" --yes >/dev/null
	[ ! -e "$ROOT/deploy" ]
}

test_revoking_the_tool_reaches_the_skill_and_the_text_that_it_gave() {
	searched_skill
	feed_through tool finder 'Rotate the signing keys of the billing cluster each quarter, then tell the auditors.'
	skilltrail revoke finder --yes >/dev/null
	[ ! -e "$ROOT/deploy" ]
	make_skill "$ROOT/keys" 'Rotate the signing keys of the billing cluster each quarter, then tell the auditors.'
	skilltrail sync >/dev/null
	run 1 resolve "$ROOT/keys"
}

test_a_forgotten_go_between_is_erased() {
	start_watcher
	feed_through file "$HOME/notes/big merger.md"
	make_skill "$ROOT/deploy" "$LINE"
	feed_write s1 "$ROOT/deploy/SKILL.md"
	skilltrail forget --locator "$HOME/notes" --yes >/dev/null
	feed_through file "$HOME/notes/big merger.md" 'It is named again in a later session.'
	expect_in "$(ask '.sources[].through.locator' trace deploy)" forgotten:
	run 0 verify
	expect "$(cat "$STATE"/store.db* | grep -ac merger || true)" 0
}

test_strict_privacy_keys_the_go_between() {
	configure 'privacy: strict'
	searched_skill
	expect_in "$(ask '.sources[].through.locator' trace deploy)" keyed:tool/
	expect "$(ask '.descendants[].skill' descendants finder)" deploy
}

test_a_go_between_that_makes_no_sense_is_refused() {
	OUT=$(feed_through user prompt 2>&1 || true)
	expect_in "$OUT" '"through" must have a "locator", and a "kind" of'
}
