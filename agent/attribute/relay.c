#include "agent/attribute/relay.h"

#include "agent/attribute/passages.h"
#include "agent/attribute/relay_authors.h"
#include "scanner/match/likeliest.h"

/* The most relays in a row, and the most searches of an author's reading. */
#define DEPTH_MAX 4
#define SEARCHES_MAX 128

/* An entry lists this many of the sources that only a relay's author saw. */
#define SEEN_MAX 200

/* The score that each step needs, by way of a session's own text. */
#define OWN_SCORE 40

struct following {
	struct citer *citer;
	const struct own_text *own;
	struct relay_evidence evidence;
	size_t depth, searches, listed;
	bool in_own;	   /* a session's own text is being followed */
	struct table seen; /* the authors and sources that have been listed */
};

/* The lines of the skill or of a relay. */
struct text {
	const struct query *query;
	const struct span *lines;
	/* Who wrote each line. One with no session is not being followed. */
	const struct author *by;
};

/* Ties a line of a text to a source. Everything in it is borrowed. */
struct lead {
	size_t line;
	enum link link;
	int score;
	int64_t session; /* that read the source */
	const struct source *source;
	struct input through; /* the relay, if its locator is not NULL */
	bool own;	      /* the relay is the session's own text */
	bool pasted;	      /* the source is a prompt, but a model wrote it */
	bool weak;	      /* it only names the relay of another lead */
};

struct leads {
	struct lead *v;
	size_t n, cap;
};

struct relay {
	struct input name;
	bool own;
	bool replaces; /* the reader has this in place of what was read */
	int64_t fingerprint;
	struct transcript_position at;
	struct authors authors;
	bool is_prompt;
	const struct text *reader; /* whose lines match it */
	struct leads lines;
};

static const struct input subagent = { SOURCE_AGENT, (char *)LOCATOR_AGENT };
static const struct input plan = { SOURCE_AGENT, (char *)LOCATOR_PLAN };
static const struct input summary = { SOURCE_AGENT, (char *)LOCATOR_SUMMARY };
static const struct input prompt = { SOURCE_USER, (char *)LOCATOR_USER };

static void resolve(struct following *f, const struct text *t, int64_t session,
		    struct leads *leads);

static struct input name_of(const struct place *p)
{
	return (struct input){ p->kind, p->locator };
}

static bool is_same_place(const struct source *a, const struct source *b)
{
	return a->place.kind == b->place.kind &&
	       str_eq(a->place.locator, b->place.locator);
}

static struct match_source probe(const struct following *f,
				 const struct query *q, int64_t fingerprint,
				 struct transcript_position at)
{
	struct buf bytes = { 0 };
	struct match_source m;

	fingerprint_get(f->evidence.r->store, fingerprint, &bytes);
	m = match_source_of(q, buf_span(&bytes));
	if (q == f->own->query)
		own_text_mask(f->own, &(struct source){ .at = at }, m.hits);
	buf_release(&bytes);
	return m;
}

/*
 * The search of what an author had read.
 */

struct read_texts {
	VEC(const struct source *) sources;
	VEC(const char *) locators;
	VEC(struct match_source) texts;
};

static void add_candidates(struct following *f, const struct query *q,
			   const struct author *a, struct read_texts *c)
{
	size_t place = 0;

	EACH (s, evidence_of_session(&f->evidence, a->session)->sources) {
		struct match_source m;

		if (!author_had_read(&f->evidence, a, s))
			continue;
		m = probe(f, q, s->fingerprint, s->at);
		place += !place ||
			 !is_same_place(s, c->sources.v[c->sources.n - 1]);
		m.kind = s->place.kind;
		m.place = place;
		m.excerpt = s->place.through.kind == SOURCE_TOOL;
		PUSH(c->sources, s);
		PUSH(c->locators, s->place.locator);
		PUSH(c->texts, m);
	}
}

