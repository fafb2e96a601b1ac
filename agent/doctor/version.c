/*
 * Is a harness newer than its profile? No harness is run: the profile's
 * `version` says what on the disk tells.
 */
#include "agent/doctor/check.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/document.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

/* The newest transcript may have no version in it yet. */
#define NEWEST_FILES 3
/* How much is read from each end of a transcript. */
#define END_BYTES (MIB / 4)
#define VERSION_MAX 32

/* One of `program` and `files` gives paths, and the rest how to read them. */
struct version_source {
	char *harness;
	char *program, *files;
	struct strings packages;
	char *after, *key;
};

/* The highest version that has been found. */
struct sighting {
	char *version, *path;
	bool traces; /* there was something to look at */
};

struct dated_file {
	const char *path;
	int64_t time;
};

static void source_release(struct version_source *s)
{
	free(s->harness);
	free(s->program);
	free(s->files);
	strings_release(&s->packages);
	free(s->after);
	free(s->key);
}

static int add_source(struct version_sources *all, const char *harness,
		      const struct yaml *map)
{
	struct version_source *s;

	PUSH(*all, (struct version_source){ .harness = xstrdup(harness) });
	s = &all->v[all->n - 1];
	if (yaml_check_keys(map, "program files package after key") < 0 ||
	    yaml_copy(map, "program", &s->program) < 0 ||
	    yaml_copy(map, "files", &s->files) < 0 ||
	    yaml_strings(yaml_get(map, "package"), &s->packages) < 0 ||
	    yaml_copy(map, "after", &s->after) < 0 ||
	    yaml_copy(map, "key", &s->key) < 0)
		return -1;
	if (!s->program == !s->files)
		return yaml_fault(map, "expected either 'program' or 'files'");
	return 0;
}

/* A user's profile replaces the built-in one, with its sources. */
static int add_profile(void *context, const struct yaml *root)
{
	const struct yaml *list = yaml_get(root, "version");
	const struct yaml *name = yaml_get(root, "name");
	struct version_sources *all = context;

	if (!name || !name->text)
		return 0;
	EACH (s, *all)
		if (str_eq(s->harness, name->text))
			str_set(&s->harness, NULL);
	if (list && list->type != YAML_LIST)
		return yaml_fault(list, "'version' must be a list");
	for (size_t i = 0; list && i < list->items.n; i++)
		if (add_source(all, name->text, &list->items.v[i]) < 0)
			return -1;
	return 0;
}

void version_sources_release(struct version_sources *all)
{
	EACH (s, *all)
		source_release(s);
	free(all->v);
	*all = (struct version_sources){ 0 };
}

int version_sources_load(struct version_sources *all, const char *user_dir)
{
	*all = (struct version_sources){ 0 };
	if (rules_load(user_dir, "harnesses/*.yaml", add_profile, all) == 0)
		return 0;
	version_sources_release(all);
	return -1;
}

/* The "1.2.3" or "1.2.3-1" that starts the text, to be freed; or NULL. */
static char *version_in(struct span text)
{
	size_t n = 0;

	text = span_skip(text, span_starts(text, "v"));
	while (n < text.n && (is_digit(text.p[n]) ||
			      (n && is_one_of(text.p[n], ".-") &&
			       n + 1 < text.n && is_digit(text.p[n + 1]))))
		n++;
	text = span_take(text, n);
	return span_has(text, ".") && n <= VERSION_MAX ? span_dup(text) : NULL;
}

static void sight(struct sighting *best, struct span text, const char *path)
{
	char *version = version_in(text);

	if (version &&
	    (!best->version || strverscmp(version, best->version) > 0)) {
		str_set(&best->version, version);
		str_set(&best->path, path);
	}
	free(version);
}

/* Looks for the package.json of one of the packages, from the path upwards. */
static void read_package(struct sighting *best, const char *path,
			 const struct strings *packages)
{
	char *dir = xstrdup(path);

	while (path_up(dir)) {
		char *file = path_join(dir, "package.json");
		json_object *root = document_read(file).root;

		if (strings_has(packages, json_text(root, "name").p))
			sight(best, json_text(root, "version"), file);
		json_object_put(root);
		free(file);
	}
	free(dir);
}

