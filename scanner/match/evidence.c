#include "scanner/match/evidence.h"

#include <math.h>

/*
 * Two authors on one subject share its terms, but not what lies between them.
 * So each of three questions has its own weights. They, and the constants here
 * and in score.c and match.c, were fitted together: see eval/README.md.
 */
struct weights {
	double word;  /* for each bit of a shared word's surprise */
	double miss;  /* against, for a word that the source lacks */
	double pair;  /* for a pair */
	double rare;  /* for each rare word of that pair */
	double chain; /* for a pair that follows another */
	double run;   /* for three words in a row */
	double term;  /* the share that counts of a phrase that may be a term */
	double weak, firm; /* for an anchor */
	bool once;   /* the query's repeats of a phrase share its weight */
	bool shared; /* so do the places that have it */
};

/* Was the source used? That takes passages with the words in its order. */
static const struct weights for_passage = {
	.word = 1.1,
	.miss = 5.3,
	.pair = 4.6,
	.chain = 1.5,
	.run = 1.8,
	.term = 0.42,
	.weak = 8.6,
	.firm = 8.7,
	.once = true,
};

/* Does one line show that it was? That takes nearly all of the line's words. */
static const struct weights for_proof = {
	.word = 1.6,
	.miss = 4.7,
	.pair = 1.2,
	.rare = 0.88,
	.term = 1,
	.weak = 17.0,
	.firm = 29.0,
	.once = true,
	.shared = true,
};

/* Which lines are from a source that was used? Now its terms count too. */
static const struct weights for_line = {
	.word = 0.82,
	.miss = 0.56,
	.pair = 3.6,
	.rare = 1.0,
	.chain = 3.8,
	.run = 1.9,
	.term = 1,
	.weak = 1.1,
	.firm = 3.2,
	.shared = true,
};

/*
 * The odds that a source has a word by chance are the sum of ANY_WORD, a rate
 * for each of its grams, and the share of the other places that have the word.
 * That share is taken as if there were PLACES_FLOOR more places.
 */
#define ANY_WORD 0.043
#define COMMON_RATE 1.7e-4
#define RARE_RATE 1.1e-5
#define PLACES_FLOOR 3

/* Boilerplate still counts a little, up to this share of the places. */
#define STOCK_SHARE 0.4

/* A line is prose if at least one word in so many is an everyday one. */
#define PROSE_RATIO 5

/* What a line gets if the source has all of it. A short one needs that. */
#define WHOLE_LINE_BITS 11.0

/* What is left of a proof with no rare word, which may be an idiom. */
#define IDIOM_SHARE 0.4

/* The cost of a passage, and what each doubling of the query adds to that. */
#define PASSAGE_BITS 11.0
#define PASSAGE_GROWTH 4.1

/* What a run is worth anywhere, in a passage or not. */
#define STRAY_RUN_BITS 0.33

/* In weigh_subject(), a pair counts as so many bits of surprise. */
#define SUBJECT_PAIR_BITS 5.7

static bool is_rare(const struct word *word)
{
	return !(word->flags & WORD_COMMON);
}

/* In a script without spaces, two glyphs are the nearest thing to a word. */
static enum gram word_gram(const struct word *word)
{
	return word->flags & WORD_GLYPH ? GRAM_PAIR : GRAM_STEM;
}

static enum gram pair_gram(const struct word *word)
{
	return word->flags & WORD_GLYPH ? GRAM_RUN : GRAM_PAIR;
}

static bool is_prose(const struct query *q, struct range line)
{
	size_t everyday = 0;

	for (size_t i = line.first; i < line.end; i++)
		everyday += (q->words.v[i].flags &
			     (WORD_EVERYDAY | WORD_JOINED)) == WORD_EVERYDAY;
	return everyday >= 2 && everyday * PROSE_RATIO >= line.end - line.first;
}

