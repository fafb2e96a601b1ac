/* Work that has killed its process, and is not tried again unless asked for. */
#ifndef STORE_SET_ASIDE_H
#define STORE_SET_ASIDE_H

#include "agent/store/coverage.h"

/* These are about one version, which is named by its entry. */
#define WORK_FINGERPRINT "fingerprint" /* of the lines that it added */
#define WORK_RECHECK "screen"	       /* of its text, for what was revoked */
#define WORK_SEARCH "search"	       /* of the whole store for origins */
#define WORK_REVIEW "review"	       /* even without that search */

/* These are about a path, and have the entry 0. */
#define WORK_SKILL "skill"	     /* making its next version */
#define WORK_TRANSCRIPT "transcript" /* reading on in it */

#define NOTICE_SET_ASIDE "set-aside"

/* `cause` is a clause for people, such as "reading it ran out of memory". */
void set_aside_put(struct store *s, const char *work, const char *path,
		   int64_t seq, const char *cause);
bool set_aside_has_version(struct store *s, const char *work, int64_t seq);
bool set_aside_has_path(struct store *s, const char *work, const char *path);
bool set_aside_exists(struct store *s);

/* Adds a notice for each path that has some. */
void set_aside_notices(struct store *s, struct notices *out);

/* Puts all of it back among the work that is to be done. */
void set_aside_take_back(struct store *s);

#endif
