#include "agent/attribute/origin_judge.h"

#include "agent/attribute/origin_candidates.h"
#include "agent/store/copy.h"

/* Matches of a line without probes, which can only be part of a larger copy. */
#define UNPROBED_MATCHES_MAX (2 * MATCHES_MAX)

/* A copy of this percentage of a line leaves nothing for weaker links. */
#define FULL_COPY 80

/* A match of a line with a candidate. */
struct candidate_match {
	struct match match;
	struct origin_candidate *candidate;
	struct rarity rare;
	bool has_probes; /* some phrases of the line were looked up */
	/* The skill's line that it matches has origins itself. */
	bool has_origins;
	bool spread; /* and those are more than the folder that it came with */
};

/* The state of origin_judge(). */
struct origin_matcher {
	const struct origin_search *os;
	const struct origin_query *q;
	const struct authorship *authors;
	struct origin_candidates found;
	uint8_t *unprobed; /* counts the matches of lines without probes */
	VEC(struct candidate_match) matches;  /* by line */
	VEC(struct candidate_match *) chosen; /* by the last each_line() */
	/* The candidates that are being matched now. */
	const struct origin_candidate *group;
};

static enum match_purpose purpose_of(const struct origin_query *q)
{
	return q->copies_only ? MATCH_BULK : MATCH_HIDDEN;
}

static bool is_self(const struct origin_matcher *om,
		    const struct origin_candidate *c)
{
	return c->text->skill == om->q->delta->version.skill;
}

static bool is_same_item(const struct origin_matcher *om,
			 const struct origin_candidate *c)
{
	struct store *s = om->os->recorder->store;

	return copy_item(s, c->text->skill) ==
	       copy_item(s, om->q->delta->version.skill);
}

/* The sources of the line's own session have been matched already. */
static bool may_be_origin(void *context, size_t line, size_t source)
{
	const struct origin_matcher *om = context;
	const struct stored_text *text = om->group[source].text;
	const struct delta *d = om->q->delta;
	const struct call_write *call_write =
		om->authors->lines ? om->authors->lines[line].call_write : NULL;
	int64_t written = d->after.map.v[d->lines.v[line].file].written;

	if (om->authors->lines && !authorship_call(om->authors, line) &&
	    !authorship_may_follow(om->authors, d, line, text->session,
				   text->time))
		return false;
	return om->q->open[line] &&
	       !(call_write && call_write->session == text->session) &&
	       origin_query_follows(om->q, text,
				    written ? written : d->version.written);
}

static void match_group(struct origin_matcher *om,
			struct origin_candidate *group, size_t n)
{
	struct match_source *sources = xcalloc(n, sizeof(*sources));
	struct matches matches = { 0 };

	for (size_t i = 0; i < n; i++)
		sources[i] = group[i].source;
	om->group = group;
	match_lines(&matches, purpose_of(om->q), &om->q->delta->query, sources,
		    n, may_be_origin, om);
	EACH (m, matches) {
		struct candidate_match cm = {
			.match = *m,
			.candidate = &group[m->source],
			.has_probes = om->found.probes[m->line].end
		};

		if (!cm.has_probes &&
		    (m->link != LINK_STRONG ||
		     om->unprobed[m->line] == UNPROBED_MATCHES_MAX))
			continue;
		om->unprobed[m->line] += !cm.has_probes;
		PUSH(om->matches, cm);
	}
	if (matches.truncated)
		om->q->citer->result.limits |= LIMIT_ORIGINS;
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
	return COMPARE(a->candidate->text->time, b->candidate->text->time);
}

static struct stored_file file_of(const struct stored_text *text)
{
	return (struct stored_file){ text->skill, text->version, text->file };
}

/* A phrase that the skill had before shows no new origin. */
static bool was_in_skill(const struct origin_matcher *om, const struct probe *p)
{
	EACH (hit, p->hits)
		if (om->os->texts.v[hit->text].skill ==
		    om->q->delta->version.skill)
			return true;
	return false;
}

/*
 * Counts the rare phrases that a match rests on. `copies` of the places that
 * have a phrase took the line from another, and do not count against it.
 */
