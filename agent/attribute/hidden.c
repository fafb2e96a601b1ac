#include "agent/attribute/hidden.h"

#include "scanner/text/fingerprint.h"

#define CANDIDATES_MAX 128

/* For a line that was not looked up, and can only be part of a larger copy. */
#define UNPROBED_LEADS_MAX (2 * MATCHES_MAX)

/* A copy of this percentage of a line leaves nothing for weaker links. */
#define WHOLE_LINE 80

struct candidate_text {
	const struct stored_text *text;
	double promise; /* of its best line */
	struct match_source probed;
	bool copied; /* a sentence of it has been copied */
};

/* A match of a line with a candidate. */
struct candidate_match {
	struct match match;
	struct candidate_text *with;
	struct rarity rare;
	bool sentence, probed;
	bool has_origins; /* the line that it points to, if that matters */
};

struct hidden_search {
	const struct origin_search *t;
	const struct origin_query *q;
	const struct authorship *authors;
	struct store *store;
	struct lineage *lineage;
	struct range *probes; /* of each line */
	uint8_t *unprobed;    /* each line's leads, if it has no probes */
	VEC(struct candidate_text) candidates;
	VEC(struct candidate_match) leads;    /* by line */
	VEC(struct candidate_match *) chosen; /* for the next step */
	const struct candidate_text *group;   /* that the matcher has in hand */
};

static const struct version *version_of(const struct hidden_search *j)
{
	return &j->q->delta->version;
}

static bool is_self(const struct hidden_search *j,
		    const struct candidate_text *c)
{
	return c->text->skill == version_of(j)->skill;
}

static void find_probes(struct hidden_search *j)
{
	j->probes = xcalloc(j->q->delta->lines.n, sizeof(*j->probes));
	for (size_t i = j->q->probes.first; i < j->q->probes.end; i++) {
		struct range *s =
			&j->probes[j->t->prefilter.probes.v[i].phrase.line];

		*s = (struct range){ s->end ? s->first : i, i + 1 };
	}
}

struct text_votes {
	size_t text, votes;
	double weight;
};

/* The texts that have enough of a line's phrases become candidates. */
static void nominate(struct hidden_search *j, struct range line,
		     struct map *index)
{
	const struct prefilter *prefilter = &j->t->prefilter;
	size_t needed = j->q->copies_only ? COPY_PHRASES
					  : rarity_floor(prefilter->texts);
	VEC(struct text_votes) tallies = { 0 };
	struct map slots = { 0 };

	for (size_t i = line.first; i < line.end; i++)
		EACH (h, prefilter->probes.v[i].holders) {
			uint64_t *slot = map_at(&slots, h->text + 1);

			if (!tallies.n || !*slot) {
				PUSH(tallies,
				     (struct text_votes){ .text = h->text });
				*slot = tallies.n;
			}
			tallies.v[*slot - 1].votes++;
			tallies.v[*slot - 1].weight +=
				1 / (double)prefilter->probes.v[i].places;
		}
	EACH (tally, tallies) {
		uint64_t *slot;
		double *promise;

		if (tally->votes < needed)
			continue;
		slot = map_at(index, tally->text + 1);
		if (!j->candidates.n || !*slot) {
			PUSH(j->candidates,
			     (struct candidate_text){
				     .text = &j->t->texts.v[tally->text] });
			*slot = j->candidates.n;
		}
		promise = &j->candidates.v[*slot - 1].promise;
		*promise = MAX(*promise, tally->weight);
	}
	map_release(&slots);
	free(tallies.v);
}

static int by_promise(const void *pa, const void *pb)
{
	const struct candidate_text *a = pa, *b = pb;

	return a->promise != b->promise ? COMPARE(b->promise, a->promise)
					: COMPARE(a->text, b->text);
}

/* Sources first, with those of one place side by side. */
static int by_place(const void *pa, const void *pb)
{
	const struct stored_text *a = ((const struct candidate_text *)pa)->text;
	const struct stored_text *b = ((const struct candidate_text *)pb)->text;

	if (a->skill != b->skill)
		return COMPARE(a->skill, b->skill);
	return a->place != b->place ? COMPARE(a->place, b->place)
				    : COMPARE(a->time, b->time);
}

static void choose_candidates(struct hidden_search *j)
{
	const struct delta *d = j->q->delta;
	struct buf fingerprint = { 0 };
	struct map index = { 0 };

	for (size_t line = 0; line < d->lines.n; line++)
		nominate(j, j->probes[line], &index);
	SORT(j->candidates, by_promise);
	if (j->candidates.n > CANDIDATES_MAX)
		j->q->citer->result.limits |= LIMIT_LOOKUPS;
	j->candidates.n = MIN(j->candidates.n, CANDIDATES_MAX);
	SORT(j->candidates, by_place);
	EACH (c, j->candidates) {
		stored_text_fingerprint(j->store, c->text, &fingerprint);
		c->probed = (struct match_source){
			.hits = query_probe(&d->query, buf_span(&fingerprint)),
			.size = fingerprint_count(buf_span(&fingerprint)),
			/* The writer is not known to have seen any of them, so
			 * no kind explains another: all count as pages. */
			.kind = SOURCE_WEB,
			.place = c->text->place
		};
	}
	map_release(&index);
	buf_release(&fingerprint);
}

