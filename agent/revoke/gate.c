#include "agent/revoke/gate.h"

#include <unistd.h>

#include "agent/revoke/gate_names.h"
#include "agent/revoke/gate_paths.h"
#include "agent/revoke/unrecorded.h"
#include "agent/store/coverage.h"
#include "agent/store/label.h"
#include "agent/store/set_aside.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/harness/hook_forms.h"
#include "scanner/load/load_places.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/snapshot.h"
#include "scanner/tree/walk.h"

/* In a longer request, look for paths only if some skill could be refused. */
#define SHORT_REQUEST 16384

/* Where a name leads in one root. */
struct alias {
	char *path; /* real */
	const char *name;
};

/* One request: what its call or prompt would load, and the verdict so far. */
struct gate {
	struct store *store;
	json_object *input;
	char *cwd;
	struct strings names;
	struct gate_names plugins;
	VEC(struct alias) aliases;
	struct strings roots;
	struct strings paths; /* real */
	struct revocations revocations;
	int64_t refused_by; /* a revocation, or 0 */
	char *refused;	    /* the path of the skill that it refuses */
	bool unknown;	    /* something could not be checked */

	/* For gate_by_disk(): */
	struct ignore ignore;
	struct strings loaded; /* real paths of skills that it would load */
	struct table judged;   /* by real path */
};

static void gate_init(struct gate *g, struct store *s, struct span request)
{
	struct span field = { 0 };
	char *cwd;

	span_cut(&request, '\0', &field);
	cwd = span_dup(field);
	*g = (struct gate){ .store = s, .input = json_parse(request, NULL) };
	g->cwd = path_absolute(cwd, hook_input_cwd(g->input));
	g->plugins = (struct gate_names){ .store = s, .cwd = g->cwd };
	free(cwd);
}

char *gate_cwd(struct span request)
{
	struct gate g;

	gate_init(&g, NULL, request);
	json_object_put(g.input);
	return g.cwd;
}

/*
 * The model reads this, so it quotes no untrusted text but a plain path, and
 * that only where the name could mean another skill. The caller frees it.
 */
static char *denial_reason(const struct gate *g)
{
	struct buf text = { 0 };
	struct version v;

	buf_addf(&text,
		 DENIAL_REASON " (revocation %lld), and must not be loaded. "
			       "'skilltrail resolve",
		 (long long)g->refused_by);
	version_at_path(g->store, g->refused, &v);
	if (!v.skill || !name_is_shared(g->store, v.name)) {
		buf_adds(&text, "' with its name");
	} else if (!path_is_plain(v.path)) {
		buf_adds(&text, "' with its path");
	} else {
		buf_addc(&text, ' ');
		path_abbreviate(&text, v.path);
		buf_addc(&text, '\'');
	}
	buf_adds(&text, " tells the user more.");
	version_release(&v);
	return buf_detach(&text);
}

static json_object *denial(const struct gate *g)
{
	char *reason = denial_reason(g);
	json_object *answer = gate_form_denial(g->input, reason);

	free(reason);
	return answer;
}

/* Returns the answer, and releases the gate. */
static json_object *gate_finish(struct gate *g)
{
	json_object *answer = NULL;

	if (g->refused_by)
		answer = denial(g);
	else if (!g->unknown && !store_failed(g->store))
		answer = json_object_new_object();
	json_object_put(g->input);
	free(g->cwd);
	free(g->refused);
	gate_names_release(&g->plugins);
	EACH (alias, g->aliases)
		free(alias->path);
	free(g->aliases.v);
	strings_release(&g->roots);
	strings_release(&g->names);
	strings_release(&g->paths);
	revocations_release(&g->revocations);
	strings_release(&g->loaded);
	table_release(&g->judged, NULL);
	return answer;
}

static void add_resolution(struct gate *g, const char *path,
			   struct resolution r)
{
	g->unknown |= r.state == RESOLVE_UNKNOWN;
	if (r.state == RESOLVE_REFUSED && !g->refused_by) {
		g->refused_by = r.revocation->id;
		g->refused = xstrdup(path);
	}
}

