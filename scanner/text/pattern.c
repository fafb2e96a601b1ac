#include "scanner/text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"

/* A search has a limit on its steps, so that input cannot choose its cost. */
#define STEPS_BASE 10000
#define STEPS_PER_BYTE 100

#define GROUPS_MAX 32

/*
 * PCRE2 starts its count of steps again at each offset where it tries a match.
 * This prefix moves the search for that offset inside the pattern, so that one
 * limit covers every try.
 */
#define SEARCH "(?s:.*?)\\K"

/* A fault is reported against `node`, or else as the user's mistake. */
static pcre2_code *compile(const struct yaml *node, const char *text,
			   uint32_t options)
{
	PCRE2_UCHAR message[256];
	PCRE2_SIZE offset;
	int error;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
			      options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C,
			      &error, &offset, NULL);

	if (code)
		return code;
	pcre2_get_error_message(error, message, sizeof(message));
	if (node)
		yaml_fault(node, "bad pattern, at character %zu: %s", offset,
			   (const char *)message);
	else
		error_invalid("bad regular expression, at character %zu: %s",
			      offset, (const char *)message);
	return NULL;
}

/* Spares the regex most offsets, as PCRE2 would if it did the search. */
static void add_first_bytes(struct buf *out, const pcre2_code *code)
{
	const uint8_t *bits = NULL;
	bool wide = false;

	pcre2_pattern_info(code, PCRE2_INFO_FIRSTBITMAP, &bits);
	if (!bits)
		return;
	buf_adds(out, "(?=[");
	for (unsigned c = 0; c <= UINT8_MAX; c++)
		if (c >= 0x80)
			wide |= bits[c / 8] != 0;
		else if (bits[c / 8] >> c % 8 & 1)
			buf_addf(out, is_alnum((int)c) ? "%c" : "\\x%02x", c);
	buf_adds(out, wide ? "\\x{80}-\\x{10ffff}])" : "\\x00])");
}

static int add(struct pattern *p, const struct yaml *node, const char *text,
	       uint32_t options)
{
	pcre2_code *code;
	struct buf wrapped = { 0 };

	/* Compile it unwrapped first, so that an error's offset is right. */
	if (!(code = compile(node, text, options)))
		return -1;
	buf_adds(&wrapped, SEARCH);
	add_first_bytes(&wrapped, code);
	pcre2_code_free(code);
	buf_addf(&wrapped, "(?:%s\\E%s)", text,
		 options & PCRE2_EXTENDED ? "\n" : "");
	code = compile(node, wrapped.p, options | PCRE2_ANCHORED);
	buf_release(&wrapped);
	if (!code)
		return -1;
	PUSH(p->codes, code);
	if (!p->match) {
		p->match = pcre2_match_data_create(GROUPS_MAX, NULL);
		p->limits = pcre2_match_context_create(NULL);
	}
	if (!p->match || !p->limits)
		die("out of memory");
	return 0;
}

int pattern_add(struct pattern *p, const struct yaml *node)
{
	if (!node)
		return 0;
	if (!span_trim(span_of(node->text)).n)
		return yaml_fault(node, "'%s' needs a single value", node->key);
	return add(p, node, node->text, PCRE2_EXTENDED);
}

int pattern_add_regex(struct pattern *p, const char *text, bool any_case)
{
	struct buf regex = { 0 };
	int rc;

	/* A leading .* changes no answer, and would be tried at each offset. */
	if (span_starts(span_of(text), ".*") && !is_one_of(text[2], "*+?{"))
		text += strlen(".*");
	/* To grep(1), \< and \> are the ends of a word. */
	for (; *text; text++) {
		buf_addc(&regex, *text);
		if (*text == '\\' && text[1]) {
			text++;
			buf_addc(&regex,
				 *(is_one_of(*text, "<>") ? "b" : text));
		}
	}
	rc = add(p, NULL, buf_str(&regex), any_case ? PCRE2_CASELESS : 0);
	buf_release(&regex);
	return rc;
}

void pattern_release(struct pattern *p)
{
	EACH (code, p->codes)
		pcre2_code_free(*code);
	free(p->codes.v);
	pcre2_match_data_free(p->match);
	pcre2_match_context_free(p->limits);
}

static void read_place(const struct pattern *p, struct span line, size_t groups,
		       struct pattern_place *place)
{
	const PCRE2_SIZE *at = pcre2_get_ovector_pointer(p->match);

	*place = (struct pattern_place){ at[0], at[1], span_of("") };
	if (groups > 1)
		place->group = span_skip(span_take(line, at[2 * groups - 1]),
					 at[2 * groups - 2]);
}

/* Some scans cost no steps, so only overlapping windows keep them short. */
static enum pattern_match search_code(const struct pattern *p, pcre2_code *code,
				      struct span line, size_t from, bool once,
				      struct pattern_place *place)
{
	static bool denied;
	size_t compiled = 0;

	/*
	 * Most patterns are never tried, so each is compiled at its first use.
	 * Where executable memory is denied, the interpreter takes over.
	 */
	pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &compiled);
	if (!compiled && !denied)
		denied = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) < 0;
	for (;; from += PATTERN_REACH) {
		size_t end = utf8_boundary(line, from + 2 * PATTERN_REACH);
		int rc;

		pcre2_set_match_limit(
			p->limits,
			STEPS_BASE + STEPS_PER_BYTE * (uint32_t)(end - from));
		rc = pcre2_match(code, (PCRE2_SPTR)line.p, end,
				 utf8_boundary(line, from),
				 PCRE2_NO_UTF_CHECK |
					 (end < line.n ? PCRE2_NOTEOL : 0),
				 p->match, p->limits);
		if (rc >= 0) {
			read_place(p, line, (size_t)rc, place);
			return PATTERN_MATCHED;
		}
		if (rc != PCRE2_ERROR_NOMATCH)
			return PATTERN_GAVE_UP;
		if (once || end == line.n)
			return PATTERN_NO_MATCH;
	}
}

static enum pattern_match search(const struct pattern *p, struct span line,
				 size_t from, bool once,
				 struct pattern_place *place)
{
	enum pattern_match result = PATTERN_NO_MATCH;

	EACH (code, p->codes) {
		enum pattern_match one =
			search_code(p, *code, line, from, once, place);

		if (one == PATTERN_MATCHED)
			return one;
		result = MAX(result, one);
	}
	return result;
}

enum pattern_match pattern_find(const struct pattern *p, struct span line,
				size_t from, struct pattern_place *place)
{
	return search(p, line, from, false, place);
}

enum pattern_match pattern_find_once(const struct pattern *p, struct span line,
				     size_t from, struct pattern_place *place)
{
	return search(p, line, from, true, place);
}

enum pattern_match pattern_search(const struct pattern *p, struct span line,
				  size_t *at)
{
	struct pattern_place place;
	enum pattern_match result = pattern_find(p, line, 0, &place);

	if (result == PATTERN_MATCHED)
		*at = place.start;
	return result;
}
