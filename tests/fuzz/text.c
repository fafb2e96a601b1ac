/* What pages, skills and instruction files say. */
#include "scanner/base/utf8.h"
#include "scanner/harness/profile.h"
#include "scanner/reach/mention.h"
#include "scanner/rule/rulebook.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"
#include "scanner/text/strip_markup.h"
#include "scanner/text/url.h"
#include "scanner/tree/imports.h"
#include "tests/fuzz/fuzz.h"

static bool is_known(void *text, struct span name)
{
	(void)text;
	return name.n % 2;
}

static void check_mention(void *context, const struct mention *m)
{
	const struct span *text = context;

	REQUIRE(m->text.n && is_within(m->text, *text));
	REQUIRE(m->line >= 1 && m->line <= (size_t)(m->text.p - text->p) + 1);
}

void fuzz_routes(struct span in)
{
	static struct keywords keywords;
	static struct profiles profiles;
	struct mentions m = { &keywords, &profiles.calls, is_known,
			      check_mention, &in };
	struct strings imports = { 0 };

	REQUIRE(profiles.n || profiles_load(&profiles, NULL) == 0);
	REQUIRE(keywords.words.n || keywords_load(&keywords, NULL) == 0);
	mentions_find(&m, in, 1);
	imports_find(in, "/project/CLAUDE.md", SIZE_MAX, &imports);
	EACH (path, imports)
		REQUIRE(**path == '/');
	strings_release(&imports);
}

static bool commands_a_terminal(struct span s)
{
	return span_has(s, "\033") || span_has(s, "\xc2\x9b");
}

void fuzz_markup(struct span in)
{
	struct buf out = { 0 }, scratch = { 0 };
	struct stripped d = { 0 };

	strip_markup(&d, in);
	REQUIRE(d.text.n + d.asides.n <= 4 * in.n + 4);
	utf8_repair(&out, plain_decode(in, &scratch));
	REQUIRE(is_utf8(buf_span(&out)));
	buf_resize(&out, 0);
	utf8_escape(&out, in);
	REQUIRE(!span_has(buf_span(&out), "\n") && is_utf8(buf_span(&out)));
	utf8_escape_controls(&out, in);
	REQUIRE(!commands_a_terminal(buf_span(&out)));
	stripped_release(&d);
	buf_release(&out);
	buf_release(&scratch);
}

static void check_anchor(void *context, const char *kind, struct span token)
{
	const struct span *line = context;

	(void)kind;
	REQUIRE(token.n && is_within(token, *line));
}

/* The rules of `report` are patterns too, and some rest on anchors. */
void fuzz_anchors(struct span in)
{
	static struct rulebook book;
	struct buf valid = { 0 };

	REQUIRE(book.rules.n || rulebook_load(&book, NULL) == 0);
	anchors_find(&book.anchors, in, check_anchor, &in);
	utf8_repair(&valid, in);
	EACH (rule, book.rules) {
		size_t at = 0;

		if (rule_is_about_lines(rule))
			rule_search(&book, rule, buf_span(&valid), &at);
		REQUIRE(at <= valid.n);
	}
	buf_release(&valid);
}

#define PASSWORD "sesame"

static void try_url(const char *url, bool has_password)
{
	char *once = url_redact(url), *twice = url_redact(once);
	struct buf typed = { 0 }, stored = { 0 };

	REQUIRE(!has_password || !strstr(once, PASSWORD));
	REQUIRE(str_eq(once, twice));
	/* A query by the URL as it was typed must find the stored one. */
	url_add_address(&typed, url);
	url_add_address(&stored, once);
	REQUIRE(span_eq(buf_span(&typed), buf_span(&stored)));
	buf_release(&typed);
	buf_release(&stored);
	free(once);
	free(twice);
}

void fuzz_url(struct span in)
{
	char *text = span_dup(in);
	char *url = xformat("https://me:" PASSWORD "@host/%s", text);

	free(url_file_path(text));
	if (url_is(text))
		try_url(text, false);
	try_url(url, !strcasestr(text, PASSWORD));
	free(text);
	free(url);
}

/* Follows a unified diff from `a`, and requires that it arrives at `b`. */
static void require_rebuilds(struct span diff, const struct lines *a,
			     const struct lines *b)
{
	struct span line;
	size_t i = 0, j = 0;

	while (span_line(&diff, &line)) {
		struct span text = span_skip(line, 1);
		char *end;
		size_t start;

		if (span_starts(diff, "\\"))
			text.n--;
		if (line.p[0] == '@') {
			start = strtoul(line.p + strlen("@@ -"), &end, 10);
			start -= strncmp(end, ",0 ", 3) != 0;
			for (REQUIRE(i <= start && start <= a->n); i < start;
			     i++)
				REQUIRE(j < b->n &&
					span_eq(a->v[i], b->v[j++]));
		}
		if (is_one_of(line.p[0], " -"))
			REQUIRE(i < a->n && span_eq(text, a->v[i++]));
		if (is_one_of(line.p[0], " +"))
			REQUIRE(j < b->n && span_eq(text, b->v[j++]));
	}
	REQUIRE(a->n - i == b->n - j);
	while (i < a->n)
		REQUIRE(span_eq(a->v[i++], b->v[j++]));
}

void fuzz_diff(struct span in)
{
	struct lines a = { 0 }, b = { 0 };
	struct buf diff = { 0 };

	lines_init(&a, fuzz_split(&in));
	lines_init(&b, in);
	diff_unified(&diff, lines_text(&a), lines_text(&b));
	require_rebuilds(buf_span(&diff), &a, &b);
	buf_release(&diff);
	lines_release(&a);
	lines_release(&b);
}
