#include "scanner/match/score.h"

#include <math.h>

/*
 * Frequency: a phrase that many sources have points to none of them.
 */

/* So many places can tie for a line, unless they are the majority. */
#define TIE_MAX 3

static void add_one(uint16_t *count)
{
	*count += *count < UINT16_MAX;
}

/* Counts the `n` readings of one place as one text. `hits` is scratch space. */
static void count_place(struct frequency *f, const struct query *q,
			const struct match_source *sources, size_t n,
			uint8_t *hits)
{
	size_t size = 0;

	if (!f->places++) {
		f->grams = xcalloc(q->words.n * GRAMS, sizeof(*f->grams));
		f->anchors = xcalloc(q->anchors.n, sizeof(*f->anchors));
		f->boilerplate = xcalloc(q->words.n, 1);
	}
	memset(hits, 0, q->words.n);
	for (size_t s = 0; s < n; s++) {
		size = MAX(size, sources[s].size);
		for (size_t i = 0; i < q->words.n; i++)
			hits[i] |= sources[s].hits[i];
	}
	f->size += size;
	for (size_t i = 0; i < q->words.n; i++)
		for (unsigned bits = hits[i]; bits; bits &= bits - 1)
			add_one(&f->grams[i * GRAMS + __builtin_ctz(bits)]);
	for (size_t a = 0; a < q->anchors.n; a++)
		if (query_has_anchor(q, a, hits))
			add_one(&f->anchors[a]);
}

static bool is_too_many(const struct frequency *f, size_t places)
{
	return places > TIE_MAX ||
	       (places == TIE_MAX && 2 * places > f->places);
}

/*
 * A phrase is boilerplate if too many places have it. A phrase that the user
 * typed is boilerplate for the other kinds, unless it has a rare word and only
 * one place has it: then the user may have been quoting that place.
 */
static bool is_boilerplate(const struct frequency *f,
			   const struct frequency *user, const struct query *q,
			   size_t i, enum gram kind)
{
	size_t g = i * GRAMS + kind;
	struct range phrase = { words_gram_start(&q->words, i, kind), i + 1 };

	return is_too_many(f, f->grams[g]) ||
	       (user != f && user->places && user->grams[g] &&
		(f->grams[g] > 1 || query_is_common(q, phrase)));
}

/* Also marks a boilerplate pair's words, which would score in its place. */
static void mark_boilerplate(struct frequency *f, const struct frequency *user,
			     const struct query *q)
{
	const unsigned word = 1 << GRAM_STEM | 1 << GRAM_EXACT;

	for (size_t i = 0; i < q->words.n; i++)
		for (enum gram kind = GRAM_PAIR; kind < GRAMS; kind++) {
			if (!f->grams[i * GRAMS + kind] ||
			    !is_boilerplate(f, user, q, i, kind))
				continue;
			f->boilerplate[i] |= 1 << kind;
			if (kind != GRAM_PAIR)
				continue;
			f->boilerplate[i] |= word;
			f->boilerplate[words_gram_start(&q->words, i, kind)] |=
				word;
		}
}

void frequency_count(struct frequency out[SOURCE_KINDS], const struct query *q,
		     const struct match_source *sources, size_t n)
{
	uint8_t *hits = xmalloc(q->words.n);

	memset(out, 0, SOURCE_KINDS * sizeof(*out));
	for (size_t first = 0, end = 0; first < n; first = end) {
		while (end < n && sources[end].place == sources[first].place &&
		       sources[end].kind == sources[first].kind)
			end++;
		count_place(&out[sources[first].kind], q, sources + first,
			    end - first, hits);
	}
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++)
		if (out[kind].places)
			mark_boilerplate(&out[kind], &out[SOURCE_USER], q);
	free(hits);
}

void frequency_release(struct frequency f[SOURCE_KINDS])
{
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++) {
		free(f[kind].grams);
		free(f[kind].anchors);
		free(f[kind].boilerplate);
	}
}

