#include "tests/unit/check.h"

#include "scanner/text/secret.h"
#include "scanner/text/url.h"

#define COMMIT "3f786850e387550fdab836ed7e6dc881de23001b"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static int redacts_to(const char *url, const char *want)
{
	char *got = url_redact(url), *again = url_redact(got);
	int wrong = differs(url, got, want) || differs(got, again, got);

	free(got);
	free(again);
	return wrong;
}

TEST(ordinary_urls_stay_as_they_are)
{
	static const char *const urls[] = {
		"https://docs.example/guide/?page=2&sort=new&q=a+b",
		"https://www.youtube.com/watch?v=dQw4w9WgXcQ&t=42s",
		("https://www.youtube.com/playlist"
		 "?list=PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG"),
		("https://cdn.example/gh/o/r@" COMMIT "/a.js"),
		"https://a.example/system.net.http.httpclienthandler",
		"https://youtu.be/9bZkp7q19f0",
		("https://github.com/o/auth/blob/" COMMIT "/README.md"),
		("https://github.com/o/r/commit/" COMMIT ".patch"),
		("https://github.com/o/r/compare/" COMMIT "..." COMMIT),
		("https://raw.githubusercontent.com/o/hooks/" COMMIT "/a.sh"),
		("https://api.github.com/repos/o/r/contents/a?ref=" COMMIT),
		"https://github.com/o/r/issues?state=open&author=ann",
		"https://a.example/search?keyword=deploy&design=flat",
		"https://a.example/docs/Web/API/WebGL2RenderingContext",
		"https://a.example/API/HTMLTextAreaElement/setSelectionRange",
		"https://a.example/API/XMLHttpRequestUpload",
		"https://a.example/API/RTCDTMFToneChangeEvent",
		"https://a.example/Uint8ClampedArray/getElementsByTagNameNS",
		"https://a.example/API_ListObjectsV2.html",
		"https://a.example/AWSCloudFormation/Base64EncodedString",
		("https://a.example/"
		 "system.security.cryptography.x509certificates"),
		"https://a.example/internationalization/troubleshootingguide",
		("https://a.example/2024/01/15/"
		 "how-we-cut-p99-by-40-in-k8s-v1-29"),
		"https://a.example/sk-learn-for-beginners/npm_config_registry",
		"https://a.example/v20.11.1/node-v20.11.1-linux-x64.tar.gz",
		("https://a.example/"
		 "n-1.26.4-cp311-cp311-manylinux_2_17_x86_64.whl"),
		"https://a.example/docs/auth/oauth2/tokens/getting-started",
		"https://a.example/status/1745678901234567890",
		"https://a.example/wiki/Special:Search/%E4%B8%AD%E6%96%87",
		"http://[2001:db8::1]:8080/a",
		"http://[::1]/@scope/name",
		"http://localhost:4873/@scope/name",
		"https://unpkg.com/@scope/name@1.2.3/dist/index.js",
		"https://a.example:*/*/page",
		"https://a.example",
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(urls); i++)
		wrong += redacts_to(urls[i], urls[i]);
	assert_int_equal(wrong, 0);
}

