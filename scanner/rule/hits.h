/* Judges what the text of an item's files does, by the rules about lines. */
#ifndef RULE_HITS_H
#define RULE_HITS_H

#include "scanner/base/table.h"
#include "scanner/rule/rulebook.h"

/* For one rule in one file. */
#define HITS_MAX 1000

struct hit {
	const struct rule *rule;
	/* A hash of the rule's name and of what the lines involved say. */
	char id[17];
	size_t line; /* from 1, as in lines_init(); 0 among binary bytes */
	/* Every line involved, in order, `line` among them unless it is 0. */
	VEC(size_t) lines;
	char *text; /* the line or a part of it, with secrets masked */
	/* The line and its continuations: trimmed, whole, and not masked. */
	struct buf statement;
	size_t at;	/* where the match starts in `statement` */
	bool undecided; /* a pattern gave up */
	enum excuse excuse;
};

/* The hits in one file, by line and then by rule. Those of line 0 are last. */
struct hits {
	struct hit *v;
	size_t n, cap;
	bool binary;  /* the file has no lines */
	bool limited; /* some rule reached HITS_MAX */
	bool late;    /* the deadline cut the search short */
};

/* The search of one item. All but `book` and `kind` may be left zero. */
struct hit_search {
	const struct rulebook *book;
	enum item_kind kind;
	const char *folder; /* absolute, that paths start from; for `except` */
	int64_t deadline;   /* by the steady clock */
	void *context;
	/*
	 * May spare the search of a rule in the lines from `first` to `last`,
	 * which count from 1. Both are 0 for binary bytes. A hit is kept if any
	 * line involved is wanted.
	 */
	bool (*wants)(void *context, const struct rule *r, size_t first,
		      size_t last);
	/*
	 * The paths of all the item's files, and a function that appends the
	 * bytes of one, or returns false. They are read only if a test has a
	 * hit, to see whether the item uses it. Without them no test is
	 * excused.
	 */
	const struct strings *files;
	item_read_fn *read;

	/* Private: */
	struct table idle_tests;
	bool tests_known;
};

void hit_search_release(struct hit_search *s);

/* Is the file a test that nothing in the item says to read or run? */
bool hit_search_excuses(struct hit_search *s, const char *path);

/*
 * Fills `out` with the hits in one file. `path` is within the item, or the base
 * name of an item that is one file. Origins, writers and `found` are left to
 * the caller.
 */
void hits_find(struct hits *out, struct hit_search *s, const char *path,
	       struct span bytes);
void hits_release(struct hits *hits);

/* "together with line 7", for the caller to free; or NULL. */
char *hit_other_lines(const struct hit *hit);

#endif
