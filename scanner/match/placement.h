/*
 * Finds the lines of a call's hunks in a later state of the file, from keyed
 * hashes alone. Two lines are equal if they have the same words.
 */
#ifndef MATCH_PLACEMENT_H
#define MATCH_PLACEMENT_H

#include "scanner/source/hunks.h"
#include "scanner/text/diff.h"
#include "scanner/text/hasher.h"

/* Replaces `out` with the hunks in the form that is stored. */
void placement_hash_hunks(struct buf *out, const struct hasher *h,
			  struct span hunks);

struct file_line {
	size_t start, end; /* in `words` */
	uint64_t hash;
	size_t next; /* with the same hash, counted from 1; or 0 */
};

/* A file, prepared for placing many calls' hunks in it. */
struct hashed_file {
	const struct hasher *hasher;
	struct buf words; /* of all the lines, each word followed by a space */
	VEC(struct file_line) lines;
	struct map by_hash; /* to the first of `lines`, counted from 1 */
	size_t budget;	    /* the bytes that may yet be searched for parts */
};

void hashed_file_init(struct hashed_file *f, const struct hasher *h,
		      const struct lines *lines);
void hashed_file_release(struct hashed_file *f);

/* A line of the file that a line of the hunks may have become. */
struct placed_line {
	size_t line;
	size_t from; /* tells the lines of the hunks apart */
	/* HUNK_PART only if the file's line has more than the part. */
	enum hunk_tag tag;
	bool sure; /* by its length, or by the lines around it */
};

/* All zeros is empty. The caller frees `v`. */
struct placement {
	struct placed_line *v;
	size_t n, cap;
	size_t missing;	   /* new lines with words that were not found */
	bool part_missing; /* a part was not found, or it was only a cut */
	bool spelled;	   /* some line has HUNK_SPELLED */
};

/* Replaces `out`. The places of one line of the hunks are adjacent. */
void placement_find(struct placement *out, struct hashed_file *f,
		    struct span hashed_hunks);

#endif
