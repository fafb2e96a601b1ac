#include "scanner/match/placement.h"

#include <ctype.h>
#include <endian.h>

/* A run of lines with so many words is not in a file twice by chance. */
#define DISTINCT_WORDS 4

/* The most lines with one hash that are tried. */
#define EQUALS_MAX 64

/* The bytes that are hashed in one file, in the search for parts. */
#define PART_BUDGET (32 * MIB)

/* A stored line is its tag, its count of words and its hash. */
#define STORED_SIZE 10

struct hunk_line {
	enum hunk_tag tag;
	size_t words; /* exact for a part, and else at most DISTINCT_WORDS */
	uint64_t hash;
	bool placed, seen; /* surely, or at all */
};

static bool in_word(char c)
{
	return (c & 0x80) || isalnum((unsigned char)c);
}

/* Appends the line's words and counts them. Without any, it stands as it is. */
static size_t add_words(struct buf *out, struct span line)
{
	size_t words = 0;

	for (size_t i = 0, n; i < line.n; i += n + 1) {
		for (n = 0; i + n < line.n && in_word(line.p[i + n]);)
			n++;
		if (!n)
			continue;
		buf_add(out, (struct span){ line.p + i, n });
		buf_addc(out, ' ');
		words++;
	}
	if (!words)
		buf_add(out, span_trim(line));
	return words;
}

static uint64_t hash_of(const struct hasher *h, struct span words)
{
	uint64_t hash = hasher_word(h, words);

	hasher_encrypt(h, &hash, 1);
	return hash;
}

void placement_hash_hunks(struct buf *out, const struct hasher *h,
			  struct span hunks)
{
	struct buf words = { 0 };
	struct span line;

	buf_resize(out, 0);
	while (span_line(&hunks, &line)) {
		size_t most =
			line.p[0] == HUNK_PART ? UINT8_MAX : DISTINCT_WORDS;
		size_t n = add_words(&words, span_skip(line, 1));
		uint64_t hash = htole64(hash_of(h, buf_span(&words)));

		buf_addc(out, line.p[0]);
		buf_addc(out, (char)MIN(n, most));
		buf_add(out, KEY(hash));
		buf_resize(&words, 0);
	}
	buf_release(&words);
}

static struct hunk_line decode(const char *p)
{
	uint64_t hash;

	memcpy(&hash, p + 2, sizeof(hash));
	return (struct hunk_line){ (enum hunk_tag)p[0], (unsigned char)p[1],
				   .hash = le64toh(hash) };
}

static struct span words_between(const struct hashed_file *f, size_t start,
				 size_t end)
{
	return span_skip(span_take(buf_span(&f->words), end), start);
}

void hashed_file_init(struct hashed_file *f, const struct hasher *h,
		      const struct lines *lines)
{
	*f = (struct hashed_file){ .hasher = h, .budget = PART_BUDGET };
	EACH (text, *lines) {
		struct file_line line = { .start = f->words.n };

		add_words(&f->words, *text);
		line.end = f->words.n;
		line.hash = hash_of(h, words_between(f, line.start, line.end));
		PUSH(f->lines, line);
	}
	for (size_t i = f->lines.n; i--;) {
		uint64_t *first = map_at(&f->by_hash, f->lines.v[i].hash);

		f->lines.v[i].next = *first;
		*first = i + 1;
	}
}

void hashed_file_release(struct hashed_file *f)
{
	buf_release(&f->words);
	free(f->lines.v);
	map_release(&f->by_hash);
}

/* Are the part's words in the line, in a row? */
static bool has_part(struct hashed_file *f, size_t line,
		     const struct hunk_line *part)
{
	size_t start = f->lines.v[line].start, words = 0;

	if (part->tag != HUNK_PART || !part->words)
		return false;
	for (size_t i = start; i < f->lines.v[line].end && f->budget; i++) {
		struct span window;

		if (f->words.p[i] != ' ' || ++words < part->words)
			continue;
		window = words_between(f, start, i + 1);
		f->budget -= MIN(f->budget, window.n + 64);
		if (hash_of(f->hasher, window) == part->hash)
			return true;
		start += span_find(window, " ") + 1;
	}
	return false;
}

/* The lines that one hunk leaves in the file. */
struct new_side {
	struct hunk_line *v;
	size_t n, cap;
	size_t first; /* its first line's number among all the hunks */
};

/* `count` lines of a hunk from `from` on, at a line of the file. */
struct hunk_run {
	size_t from, line, count, words;
};