/* Adds to the matches, which are in the order of the lines. */
static void add_guesses(const struct text *t, const struct read_texts *c,
			struct matches *matches)
{
	struct shortlist list = { t->query, t->lines, c->texts.v, c->locators.v,
				  c->texts.n };
	size_t next = 0, end = matches->n;

	for (size_t line = 0; line < t->query->lines.n; line++) {
		size_t first = next;
		struct match m;

		while (next < end && matches->v[next].line == line)
			next++;
		if (!t->by[line].session)
			continue;
		m = likeliest_named(&list, line);
		if (m.link == LINK_CONTEXT && first == next)
			m = likeliest_unnamed(&list, line);
		PUSH(*matches, m);
	}
}

/*
 * Adds the origins of the lines that `a` wrote. All the text is matched, since
 * the rest of it shows which sources were used.
 */
static void search(struct following *f, const struct text *t,
		   const struct author *a, bool may_guess, struct leads *out)
{
	struct read_texts c = { 0 };
	struct matches matches = { 0 };

	if (f->depth == DEPTH_MAX || f->searches == SEARCHES_MAX) {
		f->citer->result.limits |= LIMIT_RELAYS;
		return;
	}
	f->searches++;
	add_candidates(f, t->query, a, &c);
	match_lines(&matches, MATCH_SESSION, t->query, c.texts.v, c.texts.n,
		    NULL, NULL);
	if (may_guess)
		add_guesses(t, &c, &matches);
	EACH (m, matches)
		if (m->source < c.sources.n && t->by[m->line].session &&
		    m->link != LINK_CONTEXT)
			PUSH(*out,
			     (struct lead){ m->line, m->link, m->score,
					    a->session,
					    .source = c.sources.v[m->source] });
	f->depth++;
	resolve(f, t, a->session, out);
	f->depth--;
	EACH (m, c.texts)
		free(m->hits);
	free(c.texts.v);
	free(c.locators.v);
	free(c.sources.v);
	free(matches.v);
}

/*
 * One relay.
 */

/* A line that matches the relay, and a sentence of the relay that it has. */
struct taking {
	size_t lead, line;
	size_t author; /* an index, or SIZE_MAX */
};

struct takings {
	struct taking *v;
	size_t n, cap;
};

/* Gives each sentence to the first author whose own write has it. */
static void assign_writes(const struct following *f, const struct relay *relay,
			  const struct query *q, bool reworded,
			  struct takings *takings)
{
	struct matches held = { 0 };

	EACH (a, relay->authors) {
		struct match_source m;

		if (!a->fingerprint)
			continue;
		m = probe(f, q, a->fingerprint, a->at);
		match_lines(&held, reworded ? MATCH_SESSION : MATCH_CALL, q, &m,
			    1, NULL, NULL);
		EACH (taking, *takings)
			EACH (h, held)
				if (taking->author == SIZE_MAX &&
				    h->line == taking->line)
					taking->author =
						(size_t)(a - relay->authors.v);
		free(m.hits);
	}
	free(held.v);
}

/*
 * The line was compared with its own session's sources already. If it found an
 * origin, or is a copy of the relay, a second look would be a second chance.
 * Two loose steps within a session often follow a subject and no text, which is
 * worth the risk only for a page, or a file that the writer no longer had.
 */
static bool is_weak(const struct relay *relay, const struct lead *near,
		    const struct lead *far)
{
	enum source_kind kind = far->source->place.kind;

	if (!relay->own)
		return false;
	return near->weak || MIN(near->score, far->score) < OWN_SCORE ||
	       (near->link == LINK_STRONG && far->link != LINK_STRONG) ||
	       !(kind == SOURCE_WEB ||
		 (kind == SOURCE_FILE && relay->replaces));
}

/* The percentage of the line that the source has. */
static int share_of(const struct following *f, struct span line,
		    const struct source *s)
{
	struct match_source m;
	struct share share;
	struct query q;

	query_of_line(&q, &f->evidence.r->hasher, NULL, line);
	m = probe(f, &q, s->fingerprint, s->at);
	share = query_share(&q, q.lines.v[0], m.hits);
	free(m.hits);
	query_release(&q);
	return share.grams ? (int)(share.hits * 100 / share.grams) : 0;
}

