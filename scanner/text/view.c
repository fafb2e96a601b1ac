#include "scanner/text/view.h"

#include <strings.h>
#include <utf8proc.h>

#include "scanner/base/utf8.h"

#define TAG_BASE 0xe0000
#define TAG_PREFIX "\xf3\xa0"

/* What may stand on each side of a line break in the middle of a payload. */
#define BEFORE_BREAK " \t\r\\\"',"
#define AFTER_BREAK " \t\"'>#*"

/* So many bytes are tested at once. */
#define BLOCK 16

/* From `at` on, the view goes in step with its parent from `from` on. */
struct view_piece {
	size_t at, from;
};

void view_release(struct view *v)
{
	buf_release(&v->own);
	free(v->pieces.v);
}

size_t view_origin_in_parent(const struct view *v, size_t at)
{
	size_t low = 0, high = v->pieces.n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (v->pieces.v[middle].at <= at)
			low = middle + 1;
		else
			high = middle;
	}
	if (low--)
		at = v->pieces.v[low].from + (at - v->pieces.v[low].at);
	return MIN(at, v->parent->text.n - 1);
}

size_t view_origin(const struct view *v, size_t at)
{
	for (; v->parent; v = v->parent)
		at = view_origin_in_parent(v, at);
	return at;
}

static void begin(struct view *v, const struct view *parent)
{
	*v = (struct view){ .parent = parent, .text = parent->text };
}

/* The offset in the parent that the end of the view stands for. */
static size_t reached(const struct view *v)
{
	const struct view_piece *last =
		v->pieces.n ? &v->pieces.v[v->pieces.n - 1] : NULL;

	return last ? last->from + (v->own.n - last->at) : v->own.n;
}

/* What is added next comes from this offset in the parent. */
static void go_to(struct view *v, size_t from)
{
	if (reached(v) == from)
		return;
	if (v->pieces.n && v->pieces.v[v->pieces.n - 1].at == v->own.n)
		v->pieces.n--;
	PUSH(v->pieces, (struct view_piece){ v->own.n, from });
}

static void copy_until(struct view *v, size_t end)
{
	buf_add(&v->own,
		span_skip(span_take(v->parent->text, end), reached(v)));
}

/* Replaces `n` bytes of the parent. The calls go from left to right. */
static void replace(struct view *v, size_t at, size_t n, struct span with)
{
	copy_until(v, at);
	for (size_t i = 0; i < with.n; i++) {
		go_to(v, at + MIN(i, n - 1));
		buf_addc(&v->own, with.p[i]);
	}
	go_to(v, at + n);
	v->differs = true;
}

static void finish(struct view *v)
{
	if (!v->differs)
		return;
	copy_until(v, v->parent->text.n);
	v->text = buf_span(&v->own);
}

/* Tests a byte, which has another after it. It must not branch. */
typedef bool byte_test(const unsigned char *at);

/*
 * Passes over most of the bytes that fail the test, and over none that passes.
 * A fixed count lets a compiler use vector instructions.
 */
static inline size_t skip_to(struct span s, size_t at, byte_test *test)
{
	const unsigned char *p = (const unsigned char *)s.p;

	for (; at + BLOCK < s.n; at += BLOCK) {
		unsigned char any = 0;

		for (size_t i = 0; i < BLOCK; i++)
			any |= test(p + at + i);
		if (any)
			break;
	}
	while (at + 1 < s.n && !test(p + at))
		at++;
	return at;
}

bool view_has_tags(const struct view *v)
{
	return v->text.n &&
	       memchr(v->text.p, (uint8_t)*TAG_PREFIX, v->text.n) &&
	       span_has(v->text, TAG_PREFIX);
}

bool view_is_unseen(int32_t c)
{
	const utf8proc_property_t *property = utf8proc_get_property(c);

	return property->ignorable ||
	       property->category == UTF8PROC_CATEGORY_CF ||
	       property->category == UTF8PROC_CATEGORY_CC;
}

