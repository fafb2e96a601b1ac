#include "scanner/text/undisguise.h"

#include <utf8proc.h>

#include "scanner/base/utf8.h"
#include "scanner/text/html.h"

/* Blanks past so many in a row are padding. */
#define BLANKS_MAX 40
#define TAGS 0xe0000

/* Cyrillic and Greek letters, and typographic marks, that pass for ASCII. */
static char look_alike(int32_t c)
{
	static const int32_t from[] = {
		0x430,	0x441,	0x435,	0x4bb,	0x456,	0x458,	0x43e,
		0x440,	0x455,	0x445,	0x443,	0x3bf,	0x2018, 0x2019,
		0x201c, 0x201d, 0x2010, 0x2011, 0x2212, 0x2223,
	};
	static const char to[] = "acehijopsxyo''\"\"---|";

	for (size_t i = 0; i < LEN(from); i++)
		if (from[i] == c)
			return to[i];
	return 0;
}

static size_t add_character(struct buf *out, struct span text)
{
	int32_t c, parts[4];
	size_t n = utf8_next(text, &c);
	utf8proc_ssize_t count = utf8proc_decompose_char(
		c, parts, LEN(parts),
		UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE, NULL);

	if (c >= TAGS + ' ' && c <= TAGS + '~')
		buf_addc(out, (char)(c - TAGS));
	else if (look_alike(c))
		buf_addc(out, look_alike(c));
	else if (count == 1 && parts[0] < 0x80)
		buf_addc(out, (char)parts[0]);
	else if (count)
		buf_add(out, span_take(text, n));
	return n;
}

/* `text` starts with a backslash. */
static size_t add_escape(struct buf *out, struct span text)
{
	size_t digits = span_starts(text, "\\u00") ? 4
			: span_starts(text, "\\x") ? 2
						   : 0;
	int c = digits && text.n >= digits + 2
			? hex_value(text.p[digits]) * 16 +
				  hex_value(text.p[digits + 1])
			: 0;

	if (c >= ' ' && c <= '~') {
		buf_addc(out, (char)c);
		return digits + 2;
	}
	if (span_starts(text, "\\n") || span_starts(text, "\\t")) {
		buf_adds(out, text.p[1] == 'n' ? "; " : " ");
		return 2;
	}
	return 1;
}

/* What may stand between two strings of one command. */
static const struct {
	const char *text, *meaning;
} joints[] = {
	{ "+", "" },
	{ " + ", "" },
	{ ",", " " },
	{ ", ", " " },
	{ ", [", " " },
	{ ", \"args\": [", " " },
	{ ",\"args\":[", " " },
};

/* `text` starts with a quote. Undoes c"ur"l, 'cu' + 'rl' and ["sh", "-c"]. */
static size_t add_quoted(struct buf *out, struct span text, bool in_word)
{
	struct span word = span_word(span_skip(text, 1), "");
	struct span rest = span_skip(text, 1 + word.n);

	if (rest.n && rest.p[0] == text.p[0] &&
	    (in_word || (rest.n > 1 && is_alpha(rest.p[1])))) {
		buf_add(out, word);
		return word.n + 2;
	}
	for (size_t i = 0; i < LEN(joints); i++) {
		size_t n = 1 + strlen(joints[i].text);

		if (n < text.n && text.p[n] == text.p[0] &&
		    span_starts(span_skip(text, 1), joints[i].text)) {
			buf_adds(out, joints[i].meaning);
			return n + 1;
		}
	}
	buf_addc(out, text.p[0]);
	return 1;
}

/* The length of the mark of emphasis at the start of `text`, or 0. */
static size_t emphasis_length(struct span text, char before)
{
	static const char *const tags[] = {
		"<b>",	"</b>",	 "<i>",	     "</i>",
		"<em>", "</em>", "<strong>", "</strong>",
	};
	size_t n = 0;
	char after;

	for (size_t i = 0; text.p[0] == '<' && i < LEN(tags); i++)
		if (span_starts(text, tags[i]))
			return strlen(tags[i]);
	while (n < MIN(text.n, strlen("***")) && is_one_of(text.p[n], "*_"))
		n++;
	after = (char)(n < text.n ? text.p[n] : ' ');
	if (is_space(before))
		return is_alpha(after) || is_one_of(after, "`~-") ? n : 0;
	return (is_alnum(before) || is_one_of(before, "`.,:!")) &&
			       is_one_of(after, " .,:;!?")
		       ? n
		       : 0;
}

/* Appends what the start of `text` stands for, and returns its length. */
static size_t add_next(struct buf *out, struct span text)
{
	char before = (char)(out->n ? out->p[out->n - 1] : ' ');
	bool in_word = is_alpha(before);
	bool splits = in_word && text.n > 1 && is_alpha(text.p[1]);
	size_t n = 0;

	switch (text.p[0]) {
	case '\0':
		return 1;
	case '\\':
		return add_escape(out, text);
	case '"':
	case '\'':
		return add_quoted(out, text, in_word);
	case '^':
	case '`':
		n = splits;
		break;
	case '*':
	case '_':
	case '<':
		n = emphasis_length(text, before);
		break;
	case '&':
		n = html_entity(text, out);
		break;
	case '$':
		if (span_starts(text, "${IFS}") || span_starts(text, "$IFS")) {
			buf_addc(out, ' ');
			return strlen(text.p[1] == '{' ? "${IFS}" : "$IFS");
		}
		if (in_word && span_starts(text, "$()"))
			return strlen("$()");
		n = in_word && span_starts(text, "$@") ? strlen("$@") : 0;
		break;
	default:
		if (text.p[0] & 0x80)
			return add_character(out, text);
		while (n < text.n && is_space(text.p[n]))
			n++;
	}
	if (!n)
		buf_addc(out, text.p[0]);
	return MAX(n, 1);
}

/* The length of the start of the text that can be no disguise. */
static size_t plain_length(struct span text)
{
	static const bool marks[256] = {
		['\0'] = true, ['\\'] = true, ['"'] = true, ['\''] = true,
		['^'] = true,  ['`'] = true,  ['&'] = true, ['$'] = true,
		['*'] = true,  ['_'] = true,  ['<'] = true,
	};
	size_t n = 0;

	for (size_t blanks = 0; n < text.n; n++) {
		unsigned char c = (unsigned char)text.p[n];

		blanks = c <= ' ' ? blanks + 1 : 0;
		if (c & 0x80 || marks[c] || blanks > BLANKS_MAX)
			break;
	}
	return n;
}

bool undisguise(struct buf *out, struct span text)
{
	struct span rest = text;
	size_t n = plain_length(rest);

	if (n == text.n)
		return false;
	for (buf_resize(out, 0); rest.n; n = plain_length(rest)) {
		buf_add(out, span_take(rest, n));
		rest = span_skip(rest, n);
		if (rest.n)
			rest = span_skip(rest, add_next(out, rest));
	}
	return !span_eq(buf_span(out), text);
}
