/* The processes that the kernel saw make a version. Part of its entry. */
#ifndef STORE_PROCESS_H
#define STORE_PROCESS_H

#include "agent/store/attribution.h"
#include "scanner/base/json.h"

/* An entry lists this many, and counts the rest. */
#define PROCESSES_MAX 32

/* What a process did. Each says more of a file's content than the last. */
enum fs_action {
	FS_ACTION_MODE,
	FS_ACTION_REMOVE, /* or renamed it to somewhere else */
	FS_ACTION_MKDIR,  /* made its folder, which filled before it was watched
			   */
	FS_ACTION_RENAME, /* put it, or a folder above, in its place */
	FS_ACTION_WRITE,
	DEEDS
};

/* Owns its strings. Only the pid is known of one that was gone at once. */
struct process {
	int64_t pid, uid;	     /* the uid is known if the name is */
	char *name, *program;	     /* or NULL */
	VEC(struct writer) sessions; /* that its environment names */

	/* Its part in a version: */
	enum fs_action fs_action;
	bool all_files;	   /* of those that changed; or else: */
	VEC(size_t) files; /* in the version's tree, ascending */
};

/* In the order of the last thing that each did. */
struct processes {
	struct process *v;
	size_t n, cap;
	int64_t unlisted;
};

void process_release(struct process *p);
void processes_release(struct processes *list);

/* The last of those that did the most, or NULL. */
const struct process *processes_main(const struct processes *list);

/* Who it was and what it did, with null for what is not known. */
json_object *process_describe(const struct process *p);

/* To and from the body of a version's entry. */
void processes_encode(const struct processes *list, json_object *body);
void processes_decode(struct processes *list, json_object *body);

#endif
