#include "agent/attribute/origin_search.h"

#include "agent/store/copy.h"
#include "agent/store/select.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* The most phrases times texts in one pass, and the phrases of one version. */
#define LOOKUPS_MAX ((size_t)16 << 20)
#define PHRASES_MIN 24
#define PHRASES_MAX 16384
#define COPY_PHRASES_MAX (4 * PHRASES_MAX)

/* A version that adds this many lines was not composed here. */
#define BULK_LINES 1000

/* Files of a burst written further apart than this were only found together. */
#define BURST_SPREAD MINUTE

/* The most texts that one version is matched with. */
#define CANDIDATES_MAX 128

/* Matches of a line without probes, which can only be part of a larger copy. */
#define UNPROBED_MATCHES_MAX (2 * MATCHES_MAX)

/* So many of the texts that have a widespread line are matched with it. */
#define WIDESPREAD_CANDIDATES 4

/* A copy of this percentage of a line leaves nothing for weaker links. */
#define FULL_COPY 80

/* An agent may have had such an item in view, whatever its transcript shows. */
static bool is_single_file(const struct origin_query *q, int64_t item)
{
	struct version v;
	bool single = version_latest(q->citer->recorder->store, item, &v) &&
		      v.kind != KIND_SKILL;

	version_release(&v);
	return single;
}

