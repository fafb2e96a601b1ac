#include "scanner/text/diff.h"

#include "scanner/base/table.h"
#include "scanner/text/plain.h"

/* One search takes this many lines of each text, and makes this many edits. */
#define WINDOW_LINES 65536
#define EDITS_MAX 2000

/* The budget of all searches together, in units of reading one line. */
#define WORK_PER_STEP 4
#define WORK_PER_BYTE 256
#define WORK_MAX ((size_t)64 << 20)

/* Longer texts are cut at up to this many lines, of at least this size. */
#define LANDMARKS_MAX 65536
#define LANDMARK_SIZE 4

/* Past this many runs, only those of so many bytes are kept. */
#define RUNS_MAX 200000
#define LONG_RUN 256

/* A diff that removes more distinct lines is not checked for being shortest. */
#define REMOVED_MAX 500000

#define BLOCK ((size_t)256)
#define CONTEXT ((size_t)3)

bool lines_init(struct lines *l, struct span bytes)
{
	struct span text, line;

	*l = (struct lines){ 0 };
	if (!plain_text(bytes, &l->converted, &text))
		return false;
	l->v = grow(NULL, &l->cap, text_lines(text), sizeof(*l->v));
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

struct span lines_text(const struct lines *l)
{
	const struct span *last = l->n ? &l->v[l->n - 1] : NULL;

	return last ? (struct span){ l->v->p,
				     (size_t)(last->p - l->v->p) + last->n }
		    : span_of("");
}

struct span line_text(struct span line)
{
	line.n -= span_ends(line, "\r\n") ? 2 : span_ends(line, "\n");
	return line;
}

size_t text_lines(struct span text)
{
	size_t n = text.n && text.p[text.n - 1] != '\n';

	for (size_t i = 0; i < text.n; i++)
		n += text.p[i] == '\n';
	return n;
}

struct span text_head(struct span text, size_t lines)
{
	struct span rest = text, line;

	while (lines && span_line(&rest, &line))
		lines--;
	return span_take(text, text.n - rest.n);
}

struct span text_tail(struct span text, size_t lines)
{
	size_t start = text.n;

	for (; lines && start; lines--) {
		const char *end = memrchr(text.p, '\n', start - 1);

		start = end ? (size_t)(end - text.p) + 1 : 0;
	}
	return span_skip(text, start);
}

struct differ {
	struct diff *out;
	struct span a, b; /* the whole texts */
	long work;	  /* what is left of the budget */
};

static struct span span_until(struct span s, const char *end)
{
	return span_take(s, (size_t)(end - s.p));
}

static void skip_to(struct span *s, const char *start)
{
	*s = span_skip(*s, (size_t)(start - s->p));
}

/* Extends the last run by `run`, if the two are adjacent in both texts. */
static bool extend(struct diff *d, struct diff_run run)
{
	struct diff_run *last = d->n ? &d->v[d->n - 1] : NULL;

	if (!last || last->a + last->size != run.a ||
	    last->b + last->size != run.b)
		return false;
	last->size += run.size;
	return true;
}

static void add_run(struct differ *df, const char *a, const char *b,
		    size_t size)
{
	struct diff_run run = { (size_t)(a - df->a.p), (size_t)(b - df->b.p),
				size };

	if (!extend(df->out, run) && size &&
	    (df->out->n < RUNS_MAX || size >= LONG_RUN))
		PUSH(*df->out, run);
}

/* Pairs the lines that both texts start with, and moves past them. */
static void take_head(struct differ *df, struct span *a, struct span *b)
{
	size_t most = MIN(a->n, b->n), n = 0;

	while (most - n >= BLOCK && !memcmp(a->p + n, b->p + n, BLOCK))
		n += BLOCK;
	while (n < most && a->p[n] == b->p[n])
		n++;
	if (n < MAX(a->n, b->n))
		while (n && a->p[n - 1] != '\n')
			n--;
	add_run(df, a->p, b->p, n);
	*a = span_skip(*a, n);
	*b = span_skip(*b, n);
}

static bool starts_line(struct span text, size_t at)
{
	return !at || text.p[at - 1] == '\n';
}

/* The size of the lines that both texts end with. */
static size_t common_tail(struct span a, struct span b)
{
	size_t most = MIN(a.n, b.n), n = 0;

	while (most - n >= BLOCK &&
	       !memcmp(a.p + a.n - n - BLOCK, b.p + b.n - n - BLOCK, BLOCK))
		n += BLOCK;
	while (n < most && a.p[a.n - n - 1] == b.p[b.n - n - 1])
		n++;
	while (n && !(starts_line(a, a.n - n) && starts_line(b, b.n - n)))
		n--;
	return n;
}

struct hashed_line {
	uint64_t hash;
	struct span text;
};

/* The first lines of a text. */
struct window {
	struct hashed_line *v;
	size_t n, cap;
	struct span rest;
};

static void window_init(struct window *w, struct span text)
{
	struct span line;

	*w = (struct window){ .rest = text };
	while (w->n < WINDOW_LINES && span_line(&w->rest, &line))
		PUSH(*w, (struct hashed_line){ hash_bytes(line), line });
}

/* Drops the lines that the other window lacks, since they cannot be paired. */
static void keep_shared(struct window *mine, const struct window *other)
{
	struct map theirs = { 0 };
	size_t n = 0;

	EACH (line, *other)
		if (line == other->v || line->hash != line[-1].hash)
			*map_at(&theirs, line->hash) = 1;
	EACH (line, *mine)
		if (map_get(&theirs, line->hash))
			mine->v[n++] = *line;
	mine->n = n;
	map_release(&theirs);
}

/*
 * Myers's greedy search. Row d of the trail holds, for the diagonals
 * k = -d, -d+2 ... d, how far into `a` a path of d edits gets.
 */
struct trail {
	int32_t *v;
	size_t n, cap;
	long d, k; /* the end of the path that got furthest */
};

static int32_t furthest_x(const struct trail *t, long d, long k)
{
	return t->v[d * (d + 1) / 2 + (k + d) / 2];
}

static bool came_down(const struct trail *t, long d, long k)
{
	return k == -d || (k != d && furthest_x(t, d - 1, k - 1) <
					     furthest_x(t, d - 1, k + 1));
}

static long path_start(const struct trail *t, long d, long k)
{
	if (!d)
		return 0;
	return came_down(t, d, k) ? furthest_x(t, d - 1, k + 1)
				  : furthest_x(t, d - 1, k - 1) + 1;
}

/* Returns true if a path got to the ends of both texts. */
static bool search(struct trail *t, const struct window *a,
		   const struct window *b, long *work)
{
	long n = (long)a->n, m = (long)b->n, furthest = 0;

	for (long d = 0; d <= EDITS_MAX && (!d || *work > 0); d++)
		for (long k = -d; k <= d; k += 2) {
			long start = path_start(t, d, k), x = start;

			while (x < n && x - k < m &&
			       a->v[x].hash == b->v[x - k].hash)
				x++;
			*work -= WORK_PER_STEP + x - start;
			PUSH(*t, (int32_t)x);
			if (x > n || x - k > m || 2 * x - k <= furthest)
				continue;
			furthest = 2 * x - k;
			t->d = d;
			t->k = k;
			if ((x == n && a->rest.n) || (x - k == m && b->rest.n))
				return false;
			if (furthest == n + m)
				return true;
		}
	return false;
}

/* Pairs the lines along the best path, and moves past the last of them. */
static void take_path(struct differ *df, const struct trail *t,
		      const struct window w[2], struct span *a, struct span *b)
{
	long diagonals[EDITS_MAX + 1];

	diagonals[t->d] = t->k;
	for (long d = t->d; d; d--)
		diagonals[d - 1] =
			diagonals[d] + (came_down(t, d, diagonals[d]) ? 1 : -1);
	for (long d = 0; d <= t->d; d++)
		for (long x = path_start(t, d, diagonals[d]);
		     x < furthest_x(t, d, diagonals[d]); x++) {
			struct span old = w[0].v[x].text;
			struct span new = w[1].v[x - diagonals[d]].text;

			/* The search went by hashes. */
			if (span_eq(old, new))
				add_run(df, old.p, new.p, old.n);
			skip_to(a, old.p + old.n);
			skip_to(b, new.p + new.n);
		}
}

/*
 * Pairs lines near the start of both texts, and moves past what is settled.
 * Returns true if that settled all of both, by the shortest edit. With `exact`,
 * it settles either all or nothing.
 */
static bool pair_window(struct differ *df, struct span *a, struct span *b,
			bool exact)
{
	struct window w[2];
	struct trail t = { 0 };
	size_t before = a->n;
	bool all_read, done = false;

	window_init(&w[0], *a);
	window_init(&w[1], *b);
	df->work -= (long)(w[0].n + w[1].n);
	all_read = !w[0].rest.n && !w[1].rest.n;
	if (all_read || !exact) {
		keep_shared(&w[0], &w[1]);
		keep_shared(&w[1], &w[0]);
		done = w[0].n ? search(&t, &w[0], &w[1], &df->work) : all_read;
	}
	if (t.n && (done || !exact))
		take_path(df, &t, w, a, b);
	/* Skip windows that share nothing: later lines may still match. */
	if (!exact && a->n == before) {
		*a = w[0].rest.n || all_read ? w[0].rest : *a;
		*b = w[1].rest.n || all_read ? w[1].rest : *b;
	}
	free(w[0].v);
	free(w[1].v);
	free(t.v);
	return done;
}

/* A line that each text has just once. */
struct landmark {
	const char *in[2];
	size_t count[2];
	/* Its predecessor in the longest chain that ends here, plus 1. */
	size_t previous;
};

struct landmarks {
	struct landmark *v;
	size_t n, cap;
};

/* Takes lines from all over `a`, and counts them in both texts. */
static void find_landmarks(struct landmarks *out, struct span a, struct span b)
{
	struct span texts[] = { a, b }, rest = a, line;
	size_t seen = 0, stride = 1;
	struct map index = { 0 };

	while (span_line(&rest, &line))
		seen += line.n >= LANDMARK_SIZE;
	stride += seen / LANDMARKS_MAX;
	for (rest = a; seen && span_line(&rest, &line);) {
		uint64_t *slot;

		if (line.n < LANDMARK_SIZE || --seen % stride)
			continue;
		slot = map_at(&index, hash_bytes(line));
		if (!*slot) {
			PUSH(*out, (struct landmark){ 0 });
			*slot = out->n;
		}
	}
	for (size_t side = 0; out->n && side < LEN(texts); side++)
		while (span_line(&texts[side], &line)) {
			size_t i = line.n < LANDMARK_SIZE
					   ? 0
					   : map_get(&index, hash_bytes(line));

			if (i) {
				out->v[i - 1].in[side] = line.p;
				out->v[i - 1].count[side]++;
			}
		}
	map_release(&index);
}

/* Keeps the longest chain of landmarks that is in order in both texts. */
static void keep_ordered(struct landmarks *marks)
{
	size_t *ends = xcalloc(marks->n, sizeof(*ends)), longest = 0;

	for (size_t i = 0; i < marks->n; i++) {
		struct landmark *m = &marks->v[i];
		size_t low = 0, high = longest;

		if (m->count[0] != 1 || m->count[1] != 1)
			continue;
		while (low < high) {
			size_t middle = low + (high - low) / 2;

			if (marks->v[ends[middle]].in[1] < m->in[1])
				low = middle + 1;
			else
				high = middle;
		}
		m->previous = low ? ends[low - 1] + 1 : 0;
		ends[low] = i;
		longest = MAX(longest, low + 1);
	}
	for (size_t i = longest; i > 1; i--)
		ends[i - 2] = marks->v[ends[i - 1]].previous - 1;
	for (size_t i = 0; i < longest; i++)
		marks->v[i] = marks->v[ends[i]];
	marks->n = longest;
	free(ends);
}

/* Goes through the texts window by window, while there is work to spare. */
static void pair_greedily(struct differ *df, struct span a, struct span b)
{
	const char *a_end = a.p + a.n, *b_end = b.p + b.n;
	size_t tail;

	take_head(df, &a, &b);
	tail = common_tail(a, b);
	a.n -= tail;
	b.n -= tail;
	while (a.n && b.n && df->work > 0 && df->out->n < RUNS_MAX &&
	       !pair_window(df, &a, &b, false))
		take_head(df, &a, &b);
	add_run(df, a_end - tail, b_end - tail, tail);
}

/*
 * Might a shorter edit exist? An edit that adds no line which it also removes
 * is the shortest, however it was found.
 */
static bool may_be_longer(const struct differ *df)
{
	struct diff_walk walk = { 0 };
	struct map removed = { 0 };
	struct span line;
	bool may = false;

	while (!may && diff_next(&walk, df->out, df->a, df->b))
		while (!may && span_line(&walk.removed, &line)) {
			*map_at(&removed, hash_bytes(line)) = 1;
			may = removed.n > REMOVED_MAX;
		}
	walk = (struct diff_walk){ 0 };
	while (!may && diff_next(&walk, df->out, df->a, df->b))
		while (!may && span_line(&walk.added, &line))
			may = map_get(&removed, hash_bytes(line));
	map_release(&removed);
	return may;
}

void diff_find(struct diff *d, struct span a, struct span b)
{
	struct differ df = { d, a.n ? a : span_of(""), b.n ? b : span_of(""),
			     (long)MIN(WORK_MAX, WORK_PER_BYTE * (a.n + b.n)) };
	struct diff_run last;
	bool exact;
	size_t tail;

	*d = (struct diff){ 0 };
	a = df.a;
	b = df.b;
	take_head(&df, &a, &b);
	tail = common_tail(a, b);
	a.n -= tail;
	b.n -= tail;
	exact = !a.n || !b.n || pair_window(&df, &a, &b, true);
	if (!exact) {
		struct landmarks marks = { 0 };

		/*
		 * Cut the texts at their landmarks, and pair piece by piece,
		 * with some budget left whatever the exact search cost.
		 */
		df.work = MAX(df.work, (long)(a.n + b.n));
		find_landmarks(&marks, a, b);
		keep_ordered(&marks);
		EACH (m, marks) {
			pair_greedily(&df, span_until(a, m->in[0]),
				      span_until(b, m->in[1]));
			skip_to(&a, m->in[0]);
			skip_to(&b, m->in[1]);
		}
		pair_greedily(&df, a, b);
		free(marks.v);
	}
	last = (struct diff_run){ df.a.n - tail, df.b.n - tail, tail };
	if (!extend(d, last))
		PUSH(*d, last);
	d->approximate = (!exact || d->n >= RUNS_MAX) && may_be_longer(&df);
}

void diff_release(struct diff *d)
{
	free(d->v);
	*d = (struct diff){ 0 };
}

bool diff_next(struct diff_walk *w, const struct diff *d, struct span a,
	       struct span b)
{
	struct diff_run last = { 0 }, run;

	if (w->next == d->n)
		return false;
	if (w->next)
		last = d->v[w->next - 1];
	run = d->v[w->next++];
	w->before = span_take(span_skip(b, last.b), last.size);
	w->removed = span_skip(span_take(a, run.a), last.a + last.size);
	w->added = span_skip(span_take(b, run.b), last.b + last.size);
	w->same = span_take(span_skip(b, run.b), run.size);
	return true;
}

size_t *diff_pair(const struct lines *a, const struct lines *b)
{
	size_t *pairs = xcalloc(b->n, sizeof(*pairs)), i = 0, j = 0;
	struct diff_walk walk = { 0 };
	struct diff d;

	diff_find(&d, lines_text(a), lines_text(b));
	while (diff_next(&walk, &d, lines_text(a), lines_text(b))) {
		i += text_lines(walk.removed);
		for (size_t n = text_lines(walk.added); n; n--)
			pairs[j++] = DIFF_NONE;
		for (size_t n = text_lines(walk.same); n; n--)
			pairs[j++] = i++;
	}
	diff_release(&d);
	return pairs;
}

/* A hunk that is being made. */
struct hunk {
	struct buf rows;
	size_t a, b;		 /* the lines of each text before the hunk */
	size_t a_count, b_count; /* the lines of each text in the hunk */
};

static void add_rows(struct hunk *h, char sign, struct span text)
{
	struct span line;

	while (span_line(&text, &line)) {
		buf_addc(&h->rows, sign);
		buf_add(&h->rows, line);
		if (line.p[line.n - 1] != '\n')
			buf_adds(&h->rows, "\n\\ No newline at end of file\n");
		h->a_count += sign != '+';
		h->b_count += sign != '-';
	}
}

static void add_range(struct buf *out, char sign, size_t before, size_t count)
{
	buf_addf(out, " %c%zu", sign, before + (count > 0));
	if (count != 1)
		buf_addf(out, ",%zu", count);
}

bool diff_unified(struct buf *out, struct span a, struct span b)
{
	struct diff_walk walk = { 0 };
	struct hunk h = { 0 };
	size_t i = 0, j = 0;
	struct diff d;
	bool approximate;

	diff_find(&d, a, b);
	while (diff_next(&walk, &d, a, b)) {
		size_t same = text_lines(walk.same);

		if (!h.rows.n && (walk.removed.n || walk.added.n)) {
			h.a_count = h.b_count = 0;
			add_rows(&h, ' ', text_tail(walk.before, CONTEXT));
			h.a = i - h.a_count;
			h.b = j - h.b_count;
		}
		add_rows(&h, '-', walk.removed);
		add_rows(&h, '+', walk.added);
		if (h.rows.n && same <= 2 * CONTEXT && walk.next < d.n) {
			add_rows(&h, ' ', walk.same);
		} else if (h.rows.n) {
			add_rows(&h, ' ', text_head(walk.same, CONTEXT));
			buf_adds(out, "@@");
			add_range(out, '-', h.a, h.a_count);
			add_range(out, '+', h.b, h.b_count);
			buf_adds(out, " @@\n");
			buf_add(out, buf_span(&h.rows));
			buf_resize(&h.rows, 0);
		}
		i += text_lines(walk.removed) + same;
		j += text_lines(walk.added) + same;
	}
	approximate = d.approximate;
	buf_release(&h.rows);
	diff_release(&d);
	return approximate;
}
