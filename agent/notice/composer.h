/* A notice that is being composed, and the means to word it. */
#ifndef NOTICE_COMPOSER_H
#define NOTICE_COMPOSER_H

#include "agent/notice/scope.h"
#include "agent/notice/shown.h"

/* The most lines of one sort, and the most names in a line. */
#define LINES_SHOWN 3
#define NAMES_SHOWN 4

struct composer {
	const struct settings *settings;
	struct store *store; /* may be NULL */
	const char *harness;
	const char *project; /* its top folder, or that of its main worktree */
	const char *top;     /* of this worktree, or else the same */
	struct load_scope *scope;
	struct map *loads; /* as in struct reach_summary; or NULL */
	bool resumed, watching;
	bool headless;	/* nobody may be reading, so no state is saved */
	bool behind;	/* there is a watcher, but it has not answered */
	bool unchecked; /* some item that loads here has yet to be judged */
	bool late;	/* the hook can help with that; see agent/hook/main.c */
	/*
	 * The state of this harness in this project: as the last notice left
	 * it, and as this one will. `now` starts empty.
	 */
	json_object *before, *now;
	/* The part of each that belongs to this worktree. */
	json_object *here_before, *here;
	/*
	 * The entries after these are new to the project, and to this worktree.
	 * For a first notice, they are those of the last day.
	 */
	int64_t since, since_here;
	json_object *files; /* for shown_propose() */
	struct buf user, model;
};

/* The entry after which what happened to the item at this path is new. */
int64_t composer_since(const struct composer *c, const char *path);

/* Adds a line for the user or for the model, escaped and cut to length. */
void say(struct buf *out, const char *fmt, ...) PRINTF(2, 3);

/* As say(), with "; see" and the commands, which are never cut off. */
void say_see(struct buf *out, const char *commands, const char *fmt, ...)
	PRINTF(3, 4);

/* Tells the user of the pending error, and clears it. */
void say_error(struct composer *c, const char *what);

/* Remembers a message for the next notice. Did the last notice have it too? */
bool was_shown(struct composer *c, const char *what);

/* The name, or words in its place if a model must not read it. */
const char *plain(const char *name);

/* Items that one line names. All zeros is empty. */
struct name_list {
	struct buf user, model; /* the model gets no unusual path */
	size_t n;
	bool full;
};

/* Adds an item after `prefix`; or "and others", if `most` are there. */
void list_add(struct name_list *l, struct store *s, size_t most,
	      const char *prefix, const char *name, const char *path);
void list_release(struct name_list *l);

#endif
