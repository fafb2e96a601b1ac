#include "agent/store/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/database.h"

/* The most that is copied of one file, and of one skill. */
#define FILE_BYTES_MAX ((int64_t)(16 * MIB))
#define BYTES_MAX ((int64_t)(64 * MIB))
#define FILES_MAX 1000

/*
 * One runtime_save() renews this many bytes of copies, however recent they are.
 * Beyond that, it renews only copies older than RENEWED_AFTER.
 */
#define RENEWED_FREELY ((int64_t)(2 * MIB))
#define RENEWED_AFTER (5 * MINUTE)

/* A write within this time of the last may leave a file's times unchanged. */
#define TIME_GRAIN 20

/* An empty file with this bit stands for a copy that was erased or not made. */
#define ERASED S_ISVTX

struct runtime_copy {
	char *path; /* within the skill */
	struct stat st;
};

struct copies {
	struct runtime_copy *v;
	size_t n, cap;
};

/* The state of one runtime_save(). */
struct saver {
	const struct ignore *ignore;
	const char *from;     /* the skill's folder */
	char *to;	      /* its folder of copies */
	int64_t bytes, files; /* kept so far */
	int64_t renewed;
	struct table kept;
	bool put_off;
};

char *runtime_folder(struct store *s, int64_t skill)
{
	char *own = path_real(store_dir(s));
	char *dir = skill ? xformat("%s/" RUNTIME_AREA "/%lld", own,
				    (long long)skill)
			  : path_join(own, RUNTIME_AREA);

	free(own);
	return dir;
}

static void copies_read(struct copies *list, char *dir)
{
	char *top[] = { dir, NULL };
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	const FTSENT *e;

	*list = (struct copies){ 0 };
	while (walk && (e = fts_read(walk)))
		if (e->fts_info == FTS_F && e->fts_level) {
			char *path = xstrdup(path_below(e->fts_path, dir));

			PUSH(*list,
			     (struct runtime_copy){ path, *e->fts_statp });
		}
	if (walk)
		fts_close(walk);
}

static void copies_release(struct copies *list)
{
	EACH (copy, *list)
		free(copy->path);
	free(list->v);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct runtime_copy *)a)->path,
		      ((const struct runtime_copy *)b)->path);
}

static int newest_first(const void *a, const void *b)
{
	return COMPARE(clock_ms(((const struct runtime_copy *)b)->st.st_mtim),
		       clock_ms(((const struct runtime_copy *)a)->st.st_mtim));
}

static void list_paths(struct store *s, int64_t skill, mode_t erased,
		       struct strings *out)
{
	char *dir = runtime_folder(s, skill);
	struct copies list;

	copies_read(&list, dir);
	SORT(list, by_path);
	EACH (copy, list)
		if ((copy->st.st_mode & ERASED) == erased)
			strings_add(out, copy->path);
	copies_release(&list);
	free(dir);
}

void runtime_list(struct store *s, int64_t skill, struct strings *out)
{
	list_paths(s, skill, 0, out);
}

void runtime_list_uncopied(struct store *s, int64_t skill, struct strings *out)
{
	list_paths(s, skill, ERASED, out);
}

/* All zeros unless the path names a regular file. */
static struct stat stat_of(const char *dir, const char *path,
			   const char *suffix)
{
	char *full = xformat("%s/%s%s", dir, path, suffix);
	struct stat st;

	if (lstat(full, &st) < 0 || !S_ISREG(st.st_mode))
		st = (struct stat){ 0 };
	free(full);
	return st;
}

const char *runtime_journal(const char *path)
{
	for (size_t i = 0; i < DATABASE_JOURNALS; i++)
		if (stat_of("", path, database_journals[i]).st_mode)
			return database_journals[i];
	return NULL;
}

/* Also removes the folders that this leaves empty. */
static void remove_copy(const char *dir, const char *path)
{
	char *at = path_join(dir, path);

	for (unlink(at); path_up(at) && path_below(at, dir) && !rmdir(at);)
		continue;
	free(at);
}