/*
 * A model that repeats the user does not make its own words typed, so a prompt
 * lies behind a relay only if both steps are copies.
 */
static void add_lead(struct following *f, const struct relay *relay,
		     const struct lead *near, struct lead far,
		     struct leads *out)
{
	bool needs_copy =
		cite_is_self(f->citer, &far.source->place) ||
		(far.source->place.kind == SOURCE_USER && !far.pasted);

	if (far.weak)
		return;
	far.weak = is_weak(relay, near, &far);
	far.line = near->line;
	far.link = MAX(far.link, near->link);
	far.score = MIN(far.score, near->score);
	/* The line may join a copied sentence to one of the relay's own. */
	if (far.link == LINK_STRONG && far.score == 100)
		far.score =
			share_of(f, relay->reader->lines[far.line], far.source);
	far.through = relay->name;
	far.own = relay->own;
	if (!needs_copy || far.link == LINK_STRONG)
		PUSH(*out, far);
}

/* Searches each author's reading for the lines that it may have written. */
static void search_authors(struct following *f, const struct relay *relay,
			   struct text t, const struct takings *takings,
			   bool may_guess, struct leads *out)
{
	struct author *by = xcalloc(t.query->lines.n, sizeof(*by));

	t.by = by;
	EACH (a, relay->authors) {
		size_t index = a->fingerprint ? (size_t)(a - relay->authors.v)
					      : SIZE_MAX;
		struct leads found = { 0 };
		bool any = false;

		memset(by, 0, t.query->lines.n * sizeof(*by));
		EACH (taking, *takings)
			if (taking->author == index) {
				by[taking->line] = *a;
				any = true;
			}
		if (any)
			search(f, &t, a, may_guess, &found);
		EACH (taking, *takings)
			EACH (far, found)
				if (far->line == taking->line &&
				    taking->author == index)
					add_lead(f, relay,
						 &relay->lines.v[taking->lead],
						 *far, out);
		free(found.v);
	}
	free(by);
}

static bool has_line(const struct leads *leads, size_t line)
{
	EACH (lead, *leads)
		if (lead->line == line && !lead->weak)
			return true;
	return false;
}

/* Marks the lines that a write of the model's has. */
static void mark_pasted(struct relay *relay, const struct takings *takings)
{
	if (!relay->is_prompt)
		return;
	EACH (taking, *takings)
		relay->lines.v[taking->lead].pasted |=
			taking->author != SIZE_MAX;
}

/*
 * Adds what lies behind each line that matches the relay, or else the relay
 * itself. The relay's own sentence is nearer to the source than the line is, so
 * the line is looked up only if that is gone or leads nowhere.
 */
static void follow(struct following *f, struct relay *relay, struct leads *out)
{
	const struct text *t = relay->reader;
	struct leads behind = { 0 };
	struct takings takings = { 0 };
	struct buf fingerprint = { 0 };
	struct passages p;
	bool *is_read = xcalloc(relay->lines.n, sizeof(*is_read));

	fingerprint_get(f->evidence.r->store, relay->fingerprint, &fingerprint);
	if (passages_read(&p, f->evidence.r, relay->at,
			  buf_span(&fingerprint))) {
		for (size_t i = 0; i < relay->lines.n; i++) {
			struct line_numbers parts = { 0 };

			passages_find(&p, t->lines[relay->lines.v[i].line],
				      &parts);
			EACH (line, parts)
				PUSH(takings,
				     (struct taking){ i, *line, SIZE_MAX });
			is_read[i] = parts.n;
			free(parts.v);
		}
		assign_writes(f, relay, &p.query, false, &takings);
		mark_pasted(relay, &takings);
		search_authors(f, relay,
			       (struct text){ &p.query, .lines = p.lines.v },
			       &takings, !relay->own, &behind);
	}
	takings.n = 0;
	for (size_t i = 0; i < relay->lines.n; i++) {
		const struct lead *l = &relay->lines.v[i];
		bool is_typed = is_read[i] && relay->is_prompt && !l->pasted;

		if (!is_typed && !has_line(&behind, l->line))
			PUSH(takings, (struct taking){ i, l->line, SIZE_MAX });
	}
	if (takings.n) {
		assign_writes(f, relay, t->query, true, &takings);
		mark_pasted(relay, &takings);
		search_authors(f, relay, *t, &takings, false, &behind);
	}
	EACH (l, relay->lines)
		if (!relay->own && !has_line(&behind, l->line))
			PUSH(*out, *l);
	EACH (l, behind)
		PUSH(*out, *l);
	passages_release(&p);
	buf_release(&fingerprint);
	free(is_read);
	free(takings.v);
	free(behind.v);
}

