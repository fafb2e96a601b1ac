#include "scanner/rule/held.h"

#include "scanner/match/overlap.h"
#include "scanner/match/query.h"
#include "scanner/rule/hits.h"

/* Longer than this, a run of letters is no word. */
#define WORD_MAX 20

/* Nobody types more, and each word of it is looked up. */
#define TEXT_MAX 8192

static bool has_all(const struct known_text *t, struct span text)
{
	struct query q;
	uint8_t *hits;
	bool has;

	query_of_line(&q, t->hasher, NULL, text);
	hits = query_probe(&q, t->fingerprint);
	has = query_has_all(&q, q.lines.v[0], hits);
	free(hits);
	query_release(&q);
	return has;
}

/* Is it a word of prose, and so no address, path, option or encoded text? */
static bool is_prose(struct span token)
{
	static const char marks[] = ".,:;!?()*_`\"'";

	while (token.n && is_one_of(*token.p, marks))
		token = span_skip(token, 1);
	while (token.n && is_one_of(token.p[token.n - 1], marks))
		token.n--;
	for (size_t i = 0; i < token.n; i++)
		if (!is_lower(token.p[i]) && (signed char)token.p[i] >= 0 &&
		    !(i ? is_one_of(token.p[i], "'-") : is_upper(*token.p)))
			return false;
	return token.n <= WORD_MAX;
}

/* A word, or the number of an item in a list, may have been added to it. */
static bool adds_only_prose(const struct known_text *t, struct span text)
{
	for (bool first = true; (text = span_trim(text)).n; first = false) {
		struct span token = { text.p, 0 };

		while (token.n < text.n && !is_space(text.p[token.n]))
			token.n++;
		if (!is_prose(token) && !(first && token.n <= 3) &&
		    !has_all(t, token))
			return false;
		text = span_skip(text, token.n);
	}
	return true;
}

/* Are the runs of words that the two share enough for the rule to match? */
static bool shares_a_hit(const struct known_text *t,
			 const struct rulebook *book, const struct rule *r,
			 struct span text)
{
	struct rulebook alone = *book;
	struct rule anywhere = *r;
	struct hit_search search = { .book = &alone, .kind = KIND_SKILL };
	struct strings runs = { 0 };
	struct buf shared = { 0 };
	struct hits hits;
	bool shares;

	anywhere.files = anywhere.except = (struct strings){ 0 };
	anywhere.kinds = 0;
	alone.rules.v = &anywhere;
	alone.rules.n = 1;
	overlap_find(t->hasher, &book->anchors, text, t->fingerprint,
		     LINK_STRONG, &runs);
	EACH (run, runs)
		buf_addf(&shared, "%s\n", *run);
	hits_find(&hits, &search, "", buf_span(&shared));
	shares = hits.n;
	hits_release(&hits);
	hit_search_release(&search);
	buf_release(&shared);
	strings_release(&runs);
	return shares;
}

bool text_holds_hit(const struct known_text *t, const struct rulebook *book,
		    const struct rule *r, struct span text)
{
	return text.n <= TEXT_MAX &&
	       (has_all(t, text) ||
		(adds_only_prose(t, text) && shares_a_hit(t, book, r, text)));
}
