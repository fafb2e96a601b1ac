/* Finds the versions whose recording or attribution met a limit. */
#ifndef STORE_LIMITED_H
#define STORE_LIMITED_H

#include "agent/store/source_index.h"

/* Adds them in order. A later attribution may have met none. */
void limited_versions(struct store *s, struct version_ids *out);

/* Those that the version's newest attribution met in finding the writer. */
unsigned limited_writer(struct store *s, int64_t skill, int64_t version);

#endif
