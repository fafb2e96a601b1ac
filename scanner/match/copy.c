#include "scanner/match/copy.h"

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

/* The arguments of copy_find(). */
struct run_search {
	const struct query *query;
	const uint8_t *hits, *boilerplate, *assigned;
};

/* A stretch of words that the source has in the same order. */
struct run {
	double length;
	double content; /* the length without everyday words */
	double spaced;	/* the length with a-b or a/b as one word */
	bool rare;	/* some of it is not boilerplate */
};

/* Does the source have the three words that end with word `i`? */
static bool runs_to(const struct run_search *p, size_t i)
{
	unsigned assigned = p->assigned ? p->assigned[i] : 0;

	return (p->hits[i] & ~assigned) >> GRAM_RUN & 1;
}

static struct run measure_run(const struct run_search *p, struct range s)
{
	struct run run = { 0 };

	for (size_t i = s.first; i < s.end; i++) {
		const struct word *word = &p->query->words.v[i];
		double size = word_size(word);

		run.length += size;
		run.content += word->flags & WORD_EVERYDAY ? 0 : size;
		run.spaced += word->flags & WORD_JOINED ? 0 : size;
		run.rare |= i >= s.first + 2 && runs_to(p, i) &&
			    !(p->boilerplate[i] >> GRAM_RUN & 1);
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
static struct run run_over_line(const struct run_search *p, struct range line)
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

static struct copy copy_within(const struct run_search *p, struct range line)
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

struct copy copy_find(const struct query *q, struct range line,
		      const uint8_t *hits, const uint8_t *boilerplate,
		      const uint8_t *assigned)
{
	const struct run_search search = { q, hits, boilerplate, assigned };
	struct copy copy = copy_within(&search, line);
	struct run run;

	if (copy.sentence)
		return copy;
	run = run_over_line(&search, line);
	run.rare |= run.length >= DOCUMENT;
	if (is_copy(run, BLOCK))
		return (struct copy){ 100, run.length >= PASSAGE };
	return copy;
}