/*
 * All the relays of one text.
 */

static struct input relay_name(const struct source *s)
{
	return s->place.kind == SOURCE_USER ? plan : name_of(&s->place);
}

static int by_source(const void *pa, const void *pb)
{
	const struct lead *a = pa, *b = pb;

	return a->source->id != b->source->id
		       ? COMPARE(a->source->id, b->source->id)
		       : COMPARE(a->line, b->line);
}

/* Replaces the leads to sources that are relays. */
static void follow_sources(struct following *f, const struct text *t,
			   int64_t session, struct leads *leads)
{
	struct leads out = { 0 };

	SORT(*leads, by_source);
	for (size_t i = 0; i < leads->n;) {
		const struct source *s = leads->v[i].source;
		struct relay relay = { .name = relay_name(s),
				       .reader = t,
				       .fingerprint = s->fingerprint,
				       .at = s->at,
				       .is_prompt =
					       s->place.kind == SOURCE_USER };

		authors_of_source(&f->evidence, session, s, &relay.authors);
		for (; i < leads->n && leads->v[i].source == s; i++)
			PUSH(*(relay.authors.n ? &relay.lines : &out),
			     leads->v[i]);
		if (relay.lines.n)
			follow(f, &relay, &out);
		free(relay.authors.v);
		free(relay.lines.v);
	}
	free(leads->v);
	*leads = out;
}

struct own_search {
	const struct text *text;
	const struct own_relay *own;
	size_t depth;
};

/* A subagent's answer that only repeats its task has added nothing. */
static bool had_own_relay(void *context, size_t line, size_t source)
{
	const struct own_search *s = context;
	const struct author *a = &s->text->by[line];
	const struct own_relay *t = &s->own[source];

	return a->session && position_precedes(t->at, a->at) &&
	       (a->readers == READERS_OTHERS) != (a->agent == t->agent) &&
	       (!s->depth || t->kind != RELAY_TASK);
}

static struct input own_name(const struct session_evidence *e,
			     const struct own_relay *t)
{
	EACH (s, e->sources)
		if (s->id == t->source)
			return name_of(&s->place);
	return t->kind == RELAY_TASK	  ? subagent
	       : t->kind == RELAY_SUMMARY ? summary
					  : plan;
}

/*
 * Adds the leads through the session's own plans, notes and summaries. Each is
 * compared with the text, so none is followed through another.
 */
static void follow_own_relays(struct following *f, const struct text *t,
			      int64_t session, struct leads *leads)
{
	const struct session_evidence *e =
		evidence_of_session(&f->evidence, session);
	struct own_search context = { t, e->own.v, f->depth };

	if (f->in_own)
		return;
	f->in_own = true;
	for (; context.own < e->own.v + e->own.n; context.own++) {
		const struct own_relay *own = context.own;
		struct relay relay = { .name = own_name(e, own),
				       .reader = t,
				       .own = true,
				       .replaces = own->kind == RELAY_TASK ||
						   own->kind == RELAY_SUMMARY,
				       .fingerprint = own->fingerprint,
				       .at = own->at };
		struct matches matches = { 0 };
		struct match_source m;
		bool wanted = false;

		for (size_t i = 0; i < t->query->lines.n && !wanted; i++)
			wanted = had_own_relay(&context, i, 0);
		if (!wanted)
			continue;
		m = probe(f, t->query, own->fingerprint, own->at);
		m.kind = SOURCE_AGENT;
		match_lines(&matches, MATCH_SESSION, t->query, &m, 1,
			    had_own_relay, &context);
		EACH (match, matches) {
			struct lead l = {
				match->line, match->link, match->score,
				.weak = has_line(leads, match->line)
			};

			if (!f->depth || !l.weak)
				PUSH(relay.lines, l);
		}
		if (relay.lines.n) {
			authors_of_own_relay(&f->evidence, session, own,
					     &relay.authors);
			follow(f, &relay, leads);
		}
		free(relay.authors.v);
		free(relay.lines.v);
		free(matches.v);
		free(m.hits);
	}
	f->in_own = false;
}

