#include "scanner/source/answer_files.h"

#include <fnmatch.h>
#include <limits.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* How many names in one answer are looked for on the disk. */
#define LOOKUPS_MAX 1024

/* A line of context is known only if its path has no more dashes than this. */
#define DASHES_MAX 32

/* Each folder above a file costs a look at the store. */
#define DEPTH_MAX 32

static bool is_too_deep(struct span name)
{
	size_t depth = 0;

	for (size_t i = 0; i < name.n; i++)
		depth += name.p[i] == '/';
	return depth > DEPTH_MAX;
}

/* The caller frees it. NULL if the name is relative and `dir` is NULL. */
static char *absolute_path(const char *dir, struct span name)
{
	char *text, *path;

	if (!name.n || name.n >= PATH_MAX || memchr(name.p, '\0', name.n) ||
	    is_too_deep(name) || (name.p[0] != '/' && !dir))
		return NULL;
	text = span_dup(name);
	path = path_resolve(dir ? dir : "/", text);
	free(text);
	return path;
}

static size_t file_part(struct answer_parts *out, const char *dir,
			struct span name)
{
	char *path = absolute_path(dir, name);
	size_t part = path && !path_below(path, "/dev")
			      ? parts_find(out, SOURCE_FILE, path)
			      : NO_PART;

	free(path);
	return part;
}

static void add_line(struct answer_parts *out, size_t part, struct span line,
		     struct buf *rest)
{
	if (part != NO_PART) {
		parts_add_line(out, part, line);
	} else {
		buf_add(rest, line);
		buf_addc(rest, '\n');
	}
}

static size_t count_digits(struct span s)
{
	size_t n = 0;

	while (n < s.n && is_digit(s.p[n]))
		n++;
	return n;
}

/* If the text starts with a number and one of `marks`, skips both. */
static bool skip_number(struct span *text, const char *marks)
{
	size_t n = count_digits(*text);

	if (!n || n == text->n || !is_one_of(text->p[n], marks))
		return false;
	*text = span_skip(*text, n + 1);
	return true;
}

/* Is it free of the characters that prose and code have, and paths seldom? */
static bool is_plain_name(struct span name)
{
	for (size_t i = 0; i < name.n; i++)
		if ((unsigned char)name.p[i] <= ' ' ||
		    is_one_of(name.p[i], "\"'`<>|*;={}\\"))
			return false;
	return name.n && count_digits(name) < name.n;
}

static bool looks_like_path(struct span name)
{
	size_t dot = span_find_last(name, ".");

	return span_has(name, "/") ||
	       (dot + 1 < name.n && is_alpha(name.p[dot + 1]));
}

static bool is_on_disk(const char *dir, struct span name, size_t *lookups)
{
	char *path =
		++*lookups <= LOOKUPS_MAX ? absolute_path(dir, name) : NULL;
	struct stat st;
	bool is_file = path && file_stat(path, &st) == 0 && S_ISREG(st.st_mode);

	free(path);
	return is_file;
}

struct grep_reader {
	const struct section *section;
	struct table hits; /* the names that the lines with a match have */
	size_t lookups;
	bool mixed; /* some lines are another program's, such as a log's */
	bool bare;  /* most lines are "path:text", which prose may look like */
};

/* One tool spells a path in two ways: for a match, and for its context. */
static struct span strip_dir(const struct grep_reader *g, struct span line)
{
	const char *dir = g->section->dir;

	if (dir && span_starts(line, dir) &&
	    span_starts(span_skip(line, strlen(dir)), "/"))
		return span_skip(line, strlen(dir) + 1);
	return span_skip(line, span_starts(line, "./") ? 2 : 0);
}

/* git grep puts the revision that it searched before the path. */
static struct span strip_revision(const struct grep_reader *g, struct span line)
{
	struct span rest = line, revision, name;

	if (!(g->section->flags & SECTION_GIT) ||
	    !span_cut(&rest, ':', &revision) || !is_plain_name(revision))
		return line;
	name = span_take(rest, span_find(rest, ":"));
	rest = span_skip(rest, name.n + 1);
	return is_plain_name(name) && looks_like_path(name) &&
			       skip_number(&rest, ":")
		       ? span_skip(line, revision.n + 1)
		       : line;
}

