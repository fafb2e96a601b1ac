#include "scanner/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/table.h"

const char *path_home(void)
{
	const char *home = getenv("HOME");

	return home && home[0] == '/' ? home : NULL;
}

bool path_holds_home(const char *dir)
{
	return path_below(path_home() ? path_home() : "/", dir);
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_join(const char *dir, const char *name)
{
	size_t n = strlen(dir), size = strlen(name) + 1;
	char *path = memcpy(xmalloc(n + 1 + size), dir, n + 1);

	if (n && *name && dir[n - 1] != '/')
		path[n++] = '/';
	memcpy(path + n, name, size);
	return path;
}

bool path_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash || str_eq(path, "/"))
		return false;
	slash[slash == path] = '\0';
	return true;
}

const char *path_below(const char *path, const char *dir)
{
	size_t n = strlen(dir);

	while (n && dir[n - 1] == '/')
		n--;
	if (strncmp(path, dir, n) != 0 || (path[n] && path[n] != '/'))
		return NULL;
	return path + n + (path[n] == '/');
}

static void add_components(struct buf *out, const char *path)
{
	struct span rest = span_of(path), name;

	while (span_cut(&rest, '/', &name)) {
		if (!name.n || span_is(name, "."))
			continue;
		buf_addc(out, '/');
		buf_add(out, name);
	}
}

void *table_get_nearest(const struct table *t, const char *path)
{
	char *dir = xstrdup(path);
	void *value;

	while (!(value = table_get(t, span_of(dir))) && path_up(dir))
		continue;
	free(dir);
	return value;
}

struct stat stat_nearest(const char *path,
			 int (*fn)(const char *, struct stat *))
{
	char *at = xstrdup(path);
	struct stat st = { 0 };

	while (fn(at, &st) < 0 && path_up(at))
		continue;
	free(at);
	return st;
}

char *path_match_start(const char *pattern, const char *path)
{
	struct span wanted = span_of(pattern), rest = span_of(path);
	struct span part, name = { path, 0 };

	while (span_cut(&wanted, '/', &part))
		if (!span_cut(&rest, '/', &name) ||
		    !(span_is(part, "*") || span_eq(part, name)))
			return NULL;
	return span_dup(
		(struct span){ path, (size_t)(name.p - path) + name.n });
}

char *path_absolute(const char *dir, const char *path)
{
	struct buf out = { 0 };

	if (path[0] == '~' && (!path[1] || path[1] == '/')) {
		dir = path_home();
		path++;
	} else if (path[0] == '/') {
		dir = "/";
	}
	if (!dir || dir[0] != '/')
		return NULL;
	add_components(&out, dir);
	add_components(&out, path);
	if (!out.n)
		buf_addc(&out, '/');
	return buf_detach(&out);
}

char *path_resolve(const char *dir, const char *path)
{
	char *whole = path_join(path[0] == '/' ? "" : dir, path);
	struct span rest = span_of(whole), name;
	struct buf out = { 0 };

	while (span_cut(&rest, '/', &name))
		if (span_is(name, ".."))
			buf_resize(&out, span_find_last(buf_span(&out), "/"));
		else if (name.n && !span_is(name, "."))
			buf_addf(&out, "/%.*s", (int)name.n, name.p);
	if (!out.n)
		buf_addc(&out, '/');
	free(whole);
	return buf_detach(&out);
}

char *path_from_cwd(const char *path)
{
	char *cwd = getcwd(NULL, 0), *absolute = path_absolute(cwd, path);

	free(cwd);
	return absolute;
}

void path_split_list(const char *list, struct strings *out)
{
	struct span rest = span_of(list), item;

	while (span_cut(&rest, ':', &item)) {
		char *given = span_dup(item);
		char *path = *given ? path_from_cwd(given) : NULL;

		if (path)
			PUSH(*out, path);
		free(given);
	}
}

/* Cuts the path after its first missing component, to save time. */
static void cut_at_missing(char *path)
{
	for (char *p = path; *p && (p = strchr(p + 1, '/')); *p = '/') {
		*p = '\0';
		if (access(path, F_OK) < 0)
			return;
	}
}

char *path_real(const char *path)
{
	char *head, *real;
	struct span rest, name;
	struct buf out = { 0 };

	if (strlen(path) >= PATH_MAX)
		return xstrdup(path);
	file_deps_note(path, DEPENDS_ON_REAL);
	head = xstrdup(path);
	while (!(real = realpath(head, NULL)) && path_up(head))
		cut_at_missing(head);
	buf_adds(&out, real ? real : head);
	rest = span_of(path + strlen(head));
	while (span_cut(&rest, '/', &name)) {
		if (span_is(name, "..") && out.n) {
			path_up(out.p);
			out.n = strlen(out.p);
		} else if (name.n) {
			buf_adds(&out, out.n > 1 ? "/" : "");
			buf_add(&out, name);
		}
	}
	free(head);
	free(real);
	return buf_detach(&out);
}

