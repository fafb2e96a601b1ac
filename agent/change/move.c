#include "agent/change/move.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "scanner/base/digest.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

#define CHUNK (256 * (size_t)1024)

/* One end of a move. */
struct end {
	int dir;
	const char *name;
	struct stat st; /* all zeros if nothing is there */
	bool copy_only; /* the original stays */
};

static int fail(int error)
{
	errno = error;
	return -1;
}

static int stat_end(struct end *e)
{
	e->st = (struct stat){ 0 };
	if (fstatat(e->dir, e->name, &e->st, AT_SYMLINK_NOFOLLOW) == 0)
		return 0;
	return errno == ENOENT ? 0 : -1;
}

/* Hashes a file's content, or a link's text. */
static int hash_end(const struct end *e, struct digest *out)
{
	char *link = file_link(e->dir, e->name);
	struct stat st;
	int fd, rc;

	*out = digest_of(span_of(link));
	free(link);
	if (!S_ISREG(e->st.st_mode))
		return 0;
	fd = file_open(e->dir, e->name, O_NOFOLLOW, &st);
	rc = fd < 0 ? -1 : digest_fd(fd, out);
	file_close(fd);
	return rc;
}

static int require_same(const struct end *from, const struct end *to)
{
	struct digest a, b;

	if ((from->st.st_mode ^ to->st.st_mode) & S_IFMT)
		return fail(EEXIST);
	if (hash_end(from, &a) < 0 || hash_end(to, &b) < 0)
		return -1;
	return digest_eq(&a, &b) ? 0 : fail(EEXIST);
}

/* Some file systems keep no modes or times, which is no reason to stop. */
static void copy_attributes(int fd, const struct stat *st)
{
	fchmod(fd, st->st_mode & 07777);
	futimens(fd, (struct timespec[]){ st->st_atim, st->st_mtim });
}

