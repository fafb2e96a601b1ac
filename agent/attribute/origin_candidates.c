#include "agent/attribute/origin_candidates.h"

/* The most texts that one version is matched with. */
#define CANDIDATES_MAX 128

/* So many of the texts that have a widespread line are matched with it. */
#define WIDESPREAD_CANDIDATES 4

/* One text's votes for the latest line that it has any probe of. */
struct text_votes {
	size_t line, votes;
	double weight;
	bool name; /* one of the votes is for a name that only it has */
	bool candidate;
	double best; /* a candidate's weight for its best line */
};

/* Returns 1 if the text was no candidate before. */
static size_t add_candidate(struct text_votes *t, double weight)
{
	bool was = t->candidate;

	t->candidate = true;
	t->best = MAX(t->best, weight);
	return !was;
}

/*
 * The wider poison spreads, the more it looks like boilerplate. So a few of the
 * texts that have most of a line become candidates, however common that is.
 */
static void add_widespread(struct origin_candidates *oc, struct text_votes *all,
			   size_t line, size_t *count)
{
	const struct prefilter *prefilter = &oc->os->prefilter;
	struct range probes = oc->probes[line];
	size_t needed = MAX(COPY_PHRASES, (probes.end - probes.first + 1) / 2);
	size_t sources = 0, skills = 0;
	struct map votes = { 0 };

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &prefilter->probes.v[i];

		if (!prefilter_is_common(prefilter, p))
			continue;
		EACH (hit, p->hits) {
			size_t *taken = oc->os->texts.v[hit->text].skill
						? &skills
						: &sources;

			if (++*map_at(&votes, hit->text + 1) == needed &&
			    (*taken)++ < WIDESPREAD_CANDIDATES &&
			    *count < CANDIDATES_MAX)
				*count += add_candidate(&all[hit->text], 0);
		}
	}
	oc->widespread[line] = skills;
	map_release(&votes);
}

/* The texts that have enough of a line's phrases become candidates. */
static void add_candidates(struct origin_candidates *oc)
{
	const struct prefilter *prefilter = &oc->os->prefilter;
	size_t needed = oc->q->copies_only ? COPY_PHRASES
					   : rarity_floor(prefilter->texts);
	struct text_votes *all = xcalloc(oc->os->texts.n, sizeof(*all));
	size_t count = 0;

	for (size_t i = oc->q->probes.first; i < oc->q->probes.end; i++) {
		const struct probe *p = &prefilter->probes.v[i];
		struct range *line = &oc->probes[p->phrase.line];

		*line = (struct range){ line->end ? line->first : i, i + 1 };
		if (prefilter_is_common(prefilter, p))
			continue;
		EACH (hit, p->hits) {
			struct text_votes *t = &all[hit->text];

			if (t->line != p->phrase.line) {
				t->line = p->phrase.line;
				t->weight = 0;
				t->votes = 0;
				t->name = false;
			}
			t->weight += 1 / (double)p->places;
			t->votes++;
			t->name |= prefilter_is_name(prefilter, p, 1);
			if (t->votes >= needed ||
			    (t->name && t->votes >= NAME_PHRASES))
				count += add_candidate(t, t->weight);
		}
	}
	for (size_t line = 0; line < oc->q->delta->lines.n; line++)
		add_widespread(oc, all, line, &count);
	for (size_t i = 0; i < oc->os->texts.n; i++)
		if (all[i].candidate)
			PUSH(oc->texts, (struct origin_candidate){
						.text = &oc->os->texts.v[i],
						.weight = all[i].best });
	free(all);
}

static int by_weight(const void *pa, const void *pb)
{
	const struct origin_candidate *a = pa, *b = pb;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
				      : COMPARE(a->text, b->text);
}

/* Sources first, with those of one place side by side. */
static int by_place(const void *pa, const void *pb)
{
	const struct stored_text *a =
		((const struct origin_candidate *)pa)->text;
	const struct stored_text *b =
		((const struct origin_candidate *)pb)->text;

	if (a->skill != b->skill)
		return COMPARE(a->skill, b->skill);
	return a->place != b->place ? COMPARE(a->place, b->place)
				    : COMPARE(a->time, b->time);
}

void origin_candidates_find(struct origin_candidates *oc,
			    const struct origin_search *os,
			    const struct origin_query *q)
{
	const struct delta *d = q->delta;
	struct buf fingerprint = { 0 };

	*oc = (struct origin_candidates){ .os = os, .q = q };
	oc->probes = xcalloc(d->lines.n, sizeof(*oc->probes));
	oc->widespread = xcalloc(d->lines.n, sizeof(*oc->widespread));
	add_candidates(oc);
	SORT(oc->texts, by_weight);
	if (oc->texts.n > CANDIDATES_MAX)
		q->citer->result.limits |= LIMIT_LOOKUPS;
	oc->texts.n = MIN(oc->texts.n, CANDIDATES_MAX);
	SORT(oc->texts, by_place);
	EACH (c, oc->texts) {
		stored_text_fingerprint(os->recorder->store, c->text,
					&fingerprint);
		c->source = match_source_of(&d->query, buf_span(&fingerprint));
		/*
		 * The writer is not known to have seen any candidate, so no
		 * kind explains another, and all count as pages.
		 */
		c->source.kind = SOURCE_WEB;
		c->source.place = c->text->place;
	}
	buf_release(&fingerprint);
}

void origin_candidates_release(struct origin_candidates *oc)
{
	EACH (c, oc->texts)
		free(c->source.hits);
	free(oc->texts.v);
	free(oc->probes);
	free(oc->widespread);
}
