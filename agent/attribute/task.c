#include "agent/attribute/task.h"

#include "agent/attribute/commits.h"
#include "agent/attribute/explained.h"
#include "agent/lineage/added.h"
#include "agent/revoke/recheck.h"
#include "agent/search/file_search.h"
#include "agent/store/file_filter.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/review_queue.h"
#include "agent/store/stored_text.h"
#include "scanner/base/error.h"

/* The engine stores a reply in one turn, which this many bytes keep short. */
#define FINGERPRINTS_MAX MIB

void task_release(struct review_task *t)
{
	free(t->versions.v);
	*t = (struct review_task){ 0 };
}

/* The rules and the key are sent too, since their files may have changed. */
void task_encode(struct review_task *t, const struct recorder *r,
		 struct message *m)
{
	json_object *o = json_object_new_object();
	json_object *list = json_set_array(o, "versions");

	t->key = r->key;
	t->evidence = evidence_serial(r->store);
	json_set_int(o, "kind", t->kind);
	json_set_bytes(o, "store", store_dir(r->store));
	json_set_digest(o, "key", &r->key);
	json_set_int(o, "born", r->born);
	json_set_bool(o, "strict", r->settings->strict);
	if (t->kind >= TASK_EXPRESS)
		json_set(o, "anchors", anchors_encode(&r->anchors));
	EACH (item, t->versions) {
		json_object *version = json_add_object(list);

		json_set_int(version, "seq", item->seq);
		json_set_bool(version, "search", item->search);
	}
	*m = (struct message){ .head = o };
}

static void get_versions(struct store *s, const struct review_items *items,
			 struct versions *out)
{
	struct version v;

	EACH (item, *items)
		if (version_at_seq(s, item->seq, &v))
			PUSH(*out, v);
}

static void make_taints(struct store *s, const struct review_items *items,
			struct message *reply)
{
	json_object *list = json_set_array(reply->head, "taints");
	struct versions versions = { 0 };
	struct taints taints = { 0 };

	get_versions(s, items, &versions);
	recheck_search(s, &versions, &taints);
	EACH (t, taints) {
		json_object *o = json_add(list, taint_encode(t));

		json_set_int(o, "skill", t->skill);
		json_set_int(o, "version", t->version);
	}
	free(taints.v);
	versions_release(&versions);
}

static void add_fingerprint(void *context, const struct version *v, size_t file,
			    int64_t written, struct span fingerprint)
{
	struct message *reply = context;
	json_object *o = json_add_object(json_get(reply->head, "files"));

	json_set_int(o, "seq", v->seq);
	json_set_int(o, "file", (int64_t)file);
	json_set_int(o, "written", written);
	json_set_int(o, "size", (int64_t)fingerprint.n);
	buf_add(&reply->bytes, fingerprint);
}

static void add_filter(void *context, const struct digest *hash,
		       struct span filter)
{
	struct message *reply = context;
	json_object *o = json_add_object(json_get(reply->head, "files"));

	json_set_digest(o, "filter", hash);
	json_set_int(o, "size", (int64_t)filter.n);
	buf_add(&reply->bytes, filter);
}

/* Stores what add_fingerprint() and add_filter() have put in the reply. */
static void store_files(struct store *s, const struct message *reply)
{
	struct span bytes = buf_span(&reply->bytes);
	struct version v = { 0 };

	JSON_EACH (it, json_get(reply->head, "files")) {
		struct span data =
			span_take(bytes, (size_t)json_int(it.v, "size"));
		struct digest hash;

		bytes = span_skip(bytes, data.n);
		if (digest_from_hex(json_text(it.v, "filter"), &hash)) {
			file_filter_put(s, &hash, data);
			continue;
		}
		if (v.seq != json_int(it.v, "seq")) {
			version_release(&v);
			version_at_seq(s, json_int(it.v, "seq"), &v);
		}
		stored_text_put_file(s, &v, (size_t)json_int(it.v, "file"),
				     json_int(it.v, "written"), data);
	}
	version_release(&v);
}

static void store_fingerprints(const struct review_task *t, struct store *s,
			       const struct message *reply)
{
	if (stored_text_next_version(s, stored_text_last_seq(s)) !=
	    t->versions.v[0].seq)
		return;
	store_files(s, reply);
	stored_text_set_last_seq(s, json_int(reply->head, "upto"));
}

void task_filtered(struct store *s, int64_t seq)
{
	struct version v;

	if (version_at_seq(s, seq, &v))
		file_filters_set_due(s, MIN(file_filters_due(s), v.skill - 1));
	version_release(&v);
}

static void find_commits(const struct recorder *r,
			 const struct review_items *items,
			 struct message *reply)
{
	struct versions versions = { 0 };

	get_versions(r->store, items, &versions);
	json_set(reply->head, "commits",
		 commits_find(r->store, &versions, r->settings->strict));
	versions_release(&versions);
}

static void add_review(void *context, const struct review_result *result)
{
	struct message *reply = context;
	json_object *o = json_add_object(json_get(reply->head, "reviews"));

	json_set_int(o, "seq", result->seq);
	json_set_int(o, "skill", result->skill);
	json_set_int(o, "version", result->version);
	json_set(o, "explained", json_object_get(result->explained));
	json_set(o, "attribution", json_object_get(result->attribution));
}

