#include "agent/change/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include "agent/change/apply.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

#define JOURNAL "journal"

static int open_journal(const struct settings *settings, int flags)
{
	char *path = path_join(settings->state_dir, JOURNAL);
	int fd = open(path, flags | O_CLOEXEC, 0600);

	free(path);
	return fd;
}

/* An open file description lock can be tested without being taken. */
bool change_busy(const struct settings *settings)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open_journal(settings, O_RDONLY);
	bool busy = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
		    lock.l_type != F_UNLCK;

	file_close(fd);
	return busy;
}

static int reopen_store(struct change_run *run)
{
	store_close(run->store);
	run->store = store_open_reader(run->settings->state_dir);
	return run->store ? 0 : -1;
}

int64_t change_ask(struct change_run *run, enum request_kind job,
		   json_object *request)
{
	json_object *reply = client_ask(&run->client, job, request);
	int64_t id =
		reply && reopen_store(run) == 0 ? json_int(reply, "id") : -1;

	json_object_put(reply);
	return id;
}

static int carry_out(struct change_run *run, struct operation *op)
{
	int64_t id = -1;

	if (operation_apply(run->store, run->journal, op) == 0)
		id = change_ask(run,
				run->unattended ? REQUEST_QUICK_OUTCOME
						: REQUEST_OUTCOME,
				outcome_encode(op));
	if (id <= 0)
		return error_fault("operation %lld is unfinished; 'skilltrail "
				   "sync' takes it up",
				   (long long)op->id);
	op->outcome = id;
	return 0;
}

static int recover(struct change_run *run)
{
	struct operation op;
	int rc;

	if (!operation_unfinished(run->store, &op))
		return 0;
	log_note("finishing operation %lld (%s %s), which was cut short",
		 (long long)op.id, op.action, op.subject);
	op.recovered = true;
	rc = carry_out(run, &op);
	EACH (part, op.parts)
		if (part->error)
			log_note("%s was rolled back: %s", part->name,
				 part->error);
		else
			EACH (note, part->notes)
				log_note("%s: %s", part->name, *note);
	operation_release(&op);
	return rc;
}

static int prepare(struct change_run *run, const struct settings *settings)
{
	const char *dir = settings->state_dir;

	*run = (struct change_run){ .settings = settings,
				    .client.settings = settings,
				    .journal = -1 };
	/* A limit on file size then fails a write, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (file_mkdirs(dir, 0700) < 0 ||
	    (run->journal = open_journal(settings, O_RDWR | O_CREAT)) < 0)
		return error_errno("cannot open the journal in '%s'", dir);
	return 0;
}

int change_begin_unattended(struct change_run *run,
			    const struct settings *settings)
{
	struct flock lock = { .l_type = F_WRLCK };

	if (prepare(run, settings) < 0)
		return -1;
	run->unattended = true;
	if (fcntl(run->journal, F_OFD_SETLK, &lock) == 0)
		return reopen_store(run) < 0 ? -1 : recover(run);
	if (errno == EAGAIN || errno == EACCES)
		return CHANGE_BUSY;
	return error_errno("cannot lock the journal in '%s'",
			   settings->state_dir);
}

int change_begin(struct change_run *run, const struct settings *settings)
{
	const char *dir = settings->state_dir;
	struct flock lock = { .l_type = F_WRLCK };

	if (prepare(run, settings) < 0)
		return -1;
	if (change_busy(settings))
		log_note("waiting for another skilltrail to finish");
	if (fcntl(run->journal, F_OFD_SETLKW, &lock) < 0)
		return error_errno("cannot lock the journal in '%s'", dir);
	if (client_sync(&run->client) < 0 || reopen_store(run) < 0)
		return -1;
	return recover(run);
}

int change_close(struct change_run *run)
{
	bool failed = run->store && store_failed(run->store);

	store_close(run->store);
	failed |= client_unlock(&run->client) < 0;
	file_close(run->journal);
	return failed ? -1 : 0;
}

int change_apply(struct change_run *run, struct plan *plan)
{
	json_object *request, *contents;
	int64_t id;

	/* A plan made from a record that could not be read may be wrong. */
	if (store_failed(run->store))
		return -1;
	if (!plan->op.parts.n)
		return 0;
	request = intent_encode(&plan->op);
	contents = json_set_array(request, "contents");
	EACH (content, plan->contents)
		json_add(contents, json_escaped(buf_span(&content->bytes)));
	json_set(request, "waiver",
		 plan->waiver.skill ? waiver_encode(&plan->waiver) : NULL);
	id = change_ask(run,
			run->unattended ? REQUEST_QUICK_INTENT : REQUEST_INTENT,
			request);
	if (id <= 0)
		return run->unattended ? (int)id : -1;
	plan->op.id = id;
	return carry_out(run, &plan->op);
}
