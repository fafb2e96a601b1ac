#include "agent/daemon/store_jobs.h"

#include "agent/record/retention.h"
#include "agent/store/api_key.h"
#include "agent/store/backup.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/erase.h"
#include "agent/store/operation.h"
#include "agent/store/runtime.h"
#include "agent/store/session.h"
#include "agent/store/signer.h"
#include "agent/store/verify.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

/* How long the copy of runtime data outlasts the last write to a lost file. */
#define COPY_LIFETIME (30 * DAY)

static int compact(struct store *s)
{
	char *cause;

	if (store_compact(s) == 0)
		return 0;
	cause = error_take_message();
	error_fault("what was deleted may be on the disk until 'skilltrail gc' "
		    "succeeds: %s",
		    cause);
	free(cause);
	return -1;
}

/* Ends the job's transaction, and begins another for the rest of it. */
static int commit_so_far(struct engine *e, bool then_compact)
{
	int rc = engine_commit(e);

	if (rc == 0 && then_compact)
		rc = compact(e->recorder.store);
	engine_begin(e);
	return rc;
}

static int run_rotate(struct engine *e, json_object *request,
		      json_object *reply)
{
	struct store *s = e->recorder.store;
	struct public_key key = { 0 };

	if (signer_public(s, &key) &&
	    json_is(request, "old", public_key_text(&key).s)) {
		if (signer_rotate(s) < 0 || commit_so_far(e, false) < 0)
			return -1;
		signer_prepare(s);
		signer_public(s, &key);
	}
	json_set_str(reply, "old", json_str(request, "old"));
	json_set_str(reply, "new", public_key_text(&key).s);
	return 0;
}

const struct job rotate_job = { "rotate", .run = run_rotate };

static int erase_copy(struct store *s, json_object *item)
{
	char *file = json_bytes(item, "file");
	int64_t skill = json_int(item, "id");
	struct strings copies = { 0 };
	int rc;

	runtime_list(s, skill, &copies);
	rc = strings_has(&copies, file) ? runtime_erase(s, skill, file) : 0;
	strings_release(&copies);
	free(file);
	return rc;
}

static int run_forget(struct engine *e, json_object *request,
		      json_object *reply)
{
	struct store *s = e->recorder.store;
	struct digests blobs = { 0 };
	struct digest hash;
	int64_t fingerprints = 0;

	(void)reply;
	if (e->recorder.operation->id)
		return error_invalid(
			"operation %lld is unfinished, and may need "
			"this content; 'skilltrail sync' takes it up",
			(long long)e->recorder.operation->id);
	JSON_EACH (item, json_get(request, "runtime"))
		if (erase_copy(s, item.v) < 0)
			return -1;
	/* A tombstone must not cover for a blob that somebody else removed. */
	JSON_EACH (item, json_get(request, "blobs"))
		if (digest_from_hex(json_text(item.v, ""), &hash) &&
		    blob_exists(s, &hash))
			PUSH(blobs, hash);
	JSON_EACH (id, json_get(request, "prints"))
		fingerprints += fingerprint_erase(s, json_int(id.v, ""));
	if (blobs.n)
		added_erase(s, &blobs);
	if (blobs.n || fingerprints)
		tombstone_append(s, &blobs, fingerprints);
	free(blobs.v);
	return commit_so_far(e, true);
}

const struct job forget_job = { "forget", .run = run_forget };

static bool note_held(void *held, const struct blob_ref *blob)
{
	table_add(held, digest_span(&blob->hash));
	return true;
}

/* What a damaged or missing entry held may be somebody's only copy. */
static bool chain_is_whole(struct store *s)
{
	struct verdict v;

	verify_store(s, NULL, &v);
	buf_release(&v.reason);
	return !v.bad;
}

static int64_t drop_unheld(struct store *s)
{
	struct digests all = { 0 }, unheld = { 0 };
	struct table held = { 0 };

	if (blob_refs_each(s, note_held, &held) == 0)
		blobs_list(s, &all);
	EACH (hash, all)
		if (!table_get(&held, digest_span(hash)))
			PUSH(unheld, *hash);
	if (unheld.n && !chain_is_whole(s))
		unheld.n = 0;
	EACH (hash, unheld)
		blob_drop(s, hash);
	table_release(&held, NULL);
	free(all.v);
	free(unheld.v);
	return (int64_t)unheld.n;
}

/* A removed skill keeps its copies, as it keeps its versions. */
static int64_t drop_copies(struct store *s)
{
	struct versions all = { 0 };
	int64_t count = 0;

	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED)
			count += runtime_expire(s, v->skill, v->path,
						clock_now() - COPY_LIFETIME);
	versions_release(&all);
	return count;
}

static int run_gc(struct engine *e, json_object *request, json_object *reply)
{
	struct store *s = e->recorder.store;
	int64_t sources = source_count(s);

	(void)request;
	json_set_int(reply, "before", store_size(s));
	json_set_int(reply, "blobs", drop_unheld(s));
	json_set_int(reply, "runtime", drop_copies(s));
	retention_apply(&e->recorder);
	json_set_int(reply, "sources", sources - source_count(s));
	if (commit_so_far(e, true) < 0)
		return -1;
	json_set_int(reply, "after", store_size(s));
	return 0;
}

const struct job gc_job = { "gc", .run = run_gc };

static int run_backup(struct engine *e, json_object *request,
		      json_object *reply)
{
	(void)reply;
	backup_note(e->recorder.store, json_text(request, "path").p);
	return 0;
}

const struct job backup_job = { "backup", .run = run_backup };

static int run_access(struct engine *e, json_object *request,
		      json_object *reply)
{
	int64_t id = access_put(e->recorder.store, request);

	json_set_int(reply, "id", id);
	return id ? 0 : error_invalid("there is no such key");
}

const struct job access_job = { ENTRY_ACCESS, .run = run_access,
				.skip_sessions = true };
