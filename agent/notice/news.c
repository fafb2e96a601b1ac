#include "agent/notice/news.h"

#include <unistd.h>

#include "agent/notice/shown.h"
#include "agent/report/findings.h"
#include "agent/store/acknowledgement.h"
#include "agent/store/call_write.h"
#include "scanner/base/clock.h"

/* How far back a harness's first notice goes, in entries. */
#define FIRST_NOTICE_ENTRIES 4000
/* Entries that are listed even when there is no time, so that it advances. */
#define ENTRIES_MIN 200
/* Versions that may wait. Later entries are listed once there is room. */
#define WAITING_MAX 4000
/* Counts of told findings that are remembered. */
#define COUNTS_MAX 2000

/* The subject of the told file in which news_prepare() leaves its results. */
#define PREPARED "prepared"

/* A version that was written, or given origins, and has not been told of. */
struct waiting {
	int64_t skill, version;
	int64_t seq;   /* of the version's entry */
	int64_t last;  /* of the newest entry about it */
	int64_t lines; /* that it added, as a measure of the work */
	bool told;
};

/* The waiting versions of one skill, which are judged together. */
struct batch {
	VEC(struct waiting *) versions;
	int64_t skill, lines;
};

struct news_round {
	struct news *news;
	int64_t deadline;
	int64_t listed, listed_before; /* the last entry that was looked at */
	VEC(struct waiting) waiting;
	VEC(struct batch) batches;
	json_object *prepared; /* results, by batch_key() */
	int64_t acknowledged;  /* the last such entry */
	/* Loaded when the first batch is judged: */
	struct rulebook book;
	json_object *acknowledgements;
	bool loaded, failed;
};

void news_init(struct news *n, const struct settings *settings, struct store *s,
	       const char *harness)
{
	*n = (struct news){ .settings = settings,
			    .store = s,
			    .harness = harness,
			    .list = json_object_new_array() };
}

void news_release(struct news *n)
{
	json_object_put(n->list);
}

static bool is_late(const struct news_round *r)
{
	return clock_steady() >= r->deadline;
}

/* What was merely found is no news, and may be a thousand skills at once. */
static bool list_entry(void *context, const struct entry *e)
{
	bool attribution = span_is(e->type, ENTRY_ATTRIBUTION);
	struct news_round *r = context;
	struct version v = { 0 };

	if (r->waiting.n >= WAITING_MAX ||
	    (e->seq > r->listed_before + ENTRIES_MIN && is_late(r)))
		return false;
	r->listed = e->seq;
	if (attribution
		    ? version_get(r->news->store, e->skill, e->version, &v)
		    : version_from_entry(&v, e) && v.change != CHANGE_FOUND &&
			      v.change != CHANGE_REMOVED)
		PUSH(r->waiting, (struct waiting){ .skill = v.skill,
						   .version = v.number,
						   .seq = v.seq,
						   .last = e->seq,
						   .lines = v.added });
	version_release(&v);
	return true;
}

static int by_version(const void *pa, const void *pb)
{
	const struct waiting *a = pa, *b = pb;

	if (a->skill != b->skill)
		return COMPARE(a->skill, b->skill);
	return a->version != b->version ? COMPARE(a->version, b->version)
					: COMPARE(a->last, b->last);
}

/* Reads what waited, and adds what has come since. Each version comes once. */
static void list_waiting(struct news_round *r, json_object *told)
{
	int64_t head = chain_head(r->news->store).seq;
	size_t n = 0;

	if (json_get(told, "seq"))
		r->listed = json_int(told, json_get(told, "listed") ? "listed"
								    : "seq");
	else
		r->listed = MAX(0, head - FIRST_NOTICE_ENTRIES);
	/* The store has been replaced, and its numbers mean other things. */
	if (r->listed > head) {
		json_object_object_del(told, "waiting");
		json_object_object_del(told, "counts");
		r->listed = head;
	}
	JSON_EACH (w, json_get(told, "waiting"))
		PUSH(r->waiting,
		     (struct waiting){ .skill = json_int(w.v, "skill"),
				       .version = json_int(w.v, "version"),
				       .seq = json_int(w.v, "seq"),
				       .last = json_int(w.v, "last"),
				       .lines = json_int(w.v, "lines") });
	r->listed_before = r->listed;
	if (r->listed < head)
		chain_each(r->news->store, r->listed, list_entry, r);
	r->news->late = r->listed < head;
	SORT(r->waiting, by_version);
	EACH (w, r->waiting) {
		n -= n && r->waiting.v[n - 1].skill == w->skill &&
		     r->waiting.v[n - 1].version == w->version;
		r->waiting.v[n++] = *w;
	}
	r->waiting.n = n;
}

static void save_waiting(const struct news_round *r, json_object *told)
{
	json_object *list = json_set_array(told, "waiting");

	json_set_int(told, "listed", r->listed);
	EACH (w, r->waiting) {
		json_object *o;

		if (w->told)
			continue;
		o = json_add_object(list);
		json_set_int(o, "skill", w->skill);
		json_set_int(o, "version", w->version);
		json_set_int(o, "seq", w->seq);
		json_set_int(o, "last", w->last);
		json_set_int(o, "lines", w->lines);
	}
}

static int by_lines(const void *pa, const void *pb)
{
	const struct batch *a = pa, *b = pb;

	return a->lines != b->lines ? COMPARE(a->lines, b->lines)
				    : COMPARE(a->skill, b->skill);
}

