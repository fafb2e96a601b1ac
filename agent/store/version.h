/* The chain's version entries. A skill is a number, which survives a move. */
#ifndef STORE_VERSION_H
#define STORE_VERSION_H

#include "agent/store/attribution.h"
#include "agent/store/file_text.h"
#include "scanner/tree/kind.h"
#include "scanner/tree/linemap_diff.h"

/* A version entry lists this many processes, and counts the rest. */
#define PROCESSES_MAX 32

/* What a process did to a file, from least to most telling of its content. */
enum fs_action {
	FS_ACTION_MODE,
	FS_ACTION_REMOVE, /* or renamed it away */
	FS_ACTION_MKDIR,  /* made the folder, filled before it was watched */
	FS_ACTION_RENAME, /* renamed it, or a folder above, into place */
	FS_ACTION_WRITE,
	FS_ACTION_NONE
};

/*
 * A process that the kernel saw make a version. Owns its strings. Of a process
 * that exited at once, only the pid is known.
 */
struct process {
	int64_t pid, uid;	     /* the uid is known if the name is */
	char *name, *program;	     /* or NULL */
	VEC(struct writer) sessions; /* that its environment names */

	/* What it did to this version: */
	enum fs_action fs_action;
	bool all_files;	   /* every changed file, or else: */
	VEC(size_t) files; /* indexes into the tree, ascending */
};

/* Ordered by each process's last action. */
struct processes {
	struct process *v;
	size_t n, cap;
	int64_t unlisted;
};

void process_release(struct process *p);

/* The last process with the most telling action, or NULL. */
const struct process *processes_main(const struct processes *list);

enum version_change {
	CHANGE_FOUND,
	CHANGE_CREATED,
	CHANGE_MODIFIED,
	CHANGE_MOVED,
	CHANGE_REMOVED,
	CHANGES
};

/* The entry names this many of the files that changed, and counts them all. */
#define VERSION_FILES_NAMED 4

/* Owns its strings. */
struct version {
	int64_t seq, time;
	/* Numbers run through all copies, so one copy's may have holes. */
	int64_t skill, number;
	int64_t previous; /* the number before it in this copy, or 0 */
	enum version_change change;
	enum item_kind kind;
	/* Known content came or went with a worktree, a branch or a plugin. */
	bool checkout;
	/*
	 * For a checkout, a version that had its files. For any other arrival
	 * of a further copy, the version that it is measured from. Otherwise
	 * all zeros.
	 */
	struct version_id basis;
	/* The git work tree around it, or NULL. */
	char *work_tree;
	char *git_dir; /* the repository, if that is a linked worktree */
	char *name;
	char *path; /* of a skill's folder, or of the file that is the item */
	char *root,
		*logical_path; /* `logical_path` is the path through links */
	char *declared;	       /* the name in its front matter, or NULL */
	char *inode;	       /* of the folder, to recognise a rename */
	struct digest tree, lines; /* blobs */
	int64_t since, written; /* the earliest and latest time of the change */
	int64_t added, removed, changed;
	struct strings files;
	struct processes processes;
	bool partial;
	unsigned limits;   /* met in making its line map */
	int64_t operation; /* that wrote it, or 0 */
};

struct versions {
	struct version *v;
	size_t n, cap;
};

/* The number of `v`, or for a removal that of the version before it. */
int64_t version_last_with_files(const struct version *v);

/* The name in its tree of the file that a harness loads. */
const char *version_main(const struct version *v);

/* The folder that its tree's paths start from. The caller frees it. */
char *version_folder(const struct version *v);

/* The real path of a file of its tree. The caller frees it. */
char *version_file_path(const struct version *v, const char *file);

/* The real path of its main file. The caller frees it. */
char *version_main_path(const struct version *v);

/* The change, as output names it. */
const char *version_change_name(const struct version *v);

void version_release(struct version *v);
void versions_release(struct versions *list);

/* Was `a` written first? Copies are not always recorded in that order. */
bool version_precedes(const struct version *a, const struct version *b);

/* For output. Sets "skill", "kind", "path" and "version". */
void version_describe_name(json_object *o, const struct version *v);

