/* Which move of a repository's HEAD, if any, made a version. */
#ifndef NOTICE_MOVES_H
#define NOTICE_MOVES_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

enum moved_by { MOVED_BY_NOTHING, MOVED_BY_SWITCH, MOVED_BY_PULL };

/* What has been read of each repository. All zeros is empty. */
struct move_cache {
	struct table work_trees;
};

/*
 * Goes by the reflog, and by the files of the commits that it names. A switch
 * is any move but a pull, and makes no version that a session has added to. If
 * the repository cannot be read, nothing moved.
 */
enum moved_by version_moved_by(struct move_cache *cache, struct store *s,
			       const struct version *v);
void move_cache_release(struct move_cache *cache);

bool version_is_by_session(struct store *s, const struct version *v);

#endif
