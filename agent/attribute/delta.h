/* What one version changed, laid out for finding who did it and from what. */
#ifndef ATTRIBUTE_DELTA_H
#define ATTRIBUTE_DELTA_H

#include "agent/lineage/added.h"
#include "agent/record/recorder.h"
#include "scanner/match/query.h"

struct delta_file {
	const struct tree_file *file; /* NULL if it is gone */
	int64_t written;
	enum sameness same; /* if an earlier version had the whole file */
	bool composed;	    /* a session wrote it from sources of its own */
	size_t first, end;  /* its range of the delta's lines */
};

/* A path that a call would have named, as a keyed hash. */
struct delta_path {
	int64_t key;
	size_t file; /* an index into the delta's files, or DELTA_ALL */
	bool above;  /* a folder that holds the skill */
};

#define DELTA_ALL SIZE_MAX /* the path bears on every file */

struct delta_line {
	size_t file, line; /* as in struct line_id */
	char *text;
	bool front_matter;
};

struct delta {
	struct version version;
	struct version previous; /* all zeros for a first version */
	struct version_files after;
	VEC(struct delta_file) files; /* never empty; the main one is first */
	VEC(struct delta_path) paths; /* DELTA_ALL first, then by file */

	/* The added lines, after delta_read_lines(). `query` has them too. */
	VEC(struct delta_line) lines;
	struct query query;
	bool partial; /* the added text went past ADDED_TEXT_MAX */
	bool lines_read;
	/* Only files with at most this sameness have their lines read. */
	enum sameness read_upto;
};

/* Loads the version in entry `seq`. Release `d` even if this fails. */
int delta_load(struct delta *d, struct recorder *r, int64_t seq);
void delta_read_lines(struct delta *d, struct recorder *r); /* idempotent */
void delta_release(struct delta *d);

/* As query_probe(), in the text of the previous version. */
uint8_t *delta_probe_previous(const struct delta *d, struct recorder *r);

/* Is this the skill's first version? */
bool delta_is_new(const struct delta *d);

/* Does an added line have anything that a fingerprint would hold? */
bool delta_has_words(const struct delta *d, size_t line);

#endif
