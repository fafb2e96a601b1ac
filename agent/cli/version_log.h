/* A list of versions, as `log` and `watch` print it. */
#ifndef CLI_VERSION_LOG_H
#define CLI_VERSION_LOG_H

#include "agent/cli/output.h"
#include "agent/lineage/version_summary.h"

struct logged_version {
	struct version_summary summary;
	unsigned limits; /* from limits_of_listing() */
};

struct version_log {
	struct logged_version *v;
	size_t n, cap;
	bool all;   /* if false, the text has one row for each group */
	bool links; /* the text has a row for each link that came or went */
};

/* The log borrows the versions. */
void version_log_init(struct version_log *l, struct store *s,
		      const struct versions *versions, bool all);
void version_log_release(struct version_log *l);

void version_log_print(struct output *out, const struct version_log *l);
void version_log_encode(json_object *o, const struct version_log *l);

/* Adds a version's writer, commit and bringer, or else "writer unknown". */
void format_provenance(struct buf *out, const struct writer *w,
		       const struct commit *c, const struct writer *brought_by);

#endif
