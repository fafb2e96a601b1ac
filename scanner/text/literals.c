/*
 * A literal of `width + stride - 1` bytes has a whole window of `width` bytes
 * at some multiple of `stride` in the text. So its first `stride` windows are
 * indexed, and only those places of the text are looked up.
 */
#include "scanner/text/literals.h"

#include <endian.h>

#define FILTER_BITS 18

struct literal {
	struct buf text;
	size_t id;
};

struct literal_window {
	uint32_t literal, offset;
	uint32_t next; /* with the same hash, counted from 1 */
};

/* A literal is in the first class that it is long enough for. */
static const struct literal_class {
	size_t width, stride;
} classes[] = { { 8, 8 }, { 6, 4 }, { 3, 2 }, { 1, 1 } };

static inline uint64_t hash_at(struct span text, size_t at, size_t width)
{
	uint64_t bytes = 0;

	if (at + sizeof(bytes) <= text.n)
		memcpy(&bytes, text.p + at, sizeof(bytes));
	else
		memcpy(&bytes, text.p + at, width);
	bytes = le64toh(bytes) & UINT64_MAX >> (64 - 8 * width);
	return (bytes + width) * 0x9e3779b97f4a7c15 | 1;
}

void literals_release(struct literals *set)
{
	EACH (literal, set->all)
		buf_release(&literal->text);
	free(set->all.v);
	free(set->windows.v);
	map_release(&set->first);
	free(set->filter);
	*set = (struct literals){ 0 };
}

void literals_add(struct literals *set, struct span text, size_t id)
{
	const struct literal_class *c = classes;
	struct literal literal = { .id = id };
	size_t characters = 0;

	while (c->width + c->stride - 1 > text.n)
		c++;
	set->classes |= 1U << (c - classes);
	if (!set->filter)
		set->filter = xcalloc((1 << FILTER_BITS) / 8, 1);
	for (uint32_t at = 0; at < c->stride; at++) {
		uint64_t hash = hash_at(text, at, c->width);
		uint64_t bit = hash >> (64 - FILTER_BITS);
		uint64_t *first = map_at(&set->first, hash);

		set->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
		PUSH(set->windows,
		     (struct literal_window){ (uint32_t)set->all.n, at,
					      (uint32_t)*first });
		*first = set->windows.n;
	}
	for (size_t i = 0; i < text.n; i++)
		characters += (text.p[i] & 0xc0) != 0x80;
	if (!set->all.n || characters < set->shortest)
		set->shortest = characters;
	set->spaced |= span_has(text, " ");
	buf_add(&literal.text, text);
	PUSH(set->all, literal);
}

static void find_at(const struct literals *set, struct span text, size_t at,
		    uint64_t hash, bool *found)
{
	for (size_t i = map_get(&set->first, hash); i;
	     i = set->windows.v[i - 1].next) {
		const struct literal_window *w = &set->windows.v[i - 1];
		const struct literal *l = &set->all.v[w->literal];
		size_t start = at - w->offset;

		if (!found[l->id] && w->offset <= at &&
		    l->text.n <= text.n - start)
			found[l->id] =
				!memcmp(text.p + start, l->text.p, l->text.n);
	}
}

static void find_class(const struct literals *set, struct span text,
		       struct literal_class c, bool *found)
{
	for (size_t at = 0; at + c.width <= text.n; at += c.stride) {
		uint64_t hash = hash_at(text, at, c.width);
		uint64_t bit = hash >> (64 - FILTER_BITS);

		if (set->filter[bit / 8] >> bit % 8 & 1)
			find_at(set, text, at, hash, found);
	}
}

void literals_find(const struct literals *set, struct span text, bool *found)
{
	for (size_t i = 0; i < LEN(classes); i++)
		if (set->classes >> i & 1)
			find_class(set, text, classes[i], found);
}