static void count_repeats(struct query_survey *s)
{
	const struct query *q = s->query;
	struct map counts = { 0 };

	s->firsts = xcalloc(s->words, 1);
	s->repeats = xcalloc(s->words, GRAMS);
	for (size_t g = 0; g < s->words * GRAMS; g++)
		if (q->grams[g] && !(*map_at(&counts, q->grams[g]))++)
			s->firsts[g / GRAMS] |= 1 << g % GRAMS;
	for (size_t g = 0; g < s->words * GRAMS; g++)
		if (q->grams[g]) {
			uint64_t count = map_get(&counts, q->grams[g]);

			s->repeats[g] = (uint8_t)MIN(count, UINT8_MAX);
		}
	map_release(&counts);
}

static void count_spread(struct query_survey *s)
{
	size_t places = PLACES_FLOOR;

	s->spread = xcalloc(s->words, sizeof(*s->spread));
	for (size_t kind = 0; kind < SOURCE_KINDS; kind++) {
		const struct frequency *f = &s->frequency[kind];

		places += f->places;
		for (size_t i = 0; f->places && i < s->words; i++)
			s->spread[i] +=
				f->grams[i * GRAMS +
					 word_gram(&s->query->words.v[i])];
	}
	for (size_t i = 0; i < s->words; i++)
		s->spread[i] = MAX(0, s->spread[i] - 1) / (double)places;
}

void survey_init(struct query_survey *s, const struct query *q,
		 const struct match_source *sources, size_t n)
{
	*s = (struct query_survey){ .query = q,
				    .words = q->lines.v[q->lines.n - 1].end,
				    .prose =
					    xcalloc(q->lines.n, sizeof(bool)) };
	count_repeats(s);
	for (size_t i = 0; i < s->words; i++)
		if (s->firsts[i] >> word_gram(&q->words.v[i]) & 1)
			++*(is_rare(&q->words.v[i]) ? &s->rare : &s->common);
	for (size_t line = 0; line < q->lines.n; line++)
		s->prose[line] = is_prose(q, q->lines.v[line]);
	frequency_count(s->frequency, q, sources, n);
	count_spread(s);
}

void survey_release(struct query_survey *s)
{
	frequency_release(s->frequency);
	free(s->repeats);
	free(s->firsts);
	free(s->prose);
	free(s->spread);
}

static double places(const struct pairing *p, size_t i, enum gram kind)
{
	return p->frequency->grams[i * GRAMS + kind];
}

/* Does the source have the gram, and is it neither assigned nor everywhere? */
static bool counts(const struct pairing *p, size_t i, enum gram kind)
{
	unsigned hits =
		p->source->hits[i] & ~(p->assigned ? p->assigned[i] : 0);

	return hits >> kind & 1 &&
	       (!(p->frequency->boilerplate[i] >> kind & 1) ||
		(places(p, i, kind) > 2 &&
		 places(p, i, kind) <=
			 STOCK_SHARE * (double)p->frequency->places));
}

static bool is_first(const struct pairing *p, size_t i, enum gram kind)
{
	return p->survey->firsts[i] >> kind & 1 && counts(p, i, kind);
}

static double odds_by_size(const struct pairing *p, bool rare)
{
	return (rare ? RARE_RATE : COMMON_RATE) *
	       (double)(p->source->size + SIZE_FLOOR);
}

/* How unlikely it is that the source has word `i` by chance. */
static double surprise(const struct pairing *p, size_t i)
{
	const struct query_survey *s = p->survey;
	const struct word *word = &p->query->words.v[i];
	double odds = ANY_WORD + odds_by_size(p, is_rare(word)) + s->spread[i];

	return log2f(1 + 1 / (float)odds);
}

/* The surprise of the words that a source on another subject would have. */
static double expected_surprise(const struct pairing *p, bool rare)
{
	double odds = odds_by_size(p, rare);

	return (double)(rare ? p->survey->rare : p->survey->common) * odds /
	       (1 + odds) * log2(1 + 1 / (ANY_WORD + odds));
}

/* In prose, a phrase with no everyday word is most often a thing's name. */
static bool may_be_term(const struct pairing *p, size_t i, enum gram kind)
{
	const struct words *words = &p->query->words;

	if (!p->survey->prose[words->v[i].line] ||
	    words->v[i].flags & WORD_JOINED)
		return false;
	for (size_t k = words_gram_start(words, i, kind); k <= i; k++)
		if (words->v[k].flags & WORD_EVERYDAY)
			return false;
	return true;
}