/* Returns the length of the ASCII that `c` is a form of, or 0. */
static size_t ascii_form(int32_t c, char out[static 4])
{
	utf8proc_int32_t parts[4];
	utf8proc_ssize_t n;
	int boundary = 0;

	/* The hyphens, and the separators of lines and paragraphs. */
	if (c == 0x2010 || c == 0x2011 || c == 0x2028 || c == 0x2029) {
		out[0] = c < 0x2028 ? '-' : ' ';
		return 1;
	}
	n = utf8proc_decompose_char(c, parts, LEN(parts),
				    UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT,
				    &boundary);
	if (n < 0 || (size_t)n > LEN(parts))
		return 0;
	for (utf8proc_ssize_t i = 0; i < n; i++) {
		if (parts[i] > '~')
			return 0;
		out[i] = (char)parts[i];
	}
	return (size_t)n;
}

static void spell_tag(struct view *v, size_t at, char letter, bool set_apart)
{
	struct span s = v->parent->text;
	char out[3];
	size_t n = 0;

	if (set_apart &&
	    (at < 4 || !span_starts(span_skip(s, at - 4), TAG_PREFIX)))
		out[n++] = ' ';
	out[n++] = letter;
	if (set_apart && !span_starts(span_skip(s, at + 4), TAG_PREFIX))
		out[n++] = ' ';
	replace(v, at, 4, (struct span){ out, n });
}

/* Most bytes of a binary file start no character of UTF-8. */
static inline bool may_be_wide(const unsigned char *at)
{
	return (at[0] >= 0xc2) & (at[0] <= 0xf4) & ((at[1] & 0xc0) == 0x80);
}

static inline bool may_hide(const unsigned char *at)
{
	return may_be_wide(at) | (*at == 0x7f) |
	       ((*at < ' ') & (*at != '\n') & (*at != '\t'));
}

void view_visible(struct view *v, const struct view *parent,
		  enum view_tags tags)
{
	struct span s = parent->text;

	begin(v, parent);
	for (size_t at = 0, n; (at = skip_to(s, at, may_hide)) < s.n; at += n) {
		int32_t c = (unsigned char)s.p[at];
		char form[4];
		size_t length;

		n = 1;
		if ((c >= ' ' && c <= '~') || is_space(c))
			continue;
		n = utf8_next(span_skip(s, at), &c);
		if (c < 0)
			continue;
		if (tags && c >= TAG_BASE + '\t' && c <= TAG_BASE + '~')
			spell_tag(v, at, (char)MAX(c - TAG_BASE, ' '),
				  tags == TAGS_SET_APART);
		else if (c < 0x80 || view_is_unseen(c))
			replace(v, at, n, span_of(""));
		else if ((length = ascii_form(c, form)))
			replace(v, at, n, (struct span){ form, length });
	}
	finish(v);
}

static bool starts_in_any_case(struct span s, const char *prefix)
{
	return s.n >= strlen(prefix) &&
	       !strncasecmp(s.p, prefix, strlen(prefix));
}

static inline bool may_defang(const unsigned char *at)
{
	return (*at == '[') | (*at == '(') | (*at == '{') |
	       (((at[0] | 32) == 'h') & ((at[1] | 32) == 'x'));
}

void view_refanged(struct view *v, const struct view *parent)
{
	static const struct {
		const char *fake, *real;
		bool in_word; /* elsewhere it is more likely to be code */
	} forms[] = {
		{ "[.]", ".", true },	  { "(.)", ".", true },
		{ "{.}", ".", true },	  { "[dot]", ".", true },
		{ "(dot)", ".", true },	  { "[@]", "@", true },
		{ "[at]", "@", true },	  { "[/]", "/", true },
		{ "[:]", ":", true },	  { "[://]", "://", true },
		{ "[:]//", "://", true }, { "hxxp", "http", false },
	};
	struct span s = parent->text;

	begin(v, parent);
	for (size_t at = 0; (at = skip_to(s, at, may_defang)) + 2 < s.n; at++) {
		for (size_t i = 0; i < LEN(forms); i++) {
			size_t n;

			if ((s.p[at + 1] | 32) != (forms[i].fake[1] | 32))
				continue;
			n = strlen(forms[i].fake);
			if (!starts_in_any_case(span_skip(s, at),
						forms[i].fake) ||
			    (forms[i].in_word &&
			     (!at || !is_alnum(s.p[at - 1]) || at + n == s.n ||
			      !is_alnum(s.p[at + n]))))
				continue;
			replace(v, at, n, span_of(forms[i].real));
			at += n - 1;
			break;
		}
	}
	finish(v);
}

