#include "scanner/text/fence.h"

bool fence_pass(struct span *open, struct span line)
{
	size_t n = 3;

	line = span_trim(line);
	if (open->n) {
		if (!span_eq(span_take(line, open->n), *open))
			return false;
		open->n = 0;
		return true;
	}
	if (!span_starts(line, "```") && !span_starts(line, "~~~"))
		return false;
	while (n < line.n && line.p[n] == line.p[0])
		n++;
	if (span_has(span_skip(line, n), "```"))
		return false;
	*open = span_take(line, n);
	return true;
}

bool fence_applies(const char *path)
{
	return str_in(strrchr(path, '.'), ".md .mdx .markdown");
}
