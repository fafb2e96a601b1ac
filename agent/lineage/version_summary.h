/* What `log`, `watch` and the API say about one version. */
#ifndef LINEAGE_VERSION_SUMMARY_H
#define LINEAGE_VERSION_SUMMARY_H

#include "agent/store/commit.h"
#include "agent/store/link.h"
#include "agent/store/pack.h"

struct version_summary {
	const struct version *version; /* borrowed */
	struct writer writer, brought_by;
	char *pack; /* its name, or NULL */
	/* The source of a skill that it replaced: "" for no pack; or NULL. */
	char *replaced;
	char *origin; /* the pack's source, or NULL */
	struct version_links links;
	bool shared; /* another skill has had its name */
	struct commit commit;
};

void version_summary_init(struct version_summary *summary, struct store *s,
			  const struct tenures *tenures,
			  const struct version *v);
void version_summary_release(struct version_summary *summary);

/* As version_change_name(), which does not know of replacements. */
const char *version_summary_change(const struct version_summary *summary);

/* For output. Sets "brought_by", to null if no session brought the lines. */
void brought_by_describe(json_object *o, const struct writer *w);

void version_summary_encode(json_object *o,
			    const struct version_summary *summary);

#endif
