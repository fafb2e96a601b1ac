/* Links the lines of a draft to the sources of one session. */
#ifndef ATTRIBUTE_MATCH_H
#define ATTRIBUTE_MATCH_H

#include "scanner/attribute/draft.h"
#include "scanner/attribute/origin.h"

/* For one line. Text that more places have tells nothing about any of them. */
#define MATCHES_MAX 8

struct match_source {
	uint8_t *hits; /* from draft_probe() */
	size_t size;   /* from print_count() */
	/* Two readings of one page are one place, and lie side by side. */
	size_t place;
};

struct match {
	size_t line, source;
	enum link link;
	int score; /* the percentage of the line that is shared */
};

struct matches {
	struct match *v;
	size_t n, cap;
};

/* May this source be an origin of this line? */
typedef bool match_filter(void *context, size_t line, size_t source);

/*
 * Adds matches in the order of the lines, with at most one for each place.
 * The time is linear in the words times the sources.
 */
void match_lines(struct matches *out, const struct draft *d,
		 const struct match_source *sources, size_t n,
		 match_filter *allowed, void *context);

#endif
