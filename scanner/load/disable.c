#include "scanner/load/disable.h"

#include <fnmatch.h>

#include "scanner/base/path.h"
#include "scanner/load/needs.h"
#include "scanner/load/path_filter.h"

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

static void put_parsed(json_object *text, void *parsed)
{
	(void)text;
	json_object_put(parsed);
}

/*
 * People and tools write a list or a map as one string. If the value is such a
 * string and starts with `open`, returns what it holds, which lives as long.
 */
static json_object *unquoted(json_object *value, const char *open)
{
	json_object *parsed;

	if (!span_starts(json_text(value, ""), open))
		return value;
	if (!(parsed = json_object_get_userdata(value))) {
		char *text = xformat("{v: %s}", json_str(value, ""));

		parsed = document_json5(span_of(text)).root;
		json_object_set_userdata(value, parsed, put_parsed);
		free(text);
	}
	return parsed ? json_get(parsed, "v") : value;
}

/* The member with the first of the names, which have '|' between them. */
static json_object *first_member(json_object *o, struct span names)
{
	json_object *member = NULL;
	struct span name;

	while (!member && span_cut(&names, '|', &name)) {
		char *key = span_dup(name);

		json_object_object_get_ex(o, key, &member);
		free(key);
	}
	return member;
}

/*
 * Follows a dotted key. For a part with a placeholder, the document's keys are
 * fnmatch(3) patterns unless `exact`, and the last that matches counts.
 */
static json_object *follow(json_object *o, const char *pattern, bool exact,
			   const struct disable_subject *s)
{
	char *key = o ? variables_expand(pattern) : NULL;
	struct span rest = span_of(key), part;
	struct buf name = { 0 };

	while (o && span_cut(&rest, '.', &part)) {
		json_object *next = NULL;

		o = unquoted(o, "{");
		buf_resize(&name, 0);
		if (!span_has(part, "{")) {
			o = first_member(o, part);
			continue;
		}
		fill_placeholders(&name, part, s);
		if (exact) {
			json_object_object_get_ex(o, buf_str(&name), &next);
		} else {
			JSON_FIELDS (it, o)
				if (fnmatch(it.key, buf_str(&name), 0) == 0)
					next = it.val;
		}
		o = next;
	}
	o = key ? o : NULL;
	buf_release(&name);
	free(key);
	return o;
}

static json_object *look_up(json_object *o, const struct disable_rule *rule,
			    const struct disable_subject *s)
{
	o = follow(o, rule->key, rule->exact, s);
	return rule->test == TEST_HAS ? unquoted(o, "[") : o;
}

/* A relative path starts beside `file`, the settings file that holds it. */
static bool names_file(const char *text, const char *file,
		       const struct disable_subject *s)
{
	char *dir = xstrdup(file ? file : s->path), *path, *real;
	bool same;

	path_up(dir);
	path = path_absolute(dir, text);
	real = path ? path_real(path) : NULL;
	same = real && str_eq(real, s->real);
	free(dir);
	free(path);
	free(real);
	return same;
}

static bool value_equals(json_object *value, const char *pattern,
			 const struct disable_rule *rule, const char *file,
			 const struct disable_subject *s)
{
	const char *given = value ? json_object_get_string(value) : "";
	struct buf wanted = { 0 };
	char *text;
	bool same;

	if (str_eq(pattern, "{file}"))
		return names_file(given, file, s);
	text = span_dup(span_trim(span_of(given)));
	fill_placeholders(&wanted, span_of(pattern), s);
	same = (rule->any_case ? strcasecmp : strcmp)(text, buf_str(&wanted)) ==
		       0 ||
	       (!rule->exact && strchr(pattern, '{') &&
		fnmatch(text, buf_str(&wanted), 0) == 0);
	buf_release(&wanted);
	free(text);
	return same;
}

/* Is it text in which some part between commas is none of the values? */
static bool goes_beyond(json_object *value, const struct strings *values)
{
	struct span rest = span_of(json_str(value, "")), part;
	bool beyond = false;

	while (!beyond && span_cut(&rest, ',', &part)) {
		char *text = span_dup(span_trim(part));

		beyond = *text && !strings_has(values, text);
		free(text);
	}
	return beyond;
}

static bool value_fits(json_object *value, const struct disable_rule *rule,
		       const char *file, const struct disable_subject *s)
{
	bool any = false, all = true;

	if (rule->test == TEST_BEYOND)
		return goes_beyond(value, &rule->values);
	for (size_t i = 0; rule->test == TEST_ITEM && i + 1 < rule->values.n;
	     i += 2)
		all = all && value_equals(json_get(value, rule->values.v[i]),
					  rule->values.v[i + 1], rule, file, s);
	for (size_t i = 0; rule->test != TEST_ITEM && i < rule->values.n; i++)
		any = any ||
		      value_equals(value, rule->values.v[i], rule, file, s);
	return rule->test == TEST_ITEM ? all : any;
}

