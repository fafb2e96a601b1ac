#include "scanner/reach/place.h"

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

/* A value with a wildcard, or that starts with one of "!-+", is a filter. */
static void add_value(const struct place_rule *rule, const char *dir,
		      json_object *value, const char *below,
		      struct strings *out)
{
	struct span text = span_trim(json_text(value, ""));
	char *pattern, *start;

	if (!text.n || is_one_of(*text.p, "!-+") || span_has(text, "*") ||
	    (*text.p == '~' && !rule->tilde))
		return;
	pattern = with_braces(text);
	/* Harnesses resolve ".." by the text, and not through links. */
	if ((start = path_expand(dir, pattern)))
		PUSH(*out, path_resolve(start, below));
	free(start);
	free(pattern);
}

static void add_setting(const struct harness_config *h,
			const struct project *project,
			const struct place_rule *rule, const char *below,
			struct strings *out)
{
	const char *cwd =
		project->scope == FOR_USER ? NULL : project->dirs.v[0];
	struct strings paths = { 0 };

	EACH (file, h->files) {
		json_object *value = json_get(file->root, rule->setting);
		char *beside;

		if (!value ||
		    (rule->group && !str_eq(rule->group, file->group)))
			continue;
		if (rule->replaces)
			strings_release(&paths);
		beside = xstrdup(file->path);
		path_up(beside);
		add_value(rule, rule->from_cwd ? cwd : beside, value, below,
			  &paths);
		JSON_EACH (item, value)
			add_value(rule, rule->from_cwd ? cwd : beside, item.v,
				  below, &paths);
		free(beside);
	}
	EACH (path, paths)
		PUSH(*out, *path);
	free(paths.v);
}

void place_paths(const struct harness_config *h, const struct project *project,
		 const struct place_rule *rule, enum search search,
		 struct strings *out)
{
	char *path = with_agent(h, rule->path);

	if (path && rule->setting)
		add_setting(h, project, rule, path, out);
	else if (path)
		project_paths(project, path, search, out);
	free(path);
}
