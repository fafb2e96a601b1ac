#include "agent/rewind/jobs.h"

#include "agent/store/blob.h"
#include "agent/store/operation.h"
#include "scanner/base/log.h"

static void keep_contents(struct store *s, json_object *list)
{
	struct buf content = { 0 };

	JSON_EACH (item, list) {
		json_unescape(&content, json_text(item.v, ""));
		blob_add(s, buf_span(&content));
	}
	buf_release(&content);
}

int job_intent(struct engine *e, json_object *request, json_object *reply)
{
	struct recorder *r = &e->recorder;
	struct operation *op = r->operation;

	if (op->id && !json_is(request, "token", op->token))
		return log_error("operation %lld is unfinished; 'skilltrail "
				 "sync' takes it up",
				 (long long)op->id);
	if (!op->id) {
		keep_contents(r->store, json_get(request, "contents"));
		intent_decode(op, request);
		intent_append(r->store, op);
	}
	json_set_int(reply, "id", op->id);
	return 0;
}

/* The versions share a transaction with the outcome, so none is left out. */
static void conclude(struct engine *e, json_object *body)
{
	struct operation *op = e->recorder.operation;

	outcome_decode(op, body);
	outcome_append(e->recorder.store, op);
	EACH (part, op->parts) {
		survey_hasten(&e->survey, &e->now, part->path);
		if (part->former)
			survey_hasten(&e->survey, &e->now, part->former);
	}
	survey_settle(&e->survey, &e->now);
	operation_release(op);
}

int job_outcome(struct engine *e, json_object *request, json_object *reply)
{
	int64_t id = json_int(request, "operation");
	struct operation op;

	if (id && id == e->recorder.operation->id)
		conclude(e, request);
	if (!operation_get(e->recorder.store, id, &op))
		return log_error("there is no operation %lld", (long long)id);
	json_set_int(reply, "id", op.outcome);
	operation_release(&op);
	return 0;
}
