/*
 * What a call says about its answer: the stretches of text that will follow one
 * another in it, and the form of each. "cat a; echo ---; git diff" has three.
 */
#ifndef SOURCE_SECTION_H
#define SOURCE_SECTION_H

#include "scanner/base/digest.h"
#include "scanner/source/action.h"

/* A call with more sections has none, and its answer is left whole. */
#define SECTIONS_MAX 256

enum section_form {
	SECTION_PLAIN,	/* text of its sources, whatever that may claim */
	SECTION_LABEL,	/* one line that the call spells out */
	SECTION_STORED, /* the file `path` as a repository has it */
	SECTION_HEADED, /* files, each after a line that names it */
	SECTION_GREP,
	SECTION_DIFF,
	SECTION_PAGES, /* a tool's answer, which may name its pages */
	SECTION_FORMS
};

enum section_flag {
	SECTION_INCIDENTAL = 1, /* as from ls; see struct flow */
	SECTION_ONE_FILE = 2,	/* the call names the file that it shows */
	SECTION_VERBATIM = 4,	/* its lines are unchanged from the disk */
	SECTION_GIT = 8,
	SECTION_SEARCH = 16,   /* the tool is called a search */
	SECTION_NUMBERED = 32, /* each line follows its number and a tab */
};

/* Text of a call. It is kept as a hash, since sections are stored. */
struct label {
	size_t size;
	int64_t hash;
};

/* Owns its strings, any of which may be NULL. */
struct section {
	enum section_form form;
	struct inputs sources;
	unsigned flags;
	char *tool; /* that prints it */
	char *dir;  /* where the relative paths in it start */
	/*
	 * The file that it shows, or a pattern for several. In a diff of two
	 * files, `other` is the second.
	 */
	char *path, *other;
	size_t skipped; /* the lines of `path` that come before it */
	size_t lines;	/* it has at most so many, unless this is 0 */
	/* A label is all in `before`. A heading has the path between the two.
	 */
	struct label before, after;
};

/* `key` may be NULL. label_of(text, key) is label_hide(label_of(text, NULL)).
 */
struct label label_of(struct span text, const struct digest *key);
struct label label_hide(struct label label, const struct digest *key);
bool label_is(struct label label, struct span text, const struct digest *key);

/* Adds a section, which lasts until the next is added. Copies the strings. */
struct section *sections_add(struct sections *list, enum section_form form,
			     const char *tool, const char *dir);
void sections_add_all(struct sections *list, const struct sections *more);

/* Drops all but the first `n`. */
void sections_truncate(struct sections *list, size_t n);
void sections_release(struct sections *list);

/* Could an answer with these sections be cut at all? */
bool sections_divide(const struct sections *list);

#endif
