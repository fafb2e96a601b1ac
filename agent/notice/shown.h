/*
 * What a harness has been told already. These are small files beside the
 * database, since a hook must not wait for the writer's lock. Only the hook
 * knows that a notice was delivered, so it is the one to write them.
 */
#ifndef NOTICE_SHOWN_H
#define NOTICE_SHOWN_H

#include "scanner/base/json.h"

/* Never NULL. `subject` is a project, or "" for what holds in every one. */
json_object *shown_read(const char *state_dir, const char *harness,
			const char *subject);

/* Adds a file to those that the hook is to write once it has told the rest. */
void shown_propose(json_object *files, const char *state_dir,
		   const char *harness, const char *subject, json_object *told);

/* For work that is done ahead: one process at a time. A descriptor, or -1. */
int shown_lock(const char *state_dir);
void shown_write(const char *state_dir, const char *harness,
		 const char *subject, json_object *told);

/* A short name for something that is told, of a fixed length. */
struct digest_text shown_key(const char *what);

#endif
