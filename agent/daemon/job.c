#include "agent/daemon/job.h"

#include "agent/store/set_aside.h"

json_object *job_run(struct engine *e, const struct job *job,
		     json_object *request)
{
	json_object *reply = json_object_new_object();
	int rc;

	engine_begin(e);
	/* A worker could hand back what the job erases, or hold up `gc`. */
	if (!job->skip_sessions)
		reviewer_cancel(&e->reviewer);
	rc = job->run(e, request, reply);
	e->declared = true;
	if (engine_commit(e) < 0 || rc < 0) {
		json_object_put(reply);
		return NULL;
	}
	return reply;
}

static int run_retry(struct engine *e, json_object *request, json_object *reply)
{
	(void)request;
	(void)reply;
	set_aside_take_back(e->recorder.store);
	return 0;
}

const struct job retry_job = { "retry", .run = run_retry,
			       .skip_sessions = true };