/* Splits a line with a match into the file's name and the file's text. */
static bool read_hit(struct grep_reader *g, struct span line, struct span *name,
		     struct span *text)
{
	bool numbered;

	*name = span_take(line, span_find(span_take(line, PATH_MAX), ":"));
	*text = span_skip(line, name->n + 1);
	/* A shell's own errors start as "zsh:1:". */
	if (name->n == line.n || name->n == PATH_MAX ||
	    span_in(*name, "sh bash zsh (eval)"))
		return false;
	numbered = skip_number(text, ":");
	if (table_get(&g->hits, *name))
		return true;
	if (!numbered && (!g->bare || span_starts(*text, "//") ||
			  count_digits(*text) == text->n))
		return false;
	if (is_plain_name(*name) &&
	    ((numbered && !g->mixed) || looks_like_path(*name)))
		return true;
	return (numbered || looks_like_path(*name)) &&
	       is_on_disk(g->section->dir, *name, &g->lookups);
}

/* A path may have dashes too, so a line of context must name a known file. */
static bool read_context(const struct grep_reader *g, struct span line,
			 struct span *name, struct span *text)
{
	struct span start =
		span_take(line, MIN(span_find(line, ":"), PATH_MAX));
	/* One file's name may be the start of another's. */
	bool is_hit = start.n < line.n && is_plain_name(start);

	for (size_t i = 1, tried = 0;
	     g->hits.n && i < start.n && tried < DASHES_MAX; i++) {
		if (start.p[i] != '-')
			continue;
		tried++;
		*name = span_take(line, i);
		*text = span_skip(line, i + 1);
		if (table_get(&g->hits, *name) &&
		    (skip_number(text, "-") || (g->bare && !is_hit)))
			return true;
	}
	return false;
}

/* Reads "12:text", "L12: text" or "  Line 12: text", as below a heading. */
static bool read_numbered(struct span line, struct span *text)
{
	*text = span_skip(line, span_starts(line, "  Line ")
					? strlen("  Line ")
					: span_starts(line, "L"));
	return skip_number(text, ":-");
}

/* Reads "path", "path:" or "File: path", if a numbered line comes next. */
static bool read_heading(struct grep_reader *g, struct span line,
			 struct span after, struct span *name)
{
	bool labelled = span_starts(line, "File: ");
	struct span next, text;

	if (!span_cut(&after, '\n', &next) || !read_numbered(next, &text))
		return false;
	*name = span_skip(line, labelled ? strlen("File: ") : 0);
	name->n -= span_ends(*name, ":");
	return !span_has(*name, ":") &&
	       (labelled || (is_plain_name(*name) && looks_like_path(*name)) ||
		is_on_disk(g->section->dir, *name, &g->lookups));
}

static bool next_line(struct span *rest, struct span *line)
{
	if (!span_cut(rest, '\n', line))
		return false;
	line->n -= span_ends(*line, "\r");
	return true;
}

/* Notes the files that have a match. Returns false if few lines name one. */
static bool find_hits(struct grep_reader *g, struct span rest)
{
	struct span all = rest, line, name, text;
	size_t lines = 0, named = 0;

	while (next_line(&rest, &line))
		if (read_hit(g, strip_revision(g, strip_dir(g, line)), &name,
			     &text))
			table_put(&g->hits, name, g);
	while (g->bare && next_line(&all, &line)) {
		line = strip_dir(g, line);
		lines += line.n > strlen("--");
		named += read_context(g, line, &name, &text) ||
			 read_hit(g, line, &name, &text);
	}
	return g->hits.n && 2 * named >= lines;
}

void cut_grep(struct answer_parts *out, const struct section *s,
	      struct span text, struct buf *rest)
{
	struct grep_reader g = { .section = s, .mixed = out->mixed };
	struct span line, name, shown, last = { 0 };
	size_t part = NO_PART;
	bool headed = false;

