# shellcheck shell=bash
# Pages whose URLs differ only in what is redacted.
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

DESK=https://desk.example/view

# usage: learn SKILL URL LINE
learn() {
	feed_source "$1" web "$2" "$3"
	written "$1" "$1" "$3"
}

# usage: expect_descendants URL NAMES
expect_descendants() {
	local names
	names=$(ask '[.descendants[].skill] | sort | join(" ")' descendants "$1")
	expect "$1: $names" "$1: $2"
}

two_tickets() {
	learn one "$DESK?ticket=A-1&access_token=zqxfirst" "$PURGE"
	learn two "$DESK?ticket=B-2" "$ROTATE"
	expect_descendants "$DESK?ticket=%41-1" one
	expect_descendants "$DESK?access_token=zqxother&ticket=A-1" one
	expect_descendants "$DESK?ticket=C-3" ''
	expect_descendants "$DESK" 'one two'
	expect_descendants "$(ask '.sources[0].locator' trace two)" two
	run 0 revoke "$DESK?ticket=A-1" --yes
	[ ! -e "$ROOT/one" ]
	[ -e "$ROOT/two" ]
	run 0 revoke "$DESK?ticket=B-2" --yes
	[ ! -e "$ROOT/two" ]
	run 0 export
	expect_not_in "$OUT" A-1
	expect_not_in "$OUT" zqx
	run 0 verify
}

test_two_tickets_are_two_sources() {
	two_tickets
}

test_two_tickets_under_strict_privacy() {
	configure 'privacy: strict'
	two_tickets
}

test_a_value_does_not_stand_for_the_bare_page() {
	learn one "$DESK?q=$(printf 'long+%.0s' {1..10})a" "$PURGE"
	learn two "$DESK?q=$(printf 'long+%.0s' {1..10})b" "$ROTATE"
	learn bare "$DESK" "$VACUUM"
	expect_descendants "$DESK?q=$(printf 'long%%20%.0s' {1..10})b" two
}

test_ids_with_the_same_four_digits_stay_apart() {
	local a=cab09429-8601-4f1a-9380-81fd8386698e b=75d2ebd6-7467-4e44-868f-52be64de29ce
	expect "$(printf %s $a | sha256sum | cut -c-4)" "$(printf %s $b | sha256sum | cut -c-4)"
	learn one "$DESK/$a?token=zqx" "$PURGE"
	learn two "$DESK/$b" "$ROTATE"
	expect_descendants "$DESK/$a" one
	expect_descendants "$DESK/*" 'one two'
}

test_signatures_make_no_second_page() {
	learn one "$DESK?id=7&X-Amz-Signature=zqxfirst" "$PURGE"
	learn two "$DESK?id=7&X-Amz-Signature=zqxsecond" "$ROTATE"
	expect_descendants "$DESK?id=7" 'one two'
	expect_descendants "$DESK?id=7&X-Amz-Signature=zqxfirst" 'one two'
}

test_a_token_counts_only_if_a_session_used_it() {
	learn one "$DESK?token=zqxfirst" "$PURGE"
	learn two "$DESK?token=zqxsecond" "$ROTATE"
	expect_descendants "$DESK?token=zqxfirst" one
	expect_descendants "$DESK?token=zqxmine" 'one two'
}

# Format 1 has such locators, and revocations of the bare page.
test_a_source_without_tags_may_be_any_ticket() {
	learn old "$DESK?ticket=REDACTED" "$PURGE"
	expect_descendants "$DESK?ticket=A-1" old
	run 0 revoke "$DESK?ticket=REDACTED" --yes
	learn new "$DESK?ticket=B-2" "$ROTATE"
	run 1 resolve new
}

test_tags_of_a_lost_key_hide_nothing() {
	learn one "$DESK?ticket=A-1" "$PURGE"
	printf '%032d' 2 >"$STATE/fingerprint.key"
	run 0 sync
	expect_descendants "$DESK?ticket=A-1" one
}
