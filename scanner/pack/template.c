#include "scanner/pack/template.h"

#include "scanner/base/path.h"

#define WILDCARDS "*?["

/* A longer field is taken to be missing. */
#define VALUE_MAX 2048

static bool has_paired_braces(const char *text)
{
	bool open = false;

	for (; *text; text++)
		if (is_one_of(*text, "{}")) {
			if (open != (*text == '}'))
				return false;
			open = !open;
		}
	return !open;
}

static int parse_one(struct pack_templates *out, const struct yaml *node)
{
	struct pack_template *t;

	PUSH(*out, (struct pack_template){ 0 });
	t = &out->v[out->n - 1];
	if (node->type == YAML_TEXT) {
		t->text = xstrdup(node->text);
	} else if (node->type != YAML_MAP || !yaml_get(node, "use") ||
		   !yaml_get(node, "when") || !yaml_get(node, "is")) {
		return yaml_fault(node, "expected a template, in quotes if it "
					"starts with '{', or a map with "
					"'when', 'is' and 'use'");
	} else if (yaml_check_keys(node, "when is use") < 0 ||
		   yaml_copy(node, "when", &t->when) < 0 ||
		   yaml_copy(node, "use", &t->text) < 0 ||
		   yaml_strings(yaml_get(node, "is"), &t->is) < 0) {
		return -1;
	}
	return t->text && has_paired_braces(t->text)
		       ? 0
		       : yaml_fault(node, "the template's braces do not pair");
}

int pack_templates_parse(struct pack_templates *out, const struct yaml *node)
{
	if (!node)
		return 0;
	if (node->type != YAML_LIST)
		return parse_one(out, node);
	EACH (item, node->items)
		if (parse_one(out, item) < 0)
			return -1;
	return 0;
}

void pack_templates_release(struct pack_templates *list)
{
	EACH (t, *list) {
		free(t->text);
		free(t->when);
		strings_release(&t->is);
	}
	free(list->v);
	*list = (struct pack_templates){ 0 };
}

/* Takes "N" or "N-M" of the parts between slashes. Empty if one is missing. */
static struct span parts_of(struct span value, struct span range)
{
	struct span from = { 0 }, part = { 0 };
	const char *start = value.p;
	int64_t first, last;

	span_cut(&range, '-', &from);
	if (!span_number(from, &first) || first < 1 ||
	    !span_number(range.n ? range : from, &last) || last < first)
		return span_of("");
	for (int64_t i = 1; i <= last; i++) {
		if (!span_cut(&value, '/', &part))
			return span_of("");
		if (i == first)
			start = part.p;
	}
	return (struct span){ start, (size_t)(part.p + part.n - start) };
}

/* Borrowed from the record. Empty if there is no such text or number. */
json_object *template_field(const struct template_scope *scope,
			    const char *name)
{
	json_object *field = json_get(scope->names, name);

	return field ? field : json_get(scope->entry, name);
}

static struct span value_of(const struct template_scope *scope,
			    struct span name)
{
	size_t colon = span_find(name, ":");
	char *path = span_dup(span_take(name, colon));
	json_object *field = template_field(scope, path);
	struct span value;

	free(path);
	value = json_object_is_type(field, json_type_int) ||
				json_object_is_type(field, json_type_double)
			? json_dump(field)
			: span_trim(json_text(field, ""));
	if (!value.p || value.n > VALUE_MAX || memchr(value.p, 0, value.n))
		return span_of("");
	return colon < name.n ? parts_of(value, span_skip(name, colon + 1))
			      : value;
}

static bool condition_holds(const struct pack_template *t,
			    const struct template_scope *scope)
{
	EACH (wanted, t->is)
		if (span_is(value_of(scope, span_of(t->when)), *wanted))
			return true;
	return !t->when;
}

static void add_value(struct buf *out, struct span value, bool glob)
{
	for (size_t i = 0; i < value.n; i++) {
		if (glob && is_one_of(value.p[i], WILDCARDS "\\"))
			buf_addc(out, '\\');
		buf_addc(out, value.p[i]);
	}
}

/* Expands a leading ~ or ${NAME}. Returns the rest, or NULL if it is unset. */
static const char *add_start(struct buf *out, const char *text)
{
	size_t n = *text == '~'			      ? 1
		   : span_starts(span_of(text), "${") ? strcspn(text, "}") + 1
						      : 0;
	char *start, *path;

	if (!n)
		return text;
	start = span_dup((struct span){ text, n });
	path = path_expand(NULL, start);
	free(start);
	if (!path)
		return NULL;
	add_value(out, span_of(path), true);
	free(path);
	return text + n;
}

static char *expand(const struct pack_template *t,
		    const struct template_scope *scope, bool glob)
{
	const char *rest = condition_holds(t, scope) ? t->text : NULL;
	struct buf out = { 0 };

	if (rest && glob)
		rest = add_start(&out, rest);
	while (rest && *rest) {
		struct span name = { rest + 1, strcspn(rest + 1, "}") }, value;

		if (*rest != '{') {
			buf_addc(&out, *rest++);
			continue;
		}
		value = value_of(scope, name);
		add_value(&out, value, glob);
		rest = value.n ? name.p + name.n + 1 : NULL;
	}
	if (rest && out.n)
		return buf_detach(&out);
	buf_release(&out);
	return NULL;
}

char *template_text(const struct pack_template *t,
		    const struct template_scope *scope)
{
	return expand(t, scope, false);
}

char *template_glob(const struct pack_template *t,
		    const struct template_scope *scope)
{
	return expand(t, scope, true);
}

char *templates_first(const struct pack_templates *list,
		      const struct template_scope *scope)
{
	char *text = NULL;

	for (size_t i = 0; i < list->n && !text; i++)
		text = template_text(&list->v[i], scope);
	return text;
}

char *glob_literal(const char *glob)
{
	struct buf out = { 0 };

	for (; *glob; glob++) {
		if (is_one_of(*glob, WILDCARDS)) {
			buf_release(&out);
			return NULL;
		}
		glob += *glob == '\\' && glob[1];
		buf_addc(&out, *glob);
	}
	return buf_detach(&out);
}
