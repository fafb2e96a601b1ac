#include "agent/change/apply.h"

#include <errno.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/change/move.h"
#include "agent/change/patch.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

/*
 * The journal holds one record for each part. The disk alone cannot show
 * whether a file has yet to be moved, or was put there after the move.
 */
struct progress {
	struct digest token; /* another operation's record is ignored */
	uint32_t done;	     /* how many steps are complete */
	uint32_t begun;	     /* the next step has passed its check */
	uint32_t failed;     /* the index of the step that failed */
	int32_t error;	     /* its errno; the part is being rolled back */
};

struct journal {
	struct store *store;
	char *state_dir;
	int fd;
	off_t offset; /* of the current part's record */
	struct progress at;
};

struct step step_inverse(const struct step *step)
{
	return (struct step){ .path = step->to ? step->to : step->path,
			      .to = step->to ? step->path : NULL,
			      .before = step->after,
			      .after = step->before };
}

static char *describe_error(const struct step *step, int error)
{
	if (!step->to && error == PATCH_CHANGED)
		return xformat("files in '%s' have changed since", step->path);
	if (!step->to)
		return xformat("cannot write in '%s': %s", step->path,
			       strerror(error));
	if (error == EEXIST)
		return xformat("something else lies at '%s'", step->to);
	return xformat("cannot move '%s': %s", step->path, strerror(error));
}

static int step_check(struct store *s, const struct step *step)
{
	return step->to ? move_check(step->path, step->to)
			: patch_check(s, step);
}

char *step_obstacle(struct store *s, const struct step *step)
{
	return step_check(s, step) < 0 ? describe_error(step, errno) : NULL;
}

static int step_finish(const struct journal *j, const struct step *step,
		       bool back)
{
	if (!step->to)
		return patch_finish(j->store, step, back);
	if (move_finish(step->path, step->to) < 0)
		return -1;
	folder_prune(step->path, j->state_dir);
	return 0;
}

static int journal_save(const struct journal *j)
{
	if (pwrite(j->fd, &j->at, sizeof(j->at), j->offset) == sizeof(j->at) &&
	    fdatasync(j->fd) == 0)
		return 0;
	return error_errno("cannot write the journal in '%s'", j->state_dir);
}

static int go_forward(struct journal *j, const struct part *part)
{
	struct progress *at = &j->at;

	while (!at->error && at->done < part->steps.n) {
		const struct step *step = &part->steps.v[at->done];
		int rc = at->begun ? step_finish(j, step, false)
				   : step_check(j->store, step);

		if (rc < 0) {
			at->error = errno ? errno : EIO;
			at->failed = at->done;
		}
		/* A step that failed midway must be rolled back too. */
		at->done += at->begun;
		if (rc == 0)
			at->begun = !at->begun;
		if (journal_save(j) < 0)
			return -1;
	}
	return 0;
}

static int roll_back(struct journal *j, struct part *part)
{
	part->error = describe_error(&part->steps.v[j->at.failed], j->at.error);
	while (j->at.done) {
		struct step back = step_inverse(&part->steps.v[--j->at.done]);

		if (step_finish(j, &back, true) < 0) {
			char *cause = describe_error(&back, errno),
			     *first = part->error;

			part->error = xformat("%s; and in rolling back, %s",
					      first, cause);
			free(first);
			free(cause);
		}
		if (journal_save(j) < 0)
			return -1;
	}
	return 0;
}

int operation_apply(struct store *s, int journal, struct operation *op)
{
	struct digest token = digest_of(span_of(op->token));
	struct journal j = { .store = s, .fd = journal };
	int rc = 0;

	j.state_dir = path_real(store_dir(s));
	for (size_t i = 0; rc == 0 && i < op->parts.n; i++) {
		struct part *part = &op->parts.v[i];

		j.offset = (off_t)(i * sizeof(j.at));
		if (pread(j.fd, &j.at, sizeof(j.at), j.offset) !=
			    sizeof(j.at) ||
		    !digest_eq(&j.at.token, &token) ||
		    j.at.done > part->steps.n || j.at.failed >= part->steps.n)
			j.at = (struct progress){ .token = token };
		rc = go_forward(&j, part);
		if (rc == 0 && j.at.error)
			rc = roll_back(&j, part);
	}
	free(j.state_dir);
	return rc;
}
