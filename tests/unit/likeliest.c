#include "scanner/match/likeliest.h"
#include "scanner/text/fingerprint.h"
#include "tests/unit/check.h"

static const char *const locators[] = { "/p/chat/tools.ts", "/p/pm/tools.ts",
					"/p/pm/prompt.ts" };
static const char *const texts[] = {
	"export function registerWidget for the sidebar canvas",
	"export function triage: backlog items get a priority, owner and "
	"estimate",
	"You are a planner. Estimate, priority, owner: triage the backlog. "
	"Weekly digests go to the steering group",
};

/* The source of the last line, or -1. */
static int choose(struct match (*fn)(const struct shortlist *, size_t),
		  const char *above, const char *line)
{
	struct span lines[] = { span_of(above), span_of(line) };
	struct match_source sources[LEN(texts)];
	struct buf fingerprint = { 0 };
	struct hasher hasher;
	struct query q;
	struct match m;

	hasher_init(&hasher, &(struct digest){ 0 });
	query_init(&q, &hasher, NULL);
	query_add(&q, lines[0], false);
	query_add(&q, lines[1], false);
	query_finish(&q);
	for (size_t i = 0; i < LEN(texts); i++) {
		fingerprint_make(&fingerprint, &hasher, span_of(texts[i]),
				 span_of(""));
		sources[i] = match_source_of(&q, buf_span(&fingerprint));
		sources[i].kind = SOURCE_FILE;
		sources[i].place = i;
	}
	m = fn(&(struct shortlist){ &q, lines, sources, locators, LEN(texts) },
	       1);
	for (size_t i = 0; i < LEN(texts); i++)
		free(sources[i].hits);
	query_release(&q);
	buf_release(&fingerprint);
	hasher_release(&hasher);
	return m.link == LINK_CONTEXT ? -1 : (int)m.source;
}

static void a_name_counts_only_with_some_words(void **state)
{
	(void)state;
	assert_int_equal(
		choose(likeliest_named, "", "pm/tools.ts: triage the backlog"),
		1);
	assert_int_equal(
		choose(likeliest_named, "", "tools.ts: triage the backlog"),
		-1);
	assert_int_equal(
		choose(likeliest_named, "", "pm/tools.ts: purge every cache"),
		-1);
	assert_int_equal(
		choose(likeliest_named, "", "myprompt.ts: triage the backlog"),
		-1);
}

static void without_a_name_one_place_must_stand_out(void **state)
{
	const char *shared = "Priority for the estimate of a triage";

	(void)state;
	assert_int_equal(choose(likeliest_unnamed, "",
				"The steering group gets weekly digests"),
			 2);
	assert_int_equal(choose(likeliest_unnamed, "", shared), -1);
	assert_int_equal(choose(likeliest_unnamed, "## pm/tools.ts", shared),
			 1);
	assert_int_equal(choose(likeliest_unnamed, "## chat/tools.ts", shared),
			 -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_name_counts_only_with_some_words),
		RUN(without_a_name_one_place_must_stand_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
