#include "agent/lineage/hop.h"

struct hop hop_make(const struct hop *before,
		    const struct version_view *citing_skill,
		    struct origin origin)
{
	struct hop h = { before, citing_skill, origin,
			 1,	 origin.link,  origin.evidence };

	if (before) {
		h.count += before->count;
		h.link = MAX(h.link, before->link);
		h.evidence = MAX(h.evidence, before->evidence);
	}
	return h;
}

int hop_compare(const struct hop *a, const struct hop *b)
{
	if (a->evidence != b->evidence)
		return COMPARE(a->evidence, b->evidence);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	return COMPARE(a->count, b->count);
}

bool hop_is_proven(const struct hop *path)
{
	return path->evidence <= EVIDENCE_CONFIRMED;
}

const struct hop **hop_list(const struct hop *path)
{
	const struct hop **list =
		xcalloc(path->count, sizeof(const struct hop *));

	for (; path && path->count; path = path->before)
		list[path->count - 1] = path;
	return list;
}