static struct rarity rarity_of(const struct origin_matcher *om,
			       const struct candidate_match *cm, size_t copies)
{
	struct range probes = om->found.probes[cm->match.line];
	const struct origin_candidate *c = cm->candidate;
	const struct match_rule *rule = &match_rules[purpose_of(om->q)];
	size_t places = cm->match.sentence ? rule->rare_copy : rule->rare;
	struct rarity r = { 0 };
	size_t runs = 0;

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &om->os->prefilter.probes.v[i];

		if (!phrase_is_hit(p->phrase, c->source.hits) ||
		    (!is_self(om, c) && was_in_skill(om, p)))
			continue;
		prefilter_weigh(&om->os->prefilter, p, copies, &r);
		if (!prefilter_is_rare(&om->os->prefilter, p, places + copies))
			continue;
		runs += p->phrase.of_copy;
		r.phrases += !p->phrase.of_copy;
		r.anchor |= p->phrase.of_anchor;
	}
	if (cm->match.sentence)
		r.phrases = MAX(r.phrases, runs);
	return r;
}

/*
 * Chooses the matches of one line for which `has_origins` must be found out:
 * those with the skill's own past, those of an installed version or of a
 * widespread line, and all with skills if the rarity depends on how many of
 * them are mere copies.
 */
static void choose_to_trace(struct origin_matcher *om,
			    struct candidate_match *first,
			    struct candidate_match *end)
{
	size_t n = (size_t)(end - first);
	bool matters = false;

	for (const struct candidate_match *cm = first;
	     n > 1 && cm < end && !matters; cm++) {
		struct rarity least = rarity_of(om, cm, 0);
		struct rarity most = rarity_of(om, cm, n);

		matters = least.phrases != most.phrases ||
			  least.anchor != most.anchor ||
			  least.name != most.name;
	}
	for (struct candidate_match *cm = first; cm < end; cm++)
		if (cm->candidate->text->skill &&
		    (matters || om->q->installed ||
		     om->found.widespread[cm->match.line] ||
		     is_self(om, cm->candidate)))
			PUSH(om->chosen, cm);
}

/* Counts the rare phrases of one line's matches, from `first` to `end`. */
static void count_rare(struct origin_matcher *om, struct candidate_match *first,
		       struct candidate_match *end)
{
	struct map copies = { 0 };

	for (struct candidate_match *cm = first; cm < end; cm++)
		if (end - first > 1 && cm->has_origins)
			*map_at(&copies, (uint64_t)cm->candidate->text->skill) =
				1;
	for (struct candidate_match *cm = first; cm < end; cm++) {
		cm->rare = rarity_of(om, cm, copies.n);
		cm->candidate->copied |=
			cm->match.sentence &&
			rarity_suffices(cm->rare, true,
					om->os->prefilter.texts);
	}
	map_release(&copies);
}

static bool is_full_copy(const struct candidate_match *cm)
{
	return cm->match.sentence && cm->match.link == LINK_STRONG &&
	       cm->match.score >= FULL_COPY;
}

/* Finds out whether the skill's lines that a match is with have origins. */
static void trace_match(const struct origin_matcher *om,
			struct candidate_match *cm, struct lineage *lineage)
{
	struct stored_file file = file_of(cm->candidate->text);
	struct line_numbers from = { 0 };

	cite_locate(om->q->citer, cm->match.line, file, &from);
	for (size_t i = 0; i < from.n && !cm->has_origins; i++) {
		struct line_id at = { file.version, file.file, from.v[i] };

		cm->has_origins = lineage_has_origins(lineage, file.skill, at);
		cm->spread = cm->has_origins &&
			     (om->q->installed ||
			      om->found.widespread[cm->match.line]) &&
			     lineage_has_own_source(lineage, file.skill, at);
	}
	free(from.v);
}

static bool is_rewording(const struct origin_matcher *om,
			 const struct candidate_match *cm)
{
	return !om->q->copies_only &&
	       rarity_shows_rewording(cm->rare, &cm->match,
				      om->os->prefilter.texts);
}

/* A line that is as close to many places is a stock phrase. */
static bool rewords_few(const struct origin_matcher *om,
			const struct candidate_match *first,
			const struct candidate_match *end)
{
	struct map places = { 0 };
	bool few;

	for (const struct candidate_match *cm = first; cm < end; cm++)
		if (is_rewording(om, cm) && !cm->has_origins)
			*map_at(&places, cm->candidate->text->place + 1) = 1;
	few = places.n <= match_rules[MATCH_HIDDEN].rare;
	map_release(&places);
	return few;
}

static void choose_to_cite(struct origin_matcher *om,
			   struct candidate_match *first,
			   struct candidate_match *end)
{
	bool fully_copied = false, spread = false;
	bool singular = rewords_few(om, first, end);
	size_t cited = 0;

