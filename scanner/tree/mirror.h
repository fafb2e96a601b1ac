/*
 * A copy in memory of the names that a walk has looked at, so that walking
 * again costs no system calls. The owner is told of each directory before it
 * is read, and can watch it and report what happens there. That covers, by one
 * mechanism, roots that do not exist yet, links, and the paths to both.
 */
#ifndef TREE_MIRROR_H
#define TREE_MIRROR_H

#include <sys/types.h>

#include "scanner/tree/ignore.h"

enum node_type { NODE_MISSING, NODE_FILE, NODE_DIR, NODE_LINK, NODE_OTHER };

/* What the mirror needs to hear about a directory. */
enum interest { INTEREST_NONE, INTEREST_NAMES, INTEREST_CONTENT };

struct node {
	struct node *parent;
	VEC(struct node *) children; /* by name */
	char *link;		     /* once it has been followed */
	uint64_t tick;		     /* when it came, or last changed */
	uint64_t id[2];		     /* a listed directory's device and inode */
	uint64_t stirred; /* the epoch of a report about a file passed over */
	int error;	  /* why it could not be read */
	int watch;	  /* the owner's, as are the next three */
	uint8_t channel;  /* whose number that is */
	bool polled;	  /* changes in it may go unreported */
	bool writing;	  /* open, and perhaps half written */
	bool listed, ignored;
	bool runtime;  /* a directory whose files are runtime data */
	bool followed; /* see mirror_follow() */
	uint8_t type, interest;
	char name[];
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
	uint64_t tick;
	bool changed; /* since the owner last cleared it */
	/*
	 * Unless this is 0, runtime data is passed over as ignored files are.
	 * Reports about either count as one change for each directory, until
	 * the owner starts another epoch.
	 */
	uint64_t epoch;
	bool stirred; /* there was such a report since the owner cleared this */
};

void mirror_init(struct mirror *m, const struct ignore *ignore,
		 const struct mirror_owner *owner);
void mirror_release(struct mirror *m);

/* The node's real path. */
char *node_path(const struct node *node);

/* Follows links. NULL, with errno set, if the path leads nowhere. */
struct node *mirror_resolve(struct mirror *m, struct node *dir,
			    const char *path);

/* Fills in dir->children, less ignored files. False if dir->error is set. */
bool mirror_list(struct mirror *m, struct node *dir);

/* Says whether the files in `dir` are runtime data. Call it before listing. */
void mirror_set_runtime(struct node *dir, bool runtime);

/* A child that is known to exist, or NULL. */
struct node *node_child(const struct node *dir, const char *name);

/*
 * Would the owner's reports advance m->tick if the path came to lead elsewhere,
 * or with `content`, if what it leads to changed? The way to the home directory
 * is taken to stay as it is. This reads nothing from the disk.
 */
bool mirror_hears(const struct mirror *m, const char *path, bool content);

/* Asks to hear of writes to a file that no listing has. */
void mirror_follow(struct mirror *m, struct node *file);

/*
 * The owner's reports. Each may free any node below `dir`. The first two
 * return the node that now has the name, or NULL if it does not matter.
 */
struct node *mirror_replaced(struct mirror *m, struct node *dir,
			     const char *name);
struct node *mirror_written(struct mirror *m, struct node *dir,
			    const char *name);
void mirror_forget(struct mirror *m, struct node *dir);

/* The directory itself was removed or moved. This may free any node. */
void mirror_gone(struct mirror *m, struct node *dir);

/* Catches up on one real path that is known to exist, without any report. */
void mirror_refresh(struct mirror *m, const char *path);

/* Forgets what is in each directory that is marked as polled. */
void mirror_forget_polled(struct mirror *m);

#endif