/*
 * Is this the root of a project that the session is not in? A project's roots
 * lie in a hidden folder of the project, as the user's do in the home.
 */
static bool in_other_project(const struct gate *g, const char *dir)
{
	struct span root = span_of(dir);
	char *project = span_dup(span_take(root, span_find(root, "/.")));
	bool elsewhere = g->cwd && !path_below(g->cwd, project) &&
			 !str_eq(project, dir) && !str_eq(project, path_home());

	free(project);
	return elsewhere;
}

/* A link in a root gives a skill another name than the one on record. */
static void add_aliases(struct gate *g)
{
	EACH (root, g->roots)
		EACH (name, g->names) {
			char *path = path_join(*root, gate_name_base(*name));

			if (!in_other_project(g, *root) &&
			    access(path, F_OK) == 0)
				PUSH(g->aliases,
				     (struct alias){ path_real(path), *name });
			free(path);
		}
}

static bool would_load(struct gate *g, const struct version *v)
{
	struct versions named = { 0 };
	bool loads = false;

	/* No call loads a single file, and an agent may be asked to mend it. */
	if (v->kind != KIND_SKILL)
		return false;
	EACH (path, g->paths)
		if (path_below(*path, v->path))
			return true;
	EACH (alias, g->aliases)
		if (path_below(alias->path, v->path) &&
		    gate_name_reaches(&g->plugins, alias->name, alias->path))
			return true;
	EACH (name, g->names) {
		const char *base = gate_name_base(*name);

		if (str_eq(base, v->name) || str_eq(base, v->declared))
			loads |= gate_name_reaches(&g->plugins, *name, v->path);
	}
	if (!loads || !in_other_project(g, v->root))
		return loads;
	/* Another project's skill is meant only if its name is unique. */
	versions_named(g->store, v->name, &named);
	EACH (other, named)
		if (other->skill != v->skill &&
		    other->change != CHANGE_REMOVED &&
		    str_eq(other->name, v->name))
			loads = false;
	versions_release(&named);
	return loads;
}

/* Most calls name no skill and no path in one, and need no more than this. */
static bool may_load_skill(struct gate *g)
{
	struct table seen = { 0 };
	bool may;

	if (!revocations_exist(g->store))
		return false;
	gate_form_names(g->input, &g->names);
	gate_paths_find(&g->paths, g->input, g->cwd);
	may = g->names.n;
	for (size_t i = 0; i < g->paths.n && !may; i++) {
		char *dir = xstrdup(g->paths.v[i]);

		while (!may && table_add(&seen, span_of(dir))) {
			char *file = path_join(dir, SKILL_FILE);

			may = access(file, F_OK) == 0;
			free(file);
			path_up(dir);
		}
		free(dir);
	}
	table_release(&seen, NULL);
	return may;
}

/* The revocations are read only once some skill has to be judged. */
static const struct revocations *revocations_of(struct gate *g)
{
	if (!g->revocations.n)
		revocations_get(g->store, &g->revocations);
	return &g->revocations;
}

static void search_record(struct gate *g)
{
	struct versions tainted = { 0 };
	struct store *s = g->store;

	/* The record may lack a taint, or a version. The disk then decides. */
	g->unknown = chain_has_holes(s) || set_aside_exists(s);
	taints_live(s, &tainted);
	recheck_pending_latest(s, INT64_MAX, &tainted);
	if (tainted.n) {
		roots_get(s, &g->roots);
		add_aliases(g);
	}
	EACH (v, tainted)
		if (v->change != CHANGE_REMOVED && would_load(g, v))
			add_resolution(g, v->path,
				       resolve_latest(s, revocations_of(g), v));
	versions_release(&tainted);
}

static bool has_suspects(struct store *s)
{
	struct versions suspects = { 0 };
	bool has;

	taints_live(s, &suspects);
	recheck_pending_latest(s, 1, &suspects);
	has = suspects.n || chain_has_holes(s) || set_aside_exists(s);
	versions_release(&suspects);
	return has;
}