static bool same_time(const struct stat *a, const struct stat *b)
{
	return a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A copy has its original's mtime, and its own ctime says when it was made. */
static bool is_current(const struct stat *copy, const struct stat *file)
{
	if (!copy->st_mode || !file->st_mode)
		return copy->st_mode == file->st_mode;
	return same_time(copy, file) &&
	       (copy->st_mode & ERASED ||
		(copy->st_size == file->st_size &&
		 clock_ms(copy->st_ctim) - clock_ms(file->st_ctim) >
			 TIME_GRAIN));
}

/* Each folder gets the mode of its original, which `restore` puts back. */
static int make_folders(const struct saver *sv, const char *path)
{
	int rc = file_mkdirs(sv->to, 0700);

	for (const char *end = path; !rc && (end = strchr(end + 1, '/'));) {
		char *from =
			xformat("%s/%.*s", sv->from, (int)(end - path), path);
		char *to = xformat("%s/%.*s", sv->to, (int)(end - path), path);
		struct stat st;

		if (lstat(from, &st) < 0 || !S_ISDIR(st.st_mode) ||
		    (mkdir(to, 0700) < 0 && errno != EEXIST) ||
		    chmod(to, (st.st_mode & 0777) | 0700) < 0)
			rc = -1;
		free(from);
		free(to);
	}
	return rc;
}

/* What is appended meanwhile is left for the next time. */
static int copy_file(const char *from, const char *to)
{
	struct stat st;
	int in = file_open(AT_FDCWD, from, O_NOFOLLOW, &st), out = -1, rc = -1;
	int64_t left = in < 0 ? 0 : MIN(st.st_size, FILE_BYTES_MAX);
	ssize_t n = 1;

	unlink(to);
	if (in >= 0)
		out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	while (out >= 0 && left &&
	       (n = sendfile(out, in, NULL, (size_t)left)) > 0)
		left -= n;
	if (out >= 0 && n >= 0 && fchmod(out, (st.st_mode & 0666) | 0400) == 0)
		rc = futimens(out,
			      (struct timespec[]){ st.st_atim, st.st_mtim });
	file_close(in);
	file_close(out);
	return rc;
}

/* A group is a file, numbered 0, and the journals that it has as a database. */
#define GROUP_SIZE (1 + DATABASE_JOURNALS)

static const char *group_suffix(size_t n)
{
	return n ? database_journals[n - 1] : "";
}

/*
 * A database and its journals are of use only if the database did not change
 * while they were copied, so no old copy is replaced until that is known.
 */
static int copy_group(struct saver *sv, const char *path,
		      const struct stat files[GROUP_SIZE])
{
	char *temps[GROUP_SIZE];
	int rc = make_folders(sv, path);
	struct stat after;
	bool torn;

	for (size_t i = 0; i < GROUP_SIZE; i++) {
		char *from =
			xformat("%s/%s%s", sv->from, path, group_suffix(i));

		temps[i] = xformat("%s/../new%s", sv->to, group_suffix(i));
		if (rc == 0 && files[i].st_mode)
			rc = copy_file(from, temps[i]);
		free(from);
	}
	after = stat_of(sv->from, path, "");
	torn = rc < 0 ? errno == ENOENT
		      : !same_time(&after, &files[0]) &&
				database_is_sqlite(AT_FDCWD, temps[0]);
	sv->put_off |= torn;
	for (size_t i = GROUP_SIZE; i--;) {
		char *to = xformat("%s/%s%s", sv->to, path, group_suffix(i));

		if (rc == 0 && !torn && !files[i].st_mode)
			unlink(to);
		else if (rc == 0 && !torn)
			rc = rename(temps[i], to);
		unlink(temps[i]);
		free(temps[i]);
		free(to);
	}
	return torn ? 0 : rc;
}

/* Returns -1 if the file gets no copy, as when too large or a credential. */
static int save_group(struct saver *sv, const char *path)
{
	struct stat files[GROUP_SIZE];
	struct stat old = stat_of(sv->to, path, "");
	bool current = true, secret;
	int64_t bytes = 0;
	char *original;

	if (sv->files == FILES_MAX)
		return -1;
	for (size_t i = 0; i < GROUP_SIZE; i++) {
		struct stat copy = stat_of(sv->to, path, group_suffix(i));

		files[i] = stat_of(sv->from, path, group_suffix(i));
		if (files[i].st_size > FILE_BYTES_MAX)
			return -1;
		bytes += files[i].st_size;
		current &= is_current(&copy, &files[i]);
	}
	if (sv->bytes + bytes > BYTES_MAX)
		return -1;
	sv->bytes += bytes;
	sv->files++;
	table_add(&sv->kept, span_of(path));
	if (current || !files[0].st_mode)
		return 0;
	if (old.st_mode && sv->renewed + bytes > RENEWED_FREELY &&
	    clock_now() - clock_ms(old.st_ctim) < RENEWED_AFTER) {
		sv->put_off = true;
		return 0;
	}
	original = path_join(sv->from, path);
	secret = ignore_credential_file(sv->ignore, AT_FDCWD, original, true);
	free(original);
	if (secret)
		return -1;
	sv->renewed += bytes;
	return copy_group(sv, path, files);
}

/* Keeps the name of a file that has no copy, so that `restore` can warn. */
static void mark_uncopied(struct saver *sv, const char *path)
{
	struct stat old = stat_of(sv->to, path, "");
	char *to;

	if (sv->files == FILES_MAX || old.st_size)
		return;
	sv->files += table_add(&sv->kept, span_of(path));
	to = path_join(sv->to, path);
	if (!old.st_mode && make_folders(sv, path) == 0)
		file_close(open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				0600 | ERASED));
	free(to);
}