/* For output. Sets "writer" and "processes". */
void version_describe_writer(json_object *o, const struct version *v,
			     const struct writer *w);

/* The highest number that a skill has, or 0. */
int64_t skill_last(struct store *s);

/* Fills in seq and time, and numbers the skill if that is 0. */
void version_append(struct store *s, struct version *v);

/* False if the entry is not a version. Release `v` either way. */
bool version_from_entry(struct version *v, const struct entry *e);

/* Each returns false, with `v` zeroed, if there is none. */
bool version_get(struct store *s, int64_t skill, int64_t number,
		 struct version *v);
bool version_latest(struct store *s, int64_t skill, struct version *v);
bool version_at_seq(struct store *s, int64_t seq, struct version *v);

/* The versions of the same copy on either side of `of`. */
bool version_previous(struct store *s, const struct version *of,
		      struct version *v);
bool version_next(struct store *s, const struct version *of, struct version *v);

/*
 * The version that `of` is measured from: a new copy's basis, or the previous.
 */
bool version_parent(struct store *s, const struct version *of,
		    struct version *v);

/* The highest number up to `number` that the copy has, or 0. */
int64_t version_floor(struct store *s, int64_t skill, int64_t number);

/* The newest version that an operation wrote. */
bool version_last_by_operation(struct store *s, int64_t skill,
			       struct version *v);

/* The newest version at this real path. The skill may have moved since. */
bool version_at_path(struct store *s, const char *path, struct version *v);

/* The newest version written by `time`, or else the first. */
bool version_at_time(struct store *s, int64_t skill, int64_t time,
		     struct version *v);

/* As version_at_time(), but a removal gives the version before it. */
bool version_live_at(struct store *s, int64_t skill, int64_t time,
		     struct version *v);

/* The number of the newest version with these files, or 0. */
int64_t version_with_tree(struct store *s, int64_t skill,
			  const struct digest *tree);

/* Newest first: of one skill up to a version, or of all if that is NULL. */
void versions_list(struct store *s, const struct version *upto, int64_t since,
		   int64_t limit, struct versions *out);

/* As versions_list(), of the versions whose entries come before `seq`. */
void versions_before(struct store *s, int64_t seq, const struct version *upto,
		     int64_t since, int64_t limit, struct versions *out);

/*
 * Newest first, after entry `seq`: of skills, or of others but memory. What was
 * merely found is left out.
 */
void versions_after(struct store *s, int64_t seq, bool skills, int64_t limit,
		    struct versions *out);

/*
 * As versions_latest(), but quicker. Unless it is a removal, a version has only
 * its seq, skill, number, name, path, kind, change, tree and `partial`.
 */
void versions_latest_brief(struct store *s, struct versions *out);

/* The latest version of every skill, or of each that has had this name. */
void versions_latest(struct store *s, struct versions *out);
void versions_named(struct store *s, const char *name, struct versions *out);

typedef void name_fn(void *context, struct span name, int64_t skill);

/* Every name that a skill has had, in order. */
void versions_names(struct store *s, name_fn *fn, void *context);

/* Each name that a latest version declares, if it is not its folder's. */
void versions_declared(struct store *s, name_fn *fn, void *context);

/* Reads the version's tree and line map. Release `state` either way. */
int version_read_files(struct store *s, const struct version *v,
		       struct version_files *state);

/* Reads the version's main file, as file_text_read_main() does. */
void version_read_main(struct store *s, const struct version *v,
		       struct file_text *out);

/*
 * After an upgrade, or with a new fingerprint key, unchanged files are
 * described by a different tree than their version has. That tree is the
 * version's baseline: it is kept outside the chain, refers to no blob, and the
 * next change is measured from it. `recorded` is the hash of the version's own
 * tree.
 */
void baseline_put(struct store *s, int64_t skill, const struct digest *recorded,
		  const struct tree *tree);

/*
 * Reads the baseline, or the recorded tree if there is none. Returns the length
 * that the chain had when the baseline was taken, or 0.
 */
int64_t baseline_get(struct store *s, int64_t skill,
		     const struct digest *recorded, struct tree *out);

#endif