TEST(secrets_are_removed)
{
	static const char *const rows[][2] = {
		{ " HTTPS://A.Example/Path#hunter2", "https://a.example/Path" },
		{ "https://ann:hunter2@a.example/x", "https://a.example/x" },
		{ "https://hunter2@a.example/@s/x", "https://a.example/@s/x" },
		{ "https://ann:hun/ter#2@a.example/", "https://a.example/" },
		{ "https://ann:hun@ter/2@a.example/", "https://a.example/" },
		{ "https://ann:hunter2@[::1]:80/", "https://[::1]:80/" },
		{ "https://ann:hunter2", "https://ann" },
		{ "db://host;password=hunter2", "db://host" },
		{ "db://host:1433;password=hunter2", "db://host:1433" },
		{ "http://a/?p=2&API_Key=x&b",
		  "http://a/?p=2&API_Key=REDACTED&b" },
		{ "http://a/?password=hun;ter2",
		  "http://a/?password=REDACTED" },
		{ "http://a/?%74oken=x", "http://a/?%74oken=REDACTED" },
		{ "http://a/?authorization=x",
		  "http://a/?authorization=REDACTED" },
		{ "http://a/?to=%2f%3fpw%3dx", "http://a/?to=REDACTED" },
		{ "http://a/?q={%22token%22:%22x%22}", "http://a/?q=REDACTED" },
		{ "http://a/?token%3Dx", "http://a/?REDACTED" },
		{ "http://a/b;jsessionid=x/c", "http://a/b/c" },
		{ "http://a/token=x/c", "http://a/REDACTED/c" },
		{ "http://a/http://u:pw@b/c", "http://a/http://REDACTED/c" },
		{ "http://a/http%3A%2F%2Fu%3Apw%40b", "http://a/REDACTED" },
		{ "http://a/b -H hunter2", "http://a/b" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += redacts_to(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

static bool survives(const char *before, const char *token)
{
	char *url = xformat("https://a.example/%s%s", before, token);
	char *stored = url_redact(url);
	bool found = strstr(stored, token);

	free(url);
	free(stored);
	return found;
}

TEST(tokens_are_known_by_their_shape)
{
	assert_false(survives("ping/", "123e4567-e89b-12d3-a456-426614174000"));
	assert_false(survives("api/", COMMIT));
	assert_false(survives("?x=", COMMIT));
	assert_false(survives("?", "ghp_abcabcabcabcabcabc"));
	assert_false(
		survives("bot1234:", "AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw"));
	assert_false(survives("token/", "x7Kp2mQ9z"));
	assert_true(survives("video/", "x7Kp2mQ9z"));
}

TEST(random_tokens_seldom_pass_for_words)
{
	static const char *const alphabets[] = {
		(DIGITS "abcdef"),    (UPPER "234567"),		 (LOWER DIGITS),
		(LOWER UPPER DIGITS), (LOWER UPPER DIGITS "-_"),
	};

	for (size_t i = 0; i < LEN(alphabets); i++) {
		int missed = 0;

		for (int round = 0; round < 2000; round++) {
			struct buf token = { 0 };

			add_random(&token, alphabets[i], 24 + pick(24));
			missed += survives("hook/", buf_str(&token));
			buf_release(&token);
		}
		print_message("%d of 2000 missed\n", missed);
		assert_in_range(missed, 0, 20);
	}
}

TEST(two_documents_stay_apart)
{
	char *a = url_redact("https://a.example/d/1BxiMVs0XRA5nFMdKvBdBZ/edit");
	char *b = url_redact("https://a.example/d/1BxiMVs0XRA5nFMdKvBdBY/edit");

	assert_non_null(strstr(a, "/d/REDACTED-"));
	assert_string_not_equal(a, b);
	free(a);
	free(b);
}

TEST(no_password_survives_whatever_it_holds)
{
	for (int round = 0; round < 5000; round++) {
		struct buf url = { 0 };

		buf_adds(&url, "https://ann:Z");
		add_random(&url, "Zz9/?#@:;&=%[] ", pick(8));
		buf_adds(&url, "Z@a.example/x");
		/* What has a port after an '@' is a URL in its own right. */
		if (!strchr(strchr(url.p, '@'), ':'))
			assert_false(redacts_to(url.p, "https://a.example/x"));
		buf_release(&url);
	}
}

TEST(names_of_secrets)
{
	assert_true(secret_named(span_of("GITHUB_TOKEN")));
	assert_true(secret_named(span_of("X-Amz-Signature")));
	assert_true(secret_named(span_of("author_key")));
	assert_true(secret_named(span_of("code")));
	assert_false(secret_named(span_of("codec")));
	assert_false(secret_named(span_of("DESIGN_DIR")));
	assert_false(secret_named(span_of("")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(ordinary_urls_stay_as_they_are),
		RUN(secrets_are_removed),
		RUN(tokens_are_known_by_their_shape),
		RUN(random_tokens_seldom_pass_for_words),
		RUN(two_documents_stay_apart),
		RUN(no_password_survives_whatever_it_holds),
		RUN(names_of_secrets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
