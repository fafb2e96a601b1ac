#include "agent/setup/template.h"

#include "scanner/base/path.h"
#include "scanner/base/rules.h"

struct span template_named(const char *name)
{
	for (const struct rule_file *f = builtin_rules; f->name; f++)
		if (str_eq(path_below(f->name, "setup"), name))
			return (struct span){ (const char *)f->bytes, f->size };
	return span_of("");
}

/* Works in one pass, so that no value is taken for a placeholder. */
void template_fill(struct buf *out, const char *name,
		   const struct placeholder *placeholders, size_t count)
{
	struct span rest = template_named(name);

	while (rest.n) {
		size_t i = 0;

		while (i < count && !span_starts(rest, placeholders[i].name))
			i++;
		if (i < count)
			buf_adds(out, placeholders[i].value);
		else
			buf_addc(out, *rest.p);
		rest = span_skip(rest,
				 i < count ? strlen(placeholders[i].name) : 1);
	}
}
