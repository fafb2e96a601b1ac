/* Searches every item on record for an indicator, as `grep` does. */
#ifndef REPORT_ITEM_SEARCH_H
#define REPORT_ITEM_SEARCH_H

#include "agent/lineage/source_spec.h"
#include "agent/search/file_search.h"
#include "agent/store/label.h"

enum item_search_flag {
	SEARCH_QUARANTINE = 1,	 /* also what is in quarantine */
	SEARCH_HISTORY = 2,	 /* every version */
	SEARCH_ANY_CASE_TOO = 4, /* only to set files.found_any_case */
};

/* A line that matches, however many versions of the file have had it. */
struct matching_line {
	char *file;
	const struct stored_match *match; /* in `version` */
	int64_t version, first;		  /* the last and first to have it */
	bool now, quarantined;
};

/* One copy of an item. Its present lines come first. */
struct matching_item {
	struct version latest; /* which may be a removal */
	int64_t item;	       /* that it is a copy of */
	VEC(struct matching_line) lines;
};

struct search_gap {
	enum unsearched why;
	char *path, *detail;
	int64_t version; /* the last that has the gap, or 0 if not an item's */
	bool blinds;	 /* the record does not leave this out by design */
};

/* All zeros is an empty result. */
struct item_search {
	/* Present holders first, then those in quarantine; each by name. */
	VEC(struct matching_item) items;
	VEC(struct search_gap) gaps;
	struct item_count searched, matched; /* copies count once */
	bool blind;			     /* some gap blinds */

	unsigned flags;
	struct indicator indicator, any_case;
	struct file_searcher files;
	struct table gap_keys, items_searched, items_matched;
};

/*
 * Takes `text` and `kind` as indicator_init() does. Release `s` even on
 * failure, and do not move it.
 */
int item_search(struct item_search *s, struct store *store, const char *text,
		unsigned kind, unsigned flags);
void item_search_release(struct item_search *s);

/*
 * Finds the items that now name a host or a URL, and nothing for any other
 * source. `given` is what the spec was parsed from.
 */
void item_search_mentions(struct item_search *s, struct store *store,
			  const struct source_spec *spec, const char *given);

/* Finds the items that now hold a revoked text. False if there is no text. */
bool item_search_containing(struct item_search *s, struct store *store,
			    const struct containing *c);

void matching_line_describe(json_object *o, const struct matching_item *item,
			    const struct matching_line *line);

/* Sets "mentions" to every line of every item. */
void mentions_describe(json_object *o, const struct item_search *s);

/* Sets "unsearched". */
void search_gaps_describe(json_object *o, const struct item_search *s);

#endif
