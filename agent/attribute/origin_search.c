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

/* An agent may have had such an item in view, whatever its transcript shows. */
static bool is_single_file(const struct origin_query *q, int64_t item)
{
	struct version v;
	bool single = version_latest(q->citer->recorder->store, item, &v) &&
		      v.kind != KIND_SKILL;

	version_release(&v);
	return single;
}

bool origin_query_follows(const struct origin_query *q,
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
		    origin_query_follows(q, text, q->delta->version.written))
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

		if (!origin_query_follows(q, text, q->delta->version.written))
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
