#include "agent/account/exposed.h"

#include "agent/account/tainted.h"
#include "agent/store/session.h"

/* A change that is known to within this is taken to be at the file's time. */
#define BRIEF_GAP MINUTE

struct exposure_search {
	struct exposed *out;
	struct store *store;
	struct revoke_check *check;
	struct uses uses;
	struct tainted_cache tainted;
	struct table listed; /* each session's index in the list */
	/* Sessions that saw an item's main file without its revoked lines. */
	struct table cleared;
	bool whole_skills;    /* some skill is itself the source */
	struct strings blind; /* harnesses whose ways of loading are unknown */
};

const char *certainty_name(enum certainty certainty)
{
	static const char *const names[CERTAINTIES] = { "seen", "inferred",
							"possible" };

	return names[certainty];
}

static void exposure_release(struct exposure *e)
{
	free(e->harness);
	free(e->session);
	free(e->project);
	free(e->name);
	free(e->path);
}

static int surest_first(const void *pa, const void *pb)
{
	const struct exposure *a = pa, *b = pb;

	if (a->proven != b->proven)
		return COMPARE(b->proven, a->proven);
	if (a->certainty != b->certainty)
		return COMPARE(a->certainty, b->certainty);
	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return strcmp(a->session, b->session);
}

/* The session's entry so far, or NULL. It lasts until the next is added. */
static struct exposure *entry_of(const struct exposure_search *s,
				 const char *harness, const char *session)
{
	char *key = session_key(harness, session);
	const size_t *index = table_get(&s->listed, span_of(key));

	free(key);
	return index ? &s->out->sessions.v[*index] : NULL;
}

/* Copies `e` to the list, unless its session has a surer entry. */
static void add(struct exposure_search *s, struct exposure e)
{
	struct exposure *old = entry_of(s, e.harness, e.session);
	const char *project =
		uses_project(&s->uses, e.harness, e.session, e.time);
	char *key;
	size_t *index;

	if (old && surest_first(old, &e) <= 0)
		return;
	e.harness = xstrdup(e.harness);
	e.session = xstrdup(e.session);
	e.project = project ? xstrdup(project) : NULL;
	e.name = e.name ? xstrdup(e.name) : NULL;
	e.path = e.path ? xstrdup(e.path) : NULL;
	if (old) {
		exposure_release(old);
		*old = e;
		return;
	}
	key = session_key(e.harness, e.session);
	index = xmalloc(sizeof(*index));
	*index = s->out->sessions.n;
	table_put(&s->listed, span_of(key), index);
	PUSH(s->out->sessions, e);
	free(key);
}

/* As add(), with the version that holds the source. */
static void add_holder(struct exposure_search *s, struct exposure e,
		       const struct version *v)
{
	e.proven = tainted_of(&s->tainted, v)->ground < GROUND_INFERRED;
	e.name = v->name;
	e.path = v->path;
	e.kind = v->kind;
	e.version = v->number;
	add(s, e);
}

static char *cleared_key(const char *harness, const char *session,
			 const struct version *v)
{
	return xformat("%s\n%s\n%lld", harness, session, (long long)v->skill);
}

/* `sure` says that the use is known to be of this version. */
static void judge_use(struct exposure_search *s, const struct use *use,
		      const struct version *v, bool sure)
{
	const struct tainted_version *t = tainted_of(&s->tainted, v);
	const struct load *load = use->load;
	struct exposure e = { .harness = load->harness,
			      .session = load->session,
			      .time = use->time,
			      .how = use->inherited
					     ? "inherited"
					     : load_way_name(load->way) };
	enum sketch_answer text = SKETCH_HAS;
	struct buf sketch = { 0 };

	if (t->ground == GROUND_NONE)
		return;
	if (!sure) {
		sketch_get(s->store, load->sketch, &sketch);
		text = tainted_probe(t, buf_span(&sketch));
		buf_release(&sketch);
	}
	if (text == SKETCH_LACKS) {
		char *key = cleared_key(e.harness, e.session, v);

		table_add(&s->cleared, span_of(key));
		free(key);
	} else if (text == SKETCH_HAS || use->time >= t->earliest) {
		e.certainty = text == SKETCH_HAS ? CERTAINTY_SEEN
						 : CERTAINTY_POSSIBLE;
		add_holder(s, e, v);
	}
}

/* A copy that was never on record may have been like any of its name. */
static void judge_unrecorded(struct exposure_search *s, const struct use *use)
{
	char *name = use_name(use);
	const struct timeline_list *named =
		timelines_named(&s->uses.timelines, name);

	for (size_t i = 0; named && i < named->n; i++)
		if (named->v[i]->versions.v->kind == KIND_SKILL)
			judge_use(s, use, named->v[i]->versions.v, false);
	free(name);
}

