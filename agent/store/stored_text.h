/*
 * Stored texts: every text that has a fingerprint.
 *
 * These are the sources that sessions read, until they expire, and the lines
 * that each version added to each of its files.
 */
#ifndef STORE_STORED_TEXT_H
#define STORE_STORED_TEXT_H

#include "agent/store/session.h"
#include "agent/store/version.h"

/* Either `source` or `skill` is 0. */
struct stored_text {
	int64_t source, session, fingerprint;
	int64_t skill, version, seq;
	size_t file;
	int64_t time;	  /* when the text was read or written */
	int64_t recorded; /* when it was read, or entered the chain */
	uint64_t place;	  /* one for each locator and skill, within a search */
};

/* `locator` and `skill_file` are a source's, and may be empty. */
struct stored_text_row {
	struct stored_text text;
	enum source_kind kind;
	const char *locator, *skill_file;
	struct input through;
};

/* The row is borrowed. */
typedef void stored_text_fn(void *context, const struct stored_text_row *row);

/*
 * Visits the sources read by `until`, grouped by fingerprint, the newest
 * fingerprint first.
 */
void stored_text_sources(struct store *s, int64_t until, stored_text_fn *fn,
			 void *context);

/* The same, for those whose fingerprints' ids are from `first` to `last`. */
void stored_text_sources_of(struct store *s, int64_t first, int64_t last,
			    int64_t until, stored_text_fn *fn, void *context);

/* Visits the files of the versions recorded by `until`, newest first. */
void stored_text_files(struct store *s, int64_t until, stored_text_fn *fn,
		       void *context);

/* About how many rows those two functions would visit. */
size_t stored_text_count(struct store *s, int64_t sources_until,
			 int64_t files_until);

/* Replaces `out` with the text's fingerprint. */
void stored_text_fingerprint(struct store *s, const struct stored_text *t,
			     struct buf *out);

/* The entry up to which all versions have their fingerprints. */
int64_t stored_text_last_seq(struct store *s);
void stored_text_set_last_seq(struct store *s, int64_t seq);

/* The entry of the first version after `seq`, or 0. */
int64_t stored_text_next_version(struct store *s, int64_t seq);
void stored_text_put_file(struct store *s, const struct version *v, size_t file,
			  int64_t written, struct span fingerprint);

/* Drops the fingerprints of versions, which are then made again. */
void stored_text_reset(struct store *s);

#endif
