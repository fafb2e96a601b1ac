#include "scanner/text/sketch.h"

/* With more, too many lines would seem to be in the set. */
#define LINES_MAX 4096

struct line_hashes {
	uint16_t *v;
	size_t n, cap;
};

static bool opens_tag(struct span s)
{
	return s.n > 2 && *s.p == '<' && (is_alpha(s.p[1]) || s.p[1] == '/');
}

/* The longest end of the line whose only '>' is its last byte, or nothing. */
static size_t tag_room(struct span line)
{
	size_t n = span_ends(line, ">");

	while (n && n < line.n && line.p[line.n - n - 1] != '>')
		n++;
	return n;
}

/*
 * A line without the number that a tool may put before it. A line that is one
 * tag has nothing left, since harnesses wrap a skill in tags.
 */
static struct span significant(struct span line)
{
	static const char arrow[] = "\xe2\x86\x92", bom[] = "\xef\xbb\xbf";
	size_t room;

	line = span_trim(line);
	room = tag_room(line);
	while (line.n && !is_alpha(*line.p)) {
		if (span_starts(line, arrow) || span_starts(line, bom))
			line = span_skip(line, 3);
		else if (line.n <= room && opens_tag(line))
			line.n = 0;
		else if ((unsigned char)*line.p < 0x80)
			line = span_skip(line, 1);
		else
			break;
	}
	return line;
}

/* FNV-1a, folded. Sketches are stored, so this cannot change. */
static uint16_t hash_line(struct span line)
{
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < line.n; i++)
		hash = (hash ^ (unsigned char)line.p[i]) * 16777619U;
	return (uint16_t)(hash ^ hash >> 16);
}

/* May a harness put arguments, a path or a command's output in the line? */
static bool has_placeholder(struct span line)
{
	for (size_t i = 0; i + 1 < line.n; i++)
		if (line.p[i] == '$' && is_digit(line.p[i + 1]))
			return true;
	return span_has(line, "$ARGUMENTS") || span_has(line, "${") ||
	       span_has(line, "!`");
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint16_t *)a, *(const uint16_t *)b);
}

void sketch_make(struct buf *out, struct span text)
{
	struct line_hashes all = { 0 };
	struct span line;

	buf_resize(out, 0);
	while (all.n <= LINES_MAX && span_line(&text, &line))
		if ((line = significant(line)).n)
			PUSH(all, hash_line(line));
	if (all.n > LINES_MAX)
		all.n = 0;
	SORT(all, ascending);
	for (size_t i = 0; i < all.n; i++) {
		if (i && all.v[i] == all.v[i - 1])
			continue;
		buf_addc(out, (char)(all.v[i] >> 8));
		buf_addc(out, (char)all.v[i]);
	}
	free(all.v);
}

/* The line's index in the sketch, or SIZE_MAX. */
static size_t find(struct span sketch, struct span line)
{
	const unsigned char *p = (const unsigned char *)sketch.p;
	size_t low = 0, high = sketch.n / 2;
	unsigned wanted = hash_line(line);

	while (low < high) {
		size_t i = low + (high - low) / 2;
		unsigned hash = (unsigned)p[2 * i] << 8 | p[2 * i + 1];

		if (hash == wanted)
			return i;
		if (hash < wanted)
			low = i + 1;
		else
			high = i;
	}
	return SIZE_MAX;
}

enum sketch_answer sketch_probe(struct span sketch, struct span line)
{
	struct span words = significant(line);

	if (!sketch.n || !words.n)
		return SKETCH_CANNOT_TELL;
	if (find(sketch, words) != SIZE_MAX)
		return SKETCH_HAS;
	return has_placeholder(line) ? SKETCH_CANNOT_TELL : SKETCH_LACKS;
}

bool sketch_fits(struct span sketch, const struct lines *file, size_t body)
{
	bool *met = xcalloc(sketch.n / 2 + 1, sizeof(*met)), whole = true;
	size_t found = 0, filled_in = 0;

	for (size_t i = 0; i < file->n && whole; i++) {
		struct span words = significant(file->v[i]);
		size_t at = words.n ? find(sketch, words) : SIZE_MAX;

		if (at != SIZE_MAX) {
			found += !met[at];
			met[at] = true;
		} else if (words.n && i >= body) {
			whole = has_placeholder(file->v[i]);
			filled_in++;
		}
	}
	free(met);
	return whole && found && found + filled_in == sketch.n / 2;
}
