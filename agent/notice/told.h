/*
 * What a harness has been told already. These are small files beside the
 * database, since a hook must not wait for the writer's lock. Losing one only
 * repeats a notice.
 */
#ifndef NOTICE_TOLD_H
#define NOTICE_TOLD_H

#include "scanner/base/json.h"

/* Never NULL. `project` is "" for what holds in every project. */
json_object *told_read(const char *state_dir, const char *harness,
		       const char *project);

/* Takes over `told`. */
void told_write(const char *state_dir, const char *harness, const char *project,
		json_object *told);

/* A short name for something that is told, of a fixed length. */
struct digest_text told_key(const char *what);

#endif
