#include "agent/attribute/review.h"

#include "agent/attribute/background.h"
#include "agent/attribute/brought.h"
#include "agent/attribute/explained.h"
#include "agent/attribute/known.h"
#include "agent/attribute/ledger.h"
#include "agent/attribute/line_writers.h"
#include "agent/attribute/origin_judge.h"
#include "agent/attribute/process_session.h"
#include "agent/attribute/session_origins.h"
#include "agent/record/own_writes.h"
#include "agent/store/review_queue.h"
#include "scanner/base/path.h"

/* A batch holds the words of its versions, and ends after so many bytes. */
#define BATCH_BYTES MIB

struct review {
	struct recorder *r;
	struct delta delta;
	struct authorship authors;
	struct ledger ledger;
	struct process_sessions processes;
	struct citer citer;
	bool search;
	json_object *explained;
};

/* A skill that is moved within its repository is not from anywhere else. */
static bool is_former_place(const struct delta *d, const struct call_write *c,
			    const struct place *from)
{
	return (c->flags & CALL_WRITE_MOVES) && from->kind == SOURCE_FILE &&
	       d->version.change == CHANGE_FOUND && d->version.work_tree &&
	       path_below(from->locator, d->version.work_tree);
}

static void cite_pipes(struct review *rv, size_t line)
{
	const struct line_author *author = &rv->authors.lines[line];
	struct citation grades = { .link = LINK_STRONG,
				   .evidence = author->pipe_is_sure
						       ? EVIDENCE_RECORDED
						       : EVIDENCE_INFERRED,
				   .score = 100 };

	if (!span_trim(span_of(rv->delta.lines.v[line].text)).n)
		return;
	for (size_t i = author->first_pipe; i < author->end_pipe; i++) {
		const struct call_write *c = rv->authors.pipes.v[i];

		EACH (place, c->from)
			if (!cite_is_self(&rv->citer, place) &&
			    !is_former_place(&rv->delta, c, place))
				cite_pipe(&rv->citer, line, c, place, grades);
	}
}

static bool has_expired(struct store *s, const struct writer *w, int64_t seq)
{
	return w->harness && !session_is_complete(s, w, seq);
}

static bool some_writer_has_expired(struct store *s,
				    const struct attribution *a, int64_t seq)
{
	EACH (w, a->cowriters)
		if (has_expired(s, w, seq))
			return true;
	return has_expired(s, &a->writer, seq);
}

/* Moves a source into `a`, unless it is there. Returns its index. */
static size_t move_source(struct attribution *a, struct cited *source)
{
	EACH (s, a->sources)
		if (s->kind == source->kind && s->skill == source->skill &&
		    s->file == source->file && s->same == source->same &&
		    !s->all_files && str_eq(s->locator, source->locator) &&
		    str_eq(s->reader.session, source->reader.session))
			return (size_t)(s - a->sources.v);
	PUSH(a->sources, *source);
	*source = (struct cited){ 0 };
	return a->sources.n - 1;
}

/*
 * Origins outlive their evidence. Copies into a new attribution what the
 * chained one has from sessions that have since expired, and with `hidden` also
 * what a search of the whole store found. Leaves the citations unsorted.
 */
static void keep_origins(struct store *s, const struct version *v, bool hidden,
			 struct attribution *a)
{
	int64_t seq = attribution_seq(s, v->skill, v->number);
	struct attribution old;
	bool *expired; /* for each old source */
	size_t *moved; /* for each old source, its new index plus one */

	if (!seq)
		return;
	attribution_get(s, v->skill, v->number, &old);
	moved = xcalloc(old.sources.n, sizeof(*moved));
	expired = xcalloc(old.sources.n, sizeof(*expired));
	for (size_t i = 0; i < old.sources.n; i++) {
		expired[i] = has_expired(s, &old.sources.v[i].reader, seq);
		if (expired[i])
			moved[i] = move_source(a, &old.sources.v[i]) + 1;
	}
	EACH (c, old.citations) {
		if (!expired[c->source] && !(hidden && c->hidden))
			continue;
		if (!moved[c->source])
			moved[c->source] =
				move_source(a, &old.sources.v[c->source]) + 1;
		c->source = moved[c->source] - 1;
		PUSH(a->citations, *c);
		a->limits |= old.limits & (LIMIT_ORIGINS | LIMIT_SOURCE_TEXT);
	}
	if (hidden)
		a->limits |= old.limits & (LIMIT_LOOKUPS | LIMIT_ADDED_TEXT);
	if (some_writer_has_expired(s, &old, seq)) {
		attribution_move_writers(a, &old);
		a->unlisted = MAX(a->unlisted, old.unlisted);
		a->partial |= old.partial;
		a->limits |= old.limits;
	}
	if (has_expired(s, &old.brought_by, seq)) {
		writer_release(&a->brought_by);
		free(a->brought.v);
		a->brought_by = old.brought_by;
		a->brought = old.brought;
		old.brought_by = (struct writer){ 0 };
		old.brought.v = NULL;
	}
	free(moved);
	free(expired);
	attribution_release(&old);
}

static void review_free(struct review *rv)
{
	json_object_put(rv->explained);
	citer_release(&rv->citer);
	ledger_release(&rv->ledger);
	authorship_release(&rv->authors);
	delta_release(&rv->delta);
	free(rv);
}

