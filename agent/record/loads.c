#include "agent/record/loads.h"

#include <unistd.h>

#include "agent/record/forks.h"
#include "agent/record/locator.h"
#include "agent/store/forgotten.h"
#include "agent/store/select.h"
#include "agent/store/transcript.h"
#include "scanner/base/path.h"
#include "scanner/text/sketch.h"

#define NAME_LENGTH_MAX 128

/* A fork that stamps its copies anew has written them all by then. */
#define COPYING_TIME 250

void loads_finish(struct load_recorder *l)
{
	struct recorder *r = l->recorder;
	struct activity *a = &l->activity;

	if (a->session) {
		forgotten_mask(r->store, &r->key, SOURCE_FILE, &a->project);
		forgotten_mask(r->store, &r->key, SOURCE_FILE, &a->folder);
		activity_put(r->store, a);
	}
	activity_release(a);
}

static void enter(struct load_recorder *l, const struct event *e, int64_t time,
		  int64_t transcript)
{
	struct store *s = l->recorder->store;
	struct activity *a = &l->activity;

	loads_finish(l);
	a->harness = xstrdup(l->harness);
	a->session = xstrdup(e->session);
	str_set(&a->project, e->cwd);
	a->folder = transcript ? transcript_path(s, transcript) : NULL;
	if (a->folder)
		path_up(a->folder);
	a->first = a->last = time;
	l->key = recorder_hash(l->recorder, "loads", span_of(e->session));
	l->pending = transcript && pending_loads_exist(s, l->key);
}

void loads_record_activity(struct load_recorder *l, const struct event *e,
			   int64_t time, int64_t transcript)
{
	struct activity *a = &l->activity;

	time = e->time ? e->time : time;
	if (!str_eq(a->session, e->session) || !str_eq(a->project, e->cwd))
		enter(l, e, time, transcript);
	a->first = MIN(a->first, time);
	a->last = MAX(a->last, time);
	if (e->parent && !a->parent) {
		a->parent = xstrdup(e->parent);
		a->forked = e->forked;
	}
}

/* Shortens a path to the folder of the skill around it. False if none is. */
static bool up_to_skill(char *path)
{
	bool found = false;

	while (!found && path_up(path) && !path_holds_home(path)) {
		char *file = path_join(path, SKILL_FILE);

		found = access(file, F_OK) == 0;
		free(file);
	}
	return found;
}

/* What a row calls the item that this real path is in, or NULL. */
static char *subject_of_file(const struct recorder *r, const char *file)
{
	const struct skill *known = table_get_nearest(&r->skills, file);
	struct version v;
	char *subject;

	if (str_eq(path_base(file), SKILL_FILE))
		return xstrdup(file);
	if (known)
		return xstrdup(known->latest.path);
	subject = xstrdup(file);
	if (!roots_hold_file(&r->roots, file) && !up_to_skill(subject)) {
		str_set(&subject,
			select_enclosing(r->store, file, &v) ? v.path : NULL);
		version_release(&v);
	}
	return subject;
}

/* Sets the way and the subject. Returns false if the input is of no item. */
static bool describe(struct load_recorder *l, const struct input *input,
		     struct load *out, bool *is_main)
{
	const struct recorder *r = l->recorder;
	char *file;

	if ((input->kind != SOURCE_FILE && input->kind != SOURCE_SKILL) ||
	    *input->locator != '/' ||
	    !may_be_item_cached(r, l->real_paths, input->locator) ||
	    !(file = item_file_of(r, input->locator)))
		return false;
	out->way = input->kind == SOURCE_SKILL ? LOAD_SKILL : LOAD_READ;
	out->subject = *file == '/' ? subject_of_file(r, file) : NULL;
	*is_main = str_eq(out->subject, file);
	free(file);
	return out->subject;
}

static int64_t store_sketch(struct store *s, struct span text)
{
	struct buf sketch = { 0 };
	int64_t id;

	sketch_make(&sketch, text);
	id = sketch_put(s, buf_span(&sketch));
	buf_release(&sketch);
	return id;
}

/* A fork's copy has its original's id and time. Whole seconds may coincide. */
static int64_t record_hash(const struct event *e)
{
	const char *id = e->record ? e->record : e->call;
	struct digest hash;
	char *text;

	if (!id || e->time % SECOND == 0)
		return 0;
	text = xformat("%lld %s", (long long)e->time, id);
	hash = digest_of(span_of(text));
	free(text);
	return digest_short(&hash);
}

struct change_search {
	int64_t since;
	bool found;
};

static void find_change(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct change_search *search = context;

	search->found |= v->written > search->since &&
			 v->change != CHANGE_FOUND &&
			 (v->kind == KIND_COMMAND || v->kind == KIND_SUBAGENT);
}

/* Has any command or subagent changed since then? */
static bool file_changed_since(const struct recorder *r, int64_t since)
{
	struct change_search search = { since, false };

	table_each(&r->skills, find_change, &search);
	return search.found;
}

