#include "tests/unit/check.h"

#include "scanner/reach/mention.h"

static bool is_known(void *context, struct span name)
{
	(void)context;
	return span_is(name, "tidy-logs");
}

static void describe(void *context, const struct mention *m)
{
	if (m->kind == MENTION_MISSING)
		buf_adds(context, "missing");
	else if (m->kind == MENTION_NAME)
		buf_adds(context, m->firm ? "asked" : "named");
}

TEST(a_request_is_told_from_a_mention)
{
	static const char *const rows[][2] = {
		{ "Run `tidy-logs` first.", "asked" },
		{ "The tidy-logs skill does that.", "asked" },
		{ "Related: `tidy-logs`.", "named" },
		{ "Use `/dex` skill", "missing" },
		{ "Hand it to the **triage** skill.", "missing" },
		{ "Use skill `triage`.", "missing" },
		{ "Use `triage`.", "" },
		{ "Use skill files.", "" },
		{ "Use the `Triage` skill.", "" },
		{ "Use the `x` skill.", "" },
		{ "Use the most-relevant skill.", "" },
		{ "Do not use the `triage` skill.", "" },
		{ "Use the `triage` skills.", "" },
	};
	const struct strings calls = { 0 };
	struct keywords keywords;
	struct buf got = { 0 };
	struct mentions m = { &keywords, &calls, is_known, describe, &got };
	int wrong = 0;

	assert_int_equal(keywords_load(&keywords, NULL), 0);
	for (size_t i = 0; i < LEN(rows); i++) {
		buf_resize(&got, 0);
		mentions_find(&m, span_of(rows[i][0]), 1);
		wrong += differs(rows[i][0], buf_str(&got), rows[i][1]);
	}
	buf_release(&got);
	keywords_release(&keywords);
	assert_int_equal(wrong, 0);
}

static bool knows_nothing(void *context, struct span name)
{
	(void)context;
	(void)name;
	return false;
}

TEST(a_cache_follows_what_is_known)
{
	struct span text = span_of("Use the `tidy-logs` skill.\nSee above.\n");
	const struct strings calls = { 0 };
	struct mention_cache cache = { 0 };
	struct keywords keywords;
	struct buf got = { 0 };
	struct mentions m = { &keywords, &calls, is_known, describe, &got };

	assert_int_equal(keywords_load(&keywords, NULL), 0);
	for (int round = 0; round < 4; round++) {
		m.is_known = round == 2 ? knows_nothing : is_known;
		mention_cache_next_round(&cache);
		mentions_find_cached(&m, &cache, text, 1);
		buf_addc(&got, ' ');
	}
	assert_string_equal(buf_str(&got), "asked asked missing asked ");
	buf_release(&got);
	mention_cache_release(&cache);
	keywords_release(&keywords);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_request_is_told_from_a_mention),
		RUN(a_cache_follows_what_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
