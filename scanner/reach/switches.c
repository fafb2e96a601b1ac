#include "scanner/reach/switches.h"

#include <fnmatch.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"

static void fill(struct buf *out, struct span pattern, const struct switched *s)
{
	while (span_has(pattern, "{")) {
		struct span part = span_between(pattern, "{", "}");

		buf_add(out, span_take(pattern, span_find(pattern, "{")));
		buf_adds(out, span_is(part, "name")	? s->name
			      : span_is(part, "plugin") ? s->root->plugin
			      : span_is(part, "market") ? s->root->market
							: NULL);
		pattern = span_skip(pattern,
				    span_find(pattern, "{") + part.n + 2);
	}
	buf_add(out, pattern);
}

/* Where a name is looked up, keys are patterns; the last match counts. */
static json_object *look_up(json_object *o, const char *key,
			    const struct switched *s)
{
	struct span rest = span_of(key), part;
	struct buf name = { 0 };

	while (span_cut(&rest, '.', &part)) {
		json_object *next = NULL;

		buf_resize(&name, 0);
		fill(&name, part, s);
		if (!span_has(part, "{")) {
			json_object_object_get_ex(o, buf_str(&name), &next);
		} else if (json_object_is_type(o, json_type_object)) {
			json_object_object_foreach (o, pattern, value)
				if (fnmatch(pattern, buf_str(&name), 0) == 0)
					next = value;
		}
		o = next;
	}
	buf_release(&name);
	return o;
}

static bool is_file(const char *text, const struct switched *s)
{
	char *path = path_absolute(NULL, text),
	     *real = path ? path_real(path) : NULL;
	bool same = real && str_eq(real, s->real);

	free(path);
	free(real);
	return same;
}

static bool equals(json_object *value, const char *pattern,
		   const struct switched *s)
{
	const char *text = value ? json_object_get_string(value) : "";
	struct buf wanted = { 0 };
	bool same;

	if (str_eq(pattern, "{file}"))
		return is_file(text, s);
	fill(&wanted, span_of(pattern), s);
	same = str_eq(text, buf_str(&wanted)) ||
	       (strchr(pattern, '{') &&
		fnmatch(text, buf_str(&wanted), 0) == 0);
	buf_release(&wanted);
	return same;
}

static bool fits(json_object *value, const struct off_rule *rule,
		 const struct switched *s)
{
	bool any = false, all = true;

	for (size_t i = 0; rule->test == TEST_ITEM && i + 1 < rule->values.n;
	     i += 2)
		all = all && equals(json_get(value, rule->values.v[i]),
				    rule->values.v[i + 1], s);
	for (size_t i = 0; rule->test != TEST_ITEM && i < rule->values.n; i++)
		any = any || equals(value, rule->values.v[i], s);
	return rule->test == TEST_ITEM ? all : any;
}

static bool holds(json_object *value, const struct off_rule *rule,
		  const struct switched *s)
{
	bool found = fits(value, rule, s);
	bool set = json_count(value) ||
		   (value && !json_object_is_type(value, json_type_array));

	JSON_EACH (item, value)
		found = found || fits(item.v, rule, s);
	if (rule->test == TEST_SET)
		return set;
	if (rule->test == TEST_LACKS)
		return set && !found;
	return rule->test == TEST_IS_NOT ? !found : found;
}

/* Lists add up over the files. For a single value, the last file counts. */
static bool in_settings(const struct harness_config *h,
			const struct off_rule *rule, const struct switched *s,
			struct buf *why)
{
	bool single = rule->test == TEST_IS || rule->test == TEST_IS_NOT;

	for (size_t i = h->files.n; i > 0; i--) {
		json_object *value =
			look_up(h->files.v[i - 1].root, rule->key, s);

		if (value && holds(value, rule, s)) {
			path_abbreviate(why, h->files.v[i - 1].path);
			return true;
		}
		if (value && single)
			return false;
	}
	buf_adds(why, "the settings");
	return holds(NULL, rule, s);
}

static bool in_side_file(const struct off_rule *rule, const struct switched *s,
			 struct buf *why)
{
	char *dir = xstrdup(s->route), *path;
	struct document d;
	bool found;

	path_up(dir);
	path = path_join(dir, rule->in);
	d = document_read(path);
	found = holds(look_up(d.root, rule->key, s), rule, s);
	buf_addf(why, "its %s", rule->in);
	json_object_put(d.root);
	free(path);
	free(dir);
	return found;
}

const struct off_rule *switches_find(const struct harness_config *h,
				     const struct switched *skill,
				     struct buf *why)
{
	size_t start = why->n;

	EACH (rule, h->profile->loading.off) {
		bool found;

		if (strstr(rule->key, "{plugin}") && !skill->root->plugin)
			continue;
		fill(why, span_of(rule->key), skill);
		buf_adds(why, " in ");
		if (str_eq(rule->in, "settings")) {
			found = in_settings(h, rule, skill, why);
		} else if (str_eq(rule->in, "front-matter")) {
			found = holds(look_up(skill->front, rule->key, skill),
				      rule, skill);
			buf_adds(why, "its front matter");
		} else {
			found = in_side_file(rule, skill, why);
		}
		if (found)
			return rule;
		buf_resize(why, start);
	}
	return NULL;
}
