#include "agent/store/status.h"

#include <unistd.h>

#include "agent/store/coverage.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/reviewing.h"
#include "agent/store/session.h"
#include "agent/store/transcript.h"
#include "agent/store/usage.h"
#include "agent/store/version.h"

#define RECENT_GAPS 20
#define LARGEST_SKILLS 5

static void add_roots(json_object *o, struct store *s)
{
	json_object *list = json_object_new_array();
	struct strings roots = { 0 };
	struct versions all = { 0 };
	struct map counts = { 0 };
	int64_t skills = 0, covered = 0;

	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED) {
			++*map_at(&counts, hash_bytes(span_of(v->root)));
			skills++;
		}
	roots_get(s, &roots);
	EACH (path, roots) {
		json_object *root = json_add_object(list);
		bool exists = access(*path, F_OK) == 0;
		int64_t count =
			(int64_t)map_get(&counts, hash_bytes(span_of(*path)));

		json_set_str(root, "path", *path);
		json_set_bool(root, "exists", exists || count);
		json_set_int(root, "skills", count);
		covered += count;
	}
	json_set_int(o, "skills", skills);
	json_set_int(o, "uncovered", skills - covered);
	json_set(o, "roots", list);
	map_release(&counts);
	strings_release(&roots);
	versions_release(&all);
}

/* What one harness's transcripts come to. */
struct reader_sum {
	char *harness;
	int64_t transcripts, records, unknown, unreadable;
	bool judged;
	char *blind_on; /* the transcript that shows it to be blind */
};

struct reader_sums {
	struct reader_sum *v;
	size_t n, cap;
};

/* The latest transcript that speaks either way says whether it is blind. */
static void sum_transcript(void *context, const char *path,
			   const struct transcript *t)
{
	struct reader_sums *all = context;
	struct reader_sum *sum;

	if (!all->n || !str_eq(all->v[all->n - 1].harness, t->harness))
		PUSH(*all,
		     (struct reader_sum){ .harness = xstrdup(t->harness) });
	sum = &all->v[all->n - 1];
	sum->transcripts++;
	sum->records += t->tally.records;
	sum->unknown += t->tally.unknown;
	sum->unreadable += t->tally.unreadable;
	if (!sum->judged && tally_blind(&t->tally))
		sum->blind_on = xstrdup(path);
	sum->judged |= sum->blind_on || t->tally.events;
}

bool status_is_blind(struct store *s, const char *harness)
{
	struct reader_sums all = { 0 };
	bool blind = false;

	transcripts_each(s, sum_transcript, &all);
	EACH (sum, all) {
		blind |= sum->blind_on && str_eq(sum->harness, harness);
		free(sum->harness);
		free(sum->blind_on);
	}
	free(all.v);
	return blind;
}

static void add_readers(json_object *o, struct store *s)
{
	json_object *list = json_set_array(o, "readers");
	struct reader_sums all = { 0 };
	int64_t unreadable = 0;

	transcripts_each(s, sum_transcript, &all);
	EACH (sum, all) {
		json_object *reader = json_add_object(list);

		json_set_str(reader, "harness", sum->harness);
		json_set_int(reader, "transcripts", sum->transcripts);
		json_set_int(reader, "records", sum->records);
		json_set_int(reader, "unknown", sum->unknown);
		json_set_int(reader, "unreadable", sum->unreadable);
		json_set_bool(reader, "blind", sum->blind_on);
		json_set_str(reader, "transcript", sum->blind_on);
		unreadable += sum->unreadable;
		free(sum->harness);
		free(sum->blind_on);
	}
	json_set_int(o, "unreadable_lines", unreadable);
	free(all.v);
}

static json_object *add_gap(json_object *list, const struct gap *gap)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "cause", gap->cause);
	json_set_str(o, "path", *gap->path ? gap->path : NULL);
	json_set_str(o, "detail", gap->detail);
	return o;
}

static bool add_past_gap(void *list, const struct entry *e)
{
	struct gap gap;
	json_object *body = gap_from_entry(&gap, e), *o = add_gap(list, &gap);

	json_set_time(o, "time", e->time);
	json_set_time(o, "from", gap.from);
	json_object_put(body);
	return json_count(list) < RECENT_GAPS;
}

static bool add_key_change(void *o, const struct entry *e)
{
	json_set_time(o, "replaced", e->time);
	return false;
}

static void add_key(json_object *o, struct store *s)
{
	json_set_int(o, "replacements", chain_count(s, ENTRY_KEY));
	json_set_time(o, "replaced", 0);
	chain_each_of(s, ENTRY_KEY, add_key_change, o);
	json_set_str(o, "fault", key_check(s));
}

static void add_uncovered(json_object *o, const struct notice *n)
{
	json_set_str(o, "path", *n->path ? n->path : NULL);
	json_set_str(o, "reason", n->detail);
}

void status_add(json_object *o, struct store *s)
{
	struct notices notices = { 0 };
	json_object *list, *ignored, *uncovered;

	json_set_time(o, "looked", store_get(s, META_LOOKED));
	json_set_str(o, "store", store_dir(s));
	json_set_int(o, "entries", chain_head(s).seq);
	json_set_int(o, "versions", chain_count(s, ENTRY_VERSION));
	json_set_int(o, "sessions", session_count(s));
	json_set_int(o, "sources", source_count(s));
	json_set_int(o, "history_read", 100 - store_get(s, META_UNREAD));
	json_set_int(o, "backlog", review_backlog(s).versions);
	json_set_int(o, "fingerprint_bytes",
		     store_get(s, META_FINGERPRINT_BYTES));
	json_set_int(o, "gaps", chain_count(s, ENTRY_GAP));
	add_roots(o, s);
	add_readers(o, s);
	chain_each_of(s, ENTRY_GAP, add_past_gap,
		      json_set_array(o, "recent_gaps"));
	list = json_set_array(o, "notices");
	ignored = json_set_array(o, "ignored");
	uncovered = json_set_array(o, "not_covered");
	notices_get(s, &notices);
	EACH (n, notices)
		if (str_eq(n->cause, NOTICE_IGNORED))
			json_add(ignored,
				 json_string(span_of(*n->path ? n->path
							      : n->detail)));
		else if (str_eq(n->cause, NOTICE_UNCOVERED))
			add_uncovered(json_add_object(uncovered), n);
		else
			add_gap(list, &(struct gap){ n->cause, n->path,
						     n->detail, 0, 0 });
	notices_release(&notices);
	add_key(json_set_object(o, "key"), s);
}

void status_add_size(json_object *o, struct store *s, bool by_skill)
{
	struct skill_usages skills = { 0 };
	struct usage u = usage_measure(s);

	o = json_set_object(o, "size");
	json_set_int(o, "total", u.total);
	json_set_int(o, "content", u.content);
	json_set_int(o, "fingerprints", u.fingerprints);
	json_set_int(o, "record", u.record);
	json_set_int(o, "runtime", u.runtime);
	json_set_int(o, "quarantine", u.quarantine);
	json_set_int(o, "free", u.free);
	o = json_set(o, "largest", by_skill ? json_object_new_array() : NULL);
	if (by_skill)
		usage_by_skill(s, &skills);
	for (size_t i = 0; i < MIN(skills.n, LARGEST_SKILLS); i++) {
		json_object *skill = json_add_object(o);
		struct version v;

		version_latest(s, skills.v[i].skill, &v);
		json_set_str(skill, "skill", v.name);
		json_set_str(skill, "path", v.path);
		json_set_int(skill, "versions", v.number);
		json_set_int(skill, "bytes", skills.v[i].bytes);
		version_release(&v);
	}
	free(skills.v);
}