/* The grams of word `i` that count neither for the source nor against it. */
static unsigned ignored_grams(const struct pairing *p, size_t i)
{
	return p->frequency->boilerplate[i] |
	       (p->assigned ? p->assigned[i] : 0);
}

/* Does the source have this gram, other than as an ignored one? */
static bool has_gram(const struct pairing *p, size_t i, enum gram kind)
{
	return (p->source->hits[i] & ~ignored_grams(p, i)) >> kind & 1;
}

/*
 * Copies: words that a line has in the same order as the source.
 */

/* The least number of words in a run that is a copy. */
#define SHORT_RUN 4  /* if the run is nearly the whole line */
#define PLAIN_RUN 6  /* the same, if the line has only common words */
#define LONG_RUN 8   /* for a run anywhere in a line */
#define BLOCK 12     /* for a run over several lines */
#define PASSAGE 40   /* for such a run to count as a sentence */
#define DOCUMENT 200 /* for a run to count even if it is boilerplate */

/* A sentence has everyday words, or is longer than most lines of code. */
#define SENTENCE 6
#define SENTENCE_EVERYDAY 2
#define LONG_SENTENCE 12

#define WHOLE_LINE 80 /* percent */

struct copy {
	int share;     /* the percentage of the line; 0 unless it is a copy */
	bool sentence; /* prose or a long passage, not a bit of code */
};

/* A stretch of words that the source has in the same order. */
struct run {
	double length;
	double content; /* the length without everyday words */
	double spaced;	/* the length with a-b or a/b as one word */
	bool rare;	/* some of it is not boilerplate */
};

/* Does the source have the three words that end with word `i`? */
static bool runs_to(const struct pairing *p, size_t i)
{
	unsigned assigned = p->assigned ? p->assigned[i] : 0;

	return (p->source->hits[i] & ~assigned) >> GRAM_RUN & 1;
}

static struct run measure_run(const struct pairing *p, struct range s)
{
	struct run run = { 0 };

	for (size_t i = s.first; i < s.end; i++) {
		const struct word *word = &p->query->words.v[i];
		double size = word_size(word);

		run.length += size;
		run.content += word->flags & WORD_EVERYDAY ? 0 : size;
		run.spaced += word->flags & WORD_JOINED ? 0 : size;
		run.rare |= i >= s.first + 2 && has_gram(p, i, GRAM_RUN);
	}
	return run;
}

static bool is_copy(struct run run, double words)
{
	return run.rare && run.length >= words && run.content >= words / 4 + 1;
}

static bool is_sentence(struct run run)
{
	return run.spaced >= LONG_SENTENCE ||
	       (run.spaced >= SENTENCE &&
		run.length - run.content >= SENTENCE_EVERYDAY);
}

/* The run that covers the whole line, up to DOCUMENT words each way. */
static struct run run_over_line(const struct pairing *p, struct range line)
{
	const struct query *q = p->query;
	size_t last = q->lines.v[q->lines.n - 1].end;

	for (size_t i = line.first; i < MIN(line.first + 3, last); i++) {
		struct range s = { i, i + 1 };

		if (!runs_to(p, i))
			continue;
		while (s.end < MIN(last, line.end + DOCUMENT) &&
		       runs_to(p, s.end))
			s.end++;
		if (s.end < line.end)
			continue;
		while (s.first + DOCUMENT > i && runs_to(p, s.first - 1))
			s.first--;
		s.first -= 2;
		return measure_run(p, s);
	}
	return (struct run){ 0 };
}

static struct copy copy_within(const struct pairing *p, struct range line)
{
	size_t words = line.end - line.first, covered = 0, done = line.first;
	int least = query_is_common(p->query, line) ? PLAIN_RUN : SHORT_RUN;
	bool copied = false, sentence = false;