static bool fits(struct hashed_file *f, size_t line, const struct hunk_line *l)
{
	return !l->placed &&
	       (f->lines.v[line].hash == l->hash || has_part(f, line, l));
}

/* The longest run that puts line `from` of the hunk at `line`. */
static struct hunk_run run_through(struct hashed_file *f,
				   const struct new_side *h, size_t from,
				   size_t line)
{
	struct hunk_run r = { from, line, 1, 0 };

	for (; r.from && r.line && fits(f, r.line - 1, &h->v[r.from - 1]);
	     r.count++) {
		r.from--;
		r.line--;
	}
	while (r.from + r.count < h->n && r.line + r.count < f->lines.n &&
	       fits(f, r.line + r.count, &h->v[r.from + r.count]))
		r.count++;
	for (size_t i = 0; i < r.count; i++)
		r.words += h->v[r.from + i].words;
	return r;
}

static void place(struct placement *out, const struct hashed_file *f,
		  struct new_side *h, size_t from, size_t line, bool sure)
{
	struct hunk_line *l = &h->v[from];
	bool whole = f->lines.v[line].hash == l->hash;

	PUSH(*out, (struct placed_line){
			   line, h->first + from,
			   l->tag == HUNK_PART && whole ? HUNK_ADDED : l->tag,
			   sure });
	l->placed |= sure;
	l->seen = true;
}

/* Places a line, and those around it, where the most of them fit. */
static void place_run(struct placement *out, struct hashed_file *f,
		      struct new_side *h, size_t from)
{
	struct hunk_run best[EQUALS_MAX];
	size_t n = 0, next = map_get(&f->by_hash, h->v[from].hash);

	for (size_t i = 0; next && i < EQUALS_MAX; i++) {
		struct hunk_run r = run_through(f, h, from, next - 1);

		if (n && r.count > best->count)
			n = 0;
		if (!n || r.count == best->count)
			best[n++] = r;
		next = f->lines.v[next - 1].next;
	}
	for (const struct hunk_run *r = best; r < best + n; r++)
		if (r->words >= DISTINCT_WORDS || (n == 1 && r->count == h->n))
			for (size_t i = 0; i < r->count; i++)
				place(out, f, h, r->from + i, r->line + i,
				      true);
		else
			place(out, f, h, from, r->line + from - r->from, false);
}

static void place_hunk(struct placement *out, struct hashed_file *f,
		       struct new_side *h)
{
	for (size_t i = 0; i < h->n; i++)
		if (h->v[i].words && !h->v[i].placed)
			place_run(out, f, h, i);
	for (size_t i = 0; i < h->n; i++) {
		const struct hunk_line *l = &h->v[i];
		bool wanted = l->tag == HUNK_PART && !l->seen;

		for (size_t line = 0; wanted && f->budget && line < f->lines.n;
		     line++)
			if (has_part(f, line, l))
				place(out, f, h, i, line,
				      l->words >= DISTINCT_WORDS);
		out->missing += l->tag != HUNK_KEPT && l->words && !l->seen;
		out->part_missing |= l->tag == HUNK_PART && !l->seen;
		out->spelled |= l->tag == HUNK_SPELLED;
	}
	h->first += h->n;
	h->n = 0;
}

/* A distinct line that was removed, and is in the file, has been moved. */
static void place_removed(struct placement *out, const struct hashed_file *f,
			  const struct hunk_line *l)
{
	size_t next = map_get(&f->by_hash, l->hash);

	for (size_t i = 0; l->words >= DISTINCT_WORDS && next && i < EQUALS_MAX;
	     i++, next = f->lines.v[next - 1].next)
		PUSH(*out, (struct placed_line){ next - 1, SIZE_MAX,
						 HUNK_REMOVED, true });
}

void placement_find(struct placement *out, struct hashed_file *f,
		    struct span hashed_hunks)
{
	struct new_side h = { 0 };

	*out = (struct placement){ .v = out->v, .cap = out->cap };
	for (size_t i = 0; i + STORED_SIZE <= hashed_hunks.n;
	     i += STORED_SIZE) {
		struct hunk_line l = decode(hashed_hunks.p + i);

		if (l.tag == HUNK_START)
			place_hunk(out, f, &h);
		else if (l.tag == HUNK_REMOVED)
			place_removed(out, f, &l);
		else
			PUSH(h, l);
	}
	place_hunk(out, f, &h);
	free(h.v);
}