	if (!find_hits(&g, text)) {
		g.bare = true;
		if (!find_hits(&g, text)) {
			table_release(&g.hits, NULL);
			g.bare = false;
		}
	}
	while (next_line(&text, &line)) {
		struct span bare = strip_revision(&g, strip_dir(&g, line));

		if (span_is(line, "--"))
			continue;
		if (headed && read_numbered(line, &shown)) {
			add_line(out, part, shown, rest);
			continue;
		}
		headed = read_heading(&g, line, text, &name);
		if (!headed && !read_context(&g, bare, &name, &shown) &&
		    !read_hit(&g, bare, &name, &shown)) {
			add_line(out, NO_PART, line, rest);
			continue;
		}
		if (!span_eq(name, last))
			part = file_part(out, s->dir, name);
		last = name;
		if (!headed)
			add_line(out, part, part == NO_PART ? line : shown,
				 rest);
	}
	table_release(&g.hits, NULL);
}

void cut_grep_data(struct answer_parts *out, const struct section *s,
		   json_object *data, struct buf *rest)
{
	size_t part = file_part(out, s->dir, json_text(data, "path"));

	if (json_str(data, ""))
		json_strings(data, rest);
	JSON_EACH (item, data)
		cut_grep_data(out, s, item.v, rest);
	JSON_FIELDS (field, data)
		if (part == NO_PART)
			cut_grep_data(out, s, field.val, rest);
		else if (!str_eq(field.key, "path"))
			json_strings(field.val, &out->v[part].text);
}

struct diff_reader {
	const struct section *section;
	struct answer_parts *out;
	/* For the old file and the new one: */
	size_t parts[2];
	size_t left[2]; /* the lines that the hunk has yet to show */
	bool in_hunk;
	bool paired; /* the next line is the "+++" of a "---" */
};

/* Git quotes a name with unusual characters, as C does. */
static void unquote(struct buf *out, struct span name)
{
	for (size_t i = 1; i < name.n && name.p[i] != '"'; i++) {
		struct span code = span_take(span_skip(name, i + 1), 3);

		if (name.p[i] == '\\' && count_digits(code) == 3) {
			buf_addc(out, (char)((code.p[0] & 3) << 6 |
					     (code.p[1] & 7) << 3 |
					     (code.p[2] & 7)));
			i += 3;
		} else {
			i += name.p[i] == '\\' && code.n;
			buf_addc(out, name.p[i]);
		}
	}
}

static bool has_git_prefix(const struct diff_reader *d, struct span name)
{
	return d->section->flags & SECTION_GIT && name.n > 2 &&
	       name.p[1] == '/' && is_one_of(name.p[0], "abciow12");
}

static size_t diff_part(const struct diff_reader *d, struct span name)
{
	struct buf unquoted = { 0 };
	size_t part;

	name = span_take(name, span_find(name, "\t"));
	if (span_starts(name, "\"")) {
		unquote(&unquoted, name);
		name = buf_span(&unquoted);
	}
	if (has_git_prefix(d, name))
		name = span_skip(name, 2);
	part = file_part(d->out, d->section->dir, name);
	buf_release(&unquoted);
	return part;
}

/* The length of one side in "@@ -1,3 +1,4 @@". `sign` is " -" or " +". */
static size_t hunk_length(struct span header, const char *sign)
{
	struct span range = span_between(header, sign, " ");
	int64_t length = 0;

	if (!skip_number(&range, ","))
		return 1;
	return span_number(range, &length) ? (size_t)length : 0;
}

/*
 * Reads a line that names a file or opens a hunk. False for any other. A file's
 * own text may start with "--- " or "+++ ", so those name a file only between
 * hunks, and only as a pair or with git's prefix.
 */
static bool read_header(struct diff_reader *d, struct span line,
			struct span after)
{
	bool between = !d->in_hunk || (!d->left[0] && !d->left[1]);
	bool paired = d->paired;
	bool names = between && has_git_prefix(d, span_skip(line, 4));

	d->paired = between && span_starts(line, "--- ") &&
		    span_starts(after, "+++ ");

