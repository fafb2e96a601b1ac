#include "tests/unit/check.h"

#include "scanner/match/match.h"
#include "scanner/match/sieve.h"
#include "scanner/text/indicator.h"
#include "scanner/text/literals.h"
#include "scanner/text/view.h"

#define SOURCES 40
#define WORDS 120

static char words[SOURCES][WORDS][8];

static void add_word(struct buf *out)
{
	static const char *const everyday[] = { "the", "of", "and", "file" };

	if (pick(4))
		add_random(out, "bcdfgklmnprstaeiou", 3 + pick(4));
	else
		buf_adds(out, everyday[pick(LEN(everyday))]);
}

static void make_source(struct buf *out, const struct hasher *h, size_t source)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < WORDS; i++) {
		size_t start = text.n;

		add_word(&text);
		snprintf(words[source][i], sizeof(words[source][i]), "%s",
			 buf_str(&text) + start);
		buf_addc(&text, ' ');
	}
	fingerprint_make(out, h, buf_span(&text), span_of(""));
	buf_release(&text);
}

/* Pieces of one source, of about the lengths at which a match begins. */
static void make_query(struct query *q, const struct hasher *h)
{
	size_t source = pick(SOURCES), at = 0, longest = 3 + pick(10);
	bool wrapped = !pick(3);

	query_init(q, h, NULL);
	for (size_t lines = 1 + pick(7); lines; lines--) {
		struct buf line = { 0 };

		at = wrapped ? at : pick(WORDS);
		for (size_t n = longest - pick(3); n; n--) {
			if (pick(16))
				buf_adds(&line, words[source][at++ % WORDS]);
			else
				add_word(&line);
			buf_addc(&line, pick(12) ? ' ' : '-');
		}
		query_add(q, buf_span(&line), true);
		buf_release(&line);
	}
	query_finish(q);
}

/* There are so many queries that the set is probed both apart and merged. */
TEST(the_sieve_passes_each_source_that_matches_and_few_others)
{
	struct buf fingerprints[SOURCES] = { 0 };
	struct fingerprint_index indexes[SOURCES];
	struct fingerprint_set set = { 0 };
	struct matches matches = { 0 };
	size_t matched = 0, passed = 0;
	struct hasher h;

	hasher_init(&h, &(struct digest){ { 1 } });
	for (size_t i = 0; i < SOURCES; i++) {
		make_source(&fingerprints[i], &h, i);
		fingerprint_set_add(&set, buf_span(&fingerprints[i]), i);
		fingerprint_index_init(&indexes[i], buf_span(&fingerprints[i]));
	}
	for (int round = 0; round < 3000; round++) {
		bool found[SOURCES] = { 0 };
		struct query q;

		make_query(&q, &h);
		sieve_query(&set, &q, found);
		for (size_t i = 0; i < SOURCES; i++) {
			struct match_source source =
				match_source_of(&q, buf_span(&fingerprints[i]));

			match_lines(&matches, MATCH_REVOKED, &q, &source, 1,
				    NULL, NULL);
			assert_true(found[i] || !matches.n);
			assert_int_equal(sieve_any(&indexes[i], 1, &q),
					 found[i]);
			matched += matches.n > 0;
			passed += found[i];
			free(source.hits);
		}
		query_release(&q);
	}
	assert_non_null(set.starts);
	assert_in_range(matched, 500, 2500);
	assert_in_range(passed, matched, 2 * matched);
	fingerprint_set_release(&set);
	for (size_t i = 0; i < SOURCES; i++) {
		fingerprint_index_release(&indexes[i]);
		buf_release(&fingerprints[i]);
	}
	free(matches.v);
	hasher_release(&h);
}

struct literal_search {
	struct literals set;
	bool found[SOURCES];
};

static void add_lowered(struct literals *set, const struct buf *text, size_t id)
{
	struct view given = { .text = buf_span(text) }, lowered;

	view_lowered(&lowered, &given);
	if (text->n)
		literals_add(set, lowered.text, id);
	view_release(&lowered);
}

static void add_base64(struct buf *out, struct span text)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmn"
				     "opqrstuvwxyz0123456789+/";
	unsigned bits = 0, count = 0;

	for (size_t i = 0; i <= text.n; i++) {
		bits = bits << 8 | (i < text.n ? (unsigned char)text.p[i] : 0);
		for (count += 8; count >= 6; count -= 6)
			buf_addc(out, digits[bits >> (count - 6) & 63]);
	}
}

static void add_disguised(struct buf *out, const char *text)
{
	struct buf plain = { 0 };

	add_random(&plain, "xy ", pick(6));
	for (; *text; text++)
		if (*text == '.' && pick(2))
			buf_adds(&plain, "[.]");
		else if (*text == ' ' && pick(2))
			buf_adds(&plain, "\n  ");
		else
			buf_addf(&plain, "%c%s", pick(20) ? *text : *text ^ 32,
				 pick(10) ? "" : "\u200b");
	if (pick(3))
		buf_add(out, buf_span(&plain));
	else
		add_base64(out, buf_span(&plain));
	buf_release(&plain);
}

static void check_literals(const char *letters, size_t shortest)
{
	struct buf texts[SOURCES] = { 0 };
	struct indicator all[SOURCES];
	struct literal_search s = { 0 };
	size_t matched = 0;

	for (size_t i = 0; i < SOURCES; i++) {
		buf_addc(&texts[i], 'a');
		add_random(&texts[i], letters, shortest - 1 + pick(14));
		assert_int_equal(indicator_init(&all[i], texts[i].p,
						pick(2) * INDICATOR_ANY_CASE),
				 0);
		add_lowered(&s.set, &all[i].text, i);
		add_lowered(&s.set, &all[i].exact, i);
	}
	for (int round = 0; round < 1000; round++) {
		struct buf text = { 0 };

		add_disguised(&text, texts[pick(SOURCES)].p);
		memset(s.found, 0, sizeof(s.found));
		indicator_find_literals(&s.set, buf_span(&text), s.found);
		for (size_t i = 0; i < SOURCES; i++) {
			bool in = indicator_in(&all[i], buf_span(&text));

			assert_true(s.found[i] || !in);
			matched += in;
		}
		buf_release(&text);
	}
	assert_true(matched > 250);
	for (size_t i = 0; i < SOURCES; i++) {
		indicator_release(&all[i]);
		buf_release(&texts[i]);
	}
	literals_release(&s.set);
}

TEST(literals_are_found_in_every_reading_that_an_indicator_has)
{
	check_literals("abcdEFG. ", 2);
	check_literals("abcdEFG. ", 9);
	check_literals("abcdEFG.", 15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(the_sieve_passes_each_source_that_matches_and_few_others),
		RUN(literals_are_found_in_every_reading_that_an_indicator_has),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
