#include "agent/attribute/review.h"

#include "agent/attribute/hidden.h"
#include "agent/attribute/keep.h"
#include "agent/attribute/ledger.h"
#include "agent/attribute/process_session.h"
#include "agent/attribute/uses.h"
#include "agent/record/own_writes.h"
#include "agent/store/blob.h"
#include "agent/store/reviewing.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

/* Of the sources that a session merely saw, an entry lists the latest. */
#define SEEN_MAX 100

/* A batch holds the words of its versions, and ends after so many bytes. */
#define BATCH_BYTES MIB

struct review {
	struct recorder *r;
	struct delta delta;
	struct authorship authors;
	struct ledger ledger;
	struct process_sessions ties;
	struct citer citer;
	bool search;
	json_object *uses;
	uint8_t *own; /* the phrases that the skill had before */

	/* For the session in hand: */
	int64_t session;
	VEC(const struct source *) read;
	VEC(struct match_source) probes;
	struct call_writes literal;
	/* For each line, the first to spell it out. */
	const struct call_write **said;
};

/* A transcript is in order, whatever its clock did. A feed need not be. */
static bool read_before(const struct source *s, const struct call_write *c)
{
	if (s->at.transcript != c->at.transcript)
		return s->at.time <= c->at.time;
	if (s->id <= c->upto)
		return s->at.transcript || s->at.time <= c->at.time;
	/* What is recalled is stored after what came later. */
	return s->at.offset < c->at.offset && s->at.time <= c->at.time;
}

/* The model may have put the line in any file, and then come across it. */
static void find_said(struct review *k)
{
	const struct query *query = &k->delta.query;
	struct buf fingerprint = { 0 };

	k->said = xcalloc(query->lines.n, sizeof(const struct call_write *));
	call_writes_literal(k->r->store, k->session, &k->literal);
	EACH (c, k->literal) {
		uint8_t *hits;

		if (c > k->literal.v && c->fingerprint == c[-1].fingerprint)
			continue;
		fingerprint_get(k->r->store, c->fingerprint, &fingerprint);
		hits = query_probe(query, buf_span(&fingerprint));
		for (size_t i = 0; i < query->lines.n; i++) {
			struct share share =
				query_share(query, query->lines.v[i], hits);

			if (!k->said[i] && share.phrases &&
			    share.hits * 100 >= share.grams * SPELLS_OUT)
				k->said[i] = c;
		}
		free(hits);
	}
	buf_release(&fingerprint);
}

/* Another skill is a source even so: its lines have origins of their own. */
static bool may_echo(const struct source *s)
{
	return s->place.kind == SOURCE_TOOL ||
	       (s->place.kind == SOURCE_FILE && !s->place.skill_file);
}

static bool may_be_origin(void *context, size_t line, size_t source)
{
	const struct review *k = context;
	const struct call_write *c = k->authors.lines[line].call_write;
	const struct source *s = k->read.v[source];

	return c && c->session == k->session && read_before(s, c) &&
	       (!k->said[line] || !may_echo(s) ||
		read_before(s, k->said[line]));
}

static const uint8_t *own_phrases(struct review *k)
{
	struct buf text = { 0 }, content = { 0 };
	struct version_files before = { 0 };

	if (k->own)
		return k->own;
	if (k->delta.previous.skill)
		version_read_files(k->r->store, &k->delta.previous, &before);
	EACH (f, before.tree)
		if (tree_has_content(f) &&
		    text.n + (size_t)f->size <= ADDED_TEXT_MAX &&
		    !blob_read(k->r->store, &f->hash, &content))
			buf_add(&text, buf_span(&content));
	fingerprint_make(&content, &k->r->hasher, buf_span(&text), span_of(""));
	k->own = query_probe(&k->delta.query, buf_span(&content));
	/* An anchor is new unless the skill had all of it. */
	EACH (anchor, k->delta.query.anchors) {
		struct share share =
			query_share(&k->delta.query, *anchor, k->own);

		if (share.hits < share.grams)
			memset(k->own + anchor->first, 0,
			       anchor->end - anchor->first);
	}
	version_files_release(&before);
	buf_release(&text);
	buf_release(&content);
	return k->own;
}

