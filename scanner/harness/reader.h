/* Turns the records of a harness's transcript into a few kinds of event. */
#ifndef HARNESS_READER_H
#define HARNESS_READER_H

#include "scanner/base/json.h"
#include "scanner/harness/tally.h"
#include "scanner/source/action.h"

/* The longest record of a transcript or of the feed. */
#define SESSION_LINE_MAX (64 * MIB)

enum event_type {
	EVENT_SOURCE, /* text that came with no call, such as a prompt */
	EVENT_CALL,   /* may be repeated, as more becomes known */
	EVENT_RESULT,
	EVENT_MUTATION, /* an entry in a ledger of skill changes */
	EVENT_RELAY,	/* the model's own text, which passes on what it read */
};

enum outcome {
	OUTCOME_DONE,
	OUTCOME_RUNNING, /* the call goes on in the background */
	OUTCOME_FAILED,	 /* the call wrote nothing; its text is a source */
	OUTCOME_REFUSED, /* the call never ran; its text is no source */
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

/* Every pointer is borrowed, and valid only during the `emit` callback. */
struct event {
	enum event_type type;
	const char *session, *cwd;
	const char *agent;  /* a subagent's id; NULL for the session's own */
	const char *parent; /* a session whose sources this one inherits */
	int64_t forked;	  /* if not 0, it inherits none from after this time */
	int64_t time;	  /* by the harness's clock; 0 if unknown */
	struct span text; /* of a source or a result */
	const char *call; /* the id of a call, a result or a mutation */
	const char *record; /* an id that a fork's copy keeps, or NULL */
	/* If known: the subagent that answers, or the session that planned. */
	const char *author;
	/* For EVENT_RELAY, whose `source` may be the file that holds it: */
	enum relay_kind relay;
	/* For EVENT_SOURCE: */
	struct input source;
	struct input through; /* its go-between, if the locator is not NULL */
	bool claimed;	      /* only that tool's answer names the source */
	bool unseen; /* the session may have seen other text than `text` */
	/* For EVENT_CALL: */
	const struct action *action;
	int64_t started; /* set if the call began before `time` */
	bool approved;	 /* the call cannot have begun before `time` */
	bool copied;	 /* another session made the call */
	bool background; /* a review of the session made it, afterwards */
	/* For EVENT_RESULT: */
	enum outcome outcome;
	json_object *data;  /* the JSON that `text` was made from, or NULL */
	const char *output; /* a file that the result goes to */
	struct span
		hunks; /* what the call did to its file, if the result says */
	/* For EVENT_MUTATION, whose session may be "": */
	const struct mutation *mutation;
};

/* One transcript, while a reader goes through it. */
struct reading {
	const char *transcript;
	/*
	 * What a reader must remember from one record to the next. The state is
	 * stored, so it must hold no session text. Its "session", "agent",
	 * "parent", "forked" and "cwd" go into every event.
	 */
	json_object *state;
	int64_t time;	    /* of the record being read */
	const char *record; /* its id, or NULL */
	/*
	 * A reader sets this for a record that a fork has copied. It need not
	 * if the copy keeps its calls' ids and the fork has a "parent".
	 */
	bool copied;
	void (*emit)(void *context, const struct event *event);
	void *context;
	struct tally tally; /* stored with the state */
};

/*
 * Returns false for a record of a type or shape that it does not know, and
 * true for one that it read or knows to be of no use.
 */
typedef bool reader_fn(struct reading *r, json_object *record);

/* NULL if there is no reader of that name. */
reader_fn *reader_named(const char *name);

/* Sets the time from the record, has the reader read it, and tallies it. */
void reader_record(reader_fn *reader, struct reading *r, json_object *record);

/* The time of the last record in a piece of a transcript, or 0. */
int64_t reader_last_time(struct span text);

/* The rest is for readers. */
reader_fn read_claude_code, read_codex, read_codex_memory, read_gemini, read_pi;
reader_fn read_opencode, read_hermes, read_hermes_ledger;
reader_fn read_copilot, read_qwen, read_openclaw, read_openclaw_audit;

/* Keeps a string in the state, unless the string is NULL or empty. */
void reading_remember(struct reading *r, const char *key, const char *value);
const char *reading_cwd(const struct reading *r);

/*
 * Notes are strings in the state that concern one call or one session, of which
 * only the latest are kept. A NULL value drops the note. What is noted is
 * borrowed until the next note, or is NULL.
 */
void reading_note(struct reading *r, const char *key, const char *value);
const char *reading_noted(const struct reading *r, const char *key);

/*
 * Some providers number their calls afresh in each answer or run. A call's id,
 * which the caller frees, differs from all before the last renumbering.
 */
void reading_renumber_calls(struct reading *r);
char *reading_call_id(const struct reading *r, struct span given);

/*
 * Takes "session", "parent", "forked", "cwd" and "time" from a row of a
 * database, where the rows of many sessions are mixed.
 */
void reading_enter(struct reading *r, json_object *row);

/* The records from here on are a subagent's, or not. `id` may be NULL. */
void reading_delegate(struct reading *r, bool subagent, const char *id);

/* The records that come next are copies, for as long as they are older. */
void reading_copies_follow(struct reading *r);

void reading_emit(struct reading *r, struct event event);

/* A file's locator may be relative to the session's directory. */
void reading_source(struct reading *r, enum source_kind kind,
		    struct span locator, struct span text);

/* A subagent's prompt is emitted as its task, since a model wrote it. */
void reading_prompt(struct reading *r, struct span text);

/*
 * Each emits a source that another agent or session wrote. `author` is as in an
 * event, and may be empty.
 */
void reading_answer(struct reading *r, struct span author, struct span text);
void reading_plan_prompt(struct reading *r, struct span author,
			 struct span text);
void reading_summary_prompt(struct reading *r, struct span author,
			    struct span text);

void reading_relay(struct reading *r, enum relay_kind kind, struct span text);

/* Emits the text of the skill in the folder `dir` as a source. */
void reading_skill(struct reading *r, struct span dir, struct span text);

/* Emits a skill that was loaded again, with no text in the transcript. */
void reading_skill_again(struct reading *r, const char *file);

/* Notes a command, "/NAME ARGUMENTS" or "NAME", as what the action starts. */
void reading_command(struct action *a, struct span command);

/* Notes the subagent that a call's arguments name, if they name one. */
void reading_subagent(struct action *a, json_object *arguments);

/* Emits a call, and releases the action. */
void reading_call(struct reading *r, const char *call, struct action *a);
void reading_result(struct reading *r, const char *call, enum outcome outcome,
		    struct span text);

/*
 * Emits a call of a background review, which has just ended, and releases the
 * action. Its result is not known.
 */
void reading_background_call(struct reading *r, const char *call,
			     struct action *a, int64_t started);

/* Adds content that is a string, or an array of parts with a "text". */
void reading_text(json_object *content, struct buf *out);

/* Describes a command that runs in `dir`, or in `cwd` if that is NULL. */
void reading_shell(struct action *a, const char *cwd, const char *dir,
		   struct span command);

/* Emits a command that the user typed: both a source and a call. */
void reading_typed_command(struct reading *r, const char *call,
			   struct span command, int64_t started);

/* Emits a typed command that is recorded only once it has ended, with no id. */
void reading_typed_run(struct reading *r, struct span command,
		       struct span output);

/*
 * The file name that starts `text`, less any full stops after it. A result that
 * says where the harness saved its full text could be a page that names any
 * file, so a reader takes only this last component, and works out the folder.
 */
struct span reading_file_name(struct span text);

/* A harness's names for the common tools. Each is a list of words, or NULL. */
struct tool_names {
	const char *write; /* fills the file with the argument "content" */
	const char *read;
	const char *grep;    /* reads the file, or else searches a folder */
	bool greps_from_cwd; /* its paths start there, and not in the folder */
	const char *search;  /* lists or searches many files */
	const char *subagent;
	const char *question; /* asks the user */
	const char *ignored;  /* only acknowledges or repeats the model */
};

/*
 * Describes a call to one of the common tools, or else to an unknown tool.
 * `path` is the file or folder that the arguments name.
 */
void reading_tool(struct action *a, const struct tool_names *tools,
		  const char *name, json_object *arguments, const char *cwd,
		  const char *path);

/* Adds a tool as the source of the result, which may name its pages. */
void reading_pages(struct action *a, const char *name);

/* Describes a call to an unknown tool, such as one of an MCP server. */
void reading_other_tool(struct action *a, const char *name,
			json_object *arguments);

#endif
