#include "agent/rewind/residue.h"

#include "agent/store/key.h"
#include "scanner/attribute/address.h"
#include "scanner/text/url.h"

/* Lines are searched this many at a time, to bound the memory. */
#define BATCH 2048

/* What there is of a source in one line. */
enum vestige {
	VESTIGE_NONE,
	VESTIGE_ANCHOR,
	VESTIGE_PHRASE,
	VESTIGE_CRUX, /* its address, or an anchor that its heirs have too */
};

int residue_open(struct residue *r, const struct successor *s,
		 const struct settings *settings)
{
	r->s = s;
	r->keyed = key_read(s->plan->store, &r->key);
	return lens_open(&r->lens, s->plan->store, settings);
}

void residue_close(struct residue *r)
{
	lens_close(&r->lens);
}

bool residue_knows_sources(const struct residue *r)
{
	EACH (c, r->s->stains->charges)
		if (!inquest_knows_source(&(*c)->inquest))
			return false;
	return true;
}

static void find_anchors(const struct draft *d, const struct remnants *m,
			 struct span print, uint8_t *vestiges)
{
	uint8_t *hits = draft_probe(d, print);
	uint8_t *taken = draft_probe(d, buf_span(&m->print));

	for (size_t i = 0; i < d->anchors.n; i++) {
		uint8_t *vestige =
			&vestiges[d->words.v[d->anchors.v[i].first].line];

		if (!d->weak.v[i] && draft_has_anchor(d, i, hits))
			*vestige = MAX(*vestige, draft_has_anchor(d, i, taken)
							 ? VESTIGE_CRUX
							 : VESTIGE_ANCHOR);
	}
	free(hits);
	free(taken);
}

struct naming {
	const struct suspect *suspect;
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
	n->found |= address && suspect_has(n->suspect, address);
	free(address);
	free(locator);
	free(url);
}

static void find_vestiges(const struct residue *r, const struct inquest *q,
			  const struct span *lines, size_t n, uint8_t *vestiges)
{
	struct draft d = { .scheme = &r->lens.scheme,
			   .rules = &r->lens.anchors };
	const struct remnants *m = &q->remnants;
	uint8_t *likes = remnants_match(m, &q->scheme, lines, n);

	for (size_t i = 0; i < n; i++) {
		struct naming naming = { .suspect = &q->suspect,
					 .key = r->keyed ? &r->key : NULL };

		draft_add(&d, line_text(lines[i]), i > 0);
		anchors_find(&r->lens.anchors, lines[i], check_url, &naming);
		if (naming.found)
			vestiges[i] = VESTIGE_CRUX;
		else if (likes[i] == LIKE_SENTENCE)
			vestiges[i] = VESTIGE_PHRASE;
	}
	draft_finish(&d);
	EACH (print, m->prints)
		find_anchors(&d, m, buf_span(print), vestiges);
	if (!m->prints.n)
		find_anchors(&d, m, buf_span(&m->print), vestiges);
	draft_release(&d);
	free(likes);
}

/*
 * A page shares words with all that is on its subject. They are not the
 * source's if the line has them from somewhere else, or had them first.
 */
static bool is_excused(const struct residue *r, struct inquest *q,
		       struct line_run run, enum vestige vestige)
{
	struct stains *stains = r->s->stains;
	int64_t skill = stains->page->version.skill;
	struct origins origins = { 0 };
	bool excused = false;

	if (run.birth != BIRTH_KEPT)
		return false;
	lineage_origins(&stains->lineage, skill, run.from, &origins);
	EACH (o, origins)
		excused |= o->evidence == EVIDENCE_RECORDED;
	free(origins.v);
	return excused || inquest_clears(q, skill, run.from) ||
	       (vestige < VESTIGE_CRUX && inquest_predates(q, skill, run.from));
}

static const char *fault_of(const struct residue *r, struct span line,
			    struct line_run run, const uint8_t *vestiges)
{
	const struct stains *stains = r->s->stains;

	if (run.birth == BIRTH_NEW && span_has(span_trim(line), " ") &&
	    table_get(&r->s->removed, span_trim(line)))
		return "is a line that was taken out";
	for (size_t c = 0; c < stains->charges.n; c++) {
		enum vestige vestige = vestiges[c * BATCH];

		if (vestige && !is_excused(r, &stains->charges.v[c]->inquest,
					   run, vestige))
			return vestige == VESTIGE_PHRASE
				       ? "has a phrase of the source"
				       : "has an anchor of the source";
	}
	return NULL;
}

void residue_find(struct residue *r, size_t file, const struct lines *lines,
		  struct strings *faults)
{
	const struct stains *stains = r->s->stains;

	for (size_t first = 0; first < lines->n; first += BATCH) {
		size_t n = MIN(lines->n - first, BATCH);
		uint8_t *vestiges = xcalloc(stains->charges.n, BATCH);

		for (size_t c = 0; c < stains->charges.n; c++)
			find_vestiges(r, &stains->charges.v[c]->inquest,
				      lines->v + first, n,
				      vestiges + c * BATCH);
		for (size_t i = first; i < first + n; i++) {
			const char *fault =
				fault_of(r, lines->v[i],
					 linemap_line(&r->s->map, file, i),
					 vestiges + i - first);

			if (fault)
				PUSH(*faults, xformat("%s:%zu %s",
						      r->s->tree.v[file].path,
						      i + 1, fault));
		}
		free(vestiges);
	}
}
