/* Turns the records of a harness's transcript into a few kinds of event. */
#ifndef HARNESS_READER_H
#define HARNESS_READER_H

#include "scanner/base/json.h"
#include "scanner/harness/tally.h"
#include "scanner/source/action.h"

/* For a transcript and for the feed. */
#define SESSION_LINE_MAX (64 * MIB)

enum event_type {
	EVENT_SOURCE, /* text that came with no call, such as a prompt */
	EVENT_CALL,   /* may be repeated, as more becomes known */
	EVENT_RESULT,
	EVENT_MUTATION, /* an entry in a ledger of skill changes */
};

enum outcome {
	OUTCOME_DONE,
	OUTCOME_RUNNING, /* it goes on in the background */
	OUTCOME_FAILED,	 /* it wrote nothing, but its text is the tool's */
	OUTCOME_REFUSED, /* it never ran, and its text is no source */
};

/* A hash is the first bytes of a SHA-256, or 0 if there is no such file. */
struct mutated_file {
	const char *path;
	int64_t before, after;
};

/* No string is NULL. */
struct mutation {
	const char *actor, *action, *skill;
	const char *into; /* the skill that this one was merged into, or "" */
	VEC(struct mutated_file) files;
};

/* Everything in it is borrowed for the length of the call. */
struct event {
	enum event_type type;
	const char *session, *cwd;
	const char *parent;  /* a session whose reading this one has too */
	int64_t time;	     /* by the harness's clock; 0 if unknown */
	struct span text;    /* of a source or a result */
	struct input source; /* EVENT_SOURCE */
	const char *call;    /* the id, for the others */
	const struct action *action; /* EVENT_CALL, as are the next two */
	int64_t started;	     /* if it began before `time` */
	bool approved;		     /* it did not begin before `time` */
	enum outcome outcome;	     /* EVENT_RESULT, as is the next */
	const char *output;	     /* a file that the result goes to */
	/* EVENT_MUTATION. Its session may be "". */
	const struct mutation *mutation;
};

struct reading {
	const char *transcript;
	/*
	 * What a reader must remember from one record to the next. It is
	 * stored, so it holds no session text. "session", "parent" and "cwd"
	 * go into every event.
	 */
	json_object *state;
	int64_t time; /* of the record being read */
	void (*emit)(void *context, const struct event *event);
	void *context;
	struct tally tally; /* stored with the state */
};

/*
 * Returns false for a record of a type or shape that it does not know, and
 * true for one that it read or knows to be of no use.
 */
typedef bool reader_fn(struct reading *r, json_object *record);

/* NULL if there is none. */
reader_fn *reader_named(const char *name);

/* Sets the time from the record, has the reader read it, and tallies it. */
void reader_record(reader_fn *reader, struct reading *r, json_object *record);

/* The time of the last record in a piece of a transcript, or 0. */
int64_t reader_last_time(struct span text);

struct plugin_install {
	char *name; /* the caller frees it, and with it the market */
	char *market;
	const char *folder, *project; /* borrowed; for one project, or NULL */
};

struct plugin_installs {
	struct plugin_install *v;
	size_t n, cap;
};

/* Lists the file that a profile names as its index of plugins. */
void plugin_index_read(json_object *index, struct plugin_installs *out);

/* The rest is for readers. */
reader_fn read_claude_code, read_codex, read_gemini, read_pi;
reader_fn read_opencode, read_hermes, read_hermes_ledger;

/* Keeps a string in the state, unless it is NULL. */
void reading_remember(struct reading *r, const char *key, const char *value);
const char *reading_cwd(const struct reading *r);

/*
 * The rows of many sessions lie mixed in a database, so each has its own
 * "session", "parent", "cwd" and "time".
 */
void reading_enter(struct reading *r, json_object *row);

void reading_emit(struct reading *r, struct event event);

/* A file's locator may be relative to the session's directory. */
void reading_source(struct reading *r, enum source_kind kind,
		    const char *locator, struct span text);
void reading_call(struct reading *r, const char *call, const struct action *a);
void reading_result(struct reading *r, const char *call, enum outcome outcome,
		    struct span text);

/* Adds content that is a string, or an array of parts with a "text". */
void reading_text(json_object *content, struct buf *out);

/* Describes a command that runs in `dir`, or in `cwd` if that is NULL. */
void reading_shell(struct action *a, const char *cwd, const char *dir,
		   struct span command);

/* Emits a command that the user typed: both a source and a call. */
void reading_typed_command(struct reading *r, struct event call);

/* The same for one that is recorded only when it has ended, with no id. */
void reading_typed_run(struct reading *r, struct span command,
		       struct span output);

/* Describes a call to a tool that we know nothing about, such as by MCP. */
void reading_other_tool(struct action *a, const char *name,
			json_object *arguments);

#endif
