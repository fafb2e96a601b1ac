#include "agent/rebuild/leftovers.h"

#include "agent/store/fingerprint_key.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

/* Lines are searched this many at a time, to bound the memory. */
#define BATCH 2048

/* What there is of a source in one line. */
enum leftover {
	LEFTOVER_NONE,
	LEFTOVER_ANCHOR,
	LEFTOVER_PHRASE,
	LEFTOVER_DECISIVE, /* its address, or an anchor that descendants have */
};

int leftovers_open(struct leftovers *r, const struct successor *s,
		   const struct settings *settings)
{
	r->s = s;
	r->keyed = key_read(s->plan->store, &r->key);
	return text_context_open(&r->text_context, s->plan->store, settings);
}

void leftovers_close(struct leftovers *r)
{
	text_context_close(&r->text_context);
}

bool leftovers_knows_sources(const struct leftovers *r)
{
	EACH (c, r->s->revoked_lines->charges)
		if (!revoke_check_knows_source(&(*c)->revoke_check))
			return false;
	return true;
}

static void mark_anchors(const struct query *q, const struct match_source *s,
			 enum leftover leftover, uint8_t *out)
{
	struct matches matches = { 0 };

	match_lines(&matches, MATCH_LEFTOVER, q, s, 1, NULL, NULL);
	EACH (m, matches)
		out[m->line] = MAX(out[m->line], leftover);
	free(matches.v);
}

static void find_anchors(const struct query *q, const struct revoked_text *m,
			 struct span fingerprint, uint8_t *out)
{
	struct match_source source = match_source_of(q, fingerprint);
	uint8_t *descended = query_probe(q, buf_span(&m->fingerprint));

	mark_anchors(q, &source, LEFTOVER_ANCHOR, out);
	for (size_t i = 0; i < q->words.n; i++)
		source.hits[i] &= descended[i];
	mark_anchors(q, &source, LEFTOVER_DECISIVE, out);
	free(source.hits);
	free(descended);
}

struct naming {
	const struct source_spec *source_spec;
	const struct digest *key; /* or NULL */
	bool found;
};

static void check_url(void *context, const char *kind, struct span token)
{
	struct naming *n = context;
	char *url = span_dup(token);
	char *locator = address_tag_url(n->key, url, true);
	char *address = url_is(url) ? address_of(SOURCE_WEB, locator) : NULL;

	(void)kind;
	n->found |= address && source_spec_has(n->source_spec, address);
	free(address);
	free(locator);
	free(url);
}

static void find_leftovers(const struct leftovers *r,
			   const struct revoke_check *q,
			   const struct span *lines, size_t n, uint8_t *found)
{
	const struct revoked_text *m = &q->revoked_text;
	uint8_t *likes = revoked_text_match(m, &q->hasher, lines, n);
	struct query query;

	query_init(&query, &r->text_context.hasher, &r->text_context.anchors);
	for (size_t i = 0; i < n; i++) {
		struct naming naming = { .source_spec = &q->source_spec,
					 .key = r->keyed ? &r->key : NULL };

		query_add(&query, line_text(lines[i]), i > 0);
		anchors_find(&r->text_context.anchors, lines[i], check_url,
			     &naming);
		if (naming.found)
			found[i] = LEFTOVER_DECISIVE;
		else if (likes[i] == LIKE_SENTENCE)
			found[i] = LEFTOVER_PHRASE;
	}
	query_finish(&query);
	EACH (fingerprint, m->fingerprints)
		find_anchors(&query, m, buf_span(fingerprint), found);
	if (!m->fingerprints.n)
		find_anchors(&query, m, buf_span(&m->fingerprint), found);
	query_release(&query);
	free(likes);
}

/*
 * A page shares words with all that is on its subject. They are not the
 * source's if the line has them from somewhere else, or had them first.
 */
static bool is_excused(const struct leftovers *r, struct revoke_check *q,
		       struct line_run run, enum leftover leftover)
{
	struct revoked_lines *revoked_lines = r->s->revoked_lines;
	int64_t skill = revoked_lines->page->version.skill;
	struct origins origins = { 0 };
	bool excused = false;

	if (run.birth != BIRTH_KEPT)
		return false;
	lineage_origins(&revoked_lines->lineage, skill, run.from, &origins);
	EACH (o, origins)
		excused |= o->evidence == EVIDENCE_RECORDED;
	free(origins.v);
	return excused || revoke_check_clears(q, skill, run.from) ||
	       (leftover < LEFTOVER_DECISIVE &&
		revoke_check_predates(q, skill, run.from));
}

static const char *fault_of(const struct leftovers *r, struct span line,
			    struct line_run run, const uint8_t *found)
{
	const struct revoked_lines *revoked_lines = r->s->revoked_lines;

	if (run.birth == BIRTH_NEW && span_has(span_trim(line), " ") &&
	    table_get(&r->s->removed, span_trim(line)))
		return "is a line that was taken out";
	for (size_t c = 0; c < revoked_lines->charges.n; c++) {
		enum leftover leftover = found[c * BATCH];

		if (leftover &&
		    !is_excused(r, &revoked_lines->charges.v[c]->revoke_check,
				run, leftover))
			return leftover == LEFTOVER_PHRASE
				       ? "has a phrase of the source"
				       : "has an anchor of the source";
	}
	return NULL;
}

void leftovers_find(struct leftovers *r, size_t file, const struct lines *lines,
		    struct strings *faults)
{
	const struct revoked_lines *revoked_lines = r->s->revoked_lines;

	for (size_t first = 0; first < lines->n; first += BATCH) {
		size_t n = MIN(lines->n - first, BATCH);
		uint8_t *found = xcalloc(revoked_lines->charges.n, BATCH);

		for (size_t c = 0; c < revoked_lines->charges.n; c++)
			find_leftovers(
				r, &revoked_lines->charges.v[c]->revoke_check,
				lines->v + first, n, found + c * BATCH);
		for (size_t i = first; i < first + n; i++) {
			const char *fault =
				fault_of(r, lines->v[i],
					 linemap_line(&r->s->map, file, i),
					 found + i - first);

			if (fault)
				PUSH(*faults, xformat("%s:%zu %s",
						      r->s->tree.v[file].path,
						      i + 1, fault));
		}
		free(found);
	}
}
