/* A file as the statements that rules are matched against. */
#ifndef RULE_STATEMENTS_H
#define RULE_STATEMENTS_H

#include "scanner/base/table.h"
#include "scanner/text/diff.h"

/* A line, with those that a backslash or a pipe at its end joins to it. */
struct statement {
	struct span text;     /* valid UTF-8 */
	uint32_t first, last; /* from 1; 0 among binary bytes */
};

/* Indexes of statements. */
struct line_set {
	size_t *v;
	size_t n, cap;
};

struct statements {
	struct statement *v;
	size_t n, cap;
	struct strings copies; /* the texts that are not the file's own bytes */
	/* From a name to the line_set that assigns to it; made when needed. */
	struct table assignments;
	bool indexed;
	size_t allowance; /* of bytes, for all the inputs that are followed */
};

/* Borrows from `lines`. */
void statements_init(struct statements *p, const struct lines *lines);

/* Reads the ASCII in any bytes, as a shell would run it. */
void statements_init_binary(struct statements *p, struct span bytes);
void statements_release(struct statements *p);

/*
 * Adds the statements that give those in the set their meaning: the rest of a
 * call or a here-document, what a colon introduces, and what assigns to the
 * variables in them. Returns false if a limit left some out.
 */
bool statements_add_inputs(struct statements *p, struct line_set *set);

/* Sorts the set, and drops repeats. */
void line_set_sort(struct line_set *set);

/* For a table from names to sets. Add indexes in ascending order. */
void line_sets_add(struct table *sets, struct span name, size_t i);
void line_sets_release(struct table *sets);

/* The text, trimmed, less the marks of the lists and quotations it is in. */
struct span skip_list_marks(struct span text);

#endif
