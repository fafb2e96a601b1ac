#include "scanner/match/score.h"

#include "scanner/match/copy.h"

/* What a reworded line needs of its own, and with its neighbours' help. */
#define OWN_BITS 4.5
#define SIMILAR_BITS 14.7

/*
 * Short of a proof, a line needs so much more to be the user's. A prompt names
 * what the model then writes about, and a line that was typed is trusted.
 */
#define USER_BITS 6.0

/* A line adds this share of its bits to each neighbour, up to a limit. */
#define NEIGHBOUR_SHARE 0.28
#define NEIGHBOUR_MAX 11.0

/* What a copy adds to a line. */
#define COPY_BITS 6.9

void assigned_init(struct assigned *so_far, const struct query *q)
{
	so_far->hits = xcalloc(q->words.n, 1);
	so_far->lines = xcalloc(q->lines.n, sizeof(*so_far->lines));
	for (size_t i = 0; i < q->lines.n; i++)
		so_far->lines[i] =
			(struct assigned_line){ LINK_CONTEXT, .user = true };
}

void assigned_release(struct assigned *so_far)
{
	free(so_far->hits);
	free(so_far->lines);
}

/* The percentage of the line's words that the source has. */
static int word_share(const struct pairing *p, struct range line)
{
	size_t content = 0, shared = 0;

	for (size_t i = line.first; i < line.end; i++)
		if (!(p->query->words.v[i].flags & WORD_EVERYDAY)) {
			content++;
			shared += p->source->hits[i] != 0;
		}
	return content ? (int)(shared * 100 / content) : 0;
}

void line_score_accept(struct line_score *ls)
{
	if (ls->link == LINK_CONTEXT)
		ls->link = ls->anchoring ? LINK_ANCHOR : LINK_SIMILAR;
}

static void grade(struct line_score *ls)
{
	if (ls->anchoring ||
	    (ls->bits >= OWN_BITS && ls->bits + ls->nearby >= SIMILAR_BITS))
		line_score_accept(ls);
}

void line_score_make(struct line_score *ls, const struct pairing *p)
{
	struct range words = p->query->lines.v[ls->line];
	struct copy copy = copy_find(p->query, words, p->source->hits,
				     p->frequency->boilerplate, p->assigned);
	double more = copy.share ? COPY_BITS : 0;

	ls->link = copy.share ? LINK_STRONG : LINK_CONTEXT;
	ls->score = copy.share ? copy.share : word_share(p, words);
	ls->bits = weigh_line(p, ls->line) + more;
	if (p->source->kind == SOURCE_USER && !copy.share)
		ls->bits -= USER_BITS;
	ls->nearby = 0;
	ls->proof = weigh_proof(p, ls->line) + more;
	ls->sentence = copy.sentence;
	ls->anchoring = weigh_anchors(p, ls->line);
	grade(ls);
}

void line_score_add_neighbour(struct line_score *ls,
			      const struct line_score *neighbour)
{
	ls->nearby +=
		MIN(NEIGHBOUR_SHARE * MAX(0, neighbour->bits), NEIGHBOUR_MAX);
	grade(ls);
}

/* Does the source have all that won the line for the sources before it? */
static bool ties(const struct pairing *p, size_t line,
		 const struct assigned *so_far)
{
	static const unsigned decided_by[LINKS] = {
		[LINK_STRONG] = 1 << GRAM_RUN,
		[LINK_SIMILAR] = 1 << GRAM_STEM | 1 << GRAM_PAIR,
	};
	const struct query *q = p->query;
	const uint8_t *hits = p->source->hits;
	struct range words = q->lines.v[line];
	struct range anchors = q->line_anchors.v[line];

	for (size_t a = anchors.first; a < anchors.end; a++)
		if (query_has_anchor(q, a, so_far->hits) &&
		    !query_has_anchor(q, a, hits))
			return false;
	for (size_t i = words.first; i < words.end; i++) {
		unsigned lacks = so_far->hits[i] & ~hits[i] &
				 decided_by[so_far->lines[line].link];

		/* The user and a page may well differ in a word or two. */
		if (q->words.v[i].flags & WORD_COMMON ||
		    so_far->lines[line].user)
			lacks &= ~(1U << GRAM_STEM);
		for (enum gram kind = 0; lacks; kind++, lacks >>= 1)
			if (lacks & 1 && query_has_gram(q, words, i, kind))
				return false;
	}
	return true;
}

/*
 * The pages of a site repeat its short examples, which are the best page's
 * alone. A long copy is from each page that has it.
 */
static bool is_example(const struct line_score *ls, const struct pairing *p,
		       const struct assigned_line *best_so_far)
{
	return p->source->kind == SOURCE_WEB && best_so_far->page &&
	       !ls->sentence && !p->survey->prose[ls->line] &&
	       ls->anchoring < ANCHORING_FIRM;
}

/* Many sources have a name, and one that has no more is no second origin. */
static void discount_weak_anchor(struct line_score *ls)
{
	if (ls->link != LINK_ANCHOR || ls->anchoring != ANCHORING_WEAK)
		return;
	ls->link = LINK_CONTEXT;
	ls->anchoring = ANCHORING_NONE;
	grade(ls);
}

void line_score_reduce(struct line_score *ls, const struct pairing *p,
		       const struct assigned *so_far)
{
	const struct assigned_line *best_so_far = &so_far->lines[ls->line];
	struct pairing rest = *p;
	struct line_score left = *ls;

	/* A page keeps a copied sentence even if the user quoted it. */
	if (best_so_far->link == LINK_CONTEXT ||
	    (best_so_far->user && ls->sentence))
		return;
	rest.assigned = so_far->hits;
	line_score_make(&left, &rest);
	left.nearby = ls->nearby;
	grade(&left);
	if (ls->link > best_so_far->link || is_example(ls, p, best_so_far) ||
	    !ties(p, ls->line, so_far)) {
		*ls = left;
		discount_weak_anchor(ls);
		return;
	}
	/* A tie keeps its link, but is no sign that its source was used. */
	ls->proof = left.proof;
	ls->anchoring = left.anchoring;
}

static void assign_words(const struct pairing *p, struct range words,
			 struct assigned *so_far)
{
	for (size_t i = words.first; i < words.end; i++)
		so_far->hits[i] |= p->source->hits[i];
}

void line_score_assign(const struct line_score *ls, const struct pairing *p,
		       struct assigned *so_far)
{
	const struct query *q = p->query;
	struct range anchors = q->line_anchors.v[ls->line];
	struct assigned_line *best_so_far = &so_far->lines[ls->line];

	assign_words(p, q->lines.v[ls->line], so_far);
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (query_has_anchor(q, a, p->source->hits))
			assign_words(p, q->anchors.v[a], so_far);
	best_so_far->link = MIN(best_so_far->link, ls->link);
	best_so_far->page |= p->source->kind == SOURCE_WEB;
	best_so_far->user &= p->source->kind == SOURCE_USER;
}
