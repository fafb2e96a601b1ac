#include "scanner/text/diff.h"

#include "scanner/base/table.h"
#include "scanner/text/plain.h"

#define EDITS_MAX 2000
/* Repetitive text makes each step long, so comparisons are bounded too. */
#define WORK_PER_LINE 256
#define CONTEXT ((size_t)3)

bool lines_init(struct lines *l, struct span bytes)
{
	struct span text, line;

	*l = (struct lines){ 0 };
	if (!plain_text(bytes, &l->converted, &text))
		return false;
	while (span_line(&text, &line))
		PUSH(*l, line);
	return true;
}

void lines_release(struct lines *l)
{
	free(l->v);
	buf_release(&l->converted);
	*l = (struct lines){ 0 };
}

struct span line_text(struct span line)
{
	line.n -= span_ends(line, "\r\n") ? 2 : span_ends(line, "\n");
	return line;
}

/* A line that the other text also has. No other line can be in a pair. */
struct shared {
	uint64_t hash;
	size_t line;
};

struct side {
	struct shared *v;
	size_t n, cap;
};

static void keep_shared(struct side *out, const struct lines *mine,
			const struct lines *other, size_t head, size_t tail)
{
	struct map theirs = { 0 };

	for (size_t i = head; i < other->n - tail; i++)
		*map_at(&theirs, hash_bytes(other->v[i])) = 1;
	for (size_t i = head; i < mine->n - tail; i++) {
		uint64_t hash = hash_bytes(mine->v[i]);

		if (map_get(&theirs, hash))
			PUSH(*out, (struct shared){ hash, i });
	}
	map_release(&theirs);
}

/*
 * Myers's greedy search. Row d of the trail holds, for the diagonals
 * k = -d, -d+2 ... d, how far into `a` a path of d edits gets.
 */
struct trail {
	int32_t *v;
	size_t n, cap;
};

static int32_t reach(const struct trail *t, long d, long k)
{
	return t->v[d * (d + 1) / 2 + (k + d) / 2];
}

static bool came_down(const struct trail *t, long d, long k)
{
	return k == -d ||
	       (k != d && reach(t, d - 1, k - 1) < reach(t, d - 1, k + 1));
}

static long path_start(const struct trail *t, long d, long k)
{
	if (!d)
		return 0;
	return came_down(t, d, k) ? reach(t, d - 1, k + 1)
				  : reach(t, d - 1, k - 1) + 1;
}

/* Returns the number of edits, or -1 at the cap. */
static long search(struct trail *t, const struct side *a, const struct side *b)
{
	long n = (long)a->n, m = (long)b->n, work = WORK_PER_LINE * (n + m);

	for (long d = 0; d <= EDITS_MAX && work >= 0; d++)
		for (long k = -d; k <= d; k += 2) {
			long x = path_start(t, d, k);

			for (; x < n && x - k < m &&
			       a->v[x].hash == b->v[x - k].hash;
			     work--)
				x++;
			PUSH(*t, (int32_t)x);
			if (x >= n && k == n - m)
				return d;
		}
	return -1;
}

static void pair_middle(size_t *pairs, const struct side *a,
			const struct side *b)
{
	struct trail t = { 0 };
	long k = (long)a->n - (long)b->n;

	for (long d = search(&t, a, b); d >= 0; d--) {
		for (long x = path_start(&t, d, k); x < reach(&t, d, k); x++)
			pairs[b->v[x - k].line] = a->v[x].line;
		if (d)
			k += came_down(&t, d, k) ? 1 : -1;
	}
	free(t.v);
}

size_t *diff_pair(const struct lines *a, const struct lines *b)
{
	size_t *pairs = xcalloc(b->n, sizeof(*pairs));
	size_t most = MIN(a->n, b->n), head = 0, tail = 0;
	struct side left = { 0 }, right = { 0 };

	for (size_t i = 0; i < b->n; i++)
		pairs[i] = DIFF_NONE;
	for (; head < most && span_eq(a->v[head], b->v[head]); head++)
		pairs[head] = head;
	for (; head + tail < most &&
	       span_eq(a->v[a->n - 1 - tail], b->v[b->n - 1 - tail]);
	     tail++)
		pairs[b->n - 1 - tail] = a->n - 1 - tail;
	keep_shared(&left, a, b, head, tail);
	keep_shared(&right, b, a, head, tail);
	if (left.n && right.n)
		pair_middle(pairs, &left, &right);
	/* The search went by hashes. */
	for (size_t i = head; i < b->n - tail; i++)
		if (pairs[i] != DIFF_NONE && !span_eq(a->v[pairs[i]], b->v[i]))
			pairs[i] = DIFF_NONE;
	free(left.v);
	free(right.v);
	return pairs;
}

/* One line of a unified diff, and how many of each text come before it. */
struct row {
	char sign;
	struct span text;
	size_t a, b;
};

struct rows {
	struct row *v;
	size_t n, cap;
};

static void make_rows(struct rows *rows, const struct lines *a,
		      const struct lines *b)
{
	size_t *pairs = diff_pair(a, b), i = 0, j = 0;

	while (i < a->n || j < b->n) {
		size_t next = j;

		while (next < b->n && pairs[next] == DIFF_NONE)
			next++;
		for (; i < (next < b->n ? pairs[next] : a->n); i++)
			PUSH(*rows, (struct row){ '-', a->v[i], i, j });
		for (; j < next; j++)
			PUSH(*rows, (struct row){ '+', b->v[j], i, j });
		if (j < b->n) {
			PUSH(*rows, (struct row){ ' ', b->v[j], i, j });
			i++;
			j++;
		}
	}
	free(pairs);
}

static void add_range(struct buf *out, char sign, size_t before, size_t count)
{
	buf_addf(out, " %c%zu", sign, before + (count > 0));
	if (count != 1)
		buf_addf(out, ",%zu", count);
}

static void add_hunk(struct buf *out, const struct row *rows, size_t n)
{
	const struct row *last = &rows[n - 1];

	buf_adds(out, "@@");
	add_range(out, '-', rows->a, last->a + (last->sign != '+') - rows->a);
	add_range(out, '+', rows->b, last->b + (last->sign != '-') - rows->b);
	buf_adds(out, " @@\n");
	for (size_t i = 0; i < n; i++) {
		buf_addc(out, rows[i].sign);
		buf_add(out, rows[i].text);
		if (!span_ends(rows[i].text, "\n"))
			buf_adds(out, "\n\\ No newline at end of file\n");
	}
}

void diff_unified(struct buf *out, const struct lines *a, const struct lines *b)
{
	struct rows rows = { 0 };

	make_rows(&rows, a, b);
	for (size_t i = 0; i < rows.n; i++) {
		size_t first = i - MIN(i, CONTEXT), last = i;

		if (rows.v[i].sign == ' ')
			continue;
		for (; i < rows.n && i <= last + 2 * CONTEXT + 1; i++)
			if (rows.v[i].sign != ' ')
				last = i;
		i = MIN(last + CONTEXT, rows.n - 1);
		add_hunk(out, &rows.v[first], i + 1 - first);
	}
	free(rows.v);
}
