#include "scanner/match/nearest.h"

/* Marks a gram that several lines have, which is a weak guide. */
#define SEVERAL ((uint64_t)1 << 63)

/*
 * One line is a part of another if they share this percentage, or so many
 * phrases that no other line has.
 */
#define PART_SHARE 20
#define PART_PHRASES 3
#define PARTS_MAX 8

static uint64_t gram_in_line(uint64_t gram, size_t line)
{
	return (gram + (line + 1) * UINT64_C(0x9e3779b97f4a7c15)) | 1;
}

static bool is_unique(const struct nearest *n, uint64_t gram)
{
	return !(map_get(&n->index, gram) & SEVERAL);
}

/* Only the lines after the first to have a gram need an entry of their own. */
static bool has_gram(const struct nearest *n, size_t line, uint64_t gram)
{
	uint64_t first = map_get(&n->index, gram);

	return (first & ~SEVERAL) == line + 1 ||
	       (first & SEVERAL &&
		map_get(&n->index, gram_in_line(gram, line)));
}

void nearest_init(struct nearest *n, const struct hasher *hasher)
{
	*n = (struct nearest){ 0 };
	query_init(&n->query, hasher, NULL);
}

void nearest_add(struct nearest *n, struct span line)
{
	uint64_t *first = map_at(&n->texts, hash_bytes(span_trim(line)));

	/* A repeat is added empty, or no gram of it would be unique. */
	query_add(&n->query, *first ? span_of("") : line, false);
	if (!*first)
		*first = n->query.lines.n;
	PUSH(n->sizes, (struct line_size){ 0 });
}

void nearest_finish(struct nearest *n)
{
	query_finish(&n->query);
	for (size_t g = 0; g < n->query.words.n * GRAMS; g++) {
		size_t line = n->query.words.v[g / GRAMS].line;
		uint64_t gram = n->query.grams[g], *slot;

		if (!gram)
			continue;
		n->sizes.v[line].grams++;
		slot = map_at(&n->index, gram);
		if (!*slot) {
			*slot = line + 1;
		} else if (*slot != line + 1) {
			*slot |= SEVERAL;
			*map_at(&n->index, gram_in_line(gram, line)) = 1;
		}
	}
	for (size_t g = 0; g < n->query.words.n * GRAMS; g++)
		if (n->query.grams[g] && is_unique(n, n->query.grams[g]))
			n->sizes.v[n->query.words.v[g / GRAMS].line].unique++;
}

/* The line that the most grams point to, counted from 1; or 0. */
static size_t most_voted(const struct nearest *n, const struct query *q)
{
	struct map votes = { 0 };
	uint64_t most = 0;
	size_t winner = 0;

	for (size_t g = 0; g < q->words.n * GRAMS; g++) {
		uint64_t line =
			q->grams[g] ? map_get(&n->index, q->grams[g]) : 0;
		uint64_t *count;

		if (!line)
			continue;
		count = map_at(&votes, line & ~SEVERAL);
		*count += line & SEVERAL ? 1 : 8;
		if (*count > most) {
			most = *count;
			winner = line & ~SEVERAL;
		}
	}
	map_release(&votes);
	return winner;
}

static struct nearest_line compare_with_line(const struct nearest *n,
					     const struct query *q, size_t line)
{
	struct nearest_line result = { .line = line };
	size_t size = 0, shared = 0, unique = 0;

	for (size_t g = 0; g < q->words.n * GRAMS; g++) {
		if (!q->grams[g])
			continue;
		size++;
		if (!has_gram(n, line, q->grams[g]))
			continue;
		shared++;
		unique += is_unique(n, q->grams[g]);
		result.phrase |= g % GRAMS >= GRAM_PAIR;
	}
	size = MIN(size, n->sizes.v[line].grams);
	result.share = size ? (int)MIN(100, shared * 100 / size) : 0;
	size = n->sizes.v[line].unique;
	result.unique_share = size ? (int)MIN(100, unique * 100 / size) : 100;
	return result;
}

struct nearest_line nearest_find(const struct nearest *n, struct span line)
{
	size_t number = map_get(&n->texts, hash_bytes(span_trim(line)));
	struct query q;
	struct nearest_line result = { 0 };

	if (number)
		return (struct nearest_line){ number - 1, 100, true, 100 };
	query_of_line(&q, n->query.hasher, NULL, line);
	number = most_voted(n, &q);
	if (number)
		result = compare_with_line(n, &q, number - 1);
	query_release(&q);
	return result;
}

static void add_part(struct line_numbers *parts, size_t line)
{
	EACH (known, *parts)
		if (*known == line)
			return;
	if (parts->n < PARTS_MAX)
		PUSH(*parts, line);
}

static bool line_has_anchor(const struct nearest *n, size_t line,
			    const struct query *q, struct range anchor)
{
	for (size_t g = anchor.first * GRAMS; g < anchor.end * GRAMS; g++)
		if (q->grams[g] && !has_gram(n, line, q->grams[g]))
			return false;
	return true;
}

static void add_by_anchor(const struct nearest *n, const struct query *q,
			  struct range anchor, struct line_numbers *parts)
{
	EACH (known, *parts)
		if (line_has_anchor(n, *known, q, anchor))
			return;
	for (size_t g = anchor.first * GRAMS; g < anchor.end * GRAMS; g++) {
		uint64_t line =
			q->grams[g] ? map_get(&n->index, q->grams[g]) & ~SEVERAL
				    : 0;

		if (line && line_has_anchor(n, line - 1, q, anchor)) {
			add_part(parts, line - 1);
			return;
		}
	}
}

void nearest_parts(const struct nearest *n, struct span line,
		   const struct anchors *rules, struct line_numbers *out)
{
	uint64_t number = map_get(&n->texts, hash_bytes(span_trim(line)));
	struct map phrases = { 0 }; /* how many each line shares */
	struct query q;

	if (number) {
		add_part(out, number - 1);
		return;
	}
	query_of_line(&q, n->query.hasher, rules, line);
	number = most_voted(n, &q);
	if (number && compare_with_line(n, &q, number - 1).share >= PART_SHARE)
		add_part(out, number - 1);
	for (size_t g = 0; g < q.lines.v[0].end * GRAMS; g++) {
		if (!q.grams[g] || g % GRAMS < GRAM_PAIR)
			continue;
		number = map_get(&n->index, q.grams[g]);
		if (number && !(number & SEVERAL) &&
		    ++*map_at(&phrases, number) == PART_PHRASES)
			add_part(out, number - 1);
	}
	map_release(&phrases);
	EACH (anchor, q.anchors)
		add_by_anchor(n, &q, *anchor, out);
	query_release(&q);
}

void nearest_release(struct nearest *n)
{
	query_release(&n->query);
	map_release(&n->texts);
	map_release(&n->index);
	free(n->sizes.v);
}
