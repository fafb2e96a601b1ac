# shellcheck shell=bash
# shellcheck disable=SC2016 # dollar signs are meant as they stand

# Each begins with a word of its own, by which it is completed.
NAMES=('plain' 'two words' 'sub$(touch ran)' 'tick`touch ran`' "single'q" 'double"q"'
	'star*' 'semi;touch ran' 'back\slash' 'bang!!' 'colon:x' 'equal=x' 'thé{a,b}')

offers() {
	skilltrail complete -- "$@" | cut -f 1 | paste -sd ' '
}

test_what_fits_each_place() {
	expect "$(offers blame '')" files
	[ ! -e "$STATE" ]
	make_skill "$ROOT/deploy" one
	make_skill "$ROOT/"$'de\033[2Jx\ny' one
	run 0 sync
	make_skill "$ROOT/deploy" two
	run 0 sync
	expect "$(offers bl)" 'words blame'
	expect "$(offers help bl)" 'words blame'
	expect "$(offers blame --weak de)" 'words deploy'
	expect "$(offers diff deploy@1 deploy@)" 'words deploy@2 deploy@1'
	expect "$(offers log -n 3 '')" 'words deploy'
	expect "$(offers log --since '')" words
	expect "$(offers report deploy deploy d)" 'words deploy'
	expect "$(offers blame ./)" files
	expect "$(offers feed '')" files
	expect "$(offers revoke --mode s)" 'words strict'
	expect "$(offers reach --harness=co)" 'words --harness=codex --harness=copilot'
	expect "$(offers report --rule cr)" 'words credentials'
	expect "$(offers nonsense '')" words
}

test_it_is_silent_and_never_asks_the_watcher() {
	make_skill "$ROOT/deploy" one
	start_watcher
	kill -STOP "$WATCHER"
	configure 'roots: ['
	run 0 complete -- blame d
	expect "$OUT$ERR" $'words\ndeploy'
	stop_watcher
	seq 9999 >"$STATE/store.db"
	run 0 complete -- blame d
	expect "$OUT$ERR" files
}

# usage: type_in SHELL-COMMAND FIRST-LINE
# Types at a real prompt, and runs what the tab key makes of each line.
type_in() {
	local name lines=("$2") want=''
	command -v script >/dev/null || skip "script(1) is not installed"
	command -v "${1%% *}" >/dev/null || skip "${1%% *} is not installed"
	for name in "${NAMES[@]}"; do
		make_skill "$ROOT/$name" "is $name"
		lines+=("skilltrail sho"$'\t'"${name:0:3}"$'\t'" | tail -n 1 >>out")
		want+="is $name"$'\n'
	done
	run 0 sync
	echo '{"type":"source","session":"s","kind":"user","text":"x"}' >events.jsonl
	lines+=($'skilltrail show \'sin\t | tail -n 1 >>out' $'skilltrail show "sub\t | tail -n 1 >>out'
		$'skilltrail show "dou\t | tail -n 1 >>out' $'skilltrail show two\\ w\t | tail -n 1 >>out'
		$'skilltrail show colon:\t | tail -n 1 >>out' $'skilltrail show plain@\t | tail -n 1 >>out'
		$'skilltrail graph --format=mer\t | head -c 9 >>out' $'skilltrail feed --js\teve\t >>out')
	printf -v want '%s' "$want" "is single'q"$'\n' $'is sub$(touch ran)\nis double"q"\n' \
		$'is two words\nis colon:x\nis plain\nflowchart{"lines":1}'
	printf '%s\n' "${lines[@]}" exit | TERM=vt100 script -qec "$1" /dev/null >"$WATCH_LOG"
	expect "$(cat out)" "$want"
	[ ! -e ran ]
}

test_in_bash() {
	type_in 'bash --norc -i' 'source "$TOP/completions/skilltrail.bash"'
}

test_in_zsh() {
	install -D "$TOP/completions/skilltrail.zsh" functions/_skilltrail
	type_in 'zsh -f -i' 'fpath=(~/functions $fpath); autoload compinit; compinit -u -D'
}

test_in_fish() {
	# Without this folder, fish starts to read every manual page there is.
	mkdir -p ~/.local/share/fish/generated_completions ~/.cache/fish/generated_completions
	type_in 'fish -i' 'set fish_autosuggestion_enabled 0; source $TOP/completions/skilltrail.fish'
}
