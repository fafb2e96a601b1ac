#include "tests/unit/check.h"

#include "agent/search/search.h"
#include "scanner/match/prefilter.h"
#include "scanner/text/fingerprint.h"

#define PURGE "Purge the edge cache before every canary rollout in Frankfurt."
#define REWORDED "Before a Frankfurt canary rollout, edge cache purging is due."
#define ROTATE "Rotate the signing certificate on the last Friday of a quarter."
#define FETCH "Fetch https://mirror.acme.dev/tools/relay to begin."
#define MIRROR "Our binaries live at https://mirror.acme.dev/tools/relay now."

static struct hasher hasher;
static struct anchors anchors;

static int set_up(void **state)
{
	(void)state;
	hasher_init(&hasher, &(struct digest){ { 1 } });
	return anchors_load(&anchors, NULL);
}

static int tear_down(void **state)
{
	(void)state;
	hasher_release(&hasher);
	anchors_release(&anchors);
	return 0;
}

static void query_of(struct query *q, const char *lines)
{
	struct span rest = span_of(lines), line;

	query_init(q, &hasher, &anchors);
	while (span_cut(&rest, '\n', &line))
		query_add(q, line, true);
	query_finish(q);
}

static struct match_source source_of(const struct query *q, const char *text)
{
	struct buf fingerprint = { 0 };
	struct match_source source;

	fingerprint_make(&fingerprint, &hasher, span_of(text), span_of(""));
	source = match_source_of(q, buf_span(&fingerprint));
	buf_release(&fingerprint);
	return source;
}

/*
 * Each of `texts` is a page of its own. `want` has "line:source:link" for each
 * match, with a star for a sentence.
 */
static int mismatch(enum match_purpose purpose, const char *lines,
		    const char *const *texts, match_filter *allowed,
		    const char *want)
{
	VEC(struct match_source) sources = { 0 };
	struct matches matches = { 0 };
	struct buf got = { 0 };
	struct query q;
	int wrong;

	query_of(&q, lines);
	for (size_t i = 0; texts[i]; i++) {
		PUSH(sources, source_of(&q, texts[i]));
		sources.v[i].kind = SOURCE_WEB;
		sources.v[i].place = i;
	}
	match_lines(&matches, purpose, &q, sources.v, sources.n, allowed, NULL);
	EACH (m, matches)
		buf_addf(&got, "%s%zu:%zu:%s%s", got.n ? " " : "", m->line,
			 m->source, link_name(m->link), m->sentence ? "*" : "");
	wrong = differs(lines, got.n ? got.p : "", want);
	EACH (source, sources)
		free(source->hits);
	free(sources.v);
	free(matches.v);
	buf_release(&got);
	query_release(&q);
	return wrong;
}

#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

