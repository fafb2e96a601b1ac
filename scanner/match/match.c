#include "scanner/match/match.h"

#include <math.h>

#include "scanner/match/score.h"
#include "scanner/text/fingerprint.h"

/* clang-format off */
const struct match_rule match_rules[MATCH_PURPOSES] = {
/*
 * The columns are those of struct match_rule: method, weakest, share, words,
 * wrapped, rare, rare_copy, identical_words, code_lines, min_bytes.
 */
/* The writer is known to have read the source, so any similarity counts. */
[MATCH_SESSION]  = { BY_SCORE,  LINK_SIMILAR,   0, 0,  0, 0,  0, 0, 0,  0 },
/* Quoting and escapes in a command cost a line some of its phrases. */
[MATCH_CALL]     = { BY_SHARE,  LINK_STRONG,   80, 0,  0, 0,  0, 0, 0,  0 },
/* Nobody is known to have read the source, so the phrases must be rare. */
[MATCH_HIDDEN]   = { BY_SCORE,  LINK_SIMILAR,   0, 0,  0, 3,  3, 0, 0,  0 },
/* An installed pack was written elsewhere, and resembles much by chance. */
[MATCH_BULK]     = { BY_SCORE,  LINK_STRONG,    0, 0,  0, 3,  3, 0, 0,  0 },
/* What a user searches for may well have spread to many skills. */
[MATCH_SEARCH]   = { BY_SCORE,  LINK_SIMILAR,   0, 0,  0, 8, 32, 0, 0,  0 },
/* A match blocks a skill, so it needs a sentence; and most code looks alike. */
[MATCH_REVOKED]  = { BY_SCORE,  LINK_STRONG,    0, 8, 16, 0,  0, 6, 3,  0 },
/* A rebuilt skill passes MATCH_REVOKED too, but one URL can do the harm. */
[MATCH_LEFTOVER] = { BY_ANCHOR, LINK_ANCHOR,    0, 0,  0, 0,  0, 0, 0,  0 },
/* A model seldom writes the same words twice, so any similarity counts. */
[MATCH_REPLAY]   = { BY_SCORE,  LINK_SIMILAR,   0, 0,  0, 0,  0, 0, 0,  0 },
/* A match erases evidence, so it needs all of a line longer than a heading. */
[MATCH_FORGET]   = { BY_SHARE,  LINK_STRONG,  100, 0,  0, 0,  0, 0, 0, 16 },
};
/* clang-format on */

/* The kinds of source that count as used, however little they share. */
static const unsigned used_kinds[MATCH_PURPOSES] = {
	/* A model may know a page's subject, but not what a tool will say. */
	[MATCH_SESSION] = 1 << SOURCE_TOOL | 1 << SOURCE_AGENT,
	[MATCH_BULK] = ~0U,
	[MATCH_REVOKED] = ~0U,
	[MATCH_REPLAY] = ~0U,
};

/*
 * Another source was used if the query has borrowed more from it than
 * CHANCE_BITS and SUBJECT_BITS together. Both are for a query, a source and a
 * shared subject of the usual sizes, and vary as powers of those.
 */
#define USUAL_QUERY 200
#define SMALLEST_QUERY 100 /* a shorter one counts as so many words */
#define USUAL_SOURCE 1000
#define USUAL_SUBJECT 60
#define CHANCE_BITS 20.0
#define CHANCE_QUERY_POWER 0.15
#define SUBJECT_BITS 17.0
#define SUBJECT_POWER 0.38
#define SUBJECT_QUERY_POWER 1.1
#define SUBJECT_SOURCE_POWER 0.15

/*
 * The other pages of a site overlap a query that was made from one of them. So
 * a source with more than LEADER_FREE times chance raises the bar for the rest.
 */
#define LEADER_FREE 13.0
#define LEADER_POWER 1.3

/*
 * The bits that one line needs to show by itself that a source was used. They
 * grow with each doubling of the query past PROOF_QUERY words, and with the
 * subject that the other lines share with the source.
 */
#define PROOF_BITS 6.1
#define PROOF_QUERY 40.0
#define PROOF_GROWTH 4.9
#define PROOF_SUBJECT 0.61

/* In vying for a line, a source gains this for each doubling of its use. */
#define STANDING_BITS 1.4

struct line_scores {
	struct line_score *v;
	size_t n, cap;
};

/* A source that has something of the query. */
struct contender {
	size_t source;
	bool user;
	struct range lines; /* its part of the matcher's `lines` */
	struct overlap overlap;
	double density; /* the pairs that it shares, for its size */
};