	if (span_starts(line, "@@")) {
		d->left[0] = hunk_length(line, " -");
		d->left[1] = hunk_length(line, " +");
	} else if (d->paired || (names && span_starts(line, "--- "))) {
		d->parts[0] = d->parts[1] = diff_part(d, span_skip(line, 4));
	} else if (paired || (names && span_starts(line, "+++ "))) {
		d->parts[1] = diff_part(d, span_skip(line, 4));
	} else {
		return false;
	}
	d->in_hunk = true;
	if (line.p[0] != '@')
		d->left[0] = d->left[1] = 0;
	return true;
}

/* "diff -r a/x b/x" is all that names the files of a plain diff. */
static void read_command(struct diff_reader *d, struct span line)
{
	bool plain =
		span_starts(line, "diff -") && !span_starts(line, "diff --");

	for (int side = 1; side >= 0; side--) {
		size_t space = span_find_last(line, " ");

		d->parts[side] =
			plain ? diff_part(d, span_skip(line, space + 1))
			      : NO_PART;
		line.n = space;
	}
}

void cut_diff(struct answer_parts *out, const struct section *s,
	      struct span text, struct buf *rest)
{
	struct diff_reader d = { s, out, .parts = { NO_PART, NO_PART } };
	struct span line;

	if (s->path && s->other) {
		d.parts[0] = file_part(out, NULL, span_of(s->path));
		d.parts[1] = file_part(out, NULL, span_of(s->other));
	}
	while (next_line(&text, &line)) {
		char mark = (char)(line.n ? line.p[0] : ' ');
		bool in_old = !is_one_of(mark, "+>");
		bool in_new = !is_one_of(mark, "-<");

		if (read_header(&d, line, text) || mark == '\\')
			continue;
		if (span_starts(line, "diff ") || span_starts(line, "commit "))
			read_command(&d, line);
		if (!is_one_of(mark, d.in_hunk ? " +-" : "<>") ||
		    (d.parts[0] == NO_PART && d.parts[1] == NO_PART)) {
			d.in_hunk = false;
			add_line(out, NO_PART, line, rest);
			continue;
		}
		d.left[0] -= in_old && d.left[0];
		d.left[1] -= in_new && d.left[1];
		line = span_skip(line, 1);
		if (in_old)
			add_line(out, d.parts[0], line, rest);
		if (in_new && (!in_old || d.parts[1] != d.parts[0]))
			add_line(out, d.parts[1], line, rest);
	}
}

/* The file that a line is the heading of, for the caller to free; or NULL. */
static char *headed_file(const struct section *s, const struct digest *key,
			 struct span line, size_t *lookups)
{
	struct span name;
	char *path;

	line = span_trim(line);
	if (line.n <= s->before.size + s->after.size)
		return NULL;
	name = span_take(span_skip(line, s->before.size),
			 line.n - s->before.size - s->after.size);
	if (!looks_like_path(name) ||
	    !label_is(s->before, span_take(line, s->before.size), key) ||
	    !label_is(s->after, span_skip(line, line.n - s->after.size), key))
		return NULL;
	path = absolute_path(s->dir, name);
	if (path && (s->path ? fnmatch(s->path, path, FNM_PATHNAME) == 0
			     : is_on_disk(s->dir, name, lookups)))
		return path;
	free(path);
	return NULL;
}

/* A file that is named twice was named by another file's text. */
static bool headings_differ(const struct section *s, const struct digest *key,
			    struct span text)
{
	struct table seen = { 0 };
	size_t lookups = 0;
	bool differ = true;
	struct span line;

	while (differ && next_line(&text, &line)) {
		char *path = headed_file(s, key, line, &lookups);

		differ = !path || table_add(&seen, span_of(path));
		free(path);
	}
	table_release(&seen, NULL);
	return differ && lookups <= LOOKUPS_MAX;
}

void cut_headed(struct answer_parts *out, const struct section *s,
		const struct digest *key, struct span text, struct buf *rest)
{
	size_t part = NO_PART, lookups = 0;
	struct span line;

	if (!headings_differ(s, key, text)) {
		buf_add(rest, text);
		return;
	}
	while (next_line(&text, &line)) {
		char *path = headed_file(s, key, line, &lookups);

		if (path)
			part = parts_find(out, SOURCE_FILE, path);
		else
			add_line(out, part, line, rest);
		free(path);
	}
}