/* Was a version of the load's item written after `since`, and by its time? */
static bool has_changed(const struct recorder *r, const struct load *load,
			int64_t since)
{
	const struct skill *known;
	struct version v = { 0 };
	bool changed;

	/* A name may stand for any item. */
	if (load->way == LOAD_COMMAND || load->way == LOAD_SUBAGENT)
		return file_changed_since(r, since);
	known = table_get_nearest(&r->skills, load->subject);
	if (known && known->latest.written <= since)
		return false;
	changed = select_enclosing(r->store, load->subject, &v);
	if (changed) {
		int64_t skill = v.skill;

		version_release(&v);
		changed = version_at_time(r->store, skill, load->first, &v) &&
			  v.written > since && v.written <= load->first;
	}
	version_release(&v);
	return changed;
}

/* `load` has its way, subject and sketch. */
static void put(struct load_recorder *l, const struct event *e,
		struct load load)
{
	struct store *s = l->recorder->store;
	struct load other;

	load.harness = l->activity.harness;
	load.session = l->activity.session;
	load.last = load.first;
	load.record = record_hash(e);
	load.copied = e->copied ||
		      (e->forked && load.first < e->forked + COPYING_TIME);
	if (load_find_earlier(s, &load, &other)) {
		if (load.first <= other.last)
			return;
		if (other.copied == load.copied &&
		    !has_changed(l->recorder, &load, other.first)) {
			load_set_last(s, other.id, load.last);
			return;
		}
	}
	if (!load.copied && load.record && load_find_twin(s, &load, &other)) {
		load.copied =
			!forks_is_older(s, load.transcript, other.transcript);
		if (!load.copied)
			load_set_copied(s, other.id);
	}
	load_put(s, &load);
}

static void await(struct load_recorder *l, const struct event *e,
		  const struct load *load, bool alone)
{
	struct recorder *r = l->recorder;

	pending_load_put(r->store, l->key,
			 recorder_hash(r, "call", span_of(e->call)), load,
			 alone);
	l->pending = true;
}

/* The model chose the name, so anything but one short word is left out. */
static void await_name(struct load_recorder *l, const struct event *e,
		       enum load_way way, char *name)
{
	struct span text = span_of(name);

	if (text.n && text.n <= NAME_LENGTH_MAX &&
	    span_word(text, "._-:").n == text.n)
		await(l, e, &(struct load){ .way = way, .subject = name },
		      false);
}

static void record_call(struct load_recorder *l, const struct event *e)
{
	const struct action *a = e->action;

	EACH (input, a->sources) {
		struct load load = { 0 };
		bool is_main;

		if (describe(l, input, &load, &is_main))
			await(l, e, &load, is_main && a->sources.n == 1);
		free(load.subject);
	}
	await_name(l, e, LOAD_COMMAND, a->command);
	await_name(l, e, LOAD_SUBAGENT, a->subagent);
}

/* Does the result hold nothing of the file? A shell's failure is a result. */
static bool shows_nothing(struct span text)
{
	text = span_trim(text);
	if (span_starts(text, "Exit code"))
		text = span_trim(span_skip(text, span_find(text, "\n")));
	if (!text.n)
		return true;
	return !span_has(text, "\n") &&
	       (span_ends(text, ": No such file or directory") ||
		span_ends(text, ": Permission denied"));
}

static void record_result(struct load_recorder *l, const struct event *e,
			  struct load blank)
{
	struct recorder *r = l->recorder;
	struct loads asked = { 0 };
	int64_t call = recorder_hash(r, "call", span_of(e->call));
	bool alone = pending_loads_take(r->store, l->key, call, &asked);

	EACH (load, asked) {
		bool by_name =
			load->way == LOAD_COMMAND || load->way == LOAD_SUBAGENT;

		if (e->outcome == OUTCOME_FAILED ||
		    e->outcome == OUTCOME_REFUSED ||
		    (!by_name && e->outcome != OUTCOME_RUNNING &&
		     shows_nothing(e->text)))
			continue;
		blank.way = load->way;
		blank.subject = load->subject;
		blank.sketch = alone && e->outcome == OUTCOME_DONE
				       ? store_sketch(r->store, e->text)
				       : 0;
		put(l, e, blank);
	}
	if (asked.n)
		l->pending = pending_loads_exist(r->store, l->key);
	loads_release(&asked);
}

void loads_record(struct load_recorder *l, const struct event *e, int64_t time,
		  int64_t transcript)
{
	struct load load = { .first = e->time ? e->time : time,
			     .transcript = transcript };
	bool is_main;

	if (e->type == EVENT_MUTATION || e->type == EVENT_RELAY || !*e->session)
		return;
	loads_record_activity(l, e, time, transcript);
	if (e->type == EVENT_CALL) {
		record_call(l, e);
	} else if (e->type == EVENT_RESULT) {
		if (l->pending)
			record_result(l, e, load);
	} else if (describe(l, &e->source, &load, &is_main)) {
		if (is_main && !e->unseen)
			load.sketch = store_sketch(l->recorder->store, e->text);
		put(l, e, load);
		free(load.subject);
	}
}