static void find_loaders(struct exposure_search *s)
{
	EACH (use, s->uses.list) {
		/* Whichever of the two it was, it held the source. */
		bool either = tainted_of(&s->tainted, use->after)->ground !=
			      GROUND_NONE;

		judge_use(s, use, use->version,
			  use->basis <= BASIS_TIME || either);
		judge_use(s, use, use->before, false);
		judge_use(s, use, use->after, false);
		if (!use->copy)
			judge_unrecorded(s, use);
	}
}

static bool is_cleared(const struct exposure_search *s,
		       const struct activity *a, const struct version *v)
{
	char *key = cleared_key(a->harness, a->session, v);
	bool cleared = table_get(&s->cleared, span_of(key));

	free(key);
	return cleared;
}

/* Finds the sessions that were given the version without asking for it. */
static void find_present(struct exposure_search *s, const struct timeline *copy,
			 const struct version *v, const char *how)
{
	const struct version *next = timeline_next(copy, v);
	int64_t from = tainted_of(&s->tainted, v)->earliest;

	if (v->written - from < BRIEF_GAP)
		from = v->written;
	EACH (a, s->uses.activities) {
		bool sure = a->last > v->written;
		struct exposure e = { .harness = a->harness,
				      .session = a->session,
				      .time = MAX(a->first,
						  sure ? v->written : from),
				      .how = how,
				      .certainty = sure ? CERTAINTY_INFERRED
							: CERTAINTY_POSSIBLE };

		if (a->last <= from || (next && a->first >= next->written) ||
		    (!sure && is_cleared(s, a, v)))
			continue;
		if (scope_holds(&s->uses.scopes, a, copy))
			add_holder(s, e, v);
		else if (!profile_named(&s->uses.profiles, a->harness) &&
			 !entry_of(s, a->harness, a->session))
			strings_add_once(&s->blind, a->harness);
	}
}

static void find_writer(struct exposure_search *s, const struct version *v)
{
	struct writer w;

	attribution_writer(s->store, v->skill, v->number, &w);
	/* What an undo or a restore brings back was written by no session. */
	if (w.harness && w.session && !v->operation)
		add_holder(s,
			   (struct exposure){ .harness = w.harness,
					      .session = w.session,
					      .time = v->written,
					      .how = "wrote" },
			   v);
	writer_release(&w);
}

typedef void holder_fn(struct exposure_search *s, const struct timeline *copy,
		       const struct version *v,
		       const struct tainted_version *t);

static void on_written(struct exposure_search *s, const struct timeline *copy,
		       const struct version *v, const struct tainted_version *t)
{
	(void)copy;
	if (t->wrote)
		find_writer(s, v);
}

static void on_held(struct exposure_search *s, const struct timeline *copy,
		    const struct version *v, const struct tainted_version *t)
{
	if (item_kind_is_notes(v->kind) || v->kind == KIND_RULE)
		find_present(s, copy, v, "context");
	else if (t->in_description)
		find_present(s, copy, v, "description");
	else
		s->whole_skills |= t->ground == GROUND_ROOT;
}

static void each_holder(struct exposure_search *s, const struct map *skills,
			holder_fn *fn)
{
	EACH (each, s->uses.timelines.all) {
		const struct timeline *copy = *each;

		if (!map_get(skills, (uint64_t)copy->versions.v->skill))
			continue;
		EACH (v, copy->versions)
			if (tainted_of(&s->tainted, v)->ground != GROUND_NONE)
				fn(s, copy, v, tainted_of(&s->tainted, v));
	}
}

/* The copies that hold the source, or are known to have held it. */
static void find_suspects(struct store *s, const struct affected *affected,
			  struct map *skills)
{
	struct versions tainted = { 0 };

	EACH (skill, *affected)
		*map_at(skills, (uint64_t)skill->latest.skill) = 1;
	taints_latest(s, &tainted);
	EACH (v, tainted)
		*map_at(skills, (uint64_t)v->skill) = 1;
	versions_release(&tainted);
}

static void add_reader(void *context, const struct cited *source)
{
	struct exposure_search *s = context;

	if (source->reader.harness && source->reader.session &&
	    source_spec_has_cited(&s->check->source, source))
		add(s, (struct exposure){ .harness = source->reader.harness,
					  .session = source->reader.session,
					  .time = source->time,
					  .how = "source",
					  .proven = true });
}