/* The last element that has just one of the keys in `select`, and fits it. */
static json_object *selected(json_object *list, const struct disable_rule *rule,
			     const char *file, const struct disable_subject *s)
{
	for (size_t at = json_count(list); at > 0; at--) {
		json_object *element = json_at(list, at - 1), *value;
		size_t keys = 0;
		bool fits = false;

		for (size_t i = 0; i + 1 < rule->select.n; i += 2)
			if ((value = json_get(element, rule->select.v[i]))) {
				keys++;
				fits = value_equals(value,
						    rule->select.v[i + 1], rule,
						    file, s);
			}
		if (keys == 1 && fits)
			return element;
	}
	return NULL;
}

static bool filters_out(json_object *list, enum selects selects,
			const char *file, const struct disable_subject *s)
{
	char *dir = xstrdup(file ? file : s->path);
	bool kept;

	path_up(dir);
	kept = path_filter_keeps(list, selects, dir, s->path);
	free(dir);
	return !kept;
}

/* `file` is the settings file that the value is from, or NULL. */
static bool rule_holds(json_object *value, const struct disable_rule *rule,
		       const char *file, const struct disable_subject *s)
{
	bool matches, set;

	if (rule->test == TEST_FILTERS)
		return filters_out(value, rule->selects, file, s);
	if (rule->select.n)
		value = selected(value, rule, file, s);
	matches = value_fits(value, rule, file, s);
	set = json_count(value) ||
	      (value && !json_object_is_type(value, json_type_array));
	if (!rule->exact || rule->test != TEST_IS)
		JSON_EACH (item, value)
			matches = matches || value_fits(item.v, rule, file, s);
	if (rule->test == TEST_SET)
		return set;
	if (rule->test == TEST_LACKS)
		return set && !matches;
	if (rule->test == TEST_OMITS)
		return value && !matches;
	return rule->test == TEST_IS_NOT ? !matches : matches;
}

static bool in_groups(const struct strings *groups, const char *group)
{
	return !groups->n || (group && strings_has(groups, group));
}

/* Lists add up over the files. For a single value, the last file counts. */
static bool in_settings(const struct harness_config *h,
			const struct disable_rule *rule,
			const struct disable_subject *s, struct buf *place)
{
	bool single = rule->test == TEST_IS || rule->test == TEST_IS_NOT;

	for (size_t i = h->files.n; i > 0; i--) {
		const struct settings_file *file = &h->files.v[i - 1];
		json_object *value = in_groups(&rule->files, file->group)
					     ? look_up(file->root, rule, s)
					     : NULL;

		if (value && rule_holds(value, rule, file->path, s)) {
			path_abbreviate(place, file->path);
			return true;
		}
		if (value && single)
			return false;
	}
	buf_adds(place, "the settings");
	return rule_holds(NULL, rule, NULL, s);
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
	holds = rule_holds(look_up(d.root, rule, s), rule, NULL, s);
	buf_addf(place, "its %s", rule->in);
	json_object_put(d.root);
	free(path);
	free(dir);
	return holds;
}

static bool in_front_matter(const struct harness_config *h,
			    const struct disable_rule *rule,
			    const struct disable_subject *s, struct buf *place)
{
	json_object *value = look_up(s->front, rule, s);
	char *missing;
	bool holds;

	buf_adds(place, "its front matter");
	if (rule->test != TEST_NEEDS)
		return rule_holds(value, rule, NULL, s);
	missing = needs_unmet(h, rule, value, s->name);
	holds = missing;
	if (holds)
		buf_addf(place, ", which asks for '%s'", missing);
	free(missing);
	return holds;
}

/* Adds the key as a person would look for it, by its first spelling. */
static void add_key(struct buf *out, const char *pattern,
		    const struct disable_subject *s)
{
	char *key = variables_expand(pattern);
	struct span rest = span_of(key), part;

	while (span_cut(&rest, '.', &part)) {
		fill_placeholders(out, span_take(part, span_find(part, "|")),
				  s);
		buf_adds(out, rest.n ? "." : "");
	}
	free(key);
}

static bool applies(const struct harness_config *h,
		    const struct disable_rule *rule, struct disable_subject s,
		    struct buf *place)
{
	struct buf file = { 0 }, unused = { 0 };
	const char *name;
	bool holds;

	if ((strstr(rule->key, "{plugin}") && !s.root->plugin) ||
	    !in_groups(&rule->roots, s.root->layout.group))
		return false;
	if (rule->name_in &&
	    (name = json_str(follow(s.front, rule->name_in, true, &s), "")))
		s.name = name;
	if (str_eq(rule->in, "settings"))
		holds = in_settings(h, rule, &s, &file);
	else if (str_eq(rule->in, "front-matter"))
		holds = in_front_matter(h, rule, &s, &file);
	else
		holds = in_side_file(rule, &s, &file);
	EACH (exception, rule->unless)
		holds = holds && !applies(h, exception, s, &unused);
	if (holds) {
		add_key(place, rule->key, &s);
		buf_addf(place, " in %s", buf_str(&file));
	}
	buf_release(&file);
	buf_release(&unused);
	return holds;
}

const struct disable_rule *disable_find(const struct harness_config *h,
					const struct disable_rules *rules,
					const struct disable_subject *skill,
					struct buf *place)
{
	EACH (rule, *rules)
		if (applies(h, rule, *skill, place))
			return rule;
	return NULL;
}
