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
	grep -vE '^\.(Cm|Nm) [a-z]+ (Cm [a-z]+ )?Fl' | grep -oP '(Fl|Fl \S [,|]) -\K[a-z][a-z-]*' |
		sort -u || true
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
		own=$(cut -c 3- <<<"$all" | grep -vxE "$common" | sort || true)
		expect "$name: $(section "$PAGE" "$name" | options_in | sed -E "/^($common)$/d")" "$name: $own"
		while read -r letter; do
			section "$PAGE" "$name" | grep -q "Fl $letter\b" || fail "$name lacks -$letter"
		done < <(grep -oP '^  -\K[^h-](?=,)' <<<"$OUT" || true)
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
