/* Work that killed its process, and is not tried again unless asked for. */
#ifndef STORE_SET_ASIDE_H
#define STORE_SET_ASIDE_H

#include "agent/store/coverage.h"

/* Work on one version, which is named by its entry: */
#define WORK_FINGERPRINT "fingerprint" /* hashing its added lines */
#define WORK_RECHECK "screen"	       /* searching it for revoked text */
#define WORK_SEARCH "search"	       /* searching the store for its origins */
#define WORK_REVIEW "review"	       /* a review, even without that search */

/* Work on a path, with the entry 0: */
#define WORK_SKILL "skill"	     /* making its next version */
#define WORK_TRANSCRIPT "transcript" /* reading more of it */

#define COVERAGE_SET_ASIDE "set-aside"

/* `cause` is a clause for people, such as "reading it ran out of memory". */
void set_aside_put(struct store *s, const char *work, const char *path,
		   int64_t seq, const char *cause);
bool set_aside_has_version(struct store *s, const char *work, int64_t seq);
bool set_aside_has_path(struct store *s, const char *work, const char *path);
bool set_aside_exists(struct store *s);

/* Adds a note for each path that has work set aside. */
void set_aside_coverage(struct store *s, struct coverage_notes *out);

/* Queues all the work again. */
void set_aside_retry(struct store *s);

#endif
