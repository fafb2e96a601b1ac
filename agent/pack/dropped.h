/* The part of a local edit that an update undid. */
#ifndef PACK_DROPPED_H
#define PACK_DROPPED_H

#include "agent/store/blob.h"
#include "agent/store/composed.h"

/* The files of one skill at four times, oldest first. */
struct edit_history {
	const struct tree *original, *edited; /* before and after the edit */
	const struct tree *before, *after;    /* and the update */
};

/* Owns its strings. */
struct dropped_file {
	char *path;
	const char *remark; /* what the lines do not say, or NULL */
	VEC(struct dropped_line {
		bool returned; /* the edit had removed it; or else it is lost */
		size_t number; /* in the file that has it */
		struct buf text;
	}) lines;
};

struct dropped_files {
	struct dropped_file *v;
	size_t n, cap;
};

/*
 * Adds the files in which some of the edit held before the update and does not
 * after it. Content that cannot be loaded is remarked on, and raises no error.
 */
void dropped_find(struct dropped_files *out, content_fn *load, void *context,
		  const struct edit_history *h);

/* Leaves only the lost lines that are among `composed`. */
void dropped_keep(struct dropped_files *files,
		  const struct composed_lines *composed);
void dropped_release(struct dropped_files *files);

#endif