/* The smallest first, so that a session's edit does not wait behind a pack. */
static void make_batches(struct news_round *r)
{
	struct batch *b = NULL;

	EACH (w, r->waiting) {
		if (review_pending(r->news->store, w->seq)) {
			r->news->unattributed = true;
			continue;
		}
		if (!b || b->skill != w->skill) {
			PUSH(r->batches, (struct batch){ .skill = w->skill });
			b = &r->batches.v[r->batches.n - 1];
		}
		PUSH(b->versions, w);
		b->lines += w->lines;
	}
	SORT(r->batches, by_lines);
}

static void round_open(struct news_round *r, struct news *n, json_object *told,
		       int64_t deadline)
{
	*r = (struct news_round){ .news = n, .deadline = deadline };
	list_waiting(r, told);
	make_batches(r);
	if (!r->batches.n)
		return;
	r->prepared = shown_read(n->settings->state_dir, n->harness, PREPARED);
	r->acknowledged = chain_last(n->store, ENTRY_ACKNOWLEDGEMENT);
}

static void round_close(struct news_round *r)
{
	EACH (b, r->batches)
		free(b->versions.v);
	free(r->batches.v);
	free(r->waiting.v);
	json_object_put(r->prepared);
	json_object_put(r->acknowledgements);
	if (r->loaded)
		rulebook_release(&r->book);
}

/* Differs whenever the record would give the batch other findings. */
static struct digest_text batch_key(const struct news_round *r,
				    const struct batch *b,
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

/* Counts the open findings of each rule in each version. */
static json_object *summarise(const struct news_round *r,
			      const struct findings *f)
{
	json_object *result = json_object_new_object();
	json_object *counts = json_set_object(result, "counts");

	json_set_bool(result, "unexamined", f->unexamined.n);
	EACH (it, f->list) {
		struct digest_text key;
		json_object *o;
		char *what;

		if (json_get(r->acknowledgements, it->id))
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

/* NULL if there is no time, or if the rules cannot be read. */
static json_object *judge(struct news_round *r, const struct batch *b,
			  const struct version *latest)
{
	struct table only = { 0 };
	struct findings f = { .store = r->news->store,
			      .book = &r->book,
			      .only = &only,
			      .deadline = r->deadline };
	json_object *result;

	if (!r->loaded && !is_late(r)) {
		r->loaded = true;
		r->failed = rulebook_load(&r->book,
					  r->news->settings->rules_dir) < 0;
		r->acknowledgements = acknowledgements_get(f.store);
	}
	if (r->failed || is_late(r))
		return NULL;
	EACH (w, b->versions) {
		const int64_t key[] = { b->skill, (*w)->version };

		table_add(&only, KEY(key));
	}
	findings_add(&f, latest);
	result = f.late || store_failed(f.store) ? NULL : summarise(r, &f);
	findings_release(&f);
	table_release(&only, NULL);
	return result;
}

/* The caller owns the result. A skill that is gone has no findings. */
static json_object *result_of(struct news_round *r, const struct batch *b,
			      const struct version *latest)
{
	json_object *ready = json_get(r->prepared, batch_key(r, b, latest).s);

	if (!latest->skill || latest->change == CHANGE_REMOVED)
		return json_object_new_object();
	return ready ? json_object_get(ready) : judge(r, b, latest);
}

/* A version that is attributed again is judged again, and may have no more. */
static void add_untold(struct news *n, json_object *counts, const char *skill,
		       json_object *result)
{
	json_object *found = json_get(result, "counts");

	n->unexamined |= json_true(result, "unexamined");
	JSON_FIELDS (it, found) {
		int64_t count = json_int(it.val, "count");
		json_object *o;

		if (count <= json_int(counts, it.key))
			continue;
		n->count += count - json_int(counts, it.key);
		json_set_int(counts, it.key, count);
		o = json_add_object(n->list);
		json_set_str(o, "skill", skill);
		json_set_str(o, "rule", json_text(it.val, "rule").p);
		json_set_int(o, "level", json_int(it.val, "level"));
	}
}

static void drop_oldest(json_object *counts)
{
	while (json_object_object_length(counts) > COUNTS_MAX)
		json_object_object_del(counts, json_first_field(counts).key);
}

int news_take(struct news *n, json_object *told, int64_t deadline)
{
	json_object *counts;
	struct news_round r;

	round_open(&r, n, told, deadline);
	counts = json_get(told, "counts");
	if (!json_object_is_type(counts, json_type_object))
		counts = json_set_object(told, "counts");
	EACH (b, r.batches) {
		struct version latest;
		json_object *result;

		version_latest(n->store, b->skill, &latest);
		result = result_of(&r, b, &latest);
		add_untold(n, counts, latest.name, result);
		n->late |= !result && !r.failed;
		EACH (w, b->versions)
			(*w)->told = result;
		json_object_put(result);
		version_release(&latest);
	}
	drop_oldest(counts);
	save_waiting(&r, told);
	round_close(&r);
	return r.failed || store_failed(n->store) ? -1 : 0;
}

void news_prepare(struct news *n)
{
	const char *dir = n->settings->state_dir;
	int lock = shown_lock(dir);
	json_object *told, *results;
	struct news_round r;

	if (lock < 0)
		return;
	told = shown_read(dir, n->harness, "");
	results = json_object_new_object();
	round_open(&r, n, told, NEVER);
	EACH (b, r.batches) {
		struct version latest;

		version_latest(n->store, b->skill, &latest);
		json_set(results, batch_key(&r, b, &latest).s,
			 result_of(&r, b, &latest));
		shown_write(dir, n->harness, PREPARED, results);
		version_release(&latest);
	}
	round_close(&r);
	json_object_put(results);
	json_object_put(told);
	close(lock);
}
