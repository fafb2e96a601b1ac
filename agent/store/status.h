/* The figures of `status`: what the record covers, missed, and weighs. */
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
	bool judged;	/* a transcript shows whether the reader is blind */
	char *blind_on; /* the transcript that shows it blind, or NULL */
};

struct readers_status {
	struct reader_status *v;
	size_t n, cap;
};

struct past_gap {
	struct gap gap;	   /* `to` is when it was recorded */
	json_object *body; /* owns the gap's strings */
};

struct store_status {
	int64_t last_scan; /* when the record last matched the disk */
	int64_t entries, versions, sessions, sources, gaps;
	int64_t history_read; /* in percent */
	int64_t backlog;      /* versions to attribute */
	int64_t fingerprint_bytes;
	int64_t skills, other_items;
	int64_t uncovered; /* skills that are under no root now */
	int64_t unreadable_lines;
	VEC(struct root_status) roots;
	struct readers_status readers;
	VEC(struct past_gap) recent_gaps; /* newest first */
	struct coverage_notes coverage, ignored, not_covered;
	struct {
		int64_t replacements, replaced;
		const char *fault; /* from fingerprint_key_check() */
	} key;
};

void status_get(struct store_status *status, struct store *s);
void status_release(struct store_status *status);

/* Is the harness writing transcripts that its reader cannot make sense of? */
bool status_is_blind(struct store *s, const char *harness);

/* What the state folder takes on the disk, in bytes. The parts add up. */
struct disk_usage {
	int64_t total;
	int64_t content;      /* of every version */
	int64_t fingerprints; /* of sources, and of the lines of versions */
	int64_t runtime;      /* copies of logs and databases */
	int64_t quarantine;
	int64_t free;	/* in the database, which `gc` gives back */
	int64_t record; /* the chain, its indexes, and all else */
};

struct disk_usage disk_usage_measure(struct store *s);

struct skill_usage {
	int64_t skill;
	int64_t bytes; /* of the blobs that it was the first to refer to */
};

struct skill_usages {
	struct skill_usage *v;
	size_t n, cap;
};

/* Largest first. Slow: it reads the tree of every version. */
void disk_usage_by_skill(struct store *s, struct skill_usages *out);

#endif