static void probe(struct review *k, const struct source *s, size_t place)
{
	const struct query *query = &k->delta.query;
	struct match_source m = { .kind = s->place.kind, .place = place };
	struct buf fingerprint = { 0 };

	if (!merge_get_fingerprint(&k->ledger.merge, s, &fingerprint))
		fingerprint_get(k->r->store, s->fingerprint, &fingerprint);
	m.hits = query_probe(query, buf_span(&fingerprint));
	m.size = fingerprint_count(buf_span(&fingerprint));
	/* The output of git diff or grep -r may be the skill itself. */
	if (s->mixed || s->place.kind == SOURCE_TOOL) {
		const uint8_t *own = own_phrases(k);

		for (size_t i = 0; i < query->words.n; i++)
			m.hits[i] &= (uint8_t)~own[i];
	}
	PUSH(k->read, s);
	PUSH(k->probes, m);
	buf_release(&fingerprint);
}

static void probe_all(struct review *k, const struct sources *sources,
		      const struct call_write *last)
{
	size_t place = 0;
	bool self = false;

	EACH (s, *sources) {
		if (s == sources->v || s->place.kind != s[-1].place.kind ||
		    !str_eq(s->place.locator, s[-1].place.locator)) {
			place++;
			self = cite_is_self(&k->citer, &s->place);
		}
		if (!self && read_before(s, last))
			probe(k, s, place);
	}
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE((*(const struct source *const *)b)->id,
		       (*(const struct source *const *)a)->id);
}

static void cite_context(struct review *k)
{
	size_t n = 0;

	for (size_t i = 0; i < k->read.n; i++)
		if (i + 1 == k->read.n ||
		    k->probes.v[i].place != k->probes.v[i + 1].place)
			k->read.v[n++] = k->read.v[i];
	k->read.n = n;
	SORT(k->read, latest_first);
	for (size_t i = 0; i < MIN(n, SEEN_MAX); i++)
		cite_seen(&k->citer, k->session, k->read.v[i]);
	k->citer.result.unlisted += (int64_t)(n - MIN(n, SEEN_MAX));
}

static int by_source(const void *pa, const void *pb)
{
	const struct match *a = pa, *b = pb;

	return a->source != b->source ? COMPARE(a->source, b->source)
				      : COMPARE(a->line, b->line);
}

/* A result with too many sources may have its text from one that is missing. */
static unsigned limits_of_matches(struct review *k,
				  const struct matches *matches)
{
	unsigned limits = matches->cut ? LIMIT_ORIGINS : 0;

	EACH (s, k->read)
		if (cite_is_unlisted(&k->citer, &(*s)->place))
			EACH (m, *matches)
				if (k->read.v[m->source]->fingerprint ==
				    (*s)->fingerprint)
					return limits | LIMIT_CALL_SOURCES;
	return limits;
}

/* `last` is the session's latest call with a part in the version. */
static void cite_session(struct review *k, const struct call_write *last)
{
	struct sources sources = { 0 };
	struct matches matches = { 0 };

	k->session = last->session;
	sources_get(k->r->store, k->session, &sources);
	ledger_add_sources(&k->ledger, k->r->store, k->session, &sources);
	probe_all(k, &sources, last);
	find_said(k);
	match_lines(&matches, &k->delta.query, k->probes.v, k->probes.n,
		    may_be_origin, k);
	k->citer.result.limits |= limits_of_matches(k, &matches);
	/* The citer keeps the lines of only a few skills at hand. */
	SORT(matches, by_source);
	EACH (m, matches) {
		bool recorded = m->link != LINK_SIMILAR &&
				!k->authors.lines[m->line].doubtful;

		cite_line(&k->citer, m->line, k->session, k->read.v[m->source],
			  (struct citation){
				  .link = m->link,
				  .evidence = recorded ? EVIDENCE_RECORDED
						       : EVIDENCE_INFERRED,
				  .score = m->score });
	}
	cite_context(k);
	EACH (m, k->probes)
		free(m->hits);
	k->probes.n = k->read.n = 0;
	free(matches.v);
	free(k->said);
	call_writes_release(&k->literal);
	sources_release(&sources);
}

static void cite_sessions(struct review *k)
{
	VEC(const struct call_write *) lasts = { 0 };

	for (size_t i = 0; i < k->delta.lines.n; i++) {
		const struct call_write *c = k->authors.lines[i].call_write;
		size_t at = 0;

		while (c && at < lasts.n && lasts.v[at]->session != c->session)
			at++;
		if (c && at == lasts.n)
			PUSH(lasts, c);
		else if (c && c->id > lasts.v[at]->id)
			lasts.v[at] = c;
	}
	EACH (last, lasts)
		cite_session(k, *last);
	free(lasts.v);
}

