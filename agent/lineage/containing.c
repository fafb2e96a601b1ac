#include "agent/lineage/containing.h"

#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/text/mask.h"
#include "scanner/text/secret.h"
#include "scanner/text/view.h"

/* The blob starts with a salt in hexadecimal, and a newline. */
#define SALT_LINE sizeof(struct digest_text)

/* What is left after so many searches is reported as remaining. */
#define ROUNDS_MAX 8

#define LOST_QUOTE "(no longer on record)"

static bool is_invisible(const char *text)
{
	struct view given = { .text = span_of(text) }, visible;
	bool is;

	view_visible(&visible, &given, TAGS_DROPPED);
	is = !span_trim(visible.text).n;
	view_release(&visible);
	return is;
}

/* As in "cdn.evil.example". Some names of files have that form too. */
static bool is_host(struct span text)
{
	struct span last = span_skip(text, span_find_last(text, ".") + 1);

	return span_word(text, ".-").n == text.n && is_alnum(text.p[0]) &&
	       last.n > 1 && is_alpha(last.p[0]) && !span_has(text, "..");
}

static int start_indicator(struct containing *c, const char *text)
{
	return indicator_init(&c->indicator, text,
			      c->any_case ? INDICATOR_ANY_CASE : 0);
}

int containing_init(struct containing *c, const char *text, bool any_case)
{
	struct digest salt;

	*c = (struct containing){ .any_case = any_case };
	if (start_indicator(c, text) < 0)
		return -1;
	if (is_invisible(text))
		return error_invalid("the text to look for has only invisible "
				     "characters");
	if (!any_case && is_host(buf_span(&c->indicator.text))) {
		indicator_release(&c->indicator);
		c->any_case = true;
		start_indicator(c, text);
	}
	if (getentropy(salt.bytes, sizeof(salt.bytes)) < 0)
		return error_errno("cannot make a salt");
	c->content = xformat("%s\n%s", digest_hex(&salt).s, text);
	c->blob = digest_of(span_of(c->content));
	return 0;
}

void containing_release(struct containing *c)
{
	indicator_release(&c->indicator);
	free(c->content);
	*c = (struct containing){ 0 };
}

void containing_encode(json_object *source, const struct containing *c)
{
	json_set_digest(source, SOURCE_BLOB, &c->blob);
	if (c->any_case)
		json_set_bool(source, "any_case", true);
	if (c->withheld)
		json_set_bool(source, "withheld", true);
}

void containing_decode(struct containing *c, json_object *source)
{
	*c = (struct containing){ .any_case = json_true(source, "any_case"),
				  .withheld = json_true(source, "withheld") };
	digest_from_hex(json_text(source, SOURCE_BLOB), &c->blob);
}

void containing_load(struct containing *c, struct store *s, const char *content)
{
	struct buf bytes = { 0 };

	if (c->content || c->fault)
		return;
	if (content)
		buf_adds(&bytes, content);
	else
		c->fault = blob_read(s, &c->blob, &bytes);
	if (!c->fault && (bytes.n <= SALT_LINE ||
			  start_indicator(c, bytes.p + SALT_LINE) < 0))
		c->fault = BLOB_DAMAGED;
	if (!c->fault)
		c->content = buf_detach(&bytes);
	buf_release(&bytes);
}

const char *containing_text(const struct containing *c)
{
	return c->content ? c->content + SALT_LINE : NULL;
}

bool containing_is_same(const struct containing *a, const struct containing *b)
{
	const struct indicator *x = &a->indicator, *y = &b->indicator;

	return a->content && b->content && x->flags == y->flags &&
	       span_eq(buf_span(&x->text), buf_span(&y->text));
}

bool containing_in(const struct containing *c, struct span bytes)
{
	struct digest hash = { 0 };

	if (c->indicator.is_digest)
		hash = digest_of(bytes);
	return c->content && (indicator_is_digest(&c->indicator, &hash) ||
			      indicator_in(&c->indicator, bytes));
}

/* Compares the place of a byte with that of a line. */
static int compare_line(const void *byte, const void *pline)
{
	const struct span *line = pline;
	const char *at = byte;

	return at < line->p ? -1 : at >= line->p + line->n;
}

static size_t line_of(const struct lines *lines, size_t at)
{
	const struct span *line =
		bsearch(lines_text(lines).p + at, lines->v, lines->n,
			sizeof(*line), compare_line);

	return line ? (size_t)(line - lines->v) : lines->n;
}

