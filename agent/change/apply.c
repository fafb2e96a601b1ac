#include "agent/change/apply.h"

#include <errno.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/change/move.h"
#include "agent/change/patch.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

/*
 * The journal has one of these for each part. The disk alone could not say
 * whether a file is one that we have yet to move, or one that came after.
 */
struct progress {
	struct digest
		token;	 /* of the operation; any other means a fresh start */
	uint32_t done;	 /* steps */
	uint32_t begun;	 /* whether the next has been */
	uint32_t failed; /* the step at fault */
	int32_t error;	 /* set once the part is being rolled back */
};

struct performer {
	struct store *store;
	char *own; /* the state folder */
	int journal;
	off_t offset;
	struct progress at;
};

struct step step_inverse(const struct step *step)
{
	return (struct step){ .path = step->to ? step->to : step->path,
			      .to = step->to ? step->path : NULL,
			      .before = step->after,
			      .after = step->before };
}

static char *explain(const struct step *step, int error)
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

static int check(const struct step *step)
{
	return step->to ? move_check(step->path, step->to) : patch_check(step);
}

char *step_obstacle(const struct step *step)
{
	return check(step) < 0 ? explain(step, errno) : NULL;
}

static int finish(const struct performer *p, const struct step *step, bool back)
{
	if (!step->to)
		return patch_finish(p->store, step, back);
	if (move_finish(step->path, step->to) < 0)
		return -1;
	folder_prune(step->path, p->own);
	return 0;
}

static int note(const struct performer *p)
{
	if (pwrite(p->journal, &p->at, sizeof(p->at), p->offset) ==
		    sizeof(p->at) &&
	    fdatasync(p->journal) == 0)
		return 0;
	return error_errno("cannot write the journal in '%s'", p->own);
}

static int go_forward(struct performer *p, const struct part *part)
{
	struct progress *at = &p->at;

	while (!at->error && at->done < part->steps.n) {
		const struct step *step = &part->steps.v[at->done];
		int rc = at->begun ? finish(p, step, false) : check(step);

		if (rc < 0) {
			at->error = errno ? errno : EIO;
			at->failed = at->done;
			at->done += at->begun;
		} else {
			at->done += at->begun;
			at->begun = !at->begun;
		}
		if (note(p) < 0)
			return -1;
	}
	return 0;
}

static int go_back(struct performer *p, struct part *part)
{
	part->error = explain(&part->steps.v[p->at.failed], p->at.error);
	while (p->at.done) {
		struct step back = step_inverse(&part->steps.v[--p->at.done]);

		if (finish(p, &back, true) < 0) {
			char *why = explain(&back, errno), *first = part->error;

			part->error = xformat("%s; and in rolling back, %s",
					      first, why);
			free(first);
			free(why);
		}
		if (note(p) < 0)
			return -1;
	}
	return 0;
}

static void recall(struct performer *p, const struct operation *op,
		   const struct part *part)
{
	struct digest token = digest_of(span_of(op->token));

	p->offset = (off_t)sizeof(p->at) * (part - op->parts.v);
	if (pread(p->journal, &p->at, sizeof(p->at), p->offset) !=
		    sizeof(p->at) ||
	    !digest_eq(&p->at.token, &token) || p->at.done > part->steps.n ||
	    p->at.failed >= part->steps.n)
		p->at = (struct progress){ .token = token };
}

int operation_apply(struct store *s, int journal, struct operation *op)
{
	struct performer p = { .store = s,
			       .own = path_real(store_dir(s)),
			       .journal = journal };
	int rc = 0;

	EACH (part, op->parts) {
		recall(&p, op, part);
		if (go_forward(&p, part) < 0 ||
		    (p.at.error && go_back(&p, part) < 0)) {
			rc = -1;
			break;
		}
	}
	free(p.own);
	return rc;
}
