/* What a tool call does, in the terms that every harness shares. */
#ifndef SOURCE_ACTION_H
#define SOURCE_ACTION_H

#include "scanner/base/buf.h"

enum source_kind {
	SOURCE_USER,
	SOURCE_WEB,
	SOURCE_FILE,
	SOURCE_SKILL,
	SOURCE_TOOL,
	SOURCE_AGENT,
	SOURCE_KINDS
};

const char *source_kind_name(enum source_kind kind);

/* SOURCE_KINDS if there is no kind of that name. */
enum source_kind source_kind_named(const char *name);

/* The locator of typed text, and those of text that a model wrote. */
#define LOCATOR_USER "prompt"
#define LOCATOR_AGENT "subagent"
#define LOCATOR_PLAN "plan"
#define LOCATOR_SUMMARY "summary"
#define LOCATORS_FIXED \
	LOCATOR_USER " " LOCATOR_AGENT " " LOCATOR_PLAN " " LOCATOR_SUMMARY

/* Text that a session's model wrote, and that is no source of that session. */
enum relay_kind {
	RELAY_TASK,    /* what a subagent was asked to do */
	RELAY_SUMMARY, /* of the conversation so far */
	RELAY_PLAN,
	RELAY_NOTES,   /* a file that it wrote, and then read */
	RELAY_MESSAGE, /* what it sent to another agent */
};

/* Where some text comes from. A file's locator is an absolute path. */
struct input {
	enum source_kind kind;
	char *locator;
};

/* An input whose locator is NULL stands for none. The caller owns the copy. */
struct input input_copy(const struct input *in);
bool input_eq(const struct input *a, const struct input *b);

#define INPUTS_MAX 16

/* A tool source that stands for the inputs that a limit left out. */
extern const struct input input_unlisted;

struct inputs {
	struct input *v;
	size_t n, cap;
};

/*
 * Ignores a repeat or a NULL locator. All inputs past INPUTS_MAX become one
 * input_unlisted. A locator is cut at PATH_MAX bytes.
 */
void inputs_add(struct inputs *list, enum source_kind kind,
		const char *locator);
void inputs_add_all(struct inputs *list, const struct inputs *more);
void inputs_release(struct inputs *list);

/* How surely a call writes to a path, weakest first. */
enum scope {
	SCOPE_NAMED, /* an unknown program was given the path */
	SCOPE_TREE,  /* the call changes something below the path */
	SCOPE_PATH,  /* the call writes this very file */
};

/* A path that a call may write. */
struct target {
	char *path;
	enum scope scope;
	bool replaces;	    /* the call replaces all of the content */
	bool literal;	    /* the call adds only text that it spells out */
	bool textless;	    /* the call adds no text, as with rm or chmod */
	bool folder;	    /* the call makes this folder and all in it */
	bool guess;	    /* at most, the call puts a new skill below */
	bool checkout;	    /* git brings the text, which others wrote */
	bool moves;	    /* the call renames something to the path */
	struct inputs from; /* sources piped or copied into the path */
	struct buf hunks;   /* if they are known; see hunks.h */
};

/* See section.h. */
struct sections {
	struct section *v;
	size_t n, cap;
};

struct action {
	struct inputs sources;	  /* the sources of the call's result */
	struct sections sections; /* of that result, if they are known */
	char *through; /* the tool that gets its pages, unless the harness does
			*/
	VEC(struct target) targets;
	struct buf text; /* the arguments, which the model wrote */
	bool truncated;	 /* a limit was met: the call may do more */
	/* The names by which it starts a command or skill, or a subagent. */
	char *command, *subagent; /* or NULL */
};

/*
 * Adds a target, or returns NULL if a relative path has no `cwd` or there are
 * too many. The pointer lasts until the next is added.
 */
struct target *action_target(struct action *a, const char *cwd,
			     const char *path, enum scope scope);

/* Adds a file to which the call writes text from its own arguments. */
void action_write(struct action *a, const char *cwd, const char *path,
		  bool replaces);

/* Has the call replace a string in its latest target, unless `new` is NULL. */
void action_edit(struct action *a, const char *old, const char *new);

/* Adds the files of a patch, in apply_patch's format or the unified one. */
void action_patch(struct action *a, const char *cwd, struct span patch);

/* Adds a file as a source of the call's result. */
void action_show_file(struct action *a, const char *cwd, const char *path);
void action_release(struct action *a);

#endif
