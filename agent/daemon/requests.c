#include "agent/daemon/requests.h"

#include "agent/daemon/feeder.h"
#include "agent/forget/locator.h"
#include "agent/notice/notice.h"
#include "agent/record/retention.h"
#include "agent/revoke/gate.h"
#include "agent/revoke/recheck.h"
#include "agent/revoke/revoked_text.h"
#include "agent/search/file_search.h"
#include "agent/store/acknowledgement.h"
#include "agent/store/api_key.h"
#include "agent/store/backup.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/erase.h"
#include "agent/store/operation.h"
#include "agent/store/replay.h"
#include "agent/store/revocation.h"
#include "agent/store/runtime.h"
#include "agent/store/segment.h"
#include "agent/store/session.h"
#include "agent/store/set_aside.h"
#include "agent/store/signer.h"
#include "agent/store/taint.h"
#include "agent/store/verify.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/source/address.h"

#define NOT_KNOWN "the watcher does not know this request; restart it"

/* How long the copy of runtime data outlasts the last write to a lost file. */
#define COPY_LIFETIME (30 * DAY)

/* What a job's function is given. It fills in `result`. */
struct job {
	struct engine *engine;
	struct store *store; /* the engine's */
	json_object *args, *result;
};

/* Only a write needs the barrier, to wait for its attribution. */
static int begin_feed(struct engine *e, struct daemon_request *r)
{
	int wrote = feeder_run(e, r);

	/* Without a watcher, client_unlock() has the feed attributed. */
	if (!wrote || !e->watching)
		r->barrier.state = BARRIER_PASSED;
	return MIN(wrote, 0);
}

/*
 * An agent whose transcripts are not read shows where it works only through its
 * hooks. Frees `cwd`, which may be NULL.
 */
static void learn_project(struct engine *e, char *cwd)
{
	if (cwd && (!e->loaded ||
		    !table_get(&e->recorder.learner.visited, span_of(cwd)))) {
		engine_begin(e);
		learn_dir(&e->recorder.learner, cwd);
		engine_commit(e);
	}
	free(cwd);
}

static int begin_wait(struct engine *e, struct daemon_request *r)
{
	if (r->cwd && span_is(r->body, WAIT_HERE))
		learn_project(e, xstrdup(r->cwd));
	return 0;
}

static int begin_sync(struct engine *e, struct daemon_request *r)
{
	if (r->cwd)
		learn_project(e, xstrdup(r->cwd));
	return 0;
}

static int begin_notice(struct engine *e, struct daemon_request *r)
{
	learn_project(e, notice_cwd(r->body));
	return 0;
}

static int answer_notice(struct engine *e, struct daemon_request *r)
{
	bool recording = r->barrier.state == BARRIER_PASSED;

	r->reach_cache->mirror = engine_mirror(e);
	r->reply = notice_answer(e->recorder.settings,
				 recording ? e->recorder.store : NULL,
				 r->reach_cache, r->body, recording);
	if (json_true(r->reply, "unchecked"))
		judger_hurry(&e->judger);
	return 0;
}

/* A project that has not been walked may have a copy of a revoked skill. */
static int begin_gate(struct engine *e, struct daemon_request *r)
{
	if (revocations_exist(e->recorder.store))
		learn_project(e, gate_cwd(r->body));
	return 0;
}

static int answer_gate(struct engine *e, struct daemon_request *r)
{
	r->reply = gate_by_record(e->recorder.store, r->body);
	return r->reply ? 0 : error_invalid("it cannot be checked");
}

/* Does any step start or end at a path that `forget` has erased? */
static int check_steps(json_object *intent)
{
	JSON_EACH (part, json_get(intent, "parts"))
		if (span_has(json_dump(json_get(part.v, "steps")),
			     "\"" ADDRESS_FORGOTTEN "file/"))
			return error_invalid(
				"the path of '%s' was forgotten, so its files "
				"have no place; 'skilltrail show' prints them",
				json_text(part.v, "name").p);
	return 0;
}

