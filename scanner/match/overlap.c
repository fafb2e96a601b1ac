#include "scanner/match/overlap.h"

#include "scanner/base/utf8.h"

/* The scripts that put no spaces between words start at this code point. */
#define UNSPACED 0x2e80
/* Korean lies among those scripts, but has spaces. */
#define HANGUL_FIRST 0xac00
#define HANGUL_LAST 0xd7a3

/* A piece ends with a sentence past PIECE_MIN bytes, or by PIECE_MAX. */
#define PIECE_MIN 80
#define PIECE_MAX 320
#define PIECES_MAX 200000
#define QUOTED_MAX 3

struct overlap_search {
	const struct hasher *hasher;
	struct span fingerprint;
	struct strings *out;
};

static void add_once(struct strings *out, struct span text)
{
	char *copy = span_dup(text);

	strings_add_once(out, copy);
	free(copy);
}

static void try_anchor(void *context, const char *kind, struct span token)
{
	struct overlap_search *search = context;
	struct query q;
	struct share share;
	uint8_t *hits;

	(void)kind;
	query_of_line(&q, search->hasher, NULL, token);
	hits = query_probe(&q, search->fingerprint);
	share = query_share(&q, q.lines.v[0], hits);
	if (share.hits && share.hits == share.grams)
		add_once(search->out, token);
	free(hits);
	query_release(&q);
}

/* Takes what lies between spaces, or one character of a script without them. */
static bool next_token(struct span *rest, struct span *token)
{
	size_t n = 0;

	*rest = span_trim(*rest);
	while (n < rest->n && !is_space(rest->p[n])) {
		int32_t c;
		size_t size = utf8_next(span_skip(*rest, n), &c);

		if (c >= UNSPACED && (c < HANGUL_FIRST || c > HANGUL_LAST)) {
			n = n ? n : size;
			break;
		}
		n += size;
	}
	*token = span_take(*rest, n);
	*rest = span_skip(*rest, n);
	return n;
}

/* Marks each token (a line of `q`) that is in a gram of the fingerprint. */
static bool *mark_tokens(const struct query *q, struct span fingerprint,
			 enum link link)
{
	bool *marked = xcalloc(q->lines.n + 1, sizeof(*marked));
	uint8_t *hits = query_probe(q, fingerprint);

	for (size_t i = 0; i < q->words.n; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++) {
			size_t first;

			if (!(hits[i] >> kind & 1) ||
			    (link == LINK_STRONG) != (kind == GRAM_RUN))
				continue;
			first = words_gram_start(&q->words, i, kind);
			for (size_t t = q->words.v[first].line;
			     t <= q->words.v[i].line; t++)
				marked[t] = true;
		}
	free(hits);
	return marked;
}

static void find_words(const struct overlap_search *search, struct span line,
		       enum link link)
{
	struct query q;
	VEC(struct span) tokens = { 0 };
	const char *start = NULL;
	struct span token;
	bool *marked;

	query_init(&q, search->hasher, NULL);
	while (next_token(&line, &token)) {
		PUSH(tokens, token);
		query_add(&q, token, true);
	}
	query_finish(&q);
	marked = mark_tokens(&q, search->fingerprint, link);
	for (size_t i = 0; i < tokens.n; i++) {
		const char *end = tokens.v[i].p + tokens.v[i].n;

		if (!start && marked[i])
			start = tokens.v[i].p;
		if (start && !marked[i + 1]) {
			add_once(search->out,
				 (struct span){ start, (size_t)(end - start) });
			start = NULL;
		}
	}
	free(marked);
	free(tokens.v);
	query_release(&q);
}

void overlap_find(const struct hasher *hasher, const struct anchors *rules,
		  struct span line, struct span fingerprint, enum link link,
		  struct strings *out)
{
	struct overlap_search search = { hasher, fingerprint, out };

	if (link == LINK_ANCHOR)
		anchors_find(rules, line, try_anchor, &search);
	if (link == LINK_STRONG)
		find_words(&search, line, LINK_STRONG);
	if (!out->n)
		find_words(&search, line, LINK_SIMILAR);
}

static size_t piece_length(struct span text)
{
	size_t space = 0, n;

	for (n = 0; n < MIN(text.n, PIECE_MAX); n++) {
		if (text.p[n] == '\n' || !text.p[n])
			return n;
		if (text.p[n] != ' ' || n < PIECE_MIN)
			continue;
		if (is_one_of(text.p[n - 1], ".!?"))
			return n;
		space = n;
	}
	if (n < text.n && space)
		return space;
	while (n < text.n && n > PIECE_MIN && utf8_continues(text.p[n]))
		n--;
	return n;
}

static void add_pieces(struct quotable *p, struct span text)
{
	while (text.n && p->pieces.n < PIECES_MAX) {
		size_t n = piece_length(text);
		struct span piece = span_trim(span_take(text, n));

		if (piece.n) {
			PUSH(p->pieces, piece);
			nearest_add(&p->nearest, piece);
		}
		text = span_skip(text, MAX(n, 1));
	}
}

void quotable_init(struct quotable *p, const struct hasher *hasher,
		   struct span text)
{
	*p = (struct quotable){ 0 };
	nearest_init(&p->nearest, hasher);
	strip_markup(&p->stripped, text);
	add_pieces(p, buf_span(&p->stripped.text));
	add_pieces(p, buf_span(&p->stripped.asides));
	nearest_finish(&p->nearest);
}

void quotable_release(struct quotable *p)
{
	stripped_release(&p->stripped);
	nearest_release(&p->nearest);
	free(p->pieces.v);
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void quotable_find(const struct quotable *p, const struct anchors *rules,
		   struct span line, struct buf *out)
{
	struct line_numbers parts = { 0 };

	nearest_parts(&p->nearest, line, rules, &parts);
	parts.n = MIN(parts.n, QUOTED_MAX);
	SORT(parts, ascending);
	EACH (part, parts) {
		if (part > parts.v)
			buf_adds(out, *part == part[-1] + 1 ? " " : " [...] ");
		buf_add(out, p->pieces.v[*part]);
	}
	free(parts.v);
}
