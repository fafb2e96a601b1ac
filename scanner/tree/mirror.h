/*
 * A copy in memory of the names that a walk has looked at, so that walking
 * again costs no system calls. The mirror's owner is told of each directory
 * before it is read, and can watch it and report what happens there. That one
 * mechanism covers roots that do not exist yet, links, and the paths to both.
 */
#ifndef TREE_MIRROR_H
#define TREE_MIRROR_H

#include <sys/types.h>

#include "scanner/tree/ignore.h"

enum node_type { NODE_MISSING, NODE_FILE, NODE_DIR, NODE_LINK, NODE_OTHER };

/* Which of a directory's events the mirror needs to be told of. */
enum interest { INTEREST_NONE, INTEREST_NAMES, INTEREST_CONTENT };

struct node {
	struct node *parent;
	VEC(struct node *) children; /* sorted by name */
	char *link;		     /* a link's text, once followed */
	uint64_t tick;		     /* the mirror's tick at its last change */
	/* The device and inode of a directory that has been listed. */
	uint64_t id[2];
	/* The last epoch in which a skipped file in this directory changed. */
	uint64_t skipped_epoch;
	int error; /* the errno of a failure to read it */
	/* The owner sets the next four. `watch` is its number for the watch. */
	int watch;
	uint8_t channel; /* the back end that `watch` belongs to */
	bool polled;	 /* changes in it may go unreported */
	bool writing;	 /* open for writing, and perhaps half written */
	bool listed, ignored;
	bool runtime;  /* a directory whose files are runtime data */
	bool followed; /* see mirror_follow() */
	uint8_t type, interest;
	char name[];
};

struct nodes {
	struct node **v;
	size_t n, cap;
};

struct mirror;

struct mirror_owner {
	void (*watch)(void *context, struct mirror *m, struct node *dir);
	void (*unwatch)(void *context, struct node *dir);
	void *context;
};

struct mirror {
	const struct ignore *ignore;
	const struct mirror_owner *owner; /* may be NULL */
	char *home;
	struct node *root;
	uint64_t tick; /* advances with each change */
	bool changed;  /* set by a change, and cleared by the owner */
	/*
	 * Unless `epoch` is 0, runtime data is skipped as ignored files are.
	 * Reports about skipped files count as one change for each directory,
	 * until the owner starts another epoch.
	 */
	uint64_t epoch;
	/* A skipped file has changed. The owner clears this. */
	bool skipped_changed;
};

void mirror_init(struct mirror *m, const struct ignore *ignore,
		 const struct mirror_owner *owner);
void mirror_release(struct mirror *m);

/* Returns the node's real path, for the caller to free. */
char *node_path(const struct node *node);

/* Looks up a path from `dir`, following links. NULL sets errno. */
struct node *mirror_resolve(struct mirror *m, struct node *dir,
			    const char *path);

/* As mirror_resolve(), and adds each link that it follows to `links`. */
struct node *mirror_trace(struct mirror *m, struct node *dir, const char *path,
			  struct nodes *links);

/* Fills in dir->children, less ignored files. False if dir->error is set. */
bool mirror_list(struct mirror *m, struct node *dir);

/* Says whether the files in `dir` are runtime data. Call it before listing. */
void mirror_set_runtime(struct node *dir, bool runtime);

/* A child that is known to exist, or NULL. */
struct node *node_child(const struct node *dir, const char *name);

/*
 * Would the owner's reports advance m->tick if the path came to lead elsewhere,
 * or, with `content`, if the file that it leads to changed? The path to the
 * home directory is assumed not to change. Reads nothing from the disk.
 */
bool mirror_is_watching(const struct mirror *m, const char *path, bool content);

/* Asks the owner to report writes to a file that no listing includes. */
void mirror_follow(struct mirror *m, struct node *file);

/*
 * The owner's reports: a name was created, removed or renamed; a file was
 * written; events may have been lost. Each may free any node below `dir`. The
 * first two return the node that now has the name, or NULL if it is gone or
 * skipped.
 */
struct node *mirror_replaced(struct mirror *m, struct node *dir,
			     const char *name);
struct node *mirror_written(struct mirror *m, struct node *dir,
			    const char *name);
void mirror_forget(struct mirror *m, struct node *dir);

/* The directory itself was removed or moved. This may free any node. */
void mirror_gone(struct mirror *m, struct node *dir);

/* Updates the nodes along a real path that exists, without a report. */
void mirror_refresh(struct mirror *m, const char *path);

/* Forgets what is in each directory that is marked as polled. */
void mirror_forget_polled(struct mirror *m);

#endif
