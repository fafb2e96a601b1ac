#!/bin/bash
# usage: tests/fuzz/run.sh BUILD SECONDS [PATTERN]
# Fuzzes each target whose name holds PATTERN, in a sandbox that has no network
# and none of the user's files. BUILD/TARGET keeps the corpus, the log and any
# finding. To keep a finding as a test, copy it to tests/fuzz/inputs/TARGET/.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:?usage: $0 BUILD SECONDS [PATTERN]}" && pwd)
seconds=$2 status=0
TIMEFORMAT='%0U s of CPU, and %0S in the kernel'

# The strings in our own source are the words that the parsers look for.
dictionary() {
	cat "$here"/../../{scanner/{harness,shell,text,tree},agent/{daemon,change,revoke}}/*.c |
		grep -v '^#' | LC_ALL=C grep -oE '"[]!#$&-[^-~]{2,32}"' | sort -u
}

fuzz() {
	bwrap --unshare-all --as-pid-1 --die-with-parent --clearenv --ro-bind /usr /usr \
		--ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 \
		--ro-bind-try /etc/alternatives /etc/alternatives --proc /proc --dev /dev \
		--tmpfs /tmp --tmpfs /home/dev --ro-bind "$build/fuzzer" /fuzzer \
		--bind "$build/$1" /out --chdir /home/dev --setenv PATH /usr/bin \
		--setenv HOME /home/dev --setenv FUZZ_TARGET "$1" \
		--setenv UBSAN_OPTIONS print_stacktrace=1 \
		/fuzzer -max_total_time="$seconds" -max_len=4096 -timeout=60 -close_fd_mask=2 \
		-print_final_stats=1 -dict=/out/words -artifact_prefix=/out/ \
		/out/corpus /out/seeds >"$build/$1/log" 2>&1
}

for target in $(FUZZ_TARGET='' "$build/fuzzer" || true); do
	[[ $target == *"${3:-}"* ]] || continue
	rm -rf "$build/$target/seeds"
	mkdir -p "$build/$target/corpus"
	"$here/seed.sh" "$target" "$build/$target/seeds"
	dictionary >"$build/$target/words"
	verdict=ok
	cpu=$({ time fuzz "$target"; } 2>&1) || verdict=FAIL status=1
	runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$build/$target/log")
	printf '%-4s %s: %s runs, %s\n' $verdict "$target" "$runs" "$cpu"
	[ $verdict = ok ] || echo "     see $build/$target/log"
done
exit $status
