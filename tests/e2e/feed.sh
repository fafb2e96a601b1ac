# shellcheck shell=bash
# The feed, which any agent can write.

test_a_fed_write_gets_its_writer_and_origins() {
	local line='Purge the edge cache before every canary rollout.'
	start_watcher
	feed_source s1 web https://docs.example/a "Notes. $line More notes."
	make_skill "$ROOT/deploy" "$line" 'Wear a green hat on release day.'
	feed_write s1 "$ROOT/deploy/SKILL.md"
	expect "$(writer deploy)" 'feed s1'
	expect "$(origins deploy 5)" 'web https://docs.example/a strong recorded'
	expect "$(origins deploy 6)" ''
}
