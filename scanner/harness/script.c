#include "scanner/harness/script.h"

#include "scanner/base/document.h"

#define TOOLS "tools."

static size_t string_length(struct span s)
{
	size_t n = 1;

	while (n < s.n && s.p[n] != *s.p && (s.p[n] != '\n' || *s.p == '`'))
		n += s.p[n] == '\\' ? 2 : 1;
	return n + 1;
}

/* Moves a string, a comment, a word or else one byte out of `rest`. */
static struct span next_token(struct span *rest)
{
	struct span token;
	size_t n = span_word(*rest, "_$").n;

	if (is_one_of(*rest->p, "\"'`"))
		n = string_length(*rest);
	else if (span_starts(*rest, "//"))
		n = span_find(*rest, "\n");
	else if (span_starts(*rest, "/*"))
		n = span_find(*rest, "*/") + 2;
	token = span_take(*rest, MAX(n, 1));
	*rest = span_skip(*rest, token.n);
	return token;
}

/* Adds a template as a JSON5 string. False if it has a substitution. */
static bool add_template(struct buf *out, struct span token)
{
	buf_addc(out, '"');
	for (size_t i = 1; i + 1 < token.n; i++) {
		char c = token.p[i];

		if (c == '$' && token.p[i + 1] == '{')
			return false;
		if (c == '\\' && is_one_of(token.p[i + 1], "`$"))
			buf_addc(out, token.p[++i]);
		else if (c == '\\')
			buf_add(out, (struct span){ token.p + i++, 2 });
		else if (c == '"' || (unsigned char)c < ' ')
			buf_addf(out, "\\u%04x", (unsigned)c);
		else
			buf_addc(out, c);
	}
	buf_addc(out, '"');
	return true;
}

/* Moves the object that starts `rest` out of it. */
static json_object *next_object(struct span *rest)
{
	struct buf text = { 0 };
	json_object *object;
	bool literal = true;
	size_t depth = 0;

	do {
		struct span token = next_token(rest);

		depth += *token.p == '{';
		depth -= *token.p == '}';
		if (*token.p == '`')
			literal &= add_template(&text, token);
		else
			buf_add(&text, token);
	} while (depth && rest->n);
	object = literal ? document_json5(buf_span(&text)).root : NULL;
	buf_release(&text);
	return object;
}

/* Skips spaces, and looks at what follows. */
static bool comes_next(struct span *rest, const char *mark)
{
	while (rest->n && is_space(*rest->p))
		*rest = span_skip(*rest, 1);
	return span_starts(*rest, mark);
}

bool script_next_call(struct span *script, struct span *name,
		      json_object **arguments)
{
	*arguments = NULL;
	while (script->n && !span_starts(*script, TOOLS))
		next_token(script);
	if (!script->n)
		return false;
	*name = span_word(span_skip(*script, strlen(TOOLS)), "_");
	*script = span_skip(*script, strlen(TOOLS) + name->n);
	if (!comes_next(script, "("))
		return true;
	*script = span_skip(*script, 1);
	if (comes_next(script, "{"))
		*arguments = next_object(script);
	return true;
}
