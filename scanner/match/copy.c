#include "scanner/match/copy.h"

/* The least lengths of a copy, in words. */
#define SHORT_RUN 4  /* if it is nearly the whole line */
#define PLAIN_RUN 6  /* the same, with only common words */
#define LONG_RUN 8   /* wherever it stands in a line */
#define BLOCK 12     /* over several lines, for the shortest of them */
#define PASSAGE 40   /* over several lines, to count as a sentence does */
#define DOCUMENT 200 /* to be no boilerplate, whoever else has it */

/* A sentence has everyday words, or is longer than most lines of code. */
#define SENTENCE 6
#define SENTENCE_EVERYDAY 2
#define LONG_SENTENCE 12

#define WHOLE_LINE 80 /* percent */

/* A stretch of words that the source has in the same order. */
struct run {
	double length;
	double content; /* less the everyday words */
	double spaced;	/* with a-b or a/b as one word */
	bool rare;	/* some of it is not boilerplate */
};

/* Does the source have the three words that end with word `i`? */
static bool runs_to(const struct pairing *p, size_t i)
{
	unsigned taken = p->taken ? p->taken[i] : 0;

	return (p->source->hits[i] & ~taken) >> GRAM_RUN & 1;
}

static struct run measure(const struct pairing *p, struct range s)
{
	struct run run = { 0 };

	for (size_t i = s.first; i < s.end; i++) {
		const struct word *word = &p->query->words.v[i];
		double size = word_size(word);

		run.length += size;
		run.content += word->flags & WORD_EVERYDAY ? 0 : size;
		run.spaced += word->flags & WORD_JOINED ? 0 : size;
		run.rare |= i >= s.first + 2 && pairing_has(p, i, GRAM_RUN);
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

/* The run that holds the whole line, as far as its length can matter. */
static struct run run_around(const struct pairing *p, struct range line)
{
	const struct query *d = p->query;
	size_t last = d->lines.v[d->lines.n - 1].end;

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
		return measure(p, s);
	}
	return (struct run){ 0 };
}

static struct copy copy_within(const struct pairing *p, struct range line)
{
	size_t words = line.end - line.first, covered = 0, done = line.first;
	int least = query_is_plain(p->query, line) ? PLAIN_RUN : SHORT_RUN;
	bool found = false, sentence = false;

	for (size_t i = line.first + 2; i < line.end; i++) {
		struct range s = { i - 2, i };
		struct run run;
		bool whole;

		while (s.end < line.end && runs_to(p, s.end))
			s.end++;
		if (s.end == i)
			continue;
		run = measure(p, s);
		whole = (s.end - s.first) * 100 >= words * WHOLE_LINE;
		if (is_copy(run, whole ? least : LONG_RUN)) {
			found = true;
			sentence |= is_sentence(run);
		}
		covered += s.end - MAX(s.first, done);
		done = i = s.end;
	}
	return (struct copy){ found ? (int)(covered * 100 / words) : 0,
			      sentence };
}

struct copy copy_find(const struct pairing *p, struct range line)
{
	struct copy copy = copy_within(p, line);
	struct run run;

	if (copy.sentence)
		return copy;
	run = run_around(p, line);
	run.rare |= run.length >= DOCUMENT;
	if (is_copy(run, BLOCK))
		return (struct copy){ 100, run.length >= PASSAGE };
	return copy;
}
