#include "agent/setup/outline.h"

#include "scanner/base/log.h"
#include "scanner/base/utf8.h"

static void part_release(struct part *part)
{
	EACH (item, part->items)
		part_release(item);
	free(part->items.v);
	free(part->key);
	free(part->text);
	*part = (struct part){ 0 };
}

const struct part *part_get(const struct part *map, const char *key)
{
	if (map && map->type == PART_MAP)
		EACH (item, map->items)
			if (str_eq(item->key, key))
				return item;
	return NULL;
}

int outline_fault(const struct outline *o, size_t at, const char *fmt, ...)
{
	char message[512];
	size_t line = 1;
	va_list ap;

	for (size_t i = 0; i < at && i + 1 < o->text.n; i++)
		line += o->text.p[i] == '\n';
	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	return log_error("%s:%zu: %s", o->file, line, message);
}

/* A comment that is never closed is not one. */
static size_t comment_length(enum syntax syntax, struct span s)
{
	if (span_starts(s, syntax == SYNTAX_JSON ? "//" : "#"))
		return strcspn(s.p, "\r\n");
	if (syntax == SYNTAX_JSON && span_starts(s, "/*") &&
	    span_has(span_skip(s, 2), "*/"))
		return span_find(span_skip(s, 2), "*/") + 4;
	return 0;
}

size_t outline_skip(const struct outline *o, size_t at)
{
	for (size_t n = 1; n; at += n) {
		struct span rest = span_skip(buf_span(&o->text), at);

		n = rest.n && is_one_of(*rest.p, " \t\r\n")
			    ? 1
			    : comment_length(o->syntax, rest);
	}
	return at;
}

int outline_parse(struct outline *o)
{
	struct span text = buf_span(&o->text);

	part_release(&o->root);
	if (utf16_marked(text) || strlen(buf_str(&o->text)) < text.n)
		return outline_fault(o, 0,
				     "this is UTF-16, or not text; save the "
				     "file as UTF-8");
	return o->syntax == SYNTAX_JSON ? outline_json(o) : outline_yaml(o);
}

void outline_release(struct outline *o)
{
	part_release(&o->root);
	buf_release(&o->text);
}
