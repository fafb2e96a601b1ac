#include "scanner/git/reader.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "scanner/git/answer_base.h"
#include "scanner/git/answer_committed.h"
#include "scanner/git/answer_tips.h"
#include "scanner/os/privilege.h"

#define MEMORY_MAX (512 * MIB)

/* Microseconds for which an answer may wait on a FIFO or a device. */
#define PATIENCE 500000

static const struct git_question {
	const char *name;
	answer_fn *answer;
} questions[] = {
	{ "base", answer_base },
	{ "blame", answer_blame },
	{ "blob", answer_blob },
	{ "check", answer_check },
	{ "commits", answer_commits },
	{ "describe", answer_describe },
	{ "has content", answer_has_content },
	{ "listing", answer_listing },
	{ "skill trees", answer_skill_trees },
	{ "switched", answer_switched },
	{ "tips", answer_tips },
	{ "tree files", answer_tree_files },
};

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	(void)signal;
	interrupted = true;
}

/* Returns NULL, or why no repository can be read. */
static const char *prepare(void)
{
	struct sigaction action = { .sa_handler = interrupt };
	const char *problem;

	sigaction(SIGALRM, &action, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
#ifndef __SANITIZE_ADDRESS__
	/* Unlike RLIMIT_AS, this does not count the packs that are mapped. */
	setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_MAX, MEMORY_MAX });
#endif
	problem = library_load();
	/* Only a second line of defence, so a kernel without it will do. */
	confine_to_reading();
	return problem;
}

static void repo_close(struct open_repo *r)
{
	if (r->reflog)
		git.reflog_free(r->reflog);
	if (r->repo)
		git.repository_free(r->repo);
	free(r->own);
	free(r->common);
	*r = (struct open_repo){ 0 };
}

static void repo_open(struct open_repo *r, json_object *request)
{
	struct open_repo wanted = { .own = json_bytes(request, "own"),
				    .common = json_bytes(request, "common"),
				    .stamp = json_int(request, "stamp") };

	if (r->repo && str_eq(r->own, wanted.own) && r->stamp == wanted.stamp) {
		repo_close(&wanted);
		return;
	}
	repo_close(r);
	*r = wanted;
	/* As bare, so that no work tree is looked at, nor its attributes. */
	if (git.repository_open_ext(&r->repo, r->own,
				    GIT_REPOSITORY_OPEN_NO_SEARCH |
					    GIT_REPOSITORY_OPEN_NO_DOTGIT |
					    GIT_REPOSITORY_OPEN_BARE,
				    NULL) < 0)
		r->repo = NULL;
}

git_reflog *repo_reflog(struct open_repo *r)
{
	/* git_reflog_read() would create a reflog that is missing. */
	if (!r->reflog && git.reference_has_log(r->repo, "HEAD") == 1)
		git.reflog_read(&r->reflog, r->repo, "HEAD");
	return r->reflog;
}

static void interrupt_every(suseconds_t interval)
{
	struct itimerval timer = { { 0, interval }, { 0, interval } };

	setitimer(ITIMER_REAL, &timer, NULL);
}

/*
 * The signal makes an open(2) that blocks fail long before the parent's
 * deadline, which has to allow for a busy machine.
 */
static void ask(struct open_repo *r, const struct git_question *q,
		const struct message *request, struct message *reply)
{
	interrupted = false;
	interrupt_every(PATIENCE);
	repo_open(r, request->head);
	if (r->repo || (q->answer == answer_describe && !interrupted))
		q->answer(r, request, reply);
	else
		json_set_str(reply->head, "problem", "it cannot be opened");
	interrupt_every(0);
	json_set_bool(reply->head, "blocked", interrupted && !r->repo);
}

static void answer(void *context, const struct message *request,
		   struct message *reply)
{
	static const char *unusable;
	static bool prepared;
	struct open_repo *r = context;

	/* Not before now, since worker_serve() begins by writing to /proc. */
	if (!prepared)
		unusable = prepare();
	prepared = true;
	if (unusable) {
		json_set_str(reply->head, "problem", unusable);
		return;
	}
	for (size_t i = 0; i < LEN(questions); i++)
		if (json_is(request->head, "question", questions[i].name))
			ask(r, &questions[i], request, reply);
}

void reader_serve(void)
{
	struct open_repo r = { 0 };

	worker_serve(READER_NAME, answer, &r);
	repo_close(&r);
}