/*
 * A late source queues the versions that its session is known to explain. A
 * source that came while the worker was finding those out has missed them, so
 * they are queued here.
 */
static void store_reviews(const struct review_task *t, struct store *s,
			  json_object *reviews)
{
	bool new_evidence = evidence_serial(s) != t->evidence;

	/* In the order in which they were decided, which is newest first. */
	for (size_t i = json_count(reviews); i--;) {
		json_object *o = json_at(reviews, i);
		json_object *explained = json_get(o, "explained");

		if (!explained_store(s, explained) ||
		    (explained && new_evidence))
			review_add(s, json_int(o, "seq"));
	}
	JSON_EACH (it, reviews) {
		json_object *body = json_get(it.v, "attribution");
		int64_t seq = json_int(it.v, "seq");
		/* False if new evidence has made the version wait again. */
		bool current =
			t->kind == TASK_EXPRESS
				? reviewing_move(s, seq, STAGE_IN_EXPRESS,
						 STAGE_WRITER_FOUND)
				: reviewing_end(s, seq, STAGE_IN_REVIEW);
		struct attribution a;

		if (!current || !body)
			continue;
		attribution_decode(&a, body);
		attribution_put(s, json_int(it.v, "skill"),
				json_int(it.v, "version"), &a);
		attribution_release(&a);
	}
}

void task_store(const struct review_task *t, struct recorder *r,
		const struct message *reply)
{
	struct versions versions = { 0 };

	if (!digest_eq(&t->key, &r->key))
		return;
	if (t->kind == TASK_FINGERPRINT) {
		store_fingerprints(t, r->store, reply);
	} else if (t->kind == TASK_FILTER) {
		store_files(r->store, reply);
		task_filtered(r->store, json_int(reply->head, "upto"));
	} else if (t->kind == TASK_RECHECK) {
		JSON_EACH (it, json_get(reply->head, "taints")) {
			struct taint taint =
				taint_decode(it.v, json_int(it.v, "skill"),
					     json_int(it.v, "version"));

			recheck_put_taint(r->store, &taint);
		}
		get_versions(r->store, &t->versions, &versions);
		EACH (v, versions)
			recheck_finish(r->store, v, true);
		versions_release(&versions);
	} else {
		commits_store(r->store, json_get(reply->head, "commits"));
		store_reviews(t, r->store, json_get(reply->head, "reviews"));
	}
}

/* In the worker: does one task. Its recorder has only what tasks use. */
static void answer(void *context, const struct message *request,
		   struct message *reply)
{
	json_object *o = request->head;
	struct settings settings = { .strict = json_true(o, "strict") };
	struct explained explained = { 0 };
	struct recorder r = { .settings = &settings,
			      .explained = &explained,
			      .born = json_int(o, "born") };
	struct review_items versions = { 0 };
	struct anchors *anchors = context;
	char *dir = json_bytes(o, "store");
	int64_t kind = json_int(o, "kind");

	if (!anchors->n)
		anchors_decode(anchors, json_get(o, "anchors"));
	r.anchors = *anchors;
	digest_from_hex(json_text(o, "key"), &r.key);
	hasher_init(&r.hasher, &r.key);
	JSON_EACH (it, json_get(o, "versions"))
		PUSH(versions,
		     (struct review_item){ json_int(it.v, "seq"),
					   json_true(it.v, "search") });

	r.store = store_open_reader(dir);
	if (r.store)
		fingerprint_key_use(r.store, &r.key);
	if (r.store && kind == TASK_RECHECK) {
		make_taints(r.store, &versions, reply);
	} else if (r.store && kind < TASK_EXPRESS) {
		json_set_array(reply->head, "files");
		EACH (item, versions) {
			if (kind == TASK_FINGERPRINT)
				added_fingerprint(r.store, &r.hasher, item->seq,
						  add_fingerprint, reply);
			file_search_prepare(r.store, item->seq,
					    kind == TASK_FILTER, add_filter,
					    reply);
			json_set_int(reply->head, "upto", item->seq);
			if (reply->bytes.n >= FINGERPRINTS_MAX)
				break;
		}
	} else if (r.store) {
		find_commits(&r, &versions, reply);
		json_set_array(reply->head, "reviews");
		review_batch(&r, &versions, add_review, reply);
	}
	if (r.store && !store_exists(r.store))
		error_fault("the store has been removed");
	if (!r.store || store_failed(r.store) || !store_exists(r.store)) {
		struct error e = error_take();

		error_encode(reply->head, &e);
		error_release(&e);
	}
	error_log();

	r.anchors = (struct anchors){ 0 };
	recorder_close(&r);
	explained_release(&explained);
	free(versions.v);
	free(dir);
}

int task_main(void)
{
	struct anchors anchors = { 0 };

	recorder_keep_memory();
	worker_serve(WORKER_NAME, answer, &anchors);
	anchors_release(&anchors);
	return 0;
}
