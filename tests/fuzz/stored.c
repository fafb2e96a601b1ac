/* Fuzz targets for our own formats, which may come back damaged or forged. */
#include "agent/forget/locator_spec.h"
#include "agent/store/checkpoint.h"
#include "agent/store/entry_hash.h"
#include "scanner/match/query.h"
#include "scanner/text/fingerprint.h"
#include "scanner/tree/linemap.h"
#include "scanner/tree/tree.h"
#include "tests/fuzz/fuzz.h"

void fuzz_tree(struct span in)
{
	struct tree t, again = { 0 };
	struct buf bytes = { 0 };

	if (tree_decode(&t, in)) {
		tree_encode(&t, &bytes);
		REQUIRE(tree_decode(&again, buf_span(&bytes)) &&
			again.n == t.n);
		for (size_t i = 0; i < t.n; i++)
			REQUIRE(tree_same_file(&t.v[i], &again.v[i]) &&
				str_eq(t.v[i].path, again.v[i].path));
	}
	tree_release(&t);
	tree_release(&again);
	buf_release(&bytes);
}

static void require_same_line(const struct linemap *a, const struct linemap *b,
			      struct line_id at)
{
	struct line_id x = linemap_first_written(a, at);
	struct line_id y = linemap_first_written(b, at);

	REQUIRE(x.version == y.version && x.file == y.file && x.line == y.line);
}

void fuzz_linemap(struct span in)
{
	struct linemap m = { 0 }, again = { 0 };
	struct buf bytes = { 0 };

	if (linemap_decode(&m, in)) {
		linemap_encode(&m, &bytes);
		REQUIRE(linemap_decode(&again, buf_span(&bytes)));
		REQUIRE(again.n == m.n);
		for (size_t i = 0; i < m.n; i++)
			EACH (run, m.v[i])
				require_same_line(
					&m, &again,
					(struct line_id){ 1, i, run->first });
	}
	linemap_release(&m);
	linemap_release(&again);
	buf_release(&bytes);
}

/* A text's fingerprint has all its phrases, and can be probed when damaged. */
void fuzz_fingerprint(struct span in)
{
	struct span text = fuzz_split(&in);
	struct buf fingerprint = { 0 }, remainder = { 0 };
	struct stripped d = { 0 };
	struct words w = { 0 };
	uint64_t *grams;
	uint8_t *hits;

	fingerprint_make(&fingerprint, fuzz_hasher(), text, span_of(""));
	strip_markup(&d, text);
	words_add(&w, fuzz_hasher(), buf_span(&d.text), 0);
	grams = words_grams(&w, fuzz_hasher());
	hits = xcalloc(w.n + 1, 1);
	fingerprint_probe(buf_span(&fingerprint), grams, w.n, hits);
	for (size_t i = 0; i < w.n * GRAMS; i++)
		REQUIRE(!grams[i] || hits[i / GRAMS] >> i % GRAMS & 1);

	for (size_t i = 0; i < MIN(in.n, fingerprint.n); i++)
		fingerprint.p[i] = (char)(fingerprint.p[i] ^ in.p[i]);
	fingerprint_probe(buf_span(&fingerprint), grams, w.n, hits);
	fingerprint_probe(in, grams, w.n, hits);
	fingerprint_make(&remainder, fuzz_hasher(), text,
			 buf_span(&fingerprint));
	free(grams);
	free(hits);
	free(w.v);
	stripped_release(&d);
	buf_release(&fingerprint);
	buf_release(&remainder);
}

/* The seeds are signed with this key. */
static const struct key_pair *signer(void)
{
	static const struct digest secret = { { 1 } };
	static struct key_pair key;

	if (!key.secret.bytes[0])
		key = key_pair_from(&secret);
	return &key;
}

/* Only one statement was ever signed, so no other may pass. */
void fuzz_checkpoint(struct span in)
{
	struct digest head = digest_of(span_of("head"));
	struct checkpoints found = { 0 }, again = { 0 };
	struct buf text = { 0 };
	struct public_key key;

	checkpoints_find(&found, in, "input");
	EACH (c, found) {
		if (checkpoint_check(c, &signer()->public) == SIGNATURE_GOOD)
			REQUIRE(c->head.seq == 7 && c->time == 1000000000000 &&
				digest_eq(&c->head.hash, &head));
		checkpoint_note(&text, c);
	}
	checkpoints_find(&again, buf_span(&text), "output");
	REQUIRE(again.n == found.n);
	if (public_key_parse(in, &key))
		REQUIRE(span_is(in, public_key_text(&key).s));
	free(found.v);
	free(again.v);
	buf_release(&text);
}

/* What `forget` picks out of an entry's body lies within it. */
void fuzz_locator(struct span in)
{
	struct locator_spec spec = { .page = xstrdup("web/example"),
				     .below = true,
				     .home = xstrdup("/home/dev") };
	struct span rest = in, before, string;
	struct locator_finder finder;
	struct locator_hit hit;

	while (next_erasable(&rest, &before, &string))
		REQUIRE(is_within(string, in) && string.n > 2 &&
			before.p + before.n == string.p &&
			span_starts(string, "\"") && span_ends(string, "\""));
	strings_add(&spec.paths, "/home/dev/a b");
	locator_finder_init(&finder, &spec);
	for (rest = in; locator_find(&finder, rest, false, &hit);) {
		REQUIRE(hit.text.n && is_within(hit.text, rest));
		rest = span_skip(rest,
				 (size_t)(hit.text.p - rest.p) + hit.text.n);
		free(hit.address);
		free(hit.path);
	}
	locator_finder_release(&finder);
	locator_spec_release(&spec);
}