/* Copies of files that are gone or now too large get the room that is left. */
static void trim(struct saver *sv)
{
	struct copies list;

	copies_read(&list, sv->to);
	SORT(list, newest_first);
	EACH (copy, list) {
		char *database = database_of_journal(copy->path);

		if (!table_get(&sv->kept, span_of(copy->path)) &&
		    !table_get(&sv->kept, span_of(database)) &&
		    (++sv->files > FILES_MAX ||
		     (sv->bytes += copy->st.st_size) > BYTES_MAX))
			remove_copy(sv->to, copy->path);
		free(database);
	}
	copies_release(&list);
}

bool runtime_save(struct store *s, const struct ignore *ignore, int64_t skill,
		  const char *dir, const struct strings *paths,
		  struct strings *missed)
{
	struct saver sv = { .ignore = ignore,
			    .from = dir,
			    .to = runtime_folder(s, skill) };

	EACH (path, *paths) {
		char *database = database_of_journal(*path);

		if (!database && save_group(&sv, *path) < 0) {
			strings_add(missed, *path);
			mark_uncopied(&sv, *path);
		}
		free(database);
	}
	trim(&sv);
	table_release(&sv.kept, NULL);
	free(sv.to);
	return sv.put_off;
}

int runtime_erase(struct store *s, int64_t skill, const char *path)
{
	char *dir = runtime_folder(s, skill);
	int rc = 0;

	for (size_t i = 0; i < GROUP_SIZE && rc == 0; i++) {
		char *copy = xformat("%s/%s%s", dir, path, group_suffix(i));
		struct stat st = stat_of(dir, path, group_suffix(i));

		if (st.st_mode &&
		    (file_replace(copy, span_of(""), 0600) < 0 ||
		     chmod(copy, 0600 | ERASED) < 0 ||
		     utimensat(AT_FDCWD, copy,
			       (struct timespec[]){ st.st_atim, st.st_mtim },
			       0) < 0))
			rc = error_errno("cannot erase '%s'", copy);
		free(copy);
	}
	free(dir);
	return rc;
}

int64_t runtime_expire(struct store *s, int64_t skill, const char *dir,
		       int64_t time)
{
	char *to = runtime_folder(s, skill);
	struct copies list;
	int64_t count = 0;

	copies_read(&list, to);
	EACH (copy, list)
		if (clock_ms(copy->st.st_mtim) < time &&
		    !(dir && stat_of(dir, copy->path, "").st_mode)) {
			remove_copy(to, copy->path);
			count++;
		}
	copies_release(&list);
	free(to);
	return count;
}

void runtime_clear(struct store *s, int64_t skill)
{
	runtime_expire(s, skill, NULL, NEVER);
}
