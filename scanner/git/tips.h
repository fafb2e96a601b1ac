/* What a repository could check out: its refs and stashes, and their files. */
#ifndef GIT_TIPS_H
#define GIT_TIPS_H

#include "scanner/base/buf.h"

/* An object's id, in hexadecimal. All zeros is none. */
struct git_id {
	char s[41];
};

struct git_id git_id_of(const char *hex);

enum git_tip_kind { GIT_TIP_BRANCH, GIT_TIP_REMOTE, GIT_TIP_STASH };

/* A stash has the work tree, the index and the untracked files. */
#define GIT_TIP_PARTS 3

struct git_tip {
	enum git_tip_kind kind;
	char *name;    /* as in "main", "origin/main" and "stash@{0}" */
	char *follows; /* a branch's upstream, as such a name; or "" */
	struct git_id commits[GIT_TIP_PARTS];
	struct git_id base; /* the commit that a stash was made on */
};

struct git_tips {
	struct git_tip *v;
	size_t n, cap;
};

/* Sorted as git sorts them. `mode` is as in a tree. */
struct git_listing {
	struct git_listed {
		char *name;
		unsigned mode;
		struct git_id id;
	} * v;
	size_t n, cap;
};

/*
 * Each takes the shared git folder, and returns NULL, or why it could not read
 * everything, for the caller to free. Release `out` either way.
 */
char *git_tips_read(const char *common, struct git_tips *out);
/* `id` is that of a tree or of a commit. */
char *git_listing_read(const char *common, const struct git_id *id,
		       struct git_listing *out);
/* Lists the folders within it too, and gives each entry's path as its name. */
char *git_listing_read_deep(const char *common, const struct git_id *id,
			    struct git_listing *out);
char *git_blob_read(const char *common, const struct git_id *id, size_t max,
		    struct buf *out);

void git_tips_release(struct git_tips *list);
void git_listing_release(struct git_listing *list);

#endif