static int run_intent(const struct job *j)
{
	struct recorder *r = &j->engine->recorder;
	struct operation *op = r->operation;

	if (op->id && !json_is(j->args, "token", op->token))
		return error_invalid(
			"operation %lld is unfinished; 'skilltrail "
			"sync' takes it up",
			(long long)op->id);
	if (!op->id) {
		struct buf content = { 0 };

		if (check_steps(j->args) < 0)
			return -1;
		JSON_EACH (item, json_get(j->args, "contents")) {
			json_unescape(&content, json_text(item.v, ""));
			blob_add(r->store, buf_span(&content));
		}
		buf_release(&content);
		if (json_get(j->args, "waiver"))
			waiver_append(r->store, json_object_get(json_get(
							j->args, "waiver")));
		intent_decode(op, j->args);
		intent_append(r->store, op);
	}
	json_set_int(j->result, "id", op->id);
	return 0;
}

static int run_outcome(const struct job *j)
{
	int64_t id = json_int(j->args, "operation");
	struct engine *e = j->engine;
	struct operation *op = e->recorder.operation, done;

	/* The versions share the outcome's transaction, so none is left out. */
	if (id && id == op->id) {
		outcome_decode(op, j->args);
		outcome_append(j->store, op);
		EACH (part, op->parts) {
			tracker_make_due(&e->tracker, &e->now, part->path);
			if (part->former_path)
				tracker_make_due(&e->tracker, &e->now,
						 part->former_path);
		}
		tracker_settle(&e->tracker, &e->now);
		operation_release(op);
	}
	if (!operation_get(j->store, id, &done))
		return error_invalid("there is no operation %lld",
				     (long long)id);
	json_set_int(j->result, "id", done.outcome);
	operation_release(&done);
	return 0;
}

static int skip_wait(struct engine *e, struct daemon_request *r)
{
	(void)e;
	r->barrier.state = BARRIER_PASSED;
	return 0;
}

/* Is the part's item still as it was when the plan was made? */
static bool is_unchanged(struct engine *e, const struct part *part)
{
	const struct skill *item;

	tracker_record_now(&e->tracker, &e->now, part->path);
	item = table_get(&e->recorder.skills, span_of(part->path));
	return item && item->latest.number == part->prior_version &&
	       !tracker_vanished_at(&e->tracker, part->path);
}

static int run_quick_intent(const struct job *j)
{
	struct engine *e = j->engine;
	struct operation op;
	bool unchanged = true;

	e->next_poll = 0;
	engine_check_disk(e);
	intent_decode(&op, j->args);
	EACH (part, op.parts)
		unchanged &= is_unchanged(e, part);
	operation_release(&op);
	return unchanged ? run_intent(j) : 0;
}

static int run_quick_outcome(const struct job *j)
{
	j->engine->next_poll = 0;
	engine_check_disk(j->engine);
	return run_outcome(j);
}

/* While a revocation is unfinished, only that one may be asked for again. */
static int run_revocation(const struct job *j)
{
	int64_t id = json_int(j->args, "revocation"), seq;
	struct revocations list = { 0 };
	const struct revocation *open;
	int rc = 0;

	revocations_get(j->store, &list);
	open = revocations_unfinished(j->store, &list);
	if (!open) {
		seq = revocation_append(j->store, j->args);
		recheck_after(j->store, seq - 1);
		json_set_int(j->result, "id", id ? id : seq);
	} else if (json_object_equal(open->source,
				     json_get(j->args, "source"))) {
		json_set_int(j->result, "id", open->id);
	} else {
		rc = error_invalid("revocation %lld is unfinished; 'skilltrail "
				   "sync' takes it up",
				   (long long)open->id);
	}
	revocations_release(&list);
	return rc;
}

