#include "scanner/reach/disable.h"

#include <fnmatch.h>

#include "scanner/base/path.h"

static void fill_placeholders(struct buf *out, struct span pattern,
			      const struct disable_subject *s)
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

/*
 * Follows a dotted key. For a part with a placeholder, the document's keys are
 * fnmatch(3) patterns, and the last that matches counts.
 */
static json_object *look_up(json_object *o, const char *key,
			    const struct disable_subject *s)
{
	struct span rest = span_of(key), part;
	struct buf name = { 0 };

	while (span_cut(&rest, '.', &part)) {
		json_object *next = NULL;

		buf_resize(&name, 0);
		fill_placeholders(&name, part, s);
		if (!span_has(part, "{")) {
			json_object_object_get_ex(o, buf_str(&name), &next);
		} else {
			JSON_FIELDS (it, o)
				if (fnmatch(it.key, buf_str(&name), 0) == 0)
					next = it.val;
		}
		o = next;
	}
	buf_release(&name);
	return o;
}

static bool value_equals(json_object *value, const char *pattern,
			 const struct disable_subject *s)
{
	const char *text = value ? json_object_get_string(value) : "";
	struct buf wanted = { 0 };
	bool same;

	if (str_eq(pattern, "{file}")) {
		char *path = path_absolute(NULL, text);
		char *real = path ? path_real(path) : NULL;

		same = real && str_eq(real, s->real);
		free(path);
		free(real);
		return same;
	}
	fill_placeholders(&wanted, span_of(pattern), s);
	same = str_eq(text, buf_str(&wanted)) ||
	       (strchr(pattern, '{') &&
		fnmatch(text, buf_str(&wanted), 0) == 0);
	buf_release(&wanted);
	return same;
}

static bool value_fits(json_object *value, const struct disable_rule *rule,
		       const struct disable_subject *s)
{
	bool any = false, all = true;

	for (size_t i = 0; rule->test == TEST_ITEM && i + 1 < rule->values.n;
	     i += 2)
		all = all && value_equals(json_get(value, rule->values.v[i]),
					  rule->values.v[i + 1], s);
	for (size_t i = 0; rule->test != TEST_ITEM && i < rule->values.n; i++)
		any = any || value_equals(value, rule->values.v[i], s);
	return rule->test == TEST_ITEM ? all : any;
}

static bool rule_holds(json_object *value, const struct disable_rule *rule,
		       const struct disable_subject *s)
{
	bool matches = value_fits(value, rule, s);
	bool set = json_count(value) ||
		   (value && !json_object_is_type(value, json_type_array));

	JSON_EACH (item, value)
		matches = matches || value_fits(item.v, rule, s);
	if (rule->test == TEST_SET)
		return set;
	if (rule->test == TEST_LACKS)
		return set && !matches;
	return rule->test == TEST_IS_NOT ? !matches : matches;
}

/* Lists add up over the files. For a single value, the last file counts. */
static bool in_settings(const struct harness_config *h,
			const struct disable_rule *rule,
			const struct disable_subject *s, struct buf *place)
{
	bool single = rule->test == TEST_IS || rule->test == TEST_IS_NOT;

	for (size_t i = h->files.n; i > 0; i--) {
		json_object *value =
			look_up(h->files.v[i - 1].root, rule->key, s);

		if (value && rule_holds(value, rule, s)) {
			path_abbreviate(place, h->files.v[i - 1].path);
			return true;
		}
		if (value && single)
			return false;
	}
	buf_adds(place, "the settings");
	return rule_holds(NULL, rule, s);
}

static bool in_side_file(const struct disable_rule *rule,
			 const struct disable_subject *s, struct buf *place)
{
	char *dir = xstrdup(s->path), *path;
	struct document d;
	bool holds;

	path_up(dir);
	path = path_join(dir, rule->in);
	d = document_read(path);
	holds = rule_holds(look_up(d.root, rule->key, s), rule, s);
	buf_addf(place, "its %s", rule->in);
	json_object_put(d.root);
	free(path);
	free(dir);
	return holds;
}

const struct disable_rule *disable_find(const struct harness_config *h,
					const struct disable_subject *skill,
					struct buf *place)
{
	size_t start = place->n;

	EACH (rule, h->profile->loading.off) {
		bool holds;

		if (strstr(rule->key, "{plugin}") && !skill->root->plugin)
			continue;
		fill_placeholders(place, span_of(rule->key), skill);
		buf_adds(place, " in ");
		if (str_eq(rule->in, "settings")) {
			holds = in_settings(h, rule, skill, place);
		} else if (str_eq(rule->in, "front-matter")) {
			holds = rule_holds(
				look_up(skill->front, rule->key, skill), rule,
				skill);
			buf_adds(place, "its front matter");
		} else {
			holds = in_side_file(rule, skill, place);
		}
		if (holds)
			return rule;
		buf_resize(place, start);
	}
	return NULL;
}
