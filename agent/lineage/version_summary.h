/* What `log`, `watch` and the API say about one version. */
#ifndef LINEAGE_VERSION_SUMMARY_H
#define LINEAGE_VERSION_SUMMARY_H

#include "agent/store/commit.h"
#include "agent/store/link.h"

struct version_summary {
	const struct version *version; /* borrowed */
	struct writer writer;
	struct version_links links;
	bool shared; /* another skill has had its name */
	struct commit commit;
};

void version_summary_init(struct version_summary *summary, struct store *s,
			  const struct version *v);
void version_summary_release(struct version_summary *summary);
void version_summary_encode(json_object *o,
			    const struct version_summary *summary);

#endif