struct matcher {
	const struct match_rule *rule;
	unsigned used_kinds;
	const struct query *q;
	const struct match_source *sources;
	size_t n;
	match_filter *allowed;
	void *context;

	struct query_survey survey;
	VEC(struct contender) contenders;
	VEC(size_t) lines; /* that may be each contender's and have a hit */
	struct line_scores linked; /* the lines of the sources that were used */
};

static struct pairing pairing_of(const struct matcher *m, size_t source)
{
	const struct match_source *s = &m->sources[source];

	return (struct pairing){ &m->survey, m->q, s,
				 &m->survey.frequency[s->kind], NULL };
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

/* Adds to m->lines, and returns the part that it added. */
static struct range add_lines(struct matcher *m, size_t source)
{
	size_t first = m->lines.n, kept = first, last = SIZE_MAX;

	EACH_HIT (i, m->q, m->sources[source].hits)
		if (m->q->words.v[i].line != last) {
			last = m->q->words.v[i].line;
			PUSH(m->lines, last);
		}
	/* The words of the anchors go through the lines a second time. */
	if (m->lines.n > first && m->q->anchors.n)
		qsort(m->lines.v + first, m->lines.n - first, sizeof(size_t),
		      ascending);
	last = SIZE_MAX;
	for (size_t i = first; i < m->lines.n; i++) {
		size_t line = m->lines.v[i];

		if (line != last && query_words(m->q, line) &&
		    (!m->allowed || m->allowed(m->context, line, source)))
			m->lines.v[kept++] = line;
		last = line;
	}
	m->lines.n = kept;
	return (struct range){ first, kept };
}

static int by_density(const void *pa, const void *pb)
{
	const struct contender *a = pa, *b = pb;

	if (a->user != b->user)
		return COMPARE(b->user, a->user);
	if (a->density != b->density)
		return COMPARE(b->density, a->density);
	return COMPARE(a->source, b->source);
}

static double relative_size(const struct match_source *source)
{
	return (double)(source->size + SIZE_FLOOR) / USUAL_SOURCE;
}

static void find_contenders(struct matcher *m)
{
	for (size_t s = 0; s < m->n; s++) {
		struct pairing p = pairing_of(m, s);
		struct contender c = { s, p.source->kind == SOURCE_USER,
				       .lines = add_lines(m, s) };

		if (c.lines.first == c.lines.end)
			continue;
		c.overlap = weigh_overlap(&p, m->lines.v + c.lines.first,
					  c.lines.end - c.lines.first);
		c.density = c.overlap.pairs / relative_size(p.source);
		PUSH(m->contenders, c);
	}
	SORT(m->contenders, by_density);
}

/* Single words may be from all over a source: a link takes more. */
static bool may_link(const struct query *q, size_t line, const uint8_t *hits)
{
	struct range words = q->lines.v[line];
	struct range anchors = q->line_anchors.v[line];

	for (size_t i = words.first; i < words.end; i++)
		if (hits[i] >> GRAM_PAIR)
			return true;
	/* A copied run may start in this line and end in the next. */
	for (size_t i = words.end; i < MIN(words.end + 2, q->words.n); i++)
		if (hits[i] >> GRAM_RUN & 1)
			return true;
	return anchors.first < anchors.end;
}

/* Replaces `out` with scores for the contender's lines. */
static void score_lines(const struct matcher *m, const struct contender *c,
			struct line_scores *out)
{
	struct pairing p = pairing_of(m, c->source);
	const struct query *q = m->q;

