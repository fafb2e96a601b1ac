#include "scanner/git/excludes.h"

#include <fnmatch.h>

#include "scanner/base/utf8.h"

#define ANY_FOLDERS "**"

static void add_names(struct git_excludes *list, struct git_exclude e,
		      struct span line)
{
	struct span name;

	while (span_cut(&line, '/', &name)) {
		PUSH(e.names, span_dup(name));
		if (!line.n && span_is(name, ANY_FOLDERS))
			strings_add(&e.names, "*");
	}
	PUSH(*list, e);
}

/*
 * Git sets aside all before the first wildcard. So if that is two stars which
 * end a name, they cross folders as if they were the whole name.
 */
static void add_crossings(struct git_excludes *list, struct git_exclude e,
			  struct span line)
{
	struct span rest = line, start;
	struct buf other = { 0 };

	while (rest.n && !is_one_of(*rest.p, "*?[\\"))
		rest = span_skip(rest, 1);
	start = span_take(line, line.n - rest.n);
	if (!start.n || span_ends(start, "/") ||
	    !(span_is(rest, ANY_FOLDERS) || span_starts(rest, ANY_FOLDERS "/")))
		return;
	buf_add(&other, start);
	buf_adds(&other, "*/");
	buf_add(&other, rest);
	add_names(list, e, buf_span(&other));
	buf_resize(&other, start.n);
	buf_add(&other, span_skip(rest, strlen(ANY_FOLDERS "/")));
	add_names(list, e, buf_span(&other));
	buf_release(&other);
}

static void add_pattern(struct git_excludes *list, struct span line)
{
	struct git_exclude e = { .negated = span_starts(line, "!") };
	bool anchored;

	line = span_skip(line, e.negated);
	e.folders_only = span_ends(line, "/");
	line.n -= e.folders_only;
	if (!line.n)
		return;
	anchored = span_has(line, "/");
	line = span_skip(line, span_starts(line, "/"));
	if (anchored)
		add_crossings(list, e, line);
	else
		strings_add(&e.names, ANY_FOLDERS);
	add_names(list, e, line);
}

void git_excludes_add(struct git_excludes *list, struct span text)
{
	struct span line;

	text = utf8_skip_bom(text);
	while (span_cut(&text, '\n', &line)) {
		line.n -= span_ends(line, "\r");
		while (span_ends(line, " ") && !span_ends(line, "\\ "))
			line.n--;
		if (!span_starts(line, "#"))
			add_pattern(list, line);
	}
}

void git_excludes_release(struct git_excludes *list)
{
	EACH (e, *list)
		strings_release(&e->names);
	free(list->v);
	*list = (struct git_excludes){ 0 };
}

static bool fits(const struct strings *globs, const struct strings *names)
{
	/* Where to try again, with one more folder for the last "**". */
	size_t g = 0, retry = 0, retry_name = 0;

	for (size_t n = 0; n < names->n;) {
		if (g < globs->n && str_eq(globs->v[g], ANY_FOLDERS)) {
			retry = ++g;
			retry_name = n;
		} else if (g < globs->n &&
			   fnmatch(globs->v[g], names->v[n], 0) == 0) {
			g++;
			n++;
		} else if (retry) {
			g = retry;
			n = ++retry_name;
		} else {
			return false;
		}
	}
	return g == globs->n;
}

enum git_exclusion git_excludes_match(const struct git_excludes *list,
				      const char *path, bool is_folder)
{
	enum git_exclusion result = GIT_UNDECIDED;
	struct span rest = span_of(path), name;
	struct strings names = { 0 };

	while (list->n && span_cut(&rest, '/', &name))
		PUSH(names, span_dup(name));
	for (size_t i = list->n; !result && i-- > 0;) {
		const struct git_exclude *e = &list->v[i];

		if ((is_folder || !e->folders_only) && fits(&e->names, &names))
			result = e->negated ? GIT_INCLUDED : GIT_EXCLUDED;
	}
	strings_release(&names);
	return result;
}