static int run_revoked_text(const struct job *j)
{
	revoked_text_append(j->store, json_int(j->args, "revocation"), j->args);
	JSON_EACH (item, json_get(j->args, "taints")) {
		struct taint t = taint_decode(item.v, json_int(item.v, "skill"),
					      json_int(item.v, "version"));

		taint_put(j->store, &t);
	}
	recheck_after(j->store, json_int(j->args, "upto"));
	return 0;
}

static int run_affected(const struct job *j)
{
	if (revocation_open_pass(j->store))
		chain_add(j->store, ENTRY_AFFECTED, 0, 0,
			  json_object_get(j->args));
	return 0;
}

/* Ends the job's transaction, and begins another for the rest of it. */
static int commit_so_far(struct engine *e, bool then_compact)
{
	int rc = engine_commit(e);

	if (rc == 0 && then_compact && store_compact(e->recorder.store) != 0) {
		char *cause = error_take_message();

		rc = error_fault("what was deleted may be on the disk until "
				 "'skilltrail gc' succeeds: %s",
				 cause);
		free(cause);
	}
	engine_begin(e);
	return rc;
}

static int run_rotate(const struct job *j)
{
	struct store *s = j->store;
	struct public_key key = { 0 };

	if (signer_public(s, &key) &&
	    json_is(j->args, "old", public_key_text(&key).s)) {
		if (signer_rotate(s) < 0 || commit_so_far(j->engine, false) < 0)
			return -1;
		signer_prepare(s);
		signer_public(s, &key);
	}
	json_set_str(j->result, "old", json_str(j->args, "old"));
	json_set_str(j->result, "new", public_key_text(&key).s);
	return 0;
}

static int run_forget_locator(const struct job *j)
{
	struct locator_spec spec;
	int rc;

	if (j->engine->recorder.operation->id || revocation_open_pass(j->store))
		return error_invalid(
			"an operation is unfinished, and may need "
			"this locator; 'skilltrail sync' takes it up");
	locator_spec_decode(&spec, json_get(j->args, "locator"));
	rc = forget_locator(j->store, &spec);
	locator_spec_release(&spec);
	return rc < 0 ? -1 : commit_so_far(j->engine, true);
}

static int run_forget(const struct job *j)
{
	struct store *s = j->store;
	struct digests blobs = { 0 };
	struct digest hash;
	int64_t fingerprints = 0;

	if (json_get(j->args, "locator"))
		return run_forget_locator(j);
	if (j->engine->recorder.operation->id)
		return error_invalid(
			"operation %lld is unfinished, and may need "
			"this content; 'skilltrail sync' takes it up",
			(long long)j->engine->recorder.operation->id);
	JSON_EACH (item, json_get(j->args, "runtime")) {
		char *file = json_bytes(item.v, "file");
		int64_t skill = json_int(item.v, "id");
		struct strings copies = { 0 };
		int rc;

		runtime_list(s, skill, &copies);
		rc = strings_has(&copies, file) ? runtime_erase(s, skill, file)
						: 0;
		strings_release(&copies);
		free(file);
		if (rc < 0)
			return -1;
	}
	/* A tombstone must not cover for a blob that somebody else removed. */
	JSON_EACH (item, json_get(j->args, "blobs"))
		if (digest_from_hex(json_text(item.v, ""), &hash) &&
		    blob_exists(s, &hash))
			PUSH(blobs, hash);
	/* What has expired cannot be searched, and may be in the index. */
	segments_drop_stale(s);
	JSON_EACH (id, json_get(j->args, "prints"))
		fingerprints += fingerprint_erase(s, json_int(id.v, ""));
	if (blobs.n)
		stored_text_erase_files(s, &blobs);
	if (blobs.n || fingerprints)
		tombstone_append(s, &blobs, fingerprints);
	free(blobs.v);
	return commit_so_far(j->engine, true);
}

static bool note_referenced(void *referenced, const struct blob_ref *blob)
{
	table_add(referenced, digest_span(&blob->hash));
	return true;
}