/* What the line's own writer read has been judged, with more to go by. */
static bool may_be_origin(void *context, size_t line, size_t source)
{
	const struct hidden_search *j = context;
	const struct stored_text *text = j->group[source].text;
	const struct delta *d = j->q->delta;
	const struct call_write *call_write =
		j->authors->lines ? j->authors->lines[line].call_write : NULL;
	int64_t written = d->after.map.v[d->lines.v[line].file].written;

	return j->q->open[line] &&
	       !(call_write && call_write->session == text->session) &&
	       origin_search_is_earlier(j->q, text,
					written ? written : d->version.written);
}

static void match_group(struct hidden_search *j, struct candidate_text *group,
			size_t n)
{
	struct match_source *sources = xcalloc(n, sizeof(*sources));
	struct matches matches = { 0 };

	for (size_t i = 0; i < n; i++)
		sources[i] = group[i].probed;
	j->group = group;
	match_lines(&matches, &j->q->delta->query, sources, n, may_be_origin,
		    j);
	EACH (m, matches) {
		struct candidate_match lead = {
			.match = *m,
			.with = &group[m->source],
			.probed = j->probes[m->line].end,
			.sentence = is_sentence(&j->q->delta->query, m)
		};

		if (m->link != LINK_STRONG &&
		    (!lead.probed || j->q->copies_only))
			continue;
		if (!lead.probed && j->unprobed[m->line] == UNPROBED_LEADS_MAX)
			continue;
		j->unprobed[m->line] += !lead.probed;
		PUSH(j->leads, lead);
	}
	if (matches.cut)
		j->q->citer->result.limits |= LIMIT_ORIGINS;
	free(matches.v);
	free(sources);
}

static int by_merit(const void *pa, const void *pb)
{
	const struct candidate_match *a = pa, *b = pb;

	if (a->match.line != b->match.line)
		return COMPARE(a->match.line, b->match.line);
	if (a->match.link != b->match.link)
		return COMPARE(a->match.link, b->match.link);
	if (a->match.score != b->match.score)
		return COMPARE(b->match.score, a->match.score);
	return COMPARE(a->with->text->time, b->with->text->time);
}

/*
 * Skills copy from each other, so each is matched alone: together they would
 * make the text that has spread the most look like boilerplate.
 */
static void find_leads(struct hidden_search *j)
{
	size_t n = 0;

	while (n < j->candidates.n && !j->candidates.v[n].text->skill)
		n++;
	if (n)
		match_group(j, j->candidates.v, n);
	for (; n < j->candidates.n; n++)
		match_group(j, &j->candidates.v[n], 1);
	SORT(j->leads, by_merit);
}

static struct stored_file file_of(const struct stored_text *text)
{
	return (struct stored_file){ text->skill, text->version, text->file };
}

/* Does the skill's line that the lead points to have origins of its own? */
static bool has_origins(struct hidden_search *j,
			const struct candidate_match *lead)
{
	const struct stored_text *text = lead->with->text;
	struct line_numbers from = { 0 };
	bool found = false;

	cite_locate(j->q->citer, lead->match.line, file_of(text), &from);
	for (size_t i = 0; i < from.n && !found; i++)
		found = lineage_has_origins(j->lineage, text->skill,
					    (struct line_id){ text->version,
							      text->file,
							      from.v[i] });
	free(from.v);
	return found;
}

/* What the skill had before, it did not take from anywhere else now. */
static bool was_there(const struct hidden_search *j, const struct probe *p)
{
	EACH (h, p->holders)
		if (j->t->texts.v[h->text].skill == version_of(j)->skill)
			return true;
	return false;
}

static struct rarity rarity_of(const struct hidden_search *j,
			       const struct candidate_match *lead,
			       size_t copies)
{
	struct range probes = j->probes[lead->match.line];
	const struct candidate_text *c = lead->with;
	struct rarity r = { 0 };
	size_t runs = 0;

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &j->t->prefilter.probes.v[i];

		if (phrase_is_hit(p->phrase, c->probed.hits) &&
		    prefilter_is_rare(&j->t->prefilter, p, copies) &&
		    (is_self(j, c) || !was_there(j, p))) {
			runs += p->phrase.of_copy;
			r.phrases += !p->phrase.of_copy;
			r.anchor |= p->phrase.of_anchor;
		}
	}
	if (lead->sentence)
		r.phrases = MAX(r.phrases, runs);
	return r;
}

/*
 * Chooses those of one line's leads whose origins bear on the verdict: on how
 * many places have the line by copying it, or on what the skill itself had.
 */
static void choose_to_trace(struct hidden_search *j,
			    struct candidate_match *first,
			    struct candidate_match *end)
{
	size_t n = (size_t)(end - first);
	bool matters = false;

