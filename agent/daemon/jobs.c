#include "agent/daemon/jobs.h"

#include "agent/daemon/change_jobs.h"
#include "agent/daemon/store_jobs.h"
#include "agent/host/hosted.h"
#include "agent/replay/replay.h"
#include "agent/report/acknowledge.h"
#include "scanner/base/error.h"

/* clang-format off */
static const struct job *const jobs[] = {
	&access_job,
	&acknowledge_job,
	&backup_job,
	&affected_job,
	&forget_job,
	&gc_job,
	&hosting_job,
	&intent_job,
	&outcome_job,
	&revoked_text_job,
	&replay_job,
	&retry_job,
	&revocation_job,
	&rotate_job,
	NULL,
};
/* clang-format on */

const struct job *jobs_find(const char *name)
{
	const struct job *const *job = jobs;

	while (*job && !str_eq((*job)->name, name))
		job++;
	return *job;
}

json_object *jobs_answer(struct engine *e, const char *name,
			 struct span request)
{
	json_object *arguments = json_parse(request, NULL), *reply = NULL;
	const struct job *job = jobs_find(name);

	if (job && arguments)
		reply = job_run(e, job, arguments);
	else
		error_fault(
			"the watcher does not know this request; restart it");
	json_object_put(arguments);
	return reply;
}