/* What a writer had read is in the chain. Of other sessions, it expires. */
static void find_readers(struct exposure_search *s)
{
	const struct source_spec *source = &s->check->source;
	struct version_ids citing = { 0 };

	EACH (address, source->addresses)
		source_index_find(
			s->store, *address,
			SOURCE_INDEX_SEEN |
				(source->below ? SOURCE_INDEX_BELOW : 0),
			&citing);
	EACH (id, citing) {
		const struct version_view *view = lineage_view(
			&s->check->lineage, id->skill, id->version);

		EACH (cited, view->attribution.sources)
			if (!cited->skill)
				add_reader(s, cited);
	}
	if (source->addresses.n)
		sources_each(s->store, add_reader, s);
	free(citing.v);
}

/* A session that goes on from another has what that one had read by then. */
static void find_heirs(struct exposure_search *s)
{
	size_t before;

	do {
		before = s->out->sessions.n;
		EACH (a, s->uses.activities) {
			const struct exposure *parent =
				*a->parent ? entry_of(s, a->harness, a->parent)
					   : NULL;
			struct exposure e;

			if (!parent ||
			    parent->time > (a->forked ? a->forked : a->last))
				continue;
			e = *parent;
			e.session = a->session;
			e.time = MAX(e.time, a->first);
			e.how = "inherited";
			e.certainty = MAX(e.certainty, CERTAINTY_INFERRED);
			add(s, e);
		}
	} while (s->out->sessions.n > before);
}

/* Says which sessions the list cannot have. */
static void note_limits(struct exposure_search *s,
			const struct settings *settings)
{
	struct session_history *h = &s->out->history;
	enum source_spec_kind kind = s->check->source.kind;
	int64_t horizon = MAX(clock_now() - settings->retention,
			      store_get(s->store, META_TRIMMED));

	if (s->check->source.addresses.n && kind != SOURCE_SPEC_SKILL &&
	    kind != SOURCE_SPEC_PACK && h->from && h->from < horizon)
		PUSH(h->missing,
		     xformat("a session that only read the source, before %s, "
			     "is no longer on record",
			     clock_local(horizon, "%Y-%m-%d").s));
	EACH (harness, s->blind)
		PUSH(h->missing,
		     xformat("which files the harness '%s' loads without a "
			     "call is not known",
			     *harness));
	if (s->whole_skills)
		strings_add(&h->missing,
			    "sessions that were only offered a revoked skill, "
			    "by its description, are not listed");
}

void exposed_find(struct exposed *out, const struct settings *settings,
		  struct revoke_check *c, const struct affected *affected)
{
	struct exposure_search s = { .out = out,
				     .store = c->lineage.store,
				     .check = c,
				     .tainted.check = c };
	struct map suspects = { 0 };

	out->sought = true;
	if (uses_find(&s.uses, s.store, settings) < 0) {
		strings_add(&out->history.missing,
			    "the sessions could not be looked up");
		uses_release(&s.uses);
		return;
	}
	find_suspects(s.store, affected, &suspects);
	/* Of two entries for one reading, the first stays. */
	find_loaders(&s);
	find_readers(&s);
	each_holder(&s, &suspects, on_written);
	each_holder(&s, &suspects, on_held);
	find_heirs(&s);
	SORT(out->sessions, surest_first);
	session_history_get(&out->history, &s.uses);
	note_limits(&s, settings);

	map_release(&suspects);
	strings_release(&s.blind);
	table_release(&s.listed, free);
	table_release(&s.cleared, NULL);
	tainted_cache_release(&s.tainted);
	uses_release(&s.uses);
}

void exposed_release(struct exposed *e)
{
	EACH (one, e->sessions)
		exposure_release(one);
	free(e->sessions.v);
	session_history_release(&e->history);
	*e = (struct exposed){ 0 };
}

void exposed_encode(json_object *o, const struct exposed *e)
{
	json_object *array = json_set_array(o, "exposed");

	EACH (one, e->sessions) {
		json_object *item = json_add_object(array);

		json_set_str(item, "harness", one->harness);
		json_set_str(item, "session", one->session);
		json_set_time(item, "time", one->time);
		json_set_str(item, "project", one->project);
		json_set_str(item, "how", one->how);
		json_set_str(item, "certainty", certainty_name(one->certainty));
		json_set_bool(item, "proven", one->proven);
		json_set_str(item, "skill", one->name);
		json_set_str(item, "kind",
			     one->name ? item_kind_name(one->kind) : NULL);
		json_set_str(item, "path", one->path);
		json_set(item, "version",
			 one->version ? json_object_new_int64(one->version)
				      : NULL);
	}
	session_history_encode(json_set_object(o, "session_history"),
			       &e->history);
}