/* Was the text there before the version wrote a file at that time? */
static bool is_earlier(const struct origin_query *q,
		       const struct stored_text *text, int64_t written)
{
	const struct version *v = &q->delta->version;

	if (text->skill == v->skill)
		return text->version < v->number;
	if (text->skill && text->seq >= q->burst.first &&
	    text->seq <= q->burst.last &&
	    llabs(text->time - written) <= BURST_SPREAD)
		return false;
	if (text->recorded <= written && text->seq < v->seq)
		return true;
	/* Of skills first seen together, none is known to be older. */
	return text->skill && text->time < written &&
	       (v->change != CHANGE_FOUND ||
		(q->composed && is_single_file(q, text->skill)));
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

/*
 * An item is searched by its versions, not by its readings. But of a single
 * file, the record may lack the text that was read: it was read before it went
 * on record, or only its hash is kept.
 */
static bool is_wanted(void *context, const struct stored_text_row *row)
{
	const struct origin_search *os = context;
	struct store *s = os->recorder->store;
	struct version enclosing = { 0 }, then = { 0 };
	bool wanted = precedes_any(os, &row->text);

	if (wanted && *row->skill_file &&
	    select_enclosing(s, row->skill_file, &enclosing))
		wanted = enclosing.kind != KIND_SKILL &&
			 version_at_time(s, enclosing.skill, row->text.time,
					 &then) &&
			 (then.written > row->text.time ||
			  !(then.added || then.removed));
	version_release(&enclosing);
	version_release(&then);
	return wanted;
}

static void note_text(void *context, const struct stored_text *text,
		      struct span fingerprint)
{
	struct origin_search *os = context;
	struct probe_hit hit = { os->texts.n, text->place };
	bool keep = false;

	(void)fingerprint;
	EACH (i, os->search.matched) {
		const struct origin_query *q =
			&os->queries.v[os->prefilter.probes.v[*i].query];

		if (!is_earlier(q, text, q->delta->version.written))
			continue;
		if (!prefilter_note(&os->prefilter, *i, hit))
			search_drop(&os->search, *i);
		keep = true;
	}
	if (keep)
		PUSH(os->texts, *text);
}

/* Replaces `out` with the phrases of the lines that have no origin yet. */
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

/*
 * A known file needs no search. But one that a person copied from another skill
 * has that skill as a source, unless the search shows it to be common.
 */
static enum sameness searched_upto(const struct origin_query *q)
{
	return q->copies_only || q->delta->version.change == CHANGE_FOUND
		       ? SAME_NONE
		       : SAME_FILE;
}

static bool is_searched(const struct delta *d, const struct delta_file *f)
{
	return f->same <= d->read_upto && !tree_is_licence(f->file);
}

/* Adds up to about `most` probes for the query's unexplained lines. */
static void add_probes(struct origin_search *os, struct origin_query *q,
		       size_t most)
{
	bool copies = pairs_are_crowded(os->prefilter.texts);
	const struct attribution *a = &q->citer->result;
	struct delta *d = q->delta;
	struct phrases phrases = { 0 };
	struct table cited = { 0 };

	/* A search for copies needs no anchors. */
	if (q->copies_only && !d->lines_read)
		d->query.rules = NULL;
	d->read_upto = searched_upto(q);
	delta_read_lines(d, os->recorder);
	EACH (c, a->citations)
		for (size_t i = 0; a->sources.v[c->source].same != SAME_FILE &&
				   i < MIN(c->count, d->lines.n);
		     i++) {
			const size_t key[] = { c->file, c->line + i };

			table_add(&cited, KEY(key));
		}
	q->open = xcalloc(d->lines.n, sizeof(*q->open));
	EACH (f, d->files)
		for (size_t i = f->first; i < f->end && is_searched(d, f);
		     i++) {
			const struct delta_line *line = &d->lines.v[i];
			const size_t key[] = { line->file, line->line };

			q->open[i] = !line->front_matter &&
				     table_add(&cited, KEY(key));
		}
	table_release(&cited, NULL);
	open_phrases(q, copies, &phrases);
	/* Runs must not crowd out the pairs, which show rewording as well. */
	if (copies && !q->copies_only && phrases.n > most)
		open_phrases(q, false, &phrases);
	q->probes.first = os->prefilter.probes.n;
	prefilter_add(&os->prefilter, (size_t)(q - os->queries.v), &d->query,
		      &phrases, most);
	q->probes.end = os->prefilter.probes.n;
	if (q->probes.end - q->probes.first < phrases.n)
		q->citer->result.limits |= LIMIT_LOOKUPS;
	if (d->partial)
		q->citer->result.limits |= LIMIT_ADDED_TEXT;
	free(phrases.v);
}

/* A project's repository is a pack too, but its skills are written there. */
static bool is_installed(struct origin_search *os, const struct version *v)
{
	const struct pack *pack = pack_of(&os->tenures, v->skill, v->number);
	const struct pack_member *m =
		pack ? pack_member_of(pack, v->skill) : NULL;
	bool cloned = v->work_tree && path_below(v->work_tree, v->root);

	/* The pack itself may go on record only after the review. */
	if (!v->previous &&
	    (cloned || copy_is_in_plugin(os->recorder->store, v->skill)))
		return true;
	return m && m->version == v->number && (cloned || pack->record);
}

void origin_search_add(struct origin_search *os, struct delta *delta,
		       struct citer *citer, bool composed)
{
	const struct version *v = &delta->version;
	struct origin_query q = { .delta = delta,
				  .citer = citer,
				  .composed = composed,
				  .burst = burst_containing(
					  citer->recorder->store, v->seq) };

	/*
	 * Text that comes in bulk was written elsewhere. It resembles many
	 * texts here by chance, and scoring each would cost many times its
	 * recording. A folder in a burst may get a second version while it is
	 * still filling.
	 */
	q.copies_only =
		v->added >= BULK_LINES ||
		(q.burst.first &&
		 (delta_is_new(delta) || delta->previous.seq >= q.burst.first));
	if (!os->recorder)
		tenures_get(citer->recorder->store, &os->tenures);
	os->recorder = citer->recorder;
	q.installed = is_installed(os, v);
	PUSH(os->queries, q);
}

static void count_text(void *context, const struct stored_text_row *row)
{
	struct origin_search *os = context;

	os->prefilter.texts += precedes_any(os, &row->text);
}

void origin_search_run(struct origin_search *os)
{
	struct search_scope scope = { .wants = is_wanted, .context = os };
	bool in_burst = false;
	struct store *s;
	size_t most;

	EACH (q, os->queries) {
		const struct version *v = &q->delta->version;

		if (!v->added)
			continue;
		scope.sources_until = MAX(scope.sources_until, v->written);
		scope.files_until = MAX(
			scope.files_until,
			v->change == CHANGE_FOUND && !q->composed ? v->written
								  : NEVER);
		in_burst |= q->burst.first != 0;
	}
	if (!scope.files_until)
		return;
	s = scope.store = os->recorder->store;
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
			add_probes(os, q,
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
	tenures_release(&os->tenures);
	search_release(&os->search);
	prefilter_release(&os->prefilter);
}

/* A stored text that has enough of some line's probes to be matched. */
struct candidate_text {
	const struct stored_text *text;
	double weight; /* of the votes for its best line */
	struct match_source source;
	bool copied; /* a sentence of it has been copied */
};

/* A match of a line with a candidate. */
struct candidate_match {
	struct match match;
	struct candidate_text *candidate;
	struct rarity rare;
	bool has_probes; /* some phrases of the line were looked up */
	/* The skill's line that it matches has origins itself. */
	bool has_origins;
	bool spread; /* and those are more than the folder that it came with */
};

/* The state of origin_search_cite(). */
struct origin_matcher {
	const struct origin_search *os;
	const struct origin_query *q;
	const struct authorship *authors;
	struct range *probes; /* of each line */
	bool *widespread;     /* for each line: many texts have most of it */
	uint8_t *unprobed;    /* counts the matches of lines without probes */
	VEC(struct candidate_text) candidates;
	VEC(struct candidate_match) matches;  /* by line */
	VEC(struct candidate_match *) chosen; /* by the last each_line() */
	/* The candidates that are being matched now. */
	const struct candidate_text *group;
};

static enum match_purpose purpose_of(const struct origin_query *q)
{
	return q->copies_only ? MATCH_BULK : MATCH_HIDDEN;
}

static bool is_self(const struct origin_matcher *om,
		    const struct candidate_text *c)
{
	return c->text->skill == om->q->delta->version.skill;
}

static bool is_same_item(const struct origin_matcher *om,
			 const struct candidate_text *c)
{
	struct store *s = om->os->recorder->store;

	return copy_item(s, c->text->skill) ==
	       copy_item(s, om->q->delta->version.skill);
}

/* One text's votes for the latest line that it has any probe of. */
struct text_votes {
	size_t line, votes;
	double weight;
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
static void add_widespread(struct origin_matcher *om, struct text_votes *all,
			   size_t line, size_t *count)
{
	const struct prefilter *prefilter = &om->os->prefilter;
	struct range probes = om->probes[line];
	size_t needed = MAX(COPY_PHRASES, (probes.end - probes.first + 1) / 2);
	size_t sources = 0, skills = 0;
	struct map votes = { 0 };

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &prefilter->probes.v[i];

		if (!prefilter_is_common(prefilter, p))
			continue;
		EACH (hit, p->hits) {
			size_t *taken = om->os->texts.v[hit->text].skill
						? &skills
						: &sources;

			if (++*map_at(&votes, hit->text + 1) == needed &&
			    (*taken)++ < WIDESPREAD_CANDIDATES &&
			    *count < CANDIDATES_MAX)
				*count += add_candidate(&all[hit->text], 0);
		}
	}
	om->widespread[line] = skills;
	map_release(&votes);
}

/* The texts that have enough of a line's phrases become candidates. */
static void add_candidates(struct origin_matcher *om)
{
	const struct prefilter *prefilter = &om->os->prefilter;
	size_t needed = om->q->copies_only ? COPY_PHRASES
					   : rarity_floor(prefilter->texts);
	struct text_votes *all = xcalloc(om->os->texts.n, sizeof(*all));
	size_t count = 0;

	for (size_t i = om->q->probes.first; i < om->q->probes.end; i++) {
		const struct probe *p = &prefilter->probes.v[i];
		struct range *line = &om->probes[p->phrase.line];

		*line = (struct range){ line->end ? line->first : i, i + 1 };
		if (prefilter_is_common(prefilter, p))
			continue;
		EACH (hit, p->hits) {
			struct text_votes *t = &all[hit->text];

			if (t->line != p->phrase.line) {
				t->line = p->phrase.line;
				t->weight = 0;
				t->votes = 0;
			}
			t->weight += 1 / (double)p->places;
			if (++t->votes >= needed)
				count += add_candidate(t, t->weight);
		}
	}
	for (size_t line = 0; line < om->q->delta->lines.n; line++)
		add_widespread(om, all, line, &count);
	for (size_t i = 0; i < om->os->texts.n; i++)
		if (all[i].candidate)
			PUSH(om->candidates,
			     (struct candidate_text){
				     .text = &om->os->texts.v[i],
				     .weight = all[i].best });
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

static void choose_candidates(struct origin_matcher *om)
{
	const struct delta *d = om->q->delta;
	struct buf fingerprint = { 0 };

	add_candidates(om);
	SORT(om->candidates, by_weight);
	if (om->candidates.n > CANDIDATES_MAX)
		om->q->citer->result.limits |= LIMIT_LOOKUPS;
	om->candidates.n = MIN(om->candidates.n, CANDIDATES_MAX);
	SORT(om->candidates, by_place);
	EACH (c, om->candidates) {
		stored_text_fingerprint(om->os->recorder->store, c->text,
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
	    text->time >= authorship_written_by(om->authors, d, line))
		return false;
	return om->q->open[line] &&
	       !(call_write && call_write->session == text->session) &&
	       is_earlier(om->q, text, written ? written : d->version.written);
}

static void match_group(struct origin_matcher *om, struct candidate_text *group,
			size_t n)
{
	struct match_source *sources = xcalloc(n, sizeof(*sources));
	struct matches matches = { 0 };

	for (size_t i = 0; i < n; i++)
		sources[i] = group[i].source;
	om->group = group;
	match_lines(&matches, purpose_of(om->q), &om->q->delta->query, sources,
		    n, may_be_origin, om);
	EACH (m, matches) {
		struct candidate_match cm = { .match = *m,
					      .candidate = &group[m->source],
					      .has_probes =
						      om->probes[m->line].end };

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

/*
 * Counts the rare phrases that a match rests on. `copies` of the places that
 * have a phrase took the line from another, and do not count against it.
 */
static struct rarity rarity_of(const struct origin_matcher *om,
			       const struct candidate_match *cm, size_t copies)
{
	struct range probes = om->probes[cm->match.line];
	const struct candidate_text *c = cm->candidate;
	const struct match_rule *rule = &match_rules[purpose_of(om->q)];
	size_t places = cm->match.sentence ? rule->rare_copy : rule->rare;
	struct rarity r = { 0 };
	size_t runs = 0;

	for (size_t i = probes.first; i < probes.end; i++) {
		const struct probe *p = &om->os->prefilter.probes.v[i];
		bool counts = phrase_is_hit(p->phrase, c->source.hits) &&
			      prefilter_is_rare(&om->os->prefilter, p,
						places + copies);

		/* A phrase that the skill had before shows no new origin. */
		if (counts && !is_self(om, c))
			EACH (hit, p->hits)
				counts &= om->os->texts.v[hit->text].skill !=
					  om->q->delta->version.skill;
		if (!counts)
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
			  least.anchor != most.anchor;
	}
	for (struct candidate_match *cm = first; cm < end; cm++)
		if (cm->candidate->text->skill &&
		    (matters || om->q->installed ||
		     om->widespread[cm->match.line] ||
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
		cm->spread =
			cm->has_origins &&
			(om->q->installed || om->widespread[cm->match.line]) &&
			lineage_has_own_source(lineage, file.skill, at);
	}
	free(from.v);
}

static void choose_to_cite(struct origin_matcher *om,
			   struct candidate_match *first,
			   struct candidate_match *end)
{
	bool fully_copied = false, spread = false;
	size_t cited = 0;

	for (const struct candidate_match *cm = first; cm < end; cm++)
		spread |= cm->spread && is_full_copy(cm) &&
			  om->widespread[cm->match.line];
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
						om->os->prefilter.texts);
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

void origin_search_cite(const struct origin_search *os,
			const struct origin_query *q,
			const struct authorship *authors,
			struct lineage *lineage)
{
	struct origin_matcher om = { .os = os, .q = q, .authors = authors };
	struct candidate_text *candidates;
	size_t n = 0;

	if (q->probes.first == q->probes.end)
		return;
	om.probes = xcalloc(q->delta->lines.n, sizeof(*om.probes));
	om.unprobed = xcalloc(q->delta->lines.n, sizeof(*om.unprobed));
	om.widespread = xcalloc(q->delta->lines.n, sizeof(*om.widespread));
	choose_candidates(&om);

	/*
	 * Sources are matched together, and each skill alone. Skills copy from
	 * each other, so together they would make the text that has spread the
	 * most look like boilerplate.
	 */
	candidates = om.candidates.v;
	while (n < om.candidates.n && !candidates[n].text->skill)
		n++;
	if (n)
		match_group(&om, candidates, n);
	for (; n < om.candidates.n; n++)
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

	EACH (c, om.candidates)
		free(c->source.hits);
	free(om.candidates.v);
	free(om.matches.v);
	free(om.chosen.v);
	free(om.probes);
	free(om.unprobed);
	free(om.widespread);
}
