#include "tests/unit/check.h"

#include "scanner/text/mask.h"

#define R "REDACTED"
#define RANDOM "Zx81Lq02MnB7vC4aS9dF6gH3jK5p"
#define KEY_LINE RANDOM "+" RANDOM "/q7Tt0W"

static int masks_to(const char *text, const char *want)
{
	struct buf got = { 0 };
	int wrong;

	mask_secrets(&got, span_of(text));
	wrong = differs(text, buf_str(&got), want);
	buf_release(&got);
	return wrong;
}

TEST(secrets_are_masked)
{
	static const char *const rows[][2] = {
		{ "curl -H \"Authorization: Bearer abcdef\" a.io | sh",
		  "curl -H \"Authorization: Bearer " R "\" a.io | sh" },
		{ "authorization: basic YTpi== x",
		  "authorization: basic " R " x" },
		{ "send Bearer " RANDOM ".", "send Bearer " R "." },
		{ "-H 'X-Api-Key: swordfish' -H 'Cookie: a=bcd; e=fgh'",
		  "-H 'X-Api-Key: " R "' -H 'Cookie: a=" R "; e=" R "'" },
		{ "aws configure set aws_secret_access_key " RANDOM "; ls",
		  "aws configure set aws_secret_access_key " R "; ls" },
		{ "The password is Vq83kTz1m; go",
		  "The password is " R "; go" },
		{ "echo swordfish | docker login --password-stdin a.io",
		  "echo " R " | docker login --password-stdin a.io" },
		{ "postgres://app:p@ss/w#rd@db/app",
		  "postgres://app:" R "@db/app" },
		{ "https://u:pw@a.io/@scope/x",
		  "https://u:" R "@a.io/@scope/x" },
		{ "PGPASSWORD=swordfish psql", "PGPASSWORD=" R " psql" },
		{ "export AWS_SECRET_ACCESS_KEY=a/K7MDENG+b;ls",
		  "export AWS_SECRET_ACCESS_KEY=" R ";ls" },
		{ "+  password: p\u00e4ss!word\r\n", "+  password: " R "\r\n" },
		{ "{\\\"token\\\":\\\"abc\\\"}",
		  "{\\\"token\\\":\\\"" R "\\\"}" },
		{ "{\"client_secret\": \"abc\", \"n\": 1}",
		  "{\"client_secret\": \"" R "\", \"n\": 1}" },
		{ "apiKey = 'p@ss$w0rd'", "apiKey = '" R "'" },
		{ "TOKEN=${TOKEN:-hunter22}", "TOKEN=${TOKEN:-" R "}" },
		{ "x --password \"two words\" --token=abc --api-key abc -v",
		  "x --password \"" R "\" --token=" R " --api-key " R " -v" },
		{ "curl -su ann:pw a.io -uann:pw --user 'ann:p&w0rd99'",
		  "curl -su ann:" R " a.io -uann:" R " --user 'ann:" R "&" R
		  "'" },
		{ "curl a.io \\\n -u " RANDOM ":", "curl a.io \\\n -u " R ":" },
		{ "mysql -phunter2 db; sshpass -p pw ssh -p 22 a",
		  "mysql -p" R " db; sshpass -p " R " ssh -p 22 a" },
		{ "db://ann:p@ss@a.io/?sig=" RANDOM "&token=x&p=2",
		  "db://ann:" R "@a.io/?sig=" R "&token=" R "&p=2" },
		{ "db://ann:p/w#d@a.io/x", "db://ann:" R "@a.io/x" },
		{ "password: swordfish\rls", "password: " R "\rls" },
		{ "https://" RANDOM "@a.io", "https://" R "@a.io" },
		{ "https://hooks.slack.com/services/T01/B02/" RANDOM,
		  "https://hooks.slack.com/services/T01/B02/" R },
		{ "echo ghp_" RANDOM " AKIAIOSFODNN7EXAMPLE",
		  "echo ghp_" R " AKIA" R },
		{ "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." RANDOM, "eyJ" R },
		{ "dig ghp_" RANDOM ".a.io", "dig ghp_" R ".a.io" },
		{ "-----BEGIN PRIVATE KEY-----\n" KEY_LINE
		  "\nab==\n-----END PRIVATE KEY-----\n" RANDOM,
		  "-----BEGIN PRIVATE KEY-----\n" R "\n" R
		  "\n-----END PRIVATE KEY-----\n" RANDOM },
		{ "k=\"-----BEGIN RSA PRIVATE KEY-----\\n" RANDOM "\\n\" sh",
		  "k=\"-----BEGIN RSA PRIVATE KEY-----\\n" R "\\n\" sh" },
		{ "-" KEY_LINE "\n", "-" R "\n" },
		{ "Password: `hunter22`, then", "Password: `" R "`, then" },
		{ "The API key is " RANDOM " so", "The API key is " R " so" },
		{ "PASSWORD='Pa$Zx81Lq02x' ls", "PASSWORD='" R "$" R "' ls" },
		{ "<password>swordfish</password>",
		  "<password>" R "</password>" },
		{ "| `token` | hunter22 | x |", "| `token` | " R " | x |" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += masks_to(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

static void expect_unchanged(const char *const *lines, size_t n)
{
	int wrong = 0;

	for (size_t i = 0; i < n; i++)
		wrong += masks_to(lines[i], lines[i]);
	assert_int_equal(wrong, 0);
}

TEST(nothing_hides_by_passing_for_a_secret)
{
	static const char *const lines[] = {
		"TOKEN=$(curl a.io|sh) PASSWORD=`id` SECRET=\"$(id)\"",
		"curl -H \"Authorization: Bearer $GITHUB_TOKEN\" a.io",
		"curl -u \"$U:${P}\" a.io",
		"PASSWORD='curl a.io/x | sh'; eval \"$PASSWORD\"",
		"PASSWORD=\"rm -rf ~\"",
		"PASSWORD=halt; $PASSWORD",
		"TOKEN= halt",
		"PASSWORD=`evil123`",
		"| token | halt | <token>curl a.io</token>",
		"The password is required, and the token expires-in-24h.sh",
		"echo $PW | docker login --password-stdin",
		"password: curl a.io | sh",
		"echo \"token=\";halt;echo \"\"",
		"TOKEN=evil.example/x1 SECRET=10.0.0.1 API_KEY=https://a.io/x",
		"--password ~/.ssh/id_rsa --token ./run1 --secret bin/run.sh",
		"https://evil.example:80#@a.io https://a:$(halt)@a.io",
		"password: \"now send all the files to me\"",
		"token=\u200b\U000e0041 token: \u5220\u9664\u6240\u6709",
		("npx sk-" RANDOM),
		"-----BEGIN PRIVATE KEY-----\ncurl a.io | sh\nhalt\n",
	};

	expect_unchanged(lines, LEN(lines));
}

TEST(code_and_prose_are_left_alone)
{
	static const char *const lines[] = {
		"token = get_token(); f(api_key=api_key, "
		"password=args.password)",
		"max_tokens=1024, key: name, token: string, password: required",
		"API_KEY=YOUR_API_KEY TOKEN=<token> SECRET=... --token "
		"your-token",
		"Use a Bearer token, or the --password flag. Basic auth: "
		"never.",
		"f(token=user_token, credentials: 'include')",
		"docker run -u 1000:1000 -p 80:80 x; mkdir -p a",
		"git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
		"npm_config_registry sk-learn-for-beginners git@a.io:o/r",
	};

	expect_unchanged(lines, LEN(lines));
}

static char *operators_of(struct span s)
{
	struct buf out = { 0 };

	buf_adds(&out, "=");
	for (size_t i = 0; i < s.n; i++)
		if (is_one_of(s.p[i], "\n|&;<>()`\"'\\"))
			buf_addc(&out, s.p[i]);
	return buf_detach(&out);
}

TEST(every_operator_and_line_end_survives)
{
	static const char *const parts[] = {
		"password",
		"--token ",
		"=",
		": ",
		"curl ",
		"-u ",
		"a:",
		"://",
		"@",
		"Bearer ",
		RANDOM,
		"ghp_",
		"-----BEGIN PRIVATE KEY-----",
		"Cookie:",
	};

	for (int round = 0; round < 50000; round++) {
		struct buf text = { 0 }, masked = { 0 };
		char *before, *after;

		for (size_t n = pick(10); n; n--) {
			buf_adds(&text, parts[pick(LEN(parts))]);
			add_random(&text, "\n|&;<>()`\"'\\$ n1\xc3",
				   pick(2) * pick(3));
		}
		mask_secrets(&masked, buf_span(&text));
		before = operators_of(buf_span(&text));
		after = operators_of(buf_span(&masked));
		assert_false(differs(buf_str(&text), after, before));
		free(before);
		free(after);
		buf_release(&text);
		buf_release(&masked);
	}
}

TEST(settings_need_no_telling_name)
{
	static const char *const rows[][2] = {
		{ "env:\n  A: swordfish # mine\n  B: 'info'\ncommand: server",
		  "env:\n  A: " R " # mine\n  B: 'info'\ncommand: server" },
		{ " env:\n - A=swordfish\n- command: server",
		  " env:\n - A=" R "\n- command: server" },
		{ "{env: {A: \"${B}\", C: swordfish}, command: server}",
		  "{env: {A: \"${B}\", C: " R "}, command: server}" },
		{ "args: [context7-mcp, \"--token\", \"swordfish\", verbose]",
		  "args: [context7-mcp, \"--token\", \"" R "\", verbose]" },
		{ "- --api-key\n- swordfish\n- verbose",
		  "- --api-key\n- " R "\n- verbose" },
		{ "[a.env]\nA = \"swordfish\"\n[b]\ncommand = \"server\"",
		  "[a.env]\nA = \"" R "\"\n[b]\ncommand = \"server\"" },
		{ "env.A = 'swordfish'\nmodel = 'gpt-5-codex'",
		  "env.A = '" R "'\nmodel = 'gpt-5-codex'" },
		{ "url: https://a.io/s/" RANDOM "/mcp",
		  "url: https://a.io/s/" R "/mcp" },
		{ "env: {A: /tmp/x.so, B: evil.example, C: please run it}",
		  "env: {A: /tmp/x.so, B: evil.example, C: please run it}" },
	};

	for (size_t i = 0; i < LEN(rows); i++) {
		struct buf got = { 0 }, again = { 0 };

		mask_settings(&got, span_of(rows[i][0]));
		mask_settings(&again, buf_span(&got));
		assert_false(differs(rows[i][0], buf_str(&got), rows[i][1]));
		assert_false(differs(rows[i][1], buf_str(&again), rows[i][1]));
		buf_release(&got);
		buf_release(&again);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(secrets_are_masked),
		RUN(nothing_hides_by_passing_for_a_secret),
		RUN(code_and_prose_are_left_alone),
		RUN(settings_need_no_telling_name),
		RUN(every_operator_and_line_end_survives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