/*
 * A line that either end of the piece cuts short is not JSON, and is skipped.
 */
static void read_piece(struct sighting *best, const char *path, int fd,
		       off_t at, const char *key)
{
	char *bytes = xcalloc(1, END_BYTES);
	ssize_t n = pread(fd, bytes, END_BYTES, at);
	struct span rest = { bytes, n > 0 ? (size_t)n : 0 }, line;

	while (span_cut(&rest, '\n', &line)) {
		json_object *record = json_parse(line, NULL);

		sight(best, json_text(record, key), path);
		json_object_put(record);
	}
	free(bytes);
}

static void read_key(struct sighting *best, const char *path, const char *key)
{
	struct stat st;
	int fd;

	if (!span_ends(span_of(path), ".jsonl")) {
		struct documents read = { 0 };
		json_object *root = documents_read_json5(&read, path).root;

		sight(best, json_text(root, key), path);
		json_object_put(root);
		documents_release(&read);
	} else if ((fd = file_open(AT_FDCWD, path, 0, &st)) >= 0) {
		read_piece(best, path, fd, 0, key);
		if (st.st_size > (off_t)END_BYTES)
			read_piece(best, path, fd,
				   st.st_size - (off_t)END_BYTES, key);
		file_close(fd);
	}
}

static void read_path(struct sighting *best, const struct version_source *s,
		      const char *path)
{
	struct span whole = span_of(path);

	best->traces = true;
	if (s->packages.n)
		read_package(best, path, &s->packages);
	if (s->after && span_has(whole, s->after))
		sight(best,
		      span_skip(whole, span_find_last(whole, s->after) +
					       strlen(s->after)),
		      path);
	if (s->key)
		read_key(best, path, s->key);
}

static void read_program(struct sighting *best, const struct version_source *s)
{
	char *found = program_on_path(s->program);
	char *real = found ? realpath(found, NULL) : NULL;

	if (real)
		read_path(best, s, real);
	free(real);
	free(found);
}

static int newest_first(const void *a, const void *b)
{
	return COMPARE(((const struct dated_file *)b)->time,
		       ((const struct dated_file *)a)->time);
}

static void read_files(struct sighting *best, const struct version_source *s)
{
	char *pattern = path_expand(NULL, s->files);
	VEC(struct dated_file) files = { 0 };
	struct strings paths = { 0 };
	struct stat st;

	if (pattern)
		path_glob_any(pattern, &paths);
	EACH (path, paths)
		if (stat(*path, &st) == 0)
			PUSH(files, (struct dated_file){
					    *path, clock_ms(st.st_mtim) });
	SORT(files, newest_first);
	for (size_t i = 0; i < MIN(files.n, NEWEST_FILES); i++)
		read_path(best, s, files.v[i].path);
	free(files.v);
	strings_release(&paths);
	free(pattern);
}

static void report(struct doctor *d, const struct profile *p,
		   const struct sighting *found)
{
	char *checked = version_in(span_of(p->checked));

	if (!checked) {
		check_add(d, CHECK_NOTE,
			  "its profile names no version to compare with%s%s",
			  p->checked ? ": " : "", p->checked ? p->checked : "");
	} else if (!found->version) {
		check_add(d, CHECK_NOTE,
			  "cannot tell its version; its profile was checked "
			  "against %s",
			  checked);
	} else if (strverscmp(found->version, checked) > 0) {
		check_add(d, CHECK_NOTE,
			  "%s, by '%s', is newer than the %s that its profile "
			  "was checked against, and may load by other rules",
			  found->version, found->path, checked);
	} else {
		check_add(d, CHECK_OK, "%s; its profile was checked against %s",
			  found->version, checked);
	}
	free(checked);
}

void check_versions(struct doctor *d)
{
	d->name = "version";
	EACH (p, d->profiles) {
		struct sighting found = { 0 };

		if (!p->home || access(p->home, F_OK) < 0)
			continue;
		EACH (s, d->versions)
			if (str_eq(s->harness, p->name))
				(s->program ? read_program : read_files)(&found,
									 s);
		d->harness = p->name;
		if (found.traces)
			report(d, p, &found);
		free(found.version);
		free(found.path);
	}
	d->harness = NULL;
}
