#include "agent/attribute/origin_search.h"

#include "agent/store/select.h"
#include "scanner/base/clock.h"

/* Phrases times texts in one pass, and the phrases of one version. */
#define LOOKUPS_MAX ((size_t)16 << 20)
#define PHRASES_MIN 24
#define PHRASES_MAX 16384
#define COPY_PHRASES_MAX (4 * PHRASES_MAX)

/* The added lines from which a version is too much to have been composed. */
#define BULK_LINES 1000

/* Files written further apart than this only came to light together. */
#define TOGETHER MINUTE

#define CANDIDATES_MAX 128

/* For a line that was not looked up, and can only be part of a larger copy. */
#define UNPROBED_MATCHES_MAX (2 * MATCHES_MAX)

/* A copy of this percentage of a line leaves nothing for weaker links. */
#define WHOLE_LINE 80

/* Was the text there before the version wrote a file at that time? */
static bool is_earlier(const struct origin_query *q,
		       const struct stored_text *text, int64_t written)
{
	const struct version *v = &q->delta->version;

	if (text->skill == v->skill)
		return text->version < v->number;
	if (text->skill && text->seq >= q->burst.first &&
	    text->seq <= q->burst.last &&
	    llabs(text->time - written) <= TOGETHER)
		return false;
	if (text->recorded <= written && text->seq < v->seq)
		return true;
	/* Of skills that are first seen together, none is known to be older. */
	return text->skill && v->change != CHANGE_FOUND && text->time < written;
}

/* Is the text earlier than any of the versions? */
static bool precedes_any(const struct origin_search *os,
			 const struct stored_text *text)
{
	EACH (q, os->queries)
		if (q->delta->version.added &&
		    is_earlier(q, text, q->delta->version.written))
			return true;
	return false;
}

/* The stored versions stand for a skill, however often it was read. */
static bool is_recorded_skill(struct store *s,
			      const struct stored_text_row *row)
{
	struct version holder = { 0 };
	bool found =
		*row->skill_file && select_holder(s, row->skill_file, &holder);

	version_release(&holder);
	return found;
}

static bool is_wanted(void *context, const struct stored_text_row *row)
{
	const struct origin_search *os = context;

	return precedes_any(os, &row->text) &&
	       !is_recorded_skill(os->recorder->store, row);
}

static void note_text(void *context, const struct stored_text *text,
		      struct span fingerprint)
{
	struct origin_search *os = context;
	struct holder holder = { os->texts.n, text->place };
	bool held = false;

	(void)fingerprint;
	EACH (i, os->search.found) {
		const struct origin_query *q =
			&os->queries.v[os->prefilter.probes.v[*i].owner];

		if (!is_earlier(q, text, q->delta->version.written))
			continue;
		if (!prefilter_note(&os->prefilter, *i, holder))
			search_drop(&os->search, *i);
		held = true;
	}
	if (held)
		PUSH(os->texts, *text);
}

static void find_open_lines(struct origin_query *q)
{
	const struct delta *d = q->delta;
	struct table cited = { 0 };

	EACH (c, q->citer->result.citations)
		for (size_t i = 0; i < MIN(c->count, d->lines.n); i++) {
			const size_t key[] = { c->file, c->line + i };

			table_add(&cited, KEY(key));
		}
	q->open = xcalloc(d->lines.n, sizeof(*q->open));
	for (size_t i = 0; i < d->lines.n; i++) {
		const size_t key[] = { d->lines.v[i].file, d->lines.v[i].line };

		q->open[i] = !d->lines.v[i].front_matter &&
			     table_add(&cited, KEY(key));
	}
	table_release(&cited, NULL);
}

static void open_phrases(const struct origin_query *q, bool copies,
			 struct phrases *out)
{
	size_t n = out->n = 0;

	if (q->copies_only)
		phrases_of_copies(&q->delta->query, out);
	else
		phrases_of(&q->delta->query, copies, out);
	EACH (p, *out)
		if (q->open[p->line])
			out->v[n++] = *p;
	out->n = n;
}

static void add_origin_query(struct origin_search *os, struct origin_query *q,
			     size_t most)
{
	bool copies = pairs_are_crowded(os->prefilter.texts);
	struct phrases phrases = { 0 };

	if (q->copies_only && !q->delta->lines_read)
		q->delta->query.rules = NULL;
	delta_read_lines(q->delta, os->recorder);
	find_open_lines(q);
	open_phrases(q, copies, &phrases);
	/* Runs must not crowd out the pairs, which show rewording as well. */
	if (copies && !q->copies_only && phrases.n > most)
		open_phrases(q, false, &phrases);
	q->probes.first = os->prefilter.probes.n;
	prefilter_add(&os->prefilter, (size_t)(q - os->queries.v),
		      &q->delta->query, &phrases, most);
	q->probes.end = os->prefilter.probes.n;
	if (q->probes.end - q->probes.first < phrases.n)
		q->citer->result.limits |= LIMIT_LOOKUPS;
	if (q->delta->partial)
		q->citer->result.limits |= LIMIT_ADDED_TEXT;
	free(phrases.v);
}

void origin_search_init(struct origin_search *os, struct recorder *r)
{
	*os = (struct origin_search){ .recorder = r };
}

/*
 * What comes in bulk was written elsewhere. It is like many texts here by
 * chance, and weighing each likeness would cost many times its recording.
 */
void origin_search_add(struct origin_search *os, struct delta *delta,
		       struct citer *citer)
{
	const struct version *v = &delta->version;
	struct origin_query q = { .delta = delta,
				  .citer = citer,
				  .burst = burst_around(os->recorder->store,
							v->seq) };

