#include "agent/attribute/named_pages.h"

#include "agent/record/locator.h"
#include "scanner/source/address.h"

struct page_search {
	const struct recorder *recorder;
	struct map pages;  /* by address: its first source, counted from 1 */
	VEC(size_t) found; /* the first sources of the line's pages */
};

static uint64_t key_of(const char *locator)
{
	char *address = address_of(SOURCE_WEB, locator);
	uint64_t key = hash_bytes(span_of(address));

	free(address);
	return key;
}

/* Replaces `found` with the pages whose URLs are in the line. */
static void find_pages(struct page_search *s, const char *line)
{
	s->found.n = 0;
	while (s->found.n < MATCHES_MAX && (line = strstr(line, "://"))) {
		size_t n = strcspn(line, " \t<>\"'`)]|");
		struct input page = { .kind = SOURCE_WEB };
		struct place place;
		uint64_t first;

		while (is_one_of(line[n - 1], ".,;:!?*"))
			n--;
		/* The scheme is no part of an address. */
		page.locator = xformat("https%.*s", (int)n, line);
		place = place_of(s->recorder, &page);
		if ((first = map_get(&s->pages, key_of(place.locator))))
			PUSH(s->found, (size_t)first - 1);
		place_release(&place);
		free(page.locator);
		line += n;
	}
}

/* A URL that the skill had before has been taken out of the hits. */
static bool has_new_anchor(const struct query *q, size_t line,
			   const uint8_t *hits)
{
	struct range anchors = q->line_anchors.v[line];

	for (size_t i = anchors.first; i < anchors.end; i++)
		if (query_share(q, q->anchors.v[i], hits).phrases)
			return true;
	return false;
}

/* Has `other` an anchor of the line that is no piece of the page's URL? */
static bool has_own_anchor(const struct query *q, size_t line,
			   const uint8_t *other, const uint8_t *page)
{
	struct range anchors = q->line_anchors.v[line];

	for (size_t i = anchors.first; i < anchors.end; i++)
		if (query_has_anchor(q, i, other) &&
		    !query_share(q, q->anchors.v[i], page).hits)
			return true;
	return false;
}

static uint64_t pair_key(size_t line, size_t place)
{
	return ((uint64_t)line << 32) + place + 1;
}

void named_pages_match(struct matches *out, const struct citer *citer,
		       const struct source *const *read,
		       const struct match_source *texts, size_t n,
		       match_filter *allowed, void *context)
{
	const struct query *q = &citer->delta->query;
	struct page_search s = { .recorder = citer->recorder };
	/* By line and place; and for each line, a page that it names. */
	struct map matched = { 0 }, named = { 0 }, pages = { 0 };
	size_t kept = 0;

	for (size_t i = n; i--;)
		if (read[i]->place.kind == SOURCE_WEB)
			*map_at(&s.pages, key_of(read[i]->place.locator)) =
				i + 1;
	EACH (m, *out)
		*map_at(&matched, pair_key(m->line, texts[m->source].place)) =
			1;
	for (size_t line = 0; s.pages.n && line < q->lines.n; line++) {
		find_pages(&s, citer->delta->lines.v[line].text);
		EACH (first, s.found) {
			const struct match_source *page = &texts[*first];
			struct share share =
				query_share(q, q->lines.v[line], page->hits);
			struct match m = { line, *first, LINK_ANCHOR,
					   .score =
						   (int)(share.hits * 100 /
							 MAX(share.grams, 1)) };

			if (!allowed(context, line, *first) ||
			    !has_new_anchor(q, line, page->hits))
				continue;
			*map_at(&named, pair_key(line, page->place)) = 1;
			/* The matcher had all of a page that was fetched. */
			if (!read[*first]->place.through.locator)
				continue;
			*map_at(&pages, line + 1) = *first + 1;
			if (!(*map_at(&matched, pair_key(line, page->place)))++)
				PUSH(*out, m);
		}
	}
	/* Other pages of the site have only the start of that URL. */
	EACH (m, *out) {
		const struct match_source *other = &texts[m->source];
		uint64_t page = map_get(&pages, m->line + 1);

		if (!page || m->link != LINK_ANCHOR ||
		    read[m->source]->place.kind != SOURCE_WEB ||
		    map_get(&named, pair_key(m->line, other->place)) ||
		    has_own_anchor(q, m->line, other->hits,
				   texts[page - 1].hits))
			out->v[kept++] = *m;
	}
	out->n = kept;
	map_release(&named);
	map_release(&pages);
	map_release(&matched);
	map_release(&s.pages);
	free(s.found.v);
}
