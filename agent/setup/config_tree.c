#include "agent/setup/config_tree.h"

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

static void part_release(struct config_node *part)
{
	EACH (item, part->items)
		part_release(item);
	free(part->items.v);
	free(part->key);
	free(part->text);
	*part = (struct config_node){ 0 };
}

const struct config_node *part_get(const struct config_node *map,
				   const char *key)
{
	if (map && map->type == PART_MAP)
		EACH (item, map->items)
			if (str_eq(item->key, key))
				return item;
	return NULL;
}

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

int config_tree_parse(struct config_tree *o)
{
	struct span text = buf_span(&o->text);

	part_release(&o->root);
	if (utf16_marked(text) || strlen(buf_str(&o->text)) < text.n)
		return config_tree_fault(
			o, 0,
			"this is UTF-16, or not text; save the "
			"file as UTF-8");
	return o->syntax == SYNTAX_JSON ? config_tree_json(o)
					: config_tree_yaml(o);
}

void config_tree_release(struct config_tree *o)
{
	part_release(&o->root);
	buf_release(&o->text);
}