	for (size_t i = line.first + 2; i < line.end; i++) {
		struct range s = { i - 2, i };
		struct run run;
		bool fills_line;

		while (s.end < line.end && runs_to(p, s.end))
			s.end++;
		if (s.end == i)
			continue;
		run = measure_run(p, s);
		fills_line = (s.end - s.first) * 100 >= words * WHOLE_LINE;
		if (is_copy(run, fills_line ? least : LONG_RUN)) {
			copied = true;
			sentence |= is_sentence(run);
		}
		covered += s.end - MAX(s.first, done);
		done = i = s.end;
	}
	return (struct copy){ copied ? (int)(covered * 100 / words) : 0,
			      sentence };
}

static struct copy copy_find(const struct pairing *p, struct range line)
{
	struct copy copy = copy_within(p, line);
	struct run run;

	if (copy.sentence)
		return copy;
	run = run_over_line(p, line);
	run.rare |= run.length >= DOCUMENT;
	if (is_copy(run, BLOCK))
		return (struct copy){ 100, run.length >= PASSAGE };
	return copy;
}

/*
 * Similarity: the words and phrases that survive rewording.
 */

/* The share of a sentence's words that a rewording keeps. */
#define KEPT 0.7

/*
 * How often a word is expected among a source's grams. The session's other
 * sources correct that, and outweigh it once they have PRIOR_SIZE grams.
 */
#define COMMON_RATE 8e-4
#define RARE_RATE 3e-5
#define PRIOR_SIZE 4000.0

/*
 * A session keeps to a subject, so any of its words may be in any source, with
 * SUBJECT_CHANCE. SIZE_FLOOR is added to the number of every source's grams.
 */
#define SUBJECT_CHANCE 0.02
#define SIZE_FLOOR 120.0

/* What a phrase adds to its words: a pair, each rare word of it, and a run. */
#define PAIR_BITS 3.0
#define RARE_BITS 1.5
#define RUN_BITS 1.0

/*
 * A stretch with no phrase may be words from all over the source, and one with
 * no rare word may be an idiom or an everyday command.
 */
#define SCATTERED_BITS 3.0
#define PLAIN_SHARE 0.4

/* A word that comes again within so many words is not counted again. */
#define REPEAT_WINDOW 32

/* In the overlap, a pair that no other place has counts as 1. */
#define STEM_WORTH 0.5
#define RUN_WORTH 0.4

/*
 * Chance overlap grows more slowly than the texts do, since they repeat
 * themselves. It is CHANCE for a query and a source of the usual sizes.
 */
#define CHANCE 6.5
#define CHANCE_FLOOR 3.5
#define USUAL_QUERY 500.0
#define QUERY_POWER 0.35
#define USUAL_SOURCE 1300.0
#define SOURCE_POWER 0.65

/* In score_subject(), a pair counts as this many rare words. */
#define SUBJECT_PAIR 3.0

static bool is_rare(const struct word *word)
{
	return !(word->flags & WORD_COMMON);
}

static double places(const struct pairing *p, size_t i, enum gram kind)
{
	return p->frequency->grams[i * GRAMS + kind];
}

static bool has_gram_within(const struct pairing *p, struct range line,
			    size_t i, enum gram kind)
{
	return has_gram(p, i, kind) && query_has_gram(p->query, line, i, kind);
}

/* In a script without spaces, two glyphs are the nearest thing to a word. */
static enum gram word_gram(const struct word *word)
{
	return word->flags & WORD_GLYPH ? GRAM_PAIR : GRAM_STEM;
}

static bool is_repeat(const struct query *q, struct range line, size_t i,
		      enum gram kind)
{
	for (size_t k = i; k > line.first && k + REPEAT_WINDOW > i; k--)
		if (q->grams[(k - 1) * GRAMS + kind] ==
		    q->grams[i * GRAMS + kind])
			return true;
	return false;
}

