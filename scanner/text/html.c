#include "scanner/text/html.h"

#include "scanner/base/utf8.h"

/* Bounds the search for a '>', so that a run of '<' costs linear time. */
#define TAG_MAX 2048
#define NAME_MAX_LEN 12

/* Each name has a space on both sides, so that strstr() finds whole names. */
static const char inline_tags[] = " a span b i code em strong abbr bdi cite "
				  "del dfn font ins kbd mark q s "
				  "samp small sub sup time tt u var wbr ";
static const char block_tags[] =
	" div p li ul ol br td tr th h1 h2 h3 h4 h5 h6 pre article aside "
	"blockquote body button caption center dd details dl dt figcaption "
	"figure footer form head header hr html iframe img input label link "
	"main meta nav noscript script section style summary svg table tbody "
	"tfoot thead title ";

/* The offset of the tag's '>', not counting one in a quoted value; or s.n. */
static size_t tag_end(struct span s, size_t i)
{
	size_t first = s.n;
	bool quoted = false;

	for (; i < s.n && s.p[i] != '<'; i++) {
		if (s.p[i] == '"')
			quoted = !quoted && s.p[i - 1] == '=';
		if (s.p[i] == '>' && !quoted)
			return i;
		if (s.p[i] == '>')
			first = MIN(first, i);
	}
	return first;
}

bool html_tag(struct span s, struct html_tag *tag)
{
	bool escaped = span_starts(s, "&lt;");
	size_t start = escaped ? strlen("&lt;") : 1, end, n = 0;
	char name[NAME_MAX_LEN + 3] = " ";

	if (!escaped && !span_starts(s, "<"))
		return false;
	s = span_take(s, TAG_MAX);
	start += start < s.n && s.p[start] == '/';
	for (end = start; end < s.n && n < NAME_MAX_LEN && is_alnum(s.p[end]);
	     end++)
		name[++n] = (char)(s.p[end] | 32);
	name[n + 1] = ' ';
	if (!n || end == s.n ||
	    !(escaped ? span_starts(span_skip(s, end), "&gt;")
		      : is_one_of(s.p[end], " \t\r\n/>")))
		return false;
	if (!escaped && (end = tag_end(s, end)) == s.n)
		return false;
	tag->is_inline = strstr(inline_tags, name);
	tag->length = end + (escaped ? strlen("&gt;") : 1);
	tag->attributes = span_skip(span_take(s, end), start);
	if (tag->attributes.n <= n + 2)
		tag->attributes.n = 0;
	return tag->is_inline || strstr(block_tags, name);
}

static int32_t numeric_entity(struct span digits)
{
	int base = digits.n && (digits.p[0] | 32) == 'x' ? 16 : 10;
	int32_t c = 0;

	for (size_t i = base == 16; i < digits.n; i++) {
		int digit = hex_value(digits.p[i]);

		if (digit < 0 || digit >= base || c > 0x10ffff)
			return 0;
		c = c * base + digit;
	}
	return c;
}

static int32_t named_entity(struct span name)
{
	static const struct {
		const char *name;
		int32_t c;
	} common[] = {
		{ "amp", '&' },	    { "lt", '<' },     { "gt", '>' },
		{ "quot", '"' },    { "apos", '\'' },  { "shy", 0xad },
		{ "szlig", 0xdf },  { "yuml", 0xff },  { "oelig", 0x153 },
		{ "zwnj", 0x200c }, { "zwj", 0x200d },
	};
	/* The upper-case letters of Latin-1, from U+00C0. */
	static const char letters[] =
		"Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave "
		"Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve "
		"Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc "
		"Uuml Yacute THORN";
	struct span rest = span_of(letters), letter;

	for (size_t i = 0; i < LEN(common); i++)
		if (span_is(name, common[i].name))
			return common[i].c;
	/* Case is folded later, so &eacute; may come out as a capital. */
	for (int32_t c = 0xc0; span_cut(&rest, ' ', &letter); c++)
		if (letter.n == name.n &&
		    strncasecmp(letter.p, name.p, name.n) == 0)
			return c;
	/* Other entities are spaces or punctuation, and only separate words. */
	return ' ';
}

size_t html_entity(struct span s, struct buf *out)
{
	size_t end = span_starts(s, "&#") ? 2 : 1;
	struct span name;
	int32_t c;

	while (end < MIN(s.n, NAME_MAX_LEN) && is_alnum(s.p[end]))
		end++;
	if (end < 3 || end == s.n || s.p[end] != ';')
		return 0;
	name = span_skip(span_take(s, end), 1);
	c = name.p[0] == '#' ? numeric_entity(span_skip(name, 1))
			     : named_entity(name);
	if (!c)
		return 0;
	utf8_add(out, c);
	return end + 1;
}
