/* What the record covers, and what it missed. */
#ifndef STORE_STATUS_H
#define STORE_STATUS_H

#include "agent/store/coverage.h"

struct root_status {
	char *path;
	bool exists;
	int64_t skills;
};

/* The sums over one harness's transcripts. */
struct reader_status {
	char *harness;
	int64_t transcripts, records, unknown, unreadable;
	bool judged;	/* a transcript has shown whether it is blind */
	char *blind_on; /* the transcript that shows it to be, or NULL */
};

struct readers_status {
	struct reader_status *v;
	size_t n, cap;
};

struct past_gap {
	struct gap gap;	   /* `to` is when it was recorded */
	json_object *body; /* owns its strings */
};

struct store_status {
	int64_t looked; /* when the disk was last looked at */
	int64_t entries, versions, sessions, sources, gaps;
	int64_t history_read; /* in percent */
	int64_t backlog;      /* versions to attribute */
	int64_t fingerprint_bytes;
	int64_t skills, uncovered; /* the latter are under no root now */
	int64_t unreadable_lines;
	VEC(struct root_status) roots;
	struct readers_status readers;
	VEC(struct past_gap) recent_gaps; /* newest first */
	struct notices notices, ignored, not_covered;
	struct {
		int64_t replacements, replaced;
		const char *fault; /* or NULL */
	} key;
};

void status_get(struct store_status *status, struct store *s);
void status_release(struct store_status *status);

/* Is the harness writing transcripts that its reader cannot make sense of? */
bool status_is_blind(struct store *s, const char *harness);

#endif
