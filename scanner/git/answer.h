/* In the reader: the open repository, and the functions that answer for it. */
#ifndef GIT_ANSWER_H
#define GIT_ANSWER_H

#include "scanner/git/objects.h"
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

typedef void answer_fn(struct open_repo *r, const struct message *request,
		       struct message *reply);

/* Only answer_describe() is called without a `repo`. */
answer_fn answer_describe, answer_check, answer_switched, answer_has_content;
answer_fn answer_commits, answer_blame;

#endif
