/* Coverage: the roots and projects that are watched, and the gaps. */
#ifndef STORE_COVERAGE_H
#define STORE_COVERAGE_H

#include "agent/store/chain.h"

/* A time during which, or a place in which, changes may have been missed. */
struct gap {
	const char *cause; /* one word; skilltrail(7) lists them */
	const char *path;  /* may be empty */
	const char *detail;
	int64_t from, to; /* both 0 for a gap that still lasts */
};

void gap_append(struct store *s, const struct gap *gap);

/* Returns the body, which owns the gap's strings. */
json_object *gap_from_entry(struct gap *gap, const struct entry *e);

/* A gap that still lasts, shown as one line of `status`. Owns its strings. */
struct coverage_note {
	char *cause, *path, *detail;
};

/*
 * Two causes are listed but are not gaps: a folder that the rules leave out,
 * and a file whose changes make no version.
 */
#define COVERAGE_IGNORED "ignored"
#define COVERAGE_UNCOVERED "uncovered"

struct coverage_notes {
	struct coverage_note *v;
	size_t n, cap;
};

/* For each cause. One more note, with no path, stands for all the rest. */
#define COVERAGE_NOTES_MAX 20

/* Does nothing if the list has a note with this cause and path. */
void coverage_add(struct coverage_notes *list, const char *cause,
		  const char *path, const char *detail);

/* For a path that failed with errno `error`. A path that is gone is no gap. */
void coverage_add_unreadable(struct coverage_notes *list, const char *path,
			     int error);
void coverage_remove(struct coverage_notes *list, const char *cause,
		     const char *path);
void coverage_release(struct coverage_notes *list);
void coverage_get(struct store *s, struct coverage_notes *out);

/* Replaces the stored notes, and chains a gap for each that is new. */
void coverage_put(struct store *s, const struct coverage_notes *now);

/* The roots that have been walked. */
bool root_known(struct store *s, const char *path);
void root_add(struct store *s, const char *path);
void roots_get(struct store *s, struct strings *out);

/* Drops every stored root that is not in `roots`. */
void roots_keep(struct store *s, const struct strings *roots);

/* A folder in which a session has worked. */
void project_put(struct store *s, const char *path);
bool project_known(struct store *s, const char *path);
void project_remove(struct store *s, const char *path);

/* Adds the projects that were last seen before `time`. */
void projects_get(struct store *s, int64_t time, struct strings *out);

#endif
