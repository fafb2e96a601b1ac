#include "scanner/shell/sed.h"

#include <ctype.h>

#include "scanner/source/hunks.h"

static void skip_any(struct span *s, const char *set)
{
	while (s->n && is_one_of(s->p[0], set))
		*s = span_skip(*s, 1);
}

/* Takes the text up to an unescaped `end`, and skips that too. */
static struct span take_until(struct span *s, char end)
{
	struct span text = { s->p, 0 };

	while (text.n < s->n && s->p[text.n] != end)
		text.n += 1 + (s->p[text.n] == '\\' && text.n + 1 < s->n);
	*s = span_skip(*s, text.n + 1);
	return text;
}

static void skip_addresses(struct span *s)
{
	for (;;) {
		skip_any(s, "0123456789$,~+! \t\n;");
		if (!span_starts(*s, "/"))
			return;
		*s = span_skip(*s, 1);
		take_until(s, '/');
	}
}

/*
 * Adds a text without its escapes. In a replacement, a reference to what was
 * matched divides it into parts.
 */
static void add_text(struct buf *hunks, struct span text, bool replacement)
{
	struct buf part = { 0 };
	size_t before = hunks->n;

	for (size_t i = 0; i < text.n; i++) {
		bool escaped = text.p[i] == '\\' && i + 1 < text.n;
		char c = text.p[i += escaped];
		bool digit_next =
			i + 1 < text.n && isdigit((unsigned char)text.p[i + 1]);

		if (!replacement ||
		    !(escaped ? isdigit((unsigned char)c)
			      : c == '&' || (c == '$' && digit_next))) {
			if (escaped && is_one_of(c, "nt"))
				c = c == 'n' ? '\n' : '\t';
			buf_addc(&part, c);
			continue;
		}
		i += c == '$';
		if (part.n)
			hunks_add_edit(hunks, span_of(""), buf_span(&part));
		buf_resize(&part, 0);
	}
	if (part.n)
		hunks_add_edit(hunks, span_of(""), buf_span(&part));
	/* A cut changes a line too. */
	if (hunks->n == before)
		hunks_add(hunks, HUNK_PART, span_of("\n"));
	buf_release(&part);
}

bool sed_hunks(struct buf *hunks, struct span script)
{
	for (skip_addresses(&script); script.n; skip_addresses(&script)) {
		char command = script.p[0];

		script = span_skip(script, 1);
		if (command == 's' && script.n &&
		    ispunct((unsigned char)script.p[0])) {
			char end = script.p[0];

			script = span_skip(script, 1);
			take_until(&script, end);
			add_text(hunks, take_until(&script, end), true);
			skip_any(&script, "0123456789giImM \t");
		} else if (is_one_of(command, "aic")) {
			skip_any(&script, "\\\n \t");
			add_text(hunks, take_until(&script, '\n'), false);
			continue;
		} else if (command == 'd') {
			hunks_add(hunks, HUNK_START, span_of("\n"));
		} else {
			return false;
		}
		if (script.n && !is_one_of(script.p[0], ";\n"))
			return false;
	}
	return true;
}