	/* A folder may get a second version while it is still filling. */
	q.copies_only =
		v->added >= BULK_LINES ||
		(q.burst.first &&
		 (delta_is_new(delta) || delta->previous.seq >= q.burst.first));
	PUSH(os->queries, q);
}

static void count_text(void *context, const struct stored_text_row *row)
{
	struct origin_search *os = context;

	os->prefilter.texts += precedes_any(os, &row->text);
}

void origin_search_run(struct origin_search *os)
{
	struct store *s = os->recorder->store;
	struct search_scope scope = { s, .wants = is_wanted, .context = os };
	bool in_burst = false;
	size_t most;

	EACH (q, os->queries) {
		const struct version *v = &q->delta->version;

		if (!v->added)
			continue;
		scope.sources_until = MAX(scope.sources_until, v->written);
		scope.files_until =
			MAX(scope.files_until,
			    v->change == CHANGE_FOUND ? v->written : NEVER);
		in_burst |= q->burst.first != 0;
	}
	if (!scope.files_until)
		return;
	/* A burst's own files may be all that there is to search. */
	prefilter_init(&os->prefilter,
		       stored_text_count(s, scope.sources_until,
					 in_burst ? 0 : scope.files_until));
	if (in_burst)
		stored_text_files(s, scope.files_until, count_text, os);
	if (!os->prefilter.texts)
		return;
	most = LOOKUPS_MAX / os->prefilter.texts / os->queries.n;
	EACH (q, os->queries)
		if (q->delta->version.added)
			add_origin_query(os, q,
					 MIN(q->copies_only ? COPY_PHRASES_MAX
							    : PHRASES_MAX,
					     MAX(PHRASES_MIN, most)));
	EACH (probe, os->prefilter.probes)
		search_add(&os->search, probe->value);
	if (os->prefilter.probes.n)
		search_texts(&os->search, &scope, note_text);
}

void origin_search_release(struct origin_search *os)
{
	EACH (q, os->queries)
		free(q->open);
	free(os->queries.v);
	free(os->texts.v);
	search_release(&os->search);
	prefilter_release(&os->prefilter);
}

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
	bool has_origins; /* see choose_to_trace() */
};

struct hidden_search {
	const struct origin_search *os;
	const struct origin_query *q;
	const struct authorship *authors;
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

static enum match_purpose purpose_of(const struct origin_query *q)
{
	return q->copies_only ? MATCH_BULK : MATCH_HIDDEN;
}

static bool is_self(const struct hidden_search *h,
		    const struct candidate_text *c)
{
	return c->text->skill == version_of(h)->skill;
}

/* What one text has of the last line that it has any phrase of. */
struct text_votes {
	size_t line, votes;
	double weight;
	size_t candidate; /* counted from 1; or 0 */
};

/* The texts that have enough of a line's phrases become candidates. */
static void add_candidates(struct hidden_search *h)
{
	const struct prefilter *prefilter = &h->os->prefilter;
	size_t needed = h->q->copies_only ? COPY_PHRASES
					  : rarity_floor(prefilter->texts);
	struct text_votes *all = xcalloc(h->os->texts.n, sizeof(*all));

	for (size_t i = h->q->probes.first; i < h->q->probes.end; i++) {
		const struct probe *p = &prefilter->probes.v[i];
		struct range *line = &h->probes[p->phrase.line];

		*line = (struct range){ line->end ? line->first : i, i + 1 };
		EACH (holder, p->holders) {
			struct text_votes *t = &all[holder->text];
			struct candidate_text *c;

			if (t->line != p->phrase.line)
				*t = (struct text_votes){
					p->phrase.line,
					.candidate = t->candidate
				};
			t->weight += 1 / (double)p->places;
			if (++t->votes < needed)
				continue;
			if (!t->candidate) {
				PUSH(h->candidates,
				     (struct candidate_text){ 0 });
				t->candidate = h->candidates.n;
			}
			c = &h->candidates.v[t->candidate - 1];
			c->text = &h->os->texts.v[holder->text];
			c->weight = MAX(c->weight, t->weight);
		}
	}
	free(all);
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

	add_candidates(h);
	SORT(h->candidates, by_weight);
	if (h->candidates.n > CANDIDATES_MAX)
		h->q->citer->result.limits |= LIMIT_LOOKUPS;
	h->candidates.n = MIN(h->candidates.n, CANDIDATES_MAX);
	SORT(h->candidates, by_place);
	EACH (c, h->candidates) {
		stored_text_fingerprint(h->os->recorder->store, c->text,
					&fingerprint);
		c->probed = match_source_of(&d->query, buf_span(&fingerprint));
		/* The writer is not known to have seen any of them, so no kind
		 * explains another: all count as pages. */
		c->probed.kind = SOURCE_WEB;
		c->probed.place = c->text->place;
	}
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
	       is_earlier(h->q, text, written ? written : d->version.written);
}

static void match_group(struct hidden_search *h, struct candidate_text *group,
			size_t n)
{
	struct match_source *sources = xcalloc(n, sizeof(*sources));
	struct matches matches = { 0 };

	for (size_t i = 0; i < n; i++)
		sources[i] = group[i].probed;
	h->group = group;
	match_lines(&matches, purpose_of(h->q), &h->q->delta->query, sources, n,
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
	const struct match_rule *rule = &match_rules[purpose_of(h->q)];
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
		source_get(h->os->recorder->store, text->source, &found);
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

void origin_search_cite(const struct origin_search *os,
			const struct origin_query *q,
			const struct authorship *authors,
			struct lineage *lineage)
{
	struct hidden_search h = { os, q, authors, .lineage = lineage };

	if (q->probes.first == q->probes.end)
		return;
	h.probes = xcalloc(q->delta->lines.n, sizeof(*h.probes));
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
