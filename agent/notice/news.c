#include "agent/notice/news.h"

#include <unistd.h>

#include "agent/notice/shown.h"
#include "agent/report/findings.h"
#include "agent/store/acknowledgement.h"
#include "agent/store/call_write.h"
#include "scanner/base/clock.h"

/* How far back a harness's first notice goes, in entries. */
#define FIRST_NOTICE_ENTRIES 4000
/* So many entries are listed even past the deadline, to make progress. */
#define ENTRIES_MIN 200
/* Versions that may wait. Later entries are listed once there is room. */
#define WAITING_MAX 4000
/* Counts of shown findings that are remembered. */
#define COUNTS_MAX 2000

/* The subject of the state file in which news_prepare() leaves its results. */
#define PREPARED "prepared"

/* A new or newly attributed version, whose findings are not shown yet. */
struct waiting_version {
	int64_t skill, version;
	int64_t from;  /* it stands for the versions from this one on */
	int64_t seq;   /* of the version's entry */
	int64_t last;  /* of the newest entry about the version */
	int64_t lines; /* added, as a measure of the work */
	bool judged;
};

/* The waiting versions of one skill, which are judged together. */
struct news_batch {
	VEC(struct waiting_version *) versions;
	int64_t skill, lines;
};

struct news_round {
	struct news *news;
	const struct settings *settings;
	struct store *store;
	const char *harness;
	int64_t deadline;
	int64_t listed,
		listed_before; /* the last entry listed: now, and at first */
	VEC(struct waiting_version) waiting;
	struct map memories; /* from one to its index in `waiting`, plus 1 */
	VEC(struct news_batch) batches;
	json_object *prepared; /* results, by batch_key() */
	int64_t acknowledged;  /* the last acknowledgement entry */
	/* Loaded when the first batch is judged: */
	struct rulebook book;
	struct acknowledgements acknowledgements;
	bool loaded, failed;
};

void news_release(struct news *n)
{
	EACH (item, n->list) {
		free(item->skill);
		free(item->path);
		free(item->rule);
	}
	free(n->list.v);
}

static bool is_late(const struct news_round *r)
{
	return clock_steady() >= r->deadline;
}

/*
 * A memory file may change hundreds of times. Its later entries join the first
 * one unread, so that they take neither room nor time from those of skills.
 */
static bool join_memory(struct news_round *r, const struct entry *e)
{
	uint64_t index =
		e->skill ? map_get(&r->memories, (uint64_t)e->skill) : 0;
	struct waiting_version *w = index ? &r->waiting.v[index - 1] : NULL;

	if (!w || !span_in(e->type, ENTRY_VERSION " " ENTRY_ATTRIBUTION))
		return false;
	if (span_is(e->type, ENTRY_VERSION)) {
		w->seq = e->seq;
		w->lines++;
	}
	w->from = MIN(w->from, e->version);
	w->version = MAX(w->version, e->version);
	w->last = e->seq;
	return true;
}

/*
 * A skill that was merely found is no news: there may be a thousand at once.
 * Nor is a checkout, whose files have been judged before.
 */
static bool list_entry(void *context, const struct entry *e)
{
	bool attribution = span_is(e->type, ENTRY_ATTRIBUTION);
	struct news_round *r = context;
	struct version v = { 0 };

	if (r->waiting.n >= WAITING_MAX ||
	    (e->seq > r->listed_before + ENTRIES_MIN && is_late(r)))
		return false;
	r->listed = e->seq;
	if (join_memory(r, e))
		return true;
	if ((attribution
		     ? version_get(r->store, e->skill, e->version, &v)
		     : version_from_entry(&v, e) && v.change != CHANGE_FOUND &&
			       v.change != CHANGE_REMOVED) &&
	    !v.checkout) {
		PUSH(r->waiting, (struct waiting_version){ .skill = v.skill,
							   .version = v.number,
							   .from = v.number,
							   .seq = v.seq,
							   .last = e->seq,
							   .lines = v.added });
		if (v.kind == KIND_MEMORY)
			*map_at(&r->memories, (uint64_t)v.skill) = r->waiting.n;
	}
	version_release(&v);
	return true;
}

static int by_version(const void *pa, const void *pb)
{
	const struct waiting_version *a = pa, *b = pb;

	if (a->skill != b->skill)
		return COMPARE(a->skill, b->skill);
	return a->version != b->version ? COMPARE(a->version, b->version)
					: COMPARE(a->last, b->last);
}

