#include "agent/attribute/hidden.h"

#define CANDIDATES_MAX 128

/* For a line that was not looked up, and can only be part of a larger copy. */
#define UNPROBED_MATCHES_MAX (2 * MATCHES_MAX)

/* A copy of this percentage of a line leaves nothing for weaker links. */
#define WHOLE_LINE 80

struct candidate_text {
	const struct stored_text *text;
	double weight; /* of the votes for its best line */
	struct match_source probed;
	bool copied; /* a sentence of it has been copied */
};

/* A match of a line with a candidate. */
struct candidate_match {
	struct match match;
	struct candidate_text *with;
	struct rarity rare;
	bool probed;	  /* some phrases of the line were looked up */
	bool has_origins; /* has the candidate's line any? Set if that matters
			   */
};

struct hidden_search {
	const struct origin_search *os;
	const struct origin_query *q;
	const struct authorship *authors;
	enum match_purpose purpose;
	struct store *store;
	struct lineage *lineage;
	struct range *probes; /* of each line */
	uint8_t *unprobed;    /* counts the matches of lines without probes */
	VEC(struct candidate_text) candidates;
	VEC(struct candidate_match) found;    /* by line */
	VEC(struct candidate_match *) chosen; /* for the next step */
	const struct candidate_text *group;   /* that the matcher has in hand */
};

static const struct version *version_of(const struct hidden_search *h)
{
	return &h->q->delta->version;
}

static bool is_self(const struct hidden_search *h,
		    const struct candidate_text *c)
{
	return c->text->skill == version_of(h)->skill;
}

static void find_probes(struct hidden_search *h)
{
	h->probes = xcalloc(h->q->delta->lines.n, sizeof(*h->probes));
	for (size_t i = h->q->probes.first; i < h->q->probes.end; i++) {
		struct range *s =
			&h->probes[h->os->prefilter.probes.v[i].phrase.line];

		*s = (struct range){ s->end ? s->first : i, i + 1 };
	}
}

struct text_votes {
	size_t text, votes;
	double weight;
};

/* The texts that have enough of a line's phrases become candidates. */
static void add_candidates(struct hidden_search *h, struct range line,
			   struct map *index)
{
	const struct prefilter *prefilter = &h->os->prefilter;
	size_t needed = h->q->copies_only ? COPY_PHRASES
					  : rarity_floor(prefilter->texts);
	VEC(struct text_votes) tallies = { 0 };
	struct map slots = { 0 };

	for (size_t i = line.first; i < line.end; i++)
		EACH (holder, prefilter->probes.v[i].holders) {
			uint64_t *slot = map_at(&slots, holder->text + 1);

			if (!tallies.n || !*slot) {
				PUSH(tallies, (struct text_votes){
						      .text = holder->text });
				*slot = tallies.n;
			}
			tallies.v[*slot - 1].votes++;
			tallies.v[*slot - 1].weight +=
				1 / (double)prefilter->probes.v[i].places;
		}
	EACH (tally, tallies) {
		uint64_t *slot;
		double *weight;

		if (tally->votes < needed)
			continue;
		slot = map_at(index, tally->text + 1);
		if (!h->candidates.n || !*slot) {
			PUSH(h->candidates,
			     (struct candidate_text){
				     .text = &h->os->texts.v[tally->text] });
			*slot = h->candidates.n;
		}
		weight = &h->candidates.v[*slot - 1].weight;
		*weight = MAX(*weight, tally->weight);
	}
	map_release(&slots);
	free(tallies.v);
}

