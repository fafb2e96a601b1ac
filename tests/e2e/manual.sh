# shellcheck shell=bash
# The manual, --help and the completions, held to the command table.

PAGE=$TOP/man/skilltrail.1

commands() {
	skilltrail --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'
}

# usage: section PAGE NAME
section() {
	sed -n "/^\.Ss $2\$/,/^\.S[sh] /p" "$1"
}

# Prints the long options that the mdoc on standard input has in a synopsis or
# a list. One that follows another command's name is that command's.
options_in() {
	search -vE '^\.(Cm|Nm) [a-z]+ (Cm [a-z]+ )?Fl' |
		search -oP '(Fl|Fl \S [,|]) -\K[a-z][a-z-]*' | sort -u
}

completed() {
	skilltrail complete -- "$@" | sed 1d | cut -f 1
}

test_all_list_the_same_commands() {
	expect_in "$(commands)" blame
	expect "$(completed '')" "$(commands)"
	expect "$(sed -n '/^\.Sh COMMANDS/,/^\.Sh /s/^\.Ss //p' "$PAGE")" "$(commands)"
}

test_all_list_the_same_options() {
	local name all own letter common='color|help|json|no-pager'
	expect "$(sed -n '/^\.Sh COMMANDS/,/^\.Ss /p' "$PAGE" | options_in | paste -sd '|')" "$common"
	for name in $(commands); do
		run 0 "$name" --help
		expect_in "$OUT" "usage: skilltrail $name"
		expect_in "$(section "$PAGE" "$name")" "skilltrail $name"
		all=$(grep -oP '^  (-., |    )\K--[a-z-]+' <<<"$OUT")
		expect "$(completed "$name" --)" "$all"
		own=$(cut -c 3- <<<"$all" | search -vxE "$common" | sort)
		expect "$name: $(section "$PAGE" "$name" | options_in | sed -E "/^($common)$/d")" "$name: $own"
		while read -r letter; do
			section "$PAGE" "$name" | grep "Fl $letter\b" >/dev/null || fail "$name lacks -$letter"
		done < <(search -oP '^  -\K[^h-](?=,)' <<<"$OUT")
		[[ $all != *--json* ]] ||
			expect_in "$(section "$TOP/man/skilltrail-json.5" "$name")" ".Ss $name"
	done
	[ ! -e "$STATE" ]
}

test_the_examples_use_real_commands_and_options() {
	local words word
	while read -ra words; do
		run 0 "${words[1]}" --help
		for word in "${words[@]:2}"; do
			[[ $word != --?* ]] || expect_in "$OUT" " $word "
		done
	done < <(grep -h '\$ ' "$TOP"/man/* | grep -oP '[$|] \Kskilltrail [^|#]*')
}

test_each_page_that_is_named_exists() {
	local name section
	while read -r _ name section; do
		[ -e "$TOP/man/$name.$section" ] || fail "there is no $name($section)"
	done < <(grep -ohP '\bXr skilltrail\S* \d' "$TOP"/man/* | sort -u)
}

test_help_fits_a_terminal() {
	local name
	for name in '' $(commands); do
		expect "$(skilltrail help ${name:+"$name"} | awk 'length > 80')" ''
	done
}

without_times() {
	sed -E 's/[0-9]{4}-[0-9-]{5} [0-9:]{8}/TIME/'
}

# The story that the examples share begins with that of skilltrail-feed(5).
test_the_examples_show_what_is_printed() {
	local name shown line wave='Set SHIP_WAVE_SIZE to 5.'
	mkdir -p "$ROOT"/{deploy,release}
	run 0 sync
	grep '^{' "$TOP/man/skilltrail-feed.5" | sed "s|/home/dev|$HOME|" >events.jsonl
	head -n 2 events.jsonl | skilltrail feed
	printf '%s\n' --- 'name: deploy' --- 'Drain the queue before any restart.' "$wave" \
		>"$ROOT/deploy/SKILL.md"
	tail -n 1 events.jsonl | skilltrail feed
	echo 'Never on a Friday.' >>"$ROOT/deploy/SKILL.md"
	run 0 sync
	feed_source s2 skill deploy "$(cat "$ROOT/deploy/SKILL.md")"
	printf '%s\n' --- 'name: release' --- "$wave" >"$ROOT/release/SKILL.md"
	feed_write s2 "$ROOT/release/SKILL.md"
	for name in log show diff blame trace grep descendants graph complete sync feed; do
		shown=$(section "$PAGE" $name | sed -n '/^\$ /,/^\.Ed/p' | sed '$d; s/\\(ga/`/')
		expect_in "$shown" "\$ skilltrail $name"
		expect "$(grep '^\$ ' <<<"$shown" | while read -r line; do
			echo "$line"
			eval "${line#??}" 2>/dev/null
		done | without_times)" "$(without_times <<<"$shown")"
	done
}