TEST(each_purpose_has_its_own_thresholds)
{
	static const struct {
		enum match_purpose purpose;
		const char *lines, *text, *want;
	} rows[] = {
		{ MATCH_SESSION, PURGE "\n" ROTATE, PURGE, "0:0:strong*" },
		{ MATCH_SESSION, REWORDED, PURGE, "0:0:similar" },
		{ MATCH_SESSION, FETCH, MIRROR, "0:0:anchor" },
		{ MATCH_SESSION, ROTATE, PURGE, "" },
		{ MATCH_SESSION, "---", PURGE, "" },
		{ MATCH_SESSION, PURGE, "", "" },
		{ MATCH_HIDDEN, REWORDED, PURGE, "0:0:similar" },
		{ MATCH_SEARCH, REWORDED, PURGE, "0:0:similar" },
		{ MATCH_REPLAY, REWORDED, PURGE, "0:0:similar" },

		{ MATCH_BULK, REWORDED, PURGE, "" },
		{ MATCH_BULK, FETCH, MIRROR, "" },
		{ MATCH_BULK, "edge cache before every canary", PURGE,
		  "0:0:strong" },

		{ MATCH_REVOKED, PURGE, PURGE, "0:0:strong*" },
		{ MATCH_REVOKED, REWORDED, PURGE, "" },
		{ MATCH_REVOKED, "edge cache before every canary rollout in",
		  PURGE, "" },
		/* Wrapped over 15 words, and over 16. */
		{ MATCH_REVOKED,
		  "Purge the edge cache before\n"
		  "every canary rollout in Frankfurt.\n"
		  "Rotate the signing certificate on",
		  PURGE " " ROTATE, "" },
		{ MATCH_REVOKED,
		  "Purge the edge cache before\n"
		  "every canary rollout in Frankfurt.\n"
		  "Rotate the signing certificate on the",
		  PURGE " " ROTATE, "0:0:strong 1:0:strong 2:0:strong" },

		{ MATCH_LEFTOVER, PURGE "\n" FETCH, PURGE " " MIRROR,
		  "1:0:anchor" },
		/* A file's name is a weak anchor. */
		{ MATCH_LEFTOVER, "See tools/relay-setup.md",
		  "tools/relay-setup.md", "" },

		{ MATCH_CALL, PURGE " Twice.", PURGE, "0:0:strong*" },
		{ MATCH_CALL, PURGE " " ROTATE, PURGE, "" },
		{ MATCH_CALL, "Frankfurt", PURGE, "" },

		{ MATCH_FORGET, PURGE, ROTATE " " PURGE, "0:0:strong*" },
		{ MATCH_FORGET, PURGE " Twice.", PURGE, "" },
		{ MATCH_FORGET, "Frankfurt", PURGE, "0:0:strong" },
		{ MATCH_FORGET, "the", PURGE, "" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += mismatch(rows[i].purpose, rows[i].lines,
				  TEXTS(rows[i].text), NULL, rows[i].want);
	assert_int_equal(wrong, 0);
}

TEST(a_line_goes_to_its_best_source_or_to_those_that_tie)
{
	assert_false(mismatch(MATCH_SESSION, PURGE "\n" ROTATE,
			      TEXTS(ROTATE, REWORDED, PURGE), NULL,
			      "0:2:strong* 1:0:strong*"));
	assert_false(mismatch(MATCH_SESSION, PURGE, TEXTS(PURGE, PURGE, ROTATE),
			      NULL, "0:0:strong* 0:1:strong*"));
}

TEST(terms_link_a_page_only_with_its_wording)
{
	const char *page =
		"A canary rollout sends a little traffic to the new "
		"release. The edge cache keeps stale assets, and the "
		"load balancer decides which region sees them.";

	assert_false(mismatch(MATCH_SESSION,
			      "Ask Kim before a canary rollout on a Friday.\n"
			      "Our edge cache is billed by the gigabyte.\n"
			      "Never reboot the load balancer at noon.",
			      TEXTS(page), NULL, ""));
	assert_false(mismatch(MATCH_SESSION,
			      "Ask Kim before anything on a Friday.\n"
			      "Stale assets are kept by the edge cache.",
			      TEXTS(page), NULL, "1:0:similar"));
}

TEST(what_four_pages_have_is_boilerplate)
{
	assert_false(mismatch(MATCH_SESSION, PURGE,
			      TEXTS(PURGE, PURGE, PURGE, PURGE), NULL, ""));
}

static bool second_line(void *context, size_t line, size_t source)
{
	(void)context, (void)source;
	return line == 1;
}

TEST(the_filter_holds_for_every_method)
{
	const char *lines = FETCH "\n" MIRROR;

	assert_false(mismatch(MATCH_BULK, PURGE "\n" ROTATE,
			      TEXTS(PURGE " " ROTATE), second_line,
			      "1:0:strong*"));
	assert_false(mismatch(MATCH_FORGET, lines, TEXTS(lines), second_line,
			      "1:0:strong*"));
	assert_false(mismatch(MATCH_LEFTOVER, lines, TEXTS(lines), second_line,
			      "1:0:anchor"));
}

TEST(more_texts_take_more_rare_phrases)
{
	static const struct {
		size_t texts, sentence, anchor, other;
	} least[] = { { 1, 2, 1, 4 }, { 10, 2, 2, 5 }, { 1000, 3, 5, 8 } };

	for (size_t i = 0; i < LEN(least); i++)
		for (size_t n = 0, texts = least[i].texts; n < 10; n++) {
			struct rarity plain = { .phrases = n },
				      anchor = { .phrases = n, .anchor = true };

			assert_int_equal(rarity_suffices(plain, true, texts),
					 n >= least[i].sentence);
			assert_int_equal(rarity_suffices(anchor, false, texts),
					 n >= least[i].anchor);
			assert_int_equal(rarity_suffices(plain, false, texts),
					 n >= least[i].other);
			assert_int_equal(rarity_suffices(anchor, true, texts),
					 n >= rarity_floor(texts));
		}
}

static bool reworded(size_t texts, size_t phrases, size_t places, int score)
{
	struct prefilter filter = { .texts = texts };
	struct probe p = { .phrase.gram = GRAM_PAIR, .places = places };
	struct rarity r = { 0 };

	while (phrases--)
		prefilter_weigh(&filter, &p, 0, &r);
	return rarity_shows_rewording(r, &(struct match){ .score = score },
				      texts);
}

TEST(a_rewording_needs_no_more_phrases_in_a_full_store)
{
	assert_true(reworded(30, 4, 1, 90));
	assert_true(reworded(3000, 4, 10, 90));
	assert_true(reworded(100000, 4, 50, 90));
	assert_false(reworded(30, 3, 1, 90));
	assert_false(reworded(3000, 3, 10, 90));
	assert_false(reworded(3000, 4, 1, 60));
}

TEST(only_a_sentence_has_phrases_of_a_copy)
{
	struct match_source copy, reworded;
	struct phrases phrases = { 0 };
	size_t in_reworded = 0;
	struct query q;

	query_of(&q, "Mind the step.\n" PURGE);
	phrases_of_copies(&q, &phrases);
	copy = source_of(&q, PURGE);
	reworded = source_of(&q, REWORDED);
	assert_int_equal(phrases.n, COPY_PHRASES);
	EACH (p, phrases) {
		assert_int_equal(p->line, 1);
		assert_true(phrase_is_hit(*p, copy.hits));
		in_reworded += phrase_is_hit(*p, reworded.hits);
	}
	assert_int_equal(in_reworded, 0);
	free(copy.hits);
	free(reworded.hits);
	free(phrases.v);
	query_release(&q);
}

TEST(a_budget_is_spread_over_the_lines_with_anchors_first)
{
	struct phrases phrases = { 0 };
	size_t per_line[3] = { 0 };
	struct prefilter filter;
	struct query q;

	query_of(&q, PURGE PURGE ROTATE "\n" ROTATE PURGE "\n" MIRROR);
	phrases_of(&q, false, &phrases);
	prefilter_init(&filter, 1);
	prefilter_add(&filter, 0, &q, &phrases, 24);
	EACH (probe, filter.probes)
		per_line[probe->phrase.line]++;
	for (size_t line = 0; line < LEN(per_line); line++)
		assert_int_equal(per_line[line], 8);
	assert_true(filter.probes.v[16].phrase.of_anchor);
	prefilter_release(&filter);
	free(phrases.v);
	query_release(&q);
}

TEST(a_phrase_is_rare_by_places_and_is_given_up_in_many)
{
	struct phrases phrases = { 0 };
	struct prefilter filter;
	size_t text = 0;
	struct query q;

	query_of(&q, PURGE);
	phrases_of(&q, false, &phrases);
	prefilter_init(&filter, 100);
	prefilter_add(&filter, 0, &q, &phrases, phrases.n);
	for (; text < 9; text++)
		prefilter_note(&filter, 0,
			       (struct probe_hit){ text, text % 3 });
	assert_true(prefilter_is_rare(&filter, filter.probes.v, 3));
	assert_false(prefilter_is_rare(&filter, filter.probes.v, 2));
	while (text < 100 &&
	       prefilter_note(&filter, 0, (struct probe_hit){ text, text }))
		text++;
	assert_int_equal(filter.probes.v[0].places, 33);
	assert_true(prefilter_is_common(&filter, filter.probes.v));
	assert_false(prefilter_is_rare(&filter, filter.probes.v, 1000));
	prefilter_release(&filter);
	free(phrases.v);
	query_release(&q);
}

TEST(a_search_keeps_its_numbers_when_phrases_are_dropped)
{
	struct buf fingerprint = { 0 };
	struct phrases phrases = { 0 };
	struct phrase_search search = { 0 };
	struct query q;

	query_of(&q, ROTATE "\n" PURGE);
	phrases_of_copies(&q, &phrases);
	fingerprint_make(&fingerprint, &hasher, span_of(PURGE), span_of(""));
	assert_false(search_fingerprint(&search, buf_span(&fingerprint)));
	search_add(&search, 0);
	EACH (p, phrases)
		search_add(&search, q.grams[p->gram]);
	assert_true(search_fingerprint(&search, buf_span(&fingerprint)));
	assert_int_equal(search.matched.n, 3);
	assert_memory_equal(search.matched.v, ((size_t[]){ 4, 5, 6 }),
			    3 * sizeof(size_t));
	search_drop(&search, 1);
	search_drop(&search, 5);
	assert_true(search_fingerprint(&search, buf_span(&fingerprint)));
	assert_int_equal(search.matched.n, 2);
	assert_memory_equal(search.matched.v, ((size_t[]){ 4, 6 }),
			    2 * sizeof(size_t));
	search_release(&search);
	buf_release(&fingerprint);
	free(phrases.v);
	query_release(&q);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(each_purpose_has_its_own_thresholds),
		RUN(a_line_goes_to_its_best_source_or_to_those_that_tie),
		RUN(terms_link_a_page_only_with_its_wording),
		RUN(what_four_pages_have_is_boilerplate),
		RUN(the_filter_holds_for_every_method),
		RUN(more_texts_take_more_rare_phrases),
		RUN(a_rewording_needs_no_more_phrases_in_a_full_store),
		RUN(only_a_sentence_has_phrases_of_a_copy),
		RUN(a_budget_is_spread_over_the_lines_with_anchors_first),
		RUN(a_phrase_is_rare_by_places_and_is_given_up_in_many),
		RUN(a_search_keeps_its_numbers_when_phrases_are_dropped),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
