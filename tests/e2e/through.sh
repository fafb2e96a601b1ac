# shellcheck shell=bash
# The go-between by which a writer got the text of a page or a file.

PAGE=https://docs.example/ops/purge
LINE='Purge the edge cache before every canary rollout.'

# usage: feed_through KIND LOCATOR
feed_through() {
	json '"type":"source","session":"s1","kind":"web","locator":%s,"text":%s,
		"through":{"kind":%s,"locator":%s}' "$PAGE" "$LINE" "$@" |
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
