/* How far each transcript has been read. */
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
	json_object *state; /* the reader's; the caller puts it */
	struct tally tally;

	/* Only for transcript_put(): */
	const char *harness;
	int64_t written; /* when the harness last added to it */
};

/* One that is not known is at its start. */
void transcript_get(struct store *s, const char *path, struct transcript *t);
void transcript_put(struct store *s, const char *path, struct transcript *t);

/* NULL if it has been forgotten. */
char *transcript_path(struct store *s, int64_t id);
char *transcript_harness(struct store *s, int64_t id);

/* Has it been read to this size, and not been written since? */
bool transcript_is_read(struct store *s, const char *path, int64_t size,
			int64_t written);
void transcripts_get(struct store *s, struct strings *paths);
void transcript_remove(struct store *s, const char *path);

/* Goes through them by harness, the latest first. The strings are borrowed. */
typedef void transcript_fn(void *context, const char *path,
			   const struct transcript *t);
void transcripts_each(struct store *s, transcript_fn *fn, void *context);

#endif