/* Copies a regular file to the temporary name in `dir`. */
static int copy_file(const struct end *from, int dir)
{
	char *chunk = xmalloc(CHUNK);
	struct stat st;
	int in = file_open(from->dir, from->name, O_NOFOLLOW, &st);
	int out = -1, rc = -1;
	ssize_t n = -1;

	if (in >= 0)
		out = openat(dir, OUR_TEMP_FILE,
			     O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	while (out >= 0 && (n = read(in, chunk, CHUNK)) > 0)
		if (file_write_fd(out, (struct span){ chunk, (size_t)n }) < 0)
			break;
	if (n == 0) {
		copy_attributes(out, &st);
		rc = fsync(out);
	}
	file_close(in);
	file_close(out);
	free(chunk);
	return rc;
}

/* Some file systems lack RENAME_NOREPLACE, so callers check `to` first. */
static int rename_new(int dir, const char *name, const struct end *to)
{
	if (renameat2(dir, name, to->dir, to->name, RENAME_NOREPLACE) == 0)
		return 0;
	return errno == EINVAL ? renameat(dir, name, to->dir, to->name) : -1;
}

static int copy(const struct end *from, const struct end *to)
{
	char *link = file_link(from->dir, from->name);
	int rc, error;

	if (link)
		rc = symlinkat(link, to->dir, OUR_TEMP_FILE);
	else if (S_ISREG(from->st.st_mode))
		rc = copy_file(from, to->dir);
	else
		rc = mknodat(to->dir, OUR_TEMP_FILE, from->st.st_mode,
			     from->st.st_rdev);
	free(link);
	if (rc == 0 && rename_new(to->dir, OUR_TEMP_FILE, to) == 0)
		return folder_sync(to->dir);
	error = errno;
	unlinkat(to->dir, OUR_TEMP_FILE, 0);
	return fail(error);
}

static int move(struct end from, struct end to);

static int move_child(int in, int out, const char *name, bool copy_only)
{
	struct end from = { .dir = in, .name = name, .copy_only = copy_only };

	return move(from, (struct end){ .dir = out, .name = name });
}

static int move_folder(const struct end *from, const struct end *to)
{
	struct listing list = { 0 };
	struct stat parent;
	int in, out = -1, rc = -1;

	/* A file system that is mounted here does not belong to the skill. */
	if (fstat(from->dir, &parent) < 0 || parent.st_dev != from->st.st_dev)
		return fail(EBUSY);
	if (!to->st.st_mode) {
		/* Set the mode at once: a crash may come before a chmod. */
		mode_t mask = umask(0), mode = from->st.st_mode & 01777;
		int made = mkdirat(to->dir, to->name, mode | 0700);

		umask(mask);
		if (made < 0)
			return -1;
	}
	in = folder_enter(from->dir, from->name);
	/* SKILL.md goes first, since that takes a skill out of service. */
	if (in >= 0 && (out = folder_enter(to->dir, to->name)) >= 0 &&
	    folder_sync(to->dir) == 0 && listing_read(&list, in) == 0)
		rc = move_child(in, out, SKILL_FILE, from->copy_only);
	EACH (child, list)
		if (rc == 0)
			rc = move_child(in, out, child->name, from->copy_only);
	if (rc == 0 && !to->st.st_mode)
		copy_attributes(out, &from->st);
	if (rc == 0 && !from->copy_only)
		rc = unlinkat(from->dir, from->name, AT_REMOVEDIR);
	listing_release(&list);
	file_close(in);
	file_close(out);
	return rc;
}

static int move(struct end from, struct end to)
{
	/* A crash during a copy leaves a temporary file, at either end. */
	if (!from.copy_only)
		unlinkat(from.dir, OUR_TEMP_FILE, 0);
	unlinkat(to.dir, OUR_TEMP_FILE, 0);
	if (stat_end(&from) < 0 || stat_end(&to) < 0)
		return -1;
	if (!from.st.st_mode)
		return 0;
	if (!to.st.st_mode && !from.copy_only) {
		if (rename_new(from.dir, from.name, &to) == 0)
			return folder_sync(to.dir);
		if (errno != EXDEV)
			return -1;
	}
	if (S_ISDIR(from.st.st_mode))
		return move_folder(&from, &to);
	if ((to.st.st_mode ? require_same(&from, &to) : copy(&from, &to)) < 0)
		return -1;
	return from.copy_only ? 0 : unlinkat(from.dir, from.name, 0);
}

/* Returns 1 if something is there, 0 if not, or -1. */
static int exists(const char *path)
{
	struct end e = { .dir = folder_open_parent(path, false),
			 .name = path_base(path) };
	int rc = e.dir < 0 ? -(errno != ENOENT) : stat_end(&e);

	file_close(e.dir);
	return rc < 0 ? -1 : e.st.st_mode != 0;
}

int move_check(const char *from, const char *to)
{
	int there = exists(from);

	if (there <= 0)
		return there ? -1 : fail(ENOENT);
	there = exists(to);
	return there > 0 ? fail(EEXIST) : there;
}

bool move_is_same(const char *a, const char *b)
{
	struct end x = { .dir = AT_FDCWD, .name = a };
	struct end y = { .dir = AT_FDCWD, .name = b };

	return stat_end(&x) == 0 && stat_end(&y) == 0 &&
	       !S_ISDIR(x.st.st_mode) && x.st.st_size == y.st.st_size &&
	       require_same(&x, &y) == 0;
}

static int transfer(const char *from, const char *to, bool copy_only)
{
	struct end a = { .dir = folder_open_parent(from, false),
			 .name = path_base(from),
			 .copy_only = copy_only };
	struct end b = { .name = path_base(to) };
	int rc;

	if (a.dir < 0)
		return errno == ENOENT ? 0 : -1;
	b.dir = folder_open_parent(to, true);
	rc = b.dir < 0 || move(a, b) < 0 ? -1 : folder_sync(a.dir);
	file_close(a.dir);
	file_close(b.dir);
	return rc;
}

int move_finish(const char *from, const char *to)
{
	return transfer(from, to, false);
}

int move_copy(const char *from, const char *to)
{
	return transfer(from, to, true);
}
