#include "scanner/match/origin.h"

#include "scanner/base/span.h"

static const char *const links[LINKS] = { "strong", "anchor", "similar",
					  "context" };
static const char *const evidences[EVIDENCES] = {
	"recorded", "replay-confirmed", "inferred", "unresolved", "rejected"
};

const char *link_name(enum link link)
{
	return links[link];
}

const char *evidence_name(enum evidence evidence)
{
	return evidences[evidence];
}

static unsigned index_of(const char *name, const char *const *names, unsigned n,
			 unsigned otherwise)
{
	for (unsigned i = 0; i < n; i++)
		if (str_eq(name, names[i]))
			return i;
	return otherwise;
}

enum link link_named(const char *name)
{
	return index_of(name, links, LINKS, LINK_CONTEXT);
}

enum evidence evidence_named(const char *name)
{
	return index_of(name, evidences, EVIDENCES, EVIDENCE_INFERRED);
}
