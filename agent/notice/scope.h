/* Does one harness load or obey an item, in a session that starts here? */
#ifndef NOTICE_SCOPE_H
#define NOTICE_SCOPE_H

#include "agent/config/settings.h"
#include "agent/store/version.h"

struct load_scope;

/*
 * Borrows its arguments, and reads nothing until the first question. `cwd` is a
 * real path.
 */
struct load_scope *scope_new(const struct settings *settings,
			     const char *harness, const char *cwd);
void scope_free(struct load_scope *s);

/* Reads the harness's settings now, if that has not been done. */
void scope_open(struct load_scope *s);

/* Where links and imports lead is looked up again when it is next needed. */
void scope_forget_walk(struct load_scope *s);

/*
 * Each says yes when it is unsure. The item may be gone. One in another
 * worktree of the repository does not load, and one in a subfolder of this
 * worktree may. `path` is real.
 */
bool scope_has(struct load_scope *s, const struct version *v);
bool scope_has_path(struct load_scope *s, const char *path);

/* Is it among the skills that the harness unpacks for itself? */
bool scope_is_bundled(struct load_scope *s, const char *path);

#endif
