#include "agent/revoke/gate.h"

#include <unistd.h>

#include "agent/revoke/unrecorded.h"
#include "agent/store/coverage.h"
#include "agent/store/label.h"
#include "agent/store/set_aside.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/harness/hook_forms.h"
#include "scanner/load/load_places.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/snapshot.h"
#include "scanner/tree/walk.h"

/* What ends a path in a command line, as far as we try to tell. */
#define QUOTES "\"'"
#define NOT_PATH QUOTES " \t\r\n`;|&<>()="

/* One request: what its call or prompt would load, and the verdict so far. */
struct gate {
	struct store *store;
	json_object *input;
	char *cwd;
	struct strings names;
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

static void add_path(struct gate *g, struct span word)
{
	size_t home = span_starts(word, "$HOME/")     ? strlen("$HOME")
		      : span_starts(word, "${HOME}/") ? strlen("${HOME}")
						      : 0;
	char *given = xformat("%s%.*s", home ? "~" : "", (int)(word.n - home),
			      word.p + home);
	char *path = path_absolute(g->cwd, given);

	if (path) {
		PUSH(g->paths, path_real(path));
		PUSH(g->paths, path_real_dir(path));
	}
	free(given);
	free(path);
}

/* Adds the words of a command that may be paths, as the shell joins them. */
static void add_shell_words(struct gate *g, struct span line)
{
	struct buf word = { 0 };
	char quote = 0;

	for (size_t i = 0; i <= line.n; i++) {
		if (i == line.n || (!quote && is_one_of(line.p[i], NOT_PATH) &&
				    !is_one_of(line.p[i], QUOTES))) {
			if (span_has(buf_span(&word), "/"))
				add_path(g, buf_span(&word));
			buf_resize(&word, 0);
		} else if (quote ? line.p[i] == quote
				 : is_one_of(line.p[i], QUOTES)) {
			quote = (char)(quote ? 0 : line.p[i]);
		} else {
			i += !quote && line.p[i] == '\\' && i + 1 < line.n;
			buf_addc(&word, line.p[i]);
		}
	}
	buf_release(&word);
}

/* Adds the files that the text would read as a shell script, after any `cd`. */
static void add_files_read(struct gate *g, struct span text)
{
	struct action action = { 0 };

	shell_describe(&action, g->cwd, text);
	EACH (input, action.sources)
		if (input->kind == SOURCE_FILE || input->kind == SOURCE_SKILL)
			add_path(g, span_of(input->locator));
	EACH (target, action.targets)
		if (target->scope == SCOPE_NAMED)
			add_path(g, span_of(target->path));
	action_release(&action);
}

/*
 * Any argument of the call may be a path, with or without spaces, or a command
 * that has paths. Quotes may hold one path, or another command.
 */
static void add_names_and_paths(struct gate *g)
{
	struct buf text = { 0 };
	struct span rest, line;

	gate_form_names(g->input, &g->names);
	gate_form_arguments(g->input, &text);
	rest = buf_span(&text);
	add_files_read(g, rest);
	while (span_cut(&rest, '\n', &line)) {
		if (!span_has(line, "/") && !span_has(line, SKILL_FILE))
			continue;
		add_path(g, line);
		add_shell_words(g, line);
		for (size_t n; line.n; line = span_skip(line, n + 1)) {
			n = strcspn(line.p, NOT_PATH);
			if (span_has(span_take(line, n), "/") ||
			    span_is(span_take(line, n), SKILL_FILE))
				add_path(g, span_take(line, n));
		}
	}
	buf_release(&text);
}

static void gate_init(struct gate *g, struct store *s, struct span request)
{
	struct span field = { 0 };
	char *cwd;

	span_cut(&request, '\0', &field);
	cwd = span_dup(field);
	*g = (struct gate){ .store = s, .input = json_parse(request, NULL) };
	g->cwd = path_absolute(cwd, hook_input_cwd(g->input));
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

/* Returns the answer, and releases the gate. */
static json_object *gate_finish(struct gate *g)
{
	json_object *answer = NULL;

	if (g->refused_by) {
		char *reason = denial_reason(g);

		answer = gate_form_denial(g->input, reason);
		free(reason);
	} else if (!g->unknown && !store_failed(g->store)) {
		answer = json_object_new_object();
	}
	json_object_put(g->input);
	free(g->cwd);
	free(g->refused);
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
static void add_aliases(struct gate *g, const struct strings *roots)
{
	EACH (root, *roots)
		EACH (name, g->names) {
			char *path = path_join(*root, *name);

			if (!in_other_project(g, *root))
				PUSH(g->paths, path_real(path));
			free(path);
		}
}

static bool would_load(const struct gate *g, const struct version *v)
{
	struct versions named = { 0 };
	bool loads = false;

	/* No call loads a single file, and an agent may be asked to mend it. */
	if (v->kind != KIND_SKILL)
		return false;
	EACH (path, g->paths)
		if (path_below(*path, v->path))
			return true;
	EACH (name, g->names)
		loads |= str_eq(*name, v->name) || str_eq(*name, v->declared);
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

json_object *gate_by_record(struct store *s, struct span request)
{
	struct versions tainted = { 0 };
	struct strings roots = { 0 };
	struct gate g;

	gate_init(&g, s, request);
	/* The record may lack a taint, or a version. The disk then decides. */
	g.unknown = revocations_exist(s) &&
		    (chain_has_holes(s) || set_aside_exists(s));
	taints_latest(s, &tainted);
	recheck_pending_latest(s, INT64_MAX, &tainted);
	if (tainted.n) {
		revocations_get(s, &g.revocations);
		roots_get(s, &roots);
		add_names_and_paths(&g);
		add_aliases(&g, &roots);
	}
	EACH (v, tainted)
		if (v->change != CHANGE_REMOVED && would_load(&g, v))
			add_resolution(&g, v->path,
				       resolve_latest(s, &g.revocations, v));
	strings_release(&roots);
	versions_release(&tainted);
	return gate_finish(&g);
}

static void judge_folder(struct gate *g, const char *path)
{
	struct resolution r;

	if (g->refused_by || !table_add(&g->judged, span_of(path)))
		return;
	/* A lost entry may have been the one that refused the skill. */
	g->unknown |= chain_has_holes(g->store);
	if (unrecorded_resolve(g->store, &g->revocations, &g->ignore, path,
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

/* Most calls name no skill and no path in one, and are spared the walk. */
static bool may_load_skill(const struct gate *g)
{
	bool may = g->names.n;

	for (size_t i = 0; i < g->paths.n && !may; i++) {
		char *dir = xstrdup(g->paths.v[i]);

		do {
			char *file = path_join(dir, SKILL_FILE);

			may = access(file, F_OK) == 0;
			free(file);
		} while (!may && path_up(dir));
		free(dir);
	}
	return may;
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
	struct strings roots = { 0 };
	struct mirror mirror;
	struct walk walk = { &mirror, (int)settings->depth, on_found, NULL, g };

	g->unknown |= ignore_load(&g->ignore, settings->rules_dir) < 0;
	/* Closing a second descriptor of the database would drop its locks. */
	g->ignore.state_dir = path_real(settings->state_dir);
	roots_get(g->store, &roots);
	g->unknown |= add_new_roots(&roots, settings, g->cwd) < 0;
	add_aliases(g, &roots);
	/* Skills that have had a taint come first, since they need no walk. */
	taints_latest(g->store, &tainted);
	EACH (v, tainted)
		if (would_load(g, v))
			judge_folder(g, v->path);
	mirror_init(&mirror, &g->ignore, NULL);
	if (!g->refused_by)
		walk_roots(&walk, &roots);
	/* A nested skill is judged before its parent, which takes longer. */
	SORT(g->loaded, longest_first);
	EACH (path, g->loaded)
		judge_folder(g, *path);
	mirror_release(&mirror);
	versions_release(&tainted);
	strings_release(&roots);
	ignore_release(&g->ignore);
}

json_object *gate_by_disk(const struct settings *settings, struct store *s,
			  struct span request)
{
	bool in_force = false;
	struct gate g;

	gate_init(&g, s, request);
	revocations_get(s, &g.revocations);
	EACH (r, g.revocations)
		in_force |= revocation_in_force(r);
	if (in_force)
		add_names_and_paths(&g);
	if (in_force && may_load_skill(&g))
		search_disk(&g, settings);
	return gate_finish(&g);
}