json_object *gate_by_record(struct store *s, struct span request)
{
	struct gate g;

	gate_init(&g, s, request);
	if ((request.n < SHORT_REQUEST || has_suspects(s)) &&
	    may_load_skill(&g))
		search_record(&g);
	return gate_finish(&g);
}

static void judge_folder(struct gate *g, const char *path)
{
	struct resolution r;

	if (g->refused_by || !table_add(&g->judged, span_of(path)))
		return;
	/* A lost entry may have been the one that refused the skill. */
	g->unknown |= chain_has_holes(g->store);
	if (unrecorded_resolve(g->store, revocations_of(g), &g->ignore, path,
			       &r) < 0)
		g->unknown = true;
	add_resolution(g, path, r);
}

static void on_found(void *context, const struct found_item *skill)
{
	struct gate *g = context;
	struct version v = { .path = node_path(skill->dir),
			     .name = xstrdup(path_base(skill->logical_path)),
			     .root = xstrdup(skill->root) };
	char *file = path_join(v.path, SKILL_FILE);
	struct buf text = { 0 };
	struct version known;

	version_at_path(g->store, v.path, &known);
	v.skill = known.skill;
	if (g->names.n && file_read(file, &text, SNAPSHOT_FILE_MAX) == 0)
		v.declared = frontmatter_name(buf_span(&text));
	if (would_load(g, &v))
		strings_add(&g->loaded, v.path);
	buf_release(&text);
	free(file);
	version_release(&known);
	version_release(&v);
}

/* Adds the roots that the engine may not have walked yet. */
static int add_new_roots(struct strings *roots, const struct settings *settings,
			 const char *cwd)
{
	struct profiles profiles;
	int rc = profiles_load(&profiles, settings->rules_dir);
	struct load_places places = { 0 };

	load_places_find_all(&places, &profiles, cwd);
	EACH (root, settings->roots)
		strings_add_once(roots, *root);
	EACH (root, places.roots)
		strings_add_once(roots, *root);
	load_places_release(&places);
	profiles_release(&profiles);
	return rc;
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(strlen(*(char *const *)b), strlen(*(char *const *)a));
}

static void search_disk(struct gate *g, const struct settings *settings)
{
	struct versions tainted = { 0 };
	struct mirror mirror;
	struct walk walk = { &mirror, (int)settings->depth, on_found, NULL, g };

	g->unknown |= ignore_load(&g->ignore, settings->rules_dir) < 0;
	/* Closing a second descriptor of the database would drop its locks. */
	g->ignore.state_dir = path_real(settings->state_dir);
	if (!g->roots.n)
		roots_get(g->store, &g->roots);
	g->unknown |= add_new_roots(&g->roots, settings, g->cwd) < 0;
	add_aliases(g);
	/* Skills that have had a taint come first, since they need no walk. */
	taints_latest(g->store, &tainted);
	EACH (v, tainted)
		if (would_load(g, v))
			judge_folder(g, v->path);
	mirror_init(&mirror, &g->ignore, NULL);
	if (!g->refused_by)
		walk_roots(&walk, &g->roots);
	/* A nested skill is judged before its parent, which takes longer. */
	SORT(g->loaded, longest_first);
	EACH (path, g->loaded)
		judge_folder(g, *path);
	mirror_release(&mirror);
	versions_release(&tainted);
	ignore_release(&g->ignore);
}

json_object *gate_by_disk(const struct settings *settings, struct store *s,
			  struct span request, gate_denial_fn *early,
			  void *context)
{
	struct gate g;

	gate_init(&g, s, request);
	if (!may_load_skill(&g) || !revocations_any_in_force(s))
		return gate_finish(&g);
	search_record(&g);
	if (g.refused_by) {
		json_object *answer = denial(&g);

		early(context, answer);
		json_object_put(answer);
	}
	g.refused_by = 0;
	g.unknown = false;
	str_set(&g.refused, NULL);
	search_disk(&g, settings);
	return gate_finish(&g);
}
