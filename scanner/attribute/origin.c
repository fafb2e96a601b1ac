#include "scanner/attribute/origin.h"

#include "scanner/base/span.h"

static const char *const links[LINKS] = { "strong", "anchor", "similar",
					  "context" };
static const char *const evidences[EVIDENCES] = { "recorded", "inferred" };

const char *link_name(enum link link)
{
	return links[link];
}

const char *evidence_name(enum evidence evidence)
{
	return evidences[evidence];
}

static unsigned index_of(const char *name, const char *const *names, unsigned n)
{
	unsigned i = 0;

	while (i < n - 1 && !str_eq(name, names[i]))
		i++;
	return i;
}

enum link link_named(const char *name)
{
	return index_of(name, links, LINKS);
}

enum evidence evidence_named(const char *name)
{
	return index_of(name, evidences, EVIDENCES);
}