/* Turns the matches of a text in a session's sources into its origins. */
static void resolve(struct following *f, const struct text *t, int64_t session,
		    struct leads *leads)
{
	follow_sources(f, t, session, leads);
	follow_own_relays(f, t, session, leads);
}

/*
 * Citing.
 */

/* A view of the source, which borrows its strings. */
static struct source source_through(const struct source *s, struct input relay)
{
	struct source view = *s;
	struct input name = name_of(&s->place);

	if (relay.locator && !input_eq(&name, &relay)) {
		view.place.through = relay;
		view.place.claimed = false;
	}
	return view;
}

static int by_place(const void *pa, const void *pb)
{
	const struct lead *a = pa, *b = pb;
	const struct place *p = &a->source->place, *q = &b->source->place;

	if (p->kind != q->kind)
		return COMPARE(p->kind, q->kind);
	if (!str_eq(p->locator, q->locator))
		return strcmp(p->locator, q->locator);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->weak != b->weak)
		return COMPARE(a->weak, b->weak);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	return a->score != b->score ? COMPARE(b->score, a->score)
				    : COMPARE(a->source->id, b->source->id);
}

/*
 * Merges the leads of one line to one place, of which the first is the best.
 * What the writer read itself came through no other agent.
 */
static struct lead merge(struct following *f, const struct author *writer,
			 const struct lead *leads, size_t n)
{
	struct author self = *writer, helpers = *writer;
	struct lead best = leads[0];
	bool first_hand = false;

	self.readers = READERS_AGENT;
	for (size_t i = 0; i < n; i++) {
		first_hand |=
			!leads[i].through.locator &&
			author_had_read(&f->evidence, &self, leads[i].source);
		if (leads[i].through.locator &&
		    (!best.through.locator || (best.own && !leads[i].own))) {
			best.through = leads[i].through;
			best.own = leads[i].own;
		}
	}
	helpers.agent = 0;
	helpers.readers = READERS_OTHERS;
	if (first_hand && !best.own) {
		best.through.locator = NULL;
	} else if (!first_hand && !best.through.locator &&
		   author_had_read(&f->evidence, &helpers, best.source)) {
		best.through = subagent;
		best.own = true;
	}
	return best;
}

static void cite_lead(struct following *f, const struct lead *l, bool doubtful)
{
	struct citation grades = { .link = l->link,
				   .evidence =
					   l->link == LINK_SIMILAR || doubtful
						   ? EVIDENCE_INFERRED
						   : EVIDENCE_RECORDED,
				   .score = l->score };
	struct source s = *l->source;
	struct input tool;

	if (l->pasted)
		s.place = (struct place){ plan.kind, plan.locator,
					  .through = prompt };
	tool = s.place.through;
	if (!l->through.locator || (l->own && tool.locator)) {
		cite_line(f->citer, l->line, l->session, &s, grades);
		return;
	}
	s = source_through(&s, l->through);
	cite_line(f->citer, l->line, l->session, &s, grades);
	/* An origin has one go-between, so the tool becomes an origin too. */
	if (tool.kind == SOURCE_TOOL &&
	    (l->source->place.claimed || s.place.kind == SOURCE_WEB)) {
		s.place = (struct place){ tool.kind, tool.locator,
					  .through = l->through };
		cite_line(f->citer, l->line, l->session, &s, grades);
	}
}

