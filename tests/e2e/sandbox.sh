# shellcheck shell=bash
# A skill's own code runs in the sandbox or not at all.

# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

# A quarantined skill whose script, which is its test, writes in the home.
revoked_with_script() {
	written a demo "$ROTATE"
	echo "touch $HOME/ran; test -f SKILL.md" >"$ROOT/demo/check.sh"
	run 0 sync
	feed_source a web "$PAGE" "$PURGE"
	written a demo "$ROTATE" "$PURGE"
	run 0 revoke "$PAGE" --yes
	configure 'rebuild_test: sh check.sh'
	mkdir ~/bin && ln -s "$(command -v skilltrail)" ~/bin
}

# usage: sandbox_check [WRAPPER...]
# Prints doctor's check, with only ~/bin to find bubblewrap in.
sandbox_check() {
	local all
	all=$("$@" env PATH="$HOME/bin" skilltrail doctor --json) || [[ $? == [13] ]]
	jq -r '.checks[] | select(.name == "sandbox") | "\(.state) \(.detail) \(.fix)"' <<<"$all"
}

test_the_test_of_a_rebuild_cannot_touch_the_home() {
	need_sandbox
	revoked_with_script
	run 0 rebuild demo
	run 0 rebuild demo --test 'sh check.sh' --yes
	[ ! -e ~/ran ]
	ln -s "$(command -v bwrap)" ~/bin
	expect_in "$(sandbox_check)" 'ok bubblewrap'
}

test_without_a_sandbox_nothing_runs_and_nothing_is_published() {
	revoked_with_script
	OUT=$(env PATH="$HOME/bin" skilltrail rebuild demo --yes 2>&1) && fail 'it passed'
	expect_in "$OUT" 'bubblewrap (bwrap) is not installed'
	[ ! -e ~/ran ]
	[ ! -e "$ROOT/demo" ]
	expect_in "$(sandbox_check)" 'problem no replay and no test of a rebuild can run'
	configure ''
	expect_in "$(sandbox_check)" 'note no replay'
}

test_apparmor_is_named_when_it_denies_the_sandbox() {
	local ubuntu=(bwrap --dev-bind / / --ro-bind ~/kernel /proc/sys/kernel)
	mkdir ~/kernel && echo 1 >~/kernel/apparmor_restrict_unprivileged_userns
	"${ubuntu[@]}" true 2>/dev/null || skip 'bubblewrap cannot stand in for the kernel here'
	revoked_with_script
	printf '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n' >~/bin/bwrap
	chmod +x ~/bin/bwrap
	OUT=$("${ubuntu[@]}" env PATH="$HOME/bin" skilltrail rebuild demo 2>&1) && fail 'it passed'
	expect_in "$OUT" kernel.apparmor_restrict_unprivileged_userns
	expect_in "$(sandbox_check "${ubuntu[@]}")" 'apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict'
	echo 0 >~/kernel/apparmor_restrict_unprivileged_userns
	OUT=$(sandbox_check "${ubuntu[@]}")
	expect_in "$OUT" 'setting up uid map'
	expect_not_in "$OUT" AppArmor
}
