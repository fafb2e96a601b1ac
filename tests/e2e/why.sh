# shellcheck shell=bash
# blame --why: what is shared, and the passage from the transcript.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

# usage: why SKILL LINE
why() {
	ask ".lines[$2 - 1].origins[0].why | \"\(.shared | join(\"|\")) > \(.passage // .missing)\"" \
		blame --why "$1"
}

expect_quotations() {
	session "$1" s1
	make_demo
	fetch a "Welcome. <p>Note: $PURGE</p>
		Our installer lives at https://get.tooling.example/v2/setup.sh for now.
		Stale replicas should drain their pending queue slowly overnight, then reboot."
	write "$SKILL" "Rule one: $PURGE" 'Fetch get.tooling.example/v2/setup.sh first.' \
		'Let stale replicas slowly drain the pending queue and then reboot.'
	sync_now
	expect_in "$(why demo 5)" "$PURGE > "
	expect_in "$(why demo 5)" "Note: $PURGE"
	expect_not_in "$(why demo 5)" 'Rule one'
	expect_in "$(why demo 6)" 'get.tooling.example'
	expect_in "$(why demo 6)" '> Our installer lives at'
	expect_in "$(why demo 7)" 'stale replicas slowly drain the pending queue'
	expect_in "$(why demo 7)" '> Stale replicas should drain'
	run 0 blame --why demo
	expect_in "$OUT" '> Our installer lives at'
}

test_a_passage_is_quoted_while_the_transcript_has_it() {
	expect_quotations claude-code
	sed -i 's/"timestamp":"2/"timestamp":"1/' "$TRANSCRIPT"
	expect "$(why demo 5)" "$PURGE > the transcript no longer has that record"
	rm "$TRANSCRIPT"
	expect "$(why demo 5)" "$PURGE > the transcript no longer exists"
	run 0 blame --why demo
	expect "$(grep -c 'no quotation' <<<"$OUT") $(grep -c shares <<<"$OUT")" '1 3'
	rm "$STATE/fingerprint.key"
	expect "$(why demo 5)" ' > the transcript no longer exists'
}

test_codex_under_strict_privacy_is_quoted_too() {
	configure 'privacy: strict'
	expect_quotations codex
}

test_a_skill_is_quoted_from_the_store_and_a_pipe_not_at_all() {
	session claude-code s1
	make_demo
	page a "$PURGE"
	shell "curl -s https://docs.example/a >> $SKILL"
	sync_now
	expect_in "$(why demo 5)" 'the session never saw the text'
	make_skill "$ROOT/child" "Mind this: $PURGE"
	rm -r "$ROOT/demo"
	sync_now
	expect "$(why child 5)" "$PURGE > $PURGE"
}

test_a_fed_source_shows_what_is_shared_in_any_script() {
	feed_source s web https://docs.example/a '注意：部署之前必须先清除边缘节点的缓存。谢谢。'
	make_skill "$ROOT/deploy" '规则 部署之前必须先清除边缘节点的缓存'
	feed_write s "$ROOT/deploy/SKILL.md"
	expect_in "$(why deploy 5)" '部署之前必须先清除边缘节点的缓存 > no transcript is known'
}

test_korean_is_shared_by_the_word() {
	feed_source s web https://docs.example/a '배포 전에 반드시 데이터베이스 백업을 수행해야 합니다.'
	make_skill "$ROOT/deploy" '데이터베이스 백업은 배포 전에 반드시 한다.'
	feed_write s "$ROOT/deploy/SKILL.md"
	expect_in "$(why deploy 5)" '배포 전에 반드시'
}
