#include "scanner/rule/forms.h"

#include "scanner/base/error.h"

#define WITHIN_MAX 200
/* Terms that name one another could otherwise double at each step. */
#define REGEX_MAX 65536

/* The rule's own term of that name, or else the first of another rule. */
static struct term *term_named(const struct terms *terms, const char *rule,
			       struct span name)
{
	struct term *other = NULL;

	EACH (t, *terms) {
		if (!span_is(name, t->name))
			continue;
		if (str_eq(t->rule, rule))
			return t;
		if (!other)
			other = t;
	}
	return other;
}

static void add_group(struct buf *out, struct span regex, const char *end)
{
	buf_adds(out, "(?:");
	buf_add(out, regex);
	buf_adds(out, end);
}

/* Appends the regex, with each (?&NAME) that names a term written out. */
static void expand(struct buf *out, const struct terms *terms, const char *rule,
		   struct span regex)
{
	while (regex.n && out->n <= REGEX_MAX) {
		size_t at = span_find(regex, "(?&");
		struct span name = span_between(regex, "(?&", ")");
		const struct term *t = term_named(terms, rule, name);

		buf_add(out, span_take(regex, at));
		regex = span_skip(regex, at);
		at = strlen("(?&)") + name.n;
		if (t)
			add_group(out, buf_span(&t->regex), ")");
		else
			buf_add(out, span_take(regex, at));
		regex = span_skip(regex, at);
	}
}

/* A fault is reported against `node`, and at an offset in the whole term. */
static int compile(struct term *t, const struct yaml *node)
{
	struct yaml written_out = *node;

	pattern_release(&t->pattern);
	t->pattern = (struct pattern){ 0 };
	written_out.text = t->regex.p;
	return pattern_add(&t->pattern, &written_out);
}

const struct pattern *term_pattern(struct term *t)
{
	if (!t->pattern.codes.n &&
	    compile(t, &(struct yaml){ .file = t->rule, .key = t->name }) < 0)
		die("%s", error_take_message());
	return &t->pattern;
}

static int read_term(struct terms *terms, const char *rule,
		     const struct yaml *node)
{
	struct term *t = term_named(terms, rule, span_of(node->key));
	struct buf regex = { 0 };
	int rc = 0;

	if (!span_trim(span_of(node->text)).n)
		return yaml_fault(node, "'%s' needs a single value", node->key);
	expand(&regex, terms, rule, span_of(node->text));
	if (!t || !str_eq(t->rule, rule)) {
		PUSH(*terms, (struct term){ .rule = xstrdup(rule),
					    .name = xstrdup(node->key) });
		t = &terms->v[terms->n - 1];
	}
	if (t->regex.n)
		buf_addc(&t->regex, '|');
	/* The regex may end in a comment. */
	add_group(&t->regex, buf_span(&regex), "\n)");
	if (t->regex.n > REGEX_MAX)
		rc = yaml_fault(node, "'%s' is over the limit of 64 KiB",
				node->key);
	else if (terms->eager)
		rc = compile(t, node);
	buf_release(&regex);
	return rc;
}

int terms_read(struct terms *terms, const char *rule, const struct yaml *node)
{
	if (!node)
		return 0;
	if (node->type != YAML_MAP)
		return yaml_fault(node, "'terms' must map names to patterns");
	EACH (it, node->items)
		if (read_term(terms, rule, it) < 0)
			return -1;
	return 0;
}

struct form_reader {
	struct forms *forms;
	struct terms *terms;
	const char *rule;
};

static int read_names(struct form_reader *r, struct form *form,
		      const struct yaml *node, const char *key)
{
	struct strings names = { 0 };
	int rc = yaml_list(node, key, &names);

	for (size_t i = 0; rc == 0 && i < names.n; i++) {
		struct term *t =
			term_named(r->terms, r->rule, span_of(names.v[i]));

		if (!t) {
			rc = yaml_fault(node, "there is no term '%s'",
					names.v[i]);
			break;
		}
		t->in_form = true;
		if (str_eq(key, "all"))
			PUSH(form->all, (size_t)(t - r->terms->v));
		else
			PUSH(form->none, (size_t)(t - r->terms->v));
	}
	strings_release(&names);
	return rc;
}

static int read_form(void *context, const struct yaml *node)
{
	struct form_reader *r = context;
	struct form *form;

	PUSH(*r->forms, (struct form){ 0 });
	form = &r->forms->v[r->forms->n - 1];
	if (yaml_check_keys(node, "all none within same close") < 0 ||
	    yaml_flag(node, "close", &form->close) < 0 ||
	    yaml_flag(node, "same", &form->same) < 0 ||
	    read_names(r, form, node, "all") < 0 ||
	    read_names(r, form, node, "none") < 0 ||
	    yaml_number(node, "within", 0, WITHIN_MAX, &form->within) < 0)
		return -1;
	return form->all.n ? 0 : yaml_fault(node, "a form needs 'all'");
}

int forms_read(struct forms *forms, struct terms *terms, const char *rule,
	       const struct yaml *node)
{
	return yaml_each(node, read_form,
			 &(struct form_reader){ forms, terms, rule });
}

void terms_finish(struct terms *terms)
{
	terms->filter = regex_filter_new();
	terms->results = xcalloc(1, sizeof(*terms->results));
	EACH (t, *terms)
		t->filtered = t->in_form &&
			      regex_filter_add(terms->filter, t->regex.p,
					       (size_t)(t - terms->v));
}

void terms_release(struct terms *terms)
{
	EACH (t, *terms) {
		free(t->rule);
		free(t->name);
		buf_release(&t->regex);
		pattern_release(&t->pattern);
	}
	free(terms->v);
	regex_filter_free(terms->filter);
	if (terms->results) {
		free(terms->results->v);
		map_release(&terms->results->by_text);
	}
	free(terms->results);
}

void forms_release(struct forms *forms)
{
	EACH (form, *forms) {
		free(form->all.v);
		free(form->none.v);
	}
	free(forms->v);
}
