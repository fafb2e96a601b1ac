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

bool origin_search_is_earlier(const struct origin_query *q,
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
static bool is_earlier(void *context, const struct stored_text_row *row)
{
	const struct origin_search *os = context;

	EACH (q, os->queries)
		if (q->delta->version.added &&
		    origin_search_is_earlier(q, &row->text,
					     q->delta->version.written))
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

	return is_earlier(context, row) &&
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

		if (!origin_search_is_earlier(q, text,
					      q->delta->version.written))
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
	search_init(&os->search);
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

void origin_search_run(struct origin_search *os)
{
	struct store *s = os->recorder->store;
	int64_t sources_until = 0, files_until = 0;
	struct search_scope scope;
	bool in_burst = false;
	size_t texts, most;

	EACH (q, os->queries) {
		const struct version *v = &q->delta->version;

		if (!v->added)
			continue;
		sources_until = MAX(sources_until, v->written);
		files_until =
			MAX(files_until,
			    v->change == CHANGE_FOUND ? v->written : NEVER);
		in_burst |= q->burst.first != 0;
	}
	if (!files_until)
		return;
	/* A burst's own files may be all that there is to search. */
	scope = (struct search_scope){ s, 0, files_until, is_earlier, os };
	texts = stored_text_count(s, sources_until, in_burst ? 0 : files_until);
	if (in_burst)
		texts += search_count(&scope);
	if (!texts)
		return;
	prefilter_init(&os->prefilter, texts);
	most = LOOKUPS_MAX / texts / os->queries.n;
	EACH (q, os->queries)
		if (q->delta->version.added)
			add_origin_query(os, q,
					 MIN(q->copies_only ? COPY_PHRASES_MAX
							    : PHRASES_MAX,
					     MAX(PHRASES_MIN, most)));
	EACH (probe, os->prefilter.probes)
		search_add(&os->search, probe->value);
	scope.sources_until = sources_until;
	scope.wants = is_wanted;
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
