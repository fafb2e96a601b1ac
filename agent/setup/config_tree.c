#include "agent/setup/config_tree.h"

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

int config_tree_fault(const struct config_tree *o, size_t at, const char *fmt,
		      ...)
{
	char message[512];
	size_t line = 1;
	va_list ap;

	for (size_t i = 0; i < at && i + 1 < o->text.n; i++)
		line += o->text.p[i] == '\n';
	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	return error_invalid("%s:%zu: %s", o->file, line, message);
}

/* A comment that is never closed is not one. */
static size_t comment_length(enum config_syntax syntax, struct span s)
{
	if (span_starts(s, syntax == SYNTAX_JSON ? "//" : "#"))
		return strcspn(s.p, "\r\n");
	if (syntax == SYNTAX_JSON && span_starts(s, "/*") &&
	    span_has(span_skip(s, 2), "*/"))
		return span_find(span_skip(s, 2), "*/") + 4;
	return 0;
}

size_t config_tree_skip(const struct config_tree *o, size_t at)
{
	for (size_t n = 1; n; at += n) {
		struct span rest = span_skip(buf_span(&o->text), at);

		n = rest.n && is_one_of(*rest.p, " \t\r\n")
			    ? 1
			    : comment_length(o->syntax, rest);
	}
	return at;
}

/* Gives what cannot be edited in place a type that no edit accepts. */
static int protect(const struct config_tree *o, struct yaml *node)
{
	if (node->complex_key)
		return config_tree_fault(o, node->start,
					 "a key must be plain text");
	if (node->anchored)
		node->type = YAML_ALIAS;
	if (node->key_only)
		node->type = YAML_TEXT;
	EACH (item, node->items)
		if (protect(o, item) < 0)
			return -1;
	return 0;
}

static int parse_yaml(struct config_tree *o)
{
	struct yaml_syntax_error e;
	struct yaml documents;
	int rc = 0;

	o->root.value = o->root.end = o->text.n;
	if (!yaml_read(&documents, buf_span(&o->text), &e))
		rc = config_tree_fault(o, e.offset, "%s", e.advice);
	else if (documents.items.n > 1)
		rc = config_tree_fault(o, documents.items.v[1].start,
				       "a second document starts here");
	else if (documents.items.n)
		o->root = documents.items.v[--documents.items.n];
	o->root.start = o->root.value;
	yaml_release(&documents);
	return rc < 0 ? -1 : protect(o, &o->root);
}

int config_tree_parse(struct config_tree *o)
{
	struct span text = buf_span(&o->text);

	yaml_release(&o->root);
	if (utf16_marked(text) || strlen(buf_str(&o->text)) < text.n)
		return config_tree_fault(
			o, 0,
			"this is UTF-16, or not text; save the "
			"file as UTF-8");
	return o->syntax == SYNTAX_JSON ? config_tree_json(o) : parse_yaml(o);
}

void config_tree_release(struct config_tree *o)
{
	yaml_release(&o->root);
	buf_release(&o->text);
}
