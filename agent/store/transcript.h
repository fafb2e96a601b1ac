/* How far each transcript has been read, and what must be read again. */
#ifndef STORE_TRANSCRIPT_H
#define STORE_TRANSCRIPT_H

#include "agent/store/store.h"
#include "scanner/base/json.h"
#include "scanner/harness/tally.h"

struct transcript {
	int64_t id; /* 0 until it is stored */
	int64_t offset;
	int64_t mark;	    /* a keyed hash of the bytes before the offset */
	bool skipping;	    /* the offset is inside a line that is too long */
	json_object *state; /* the reader's; the caller releases it */
	struct tally tally;

	/* Only for transcript_put(): */
	const char *harness;
	int64_t written; /* when the harness last added to it */
};

/* In the state: the size of a compressed file that was read to its end. */
#define STATE_COMPRESSED "compressed"

/* An unknown transcript is at its start. */
void transcript_get(struct store *s, const char *path, struct transcript *t);
void transcript_put(struct store *s, const char *path, struct transcript *t);

/* Nothing may be stored under the new path. */
void transcript_move(struct store *s, int64_t id, const char *path);

/* The caller frees the result. NULL if the transcript has been removed. */
char *transcript_path(struct store *s, int64_t id);
char *transcript_harness(struct store *s, int64_t id);

/* Has a file of this size been read to its end, and not been written since? */
bool transcript_is_read(struct store *s, const char *path, int64_t size,
			int64_t written);
bool transcript_is_known(struct store *s, const char *path);
void transcripts_get(struct store *s, struct strings *paths);
void transcript_remove(struct store *s, const char *path);

/* Visits transcripts by harness, latest first. The strings are borrowed. */
typedef void transcript_fn(void *context, const char *path,
			   const struct transcript *t);
void transcripts_each(struct store *s, transcript_fn *fn, void *context);

/*
 * Notes that a transcript has text of a session with no fingerprints, because
 * it was too old to take in or has expired. The text is reread if the session
 * turns out to have written a skill.
 */
void unread_put(struct store *s, const char *harness, const char *session,
		int64_t transcript);
bool unread_has(struct store *s, const char *harness, const char *session);

/*
 * Asks to reread all the unread text of a session and of its ancestors, even if
 * it is noted later.
 */
void reread_request(struct store *s, const char *harness, const char *session);

/*
 * The transcript that is being reread, or else the next that has to be. If
 * there is none, returns 0 and drops the requests.
 */
int64_t reread_next_transcript(struct store *s);

/* Is the transcript being reread for this session? */
bool reread_includes(struct store *s, const char *harness, const char *session,
		     int64_t transcript);
void reread_done(struct store *s, int64_t transcript);

#endif
