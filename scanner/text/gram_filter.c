#include "scanner/text/gram_filter.h"

#include "scanner/base/utf8.h"
#include "scanner/text/view.h"

#define GRAM 4
#define FILTER_MIN 32 /* bytes */

/* A filter is halved while at most this percentage of its bits is then set. */
#define DENSITY_MAX 40

/* The size of a filter is a power of two, so halving it keeps the low bits. */
static inline size_t bit_of(const char *gram, size_t size)
{
	const unsigned char *p = (const unsigned char *)gram;
	uint64_t value = p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;

	return (size_t)(value * 0x9e3779b97f4a7c15 >> 32) & (size * 8 - 1);
}

static void add_reading(void *context, struct span text)
{
	const struct buf *filter = context;
	unsigned char *bits = (unsigned char *)filter->p;
	size_t size = filter->n;

	for (size_t i = 0; i + GRAM <= text.n; i++) {
		size_t bit = bit_of(text.p + i, size);

		bits[bit / 8] |= (unsigned char)(1 << bit % 8);
	}
}

static bool halve(struct buf *filter)
{
	unsigned char *bits = (unsigned char *)filter->p;
	size_t half = filter->n / 2, set = 0;

	for (size_t i = 0; i < half; i++)
		set += (size_t)__builtin_popcount(bits[i] | bits[half + i]);
	if (half < FILTER_MIN || set * 100 > half * 8 * DENSITY_MAX)
		return false;
	for (size_t i = 0; i < half; i++)
		bits[i] |= bits[half + i];
	buf_resize(filter, half);
	return true;
}

void gram_filter_make(struct buf *out, struct span bytes)
{
	size_t size = FILTER_MIN;

	while (size * 8 < bytes.n)
		size *= 2;
	buf_resize(out, 0);
	memset(buf_room(out, size), 0, size);
	buf_resize(out, size);
	indicator_readings(bytes, add_reading, out);
	while (halve(out))
		continue;
}

static bool has_grams(struct span filter, const struct buf *literal)
{
	struct view given = { .text = buf_span(literal) }, lowered;
	bool has = true;

	/* A piece of a character may change with the case of the whole. */
	if (utf8_valid_length(given.text) < given.text.n)
		return true;
	view_lowered(&lowered, &given);
	for (size_t i = 0; has && i + GRAM <= lowered.text.n; i++) {
		size_t bit = bit_of(lowered.text.p + i, filter.n);

		has = (unsigned char)filter.p[bit / 8] >> bit % 8 & 1;
	}
	view_release(&lowered);
	return has;
}

bool gram_filter_admits(struct span filter, const struct indicator *x)
{
	if (!filter.n || x->flags & INDICATOR_REGEX)
		return true;
	return (has_grams(filter, &x->text) && has_grams(filter, &x->path)) ||
	       (x->exact.n && has_grams(filter, &x->exact));
}