/* How much counts, from 0 to 1, of a phrase that must start by `from`. */
static double phrase_share(const struct pairing *p, const struct weights *w,
			   size_t from, size_t i, enum gram kind)
{
	double share;

	if (!counts(p, i, kind) ||
	    !query_has_gram(p->query, (struct range){ from, i + 1 }, i, kind))
		return 0;
	share = may_be_term(p, i, kind) ? w->term : 1;
	if (w->once)
		share /= p->survey->repeats[i * GRAMS + kind];
	return w->shared ? share / places(p, i, kind) : share;
}

/* The evidence of word `i`, and of the phrases that end there. */
static double weigh_word(const struct pairing *p, const struct weights *w,
			 size_t from, size_t i)
{
	const struct words *words = &p->query->words;
	const struct word *word = &words->v[i];
	const uint8_t *hits = p->source->hits;
	enum gram own = word_gram(word), pair = pair_gram(word);
	double repeats = p->survey->repeats[i * GRAMS + own], bits = 0, share;

	/* A word that the query keeps using is its subject. */
	if (repeats && counts(p, i, own))
		bits = w->word * surprise(p, i) / (repeats * repeats);
	else if (repeats && !(hits[i] >> own & 1))
		bits = -w->miss;
	if (!(hits[i] >> GRAM_PAIR))
		return bits * word_size(word);
	if ((share = phrase_share(p, w, from, i, pair))) {
		size_t k = words_gram_start(words, i, GRAM_PAIR);
		int rare = is_rare(word) + is_rare(&words->v[k]);

		bits += share * (w->pair + rare * w->rare +
				 (hits[k] >> pair & 1) * w->chain);
	}
	if (pair != GRAM_RUN)
		bits += w->run * phrase_share(p, w, from, i, GRAM_RUN);
	return bits * word_size(word);
}

enum anchoring weigh_anchors(const struct pairing *p, size_t line)
{
	const struct query *q = p->query;
	struct range anchors = q->line_anchors.v[line];
	enum anchoring best = ANCHORING_NONE;

	for (size_t a = anchors.first; a < anchors.end; a++) {
		size_t count = p->frequency->anchors[a];

		if (frequency_is_high(p->frequency, count) ||
		    !query_has_anchor(q, a, p->source->hits) ||
		    (p->assigned && query_has_anchor(q, a, p->assigned)))
			continue;
		if (!q->weak.v[a] && count <= 2 &&
		    !query_is_common(q, q->anchors.v[a]))
			return ANCHORING_DECISIVE;
		best = MAX(best,
			   q->weak.v[a] ? ANCHORING_WEAK : ANCHORING_FIRM);
	}
	return best;
}

static double anchor_bits(const struct pairing *p, const struct weights *w,
			  size_t line)
{
	enum anchoring best = weigh_anchors(p, line);

	return !best ? 0 : best == ANCHORING_WEAK ? w->weak : w->firm;
}

/* The line's best stretch of words. Without a phrase, they may be anywhere. */
static double weigh_stretch(const struct pairing *p, const struct weights *w,
			    size_t line)
{
	struct range words = p->query->lines.v[line];
	double best = 0, sum = 0; /* `sum` is of the stretch that ends at `i` */
	bool has_phrase = false;

	for (size_t i = words.first; i < words.end; i++) {
		if (!sum && !p->source->hits[i])
			continue;
		sum += weigh_word(p, w, words.first, i);
		sum = MAX(sum, 0);
		best = MAX(best, sum);
		has_phrase = has_phrase ||
			     phrase_share(p, w, words.first, i, GRAM_RUN) ||
			     phrase_share(p, w, words.first, i,
					  pair_gram(&p->query->words.v[i]));
	}
	return has_phrase ? best : 0;
}

/* The share of the line's words, pairs and runs that the source has. */
static double coverage(const struct pairing *p, struct range line)
{
	static const unsigned worth[GRAMS] = {
		[GRAM_STEM] = 1, [GRAM_PAIR] = 1, [GRAM_RUN] = 2
	};
	unsigned all = 1, had = 0;

	for (size_t i = line.first; i < line.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++)
			if (worth[kind] &&
			    query_has_gram(p->query, line, i, kind)) {
				all += worth[kind];
				had += worth[kind] * counts(p, i, kind);
			}
	return (double)had / all;
}