void review_begin(struct recorder *r, int64_t seq)
{
	struct delta d;

	if (delta_load(&d, r, seq) == 0) {
		bool first = reviewing_put(r->store, seq, d.version.added);

		EACH (path, d.paths)
			changed_path_put(
				r->store, path->key,
				path->file == DELTA_ALL
					? d.version.written
					: d.files.v[path->file].written,
				seq);
		if (!d.version.operation)
			process_session_begin(r, &d.version, first);
	}
	delta_release(&d);
}

static bool is_hash_only(const struct delta *d)
{
	const struct tree_file *f = tree_main(&d->after.tree);

	return d->version.kind != KIND_SKILL && f && f->type == TREE_CREDENTIAL;
}

/* Cites the origins of the lines, once their authors are known. */
static void cite_authors(struct review *rv)
{
	const struct call_write *last = rv->authors.last;
	struct attribution *a = &rv->citer.result;
	bool recovered = rv->delta.version.change == CHANGE_FOUND &&
			 last->at.transcript && last->arrived < rv->r->born;
	VEC(const struct call_write *) lasts = { 0 }; /* of each session */

	brought_split(&rv->authors, &rv->citer);
	if (rv->authors.last)
		session_get(rv->r->store, rv->authors.last->session,
			    &a->writer);
	a->partial = rv->delta.partial;
	for (size_t i = 0; i < rv->delta.lines.n; i++) {
		const struct call_write *c = rv->authors.lines[i].call_write;
		size_t at = 0;

		cite_pipes(rv, i);
		while (c && at < lasts.n && lasts.v[at]->session != c->session)
			at++;
		if (c && at == lasts.n)
			PUSH(lasts, c);
		else if (c && c->id > lasts.v[at]->id)
			lasts.v[at] = c;
	}
	/* Without lines, what the writer had in view is all that is known. */
	if (rv->authors.last && is_hash_only(&rv->delta)) {
		a->limits |= LIMIT_HASH_ONLY;
		PUSH(lasts, rv->authors.last);
	}
	EACH (c, lasts)
		session_origins_cite(&rv->citer, &rv->authors, &rv->ledger, *c);
	free(lasts.v);
	ledger_describe(&rv->ledger, a);
	background_describe(&rv->authors, &a->writer);
	a->writer.recovered = recovered && a->writer.harness;
	line_writers_name(&rv->citer, &rv->authors);
	a->brought_by.recovered = recovered;
	EACH (source, a->sources)
		source->reader.recovered = recovered && source->reader.harness;
}

/* Finds the writer, and origins in what it read. NULL on damage. */
static struct review *review_start(struct recorder *r, struct review_item item)
{
	struct review *rv = xcalloc(1, sizeof(*rv));
	struct attribution *a = &rv->citer.result;
	struct delta *d = &rv->delta;

	rv->r = r;
	rv->search = item.search;
	citer_init(&rv->citer, r, d);
	if (delta_load(d, r, item.seq) < 0) {
		review_free(rv);
		return NULL;
	}
	known_cite_item(&rv->citer, d);
	if (d->version.operation) {
		/* What a cut left of a line must not be tied to that line. */
		rv->search &= d->version.kind == KIND_SKILL;
		own_writes_writer(r, &d->version, &a->writer);
	} else {
		writer_find(&rv->authors, r, d);
		ledger_find(&rv->ledger, &rv->authors, r, d);
		process_sessions_find(&rv->processes, &rv->authors, r, d);
		background_find(&rv->authors, r, d);
	}
	a->limits = authorship_limits(&rv->authors, d);
	if (rv->authors.last)
		cite_authors(rv);
	known_cite_others(&rv->citer, d, &rv->authors);
	keep_origins(r->store, &d->version, !item.search, a);
	cite_drop_lines(&rv->citer);
	rv->explained = explained_take(r->explained);
	return rv;
}

void review_batch(struct recorder *r, const struct review_items *items,
		  review_fn *fn, void *context)
{
	struct lineage lineage;
	struct origin_search os = { 0 };
	VEC(struct review *) batch = { 0 };
	size_t bytes = 0, query;

	lineage_init(&lineage, r->store);
	for (size_t i = 0; i < items->n && bytes < BATCH_BYTES; i++) {
		struct review *rv = review_start(r, items->v[i]);

		if (!rv) {
			fn(context,
			   &(struct review_result){ .seq = items->v[i].seq });
			continue;
		}
		PUSH(batch, rv);
		if (rv->search)
			origin_search_add(&os, &rv->delta, &rv->citer,
					  rv->authors.last &&
						  (rv->authors.last->flags &
						   CALL_WRITE_LITERAL));
		EACH (f, rv->delta.files)
			if (f->file && tree_has_content(f->file))
				bytes += (size_t)f->file->size;
	}
	origin_search_run(&os);
	/* The oldest first, since a line's origins bear on its copies. */
	query = os.queries.n;
	for (size_t i = batch.n; i--;) {
		struct review *rv = batch.v[i];
		const struct version *v = &rv->delta.version;
		struct review_result result = { v->seq, v->skill, v->number,
						.explained = rv->explained };

		if (rv->search)
			origin_judge(&os, &os.queries.v[--query], &rv->authors,
				     &lineage);
		cite_finish(&rv->citer);
		result.attribution = attribution_encode(&rv->citer.result);
		fn(context, &result);
		/* Later versions of the batch see it through the lineage. */
		lineage_amend(&lineage, v->skill, v->number,
			      result.attribution);
		review_free(rv);
	}
	origin_search_release(&os);
	lineage_release(&lineage);
	free(batch.v);
}
