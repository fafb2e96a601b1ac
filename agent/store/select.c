#include "agent/store/select.h"

#include "agent/store/copy.h"
#include "agent/store/link.h"
#include "agent/store/nearest_copy.h"
#include "agent/store/pack.h"
#include "scanner/base/dirs.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/suggest.h"
#include "scanner/base/utf8.h"
#include "scanner/load/plugins.h"

bool select_enclosing(struct store *s, const char *path, struct version *v)
{
	char *dir = xstrdup(path);
	bool found;

	while (!(found = version_at_path(s, dir, v)) && path_up(dir))
		continue;
	free(dir);
	return found;
}

static void move_to(struct versions *out, struct version *v)
{
	PUSH(*out, *v);
	*v = (struct version){ 0 };
}

static void by_path(struct store *s, const char *cwd, const char *text,
		    struct versions *out)
{
	char *absolute = path_absolute(cwd, text);
	char *real = absolute ? path_real_dir(absolute) : NULL;
	char *resolved = absolute ? path_real(absolute) : NULL;
	struct version at = { 0 }, latest;
	struct versions all = { 0 };

	if (real && (version_at_path(s, resolved, &at) ||
		     select_enclosing(s, real, &at) ||
		     select_enclosing(s, resolved, &at))) {
		if (version_latest(s, at.skill, &latest))
			PUSH(*out, latest);
	} else if (real) {
		/* The link that led to the skill may be gone. */
		versions_latest(s, &all);
		EACH (v, all)
			if (path_below(absolute, v->logical_path) ||
			    (v->kind != KIND_SKILL &&
			     link_had(s, v->skill, real)))
				move_to(out, v);
	}
	versions_release(&all);
	version_release(&at);
	free(absolute);
	free(real);
	free(resolved);
}

static void by_other_name(struct store *s, const char *name,
			  struct versions *out)
{
	struct versions all = { 0 };

	versions_latest(s, &all);
	EACH (v, all)
		if ((v->kind == KIND_SKILL && str_eq(v->declared, name)) ||
		    str_eq(path_base(v->path), name))
			move_to(out, v);
	versions_release(&all);
}

/* A skill that has the name now ranks above a renamed or removed skill. */
static int rank(const struct version *v, const char *name)
{
	return 2 * str_eq(v->name, name) + (v->change != CHANGE_REMOVED);
}

static void keep_best(struct versions *list, const char *name)
{
	size_t n = 0;
	int best = 0;

	EACH (v, *list)
		best = MAX(best, rank(v, name));
	EACH (v, *list)
		if (rank(v, name) == best)
			list->v[n++] = *v;
		else
			version_release(v);
	list->n = n;
}

static bool is_in_pack(const struct packs *packs, struct span name,
		       const struct version *v)
{
	EACH (p, *packs)
		if (span_is(name, p->name) && pack_member_of(p, v->skill))
			return true;
	return false;
}

/* A profile that cannot be read is for other commands to report. */
static void find_plugins(const char *cwd, struct span name,
			 struct strings *folders)
{
	char *rules_dir = dirs_rules();
	struct profiles profiles;

	if (profiles_load(&profiles, rules_dir) == 0)
		plugins_named(&profiles, cwd, name, folders);
	else
		error_clear();
	profiles_release(&profiles);
	free(rules_dir);
}

static bool is_in_any(const struct strings *folders, const struct version *v)
{
	EACH (folder, *folders)
		if (path_below(v->path, *folder))
			return true;
	return false;
}

/* A harness calls a command or a subagent by its file's name, without ".md". */
static void by_any_name(struct store *s, const char *name, struct versions *out)
{
	char *file = xformat("%s.md", name);

	versions_named(s, name, out);
	by_other_name(s, name, out);
	by_other_name(s, file, out);
	free(file);
}

/*
 * PLUGIN:NAME, where the item's pack or a folder above it has that name, or a
 * harness gives it to the plugin that holds the item.
 */
static void by_plugin(struct store *s, const char *cwd, const char *text,
		      struct versions *out)
{
	const char *name = strchr(text, ':') + 1;
	struct span plugin = { text, (size_t)(name - 1 - text) };
	char *folder = xformat("/%.*s/", (int)plugin.n, plugin.p);
	struct versions named = { 0 };
	struct strings plugins = { 0 };
	struct packs packs = { 0 };

	by_any_name(s, name, &named);
	if (named.n) {
		packs_latest(s, &packs);
		find_plugins(cwd, plugin, &plugins);
	}
	EACH (v, named)
		if (strstr(v->logical_path, folder) ||
		    is_in_pack(&packs, plugin, v) || is_in_any(&plugins, v))
			move_to(out, v);
	strings_release(&plugins);
	packs_release(&packs);
	versions_release(&named);
	free(folder);
}

bool select_is_path(const char *text)
{
	return strchr(text, '/') || str_in(text, ". ..");
}

/* A name that a skill has means no single file. False if none has it. */
static bool keep_skills(struct versions *list)
{
	bool any = false;
	size_t n = 0;

	EACH (v, *list)
		any |= v->kind == KIND_SKILL;
	EACH (v, *list)
		if (!any || v->kind == KIND_SKILL)
			list->v[n++] = *v;
		else
			version_release(v);
	list->n = n;
	return any;
}

