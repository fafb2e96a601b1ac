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

struct search_pass {
	struct origin_search *t;
	struct stored_text last; /* whose fingerprint the sieve has in hand */
	struct buf fingerprint;
};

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

static bool is_wanted(const struct origin_search *t,
		      const struct stored_text *text)
{
	EACH (q, t->queries)
		if (q->delta->version.added &&
		    origin_search_is_earlier(q, text,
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

static void take(void *context, const struct stored_text_row *row)
{
	const struct stored_text *text = &row->text;
	struct search_pass *p = context;
	struct origin_search *t = p->t;
	struct holder holder = { t->texts.n, text->place };
	bool held = false;

	if (!is_wanted(t, text) || is_recorded_skill(t->recorder->store, row))
		return;
	if (text->fingerprint != p->last.fingerprint ||
	    text->skill != p->last.skill) {
		stored_text_fingerprint(t->recorder->store, text,
					&p->fingerprint);
		prefilter_pass(&t->prefilter, buf_span(&p->fingerprint));
		p->last = *text;
	}
	EACH (i, t->prefilter.hit) {
		const struct origin_query *q =
			&t->queries.v[t->prefilter.probes.v[*i].owner];

		if (!origin_search_is_earlier(q, text,
					      q->delta->version.written))
			continue;
		prefilter_note(&t->prefilter, *i, holder);
		held = true;
	}
	if (held)
		PUSH(t->texts, *text);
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

static void add_origin_query(struct origin_search *t, struct origin_query *q,
			     size_t most)
{
	bool copies = pairs_are_crowded(t->prefilter.texts);
	struct phrases phrases = { 0 };

	if (q->copies_only && !q->delta->lines_read)
		q->delta->query.rules = NULL;
	delta_read_lines(q->delta, t->recorder);
	find_open_lines(q);
	open_phrases(q, copies, &phrases);
	/* They must not take the room of those that show rewording as well. */
	if (copies && !q->copies_only && phrases.n > most)
		open_phrases(q, false, &phrases);
	q->probes.first = t->prefilter.probes.n;
	prefilter_add(&t->prefilter, (size_t)(q - t->queries.v),
		      &q->delta->query, &phrases, most);
	q->probes.end = t->prefilter.probes.n;
	if (q->probes.end - q->probes.first < phrases.n)
		q->citer->result.limits |= LIMIT_LOOKUPS;
	if (q->delta->partial)
		q->citer->result.limits |= LIMIT_ADDED_TEXT;
	free(phrases.v);
}

/*
 * What comes in bulk was written elsewhere. It is like many texts here by
 * chance, and weighing each likeness would cost many times its recording.
 */
void origin_search_add(struct origin_search *t, struct delta *delta,
		       struct citer *citer)
{
	const struct version *v = &delta->version;
	struct origin_query q = { .delta = delta,
				  .citer = citer,
				  .burst = burst_around(t->recorder->store,
							v->seq) };

	/* A folder may get a second version while it is still filling. */
	q.copies_only =
		v->added >= BULK_LINES ||
		(q.burst.first &&
		 (delta_is_new(delta) || delta->previous.seq >= q.burst.first));
	PUSH(t->queries, q);
}

static void count(void *context, const struct stored_text_row *row)
{
	struct origin_search *t = context;

	t->prefilter.texts += is_wanted(t, &row->text);
}

void origin_search_run(struct origin_search *t)
{
	struct store *s = t->recorder->store;
	int64_t sources_until = 0, files_until = 0;
	struct search_pass p = { .t = t };
	bool in_burst = false;
	size_t most;

	EACH (q, t->queries) {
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
	t->prefilter.texts =
		stored_text_count(s, sources_until, in_burst ? 0 : files_until);
	if (in_burst)
		stored_text_files(s, files_until, count, t);
	if (!t->prefilter.texts)
		return;
	most = LOOKUPS_MAX / t->prefilter.texts / t->queries.n;
	EACH (q, t->queries)
		if (q->delta->version.added)
			add_origin_query(t, q,
					 MIN(q->copies_only ? COPY_PHRASES_MAX
							    : PHRASES_MAX,
					     MAX(PHRASES_MIN, most)));
	if (t->prefilter.probes.n) {
		stored_text_sources(s, sources_until, take, &p);
		stored_text_files(s, files_until, take, &p);
	}
	buf_release(&p.fingerprint);
}

void origin_search_release(struct origin_search *t)
{
	EACH (q, t->queries)
		free(q->open);
	free(t->queries.v);
	free(t->texts.v);
	prefilter_release(&t->prefilter);
}
