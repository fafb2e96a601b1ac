#!/bin/bash
# usage: derived.sh SKILLTRAIL DATA
# How many of the pages that real generated skills cite does trace find?
# shellcheck source=eval/lib.sh
. "$(dirname "$0")/lib.sh" "$@"

# Two lines for each case: the case, and its pages in the order of their URLs.
cases() {
	jq -c --slurpfile pages "$DATA/derived-pages.jsonl" '
		INDEX($pages[]; .url) as $page | ., (.cited + .others | sort | map(
			{type: "source", session: "s", kind: "web", locator: .,
			 text: $page[.].text}))' "$DATA/derived-cases.jsonl"
}

# Prints each page's site, whether it was cited, and its best link.
score() {
	fresh_home
	mkdir "$ROOT/case"
	jq -j .text <<<"$1" >"$ROOT/case/SKILL.md"
	{
		jq -c '.[]' <<<"$2"
		write_event "$ROOT/case/SKILL.md"
	} | skilltrail feed
	skilltrail trace case --json 2>/dev/null | jq -c --argjson case "$1" '
		INDEX(.sources[]; .locator) as $found | $case
		| (.cited[] | {url: ., cited: true}), (.others[] | {url: ., cited: false})
		| {site: (.url | split("/")[2]), cited, link: $found[.url].link}'
}

cases | while read -r case && read -r pages; do
	score "$case" "$pages"
done | jq -rs '
	def share(f): (map(select(f)) | length) as $n
		| "\($n)/\(length), \($n * 1000 / length | round / 10)%";
	def row($name; f): "| \($name) | \(map(select(.cited)) | share(f)) | \(
		map(select(.cited | not)) | share(f)) |";
	"| Pages | Recall | False links |", "|---|---|---|",
	(group_by(.site)[] | row(.[0].site; .link)),
	row("all"; .link),
	row("all, `strong` or `anchor` only"; .link and .link != "similar")'