	for (const struct candidate_match *cm = first; cm < end; cm++)
		spread |= cm->spread && is_full_copy(cm) &&
			  om->found.widespread[cm->match.line];
	for (struct candidate_match *cm = first; cm < end; cm++) {
		bool strong = cm->match.link == LINK_STRONG, convincing;

		if (fully_copied && !strong)
			continue;
		/* Packs share stock phrases without coming from each other. */
		if (om->q->installed && cm->candidate->text->skill &&
		    !cm->spread && !is_same_item(om, cm->candidate))
			continue;
		/*
		 * The skill's own past is searched alone, and only to keep
		 * origins. Once another text is known to have been copied, its
		 * short lines count too.
		 */
		if (is_self(om, cm->candidate))
			convincing = (strong ||
				      rarity_suffices(cm->rare, false, 1)) &&
				     cm->has_origins;
		else if (spread && is_full_copy(cm))
			convincing = cm->spread || !cm->candidate->text->skill;
		else if (strong && cm->candidate->copied)
			convincing = cm->rare.phrases || !cm->has_probes;
		else
			convincing =
				rarity_suffices(cm->rare, cm->match.sentence,
						om->os->prefilter.texts) ||
				(singular && is_rewording(om, cm));
		if (!convincing)
			continue;
		if (cited == MATCHES_MAX) {
			om->q->citer->result.limits |= LIMIT_ORIGINS;
			break;
		}
		PUSH(om->chosen, cm);
		cited++;
		fully_copied |= strong && cm->match.score >= FULL_COPY;
	}
}

static int by_candidate(const void *pa, const void *pb)
{
	const struct candidate_match *a = *(struct candidate_match *const *)pa;
	const struct candidate_match *b = *(struct candidate_match *const *)pb;

	return a->candidate != b->candidate
		       ? COMPARE(a->candidate, b->candidate)
		       : COMPARE(a, b);
}

/* Calls `step` on each line's matches, and sorts om->chosen by candidate. */
static void each_line(struct origin_matcher *om,
		      void (*step)(struct origin_matcher *,
				   struct candidate_match *,
				   struct candidate_match *))
{
	om->chosen.n = 0;
	for (size_t first = 0, end = 0; first < om->matches.n; first = end) {
		while (end < om->matches.n &&
		       om->matches.v[end].match.line ==
			       om->matches.v[first].match.line)
			end++;
		step(om, om->matches.v + first, om->matches.v + end);
	}
	SORT(om->chosen, by_candidate);
}

void origin_judge(const struct origin_search *os, const struct origin_query *q,
		  const struct authorship *authors, struct lineage *lineage)
{
	struct origin_matcher om = { .os = os, .q = q, .authors = authors };
	struct origin_candidate *candidates;
	size_t n = 0;

	if (q->probes.first == q->probes.end)
		return;
	om.unprobed = xcalloc(q->delta->lines.n, sizeof(*om.unprobed));
	origin_candidates_find(&om.found, os, q);

	/*
	 * Sources are matched together, and each skill alone. Skills copy from
	 * each other, so together they would make the text that has spread the
	 * most look like boilerplate.
	 */
	candidates = om.found.texts.v;
	while (n < om.found.texts.n && !candidates[n].text->skill)
		n++;
	if (n)
		match_group(&om, candidates, n);
	for (; n < om.found.texts.n; n++)
		match_group(&om, &candidates[n], 1);
	SORT(om.matches, by_merit);

	each_line(&om, choose_to_trace);
	EACH (cm, om.chosen)
		trace_match(&om, *cm, lineage);
	each_line(&om, count_rare);
	each_line(&om, choose_to_cite);
	EACH (it, om.chosen) {
		const struct match *m = &(*it)->match;
		const struct stored_text *text = (*it)->candidate->text;
		struct citation grades = { .link = m->link,
					   .evidence = EVIDENCE_INFERRED,
					   .score = m->score,
					   .hidden = true,
					   .rare_phrases =
						   (*it)->rare.phrases };
		struct sources sources = { 0 };

		if (text->skill)
			cite_stored(q->citer, m->line, file_of(text), grades);
		else
			source_get(os->recorder->store, text->source, &sources);
		EACH (source, sources)
			cite_line(q->citer, m->line, text->session, source,
				  grades);
		sources_release(&sources);
	}

	origin_candidates_release(&om.found);
	free(om.matches.v);
	free(om.chosen.v);
	free(om.unprobed);
}
