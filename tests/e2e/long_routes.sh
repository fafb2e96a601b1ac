# shellcheck shell=bash
# A revocation that reaches many skills, each by way of the one before.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

PAGE=https://docs.example/page

# usage: make_hops COUNT
make_hops() {
	local i
	feed_source s1 web "$PAGE" "$PURGE"
	for ((i = 1; i <= $1; i++)); do
		make_skill "$ROOT/s$i" "$PURGE"
		{
			((i == 1)) || jq -cn --arg session "s$i" --arg locator "$ROOT/s$((i - 1))" \
				'{type: "source", $session, kind: "skill", $locator}'
			jq -cn --arg session "s$i" --arg path "$ROOT/s$i" '{type: "write", $session, $path}'
		} | skilltrail feed
	done
}

test_the_entry_has_the_last_hops_and_the_answer_has_all() {
	local id route='.skills[] | select(.skill == "s20").descent | [.hops, (.route | length, .[0].skill, .[-1].skill)]'
	mkdir -p "$ROOT"
	make_hops 20
	run 0 revoke "$PAGE" --yes --json
	expect "$(jq -c "$route" <<<"$OUT")" '[20,20,"s1","s20"]'
	expect "$(sql "SELECT body FROM entry WHERE type = 'closure'" | jq -c "$route")" '[20,8,"s13","s20"]'

	# Each skill finds its own part of the one large operation.
	expect "$(ask '.quarantined | length' revoke "$PAGE")" 20
	run 0 waive s7 --expires 1h --reason 'Needed today.' --yes
	expect "$(ls "$ROOT")" s7
	run 1 resolve s8
	id=$(ask '.revocations[0].id' status)
	run 0 revoke --undo "$id" --yes
	expect "$(find "$ROOT" -name SKILL.md | wc -l)" 20
}