static void cite_pipes(struct review *k, size_t line)
{
	const struct line_author *author = &k->authors.lines[line];
	struct citation grades = { .link = LINK_STRONG,
				   .evidence = author->pipe_is_sure
						       ? EVIDENCE_RECORDED
						       : EVIDENCE_INFERRED,
				   .score = 100 };

	if (!span_trim(span_of(k->delta.lines.v[line].text)).n)
		return;
	for (size_t i = author->first_pipe; i < author->end_pipe; i++) {
		const struct call_write *c = k->authors.pipes.v[i];

		EACH (place, c->from)
			if (!cite_is_self(&k->citer, place))
				cite_line(&k->citer, line, c->session,
					  &(struct source){ .place = *place,
							    .at = c->at },
					  grades);
	}
}

static void mark_recovered(struct review *k)
{
	const struct call_write *last = k->authors.last;
	struct attribution *a = &k->citer.result;

	a->writer.recovered = k->delta.version.change == CHANGE_FOUND &&
			      last->at.transcript && last->arrived < k->r->born;
	EACH (source, a->sources)
		source->reader.recovered = a->writer.recovered;
}

static void review_free(struct review *k)
{
	free(k->own);
	json_object_put(k->uses);
	free(k->read.v);
	free(k->probes.v);
	citer_release(&k->citer);
	ledger_release(&k->ledger);
	authorship_release(&k->authors);
	delta_release(&k->delta);
	free(k);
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

/* Finds the writer, and the origins among what it read. NULL on damage. */
static struct review *review_start(struct recorder *r, struct review_item item)
{
	struct review *k = xcalloc(1, sizeof(*k));
	const struct delta *d = &k->delta;

	k->r = r;
	k->search = item.search;
	k->citer = (struct citer){ .recorder = r, .delta = d };
	if (delta_load(&k->delta, r, item.seq) < 0) {
		review_free(k);
		return NULL;
	}
	if (d->version.operation) {
		own_writes_writer(r, &d->version, &k->citer.result.writer);
	} else {
		writer_find(&k->authors, r, &k->delta);
		ledger_find(&k->ledger, &k->authors, r, &k->delta);
		process_sessions_find(&k->ties, &k->authors, r, &k->delta);
	}
	k->citer.result.limits = authorship_limits(&k->authors, d);
	if (k->authors.last) {
		session_get(r->store, k->authors.last->session,
			    &k->citer.result.writer);
		k->citer.result.partial = d->partial;
		for (size_t i = 0; i < d->lines.n; i++)
			cite_pipes(k, i);
		cite_sessions(k);
		ledger_describe(&k->ledger, &k->citer.result);
		mark_recovered(k);
	}
	keep_origins(r->store, &d->version, !item.search, &k->citer.result);
	cite_drop_lines(&k->citer);
	k->uses = uses_take(r->uses);
	return k;
}

/* Later versions of the batch see the result through the lineage. */
static void review_finish(struct review *k, struct lineage *lineage,
			  review_fn *fn, void *context)
{
	const struct version *v = &k->delta.version;
	struct review_result result = { v->seq, v->skill, v->number,
					.uses = k->uses };

	cite_finish(&k->citer);
	result.attribution = attribution_encode(&k->citer.result);
	fn(context, &result);
	lineage_amend(lineage, v->skill, v->number, result.attribution);
	review_free(k);
}

void review_batch(struct recorder *r, const struct review_items *items,
		  review_fn *fn, void *context)
{
	struct lineage lineage = { .store = r->store };
	struct origin_search origin_search = { .recorder = r };
	VEC(struct review *) batch = { 0 };
	size_t bytes = 0, origin_query;

	for (size_t i = 0; i < items->n && bytes < BATCH_BYTES; i++) {
		struct review *k = review_start(r, items->v[i]);

		if (!k) {
			fn(context,
			   &(struct review_result){ .seq = items->v[i].seq });
			continue;
		}
		PUSH(batch, k);
		if (k->search)
			origin_search_add(&origin_search, &k->delta, &k->citer);
		bytes += delta_size(&k->delta);
	}
	origin_search_run(&origin_search);
	/* The oldest first, since a line's origins bear on its copies. */
	origin_query = origin_search.queries.n;
	for (size_t i = batch.n; i--;) {
		if (batch.v[i]->search)
			hidden_cite(&origin_search,
				    &origin_search.queries.v[--origin_query],
				    &batch.v[i]->authors, &lineage);
		review_finish(batch.v[i], &lineage, fn, context);
	}
	origin_search_release(&origin_search);
	lineage_release(&lineage);
	free(batch.v);
}
