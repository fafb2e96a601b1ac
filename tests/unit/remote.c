#include "tests/unit/check.h"

#include "scanner/git/remote.h"

static int gives(char *(*fn)(const char *), const char *url, const char *want)
{
	char *got = fn(url);
	int wrong = differs(url, got, want);

	free(got);
	return wrong;
}

TEST(remotes_lose_their_credentials)
{
	static const char *const rows[][2] = {
		{ "https://git.example/a/B.git",
		  "https://git.example/a/B.git" },
		{ "https://me:hunter2@git.example/a", "https://git.example/a" },
		{ "https://hunter2@git.example:8443/a",
		  "https://git.example:8443/a" },
		{ "https://me:hun/t@er2@git.example/a",
		  "https://git.example/a" },
		{ "https://git.example/a?t=hunter2#x",
		  "https://git.example/a" },
		{ "ssh://me@git.example:22/a", "ssh://git.example:22/a" },
		{ "git@git.example:a/b.git", "git@git.example:a/b.git" },
		{ "me:hunter2@git.example:a/b", "git.example:a/b" },
		{ "hg::https://me:hunter2@hg.example/a",
		  "hg::https://hg.example/a" },
		{ "ext::sshpass -p hunter2 ssh host", "ext::REDACTED" },
		{ "/srv/me@work/a:b", "/srv/me@work/a:b" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += gives(git_remote_clean, rows[i][0], rows[i][1]) +
			 gives(git_remote_clean, rows[i][1], rows[i][1]);
	assert_int_equal(wrong, 0);
}

TEST(all_spellings_have_one_key)
{
	static const char *const urls[] = {
		"https://Git.Example/a/b.git/",
		"HTTP://www.git.example:80/A/B",
		"https://me:hunter2@git.example/a/%62",
		"git@git.example:a/b",
		"git.example:/a/b.git",
		"ssh://git@git.example:22/a/b",
		"ssh://git@git.example:7999/a/b.git",
		"git+https://git.example/a/b.git#main",
		"git+ssh://git@git.example/a/b",
		"git://git.example./a/b",
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(urls); i++)
		wrong += gives(git_remote_key, urls[i], "git.example/a/b");
	assert_int_equal(wrong, 0);
}

TEST(other_repositories_have_other_keys)
{
	static const char *const rows[][2] = {
		{ "https://git.example:8443/a/b", "git.example:8443/a/b" },
		{ "https://git.example/a/b.github", "git.example/a/b.github" },
		{ "ssh://git@[2001:db8::1]:22/a", "[2001:db8::1]/a" },
		{ "file:///srv/My%20Pack.git", "/srv/My Pack" },
		{ "/srv/My Pack/.git/", "/srv/My Pack" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += gives(git_remote_key, rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(remotes_lose_their_credentials),
		RUN(all_spellings_have_one_key),
		RUN(other_repositories_have_other_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