	for (const struct candidate_match *lead = first;
	     n > 1 && lead < end && !matters; lead++) {
		struct rarity least = rarity_of(j, lead, 0);
		struct rarity most = rarity_of(j, lead, n);

		matters = least.phrases != most.phrases ||
			  least.anchor != most.anchor;
	}
	for (struct candidate_match *lead = first; lead < end; lead++)
		if (lead->with->text->skill &&
		    (matters || is_self(j, lead->with)))
			PUSH(j->chosen, lead);
}

/* Counts the rare phrases of one line's leads, from `first` to `end`. */
static void weigh(struct hidden_search *j, struct candidate_match *first,
		  struct candidate_match *end)
{
	struct map copies = { 0 };

	for (struct candidate_match *lead = first; lead < end; lead++)
		if (end - first > 1 && lead->has_origins)
			*map_at(&copies, (uint64_t)lead->with->text->skill) = 1;
	for (struct candidate_match *lead = first; lead < end; lead++) {
		lead->rare = rarity_of(j, lead, copies.n);
		lead->with->copied |= lead->sentence &&
				      rarity_suffices(lead->rare, true,
						      j->t->prefilter.texts);
	}
	map_release(&copies);
}

/* Once a text is known to have been copied, its short lines count too. */
static bool holds_up(struct hidden_search *j,
		     const struct candidate_match *lead)
{
	enum link link = lead->match.link;

	/* A skill's own past is searched alone, and only to keep origins. */
	if (is_self(j, lead->with))
		return (link == LINK_STRONG ||
			rarity_suffices(lead->rare, false, 1)) &&
		       lead->has_origins;
	if (link == LINK_STRONG && lead->with->copied)
		return lead->rare.phrases || !lead->probed;
	return rarity_suffices(lead->rare, lead->sentence,
			       j->t->prefilter.texts);
}

static void cite_lead(struct hidden_search *j,
		      const struct candidate_match *lead)
{
	const struct stored_text *text = lead->with->text;
	struct citation grades = { .link = lead->match.link,
				   .evidence = EVIDENCE_INFERRED,
				   .score = lead->match.score,
				   .hidden = true,
				   .rare = lead->rare.phrases };
	struct sources found = { 0 };

	if (text->skill)
		cite_stored(j->q->citer, lead->match.line, file_of(text),
			    grades);
	else
		source_get(j->store, text->source, &found);
	EACH (source, found)
		cite_line(j->q->citer, lead->match.line, text->session, source,
			  grades);
	sources_release(&found);
}

static void choose_to_cite(struct hidden_search *j,
			   struct candidate_match *first,
			   struct candidate_match *end)
{
	bool whole = false;
	size_t cited = 0;

	for (struct candidate_match *lead = first; lead < end; lead++) {
		bool strong = lead->match.link == LINK_STRONG;

		if ((whole && !strong) || !holds_up(j, lead))
			continue;
		if (cited == MATCHES_MAX) {
			j->q->citer->result.limits |= LIMIT_ORIGINS;
			break;
		}
		PUSH(j->chosen, lead);
		cited++;
		whole |= strong && lead->match.score >= WHOLE_LINE;
	}
}

static int by_candidate(const void *pa, const void *pb)
{
	const struct candidate_match *a = *(struct candidate_match *const *)pa;
	const struct candidate_match *b = *(struct candidate_match *const *)pb;

	return a->with != b->with ? COMPARE(a->with, b->with) : COMPARE(a, b);
}

/* Gives `step` the leads of each line. What it chooses ends up by candidate. */
static void each_line(struct hidden_search *j,
		      void (*step)(struct hidden_search *,
				   struct candidate_match *,
				   struct candidate_match *))
{
	j->chosen.n = 0;
	for (size_t first = 0, end = 0; first < j->leads.n; first = end) {
		while (end < j->leads.n && j->leads.v[end].match.line ==
						   j->leads.v[first].match.line)
			end++;
		step(j, j->leads.v + first, j->leads.v + end);
	}
	SORT(j->chosen, by_candidate);
}

void hidden_cite(const struct origin_search *t, const struct origin_query *q,
		 const struct authorship *authors, struct lineage *lineage)
{
	struct hidden_search j = { t, q, authors, t->recorder->store,
				   .lineage = lineage };

	if (q->probes.first == q->probes.end)
		return;
	find_probes(&j);
	j.unprobed = xcalloc(q->delta->lines.n, sizeof(*j.unprobed));
	choose_candidates(&j);
	find_leads(&j);

	each_line(&j, choose_to_trace);
	EACH (lead, j.chosen)
		(*lead)->has_origins = has_origins(&j, *lead);
	each_line(&j, weigh);
	each_line(&j, choose_to_cite);
	EACH (lead, j.chosen)
		cite_lead(&j, *lead);

	EACH (c, j.candidates)
		free(c->probed.hits);
	free(j.candidates.v);
	free(j.leads.v);
	free(j.chosen.v);
	free(j.probes);
	free(j.unprobed);
}