static int64_t drop_unused_blobs(struct store *s)
{
	struct digests all = { 0 }, unused = { 0 };
	struct table referenced = { 0 };

	if (blob_refs_each(s, note_referenced, &referenced) == 0)
		blobs_list(s, &all);
	EACH (hash, all)
		if (!table_get(&referenced, digest_span(hash)))
			PUSH(unused, *hash);
	/* What a damaged or missing entry referred to may be an only copy. */
	if (unused.n) {
		struct chain_verdict v;

		verify_store(s, NULL, &v);
		buf_release(&v.reason);
		if (v.bad)
			unused.n = 0;
	}
	blobs_drop(s, &unused);
	table_release(&referenced, NULL);
	free(all.v);
	free(unused.v);
	return (int64_t)unused.n;
}

static int run_gc(const struct job *j)
{
	struct store *s = j->store;
	int64_t sources = source_count(s), copies = 0;
	struct versions all = { 0 };

	json_set_int(j->result, "before", store_size(s));
	json_set_int(j->result, "blobs", drop_unused_blobs(s));
	/* A removed skill keeps its runtime copies, like its versions. */
	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED)
			copies += runtime_expire(s, v->skill, v->path,
						 clock_now() - COPY_LIFETIME);
	file_search_prune(s, &all);
	versions_release(&all);
	json_set_int(j->result, "runtime", copies);
	retention_apply(&j->engine->recorder);
	segments_drop_stale(s);
	json_set_int(j->result, "sources", sources - source_count(s));
	if (commit_so_far(j->engine, true) < 0)
		return -1;
	json_set_int(j->result, "after", store_size(s));
	return 0;
}

static int run_backup(const struct job *j)
{
	backup_note(j->store, json_text(j->args, "path").p);
	return 0;
}

static int run_api_key(const struct job *j)
{
	int64_t id = api_key_put(j->store, j->args);

	json_set_int(j->result, "id", id);
	return id ? 0 : error_invalid("there is no such key");
}

static int run_replay(const struct job *j)
{
	json_object *body = json_get(j->args, "body");
	struct version v;
	bool known = version_get(j->store, json_int(j->args, "skill"),
				 json_int(j->args, "version"), &v);

	known = known && json_str(body, "source.address");
	if (known)
		replay_put(j->store, v.skill, v.number, body);
	version_release(&v);
	return known ? 0
		     : error_invalid("the replayed link is not in the record");
}

static int run_acknowledge(const struct job *j)
{
	acknowledgement_put(j->store, j->args);
	return 0;
}

static int run_hosting(const struct job *j)
{
	roots_add(&j->engine->recorder.roots,
		  j->engine->recorder.settings->hosted_root);
	engine_check_disk(j->engine);
	return 0;
}

static int run_retry(const struct job *j)
{
	set_aside_retry(j->store);
	return 0;
}

/*
 * A job runs in a transaction of its own, after the wait. To refuse, it fails
 * before it changes anything. A hook has no time to wait for transcripts.
 */
