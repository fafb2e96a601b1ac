#include "scanner/tree/frontmatter.h"

#include "scanner/base/utf8.h"

#define NAME_LENGTH_MAX 255

static struct span unquoted(struct span value)
{
	value = span_trim(value);
	if (value.n && is_one_of(value.p[0], "\"'")) {
		const char quote[] = { value.p[0], '\0' };

		return span_between(value, quote, quote);
	}
	return span_trim(span_take(value, span_find(value, " #")));
}

char *frontmatter_name(struct span bytes)
{
	struct buf scratch = { 0 };
	struct span rest = span_trim(utf8_from_saved(bytes, &scratch));
	struct span line, name = { 0 };
	char *result = NULL;

	if (span_line(&rest, &line) && span_is(span_trim(line), "---"))
		while (!name.n && span_line(&rest, &line) &&
		       !span_is(span_trim(line), "---"))
			if (span_starts(line, "name:"))
				name = unquoted(span_skip(line, 5));
	if (name.n && name.n <= NAME_LENGTH_MAX)
		result = span_dup(name);
	buf_release(&scratch);
	return result;
}
