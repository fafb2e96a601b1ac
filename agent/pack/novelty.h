/* The hosts, commands and scripts that one tree has and an older one lacked. */
#ifndef PACK_NOVELTY_H
#define PACK_NOVELTY_H

#include "agent/store/blob.h"
#include "scanner/rule/traits.h"
#include "scanner/tree/tree.h"

/* One new thing, at the place where it matters most. Owns its strings. */
struct novelty {
	enum trait_kind kind;
	char *subject; /* as in struct trait; or the path of a file */
	char *file;
	size_t line;	  /* 0 if the file has no new line, or is not text */
	char *text;	  /* an excerpt of that line without secrets, or NULL */
	size_t places;	  /* how many lines have it */
	bool is_file;	  /* the file itself is the script or the hook */
	bool changed;	  /* that file is not new */
	bool local;	  /* a session wrote the line here; set by the caller */
	bool minor;	  /* it is only in tests, changelogs and the like */
	int rank, weight; /* of the trait and of its file, for the order */
};

/* The most dangerous first. */
struct novelties {
	struct novelty *v;
	size_t n, cap;
	struct strings unread; /* changed files that were not read in full */
};

/*
 * A line or a file that has only moved is not new. Content that cannot be
 * loaded counts as unread, and `load`'s error is cleared.
 */
void novelties_find(struct novelties *out, const struct trait_rules *rules,
		    content_fn *load, void *context, const struct tree *before,
		    const struct tree *after);

/*
 * The same in a hurry: it leaves out findings, and tests and the like. If a
 * file is large or the steady clock passes `deadline`, it lists only hooks'
 * files.
 */
void novelties_glance(struct novelties *out, const struct trait_rules *rules,
		      content_fn *load, void *context,
		      const struct tree *before, const struct tree *after,
		      int64_t deadline);
void novelties_release(struct novelties *list);

#endif
