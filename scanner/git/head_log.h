/* How a work tree's HEAD came to a commit, by the messages in its reflog. */
#ifndef GIT_HEAD_LOG_H
#define GIT_HEAD_LOG_H

#include "scanner/base/buf.h"

/* Appends the reflog of the work tree at `top`, if it can be read. */
void head_log_read(struct buf *log, const char *top);

/* Was the commit made in this work tree, other than by a merge? */
bool head_log_made(struct span log, const char *commit);

/*
 * Did HEAD get there by a reset, a rebase or a merge that was no fast-forward?
 */
bool head_log_rewrote(struct span log, const char *commit);

#endif
