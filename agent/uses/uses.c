#include "agent/uses/uses.h"

#include "scanner/base/path.h"
#include "scanner/text/sketch.h"

/* So many versions on either side of a load are compared with its text. */
#define NEIGHBOURS 16

const char *use_basis_name(enum use_basis basis)
{
	static const char *const names[] = { "text", "time", "inferred",
					     "unknown" };

	return names[basis];
}

char *session_key(const char *harness, const char *session)
{
	return xformat("%s\n%s", harness, session);
}

static bool is_of_session(const struct uses *u, const struct activity *a,
			  const struct activity *first)
{
	return a < u->activities.v + u->activities.n &&
	       str_eq(a->session, first->session) &&
	       str_eq(a->harness, first->harness);
}

/* A session that steps into a subfolder keeps its project. */
static const struct activity *activity_at(const struct uses *u,
					  const char *harness,
					  const char *session, int64_t time)
{
	char *key = session_key(harness, session);
	const struct activity *first = table_get(&u->sessions, span_of(key));
	const struct activity *best = first;

	free(key);
	for (const struct activity *a = first; a && is_of_session(u, a, first);
	     a++)
		if (*a->project && (!*best->project ||
				    (a->first <= time && time <= a->last &&
				     !path_below(a->project, best->project))))
			best = a;
	return best;
}

const char *uses_project(const struct uses *u, const char *harness,
			 const char *session, int64_t time)
{
	const struct activity *a = activity_at(u, harness, session, time);

	return a && *a->project ? a->project : NULL;
}

/* Did the session see this version's main file? `v` may be NULL. */
static bool fits(struct uses *u, const struct load *load,
		 const struct version *v)
{
	static char yes, no;
	struct buf key = { 0 }, sketch = { 0 };
	const struct file_text *text;
	char *answer;

	if (!v || !load->sketch || v->change == CHANGE_REMOVED)
		return false;
	buf_add(&key, KEY(load->sketch));
	buf_add(&key, digest_span(&v->tree));
	if (!(answer = table_get(&u->fits, buf_span(&key)))) {
		text = timelines_main_text(&u->timelines, v);
		sketch_get(u->timelines.store, load->sketch, &sketch);
		answer =
			sketch_fits(buf_span(&sketch), &text->lines, text->body)
				? &yes
				: &no;
		table_put(&u->fits, buf_span(&key), answer);
	}
	buf_release(&key);
	buf_release(&sketch);
	return answer == &yes;
}

/* The version nearest to `at` whose text the session saw, or NULL. */
static const struct version *find_by_text(struct uses *u,
					  const struct load *load,
					  const struct timeline *copy,
					  const struct version *at)
{
	const struct versions *all = &copy->versions;
	size_t i = at ? (size_t)(at - all->v) : 0;

	for (size_t step = 0; load->sketch && step <= NEIGHBOURS; step++) {
		if (step <= i && fits(u, load, &all->v[i - step]))
			return &all->v[i - step];
		if (i + step < all->n && fits(u, load, &all->v[i + step]))
			return &all->v[i + step];
	}
	return NULL;
}

static void find_version(struct uses *u, struct use *use)
{
	const struct version *at = timeline_version_at(use->copy, use->time);
	const struct version *next = timeline_next(use->copy, at);
	const struct version *seen = find_by_text(u, use->load, use->copy, at);
	bool in_gap = next && next->since < use->time;

	if (in_gap && next->change != CHANGE_REMOVED)
		use->after = next;
	if (seen) {
		use->version = seen;
		use->basis = BASIS_TEXT;
		/* Two versions may differ only outside their main files. */
		if (use->after != seen && fits(u, use->load, use->after))
			use->basis = BASIS_INFERRED;
		else
			use->after = NULL;
	} else if (at && at->change != CHANGE_REMOVED) {
		use->version = at;
		use->basis = use->after ? BASIS_INFERRED : BASIS_TIME;
	} else if (at && at > use->copy->versions.v) {
		use->before = at - 1;
	}
}

static bool is_by_name(const struct load *load)
{
	return load->way == LOAD_COMMAND || load->way == LOAD_SUBAGENT;
}

/* A name's last part: a plugin or a folder may come before it. */
static const char *last_part(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon ? colon + 1 : name;
}

/* Might the copy have been there at that time? */
static bool may_exist(const struct timeline *copy, int64_t time)
{
	const struct version *at = timeline_version_at(copy, time);
	const struct version *next = timeline_next(copy, at);

	return (at && at->change != CHANGE_REMOVED) ||
	       (next && next->since < time);
}

/* Does a folder above the copy have the name that comes before the colon? */
static bool has_prefix(const struct timeline *copy, const char *name)
{
	char *folder = xformat("/%.*s/", (int)strcspn(name, ":"), name);
	bool has = false;

	EACH (path, copy->paths)
		has = has || strstr(*path, folder);
	free(folder);
	return has;
}

/*
 * Adds a use of each item that the name may have meant to the session. A plugin
 * that has been updated or removed is in no scope, so its name has to serve.
 */