/* Positive for a word that the source has, negative for one that it lacks. */
static double word_bits(const struct pairing *p, size_t i)
{
	const struct word *word = &p->query->words.v[i];
	enum gram kind = word_gram(word);
	bool has = has_gram(p, i, kind);
	double size = (double)p->source->size;
	double prior = is_rare(word) ? RARE_RATE : COMMON_RATE;
	double rate = (places(p, i, kind) - has + prior * PRIOR_SIZE) /
		      ((double)p->frequency->size - size + PRIOR_SIZE);
	double expected = SUBJECT_CHANCE + rate * (size + SIZE_FLOOR);
	double chance = MIN(KEPT, expected / (1 + expected));

	return log2(has ? KEPT / chance : (1 - KEPT) / (1 - chance));
}

/* The bits of the phrases that end at word `i`. Places that tie share them. */
static double phrase_bits(const struct pairing *p, struct range line, size_t i)
{
	const struct words *words = &p->query->words;
	const struct word *word = &words->v[i];
	bool glyph = word->flags & WORD_GLYPH;
	double bits = 0;

	if (has_gram_within(p, line, i, GRAM_RUN))
		bits += (glyph ? PAIR_BITS : RUN_BITS) /
			cbrt(places(p, i, GRAM_RUN));
	if (!glyph && has_gram_within(p, line, i, GRAM_PAIR)) {
		size_t first = words_gram_start(words, i, GRAM_PAIR);
		int rare = is_rare(word) + is_rare(&words->v[first]);

		bits += (PAIR_BITS + rare * RARE_BITS) /
			cbrt(places(p, i, GRAM_PAIR));
	}
	return bits;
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

/*
 * Scores the best stretch of the line: roughly the logarithm of how much
 * likelier its hits are if it was reworded from the source than if it was not.
 */
static double similarity_bits(const struct pairing *p, struct range line)
{
	double best = 0, sum = 0; /* `sum` is of the stretch that ends at `i` */
	bool has_phrase = false, has_rare = false;

	for (size_t i = line.first; i < line.end; i++) {
		const struct word *word = &p->query->words.v[i];
		enum gram kind = word_gram(word);
		bool counts;
		double bits;

		if (!sum && !p->source->hits[i])
			continue;
		counts = query_has_gram(p->query, line, i, kind);
		if (counts && is_repeat(p->query, line, i, kind))
			continue;
		bits = phrase_bits(p, line, i);
		has_phrase |= bits > 0 && counts;
		if (counts && !(ignored_grams(p, i) >> kind & 1)) {
			bits += word_bits(p, i);
			has_rare |= is_rare(word) && has_gram(p, i, kind);
		}
		sum += bits * word_size(word);
		if (sum <= 0) {
			sum = 0;
			has_phrase = has_rare = false;
		}
		best = MAX(best, (sum - (has_phrase ? 0 : SCATTERED_BITS)) *
					 (has_rare ? 1 : PLAIN_SHARE));
	}
	return best;
}

uint8_t *score_first_grams(const struct query *q)
{
	uint8_t *firsts = xcalloc(q->words.n, 1);
	struct map seen = { 0 };

	for (size_t g = 0; g < q->words.n * GRAMS; g++)
		if (q->grams[g] && !(*map_at(&seen, q->grams[g]))++)
			firsts[g / GRAMS] |= 1 << g % GRAMS;
	map_release(&seen);
	return firsts;
}

double score_overlap(const struct pairing *p, struct range line,
		     const uint8_t *firsts)
{
	const double worth[GRAMS] = { [GRAM_STEM] = STEM_WORTH,
				      [GRAM_PAIR] = 1,
				      [GRAM_RUN] = RUN_WORTH };
	double sum = 0;

	for (size_t i = line.first; i < line.end; i++) {
		const struct word *word = &p->query->words.v[i];
		unsigned bits = p->source->hits[i] & firsts[i];

		for (enum gram kind = 0; bits; kind++, bits >>= 1)
			if (bits & 1 && has_gram_within(p, line, i, kind) &&
			    (kind != GRAM_STEM || is_rare(word)))
				sum += worth[kind] * word_size(word) /
				       places(p, i, kind);
	}
	return sum;
}

static double relative_size(const struct pairing *p)
{
	return ((double)p->source->size + SIZE_FLOOR) / USUAL_SOURCE;
}

double score_chance(const struct pairing *p)
{
	double query = (double)p->query->words.n / USUAL_QUERY;

	return CHANCE_FLOOR + CHANCE * pow(query, QUERY_POWER) *
				      pow(relative_size(p), SOURCE_POWER);
}

double score_subject(const struct pairing *p, struct range words,
		     const uint8_t *others)
{
	double sum = 0;

	for (size_t i = words.first; i < words.end; i++) {
		const struct word *word = &p->query->words.v[i];
		unsigned both = p->source->hits[i] & others[i];
		enum gram phrase =
			word->flags & WORD_GLYPH ? GRAM_RUN : GRAM_PAIR;

		if (both >> word_gram(word) & 1 && is_rare(word))
			sum += word_size(word);
		if (both >> phrase & 1)
			sum += word_size(word) * SUBJECT_PAIR;
	}
	return sum / sqrt(relative_size(p));
}

/*
 * A line's link to the source, from its copies, anchors and similarity.
 */

/* What an anchor adds to a line, and how rare a decisive anchor must be. */
#define ANCHOR_BITS 12.0
#define DECISIVE_PLACES 2

/* What a reworded line needs of its own, and with its neighbours' help. */
#define OWN_BITS 5.0
#define SIMILAR_BITS 9.0

/* A line adds this share of its bits past OWN_BITS to each neighbour. */
#define NEIGHBOUR_SHARE 0.4

void assigned_init(struct assigned *so_far, const struct query *q)
{
	so_far->hits = xcalloc(q->words.n, 1);
	so_far->lines = xcalloc(q->lines.n, sizeof(*so_far->lines));
	for (size_t i = 0; i < q->lines.n; i++)
		so_far->lines[i] = (struct assigned_line){ LINK_CONTEXT, true };
}

void assigned_release(struct assigned *so_far)
{
	free(so_far->hits);
	free(so_far->lines);
}

static void grade_rewording(struct line_score *ls)
{
	if (ls->link == LINK_CONTEXT && ls->bits >= OWN_BITS &&
	    ls->bits + ls->nearby >= SIMILAR_BITS)
		ls->link = LINK_SIMILAR;
}

void line_score_make(struct line_score *ls, const struct pairing *p)
{
	const struct query *q = p->query;
	struct range anchors = q->line_anchors.v[ls->line];
	struct range words = q->lines.v[ls->line];
	struct copy copy = copy_find(p, words);
	bool anchored = false;

	ls->decisive = false;
	for (size_t a = anchors.first; a < anchors.end; a++) {
		size_t count = p->frequency->anchors[a];

		if (is_too_many(p->frequency, count) ||
		    !query_has_anchor(q, a, p->source->hits) ||
		    (p->assigned && query_has_anchor(q, a, p->assigned)))
			continue;
		anchored = true;
		ls->decisive |= !q->weak.v[a] && count <= DECISIVE_PLACES &&
				!query_is_common(q, q->anchors.v[a]);
	}
	ls->sentence = copy.sentence;
	ls->score = copy.share ? copy.share : word_share(p, words);
	ls->bits = similarity_bits(p, words) + (anchored ? ANCHOR_BITS : 0);
	ls->link = copy.share ? LINK_STRONG
		   : anchored ? LINK_ANCHOR
			      : LINK_CONTEXT;
	ls->nearby = 0;
	grade_rewording(ls);
}

void line_score_add_neighbour(struct line_score *ls,
			      const struct line_score *neighbour)
{
	ls->nearby += NEIGHBOUR_SHARE * MAX(0, neighbour->bits - OWN_BITS);
	grade_rewording(ls);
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
	if (ls->link <= best_so_far->link && ties(p, ls->line, so_far))
		ls->decisive = left.decisive;
	else
		*ls = left;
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
	best_so_far->user &= p->source->kind == SOURCE_USER;
}