static void find(struct store *s, const char *cwd, const char *text,
		 struct versions *out)
{
	if (!select_is_path(text))
		versions_named(s, text, out);
	if (!select_is_path(text) && !out->n)
		by_other_name(s, text, out);
	if (!select_is_path(text) && !keep_skills(out))
		nearest_files(s, cwd, text, out);
	if (!select_is_path(text) && !out->n && strchr(text, ':')) {
		by_plugin(s, cwd, text, out);
		keep_skills(out);
	}
	if (select_is_path(text) || (!out->n && str_eq(text, SKILL_FILE)))
		by_path(s, cwd, text, out);
	if (out->n > 1)
		nearest_copies(s, cwd, out);
	keep_best(out, text);
	if (out->n > 1)
		nearest_loadable(s, cwd, out);
}

/* Returns the text without its @N, and sets `number` to N or else to -1. */
static char *split_number(const char *text, int64_t *number)
{
	char *name = xstrdup(text), *at = strrchr(name, '@');

	if (at && span_number(span_of(at + 1), number))
		*at = '\0';
	else
		*number = -1;
	return name;
}

/* Adds the latest version of each skill that fits. Returns N, or -1. */
static int64_t find_numbered(struct store *s, const char *cwd, const char *text,
			     struct versions *out)
{
	int64_t number;
	char *name = split_number(text, &number);

	find(s, cwd, name, out);
	free(name);
	if (out->n || number < 0)
		return number;
	/* A folder may be called tool@2. */
	find(s, cwd, text, out);
	return -1;
}

/* A number that this copy has skipped, or not yet reached, is another's. */
static bool get_numbered(struct store *s, int64_t skill, int64_t number,
			 struct version *v)
{
	return version_get(s, skill, number, v) ||
	       item_version_numbered(s, copy_item(s, skill), number, v);
}

int select_skill(struct store *s, const char *cwd, const char *text,
		 struct version *v)
{
	struct versions skills = { 0 };

	find_numbered(s, cwd, text, &skills);
	*v = skills.n == 1 ? skills.v[--skills.n] : (struct version){ 0 };
	versions_release(&skills);
	return v->skill ? 0 : -1;
}

int select_version(struct store *s, const char *cwd, const char *text,
		   struct version *v, bool *numbered)
{
	struct versions skills = { 0 };
	int64_t number = find_numbered(s, cwd, text, &skills);
	int rc = skills.n ? -1 : SELECT_UNKNOWN;

	*v = (struct version){ 0 };
	*numbered = number >= 0;
	if (skills.n == 1 && !*numbered) {
		*v = skills.v[--skills.n];
		rc = 0;
	} else if (skills.n == 1 &&
		   get_numbered(s, skills.v->skill, number, v)) {
		rc = 0;
	}
	versions_release(&skills);
	return rc;
}

static bool is_markdown(const char *text)
{
	return span_ends(span_of(text), ".md") &&
	       !str_eq(path_base(text), SKILL_FILE);
}

char *select_unknown_message(struct store *s, const char *text)
{
	struct versions all = { 0 };
	struct suggestion closest;
	struct buf message = { 0 };
	bool namesake = false, has_file = false;
	int64_t number;
	char *name = split_number(text, &number);
	char *file = xformat("%s.md", name);

	suggestion_init(&closest, name);
	if (!select_is_path(name))
		versions_latest(s, &all);
	EACH (v, all) {
		suggest(&closest, span_of(v->name));
		namesake |= str_eq(v->name, name);
		has_file |= str_eq(v->name, file);
	}
	buf_addf(&message, "no %s '%s' is on record",
		 is_markdown(name) ? "file" : "skill", name);
	if (namesake)
		buf_adds(&message, " here; name another by its path");
	else if (has_file || *closest.best)
		buf_addf(&message, "; did you mean '%s'?",
			 has_file ? file : closest.best);
	versions_release(&all);
	free(file);
	free(name);
	return buf_detach(&message);
}

int select_raise(struct store *s, const char *cwd, const char *text)
{
	struct versions skills = { 0 };
	int64_t number = find_numbered(s, cwd, text, &skills);
	char *words = NULL;

	if (!skills.n) {
		words = select_unknown_message(s, text);
		error_missing("%s", words);
	} else if (skills.n == 1) {
		error_missing("'%s' has no version %lld; the latest is %lld",
			      skills.v->name, (long long)number,
			      (long long)skills.v->number);
	} else {
		words = split_number(text, &number);
		error_invalid("'%s' fits %zu %s; name one by its path:", words,
			      skills.n,
			      skills.v->kind == KIND_SKILL ? "skills"
							   : "files");
		EACH (v, skills) {
			struct buf path = { 0 };

			utf8_escape(&path, span_of(v->path));
			error_invalid("  %s", buf_str(&path));
			buf_release(&path);
		}
	}
	free(words);
	versions_release(&skills);
	return -1;
}
