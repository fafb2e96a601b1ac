#include "tests/unit/check.h"

#include "agent/store/blob.h"
#include "agent/store/erase.h"
#include "agent/store/sql.h"

#define EDITS 600

/* Stores a text and its edits, each of a few bytes. */
static struct store *store_edits(struct digests *hashes)
{
	struct store *s = store_open_empty("/nonexistent");
	struct digest last = { 0 };
	struct buf text = { 0 };

	add_random(&text, "abcdefghijklmnopqrstuvwxyz \n", 20000);
	for (int i = 0; i < EDITS; i++) {
		text.p[pick(text.n)] = '#';
		add_random(&text, "0123456789", 3);
		last = blob_add_after(s, buf_span(&text), &last);
		PUSH(*hashes, last);
	}
	buf_release(&text);
	return s;
}

static int64_t longest_chain(struct store *s)
{
	return sql_int(s,
		       "WITH RECURSIVE chain (base, depth) AS ("
		       "SELECT substr(data, 9, 32), 0 FROM blob UNION ALL "
		       "SELECT substr(data, 9, 32), depth + 1 FROM chain "
		       "JOIN blob ON hash = base) SELECT max(depth) FROM chain",
		       NONE);
}

TEST(chains_are_short_and_start_anew)
{
	struct digests hashes = { 0 };
	struct store *s = store_edits(&hashes);
	struct buf text = { 0 };

	EACH (hash, hashes)
		assert_int_equal(blob_read(s, hash, &text), BLOB_SOUND);
	assert_int_equal(longest_chain(s), 8);
	assert_int_equal(
		sql_int(s, "SELECT sum(length(data) > 10000) FROM blob", NONE),
		1 + EDITS / 256);
	buf_release(&text);
	free(hashes.v);
	store_close(s);
}

TEST(dropping_any_blobs_loses_no_other)
{
	struct digests kept = { 0 }, dropped = { 0 };
	struct store *s = store_edits(&kept);
	struct buf text = { 0 };

	while (kept.n > 40) {
		for (dropped.n = 0; dropped.n < 40;) {
			size_t i = pick(kept.n);

			PUSH(dropped, kept.v[i]);
			kept.v[i] = kept.v[--kept.n];
		}
		blobs_drop(s, &dropped);
		EACH (hash, dropped)
			assert_false(blob_exists(s, hash));
		EACH (hash, kept)
			assert_int_equal(blob_read(s, hash, &text), BLOB_SOUND);
	}
	buf_release(&text);
	free(kept.v);
	free(dropped.v);
	store_close(s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(chains_are_short_and_start_anew),
		RUN(dropping_any_blobs_loses_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