char *path_real_dir(const char *path)
{
	char *dir, *real, *joined;

	if (str_eq(path_base(path), ".."))
		return path_real(path);
	dir = xstrdup(path);
	path_up(dir);
	real = path_real(dir);
	joined = path_join(real, path_base(path));
	free(dir);
	free(real);
	return joined;
}

/* Replaces the dangling link in a real path by its text, or returns NULL. */
static char *follow_dangling(const char *path)
{
	char *at = xstrdup(path), *text, *next = NULL;

	while (!(text = file_link(AT_FDCWD, at)) && path_up(at))
		continue;
	if (text) {
		char *rest = xformat("%s%s", text, path + strlen(at));

		path_up(at);
		next = *text == '/' ? xstrdup(rest) : path_join(at, rest);
		free(rest);
	}
	free(text);
	free(at);
	return next;
}

char *path_real_dangling(const char *path)
{
	char *real = path_real(path), *next;

	for (int i = 0; i < LINKS_MAX && (next = follow_dangling(real)); i++) {
		free(real);
		real = path_real(next);
		free(next);
	}
	return real;
}

static const char *assumed_name, *assumed_value;

void variable_assume(const char *name, const char *value)
{
	assumed_name = name;
	assumed_value = value;
}

const char *variable_get(const char *name)
{
	return str_eq(name, assumed_name) ? assumed_value : getenv(name);
}

char *variables_expand(const char *pattern)
{
	struct span rest = span_of(pattern);
	struct buf out = { 0 };

	while (span_has(rest, "${")) {
		struct span reference = span_between(rest, "${", "}");
		size_t at = span_find(rest, "${");
		size_t split = span_find(reference, ":-");
		char *name = span_dup(span_take(reference, split));
		struct span value = span_of(variable_get(name));

		free(name);
		if (!value.n)
			value = span_skip(reference, split + 2);
		if (!value.n) {
			buf_release(&out);
			return NULL;
		}
		buf_add(&out, span_take(rest, at));
		buf_add(&out, value);
		rest = span_skip(rest, at + reference.n + 3);
	}
	buf_add(&out, rest);
	return buf_detach(&out);
}

char *path_expand(const char *dir, const char *pattern)
{
	char *text = variables_expand(pattern);
	char *path = text ? path_absolute(dir, text) : NULL;

	free(text);
	return path;
}

void path_glob_last(const char *pattern, struct strings *out)
{
	char *dir = xstrdup(pattern);
	struct dirent **names = NULL;
	struct stat st;
	int n = 0;

	if (strchr(path_base(pattern), '*') && path_up(dir)) {
		file_deps_note(dir, DEPENDS_ON_CONTENT);
		n = scandir(dir, &names, NULL, versionsort);
	} else if (file_lstat(pattern, &st) == 0 ||
		   (errno != ENOENT && errno != ENOTDIR)) {
		strings_add(out, pattern);
	}
	for (int i = 0; i < n; i++) {
		if (fnmatch(path_base(pattern), names[i]->d_name, FNM_PERIOD) ==
		    0)
			PUSH(*out, path_join(dir, names[i]->d_name));
		free(names[i]);
	}
	free(names);
	free(dir);
}

static void *open_dir(const char *path)
{
	file_deps_note(path, DEPENDS_ON_CONTENT);
	return opendir(path);
}

static struct dirent *read_dir(void *dir)
{
	return readdir(dir);
}

static void close_dir(void *dir)
{
	closedir(dir);
}

void path_glob_any(const char *pattern, struct strings *out)
{
	glob_t matches = { .gl_opendir = open_dir,
			   .gl_readdir = read_dir,
			   .gl_closedir = close_dir,
			   .gl_stat = file_stat,
			   .gl_lstat = file_lstat };

	if (glob(pattern, GLOB_ALTDIRFUNC, NULL, &matches) == 0)
		for (size_t i = 0; i < matches.gl_pathc; i++)
			strings_add(out, matches.gl_pathv[i]);
	globfree(&matches);
}

void path_abbreviate(struct buf *out, const char *path)
{
	const char *home = path_home();
	const char *rest = home && home[1] ? path_below(path, home) : NULL;

	if (rest)
		buf_adds(out, *rest ? "~/" : "~");
	buf_adds(out, rest ? rest : path);
}
