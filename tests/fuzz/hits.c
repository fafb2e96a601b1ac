/* The judge of what a file's text does. */
#include "scanner/rule/hits.h"
#include "scanner/base/utf8.h"
#include "scanner/text/undisguise.h"
#include "tests/fuzz/fuzz.h"

static bool read_input(void *in, const char *path, struct buf *out)
{
	(void)path;
	buf_add(out, *(struct span *)in);
	return true;
}

static void check_hit(const struct hit *hit, size_t lines)
{
	bool has_own = !hit->line;
	size_t previous = 0;

	REQUIRE(strlen(hit->id) == sizeof(hit->id) - 1);
	REQUIRE(hit->at <= hit->statement.n);
	EACH (line, hit->lines) {
		REQUIRE(*line > previous && *line <= lines);
		has_own |= *line == hit->line;
		previous = *line;
	}
	REQUIRE(has_own);
}

static void note_passed(void *passed, size_t id)
{
	((bool *)passed)[id] = true;
}

/* The filter may hold back only what a term would not match. */
static void check_filter(const struct terms *terms, struct span text)
{
	bool *passed = xcalloc(terms->n, sizeof(*passed));
	struct pattern_place place;

	regex_filter_run(terms->filter, text, note_passed, passed);
	EACH (t, *terms)
		REQUIRE(!t->filtered || passed[t - terms->v] ||
			pattern_find_once(term_pattern(t), text, 0, &place) !=
				PATTERN_MATCHED);
	free(passed);
}

void fuzz_hits(struct span in)
{
	static struct rulebook book;
	static struct strings files;
	struct hit_search search = { .book = &book,
				     .context = &in,
				     .files = &files,
				     .read = read_input };
	struct buf valid = { 0 }, plain = { 0 };
	struct lines lines;

	if (!files.n) {
		REQUIRE(rulebook_load(&book, NULL) == 0);
		strings_add(&files, "SKILL.md");
		strings_add(&files, "a.sh");
		strings_add(&files, "test/a.js");
	}
	lines_init(&lines, in);
	EACH (path, files) {
		struct hits hits;

		hits_find(&hits, &search, *path, in);
		EACH (hit, hits)
			check_hit(hit, lines.n);
		hits_release(&hits);
	}
	utf8_repair(&valid, in);
	if (undisguise(&plain, buf_span(&valid))) {
		REQUIRE(is_utf8(buf_span(&plain)));
		check_filter(&book.terms, buf_span(&plain));
	}
	buf_release(&valid);
	buf_release(&plain);
	lines_release(&lines);
	hit_search_release(&search);
}
