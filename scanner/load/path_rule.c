#include "scanner/load/path_rule.h"

#include "scanner/base/path.h"

#define AGENT "{agent}"

static char *with_agent(const struct harness_config *h, const char *pattern)
{
	struct span text = span_of(pattern);
	size_t at = span_find(text, AGENT);

	if (at == text.n)
		return span_dup(text);
	return h->agent ? xformat("%.*s%s%s", (int)at, pattern, h->agent,
				  pattern + at + strlen(AGENT))
			: NULL;
}

/* Rewrites a leading $NAME or {env:NAME} as ${NAME}. */
static char *with_braces(struct span text)
{
	bool bare = span_starts(text, "$");
	struct span name = span_word(span_skip(text, bare ? 1 : 5), "_");

	if (!name.n || !(bare || span_starts(text, "{env:")))
		return span_dup(text);
	text = span_skip(text, name.n + (bare ? 1 : 6));
	return xformat("${%.*s}%.*s", (int)name.n, name.p, (int)text.n, text.p);
}

/* The paths that one rule takes from the settings. */
struct listed_paths {
	struct harness_config *h;
	const struct path_rule *rule;
	const char *below;  /* the rule's path, for this agent */
	const char *dir;    /* where a relative value starts, or NULL */
	bool relative_only; /* since FOR_USER has the others */
	struct strings paths;
};

/*
 * A value with a wildcard, or that starts with one of "!-+", is a filter.
 * Returns false if there is no room for more.
 */
static bool add_value(struct listed_paths *l, json_object *value)
{
	struct span text = span_trim(json_text(value, ""));
	char *pattern, *start;

	if (!text.n || is_one_of(*text.p, "!-+") || span_has(text, "*") ||
	    (*text.p == '~' && !l->rule->tilde))
		return true;
	if (l->relative_only && (*text.p == '/' || span_starts(text, "~/")))
		return true;
	if (harness_config_lists_too_many(l->h, l->rule->setting, l->paths.n))
		return false;
	pattern = with_braces(text);
	/* Harnesses resolve ".." by the text, and not through links. */
	if ((start = path_expand(l->dir, pattern)))
		PUSH(l->paths, path_resolve(start, l->below));
	free(start);
	free(pattern);
	return true;
}

static void add_file(struct listed_paths *l, const struct project *project,
		     const struct settings_file *file)
{
	const struct path_rule *rule = l->rule;
	json_object *value = json_get(file->root, rule->setting);
	bool omits = !file->project && harness_config_omits_user(l->h, project);
	char *beside;

	if (!value || (rule->group && !str_eq(rule->group, file->group)))
		return;
	if (rule->replaces)
		strings_release(&l->paths);
	if (omits && !rule->from_cwd)
		return;
	beside = xstrdup(file->path);
	path_up(beside);
	l->relative_only = omits;
	if (!rule->from_cwd)
		l->dir = beside;
	else if (project->scope != FOR_USER)
		l->dir = project->dirs.v[0];
	add_value(l, value);
	JSON_EACH (item, value)
		if (!add_value(l, item.v))
			break;
	free(beside);
}

void path_rule_expand(struct harness_config *h, const struct project *project,
		      const struct path_rule *rule, enum search search,
		      struct strings *out)
{
	struct listed_paths l = { .h = h, .rule = rule };
	char *path;

	if (!rule->setting && !is_project_path(rule->path) &&
	    harness_config_omits_user(h, project))
		return;
	if (!(l.below = path = with_agent(h, rule->path)))
		return;
	if (rule->setting)
		EACH (file, h->files)
			add_file(&l, project, file);
	else
		project_paths(project, path, search, out);
	EACH (each, l.paths)
		PUSH(*out, *each);
	free(l.paths.v);
	free(path);
}