	out->n = 0;
	for (size_t i = c->lines.first; i < c->lines.end; i++) {
		if (!may_link(q, m->lines.v[i], p.source->hits))
			continue;
		PUSH(*out, (struct line_score){ .line = m->lines.v[i],
						.source = c->source });
		line_score_make(&out->v[out->n - 1], &p);
	}
	/* A reworded passage spans lines, and so may one wrapped sentence. */
	for (size_t i = 1; i < out->n; i++) {
		struct line_score *a = &out->v[i - 1], *b = &out->v[i];
		size_t first = q->lines.v[b->line].first;

		if (q->lines.v[a->line].end != first ||
		    q->words.v[first].flags & WORD_FIRST)
			continue;
		line_score_add_neighbour(a, b);
		line_score_add_neighbour(b, a);
	}
}

static double relative_query(const struct matcher *m)
{
	return (double)MAX(m->survey.words, SMALLEST_QUERY) / USUAL_QUERY;
}

static double chance_bits(const struct matcher *m)
{
	return CHANCE_BITS * pow(relative_query(m), CHANCE_QUERY_POWER);
}

/* What two authors seem to borrow who have so much vocabulary in common. */
static double subject_bits(const struct matcher *m, const struct contender *c)
{
	return SUBJECT_BITS *
	       pow(c->overlap.subject / USUAL_SUBJECT, SUBJECT_POWER) *
	       pow(relative_size(&m->sources[c->source]),
		   SUBJECT_SOURCE_POWER) /
	       pow(relative_query(m), SUBJECT_QUERY_POWER);
}

/* The contender's subject, without the lines that a better source explains. */
static double subject_left(const struct matcher *m, const struct contender *c,
			   const struct assigned *assigned)
{
	struct pairing p = pairing_of(m, c->source);
	double subject = c->overlap.on_topic;

	for (size_t i = c->lines.first; i < c->lines.end; i++)
		if (assigned->lines[m->lines.v[i]].link != LINK_CONTEXT)
			subject -= weigh_subject(&p, m->lines.v[i]);
	return subject;
}

/* Does the line show by itself that it is from the source? */
static bool is_proven(const struct pairing *p, const struct contender *c,
		      struct line_score ls, double subject,
		      const struct assigned *assigned)
{
	double needed;

	if (ls.link == LINK_CONTEXT && ls.proof < PROOF_BITS)
		return false;
	line_score_reduce(&ls, p, assigned);
	needed = PROOF_BITS + PROOF_GROWTH * log2(1 + (double)p->survey->words /
							      PROOF_QUERY);
	/* Pages on one subject share scraps of code, whatever else is used. */
	if (!p->survey->prose[ls.line])
		subject = c->overlap.on_topic;
	/* The rest of a long line counts against it, as the other lines do. */
	subject -= MIN(weigh_subject(p, ls.line), ls.proof);
	return ls.sentence || ls.anchoring == ANCHORING_DECISIVE ||
	       ls.proof >= needed + PROOF_SUBJECT * MAX(0, subject);
}

static bool counts_as_used(const struct matcher *m,
			   const struct match_source *source)
{
	enum source_kind kind = source->excerpt ? SOURCE_TOOL : source->kind;

	return m->used_kinds >> kind & 1;
}

/* Puts in m->linked the linked lines of each source that was used. */
static void find_linked(struct matcher *m)
{
	struct line_scores scores = { 0 };
	struct assigned assigned;
	double chance = chance_bits(m), leader = 1;

	assigned_init(&assigned, m->q);
	EACH (c, m->contenders) {
		struct pairing p = pairing_of(m, c->source);
		bool stands_out = c->overlap.borrowed >=
				  (chance + subject_bits(m, c)) *
					  pow(leader, LEADER_POWER);
		bool used = stands_out || counts_as_used(m, p.source);
		double standing =
			STANDING_BITS * log2(1 + c->overlap.borrowed / chance);
		double subject = subject_left(m, c, &assigned);
		size_t first = m->linked.n;

		score_lines(m, c, &scores);
		EACH (ls, scores)
			if ((!used || ls->link == LINK_CONTEXT) &&
			    is_proven(&p, c, *ls, subject, &assigned)) {
				line_score_accept(ls);
				used = true;
			}
		EACH (ls, scores)
			if (used && ls->link != LINK_CONTEXT) {
				ls->rank = ls->bits + ls->nearby + standing;
				PUSH(m->linked, *ls);
			}
		for (size_t i = first; i < m->linked.n; i++)
			line_score_assign(&m->linked.v[i], &p, &assigned);
		if (stands_out && !c->user)
			leader = MAX(leader, c->overlap.borrowed / chance /
						     LEADER_FREE);
	}
	assigned_release(&assigned);
	free(scores.v);
}

static int by_line_and_strength(const void *pa, const void *pb)
{
	const struct line_score *a = pa, *b = pb;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->sentence != b->sentence)
		return COMPARE(b->sentence, a->sentence);
	if (a->sentence && a->score != b->score)
		return COMPARE(b->score, a->score);
	if (a->rank != b->rank)
		return COMPARE(b->rank, a->rank);
	return COMPARE(a->source, b->source);
}

/* Does the line have a match with another reading of the same place? */
static bool has_place(const struct matcher *m, const struct matches *out,
		      size_t first, const struct line_score *ls)
{
	for (size_t i = first; i < out->n; i++)
		if (m->sources[out->v[i].source].place ==
		    m->sources[ls->source].place)
			return true;
	return false;
}

