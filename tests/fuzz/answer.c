/* A command, and its answer to cut into parts. */
#include "scanner/source/answer.h"
#include "scanner/shell/shell.h"
#include "scanner/source/answer_summary.h"
#include "tests/fuzz/fuzz.h"

static void check_cut(const struct sections *sections, struct span text)
{
	struct call_answer a = { .text = text, .sections = sections };
	struct answer_parts parts = { 0 };
	size_t named = 0;

	REQUIRE(answer_cut(&a, &parts) == (parts.n > 0));
	EACH (part, parts) {
		const char *locator = part->place.locator;

		REQUIRE(part->first < part->end && part->end <= sections->n);
		REQUIRE(!locator || (part->place.kind == SOURCE_FILE
					     ? *locator == '/'
					     : is_page(span_of(locator))));
		REQUIRE(!locator || answer_through(&a, part).locator);
		named += locator != NULL;
	}
	REQUIRE(named <= PARTS_MAX);
	parts_release(&parts);
}

void fuzz_answer(struct span in)
{
	struct action a = { 0 };

	shell_describe(&a, "/nowhere", fuzz_split(&in));
	/* The command may name any file, and none is to be read. */
	EACH (s, a.sections)
		s->flags &= ~(unsigned)SECTION_VERBATIM;
	check_cut(&a.sections, in);
	action_release(&a);
	sections_add(&a.sections, SECTION_PAGES, "search", NULL);
	check_cut(&a.sections, in);
	action_release(&a);
}
