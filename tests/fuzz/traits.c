/* What is read to say what is new in a pack. */
#include "scanner/rule/traits.h"
#include "scanner/text/diff.h"
#include "scanner/text/excerpt.h"
#include "tests/fuzz/fuzz.h"

static bool wants_all(void *context, struct span text)
{
	(void)context;
	REQUIRE(is_utf8(text));
	return true;
}

static void check_trait(void *lines, const struct trait *t)
{
	REQUIRE(t->line >= 1 && t->line <= *(size_t *)lines);
	REQUIRE(t->at <= t->text.n);
	free(excerpt(t->text, t->at, 80));
}

void fuzz_traits(struct span in)
{
	static const char *const paths[] = { "SKILL.md", "a.sh", "a.py" };
	static struct trait_rules rules;
	size_t lines = text_lines(in);
	struct trait_search search = { &rules, wants_all, check_trait, &lines,
				       .names_only = false };

	if (!rules.hooks.n)
		REQUIRE(trait_rules_load(&rules, NULL) == 0);
	for (size_t i = 0; i < LEN(paths); i++)
		traits_find(&search, paths[i], in);
}
