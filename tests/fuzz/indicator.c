/* An advisory's indicator, and a file to find it in. */
#include "scanner/text/indicator.h"
#include "scanner/base/error.h"
#include "scanner/text/diff.h"
#include "scanner/text/excerpt.h"
#include "scanner/text/plain.h"
#include "tests/fuzz/fuzz.h"

static void check_search(const struct indicator *x, const char *given,
			 struct span bytes)
{
	struct buf scratch = { 0 };
	struct span text = plain_decode(bytes, &scratch);
	struct indicator_hits hits;
	size_t previous = 0, lines = text_lines(text);

	indicator_search(x, bytes, &hits);
	EACH (hit, hits) {
		REQUIRE(hit->line > previous && hit->line <= hit->last);
		REQUIRE(hit->last <= lines && hit->at <= hit->text.n);
		REQUIRE(!hit->decoded ||
			hit->decoded_at <= strlen(hit->decoded));
		free(excerpt(hit->text, hit->at, 80));
		previous = hit->line;
	}
	REQUIRE(indicator_in(x, bytes) == (hits.n > 0));
	REQUIRE(x->flags || hits.n || !span_has(text, given));
	indicator_hits_release(&hits);
	buf_release(&scratch);
}

void fuzz_indicator(struct span in)
{
	static const unsigned flags[] = { 0, INDICATOR_ANY_CASE,
					  INDICATOR_REGEX, INDICATOR_ADDRESS };
	char *given = span_dup(fuzz_split(&in));

	for (size_t i = 0; i < LEN(flags); i++) {
		struct indicator x;

		if (indicator_init(&x, given, flags[i]) == 0)
			check_search(&x, given, in);
		error_clear();
		indicator_release(&x);
	}
	free(given);
}
