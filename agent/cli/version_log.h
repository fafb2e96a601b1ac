/*
 * Versions as `log`, `watch` and the API list them.
 *
 * A new field goes into struct logged_version, unless struct version has it.
 * Its text goes into row_version(), and its JSON into version_describe() of
 * store/version.c.
 */
#ifndef CLI_VERSION_LOG_H
#define CLI_VERSION_LOG_H

#include "agent/cli/output.h"
#include "agent/store/version.h"

struct logged_version {
	const struct version *version;
	struct writer writer;
	unsigned limits; /* from limits_of_listing() */
};

struct version_log {
	struct logged_version *v;
	size_t n, cap;
	bool all; /* if false, the text has one row for each burst */
};

/* The log borrows the versions. */
void version_log_init(struct version_log *l, struct store *s,
		      const struct versions *versions, bool all);
void version_log_release(struct version_log *l);

void version_log_print(struct output *out, const struct version_log *l);
void version_log_encode(json_object *o, const struct version_log *l);

#endif
