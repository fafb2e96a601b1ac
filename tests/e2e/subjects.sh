# shellcheck shell=bash
# A shared subject is no link, but short lines and minor sources count.
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

QUEUES='A message queue lets a producer hand work to a consumer without waiting.
	The broker stores each message until it is acknowledged, and delivers it again
	after a visibility timeout. Messages that keep failing are moved to a dead letter
	queue. Ordering is promised only within a partition, so throughput grows with the
	number of partitions.'

read_queues() {
	feed_source s web "$PAGE/queues" "$QUEUES"
	feed_source s web "$PAGE/owls" 'Owls hunt at dusk, and swallow their prey whole.'
}

test_a_text_with_only_the_terms_of_a_page_is_not_from_it() {
	read_queues
	written s oncall 'When the message queue backs up, look at the slowest consumer first.' \
		'Someone has to empty the dead letter queue on Mondays.' \
		'Our visibility timeout is five minutes, which video jobs can exceed.' \
		'Never restart the broker while a producer is being deployed.'
	expect "$(traced oncall)" ''
}

test_a_rewrite_of_that_page_is() {
	read_queues
	written s oncall 'Until a message is acknowledged the broker stores it, and it is delivered again later.' \
		'Those that keep failing get moved aside.' \
		'Only within a partition is ordering promised. More partitions grow the throughput.'
	expect_in "$(traced oncall)" "$PAGE/queues"
}

test_a_short_setting_is_from_a_page_that_was_used() {
	feed_source s web "$PAGE" "$PURGE $ROTATE
		[limits]
		mode = \"keep last file\""
	written s deploy "$PURGE" "$ROTATE" 'Wear a green hat.' 'mode = "keep last file"'
	expect_in "$(origins deploy 8)" "web $PAGE "
}

test_the_names_in_a_prompt_do_not_make_a_line_typed() {
	feed_source s user '' 'Add a "ledger export" tool that reads an input table and fills an output table.'
	written s export 'cargo run --bin ledger-export -- --quiet <input-path> <output-path>' \
		'With --strict, an empty input table is an error.'
	expect "$(traced export)" ''
}

test_a_minor_source_keeps_its_line_beside_a_major_one() {
	local lines
	mapfile -t lines <<<"$QUEUES"
	feed_source s file /srv/queues.md "$QUEUES"
	feed_source s file /srv/replay.md 'The broker stores each message. To replay a day,
		rewind the offsets of the billing group and throttle its consumer.'
	written s oncall "${lines[@]}" 'Throttle the consumer, then rewind billing group offsets for a replay.'
	expect_in "$(origins oncall 10)" 'file /srv/replay.md '
}
