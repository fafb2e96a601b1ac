/* What one version changed, laid out for finding who did it and from what. */
#ifndef ATTRIBUTE_DELTA_H
#define ATTRIBUTE_DELTA_H

#include "agent/lineage/added.h"
#include "agent/record/recorder.h"
#include "scanner/match/query.h"

struct delta_file {
	const struct tree_file *file; /* NULL if it is gone */
	int64_t written;
	size_t first, end; /* its lines */
};

/* A path that a call would have named, as a keyed hash. */
struct delta_path {
	int64_t key;
	size_t file; /* or DELTA_ALL */
	bool above;  /* a folder that holds the skill */
};

#define DELTA_ALL SIZE_MAX

struct delta_line {
	size_t file, line; /* as in struct line_id */
	char *text;
	bool front_matter;
};

struct delta {
	struct version version, previous;
	struct version_files after;
	VEC(struct delta_file) files; /* never empty; SKILL.md comes first */
	VEC(struct delta_path) paths;

	/* After delta_read_lines(), which may be repeated. The draft has the
	 * same lines. */
	VEC(struct delta_line) lines;
	struct query query;
	bool partial, lines_read;
};

/* Release it either way. */
int delta_load(struct delta *d, struct recorder *r, int64_t seq);
void delta_read_lines(struct delta *d, struct recorder *r);
void delta_release(struct delta *d);

/* The most text that delta_read_lines() can take in, in bytes. */
size_t delta_size(const struct delta *d);

/* Is this the skill's first version? */
bool delta_is_new(const struct delta *d);

/* Has an added line anything that a fingerprint would hold? */
bool delta_has_words(const struct delta *d, size_t line);

#endif
