/* The chain's version entries. A skill is a number, which survives a move. */
#ifndef STORE_VERSION_H
#define STORE_VERSION_H

#include "agent/store/attribution.h"
#include "agent/store/process.h"
#include "scanner/tree/linemap_diff.h"

enum change {
	CHANGE_FOUND,
	CHANGE_CREATED,
	CHANGE_MODIFIED,
	CHANGE_MOVED,
	CHANGE_REMOVED,
	CHANGES
};

const char *change_name(enum change change);

/* The entry names this many of the files that changed, and counts them all. */
#define VERSION_FILES_NAMED 4

/* Owns its strings. */
struct version {
	int64_t seq, time;
	int64_t skill, number;
	enum change change;
	char *name, *path;
	char *root, *route; /* how it was reached */
	char *declared;	    /* the name in its front matter, or NULL */
	char *inode;	    /* of its folder, to know it after a rename */
	struct digest tree, lines; /* blobs */
	int64_t since, written;	   /* the change began and ended within these */
	int64_t added, removed, changed;
	struct strings files;
	struct processes processes;
	bool partial;
	unsigned limits;   /* that making its line map met */
	int64_t operation; /* if we wrote it; else 0 */
};

struct versions {
	struct version *v;
	size_t n, cap;
};

void version_release(struct version *v);
void versions_release(struct versions *list);

/* For output. Sets "skill", "path" and "version". */
void version_describe_name(json_object *o, const struct version *v);

/* For output. Sets "writer" and "processes". */
void version_describe_writer(json_object *o, const struct version *v,
			     const struct writer *w);

/* For output. Sets all that `log` and the API say of a version. */
void version_describe(json_object *o, const struct version *v,
		      const struct writer *w);

/* Fills in seq and time, and numbers the skill if that is 0. */
void version_append(struct store *s, struct version *v);

/* False if the entry is not a version. Release `v` either way. */
bool version_from_entry(struct version *v, const struct entry *e);

/* Each returns false, with `v` zeroed, if there is none. */
bool version_get(struct store *s, int64_t skill, int64_t number,
		 struct version *v);
bool version_latest(struct store *s, int64_t skill, struct version *v);
bool version_at_seq(struct store *s, int64_t seq, struct version *v);

/* The newest that we wrote ourselves. */
bool version_last_ours(struct store *s, int64_t skill, struct version *v);

/* The newest that lay at this real path. The skill may have moved on. */
bool version_at_path(struct store *s, const char *path, struct version *v);

/* The newest that had been written by then, or else the first. */
bool version_at_time(struct store *s, int64_t skill, int64_t time,
		     struct version *v);

/* The same, but for a skill that was gone by then, the last with files. */
bool version_standing_at(struct store *s, int64_t skill, int64_t time,
			 struct version *v);

/* The number of the newest version with these files, or 0. */
int64_t version_with_tree(struct store *s, int64_t skill,
			  const struct digest *tree);

/* Newest first: of one skill up to a version, or of all if that is NULL. */
void versions_list(struct store *s, const struct version *upto, int64_t since,
		   int64_t limit, struct versions *out);

/* The same, of those whose entries come before `seq`. */
void versions_before(struct store *s, int64_t seq, const struct version *upto,
		     int64_t since, int64_t limit, struct versions *out);

/* The latest version of every skill, or of each that has had this name. */
void versions_latest(struct store *s, struct versions *out);
void versions_named(struct store *s, const char *name, struct versions *out);

typedef void name_fn(void *context, struct span name, int64_t skill);

/* Every name that a skill has had, in order. */
void versions_names(struct store *s, name_fn *fn, void *context);

/* Each name that a latest version declares, if it is not its folder's. */
void versions_declared(struct store *s, name_fn *fn, void *context);

/* Reads its tree and line map. Release the state either way. */
int version_read_files(struct store *s, const struct version *v,
		       struct version_files *state);

#endif
