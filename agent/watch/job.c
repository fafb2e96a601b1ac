#include "agent/watch/job.h"

#include "agent/record/review.h"
#include "agent/report/acknowledge.h"
#include "agent/rewind/jobs.h"
#include "agent/rewind/replay.h"
#include "agent/store/operation.h"
#include "agent/store/revocation.h"
#include "agent/upkeep/jobs.h"
#include "scanner/base/log.h"

static const struct job {
	const char *name;
	job_fn *run;
} jobs[] = {
	{ "acknowledge", acknowledge_job },
	{ ENTRY_INTENT, job_intent },
	{ ENTRY_OUTCOME, job_outcome },
	{ ENTRY_REVOCATION, job_revocation },
	{ ENTRY_REMNANTS, job_remnants },
	{ ENTRY_CLOSURE, job_closure },
	{ ENTRY_REPLAY, replay_job },
	{ "rotate", job_rotate },
	{ "forget", job_forget },
	{ "gc", job_gc },
	{ "backup", job_backup },
	{ NULL, NULL },
};

json_object *job_run(struct engine *e, const char *name, struct span request)
{
	json_object *arguments = json_parse(request, NULL), *reply;
	const struct job *job = jobs;
	int rc;

	while (job->name && !str_eq(job->name, name))
		job++;
	if (!job->name || !arguments) {
		log_error("the watcher does not know this request; restart it");
		json_object_put(arguments);
		return NULL;
	}
	reply = json_object_new_object();
	engine_begin(e);
	rc = job->run(e, arguments, reply);
	review_all(&e->recorder);
	if (engine_commit(e) < 0 || rc < 0) {
		json_object_put(reply);
		reply = NULL;
	}
	json_object_put(arguments);
	return reply;
}
