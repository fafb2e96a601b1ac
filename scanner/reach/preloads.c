#include "scanner/reach/preloads.h"

#include "scanner/tree/frontmatter.h"

/* How much of a file is searched for the skills that it preloads. */
#define PRELOADS_WITHIN 32768

/* The line, from 1, of the first `name` after the key `skills`. */
static size_t line_of_preload(struct span text, struct span name)
{
	size_t at = span_find(text, "\nskills"), line = 1;
	const char *found = memmem(text.p + at, text.n - at, name.p, name.n);

	for (const char *p = text.p; found && p < found; p++)
		line += *p == '\n';
	return line;
}

/* `names` is separated by commas. */
static void report_names(struct span text, struct span names,
			 preload_fn *report, void *context)
{
	struct mention m = { .kind = MENTION_NAME,
			     .firm = true,
			     .as_skill = true };

	while (span_cut(&names, ',', &m.text)) {
		m.text = span_trim(m.text);
		if (!m.text.n)
			continue;
		m.line = line_of_preload(text, m.text);
		report(context, &m);
	}
}

void preloads_find(struct span text, preload_fn *report, void *context)
{
	struct frontmatter front;
	json_object *skills;

	text = span_take(text, PRELOADS_WITHIN);
	frontmatter_parse(&front, text);
	skills = json_get(front.fields, "skills");
	report_names(text, json_text(skills, ""), report, context);
	JSON_EACH (item, skills)
		report_names(text, json_text(item.v, ""), report, context);
	frontmatter_release(&front);
}