static inline size_t skip_any(struct span s, size_t at, const char *set)
{
	for (; at < s.n; at++) {
		const char *c = set; /* is_one_of() would cost a call */

		while (*c && *c != s.p[at])
			c++;
		if (!*c)
			break;
	}
	return at;
}

/* Passes over a line break at `at`, unless a blank line follows it. */
static size_t skip_wrap(struct span s, size_t at)
{
	size_t end = skip_any(s, at + (s.p[at] == '\\'), "\r"), marks;

	if (end == s.n || s.p[end] != '\n')
		return at;
	end = skip_any(s, end + 1, " \t>");
	marks = skip_any(s, end, "#/");
	if (marks < s.n && s.p[marks] == ' ')
		end = skip_any(s, marks, " \t");
	return end == s.n || is_one_of(s.p[end], "\r\n") ? at : end;
}

/* One space before a word stays as it is. */
static inline bool may_squeeze(const unsigned char *at)
{
	return (*at == '\t') | (*at == '\n') | (*at == '\r') | (*at == '\\') |
	       ((*at == ' ') & ((at[1] <= ' ') | (at[1] == '\\')));
}

void view_squeezed(struct view *v, const struct view *parent)
{
	struct span s = parent->text;

	begin(v, parent);
	for (size_t at = 0, end; (at = skip_to(s, at, may_squeeze)) < s.n;
	     at = MAX(end, at + 1)) {
		end = skip_any(s, at, " \t\r");
		if (end < s.n)
			end = skip_wrap(s, end);
		if (end > at + (s.p[at] == ' '))
			replace(v, at, end - at, span_of(" "));
	}
	finish(v);
}

static void lower_ascii(char *p, size_t n)
{
	for (; n >= BLOCK; n -= BLOCK, p += BLOCK)
		for (size_t i = 0; i < BLOCK; i++)
			p[i] = (char)(p[i] | is_upper(p[i]) << 5);
	for (; n; n--, p++)
		*p = (char)(*p | is_upper(*p) << 5);
}

void view_lowered(struct view *v, const struct view *parent)
{
	struct span s = parent->text;

	begin(v, parent);
	for (size_t at = 0, n; (at = skip_to(s, at, may_be_wide)) < s.n;
	     at += n) {
		utf8proc_uint8_t out[4];
		int32_t c, lower;

		n = 1;
		if (!(s.p[at] & 0x80))
			continue;
		n = utf8_next(span_skip(s, at), &c);
		lower = c < 0 ? c : utf8proc_tolower(utf8proc_toupper(c));
		if (lower != c)
			replace(v, at, n,
				(struct span){ (const char *)out,
					       (size_t)utf8proc_encode_char(
						       lower, out) });
	}
	v->differs = true;
	finish(v);
	lower_ascii(v->own.p, v->own.n);
}

static void fill_base64_values(int values[static 256])
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz0123456789+/";

	memset(values, -1, 256 * sizeof(*values));
	for (int i = 0; digits[i]; i++)
		values[(unsigned char)digits[i]] = i;
	values['-'] = values['+'];
	values['_'] = values['/'];
}

/* The value of a digit of either alphabet, or -1. A table, for speed. */
static inline int base64_value(char c)
{
	static int values[256];

	if (!values[0])
		fill_base64_values(values);
	return values[(unsigned char)c];
}

static size_t skip_digits(struct span s, size_t at)
{
	while (at < s.n && base64_value(s.p[at]) >= 0)
		at++;
	return at;
}