static const struct request_type {
	const char *name;
	enum barrier_extent waits_for;
	bool despite_failure; /* it is answered even if its wait has failed */
	/* Before and after the wait; each may be NULL. */
	int (*begin)(struct engine *e, struct daemon_request *r);
	int (*answer)(struct engine *e, struct daemon_request *r);
	int (*job)(const struct job *j); /* in place of `answer` */
} types[REQUEST_KINDS] = {
	[REQUEST_WAIT] = { "wait", UPTO_SESSIONS, .begin = begin_wait },
	[REQUEST_SYNC] = { "sync", UPTO_ALL, .begin = begin_sync },
	[REQUEST_FEED] = { "feed", UPTO_FED, true, .begin = begin_feed },
	[REQUEST_FEED_CONFINED] = { "feed-confined", UPTO_FED, true,
				    .begin = begin_feed },
	[REQUEST_NOTICE] = { "notice", UPTO_NOTICE, true, .begin = begin_notice,
			     .answer = answer_notice },
	[REQUEST_GATE] = { "gate", UPTO_SKILLS, .begin = begin_gate,
			   .answer = answer_gate },
	[REQUEST_API_KEY] = { "access", UPTO_SKILLS, .job = run_api_key },
	[REQUEST_ACKNOWLEDGE] = { "acknowledge", UPTO_ALL,
				  .job = run_acknowledge },
	[REQUEST_BACKUP] = { "backup", UPTO_ALL, .job = run_backup },
	[REQUEST_AFFECTED] = { "closure", UPTO_ALL, .job = run_affected },
	[REQUEST_FORGET] = { "forget", UPTO_ALL, .job = run_forget },
	[REQUEST_GC] = { "gc", UPTO_ALL, .job = run_gc },
	[REQUEST_HOSTING] = { "hosting", UPTO_SKILLS, .job = run_hosting },
	[REQUEST_INTENT] = { "intent", UPTO_ALL, .job = run_intent },
	[REQUEST_OUTCOME] = { "outcome", UPTO_ALL, .job = run_outcome },
	[REQUEST_QUICK_INTENT] = { "quick-intent", .begin = skip_wait,
				   .job = run_quick_intent },
	[REQUEST_QUICK_OUTCOME] = { "quick-outcome", .begin = skip_wait,
				    .job = run_quick_outcome },
	[REQUEST_REPLAY] = { "replay", UPTO_ALL, .job = run_replay },
	[REQUEST_RETRY] = { "retry", UPTO_SKILLS, .job = run_retry },
	[REQUEST_REVOCATION] = { "revocation", UPTO_ALL,
				 .job = run_revocation },
	[REQUEST_REVOKED_TEXT] = { "remnants", UPTO_ALL,
				   .job = run_revoked_text },
	[REQUEST_ROTATE] = { "rotate", UPTO_ALL, .job = run_rotate },
};

const char *request_name(enum request_kind kind)
{
	return types[kind].name;
}

enum request_kind request_named(const char *name)
{
	enum request_kind kind = 0;

	while (kind < REQUEST_KINDS && !str_eq(name, types[kind].name))
		kind++;
	return kind;
}

int request_begin(struct engine *e, struct daemon_request *r)
{
	const struct request_type *type = &types[r->kind];

	if (r->kind == REQUEST_KINDS)
		return error_fault(NOT_KNOWN);
	if (type->begin && type->begin(e, r) < 0)
		return -1;
	if (r->barrier.state == BARRIER_WAITING)
		engine_set_barrier(e, &r->barrier, type->waits_for);
	r->barrier.enforcing =
		r->kind == REQUEST_SYNC && span_is(r->body, SYNC_ENFORCED);
	r->barrier.wants_upkeep = r->barrier.enforcing;
	return 0;
}

int request_finish(struct engine *e, struct daemon_request *r)
{
	const struct request_type *type = &types[r->kind];
	struct job job = { .engine = e, .store = e->recorder.store };
	int rc;

	if (r->barrier.state == BARRIER_FAILED && !type->despite_failure)
		return error_raise(&e->failure);
	if (!type->job)
		return type->answer ? type->answer(e, r) : 0;

	job.args = json_parse(r->body, NULL);
	if (!job.args)
		return error_fault(NOT_KNOWN);
	job.result = json_object_new_object();
	engine_begin(e);
	/* A worker could hand back what the job erases, or hold up `gc`. */
	if (type->waits_for == UPTO_ALL) {
		reviewer_cancel(&e->reviewer);
		judger_halt(&e->judger);
	}
	rc = type->job(&job);
	e->change_ended = true;
	if (engine_commit(e) == 0 && rc == 0)
		r->result = job.result;
	else
		json_object_put(job.result);
	json_object_put(job.args);
	return r->result ? 0 : -1;
}
