/* In the reader: the open repository, and the functions that answer for it. */
#ifndef GIT_ANSWER_H
#define GIT_ANSWER_H

#include "scanner/git/library.h"
#include "scanner/os/worker.h"

/* It stays open while the questions are about it and its stamp is the same. */
struct open_repo {
	char *own, *common;
	int64_t stamp;
	git_repository *repo; /* NULL if libgit2 cannot open it */
	git_reflog *reflog;   /* HEAD's, once repo_reflog() has read it */
};

/* HEAD's reflog, newest first. NULL if there is none. */
git_reflog *repo_reflog(struct open_repo *r);

/*
 * Sets `id` to the object at `path` in a commit, or to zeros if there is none.
 * "" is the whole tree. Returns false if an object cannot be read.
 */
bool repo_id_at(struct open_repo *r, const git_oid *commit, const char *path,
		git_oid *id);

static inline bool id_eq(const git_oid *a, const git_oid *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

static inline bool id_is_zero(const git_oid *id)
{
	return id_eq(id, &(git_oid){ 0 });
}

typedef void answer_fn(struct open_repo *r, const struct message *request,
		       struct message *reply);

/* Only answer_describe() is called without a `repo`. */
answer_fn answer_describe, answer_switched, answer_has_content;

#endif
