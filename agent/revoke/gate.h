/* Answers `skilltrail-hook --gate`: may this call or prompt go ahead? */
#ifndef REVOKE_GATE_H
#define REVOKE_GATE_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/json.h"

typedef void gate_denial_fn(void *context, json_object *denial);

/*
 * The request is the hook's working directory, a NUL, and the harness's JSON.
 * The answer is a denial in the harness's form, an empty object to allow the
 * call, or NULL if the verdict is unknown. gate_by_record() needs a record that
 * is up to date. gate_by_disk() reads the skills, and needs a reader's store.
 * If the record denies the call, `early` gets that before any skill is read.
 */
json_object *gate_by_record(struct store *s, struct span request);
json_object *gate_by_disk(const struct settings *settings, struct store *s,
			  struct span request, gate_denial_fn *early,
			  void *context);

/* The directory that the session works in, or NULL. The caller frees it. */
char *gate_cwd(struct span request);

#endif