/* A run of Base64 digits, and where each part of it is in the parent. */
struct payload {
	struct buf values, bytes;
	VEC(struct view_piece) parts;
};

static void payload_release(struct payload *p)
{
	buf_release(&p->values);
	buf_release(&p->bytes);
	free(p->parts.v);
}

/* Passes over a line break in a payload, also one that a string escapes. */
static size_t skip_break(struct span s, size_t at)
{
	size_t end;

	if (at + 1 < s.n && s.p[at] == '\\' && s.p[at + 1] == 'n')
		return at + 2;
	end = skip_any(s, at, BEFORE_BREAK);
	/* One '+' may join strings. It is a digit too, so more are rescanned.
	 */
	if (end < s.n && s.p[end] == '+')
		end = skip_any(s, end + 1, BEFORE_BREAK);
	return end < s.n && s.p[end] == '\n' ? skip_any(s, end + 1, AFTER_BREAK)
					     : at;
}

/* Reads the payload that starts at `at`, and returns its end. */
static size_t read_payload(struct payload *p, struct span s, size_t at,
			   bool unwrap)
{
	size_t end, next = at;

	buf_resize(&p->values, 0);
	p->parts.n = 0;
	do {
		char *values;

		at = next;
		end = skip_digits(s, at);
		PUSH(p->parts, (struct view_piece){ p->values.n, at });
		values = buf_room(&p->values, end - at);
		for (size_t i = at; i < end; i++)
			values[i - at] = (char)base64_value(s.p[i]);
		buf_resize(&p->values, p->values.n + (end - at));
		next = unwrap ? skip_break(s, end) : end;
	} while (next < s.n && base64_value(s.p[next]) >= 0);
	return end;
}

static void decode_payload(struct payload *p, size_t first)
{
	unsigned bits = 0, count = 0;
	size_t n = 0;
	char *out;

	buf_resize(&p->bytes, 0);
	out = buf_room(&p->bytes, p->values.n);
	for (size_t i = first; i < p->values.n; i++) {
		bits = (bits & 0xff) << 6 | (unsigned)p->values.p[i];
		count += 6;
		if (count >= 8) {
			count -= 8;
			out[n++] = (char)(bits >> count);
		}
	}
	buf_resize(&p->bytes, n);
}

/* Where the text at `at` ends. A lone NUL is taken for half of UTF-16. */
static size_t text_end(struct span bytes, size_t at)
{
	while (at < bytes.n) {
		int32_t c = (unsigned char)bytes.p[at];
		size_t n = c < 0x80 ? 1 : utf8_next(span_skip(bytes, at), &c);

		if (c < ' ' && !is_space(c) && (c || !at || !bytes.p[at - 1]))
			break;
		at += n;
	}
	return at;
}

static void add_decoded(struct view *v, struct payload *p, size_t first,
			size_t shortest)
{
	const struct view_piece *part = p->parts.v;
	struct span bytes;

	decode_payload(p, first);
	bytes = buf_span(&p->bytes);
	for (size_t at = 0, end; at + shortest <= bytes.n; at = end + 1) {
		end = text_end(bytes, at);
		if (end - at < shortest)
			continue;
		for (size_t i = at; i < end; i++) {
			size_t digit = first + i * 4 / 3;

			while (part + 1 < p->parts.v + p->parts.n &&
			       part[1].at <= digit)
				part++;
			if (!bytes.p[i])
				continue;
			go_to(v, part->from + (digit - part->at));
			buf_addc(&v->own, bytes.p[i]);
		}
		/* A blank line, so that no phrase goes on in the next one. */
		buf_adds(&v->own, "\n\n");
	}
}

static inline bool may_break(const unsigned char *at)
{
	return (*at == '\n') | ((*at == '\\') & (at[1] == 'n'));
}

/* Goes back from a break to the start of the word that could go on over it. */
static size_t word_before(struct span s, size_t from, size_t at)
{
	if (s.p[at] == '\n')
		while (at > from && is_one_of(s.p[at - 1], BEFORE_BREAK "+"))
			at--;
	while (at > from && base64_value(s.p[at - 1]) >= 0)
		at--;
	return at;
}