static void add_named(struct uses *u, struct use use)
{
	const struct load *load = use.load;
	const struct timeline_list *named =
		timelines_named(&u->timelines, last_part(load->subject));
	const struct activity *session =
		activity_at(u, load->harness, load->session, use.time);
	bool prefixed = strchr(load->subject, ':'), any_prefix = false;

	if (!named || !session)
		return;
	EACH (copy, *named)
		any_prefix |= prefixed && has_prefix(*copy, load->subject);
	EACH (copy, *named) {
		enum item_kind kind = (*copy)->versions.v->kind;
		struct use one = use;

		if ((load->way == LOAD_SUBAGENT
			     ? kind != KIND_SUBAGENT
			     : kind != KIND_COMMAND && kind != KIND_SKILL) ||
		    !may_exist(*copy, use.time) ||
		    !(any_prefix ? has_prefix(*copy, load->subject)
				 : scope_holds(&u->scopes, session, *copy)))
			continue;
		one.copy = *copy;
		find_version(u, &one);
		PUSH(u->list, one);
	}
}

/* The name of the skill whose SKILL.md was loaded, or NULL. Free it. */
static char *skill_name(const struct load *load)
{
	struct span dir = span_of(load->subject);

	if (is_by_name(load) || !span_ends(dir, "/" SKILL_FILE))
		return NULL;
	dir.n -= strlen("/" SKILL_FILE);
	return span_dup(span_skip(dir, span_find_last(dir, "/") + 1));
}

/* A copy that was gone before recording began is known by its name and text. */
static void find_namesake(struct uses *u, struct use *use, const char *name)
{
	const struct timeline_list *named =
		timelines_named(&u->timelines, name);

	for (size_t i = 0; named && i < named->n && !use->copy; i++) {
		use->version = find_by_text(
			u, use->load, named->v[i],
			timeline_version_at(named->v[i], use->time));
		if (use->version) {
			use->copy = named->v[i];
			use->basis = BASIS_TEXT;
		}
	}
}

static void add_use(struct uses *u, struct use use)
{
	const struct load *load = use.load;
	char *name = skill_name(load);

	use.project = uses_project(u, load->harness, load->session, use.time);
	if (is_by_name(load)) {
		add_named(u, use);
		return;
	}
	use.copy = timeline_at(&u->timelines, load->subject, use.time);
	if (use.copy)
		find_version(u, &use);
	else if (name)
		find_namesake(u, &use, name);
	/* A read of a file that was gone has failed. */
	if (use.copy ? !use.before || use.after || load->way != LOAD_READ
		     : name != NULL)
		PUSH(u->list, use);
	free(name);
}

static char *call_key(const struct load *load, const char *name)
{
	return xformat("%s\n%s\n%s", load->harness, load->session, name);
}

/* Notes under which names each session was given a skill's text. */
static void find_answered(const struct uses *u, struct table *answered)
{
	EACH (load, u->loads) {
		char *name = load->way == LOAD_SKILL ? skill_name(load) : NULL;
		char *key = name ? call_key(load, name) : NULL;

		if (key)
			table_add(answered, span_of(key));
		free(key);
		free(name);
	}
}

/* The skill's text follows the call, and says better what was loaded. */
static bool is_answered(const struct table *answered, const struct load *load)
{
	char *key = call_key(load, last_part(load->subject));
	bool found =
		load->way == LOAD_COMMAND && table_get(answered, span_of(key));

	free(key);
	return found;
}

/* Call it on each load in order. Is it a copy of an earlier one? */
static bool is_inherited(struct table *originals, const struct load *load)
{
	char *key = xformat("%s\n%s\n%lld", load->harness, load->subject,
			    (long long)load->sketch);
	bool known = !table_add(originals, span_of(key));

	free(key);
	return known && load->copied;
}

static int by_time(const void *pa, const void *pb)
{
	const struct use *a = pa, *b = pb;

	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return COMPARE(a->load, b->load);
}

int uses_find(struct uses *u, struct store *s, const struct settings *settings)
{
	struct table answered = { 0 }, originals = { 0 };

	*u = (struct uses){ .scopes.profiles = &u->profiles };
	if (profiles_load(&u->profiles, settings->rules_dir) < 0)
		return -1;
	timelines_init(&u->timelines, s);
	loads_get(s, &u->loads);
	activities_get(s, &u->activities);
	EACH (a, u->activities) {
		char *key = session_key(a->harness, a->session);

		if (!table_get(&u->sessions, span_of(key)))
			table_put(&u->sessions, span_of(key), a);
		free(key);
	}
	find_answered(u, &answered);
	EACH (load, u->loads) {
		struct use use = { .load = load,
				   .time = load->first,
				   .basis = BASIS_UNKNOWN,
				   .inherited =
					   is_inherited(&originals, load) };

		if (is_answered(&answered, load))
			continue;
		add_use(u, use);
		use.time = load->last;
		if (load->last > load->first)
			add_use(u, use);
	}
	SORT(u->list, by_time);
	table_release(&answered, NULL);
	table_release(&originals, NULL);
	return store_failed(s) ? -1 : 0;
}

void uses_release(struct uses *u)
{
	free(u->list.v);
	scopes_release(&u->scopes);
	profiles_release(&u->profiles);
	timelines_release(&u->timelines);
	activities_release(&u->activities);
	loads_release(&u->loads);
	table_release(&u->sessions, NULL);
	table_release(&u->fits, NULL);
	*u = (struct uses){ 0 };
}

const struct version *use_item(const struct use *use)
{
	if (use->version || !use->copy)
		return use->version;
	return use->before ? use->before : use->copy->versions.v;
}

char *use_name(const struct use *use)
{
	return use->copy ? xstrdup(use_item(use)->name) : skill_name(use->load);
}

char *use_path(const struct use *use)
{
	char *path =
		xstrdup(use->copy ? use_item(use)->path : use->load->subject);

	if (!use->copy)
		path_up(path);
	return path;
}
