#include "agent/lineage/heirs.h"

#include "agent/lineage/descendants.h"
#include "scanner/source/address.h"

#define NAMED_MAX 3

static int most_lines_first(const void *pa, const void *pb)
{
	const struct descendant *a = pa, *b = pb;

	if (a->now != b->now)
		return COMPARE(b->now, a->now);
	if (a->holding.lines != b->holding.lines)
		return COMPARE(b->holding.lines, a->holding.lines);
	return strcmp(a->latest->version.name, b->latest->version.name);
}

static bool tell(struct buf *out, struct descendants *d)
{
	bool copied = false;
	size_t n = 0;

	SORT(d->list, most_lines_first);
	for (; n < d->list.n && d->list.v[n].now; n++)
		copied |= d->list.v[n].holding.best->link == LINK_STRONG;
	if (n)
		buf_adds(out, copied ? "its text is now in "
				     : "its text seems to live on in ");
	for (size_t i = 0; i < MIN(n, NAMED_MAX); i++)
		buf_addf(out, "%s%s", i ? ", " : "",
			 d->list.v[i].latest->version.name);
	if (n > NAMED_MAX)
		buf_addf(out, " and %zu more", n - NAMED_MAX);
	return n;
}

bool heirs_tell(struct buf *out, struct store *s, int64_t skill)
{
	struct source_spec source_spec = { .kind = SOURCE_SPEC_SKILL,
					   .skill = skill };
	char *address = address_of_skill(skill, 0);
	struct lineage l = { .store = s };
	struct descendants d = { 0 };
	/* Most are cited nowhere, and then cost one look at an index. */
	bool told = mentions_any(s, address) &&
		    descendants_find(&d, &l, &source_spec) == 0 &&
		    tell(out, &d);

	descendants_release(&d);
	lineage_release(&l);
	free(address);
	return told;
}
