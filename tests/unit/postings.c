#include "tests/unit/check.h"

#include "scanner/text/postings.h"

#define TEXTS 60

static void mark(void *found, size_t text)
{
	((uint8_t *)found)[text]++;
}

/* Few letters, so that texts share words and some lists are dense. */
static void add_words(struct buf *out, size_t words)
{
	while (words--) {
		add_random(out, "bcdfgh", 2 + pick(5));
		buf_addc(out, pick(9) ? ' ' : '-');
	}
}

static bool has(const struct fingerprint_index *index, uint64_t gram)
{
	const uint64_t grams[GRAMS] = { gram };
	uint8_t hits;

	fingerprint_index_probe(index, grams, 1, &hits);
	return hits;
}

TEST(the_lists_have_the_hits_of_the_fingerprints_and_no_others)
{
	struct buf fingerprints[TEXTS] = { 0 }, text = { 0 }, list = { 0 };
	struct fingerprint_index indexes[TEXTS];
	struct postings_directory d;
	struct postings_builder b;
	struct words w = { 0 };
	struct hasher h;
	uint64_t *grams;

	hasher_init(&h, &(struct digest){ { 1 } });
	postings_builder_init(&b, 0);
	for (size_t i = 0; i < TEXTS; i++) {
		buf_resize(&text, 0);
		/* One has two blocks, and leaves long gaps in some lists. */
		add_words(&text, i == 7 ? 300000 : 3 + pick(i % 2 ? 30 : 3000));
		fingerprint_make(&fingerprints[i], &h, buf_span(&text),
				 span_of(""));
		fingerprint_index_init(&indexes[i], buf_span(&fingerprints[i]));
		postings_add(&b, (int64_t)(3 * i + 1),
			     buf_span(&fingerprints[i]));
	}
	assert_true(postings_open(&d, buf_span(&b.directory)));
	assert_int_equal(d.texts.n, TEXTS);
	assert_int_equal(d.texts.v[TEXTS - 1].id, 3 * TEXTS - 2);
	add_words(&text, 5000);
	words_add(&w, &h, buf_span(&text), 0);
	grams = words_grams(&w, &h);
	for (size_t g = 0; g < w.n * GRAMS; g++) {
		uint8_t found[TEXTS] = { 0 };

		if (!grams[g])
			continue;
		postings_encode(&b, postings_list_of(grams[g]), &list);
		postings_find(&d, buf_span(&list), grams[g], mark, found);
		for (size_t i = 0; i < TEXTS; i++)
			assert_int_equal(found[i], has(&indexes[i], grams[g]));
	}
	for (size_t i = 0; i < TEXTS; i++) {
		fingerprint_index_release(&indexes[i]);
		buf_release(&fingerprints[i]);
	}
	postings_close(&d);
	postings_builder_release(&b);
	hasher_release(&h);
	buf_release(&text);
	buf_release(&list);
	free(grams);
	free(w.v);
}

TEST(a_fingerprint_of_format_1_is_left_to_be_read)
{
	static const char old[] = "\1\0\0\0\1ab";
	struct postings_directory d;
	struct postings_builder b;

	postings_builder_init(&b, 0);
	postings_add(&b, 5, (struct span){ old, sizeof(old) - 1 });
	assert_true(postings_open(&d, buf_span(&b.directory)));
	assert_int_equal(d.texts.n, 1);
	assert_true(d.texts.v[0].absent);
	postings_close(&d);
	postings_builder_release(&b);
}

TEST(a_damaged_list_is_read_within_bounds)
{
	static const char entry[] = "\1\0\0\0\0\0\0\0\0\1\0\0";
	struct postings_directory d;

	assert_false(postings_open(&d, (struct span){ entry, 11 }));
	postings_close(&d);
	assert_true(postings_open(&d, (struct span){ entry, 12 }));
	for (int round = 0; round < 2000; round++) {
		size_t n = 1 + pick(20);
		char *list = xmalloc(n);
		uint8_t found = 0;

		for (size_t i = 0; i < n; i++)
			list[i] = (char)(pick(3) ? pick(256) : 0);
		postings_find(&d, (struct span){ list, n }, 1, mark, &found);
		assert_in_range(found, 0, 1);
		free(list);
	}
	postings_close(&d);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(the_lists_have_the_hits_of_the_fingerprints_and_no_others),
		RUN(a_fingerprint_of_format_1_is_left_to_be_read),
		RUN(a_damaged_list_is_read_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
