/* Answers `skilltrail-hook --gate`: may this call or prompt go ahead? */
#ifndef REVOKE_GATE_H
#define REVOKE_GATE_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/json.h"

/*
 * The request is the hook's working directory, a NUL, and the harness's JSON.
 * The answer is a denial in the form that the event takes, an empty object, or
 * NULL if it cannot be told. The first goes by the record, which must be up to
 * date. The second goes by the disk, and needs only a reader's store.
 */
json_object *gate_by_record(struct store *s, struct span request);
json_object *gate_by_disk(const struct settings *settings, struct store *s,
			  struct span request);

/* The directory that the session works in, or NULL. The caller frees it. */
char *gate_cwd(struct span request);

#endif