/* Reads the waiting versions and adds newer ones, each version once. */
static void list_waiting(struct news_round *r, json_object *state)
{
	int64_t head = chain_head(r->store).seq;
	size_t n = 0;

	if (json_get(state, "seq"))
		r->listed = json_int(state, json_get(state, "listed") ? "listed"
								      : "seq");
	else
		r->listed = MAX(0, head - FIRST_NOTICE_ENTRIES);
	/* The store has been replaced, so the saved numbers are void. */
	if (r->listed > head) {
		json_object_object_del(state, "waiting");
		json_object_object_del(state, "counts");
		r->listed = head;
	}
	JSON_EACH (w, json_get(state, "waiting"))
		PUSH(r->waiting,
		     (struct waiting_version){
			     .skill = json_int(w.v, "skill"),
			     .version = json_int(w.v, "version"),
			     .from = json_int(w.v, json_get(w.v, "from")
							   ? "from"
							   : "version"),
			     .seq = json_int(w.v, "seq"),
			     .last = json_int(w.v, "last"),
			     .lines = json_int(w.v, "lines") });
	r->listed_before = r->listed;
	if (r->listed < head)
		chain_each(r->store, r->listed, list_entry, r);
	map_release(&r->memories);
	r->news->late = r->listed < head;
	SORT(r->waiting, by_version);
	EACH (w, r->waiting) {
		if (n && r->waiting.v[n - 1].skill == w->skill &&
		    r->waiting.v[n - 1].version == w->version) {
			n--;
			w->from = MIN(w->from, r->waiting.v[n].from);
		}
		r->waiting.v[n++] = *w;
	}
	r->waiting.n = n;
}

/* The smallest first, so that one edit does not wait behind a large install. */
static int by_lines(const void *pa, const void *pb)
{
	const struct news_batch *a = pa, *b = pb;

	return a->lines != b->lines ? COMPARE(a->lines, b->lines)
				    : COMPARE(a->skill, b->skill);
}

static void round_open(struct news_round *r, json_object *state)
{
	struct news_batch *b = NULL;

	list_waiting(r, state);
	EACH (w, r->waiting) {
		if (review_pending(r->store, w->seq)) {
			r->news->unattributed = true;
			continue;
		}
		if (!b || b->skill != w->skill) {
			PUSH(r->batches,
			     (struct news_batch){ .skill = w->skill });
			b = &r->batches.v[r->batches.n - 1];
		}
		PUSH(b->versions, w);
		b->lines += w->lines;
	}
	if (!r->batches.n)
		return;
	SORT(r->batches, by_lines);
	r->prepared = shown_read(r->settings->state_dir, r->harness, PREPARED);
	r->acknowledged = chain_last(r->store, ENTRY_ACKNOWLEDGEMENT);
}

static void round_close(struct news_round *r)
{
	EACH (b, r->batches)
		free(b->versions.v);
	free(r->batches.v);
	free(r->waiting.v);
	json_object_put(r->prepared);
	acknowledgements_release(&r->acknowledgements);
	if (r->loaded)
		rulebook_release(&r->book);
}

/* A key that changes whenever the batch could have different findings. */
static struct digest_text batch_key(const struct news_round *r,
				    const struct news_batch *b,
				    const struct version *latest)
{
	struct digest_text key;
	struct buf what = { 0 };

	buf_addf(&what, "%lld %lld %lld", (long long)latest->seq,
		 (long long)latest->time, (long long)r->acknowledged);
	EACH (w, b->versions)
		buf_addf(&what, " %lld", (long long)(*w)->last);
	key = shown_key(buf_str(&what));
	buf_release(&what);
	return key;
}

/* The saved form: a count of open findings for each version and rule. */
static json_object *encode_result(const struct news_round *r,
				  const struct findings *f)
{
	json_object *result = json_object_new_object();
	json_object *counts = json_set_object(result, "counts");

	json_set_bool(result, "unexamined", f->unexamined.n);
	EACH (it, f->list) {
		struct digest_text key;
		json_object *o;
		char *what;

		if (acknowledgement_find(&r->acknowledgements, it->id))
			continue;
		what = xformat("%lld %lld %s", (long long)it->skill->skill,
			       (long long)it->written, it->rule->name);
		key = shown_key(what);
		if (!(o = json_get(counts, key.s))) {
			o = json_set_object(counts, key.s);
			json_set_str(o, "rule", it->rule->name);
			json_set_int(o, "level", it->rule->level);
		}
		json_set_int(o, "count", json_int(o, "count") + 1);
		free(what);
	}
	return result;
}

