/* Plans the return of earlier versions, and the undoing of operations. */
#ifndef RESTORE_RESTORE_H
#define RESTORE_RESTORE_H

#include "agent/change/plan.h"

/*
 * Replaces `v`, a skill's latest version, with the last one that was in
 * service; or with the last that had `file`, unless that is NULL.
 */
int restore_choose(struct store *s, struct version *v, const char *file);

/* Replaces `v`, a skill's latest version, with its version at `time`. */
int restore_choose_at(struct store *s, struct version *v, int64_t time);

/*
 * Restores a whole version with the links that led to it or, unless `file` is
 * NULL, that file or folder.
 */
int restore_version(struct plan *p, const struct version *v, const char *file);

/* As restore_version(), into another copy, of which `latest` is the latest. */
int restore_into(struct plan *p, const struct version *v,
		 const struct version *latest, const char *file);

/*
 * If a skill is gone only because its link is, restores just the link, since
 * the files may have been edited unseen. Otherwise returns false.
 */
bool restore_link(struct plan *p, const struct version *latest);

/*
 * Restores each skill that was at or below an absolute path at `time`, or was
 * linked from there, as and where it was. Skills and links that have come since
 * stay.
 */
int restore_under(struct plan *p, const char *dir, int64_t time);

/* Undoes the parts of an operation that have not been undone yet. */
int restore_undo(struct plan *p, int64_t id);

#endif