static int by_weight(const void *pa, const void *pb)
{
	const struct candidate_text *a = pa, *b = pb;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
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

static void choose_candidates(struct hidden_search *h)
{
	const struct delta *d = h->q->delta;
	struct buf fingerprint = { 0 };
	struct map index = { 0 };

	for (size_t line = 0; line < d->lines.n; line++)
		add_candidates(h, h->probes[line], &index);
	SORT(h->candidates, by_weight);
	if (h->candidates.n > CANDIDATES_MAX)
		h->q->citer->result.limits |= LIMIT_LOOKUPS;
	h->candidates.n = MIN(h->candidates.n, CANDIDATES_MAX);
	SORT(h->candidates, by_place);
	EACH (c, h->candidates) {
		stored_text_fingerprint(h->store, c->text, &fingerprint);
		c->probed = match_source_of(&d->query, buf_span(&fingerprint));
		/* The writer is not known to have seen any of them, so no kind
		 * explains another: all count as pages. */
		c->probed.kind = SOURCE_WEB;
		c->probed.place = c->text->place;
	}
	map_release(&index);
	buf_release(&fingerprint);
}

/* The sources of the line's own session have been matched already. */
static bool may_be_origin(void *context, size_t line, size_t source)
{
	const struct hidden_search *h = context;
	const struct stored_text *text = h->group[source].text;
	const struct delta *d = h->q->delta;
	const struct call_write *call_write =
		h->authors->lines ? h->authors->lines[line].call_write : NULL;
	int64_t written = d->after.map.v[d->lines.v[line].file].written;

	return h->q->open[line] &&
	       !(call_write && call_write->session == text->session) &&
	       origin_search_is_earlier(h->q, text,
					written ? written : d->version.written);
}

static void match_group(struct hidden_search *h, struct candidate_text *group,
			size_t n)
{
	struct match_source *sources = xcalloc(n, sizeof(*sources));
	struct matches matches = { 0 };

	for (size_t i = 0; i < n; i++)
		sources[i] = group[i].probed;
	h->group = group;
	match_lines(&matches, h->purpose, &h->q->delta->query, sources, n,
		    may_be_origin, h);
	EACH (m, matches) {
		struct candidate_match cm = { .match = *m,
					      .with = &group[m->source],
					      .probed =
						      h->probes[m->line].end };

		if (m->link != LINK_STRONG && !cm.probed)
			continue;
		if (!cm.probed && h->unprobed[m->line] == UNPROBED_MATCHES_MAX)
			continue;
		h->unprobed[m->line] += !cm.probed;
		PUSH(h->found, cm);
	}
	if (matches.cut)
		h->q->citer->result.limits |= LIMIT_ORIGINS;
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
static void match_candidates(struct hidden_search *h)
{
	size_t n = 0;

	while (n < h->candidates.n && !h->candidates.v[n].text->skill)
		n++;
	if (n)
		match_group(h, h->candidates.v, n);
	for (; n < h->candidates.n; n++)
		match_group(h, &h->candidates.v[n], 1);
	SORT(h->found, by_merit);
}

static struct stored_file file_of(const struct stored_text *text)
{
	return (struct stored_file){ text->skill, text->version, text->file };
}

/* Does the skill's line that the match points to have origins of its own? */
static bool has_origins(struct hidden_search *h,
			const struct candidate_match *cm)
{
	const struct stored_text *text = cm->with->text;
	struct line_numbers from = { 0 };
	bool found = false;

	cite_locate(h->q->citer, cm->match.line, file_of(text), &from);
	for (size_t i = 0; i < from.n && !found; i++)
		found = lineage_has_origins(h->lineage, text->skill,
					    (struct line_id){ text->version,
							      text->file,
							      from.v[i] });
	free(from.v);
	return found;
}

/* A phrase that the skill had before is no sign of a new origin. */
static bool was_there(const struct hidden_search *h, const struct probe *p)
{
	EACH (holder, p->holders)
		if (h->os->texts.v[holder->text].skill == version_of(h)->skill)
			return true;
	return false;
}

/* `copies` of the places took the line from another, and do not count. */
static struct rarity rarity_of(const struct hidden_search *h,
			       const struct candidate_match *cm, size_t copies)
{
	struct range probes = h->probes[cm->match.line];
	const struct candidate_text *c = cm->with;
	const struct match_rule *rule = &match_rules[h->purpose];
	size_t places = cm->match.sentence ? rule->rare_copy : rule->rare;
	struct rarity r = { 0 };
	size_t runs = 0;

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &h->os->prefilter.probes.v[i];

		if (phrase_is_hit(p->phrase, c->probed.hits) &&
		    prefilter_is_rare(&h->os->prefilter, p, places + copies) &&
		    (is_self(h, c) || !was_there(h, p))) {
			runs += p->phrase.of_copy;
			r.phrases += !p->phrase.of_copy;
			r.anchor |= p->phrase.of_anchor;
		}
	}
	if (cm->match.sentence)
		r.phrases = MAX(r.phrases, runs);
	return r;
}

/*
 * Chooses those of one line's matches whose origins bear on the verdict: on how
 * many places have the line by copying it, or on what the skill itself had.
 */
static void choose_to_trace(struct hidden_search *h,
			    struct candidate_match *first,
			    struct candidate_match *end)
{
	size_t n = (size_t)(end - first);
	bool matters = false;

	for (const struct candidate_match *cm = first;
	     n > 1 && cm < end && !matters; cm++) {
		struct rarity least = rarity_of(h, cm, 0);
		struct rarity most = rarity_of(h, cm, n);

		matters = least.phrases != most.phrases ||
			  least.anchor != most.anchor;
	}
	for (struct candidate_match *cm = first; cm < end; cm++)
		if (cm->with->text->skill && (matters || is_self(h, cm->with)))
			PUSH(h->chosen, cm);
}

/* Counts the rare phrases of one line's matches, from `first` to `end`. */
static void count_rare(struct hidden_search *h, struct candidate_match *first,
		       struct candidate_match *end)
{
	struct map copies = { 0 };

	for (struct candidate_match *cm = first; cm < end; cm++)
		if (end - first > 1 && cm->has_origins)
			*map_at(&copies, (uint64_t)cm->with->text->skill) = 1;
	for (struct candidate_match *cm = first; cm < end; cm++) {
		cm->rare = rarity_of(h, cm, copies.n);
		cm->with->copied |=
			cm->match.sentence &&
			rarity_suffices(cm->rare, true, h->os->prefilter.texts);
	}
	map_release(&copies);
}

/* Once a text is known to have been copied, its short lines count too. */
static bool is_convincing(struct hidden_search *h,
			  const struct candidate_match *cm)
{
	enum link link = cm->match.link;

	/* A skill's own past is searched alone, and only to keep origins. */
	if (is_self(h, cm->with))
		return (link == LINK_STRONG ||
			rarity_suffices(cm->rare, false, 1)) &&
		       cm->has_origins;
	if (link == LINK_STRONG && cm->with->copied)
		return cm->rare.phrases || !cm->probed;
	return rarity_suffices(cm->rare, cm->match.sentence,
			       h->os->prefilter.texts);
}

static void cite_match(struct hidden_search *h,
		       const struct candidate_match *cm)
{
	const struct stored_text *text = cm->with->text;
	struct citation grades = { .link = cm->match.link,
				   .evidence = EVIDENCE_INFERRED,
				   .score = cm->match.score,
				   .hidden = true,
				   .rare = cm->rare.phrases };
	struct sources found = { 0 };

	if (text->skill)
		cite_stored(h->q->citer, cm->match.line, file_of(text), grades);
	else
		source_get(h->store, text->source, &found);
	EACH (source, found)
		cite_line(h->q->citer, cm->match.line, text->session, source,
			  grades);
	sources_release(&found);
}

static void choose_to_cite(struct hidden_search *h,
			   struct candidate_match *first,
			   struct candidate_match *end)
{
	bool whole = false;
	size_t cited = 0;

	for (struct candidate_match *cm = first; cm < end; cm++) {
		bool strong = cm->match.link == LINK_STRONG;

		if ((whole && !strong) || !is_convincing(h, cm))
			continue;
		if (cited == MATCHES_MAX) {
			h->q->citer->result.limits |= LIMIT_ORIGINS;
			break;
		}
		PUSH(h->chosen, cm);
		cited++;
		whole |= strong && cm->match.score >= WHOLE_LINE;
	}
}

static int by_candidate(const void *pa, const void *pb)
{
	const struct candidate_match *a = *(struct candidate_match *const *)pa;
	const struct candidate_match *b = *(struct candidate_match *const *)pb;

	return a->with != b->with ? COMPARE(a->with, b->with) : COMPARE(a, b);
}

/* Gives `step` the matches of each line. What it chooses ends up by candidate.
 */
static void each_line(struct hidden_search *h,
		      void (*step)(struct hidden_search *,
				   struct candidate_match *,
				   struct candidate_match *))
{
	h->chosen.n = 0;
	for (size_t first = 0, end = 0; first < h->found.n; first = end) {
		while (end < h->found.n && h->found.v[end].match.line ==
						   h->found.v[first].match.line)
			end++;
		step(h, h->found.v + first, h->found.v + end);
	}
	SORT(h->chosen, by_candidate);
}

void hidden_cite(const struct origin_search *os, const struct origin_query *q,
		 const struct authorship *authors, struct lineage *lineage)
{
	struct hidden_search h = { os,
				   q,
				   authors,
				   q->copies_only ? MATCH_BULK : MATCH_HIDDEN,
				   os->recorder->store,
				   .lineage = lineage };

	if (q->probes.first == q->probes.end)
		return;
	find_probes(&h);
	h.unprobed = xcalloc(q->delta->lines.n, sizeof(*h.unprobed));
	choose_candidates(&h);
	match_candidates(&h);

	each_line(&h, choose_to_trace);
	EACH (cm, h.chosen)
		(*cm)->has_origins = has_origins(&h, *cm);
	each_line(&h, count_rare);
	each_line(&h, choose_to_cite);
	EACH (cm, h.chosen)
		cite_match(&h, *cm);

	EACH (c, h.candidates)
		free(c->probed.hits);
	free(h.candidates.v);
	free(h.found.v);
	free(h.chosen.v);
	free(h.probes);
	free(h.unprobed);
}
