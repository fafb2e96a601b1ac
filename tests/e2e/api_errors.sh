# shellcheck shell=bash
# A failure is 500 and a bad request is 400, with a watcher and without.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

test_damaged_content_is_a_failure() {
	make_skill "$SKILL" old
	serve_as_admin
	sql "UPDATE blob SET data = x'00' WHERE hash = x'$(sha256sum <"$FILE" | cut -c-64)'"
	api 500 GET skills/demo/show
	expect_in "$OUT" damaged
}

test_a_broken_rule_file_is_a_failure() {
	make_skill "$SKILL" old
	serve_as_admin
	mkdir -p ~/.config/skilltrail/rules
	echo 'mine: {level: dire}' >~/.config/skilltrail/rules/report.yaml
	api 500 GET report
	expect_in "$OUT" report.yaml
}

# The log has room for no more, yet a turn that writes nothing still passes.
test_a_job_that_the_watcher_cannot_store_is_a_failure() {
	watch_demo
	serve_as_admin
	prlimit --pid "$WATCHER" --fsize=4096:
	post 500 keys '{"scopes": ["read"]}'
	prlimit --pid "$WATCHER" --fsize=unlimited:
	post 200 keys '{"scopes": ["read"]}'
}

test_a_job_that_is_refused_is_a_bad_request() {
	local request='{"skill": "demo", "reason": "needed", "expires": "1h"}'
	make_skill "$SKILL" old
	serve_as_admin
	post 400 waivers "$request"
	start_watcher
	post 400 waivers "$request"
}
