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

/* This kind of lock can be asked about without being taken. */
bool change_busy(const struct settings *settings)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open_journal(settings, O_RDONLY);
	bool busy = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
		    lock.l_type != F_UNLCK;

	file_close(fd);
	return busy;
}

static int take_turn(struct change_run *rw)
{
	const char *dir = rw->settings->state_dir;
	struct flock lock = { .l_type = F_WRLCK };

	if (file_mkdirs(dir, 0700) < 0 ||
	    (rw->journal = open_journal(rw->settings, O_RDWR | O_CREAT)) < 0)
		return error_errno("cannot open the journal in '%s'", dir);
	if (change_busy(rw->settings))
		log_note("waiting for another skilltrail to finish");
	if (fcntl(rw->journal, F_OFD_SETLKW, &lock) < 0)
		return error_errno("cannot lock the journal in '%s'", dir);
	return 0;
}

static int read_anew(struct change_run *rw)
{
	store_close(rw->store);
	rw->store = store_open_reader(rw->settings->state_dir);
	return rw->store ? 0 : -1;
}

json_object *change_ask(struct change_run *rw, enum request_kind job,
			json_object *request)
{
	json_object *reply = client_ask(&rw->client, job, request);

	if (reply && read_anew(rw) == 0)
		return reply;
	json_object_put(reply);
	return NULL;
}

static int carry_out(struct change_run *rw, struct operation *op)
{
	json_object *reply = NULL;

	if (operation_apply(rw->store, rw->journal, op) == 0)
		reply = change_ask(rw, REQUEST_OUTCOME, outcome_encode(op));
	op->outcome = json_int(reply, "id");
	json_object_put(reply);
	return op->outcome ? 0
			   : error_fault("operation %lld is unfinished; "
					 "'skilltrail sync' takes it up",
					 (long long)op->id);
}

static int recover(struct change_run *rw)
{
	struct operation op;
	int rc;

	if (!operation_unfinished(rw->store, &op))
		return 0;
	log_note("finishing operation %lld (%s %s), which was cut short",
		 (long long)op.id, op.action, op.subject);
	op.recovered = true;
	rc = carry_out(rw, &op);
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

int change_begin(struct change_run *rw, const struct settings *settings)
{
	*rw = (struct change_run){ .settings = settings,
				   .client.settings = settings,
				   .journal = -1 };
	/* A limit on file size is then a failure like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	if (take_turn(rw) < 0 || client_sync(&rw->client) < 0 ||
	    read_anew(rw) < 0)
		return -1;
	return recover(rw);
}

int change_close(struct change_run *rw)
{
	bool failed = rw->store && store_failed(rw->store);

	store_close(rw->store);
	failed |= client_rest(&rw->client) < 0;
	file_close(rw->journal);
	return failed ? -1 : 0;
}

int change_apply(struct change_run *rw, struct plan *plan)
{
	json_object *request, *contents, *reply;

	/* A plan made from a record that could not be read may be wrong. */
	if (store_failed(rw->store))
		return -1;
	if (!plan->op.parts.n)
		return 0;
	request = intent_encode(&plan->op);
	contents = json_set_array(request, "contents");
	EACH (content, plan->contents)
		json_add(contents, json_escaped(buf_span(&content->bytes)));
	json_set(request, "waiver", json_object_get(plan->waiver));
	reply = change_ask(rw, REQUEST_INTENT, request);
	plan->op.id = json_int(reply, "id");
	json_object_put(reply);
	return plan->op.id ? carry_out(rw, &plan->op) : -1;
}
