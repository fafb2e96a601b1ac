#include "agent/watch/job.h"

#include "agent/record/review.h"

json_object *job_run(struct engine *e, const struct job *job,
		     json_object *request)
{
	json_object *reply = json_object_new_object();
	int rc;

	engine_begin(e);
	rc = job->run(e, request, reply);
	review_all(&e->recorder);
	if (engine_commit(e) < 0 || rc < 0) {
		json_object_put(reply);
		return NULL;
	}
	return reply;
}
