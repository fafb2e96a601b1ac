#include "scanner/tree/imports.h"

#include <limits.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/text/fence.h"

/* What prose may put straight after a path. */
#define PUNCTUATION ".,;:!?)]*_\"'"

struct import_search {
	char *dir;
	struct table seen; /* the paths, as they were spelled */
	size_t room;
	struct strings *out;
};

/* The kernel's files are no text of anyone's, and some never end. */
static bool is_kernel_file(const char *path)
{
	return path_below(path, "/proc") || path_below(path, "/sys") ||
	       path_below(path, "/dev");
}

static void add_path(struct import_search *s, const char *text)
{
	char *path;

	if (!s->room || !*text || !table_add(&s->seen, span_of(text)))
		return;
	path = path_absolute(s->dir, text);
	if (path && strlen(path) < PATH_MAX && !is_kernel_file(path)) {
		PUSH(*s->out, path);
		s->room--;
	} else {
		free(path);
	}
}

/* Reads the path that starts `rest`, and returns its length there. */
static size_t read_import(struct import_search *s, struct span rest)
{
	struct buf text = { 0 };
	size_t n = 0, whole;

	for (; n < rest.n && !is_space(rest.p[n]) && rest.p[n] != '`'; n++) {
		n += span_starts(span_skip(rest, n), "\\ ");
		buf_addc(&text, rest.p[n]);
	}
	buf_resize(&text, span_find(buf_span(&text), "#"));
	add_path(s, buf_str(&text));
	for (whole = text.n;
	     text.n && is_one_of(text.p[text.n - 1], PUNCTUATION);)
		buf_resize(&text, text.n - 1);
	if (text.n < whole)
		add_path(s, buf_str(&text));
	buf_release(&text);
	return n;
}

static void read_line(struct import_search *s, struct span line)
{
	for (size_t i = 0; i < line.n && s->room; i++) {
		struct span rest = span_skip(line, i + 1);

		if (line.p[i] == '`' && span_has(rest, "`"))
			i += span_find(rest, "`") + 1;
		else if (line.p[i] == '@' &&
			 (!i || is_space(line.p[i - 1]) ||
			  is_one_of(line.p[i - 1], "([*_>\"'")))
			i += read_import(s, rest);
	}
}

void imports_find(struct span text, const char *file, size_t most,
		  struct strings *out)
{
	struct import_search s = { .dir = xstrdup(file),
				   .room = most,
				   .out = out };
	struct fence fence = { 0 };
	bool in_comment = false;
	struct span line;

	path_up(s.dir);
	while (s.room && span_line(&text, &line)) {
		if (fence_next(&fence, line) || fence.n)
			continue;
		in_comment |= span_starts(span_trim(line), "<!--");
		if (in_comment) {
			in_comment = !span_has(line, "-->");
			line = span_skip(line, span_find(line, "-->"));
		}
		read_line(&s, line);
	}
	table_release(&s.seen, NULL);
	free(s.dir);
}