static void assign_lines(struct matcher *m, struct matches *out)
{
	struct assigned assigned;
	size_t first = 0;

	assigned_init(&assigned, m->q);
	SORT(m->linked, by_line_and_strength);
	EACH (ls, m->linked) {
		struct pairing p = pairing_of(m, ls->source);

		if (ls == m->linked.v || ls->line != ls[-1].line)
			first = out->n;
		if (has_place(m, out, first, ls))
			continue;
		line_score_reduce(ls, &p, &assigned);
		if (ls->link == LINK_CONTEXT)
			continue;
		if (out->n - first == MATCHES_MAX) {
			out->truncated = true;
			continue;
		}
		line_score_assign(ls, &p, &assigned);
		PUSH(*out, (struct match){ ls->line, ls->source, ls->link,
					   .score = ls->score });
	}
	assigned_release(&assigned);
}

/*
 * Texts on one subject all share a term here and a line of code there, so the
 * first step asks which sources were used at all. The more of its vocabulary a
 * source shares with the query, the more wording it must share too. One line
 * that leaves no doubt will also do.
 *
 * The second step gives each line to the best of its sources. The line's
 * phrases are then assigned to that source, and another source matches only if
 * it has them too, or has enough of what is left.
 */
static void match_by_score(struct matcher *m, struct matches *out)
{
	survey_init(&m->survey, m->q, m->sources, m->n);
	find_contenders(m);
	find_linked(m);
	assign_lines(m, out);
	survey_release(&m->survey);
	free(m->contenders.v);
	free(m->lines.v);
	free(m->linked.v);
}

/* For BY_SHARE and BY_ANCHOR, which judge one line and one source at a time. */
static void match_pair(const struct matcher *m, size_t line, size_t source,
		       struct matches *out)
{
	const uint8_t *hits = m->sources[source].hits;
	struct share s = query_share(m->q, m->q->lines.v[line], hits);
	size_t percent = s.grams ? s.hits * 100 / s.grams : 0;
	struct range anchors = m->q->line_anchors.v[line];
	bool linked = false;

	/* Words without a phrase count only for a rule that asks for all. */
	if (m->rule->method == BY_SHARE)
		linked = percent >= m->rule->share &&
			 (s.phrases || m->rule->share == 100);
	else
		for (size_t a = anchors.first; !linked && a < anchors.end; a++)
			linked = !m->q->weak.v[a] &&
				 query_has_anchor(m->q, a, hits);
	if (linked && (!m->allowed || m->allowed(m->context, line, source)))
		PUSH(*out, (struct match){ line, source, m->rule->weakest,
					   .score = (int)percent });
}

static bool is_copy_of(const struct query *q, const struct match *m,
		       size_t words)
{
	/* The score has been rounded down. */
	return m->link == LINK_STRONG &&
	       query_words(q, m->line) * (size_t)(m->score + 1) >= words * 100;
}

/* Keeps the matches that are long and strong enough for the rule. */
static void apply_rule(const struct match_rule *rule, const struct query *q,
		       struct matches *out)
{
	struct match *v = out->v;
	size_t kept = 0, end = 0, words = 0;

	for (size_t i = 0; i < out->n; i++) {
		/* At the start of a run of copied lines, count its words. */
		if (i >= end)
			for (end = i, words = 0;
			     end < out->n && v[end].link == LINK_STRONG &&
			     v[end].line == v[i].line + end - i;
			     end++)
				words += query_words(q, v[end].line) *
					 (size_t)v[end].score / 100;
		v[i].sentence = is_copy_of(q, &v[i], SENTENCE_WORDS);
		if (v[i].link <= rule->weakest &&
		    (!rule->words || is_copy_of(q, &v[i], rule->words) ||
		     (rule->wrapped && words >= rule->wrapped)))
			v[kept++] = v[i];
	}
	out->n = kept;
}

void match_lines(struct matches *out, enum match_purpose purpose,
		 const struct query *q, const struct match_source *sources,
		 size_t n, match_filter *allowed, void *context)
{
	struct matcher m = { &match_rules[purpose],
			     used_kinds[purpose],
			     q,
			     sources,
			     n,
			     allowed,
			     .context = context };

	out->n = 0;
	out->truncated = false;
	if (!q->words.n)
		return;
	if (m.rule->method == BY_SCORE)
		match_by_score(&m, out);
	else
		for (size_t line = 0; line < q->lines.n; line++)
			for (size_t source = 0; source < n; source++)
				match_pair(&m, line, source, out);
	apply_rule(m.rule, q, out);
}

struct match_source match_source_of(const struct query *q,
				    struct span fingerprint)
{
	return (struct match_source){ .hits = query_probe(q, fingerprint),
				      .size = fingerprint_count(fingerprint),
				      .kind = SOURCE_WEB };
}
