/*
 * What the notice has shown to each harness already.
 *
 * The state is in small files in told/, beside the database, since a hook must
 * not wait for the writer's lock. Only the hook knows that a notice was
 * delivered, so the hook writes them.
 */
#ifndef NOTICE_SHOWN_H
#define NOTICE_SHOWN_H

#include "scanner/base/json.h"

/* Never NULL. `subject` is a project, or "" for the state common to all. */
json_object *shown_read(const char *state_dir, const char *harness,
			const char *subject);

/* Adds a file to `files`, which the hook writes after showing the notice. */
void shown_propose(json_object *files, const char *state_dir,
		   const char *harness, const char *subject,
		   json_object *state);

/* Is there nothing at the path that json_set_bytes() put under `key`? */
bool shown_is_gone(json_object *state, const char *key);

/*
 * Removes the files of projects that have gone, and any other that names no
 * project and has not been written for a month.
 */
void shown_prune(const char *state_dir);

/* A short hash, by which a message is remembered. */
struct digest_text shown_key(const char *what);

#endif