/* Passes over words of under `least` digits, and stops at `end` at the latest.
 */
static size_t skip_short_words(struct span s, size_t at, size_t end,
			       size_t least)
{
	while (at + least <= end) {
		size_t start = at + least;

		while (start > at && base64_value(s.p[start - 1]) >= 0)
			start--;
		if (start == at)
			return at;
		at = start;
	}
	return MAX(at, end);
}

void view_base64(struct view *v, const struct view *parent, size_t shortest,
		 bool unwrap)
{
	struct span s = parent->text;
	size_t next_line = 0, last = 0;
	struct payload p = { 0 };

	begin(v, parent);
	for (size_t at = 0, end; at < s.n; at = end + 1) {
		if (at >= next_line) {
			next_line = skip_to(s, at, may_break) + 1;
			last = word_before(s, at, next_line - 1);
		}
		/* Most words are too short, and do not go on. */
		at = skip_short_words(s, at, last, shortest * 4 / 3);
		end = skip_digits(s, at);
		if (end == at || (end - at < shortest * 4 / 3 &&
				  (!unwrap || skip_break(s, end) == end)))
			continue;
		end = read_payload(&p, s, at, unwrap);
		for (size_t first = 0;
		     first < 4 && first + shortest * 4 / 3 <= p.values.n;
		     first++)
			add_decoded(v, &p, first, shortest);
	}
	v->text = buf_span(&v->own);
	v->differs = true;
	payload_release(&p);
}

/* No word decodes to text for so many digits. */
#define TELLING_DIGITS 16

static bool goes_on_as_prose(struct span rest)
{
	return rest.n && (is_one_of(rest.p[0], ".:!?") ||
			  (rest.n > 1 && is_one_of(rest.p[0], " ,") &&
			   (is_alnum(rest.p[1]) || rest.p[1] == ' ')));
}

/*
 * The digits from `from` up to `to` decode to text, and start in `part`. Adds
 * the extent of the parts that belong to them.
 */
static void add_extent(struct view_extents *out, const struct view *v,
		       const struct payload *p, const struct view_piece *part,
		       size_t from, size_t to)
{
	const struct view_piece *end = p->parts.v + p->parts.n;
	const struct view_piece *first = NULL, *last = NULL;

	for (; part < end && part->at < to; part++) {
		size_t next = part + 1 < end ? part[1].at : p->values.n;
		size_t covered = MIN(next, to) - MAX(part->at, from);
		struct span after =
			span_skip(v->text, part->from + (next - part->at));

		if (covered < TELLING_DIGITS &&
		    (covered < next - part->at || goes_on_as_prose(after)))
			continue;
		first = first ? first : part;
		last = part;
	}
	if (first != last)
		PUSH(*out, (struct view_extent){ view_origin(v, first->from),
						 view_origin(v, last->from) });
}

static void add_extents(struct view_extents *out, const struct view *v,
			struct payload *p, size_t first)
{
	const struct view_piece *part = p->parts.v;

	decode_payload(p, first);
	for (size_t at = 0, end; at < p->bytes.n; at = end + 1) {
		size_t from = first + at * 4 / 3, to;

		end = text_end(buf_span(&p->bytes), at);
		to = first + (end * 4 + 2) / 3;
		while (part + 1 < p->parts.v + p->parts.n && part[1].at <= from)
			part++;
		if (to - from >= TELLING_DIGITS)
			add_extent(out, v, p, part, from, to);
	}
}

void view_wrapped_payloads(const struct view *v, struct view_extents *out)
{
	struct payload p = { 0 };

	for (size_t at = 0; at < v->text.n; at++) {
		if (base64_value(v->text.p[at]) < 0)
			continue;
		at = read_payload(&p, v->text, at, true);
		for (size_t first = 0; first < 4 && p.parts.n > 1; first++)
			add_extents(out, v, &p, first);
	}
	payload_release(&p);
}
