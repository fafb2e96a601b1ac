/* In the reader: looking at commits and trees, any of which may be missing. */
#ifndef GIT_OBJECTS_H
#define GIT_OBJECTS_H

#include "scanner/base/json.h"
#include "scanner/git/library.h"

/* How long one answer may walk history, in milliseconds. */
#define WALK_FOR 2000

/* No more of a merge's parents are followed. */
#define PARENTS_MAX 16

static inline bool id_eq(const git_oid *a, const git_oid *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

static inline bool id_is_zero(const git_oid *id)
{
	return id_eq(id, &(git_oid){ 0 });
}

/* Is it one of the ids that git_blob_ids() gave? */
bool id_among(const git_oid *id, json_object *ids);

/* Does the repository have an object with one of those ids? */
bool has_any_object(git_repository *repo, json_object *ids);

/* What a walk needs of a commit. */
struct commit_node {
	git_oid id, tree;
	int64_t time; /* the committer's */
};

bool node_read(git_repository *repo, const git_oid *id,
	       struct commit_node *out);

/* As node_read(), given a ref or an id in hexadecimal. */
bool node_named(git_repository *repo, const char *name,
		struct commit_node *out);

struct commit_parents {
	struct commit_node v[PARENTS_MAX];
	size_t n;
	bool incomplete; /* it has others, which cannot be read */
};

void node_parents(git_repository *repo, const struct commit_node *node,
		  struct commit_parents *out);

/* The commit as history.h describes it, or NULL. */
json_object *node_describe(git_repository *repo, const git_oid *id, bool exact);

/* All zeros where a tree has nothing. */
struct git_path_entry {
	git_oid id;
	git_filemode_t mode;
};

/* Looks up a path; "" is the tree itself. False if a tree cannot be read. */
bool entry_at(git_repository *repo, const git_oid *tree, struct span path,
	      struct git_path_entry *out);

/* As entry_at(), below an entry that need not be a folder. */
bool entry_below(git_repository *repo, const struct git_path_entry *folder,
		 struct span path, struct git_path_entry *out);

/* As entry_below(): a folder's SKILL.md, or a regular file itself. */
bool entry_main(git_repository *repo, const struct git_path_entry *item,
		struct git_path_entry *out);

static inline bool entry_eq(const struct git_path_entry *a,
			    const struct git_path_entry *b)
{
	return a->mode == b->mode && id_eq(&a->id, &b->id);
}

/* Replaces `out` with a blob. False if it is missing, or too large. */
bool blob_content(git_repository *repo, const git_oid *id, size_t max,
		  struct buf *out);

#endif