/*
 * Returns the prepared result, or else judges the batch. The caller owns the
 * result, which is NULL if time ran out or the rules cannot be read.
 */
static json_object *judge_batch(struct news_round *r,
				const struct news_batch *b,
				const struct version *latest)
{
	json_object *result = json_get(r->prepared, batch_key(r, b, latest).s);
	struct table only = { 0 };
	struct findings f;

	if (!latest->skill || latest->change == CHANGE_REMOVED)
		return json_object_new_object();
	if (result)
		return json_object_get(result);
	if (!r->loaded && !is_late(r)) {
		r->loaded = true;
		r->failed = rulebook_load(&r->book, r->settings->rules_dir) < 0;
		acknowledgements_get(r->store, &r->acknowledgements);
	}
	if (r->failed || is_late(r))
		return NULL;
	EACH (w, b->versions)
		for (int64_t n = MAX((*w)->from, 1);
		     n <= MIN((*w)->version, latest->number); n++) {
			const int64_t key[] = { b->skill, n };

			table_add(&only, KEY(key));
		}
	findings_init(&f, r->store, &r->book);
	f.only = &only;
	f.deadline = r->deadline;
	findings_add(&f, latest);
	if (!f.late && !store_failed(r->store))
		result = encode_result(r, &f);
	findings_release(&f);
	table_release(&only, NULL);
	return result;
}

/*
 * A version that is attributed again is judged again, so only the findings
 * beyond those in `counts` are news.
 */
static void add_news(struct news *n, json_object *counts,
		     const struct version *skill, json_object *result)
{
	n->unexamined |= json_true(result, "unexamined");
	JSON_FIELDS (it, json_get(result, "counts")) {
		int64_t count = json_int(it.val, "count");

		if (count <= json_int(counts, it.key))
			continue;
		n->count += count - json_int(counts, it.key);
		json_set_int(counts, it.key, count);
		PUSH(n->list, (struct news_item){
				      span_dup(span_of(skill->name)),
				      span_dup(span_of(skill->path)),
				      span_dup(json_text(it.val, "rule")),
				      json_int(it.val, "level"), skill->kind });
	}
}

int news_take(struct news *out, const struct settings *settings,
	      struct store *s, const char *harness, json_object *state,
	      int64_t deadline)
{
	struct news_round r = { out, settings, s, harness,
				.deadline = deadline };
	json_object *counts, *waiting;

	*out = (struct news){ 0 };
	round_open(&r, state);
	counts = json_get(state, "counts");
	if (!json_object_is_type(counts, json_type_object))
		counts = json_set_object(state, "counts");
	EACH (b, r.batches) {
		struct version latest;
		json_object *result;

		version_latest(s, b->skill, &latest);
		result = judge_batch(&r, b, &latest);
		add_news(out, counts, &latest, result);
		out->late |= !result && !r.failed;
		EACH (w, b->versions)
			(*w)->judged = result;
		json_object_put(result);
		version_release(&latest);
	}
	while (json_object_object_length(counts) > COUNTS_MAX)
		json_object_object_del(counts, json_first_field(counts).key);
	waiting = json_set_array(state, "waiting");
	json_set_int(state, "listed", r.listed);
	EACH (w, r.waiting) {
		json_object *o;

		if (w->judged)
			continue;
		o = json_add_object(waiting);
		json_set_int(o, "skill", w->skill);
		json_set_int(o, "version", w->version);
		json_set_int(o, "from", w->from);
		json_set_int(o, "seq", w->seq);
		json_set_int(o, "last", w->last);
		json_set_int(o, "lines", w->lines);
	}
	round_close(&r);
	return r.failed || store_failed(s) ? -1 : 0;
}

void news_prepare(const struct settings *settings, struct store *s,
		  const char *harness)
{
	struct news unused = { 0 };
	struct news_round r = { &unused, settings, s, harness,
				.deadline = NEVER };
	const char *dir = settings->state_dir;
	int lock = shown_lock(dir);
	json_object *state, *results;

	if (lock < 0)
		return;
	state = shown_read(dir, harness, "");
	results = json_object_new_object();
	round_open(&r, state);
	EACH (b, r.batches) {
		struct version latest;

		version_latest(s, b->skill, &latest);
		json_set(results, batch_key(&r, b, &latest).s,
			 judge_batch(&r, b, &latest));
		shown_write(dir, harness, PREPARED, results);
		version_release(&latest);
	}
	round_close(&r);
	json_object_put(results);
	json_object_put(state);
	close(lock);
}
