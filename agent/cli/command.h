/* What a command is, and what it is given. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "agent/cli/output.h"
#include "agent/watch/client.h"

enum status {
	STATUS_FINE,
	STATUS_FINDINGS,
	STATUS_FAILED,
	STATUS_BLIND, /* there was nothing to look at */
};

#define FLAGS_MAX 10

struct flag {
	const char *name;
	const char
		*value; /* what to call it in the help; NULL if it takes none */
	const char *help;
	char letter;
};

struct invocation;

struct command {
	const char *name;
	const char *operands, *summary;
	size_t min, max; /* operands */
	enum status (*run)(struct invocation *in);
	struct flag flags[FLAGS_MAX];
	bool reports; /* takes --json */
	bool queries; /* reads the record, once the watcher has caught up */
};

struct invocation {
	const struct command *command;
	char **operands;
	size_t count;
	const char *values[FLAGS_MAX];
	struct settings settings;
	struct output out;
	json_object *json; /* with --json, the object to fill in */
	/* For a query: */
	struct store *store;
	struct watcher watcher;
};

/* The flag's value, "" if it takes none, or NULL if it was not given. */
const char *flag(const struct invocation *in, const char *name);

/* Waits for the watcher and opens the store, as is done for each query. */
int query_begin(struct invocation *in);

extern const struct command acknowledge_command, attest_command,
	rebuild_command, backup_command, forget_command, gc_command,
	blame_command, descendants_command, diff_command, feed_command,
	head_command, log_command, reach_command, replay_command,
	report_command, resolve_command, restore_command, revoke_command,
	waive_command, setup_command, show_command, status_command,
	sync_command, trace_command, verify_command, watch_command;

extern const struct command checkpoint_command, export_command, graph_command;

#endif
