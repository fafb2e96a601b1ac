/* The versions of each copy in order, and the copies that were at a path. */
#ifndef USES_TIMELINE_H
#define USES_TIMELINE_H

#include "agent/store/link.h"

struct timeline {
	int64_t item;
	struct versions versions; /* oldest first, and never empty */
	/* Each path, real or not, that has led to the copy. */
	struct strings paths;
};

/* It reads every version once, so the results last until it is released. */
struct timelines {
	struct store *store;
	VEC(struct timeline *) all;
	struct table by_skill, by_path, by_name;
	struct table texts; /* of main files, by their tree */
};

struct timeline_list {
	const struct timeline **v;
	size_t n, cap;
};

void timelines_init(struct timelines *t, struct store *s);
void timelines_release(struct timelines *t);

/*
 * The copy that was at the path, or at the nearest folder above it, closest to
 * that time. NULL if none has ever been.
 */
const struct timeline *timeline_at(const struct timelines *t, const char *path,
				   int64_t time);

/* The copies that a harness may have called by this name, or NULL. */
const struct timeline_list *timelines_named(const struct timelines *t,
					    const char *name);

/* The newest version written by `time`, or NULL. It may be a removal. */
const struct version *timeline_version_at(const struct timeline *line,
					  int64_t time);

/* The version after `v`, or NULL. If `v` is NULL, the first. */
const struct version *timeline_next(const struct timeline *line,
				    const struct version *v);

const struct file_text *timelines_main_text(struct timelines *t,
					    const struct version *v);

#endif
