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

/*
 * The more one source stands out from chance, the more the other sources on its
 * subject overlap the query just by sharing that subject. So once the best
 * overlap passes LEADER_FREE times chance, it raises the bar for the rest.
 */
#define LEADER_FREE 2.0
#define LEADER_POWER 0.6

/*
 * The bits that one line needs to show by itself that a source was used. Added
 * to them are one bit for each doubling of the lines that might have matched,
 * and SUBJECT_BITS for each unit of score_subject() past SUBJECT_FREE.
 */
#define PROOF_BITS 7.0
#define SUBJECT_BITS 2.0
#define SUBJECT_FREE 7.0

struct line_scores {
	struct line_score *v;
	size_t n, cap;
};

struct ranked_source {
	size_t source;
	bool user;
	double overlap; /* over the whole query, as a multiple of chance */
};

struct matcher {
	const struct match_rule *rule;
	const struct query *q;
	const struct match_source *sources;
	size_t n;
	match_filter *allowed;
	void *context;

	struct frequency frequency[SOURCE_KINDS];
	struct line_scores linked; /* the lines of the sources that were used */
	/* The hits of the used sources other than the user. */
	uint8_t *subject;
	/* The highest overlap among those same sources. */
	double leader;
};

static struct pairing pairing_of(const struct matcher *m, size_t source)
{
	return (struct pairing){ m->q, &m->sources[source],
				 &m->frequency[m->sources[source].kind], NULL };
}

static bool may_match(const struct matcher *m, size_t line, size_t source)
{
	return m->q->lines.v[line].end > m->q->lines.v[line].first &&
	       (!m->allowed || m->allowed(m->context, line, source));
}

static int by_overlap(const void *pa, const void *pb)
{
	const struct ranked_source *a = pa, *b = pb;

	if (a->user != b->user)
		return COMPARE(b->user, a->user);
	if (a->overlap != b->overlap)
		return COMPARE(b->overlap, a->overlap);
	return COMPARE(a->source, b->source);
}

/* Sorts the sources: the user first, then by overlap with the query. */
static struct ranked_source *rank_sources(const struct matcher *m)
{
	struct ranked_source *ranked = xcalloc(m->n, sizeof(*ranked));
	uint8_t *firsts = score_first_grams(m->q);

	for (size_t s = 0; s < m->n; s++) {
		struct pairing p = pairing_of(m, s);
		double sum = 0;

		for (size_t line = 0; line < m->q->lines.n; line++)
			if (may_match(m, line, s))
				sum += score_overlap(&p, m->q->lines.v[line],
						     firsts);
		ranked[s] = (struct ranked_source){
			s, p.source->kind == SOURCE_USER, sum / score_chance(&p)
		};
	}
	qsort(ranked, m->n, sizeof(*ranked), by_overlap);
	free(firsts);
	return ranked;
}

/* Replaces `out` with a score for each line that may be the source's. */
static void score_lines(const struct matcher *m, size_t source,
			struct line_scores *out)
{
	struct pairing p = pairing_of(m, source);
	const struct query *q = m->q;

	out->n = 0;
	for (size_t line = 0; line < q->lines.n; line++)
		if (may_match(m, line, source)) {
			PUSH(*out, (struct line_score){ .line = line,
							.source = source });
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

static double proof_bits(const struct line_scores *scores)
{
	return PROOF_BITS + log2((double)scores->n);
}

/* Does some line show by itself that the source was used? */
static bool one_line_proves(const struct matcher *m, const struct pairing *p,
			    const struct line_scores *scores,
			    const struct assigned *assigned)
{
	struct range all = { 0, m->q->lines.v[m->q->lines.n - 1].end };
	double subject = score_subject(p, all, m->subject);

	EACH (original, *scores) {
		struct line_score ls = *original;
		double elsewhere, needed;

		if (ls.link == LINK_CONTEXT)
			continue;
		line_score_reduce(&ls, p, assigned);
		elsewhere = subject - score_subject(p, m->q->lines.v[ls.line],
						    m->subject);
		needed = proof_bits(scores) +
			 SUBJECT_BITS * MAX(0, elsewhere - SUBJECT_FREE);
		if (ls.sentence || ls.decisive ||
		    (ls.link != LINK_CONTEXT && ls.bits + ls.nearby >= needed))
			return true;
	}
	return false;
}

/* Puts the linked lines of each source that was used in m->linked. */
static void find_used(struct matcher *m)
{
	struct ranked_source *ranked = rank_sources(m);
	struct line_scores scores = { 0 };
	struct assigned assigned;

	assigned_init(&assigned, m->q);
	for (const struct ranked_source *s = ranked; s < ranked + m->n; s++) {
		struct pairing p = pairing_of(m, s->source);
		bool beats_chance =
			s->overlap >=
			pow(MAX(1, m->leader / LEADER_FREE), LEADER_POWER);

		score_lines(m, s->source, &scores);
		if (!beats_chance &&
		    !one_line_proves(m, &p, &scores, &assigned))
			continue;
		EACH (ls, scores) {
			if (ls->link == LINK_CONTEXT)
				continue;
			/* At chance, each rewording needs its own proof. */
			if (!beats_chance && ls->link == LINK_SIMILAR &&
			    ls->bits + ls->nearby < proof_bits(&scores))
				continue;
			line_score_assign(ls, &p, &assigned);
			PUSH(m->linked, *ls);
		}
		if (s->user)
			continue;
		m->leader = MAX(m->leader, s->overlap);
		for (size_t i = 0; i < m->q->words.n; i++)
			m->subject[i] |= p.source->hits[i];
	}
	assigned_release(&assigned);
	free(scores.v);
	free(ranked);
}

static int by_line_and_strength(const void *pa, const void *pb)
{
	const struct line_score *a = pa, *b = pb;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	if (a->link == LINK_STRONG && a->score != b->score)
		return COMPARE(b->score, a->score);
	if (a->bits != b->bits)
		return COMPARE(b->bits, a->bits);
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
 * Pages on one subject all share a name here and a line of code there, so the
 * first step asks which sources were used at all. A source was used if it has
 * more of the whole query than chance would give it, or if one line leaves no
 * doubt.
 *
 * The second step gives each line to the best of the used sources. The line's
 * phrases are then assigned to that source, and another source matches only if
 * it has them too, or has enough of what is left.
 */
static void match_by_score(struct matcher *m, struct matches *out)
{
	m->subject = xcalloc(m->q->words.n, 1);
	frequency_count(m->frequency, m->q, m->sources, m->n);
	find_used(m);
	assign_lines(m, out);
	frequency_release(m->frequency);
	free(m->linked.v);
	free(m->subject);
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
	struct matcher m = { &match_rules[purpose], q, sources, n, allowed,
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
				      .size = fingerprint_count(fingerprint) };
}
