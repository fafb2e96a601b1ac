/* What `log PACK` shows. */
#ifndef CLI_PACK_LOG_H
#define CLI_PACK_LOG_H

#include "agent/cli/version_log.h"
#include "agent/pack/history.h"

struct pack_log {
	const struct pack *install;
	struct pack_history history;
	struct version_log versions, edits; /* of the history's lists */
	int64_t rows;			    /* the most that are printed */
	bool all; /* if false, edits that were made together share a row */
};

void pack_log_print(struct output *out, const struct pack_log *l);
void pack_log_encode(json_object *o, const struct pack_log *l);

#endif
