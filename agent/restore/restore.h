/* Plans that put earlier versions back. They fail only with a message. */
#ifndef RESTORE_RESTORE_H
#define RESTORE_RESTORE_H

#include "agent/change/plan.h"

/*
 * Replaces a skill's latest version with the last in which it was in service,
 * or in which it had `file` unless that is NULL.
 */
int restore_choose(struct store *s, struct version *v, const char *file);

/* Replaces a skill's latest version with the one that it had then. */
int restore_choose_at(struct store *s, struct version *v, int64_t time);

/* The whole of a version, or with `file` just that file or folder of it. */
int restore_version(struct plan *p, const struct version *v, const char *file);

/*
 * If a skill is gone only because its link is, puts just that back, since its
 * files may have been worked on unseen. Else false.
 */
bool restore_link(struct plan *p, const struct version *latest);

/*
 * Each skill that was at or below an absolute path, as and where it was. Skills
 * that have come since stay.
 */
int restore_under(struct plan *p, const char *dir, int64_t time);

/* What is left to take back of an operation. */
int restore_undo(struct plan *p, int64_t id);

#endif