/*
 * What is left of a Base64 payload still decodes, so all of it goes if any of
 * its lines is `encoded`.
 */
static void mark_payloads(const struct lines *lines, const uint8_t *encoded,
			  uint8_t *marks)
{
	struct view whole = { .text = lines_text(lines) }, visible;
	struct view_extents payloads = { 0 };

	view_visible(&visible, &whole, TAGS_DROPPED);
	view_wrapped_payloads(&visible, &payloads);
	EACH (payload, payloads) {
		size_t first = line_of(lines, payload->first);
		size_t n = line_of(lines, payload->last) + 1 - first;

		if (memchr(encoded + first, 1, n))
			memset(marks + first, true, n);
	}
	free(payloads.v);
	view_release(&visible);
}

/* Returns false if no line matches. */
static bool mark_matches(const struct containing *c, const struct lines *lines,
			 uint8_t *marks)
{
	uint8_t *encoded = xcalloc(lines->n + 1, 1);
	struct indicator_hits hits;
	bool any;

	indicator_search(&c->indicator, lines_text(lines), &hits);
	any = hits.n;
	EACH (hit, hits)
		for (size_t i = hit->line - 1; i < MIN(hit->last, lines->n);
		     i++) {
			marks[i] = true;
			encoded[i] |= hit->how == INDICATOR_BASE64;
		}
	if (lines->n && memchr(encoded, 1, lines->n))
		mark_payloads(lines, encoded, marks);
	indicator_hits_release(&hits);
	free(encoded);
	return any;
}

/* Searches the lines that have no mark yet, as one text. */
static bool mark_rest(const struct containing *c, const struct lines *lines,
		      uint8_t *marks, uint8_t mark)
{
	uint8_t *found = xcalloc(lines->n + 1, 1);
	struct lines rest = { 0 };
	struct buf text = { 0 };
	struct span left, line;
	bool any;

	for (size_t i = 0; i < lines->n; i++)
		if (!marks[i])
			buf_add(&text, lines->v[i]);
	for (left = buf_span(&text); span_line(&left, &line);)
		PUSH(rest, line);
	any = mark_matches(c, &rest, found);
	for (size_t i = 0, at = 0; i < lines->n; i++)
		if (!marks[i] && found[at++])
			marks[i] = mark;
	lines_release(&rest);
	buf_release(&text);
	free(found);
	return any;
}

/* A match may span lines, so taking some out can join others into a new one. */
uint8_t *containing_lines(const struct containing *c, const struct lines *lines,
			  uint8_t mark)
{
	uint8_t *marks = xcalloc(lines->n + 1, 1);

	for (int round = 0; c->content && round < ROUNDS_MAX; round++)
		if (!mark_rest(c, lines, marks, mark))
			break;
	return marks;
}

/* With no name before it, mask_secrets() takes a token for an id. */
static bool is_bare_token(struct span text)
{
	return span_word(text, "_-+=").n == text.n &&
	       strspn(text.p, "0123456789abcdefABCDEF") < text.n &&
	       secret_shaped(text, SECRET_MIN);
}

char *containing_quote(const struct containing *c)
{
	struct buf quote = { 0 };

	if (!c->content)
		buf_adds(&quote, LOST_QUOTE);
	else if (c->indicator.is_digest)
		buf_adds(&quote, containing_text(c));
	else if (is_bare_token(buf_span(&c->indicator.text)))
		buf_adds(&quote, MASK);
	else
		mask_secrets(&quote, span_of(containing_text(c)));
	return buf_detach(&quote);
}

void containing_describe(json_object *o, const char *key,
			 const struct containing *c)
{
	char *quote = containing_quote(c);

	json_set_str(o, key, quote);
	json_set_bool(o, "ignore_case", c->any_case);
	free(quote);
}

bool containing_of_revocation(struct containing *c, struct store *s,
			      const struct revocation *r)
{
	containing_decode(c, r->source);
	if (!json_get(r->source, SOURCE_BLOB))
		return false;
	containing_load(c, s, r->content);
	return true;
}

void revocation_describe(json_object *o, const char *key, struct store *s,
			 const struct revocation *r)
{
	struct containing c;

	json_set_str(o, "kind", revocation_kind(r));
	if (containing_of_revocation(&c, s, r))
		containing_describe(o, key, &c);
	else
		json_set_str(o, key, revocation_label(r));
	containing_release(&c);
}
