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

/* SOURCE_KINDS if there is none of that name. */
enum source_kind source_kind_named(const char *name);

/* The locator of typed text, and of a subagent's answer. */
#define LOCATOR_USER "prompt"
#define LOCATOR_AGENT "subagent"

/* Where some text comes from. A file's locator is an absolute path. */
struct input {
	enum source_kind kind;
	char *locator;
};

#define INPUTS_MAX 16

/* A tool that stands for the inputs that had no room, or were not read. */
extern const struct input input_unlisted;

struct inputs {
	struct input *v;
	size_t n, cap;
};

/*
 * Passes over repeats and NULL. All past INPUTS_MAX become one
 * input_unlisted. A locator is cut at PATH_MAX bytes.
 */
void inputs_add(struct inputs *list, enum source_kind kind,
		const char *locator);
void inputs_add_all(struct inputs *list, const struct inputs *more);
void inputs_release(struct inputs *list);

/* How surely a call writes to a path, weakest first. */
enum scope {
	SCOPE_NAMED, /* a program that we do not know was given the path */
	SCOPE_TREE,  /* it changes something below, as git checkout does */
	SCOPE_PATH,  /* it writes this very file */
};

struct target {
	char *path;
	enum scope scope;
	bool whole;	    /* it replaces the file's content */
	bool literal;	    /* it adds only what the call spells out */
	bool textless;	    /* it adds nothing, as rm and chmod do not */
	bool folder;	    /* it makes this folder, and all that is in it */
	bool guess;	    /* it might put a new skill below, and no more */
	struct inputs from; /* piped or copied into it */
};

struct action {
	struct inputs shown; /* where its result comes from */
	VEC(struct target) targets;
	struct buf text; /* the model's own words: its arguments */
	bool cut;	 /* a limit was met, so it may do more than this */
};

/*
 * Adds a target, or returns NULL if a relative path has no `cwd` or there are
 * too many. The pointer lasts until the next is added.
 */
struct target *action_target(struct action *a, const char *cwd,
			     const char *path, enum scope scope);

/* Adds a file that the call fills with, or gives, text of its own. */
void action_write(struct action *a, const char *cwd, const char *path,
		  bool whole);

/* Adds the files of a patch, in apply_patch's format or the unified one. */
void action_patch(struct action *a, const char *cwd, struct span patch);
void action_show_file(struct action *a, const char *cwd, const char *path);
void action_release(struct action *a);

#endif
