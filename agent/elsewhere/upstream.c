/* The packs whose next update or reinstall would bring a revoked source. */
#include "agent/elsewhere/search.h"
#include "scanner/base/file.h"
#include "scanner/pack/claim.h"

/* What is known of one pack. */
struct pack_state {
	const struct pack *pack;
	struct strings brought;	 /* members that held the source as installed */
	bool seen;		 /* all of its upstream was searched */
	const char *where;	 /* that upstream, or NULL */
	struct strings upstream; /* the holders there */
};

struct pack_states {
	VEC(struct pack_state *) list;
	struct table by_key;
};

static bool is_folder(const char *path)
{
	struct stat st;

	return path && *path == '/' && file_stat(path, &st) == 0 &&
	       S_ISDIR(st.st_mode);
}

/* The marketplace's copy of a plugin, or a source that is a folder; or NULL. */
static const char *upstream_of(const struct pack *p,
			       const struct claims *claims)
{
	const char *source = p->source;

	EACH (c, *claims)
		if (str_eq(c->record, p->record) && str_eq(c->name, p->name) &&
		    str_eq(c->market, p->market)) {
			if (c->upstream)
				return c->upstream;
			source = c->source;
		}
	return !p->market && is_folder(source) ? source : NULL;
}

/* The upstream has the items at the paths where the install has them. */
static void add_scope(const struct elsewhere_search *s, const struct pack *p,
		      struct item_scope *scope, const char *at)
{
	if (p->folder)
		item_scope_add(scope, &s->paths, p->folder, at);
	item_scope_add_pattern(scope, KIND_SKILL, at, ANY_SKILL);
}

void elsewhere_find_upstreams(struct elsewhere_search *s)
{
	struct record_rules rules;
	struct claims claims = { 0 };

	packs_latest(s->store, &s->installs);
	if (record_rules_load(&rules, s->settings->rules_dir) == 0)
		EACH (rule, rules)
			if (rule->place == RECORD_FIXED)
				claims_read(&claims, rule, NULL);
	EACH (p, s->installs) {
		const char *path = p->record ? upstream_of(p, &claims) : NULL;
		struct upstream_folder u = { .pack = p };
		struct known_repository *clone;
		const char *top;

		if (!path || p->gone)
			continue;
		u.path = xstrdup(path);
		if ((clone = elsewhere_add_repository(s, path, &top))) {
			u.clone = clone;
			u.at = path_below(u.path, top);
			add_scope(s, p, &clone->scope, u.at);
		}
		PUSH(s->upstreams, u);
	}
	claims_release(&claims);
	record_rules_release(&rules);
}

static struct pack_state *state_of(struct pack_states *all,
				   const struct pack *p)
{
	struct pack_state *state = table_get(&all->by_key, span_of(p->key));

	if (!state) {
		state = xcalloc(1, sizeof(*state));
		state->pack = p;
		table_put(&all->by_key, span_of(p->key), state);
		PUSH(all->list, state);
	}
	return state;
}

/* A line that was added here, after the install, does not come with it. */
static bool came_with(struct elsewhere_search *s, const struct pack_member *m)
{
	struct version v;
	bool came = false;

	if (version_get(s->store, m->skill, m->version, &v)) {
		struct taint t = revoke_check_taint(s->judge.check, &v, true);

		came = taint_best_match(&t).ground != GROUND_NONE;
	}
	version_release(&v);
	return came;
}

static void note_holder(struct elsewhere_search *s, struct pack_states *all,
			const struct tenures *tenures,
			const struct affected_skill *skill)
{
	const struct tenure *t =
		table_get(&tenures->by_skill, KEY(skill->latest.skill));

	if (skill->outcome == SKILL_UNRESOLVED ||
	    skill->outcome == SKILL_UNCHECKED || skill->outcome == SKILL_SPARED)
		return;
	for (; t; t = t->earlier) {
		bool came = t->member && came_with(s, t->member);
		struct pack_state *state;

		if (!came && skill->outcome == SKILL_PAST)
			continue;
		state = state_of(all, t->pack);
		if (came)
			strings_add_once(&state->brought, t->member->path);
	}
}

static void search_folder(struct elsewhere_search *s,
			  const struct upstream_folder *u,
			  struct pack_state *state)
{
	struct item_scope scope = { 0 };
	struct holder_search search = { .judge = &s->judge,
					.scope = &scope,
					.top = u->path };
	struct holding_files found = { 0 };

	add_scope(s, u->pack, &scope, "");
	/* A pack that loads in place has its holders dealt with there. */
	if (!str_eq(u->path, u->pack->folder))
		holder_search_run(&search, file_set_of_folder(u->path), &found);
	EACH (h, found)
		strings_add_once(&state->upstream, h->path);
	for (size_t i = 0; u->clone && i < u->clone->pulled.n; i++) {
		const char *path = u->clone->pulled.v[i];

		if ((path = *u->at ? path_below(path, u->at) : path))
			strings_add_once(&state->upstream, path);
	}
	state->where = u->path;
	state->seen = !search.sets.problem;
	if (search.sets.problem)
		elsewhere_note_unsearched(s->out, u->path, search.sets.problem);
	holding_files_release(&found);
	holder_search_release(&search);
	item_scope_release(&scope);
}

/* A project with a remote is a pack too, so this is only for a holder's. */
static void consult_clone(const struct elsewhere_search *s,
			  struct pack_state *state)
{
	const struct known_repository *repo =
		table_get(&s->by_top, span_of(state->pack->place));

	if (!repo)
		return;
	state->where = repo->name;
	state->seen = repo->tracks;
	EACH (path, repo->pulled)
		strings_add(&state->upstream, *path);
}

static void add_pack(struct elsewhere_search *s, struct pack_state *state)
{
	const struct pack *p = packs_main(&s->installs, state->pack->key);
	struct holding h = { .kind = ELSEWHERE_PACK,
			     .presumed = !state->upstream.n };
	struct strings *paths = h.presumed ? &state->brought : &state->upstream;

	if (h.presumed && (state->seen || !paths->n))
		return;
	if (!p || p->gone)
		p = state->pack;
	h.name = xstrdup(p->name);
	str_set(&h.repository, state->where);
	str_set(&h.source, p->source);
	str_set(&h.revision, p->revision);
	EACH (path, *paths)
		strings_add(&h.paths, **path ? *path : ".");
	strings_sort(&h.paths);
	PUSH(*s->out, h);
}

void elsewhere_name_packs(struct elsewhere_search *s,
			  const struct affected *affected)
{
	struct pack_states all = { 0 };
	struct tenures tenures;

	tenures_get(s->store, &tenures);
	EACH (skill, *affected)
		note_holder(s, &all, &tenures, skill);
	EACH (u, s->upstreams)
		search_folder(s, u, state_of(&all, u->pack));
	EACH (it, all.list) {
		struct pack_state *state = *it;

		if (!state->pack->record)
			consult_clone(s, state);
		add_pack(s, state);
		strings_release(&state->brought);
		strings_release(&state->upstream);
		free(state);
	}
	free(all.list.v);
	table_release(&all.by_key, NULL);
	tenures_release(&tenures);
}
