# shellcheck shell=bash
# Credentials and runtime data in a skill that comes through the API.
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

# usage: post_skill CODE SECRET ROWS
post_skill() {
	post "$1" skills/deploy/versions "$(version deploy 'Deploy it.' |
		jq -c --arg secret "PASSWORD=$2" --arg rows "$3" \
			'.files[".env"] = $secret | .files["seed.db"] = $rows')"
}

test_a_posted_credential_is_hosted_and_never_stored_or_served() {
	local hosted=$STATE-hosted/skills/deploy
	serve_as_admin
	post_skill 200 Vq83kTz1mPw9 one
	post_skill 200 Vq83kTz1mPw9 one
	expect "$(got '"\(.version) \(.fresh)"')" '1 false'
	post_skill 200 Wq83kTz1mPw9 one
	expect "$(got '"\(.version) \(.fresh) \(.writer.harness)"')" '2 true api'
	post_skill 200 Wq83kTz1mPw9 two
	expect "$(got .version) $(cat "$hosted/.env") $(cat "$hosted/seed.db")" '2 PASSWORD=Wq83kTz1mPw9 two'
	api 200 GET skills/deploy/diff
	expect_in "$OUT" 'credentials differ'
	expect_not_in "$OUT" q83kTz1mPw9
	run 2 show deploy .env
}