double weigh_line(const struct pairing *p, size_t line)
{
	double bits = weigh_stretch(p, &for_line, line);

	if (bits)
		bits += WHOLE_LINE_BITS * coverage(p, p->query->lines.v[line]);
	return bits + anchor_bits(p, &for_line, line);
}

double weigh_proof(const struct pairing *p, size_t line)
{
	struct range words = p->query->lines.v[line];
	double share = IDIOM_SHARE;

	for (size_t i = words.first; i < words.end; i++)
		if (is_rare(&p->query->words.v[i]) && p->source->hits[i])
			share = 1;
	return share * weigh_stretch(p, &for_proof, line) +
	       anchor_bits(p, &for_proof, line);
}

static double subject_bits(const struct pairing *p, size_t i)
{
	const struct word *word = &p->query->words.v[i];
	enum gram pair = pair_gram(word);
	double bits = 0;

	if ((p->survey->firsts[i] & p->source->hits[i]) >> word_gram(word) & 1)
		bits += surprise(p, i);
	if (is_first(p, i, pair))
		bits += SUBJECT_PAIR_BITS / places(p, i, pair);
	return bits * word_size(word);
}

double weigh_subject(const struct pairing *p, size_t line)
{
	struct range words = p->query->lines.v[line];
	double sum = 0;

	for (size_t i = words.first; i < words.end; i++)
		sum += subject_bits(p, i);
	return sum;
}

/*
 * Chooses the passages that give the most, by the Viterbi algorithm. They may
 * span lines, so that it does not matter how a text is wrapped. One with no
 * rare word may be an idiom or an everyday command, and is passed over.
 */
static double weigh_passages(const struct pairing *p, const size_t *lines,
			     size_t n)
{
	const struct query *q = p->query;
	double cost = PASSAGE_BITS +
		      PASSAGE_GROWTH * log2(1 + (double)p->survey->words / 100);
	/* The best so far, and the best whose last passage reaches word `i`. */
	double best = 0, open = -INFINITY;
	bool has_rare = false;
	size_t end = 0;

	for (size_t k = 0; k < n; k++) {
		struct range words = q->lines.v[lines[k]];
		double anchor = anchor_bits(p, &for_passage, lines[k]);

		open -= for_passage.miss * (double)(words.first - end);
		end = words.end;
		for (size_t i = words.first; i < words.end; i++) {
			unsigned hits = p->source->hits[i];

			if (open <= best - cost) {
				open = best - cost;
				has_rare = false;
				if (!hits)
					continue;
			}
			open += weigh_word(p, &for_passage, 0, i);
			if (hits & (1 << GRAM_PAIR | 1 << GRAM_JOINT)) {
				open += anchor;
				anchor = 0;
			}
			has_rare |= hits && is_rare(&q->words.v[i]);
			if (has_rare)
				best = MAX(best, open);
		}
	}
	return best;
}

static void add_word(struct overlap *o, const struct pairing *p, size_t i)
{
	double run = STRAY_RUN_BITS * word_size(&p->query->words.v[i]);

	o->subject += subject_bits(p, i);
	if (is_first(p, i, GRAM_PAIR))
		o->pairs += 1 / places(p, i, GRAM_PAIR);
	if (is_first(p, i, GRAM_RUN))
		o->borrowed +=
			run / places(p, i, GRAM_RUN) *
			(may_be_term(p, i, GRAM_RUN) ? for_passage.term : 1);
}

struct overlap weigh_overlap(const struct pairing *p, const size_t *lines,
			     size_t n)
{
	struct overlap o = { .borrowed = weigh_passages(p, lines, n) };

	for (size_t k = 0; k < n; k++) {
		struct range words = p->query->lines.v[lines[k]];

		for (size_t i = words.first; i < words.end; i++)
			if (p->source->hits[i])
				add_word(&o, p, i);
	}
	o.on_topic = o.subject - expected_surprise(p, false) -
		     expected_surprise(p, true);
	return o;
}
