#include "scanner/text/literals.h"

#define FILTER_BITS 18

struct literal {
	struct buf text;
	size_t id;
	size_t next; /* with the same start, counted from 1 */
};

/* A literal is known by its first bytes: as many of these as it has. */
static const size_t widths[] = { 8, 4, 1 };

static uint64_t shift_in(uint64_t start, char c, size_t width)
{
	return (start << 8 | (unsigned char)c) & UINT64_MAX >> (64 - 8 * width);
}

static uint64_t hash_of(uint64_t start, size_t width)
{
	return (start + width) * 0x9e3779b97f4a7c15 | 1;
}

void literals_release(struct literals *set)
{
	EACH (literal, set->all)
		buf_release(&literal->text);
	free(set->all.v);
	map_release(&set->first);
	free(set->filter);
	*set = (struct literals){ 0 };
}

void literals_add(struct literals *set, struct span text, size_t id)
{
	struct literal literal = { .id = id };
	const size_t *width = widths;
	uint64_t start = 0, hash, bit, *first;

	while (*width > MAX(text.n, 1))
		width++;
	for (size_t i = 0; i < *width; i++)
		start = shift_in(start, text.p[i], *width);
	hash = hash_of(start, *width);
	bit = hash >> (64 - FILTER_BITS);
	if (!set->filter)
		set->filter = xcalloc((1 << FILTER_BITS) / 8, 1);
	set->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
	set->widths |= 1U << *width;
	buf_add(&literal.text, text);
	first = map_at(&set->first, hash);
	literal.next = *first;
	PUSH(set->all, literal);
	*first = set->all.n;
}

static void find_at(const struct literals *set, struct span rest, uint64_t hash,
		    bool *found)
{
	for (size_t i = map_get(&set->first, hash); i;
	     i = set->all.v[i - 1].next) {
		const struct literal *l = &set->all.v[i - 1];

		if (!found[l->id] && l->text.n <= rest.n)
			found[l->id] = !memcmp(rest.p, l->text.p, l->text.n);
	}
}

static void find_by_width(const struct literals *set, struct span text,
			  size_t width, bool *found)
{
	uint64_t start = 0;

	for (size_t i = 0; i < text.n; i++) {
		uint64_t hash, bit;

		start = shift_in(start, text.p[i], width);
		hash = hash_of(start, width);
		bit = hash >> (64 - FILTER_BITS);
		if ((set->filter[bit / 8] >> bit % 8 & 1) && i + 1 >= width)
			find_at(set, span_skip(text, i + 1 - width), hash,
				found);
	}
}

void literals_find(const struct literals *set, struct span text, bool *found)
{
	for (size_t i = 0; i < LEN(widths); i++)
		if (set->widths >> widths[i] & 1)
			find_by_width(set, text, widths[i], found);
}
