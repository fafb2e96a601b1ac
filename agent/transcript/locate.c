#include "agent/transcript/locate.h"

#include <errno.h>
#include <fnmatch.h>

#include "scanner/base/path.h"

#define PLAIN ".jsonl"
#define COMPRESSED ".zst"

size_t locate_plain_length(const char *file)
{
	struct span name = span_of(file);

	return span_ends(name, PLAIN COMPRESSED) ? name.n - strlen(COMPRESSED)
						 : name.n;
}

char *locate_file(const char *path, struct stat *st)
{
	char *file;

	if (stat(path, st) == 0)
		return xstrdup(path);
	if (errno != ENOENT || !span_ends(span_of(path), PLAIN))
		return NULL;
	file = xformat("%s" COMPRESSED, path);
	if (stat(file, st) < 0)
		str_set(&file, NULL);
	return file;
}

bool locate_goes_by_name(const struct transcript_kind *kind)
{
	return !kind->rows.n && strchr(kind->files, '*');
}

static void add_escaped(struct buf *pattern, const char *text,
			const char *special)
{
	for (; *text; text++) {
		if (is_one_of(*text, special))
			buf_addc(pattern, '\\');
		buf_addc(pattern, *text);
	}
}

/* Adds the real paths of the kind's transcripts that have this name. */
static void find_named(const struct transcript_kind *kind, const char *name,
		       struct strings *found)
{
	struct buf pattern = { 0 };
	struct strings files = { 0 };

	add_escaped(&pattern, kind->folder, "\\[?");
	for (int64_t depth = 0; depth <= kind->depth; depth++) {
		size_t folder = pattern.n;

		buf_addc(&pattern, '/');
		add_escaped(&pattern, name, "\\[?*");
		path_glob_any(buf_str(&pattern), &files);
		buf_adds(&pattern, COMPRESSED);
		path_glob_any(buf_str(&pattern), &files);
		buf_resize(&pattern, folder);
		buf_adds(&pattern, "/*");
	}
	EACH (file, files) {
		char *path = path_real(*file);

		path[locate_plain_length(path)] = '\0';
		strings_add_once(found, path);
		free(path);
	}
	strings_release(&files);
	buf_release(&pattern);
}

char *locate_moved(const struct profile *profile, const char *path)
{
	struct strings found = { 0 };
	struct stat st;
	char *result = locate_file(path, &st);

	if (!result && (errno == ENOENT || errno == ENOTDIR))
		EACH (kind, profile->transcripts)
			if (kind->folder && locate_goes_by_name(kind) &&
			    fnmatch(kind->files, path_base(path), 0) == 0)
				find_named(kind, path_base(path), &found);
	str_set(&result, found.n == 1 ? found.v[0] : path);
	strings_release(&found);
	return result;
}
