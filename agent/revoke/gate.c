#include "agent/revoke/gate.h"

#include <unistd.h>

#include "agent/revoke/unrecorded.h"
#include "agent/store/coverage.h"
#include "agent/store/intact.h"
#include "agent/store/set_aside.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/harness/hook_forms.h"
#include "scanner/harness/profile.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/snapshot.h"
#include "scanner/tree/walk.h"

/* What ends a path in a command line, as far as we try to tell. */
#define QUOTES "\"'"
#define NOT_PATH QUOTES " \t\r\n`;|&<>()="

/* What a call or a prompt would load. */
struct attempt {
	json_object *input;
	char *cwd;
	struct strings names;
	struct strings paths; /* real */
};

static void add_path(struct attempt *a, struct span word)
{
	size_t home = span_starts(word, "$HOME/")     ? strlen("$HOME")
		      : span_starts(word, "${HOME}/") ? strlen("${HOME}")
						      : 0;
	char *given = xformat("%s%.*s", home ? "~" : "", (int)(word.n - home),
			      word.p + home);
	char *path = path_absolute(a->cwd, given);

	if (path) {
		PUSH(a->paths, path_real(path));
		PUSH(a->paths, path_real_dir(path));
	}
	free(given);
	free(path);
}

/* Adds the words of a command that may be paths, as the shell joins them. */
static void add_shell_words(struct attempt *a, struct span line)
{
	struct buf word = { 0 };
	char quote = 0;

	for (size_t i = 0; i <= line.n; i++) {
		if (i == line.n || (!quote && is_one_of(line.p[i], NOT_PATH) &&
				    !is_one_of(line.p[i], QUOTES))) {
			if (span_has(buf_span(&word), "/"))
				add_path(a, buf_span(&word));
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

/* Adds the files that the text reads as a script, which may change folder. */
static void add_files_read(struct attempt *a, struct span text)
{
	struct action action = { 0 };

	shell_describe(&action, a->cwd, text);
	EACH (input, action.shown)
		if (input->kind == SOURCE_FILE || input->kind == SOURCE_SKILL)
			add_path(a, span_of(input->locator));
	EACH (target, action.targets)
		if (target->scope == SCOPE_NAMED)
			add_path(a, span_of(target->path));
	action_release(&action);
}

/*
 * Each argument may be a path, spaces and all, or a command that has some.
 * Quotes may hold one path, or another command.
 */
static void add_names_and_paths(struct attempt *a)
{
	struct buf text = { 0 };
	struct span rest, line;

	gate_form_names(a->input, &a->names);
	json_strings(json_get(a->input, "tool_input"), &text);
	rest = buf_span(&text);
	add_files_read(a, rest);
	while (span_cut(&rest, '\n', &line)) {
		if (!span_has(line, "/") && !span_has(line, SKILL_FILE))
			continue;
		add_path(a, line);
		add_shell_words(a, line);
		for (size_t n; line.n; line = span_skip(line, n + 1)) {
			n = strcspn(line.p, NOT_PATH);
			if (span_has(span_take(line, n), "/") ||
			    span_is(span_take(line, n), SKILL_FILE))
				add_path(a, span_take(line, n));
		}
	}
	buf_release(&text);
}

static void attempt_parse(struct attempt *a, struct span request)
{
	struct span field = { 0 };
	char *cwd;

	span_cut(&request, '\0', &field);
	cwd = span_dup(field);
	*a = (struct attempt){ .input = json_parse(request, NULL) };
	a->cwd = path_absolute(cwd, json_text(a->input, "cwd").p);
	free(cwd);
}

static void attempt_release(struct attempt *a)
{
	json_object_put(a->input);
	free(a->cwd);
	strings_release(&a->names);
	strings_release(&a->paths);
}

char *gate_cwd(struct span request)
{
	struct attempt a;
	char *cwd;

	attempt_parse(&a, request);
	cwd = a.cwd;
	a.cwd = NULL;
	attempt_release(&a);
	return cwd;
}

/* A project's roots lie in a hidden folder of it, as the user's do at home. */
static bool is_elsewhere(const struct attempt *a, const char *dir)
{
	struct span root = span_of(dir);
	char *project = span_dup(span_take(root, span_find(root, "/.")));
	bool elsewhere = a->cwd && !path_below(a->cwd, project) &&
			 !str_eq(project, dir) && !str_eq(project, path_home());

	free(project);
	return elsewhere;
}

/* A link gives a skill another name than the one that is on record. */
static void add_aliases(struct attempt *a, const struct strings *roots)
{
	EACH (root, *roots)
		EACH (name, a->names) {
			char *path = path_join(*root, *name);

			if (!is_elsewhere(a, *root))
				PUSH(a->paths, path_real(path));
			free(path);
		}
}

static bool has_namesake(struct store *s, const struct version *v)
{
	struct versions named = { 0 };
	bool found = false;

	versions_named(s, v->name, &named);
	EACH (other, named)
		found |= other->skill != v->skill &&
			 other->change != CHANGE_REMOVED &&
			 str_eq(other->name, v->name);
	versions_release(&named);
	return found;
}

static bool would_load(const struct attempt *a, struct store *s,
		       const struct version *v)
{
	EACH (path, a->paths)
		if (path_below(*path, v->path))
			return true;
	EACH (name, a->names)
		if (str_eq(*name, v->name) || str_eq(*name, v->declared))
			return !is_elsewhere(a, v->root) || !has_namesake(s, v);
	return false;
}

/* The model reads the reason, so it has no name or address from a stranger. */
static json_object *denial(const struct attempt *a, int64_t revocation)
{
	char *reason = xformat(DENIAL_REASON
			       " (revocation %lld), and must not "
			       "be loaded. 'skilltrail resolve' with its name "
			       "tells the user more.",
			       (long long)revocation);
	json_object *answer = gate_form_denial(a->input, reason);

	free(reason);
	return answer;
}

/* What the skills that an attempt would load come to. */
struct gate_verdict {
	int64_t refused_by; /* the revocation, once one is found */
	bool unknown;	    /* something could not be checked */
};

static void gate_verdict_add(struct gate_verdict *verdict,
			     const struct resolution *r)
{
	verdict->unknown |= r->service == RESOLVE_UNKNOWN;
	if (r->service == RESOLVE_REFUSED && !verdict->refused_by)
		verdict->refused_by = r->revocation->id;
}

static json_object *gate_verdict_answer(const struct gate_verdict *verdict,
					const struct attempt *a,
					struct store *s)
{
	if (verdict->refused_by)
		return denial(a, verdict->refused_by);
	return verdict->unknown || store_failed(s) ? NULL
						   : json_object_new_object();
}

json_object *gate_by_record(struct store *s, struct span request)
{
	struct revocations list = { 0 };
	struct versions tainted = { 0 };
	struct strings roots = { 0 };
	struct gate_verdict verdict = { 0 };
	struct attempt a;
	json_object *o;

	attempt_parse(&a, request);
	/* The record may lack a taint, or a version. The disk then decides. */
	verdict.unknown = revocations_exist(s) &&
			  (chain_has_holes(s) || set_aside_exists(s));
	taints_latest(s, &tainted);
	recheck_pending_latest(s, INT64_MAX, &tainted);
	if (tainted.n) {
		revocations_get(s, &list);
		roots_get(s, &roots);
		add_names_and_paths(&a);
		add_aliases(&a, &roots);
	}
	EACH (v, tainted)
		if (v->change != CHANGE_REMOVED && would_load(&a, s, v)) {
			struct resolution r = resolve_latest(s, &list, v);

			gate_verdict_add(&verdict, &r);
		}
	o = gate_verdict_answer(&verdict, &a, s);
	attempt_release(&a);
	strings_release(&roots);
	versions_release(&tainted);
	revocations_release(&list);
	return o;
}

/* A search of the disk for a refused skill that the attempt would load. */
struct disk_search {
	struct attempt attempt;
	struct store *store;
	struct revocations list;
	struct ignore ignore;
	struct strings found; /* real paths that the walk has led to */
	struct table judged;  /* real paths */
	struct gate_verdict verdict;
};

static void judge(struct disk_search *search, const char *path)
{
	struct resolution r;

	if (search->verdict.refused_by ||
	    !table_add(&search->judged, span_of(path)))
		return;
	/* An entry that is gone may have been the one that refused it. */
	search->verdict.unknown |= chain_has_holes(search->store);
	search->verdict.unknown |=
		unrecorded_resolve(search->store, &search->list,
				   &search->ignore, path, &r) < 0;
	gate_verdict_add(&search->verdict, &r);
}

/* The skills that have had a taint come first, since they need no walk. */
static void search_record(struct disk_search *search)
{
	struct versions known = { 0 };

	taints_latest(search->store, &known);
	EACH (v, known)
		if (would_load(&search->attempt, search->store, v))
			judge(search, v->path);
	versions_release(&known);
}

/* The name in a skill's front matter, if the attempt has any names. */
static char *declared_name(const struct attempt *a, const char *dir)
{
	char *file = path_join(dir, SKILL_FILE), *name = NULL;
	struct buf text = { 0 };

	if (a->names.n && file_read(file, &text, SNAPSHOT_FILE_MAX) == 0)
		name = frontmatter_name(buf_span(&text));
	buf_release(&text);
	free(file);
	return name;
}

static void on_found(void *context, const struct found *found)
{
	struct disk_search *search = context;
	struct version v = { .path = node_path(found->dir),
			     .name = xstrdup(path_base(found->route)),
			     .root = xstrdup(found->root) };
	struct version known;

	version_at_path(search->store, v.path, &known);
	v.skill = known.skill;
	v.declared = declared_name(&search->attempt, v.path);
	if (would_load(&search->attempt, search->store, &v))
		strings_add(&search->found, v.path);
	version_release(&known);
	version_release(&v);
}

/* The watcher does not record what lies there either. */
static void on_blocked(void *context, const char *route, enum obstacle why,
		       int error)
{
	(void)context;
	(void)route;
	(void)why;
	(void)error;
}

/* Most calls name no skill and no path in one, and are spared the walk. */
static bool may_load_skill(const struct attempt *a)
{
	bool may = a->names.n;

	for (size_t i = 0; i < a->paths.n && !may; i++) {
		char *dir = xstrdup(a->paths.v[i]);

		do {
			char *file = path_join(dir, SKILL_FILE);

			may = access(file, F_OK) == 0;
			free(file);
		} while (!may && path_up(dir));
		free(dir);
	}
	return may;
}

static void add_root(struct strings *roots, const char *root)
{
	if (!strings_has(roots, root))
		strings_add(roots, root);
}

/* Adds the roots that the writer may not have walked yet. */
static int add_new_roots(struct strings *roots, const struct settings *settings,
			 const char *cwd)
{
	struct profiles profiles;
	int rc = profiles_load(&profiles, settings->rules_dir);
	char *dir = xstrdup(cwd ? cwd : "/");

	EACH (root, settings->roots)
		add_root(roots, *root);
	EACH (profile, profiles)
		EACH (root, profile->roots)
			add_root(roots, *root);
	do {
		EACH (profile, profiles)
			EACH (pattern, profile->project_roots) {
				char *root = path_join(dir, *pattern);

				add_root(roots, root);
				free(root);
			}
	} while (path_up(dir));
	free(dir);
	profiles_release(&profiles);
	return rc;
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(strlen(*(char *const *)b), strlen(*(char *const *)a));
}

static void search_disk(struct disk_search *search,
			const struct settings *settings)
{
	struct strings roots = { 0 };
	struct mirror mirror;

	search->verdict.unknown |=
		ignore_load(&search->ignore, settings->rules_dir) < 0;
	/* Closing a copy of the database's descriptor would drop its locks. */
	search->ignore.own = path_real(settings->state_dir);
	roots_get(search->store, &roots);
	search->verdict.unknown |=
		add_new_roots(&roots, settings, search->attempt.cwd) < 0;
	add_aliases(&search->attempt, &roots);
	search_record(search);
	mirror_init(&mirror, &search->ignore, NULL);
	if (!search->verdict.refused_by)
		walk_roots(&(struct walk){ &mirror, (int)settings->depth,
					   on_found, on_blocked, search },
			   &roots);
	/* A skill comes before the pack around it, which takes far longer. */
	SORT(search->found, longest_first);
	EACH (path, search->found)
		judge(search, *path);
	mirror_release(&mirror);
	strings_release(&roots);
	ignore_release(&search->ignore);
}

json_object *gate_by_disk(const struct settings *settings, struct store *s,
			  struct span request)
{
	struct disk_search search = { .store = s };
	json_object *o;
	bool revoking = false;

	attempt_parse(&search.attempt, request);
	revocations_get(s, &search.list);
	EACH (r, search.list)
		revoking |= revocation_in_force(r);
	if (revoking)
		add_names_and_paths(&search.attempt);
	if (revoking && may_load_skill(&search.attempt))
		search_disk(&search, settings);
	o = gate_verdict_answer(&search.verdict, &search.attempt, s);
	attempt_release(&search.attempt);
	revocations_release(&search.list);
	strings_release(&search.found);
	table_release(&search.judged, NULL);
	return o;
}
