/* What a command is, what it is given, and how it is run. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "agent/cli/output.h"
#include "agent/record/client.h"
#include "agent/store/version.h"
#include "scanner/base/error.h"

enum status {
	STATUS_FINE,
	STATUS_FINDINGS,
	STATUS_FAILED,
	STATUS_BLIND, /* there was nothing to look at */
};

#define FLAGS_MAX 10

/* The flags that commands share, numbered after their own. */
enum { FLAG_JSON = FLAGS_MAX, FLAG_COLOR, FLAG_NO_PAGER, FLAG_HELP, FLAGS_ALL };

struct flag {
	const char *name;
	/*
	 * What the help calls the flag's value, or NULL if it takes none.
	 * complete.c goes by this name too. If the name ends in ",..." the flag
	 * may be repeated; a command can have one such flag.
	 */
	const char *value;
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
	bool reports;	 /* takes --json */
	bool queries;	 /* reads the record, once the watcher has caught up */
	bool chain_only; /* it answers from the entries alone, and adds none */
	bool bare;	 /* loads the settings itself, and survives bad ones */
};

struct invocation {
	const struct command *command;
	char **operands;
	size_t count;
	const char *values[FLAGS_MAX];
	struct buf joined; /* the values of a repeated flag */
	bool confined;	   /* run by the API, so kept within the roots */
	struct settings settings;
	struct output out;
	json_object *json; /* with --json, the object to fill in */
	/* For a query: */
	struct store *store;
	struct watcher watcher;
};

/*
 * A command computes one struct and hands it over with this, once. The two
 * functions only read it, and decide nothing; the API uses `encode` too.
 *
 *	void print(struct output *out, const struct x *result);
 *	void encode(json_object *o, const struct x *result);
 */
#define OUTPUT_RESULT(in, result, print, encode) \
	((in)->json ? encode((in)->json, result) : print(&(in)->out, result))

/* `i` is below FLAGS_ALL. Returns NULL if the command has no such flag. */
const struct flag *flag_at(const struct command *c, int i);

/* The flag's value, "" if it takes none, or NULL if it was not given. */
const char *flag(const struct invocation *in, const char *name);

/*
 * Parses the arguments and runs the command. `in` has its command and output
 * set, and argv[0] is the command's name. The caller prints and releases what
 * is left in `in`.
 */
enum status invoke(struct invocation *in, int argc, char **argv);

/* Runs the command, once `in` has its operands, flags and settings. */
enum status invoke_ready(struct invocation *in);

/* Prints what `COMMAND --help` does. */
void command_help(const struct command *c, struct output *out);

/* Waits for the watcher and opens the store, as is done for each query. */
int query_begin(struct invocation *in);

/* The commands for one task. */
struct command_group {
	const char *title;
	const struct command *commands[12]; /* ended by NULL */
};

/* In commands/table.c, in the order of the help. The last has no title. */
extern const struct command_group command_groups[];

/* Fails with NULL if there is no command of that name. */
const struct command *command_find(const char *name);

extern const struct command acknowledge_command;
extern const struct command attest_command;
extern const struct command backup_command;
extern const struct command blame_command;
extern const struct command check_command;
extern const struct command checkpoint_command;
extern const struct command complete_command;
extern const struct command conformance_command;
extern const struct command descendants_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command feed_command;
extern const struct command forget_command;
extern const struct command gc_command;
extern const struct command graph_command;
extern const struct command grep_command;
extern const struct command head_command;
extern const struct command key_command;
extern const struct command log_command;
extern const struct command packs_command;
extern const struct command reach_command;
extern const struct command rebuild_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command resolve_command;
extern const struct command restore_command;
extern const struct command revoke_command;
extern const struct command serve_command;
extern const struct command setup_command;
extern const struct command show_command;
extern const struct command status_command;
extern const struct command sync_command;
extern const struct command trace_command;
extern const struct command uses_command;
extern const struct command verify_command;
extern const struct command waive_command;
extern const struct command watch_command;

#endif