/*
 * Lists what the authors of a source had read in other sessions. Any prompt may
 * share a key with some text, so a prompt counts only if it is known as pasted.
 */
static void list_seen(struct following *f, int64_t session,
		      const struct source *s, struct input relay)
{
	struct authors authors = { 0 };

	if (!table_add(&f->seen, KEY(s->id)))
		return;
	authors_of_source(&f->evidence, session, s, &authors);
	for (size_t i = authors.n; i--;) {
		const struct author *a = &authors.v[i];

		if (a->session == session)
			continue;
		if (f->depth == DEPTH_MAX) {
			f->citer->result.limits |= LIMIT_RELAYS;
			break;
		}
		/* Pages come first, in case there is no room for the rest. */
		for (int pages = 1; pages >= 0; pages--)
			EACH (read,
			      evidence_of_session(&f->evidence, a->session)
				      ->sources) {
				struct source view =
					source_through(read, relay);
				int64_t key = -read->id;

				if ((read->place.kind == SOURCE_WEB) != pages ||
				    read->place.kind == SOURCE_USER ||
				    !author_had_read(&f->evidence, a, read) ||
				    !table_add(&f->seen, KEY(key)) ||
				    cite_is_self(f->citer, &read->place))
					continue;
				if (f->listed++ < SEEN_MAX)
					cite_seen(f->citer, a->session, &view);
				else
					f->citer->result.unlisted++;
				f->depth++;
				if (read->place.kind == SOURCE_AGENT ||
				    s->place.kind != SOURCE_FILE)
					list_seen(f, a->session, read, relay);
				f->depth--;
			}
	}
	free(authors.v);
}

void relay_cite(struct citer *citer, const struct authorship *authors,
		const struct session_reading *reading)
{
	const struct delta *d = citer->delta;
	struct following f = { citer, reading->own,
			       .evidence = { .r = citer->recorder,
					     .version = &d->version } };
	struct span *lines = xcalloc(d->lines.n, sizeof(*lines));
	struct author *by = xcalloc(d->lines.n, sizeof(*by));
	struct text text = { &d->query, lines, by };
	struct leads leads = { 0 };

	for (size_t i = 0; i < d->lines.n; i++) {
		const struct call_write *c = authorship_call(authors, i);

		lines[i] = span_of(d->lines.v[i].text);
		if (i && c == authorship_call(authors, i - 1))
			by[i] = by[i - 1];
		else if (c && c->session == reading->session)
			by[i] = author_of_call(&f.evidence, c);
	}
	EACH (m, *reading->matches)
		PUSH(leads,
		     (struct lead){ m->line, m->link, m->score,
				    reading->session,
				    .source = reading->sources[m->source] });
	resolve(&f, &text, reading->session, &leads);

	/* The citer keeps only a few skills' lines indexed at a time. */
	SORT(leads, by_place);
	for (size_t i = 0, end = 0; i < leads.n; i = end) {
		const struct lead *l = &leads.v[i];
		struct lead best;

		while (end < leads.n && leads.v[end].line == l->line &&
		       is_same_place(leads.v[end].source, l->source))
			end++;
		if (l->weak || (l->through.locator &&
				cite_is_self(citer, &l->source->place)))
			continue;
		best = merge(&f, &by[l->line], l, end - i);
		cite_lead(&f, &best, authors->lines[l->line].doubtful);
	}
	EACH (l, leads)
		if (l->pasted)
			list_seen(&f, l->session, l->source, plan);
	for (size_t i = 0; i < reading->n; i++) {
		const struct source *s = reading->sources[i];

		if (s->place.kind != SOURCE_USER)
			list_seen(&f, reading->session, s, relay_name(s));
	}
	table_release(&f.seen, NULL);
	relay_evidence_release(&f.evidence);
	free(leads.v);
	free(lines);
	free(by);
}
