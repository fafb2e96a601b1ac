#include "agent/daemon/change_jobs.h"

#include "agent/revoke/recheck.h"
#include "agent/revoke/revoked_text.h"
#include "agent/store/blob.h"
#include "agent/store/operation.h"
#include "agent/store/revocation.h"
#include "agent/store/taint.h"
#include "scanner/base/error.h"

static void keep_contents(struct store *s, json_object *list)
{
	struct buf content = { 0 };

	JSON_EACH (item, list) {
		json_unescape(&content, json_text(item.v, ""));
		blob_add(s, buf_span(&content));
	}
	buf_release(&content);
}

static int run_intent(struct engine *e, json_object *request,
		      json_object *reply)
{
	struct recorder *r = &e->recorder;
	struct operation *op = r->operation;

	if (op->id && !json_is(request, "token", op->token))
		return error_invalid(
			"operation %lld is unfinished; 'skilltrail "
			"sync' takes it up",
			(long long)op->id);
	if (!op->id) {
		keep_contents(r->store, json_get(request, "contents"));
		if (json_get(request, "waiver"))
			waiver_append(r->store, json_object_get(json_get(
							request, "waiver")));
		intent_decode(op, request);
		intent_append(r->store, op);
	}
	json_set_int(reply, "id", op->id);
	return 0;
}

const struct job intent_job = { "intent", .run = run_intent };

/* The versions share a transaction with the outcome, so none is left out. */
static void conclude(struct engine *e, json_object *body)
{
	struct operation *op = e->recorder.operation;

	outcome_decode(op, body);
	outcome_append(e->recorder.store, op);
	EACH (part, op->parts) {
		tracker_hasten(&e->tracker, &e->now, part->path);
		if (part->former)
			tracker_hasten(&e->tracker, &e->now, part->former);
	}
	tracker_settle(&e->tracker, &e->now);
	operation_release(op);
}

static int run_outcome(struct engine *e, json_object *request,
		       json_object *reply)
{
	int64_t id = json_int(request, "operation");
	struct operation op;

	if (id && id == e->recorder.operation->id)
		conclude(e, request);
	if (!operation_get(e->recorder.store, id, &op))
		return error_invalid("there is no operation %lld",
				     (long long)id);
	json_set_int(reply, "id", op.outcome);
	operation_release(&op);
	return 0;
}

const struct job outcome_job = { "outcome", .run = run_outcome };

/* A pass that is under way can only be this very one, asked for again. */
static int run_revocation(struct engine *e, json_object *request,
			  json_object *reply)
{
	struct store *s = e->recorder.store;
	int64_t id = json_int(request, "revocation"), seq;
	struct revocations list = { 0 };
	const struct revocation *open;
	int rc = 0;

	revocations_get(s, &list);
	open = revocations_unfinished(s, &list);
	if (!open) {
		seq = chain_add(s, ENTRY_REVOCATION, 0, 0,
				json_object_get(request));
		recheck_again(s, seq - 1);
		json_set_int(reply, "id", id ? id : seq);
	} else if (json_object_equal(open->source,
				     json_get(request, "source"))) {
		json_set_int(reply, "id", open->id);
	} else {
		rc = error_invalid("revocation %lld is unfinished; 'skilltrail "
				   "sync' takes it up",
				   (long long)open->id);
	}
	revocations_release(&list);
	return rc;
}

const struct job revocation_job = { "revocation", .run = run_revocation };

static int run_revoked_text(struct engine *e, json_object *request,
			    json_object *reply)
{
	struct store *s = e->recorder.store;

	(void)reply;
	revoked_text_append(s, json_int(request, "revocation"), request);
	JSON_EACH (item, json_get(request, "taints")) {
		struct taint t = taint_decode(item.v, json_int(item.v, "skill"),
					      json_int(item.v, "version"));

		taint_put(s, &t);
	}
	recheck_again(s, json_int(request, "upto"));
	return 0;
}

const struct job revoked_text_job = { "remnants", .run = run_revoked_text };

static int run_closure(struct engine *e, json_object *request,
		       json_object *reply)
{
	struct store *s = e->recorder.store;

	(void)reply;
	if (chain_last(s, ENTRY_CLOSURE) < chain_last(s, ENTRY_REVOCATION))
		chain_add(s, ENTRY_CLOSURE, 0, 0, json_object_get(request));
	return 0;
}

const struct job affected_job = { "closure", .run = run_closure };
