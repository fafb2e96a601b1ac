/* Searches the files of stored trees for an indicator, each content once. */
#ifndef SEARCH_FILE_SEARCH_H
#define SEARCH_FILE_SEARCH_H

#include "agent/store/store.h"
#include "scanner/base/table.h"
#include "scanner/text/indicator.h"
#include "scanner/tree/tree.h"

/* Why a file, or a part of an item, was not searched in full. */
enum unsearched {
	SEARCHED,
	UNSEARCHED_DAMAGED,
	UNSEARCHED_FORGOTTEN,
	UNSEARCHED_UNREADABLE,
	UNSEARCHED_COSTLY,
	UNSEARCHED_LARGE,
	UNSEARCHED_PARTIAL,
	/* The record leaves the rest out by design. */
	UNSEARCHED_LINK,
	UNSEARCHED_CREDENTIAL,
	UNSEARCHED_MASKED,
	UNSEARCHED_IGNORED,
	UNSEARCHED_UNCOVERED,
	UNSEARCHED_END
};

/* One word for JSON, and a clause for people. */
const char *unsearched_name(enum unsearched why);
const char *unsearched_message(enum unsearched why);

struct stored_match {
	/* From 1. Both are 0 for a file's hash, and for a link's target. */
	size_t line, last;
	enum indicator_how how;
	/* Only with `quote`. The texts are cut, and their secrets masked. */
	char *text, *decoded;
	uint64_t identity; /* equal for equal lines */
};

struct stored_matches {
	struct stored_match *v;
	size_t n, cap;
	enum unsearched unsearched; /* there may be matches even so */
};

struct file_searcher {
	struct store *store;
	const struct indicator *indicator;
	/* These two may be set after file_search_init(). */
	bool quote;
	const struct indicator *any_case; /* the same text, in any case */
	bool found_any_case;

	bool keyed; /* the indicator is a hash, which a credential has as: */
	struct digest keyed_digest;
	struct table results;
	struct buf filter;
};

/* Borrows the store and the indicator. */
void file_search_init(struct file_searcher *s, struct store *store,
		      const struct indicator *x);
void file_search_release(struct file_searcher *s);

/* The search owns the result, which is the same for files of equal content. */
const struct stored_matches *file_search(struct file_searcher *s,
					 const struct tree_file *f);

/* Takes what file_filter_put() does. */
typedef void file_filter_fn(void *context, const struct digest *hash,
			    struct span filter);

/*
 * Makes the filters of the files that the version in entry `seq` changed, and
 * an empty one for each content that they replace. With `every_file`, makes all
 * that the version lacks.
 */
void file_search_prepare(struct store *s, int64_t seq, bool every_file,
			 file_filter_fn *fn, void *context);

/* Drops the filters that no latest version needs, and asks for the missing. */
struct versions;
void file_search_prune(struct store *s, const struct versions *latest);

#endif
