/* How the result of a search of the items looks. */
#ifndef CLI_MATCHES_H
#define CLI_MATCHES_H

#include "agent/cli/output.h"
#include "agent/report/item_search.h"

/*
 * Prints each item with its lines, and copies with the same lines only once.
 * A brief listing is cut short, and counts what it leaves out.
 */
void print_matches(struct output *out, const struct item_search *s, bool brief);

/* Prints the path of each file that matches, once. */
void print_matching_paths(struct output *out, const struct item_search *s);

/* Prints what was not searched: all of it, or only what makes it blind. */
void print_search_gaps(struct output *out, const struct item_search *s,
		       bool all);

/* As in "2 skills (5 copies in all)". Returns the number of items. */
size_t format_match_count(struct buf *out, const struct item_search *s);

/*
 * For the result of item_search_mentions(): says how many items name the
 * source, and how to revoke them. Prints nothing if none does.
 */
void print_mentions_advice(struct output *out, const struct item_search *s);

#endif
