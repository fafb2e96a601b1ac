#include "agent/attribute/session_origins.h"

#include "agent/attribute/named_pages.h"
#include "agent/attribute/relay.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

enum seen_list { SEEN_READ, SEEN_FOUND_PAGE, SEEN_FOUND_FILE, SEEN_LISTS };

/* An entry lists this many of the sources that a session only saw. */
static const size_t seen_max[SEEN_LISTS] = { 100, 300, 50 };

/* The state of session_origins_cite(). */
struct citing {
	struct recorder *r;
	const struct delta *delta;
	const struct authorship *authors;
	struct ledger *ledger;
	struct citer *citer;
	int64_t session;
	struct own_text own;
	VEC(const struct source *) read; /* its sources from before the write */
	VEC(struct match_source) texts;	 /* one for each of `read` */
	struct call_writes literal;
	/* For each line, the first of `literal` that has it in its text. */
	const struct call_write **first_literal;
};

/*
 * Was the source read before the call? A transcript is in order, whatever its
 * clock did. A feed need not be.
 */
static bool read_before(const struct source *s, const struct call_write *c)
{
	if (s->at.transcript != c->at.transcript)
		return s->at.time <= c->at.time;
	if (s->id <= c->last_source)
		return s->at.transcript || s->at.time <= c->at.time;
	/* A backfilled source is stored after what came later. */
	return s->at.offset < c->at.offset && s->at.time <= c->at.time;
}

/*
 * Finds the first call that had each line in its own text. The model may have
 * put the line in some other file, and then have read its own words there.
 */
static void find_literal_calls(struct citing *ct)
{
	const struct query *query = &ct->delta->query;
	struct buf fingerprint = { 0 };
	struct matches matches = { 0 };

	ct->first_literal =
		xcalloc(query->lines.n, sizeof(const struct call_write *));
	call_writes_literal(ct->r->store, ct->session, &ct->literal);
	EACH (c, ct->literal) {
		struct match_source text;

		if (c > ct->literal.v && c->fingerprint == c[-1].fingerprint)
			continue;
		fingerprint_get(ct->r->store, c->fingerprint, &fingerprint);
		text = match_source_of(query, buf_span(&fingerprint));
		match_lines(&matches, MATCH_CALL, query, &text, 1, NULL, NULL);
		EACH (m, matches)
			if (!ct->first_literal[m->line])
				ct->first_literal[m->line] = c;
		free(text.hits);
	}
	free(matches.v);
	buf_release(&fingerprint);
}

static bool may_be_origin(void *context, size_t line, size_t source)
{
	const struct citing *ct = context;
	const struct call_write *c = authorship_call(ct->authors, line);
	const struct source *s = ct->read.v[source];
	/*
	 * A tool or a file may only repeat what the model wrote. A skill is a
	 * source even then, since its lines have origins of their own.
	 */
	bool may_echo = s->place.kind == SOURCE_TOOL ||
			(s->place.kind == SOURCE_FILE && !s->place.skill_file);

	return c && c->session == ct->session && read_before(s, c) &&
	       (!ct->first_literal[line] || !may_echo ||
		read_before(s, ct->first_literal[line]));
}

/* Fills in ct->read and ct->texts with what was read before the call `last`. */
static void add_sources(struct citing *ct, const struct sources *sources,
			const struct call_write *last)
{
	const struct query *query = &ct->delta->query;
	struct buf fingerprint = { 0 };
	size_t place = 0;
	bool self = false;
	struct gram_table table;

	gram_table_init(&table, &query->words, query->grams);
	EACH (s, *sources) {
		struct match_source m;

		if (s == sources->v || s->place.kind != s[-1].place.kind ||
		    !str_eq(s->place.locator, s[-1].place.locator)) {
			place++;
			self = cite_is_self(ct->citer, &s->place);
		}
		if (self || !read_before(s, last))
			continue;
		ledger_get_fingerprint(ct->ledger, ct->r->store, s,
				       &fingerprint);
		m = (struct match_source){
			.hits = gram_table_find(&table, buf_span(&fingerprint)),
			.size = fingerprint_count(buf_span(&fingerprint)),
			.kind = s->place.kind,
			.place = place,
			.excerpt = s->place.through.kind == SOURCE_TOOL,
		};
		own_text_mask(&ct->own, s, m.hits);
		PUSH(ct->read, s);
		PUSH(ct->texts, m);
	}
	gram_table_release(&table);
	buf_release(&fingerprint);
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE((*(const struct source *const *)b)->id,
		       (*(const struct source *const *)a)->id);
}

/* Which list a place counts against, so that a grep crowds out no page. */
static enum seen_list seen_list_of(const struct source *s)
{
	if (s->place.through.kind != SOURCE_TOOL)
		return SEEN_READ;
	return s->place.kind == SOURCE_WEB ? SEEN_FOUND_PAGE : SEEN_FOUND_FILE;
}

/* Lists the places that were seen, each by its last and most direct reading. */
static void list_seen(struct citing *ct)
{
	size_t n = 0, listed[SEEN_LISTS] = { 0 };

	for (size_t i = 0; i < ct->read.n; i++) {
		const struct source *s = ct->read.v[i];

		if (!i || ct->texts.v[i].place != ct->texts.v[i - 1].place)
			ct->read.v[n++] = s;
		else if (seen_list_of(s) <= seen_list_of(ct->read.v[n - 1]))
			ct->read.v[n - 1] = s;
	}
	ct->read.n = n;
	SORT(ct->read, latest_first);
	EACH (s, ct->read) {
		enum seen_list list = seen_list_of(*s);

		if (listed[list]++ < seen_max[list])
			cite_seen(ct->citer, ct->session, *s);
		else
			ct->citer->result.unlisted++;
	}
}

void session_origins_cite(struct citer *citer, const struct authorship *authors,
			  struct ledger *ledger, const struct call_write *last)
{
	struct citing citing = { .r = citer->recorder,
				 .delta = citer->delta,
				 .authors = authors,
				 .ledger = ledger,
				 .citer = citer,
				 .session = last->session },
		      *ct = &citing;
	struct attribution *a = &citer->result;
	struct sources sources = { 0 };
	struct matches matches = { 0 };

	sources_get(ct->r->store, ct->session, &sources);
	ledger_add_sources(ct->ledger, ct->r->store, ct->session, &sources);
	own_text_find(&ct->own, citer, authors, ct->session, &sources);
	add_sources(ct, &sources, last);
	find_literal_calls(ct);
	match_lines(&matches, MATCH_SESSION, &ct->delta->query, ct->texts.v,
		    ct->texts.n, may_be_origin, ct);
	named_pages_match(&matches, citer, ct->read.v, ct->texts.v, ct->texts.n,
			  may_be_origin, ct);
	if (matches.truncated)
		a->limits |= LIMIT_ORIGINS;
	/* A result's text may be from a source that had no room in the list. */
	EACH (s, ct->read)
		if (cite_is_unlisted(ct->citer, &(*s)->place))
			EACH (m, matches)
				if (ct->read.v[m->source]->fingerprint ==
				    (*s)->fingerprint)
					a->limits |= LIMIT_CALL_SOURCES;
	relay_cite(citer, authors,
		   &(struct session_reading){ ct->session, ct->read.v,
					      ct->read.n, &matches, &ct->own });

	list_seen(ct);

	EACH (m, ct->texts)
		free(m->hits);
	free(ct->texts.v);
	free(ct->read.v);
	own_text_release(&ct->own);
	free(matches.v);
	free(ct->first_literal);
	call_writes_release(&ct->literal);
	sources_release(&sources);
}
