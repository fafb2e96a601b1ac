/* The lines that a version added, and their fingerprints. */
#ifndef LINEAGE_ADDED_H
#define LINEAGE_ADDED_H

#include "agent/store/version.h"
#include "scanner/text/diff.h"

/* Added text past this much, in one version, is not examined. */
#define ADDED_TEXT_MAX MIB

struct added_line {
	size_t line;
	struct span text; /* without its line end */
	bool follows;	  /* the previous line of the file was added too */
};

struct added_lines {
	struct added_line *v;
	size_t n, cap;
	bool partial; /* the budget ran out */
	struct buf content, converted;
	struct span text; /* the whole file */
};

/* Reads one file's added lines, and takes their bytes from `budget`. */
void added_read(struct added_lines *a, struct store *s,
		const struct version_files *files, size_t file, size_t *budget);
void added_release(struct added_lines *a);

/*
 * The number of lines that front matter takes in a main file, or any SKILL.md.
 */
size_t added_front_matter(const struct added_lines *a, const struct tree *tree,
			  const struct tree_file *f);

/* Calls `fn` with the fingerprint of what entry `seq` added to each file. */
typedef void added_fn(void *context, const struct version *v, size_t file,
		      int64_t written, struct span fingerprint);
void added_fingerprint(struct store *s, const struct hasher *hasher,
		       int64_t seq, added_fn *fn, void *context);

#endif
