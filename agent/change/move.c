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
	bool stays;	/* so that it is only copied */
};

static int fail(int error)
{
	errno = error;
	return -1;
}

static int look(struct end *e)
{
	e->st = (struct stat){ 0 };
	if (fstatat(e->dir, e->name, &e->st, AT_SYMLINK_NOFOLLOW) == 0)
		return 0;
	return errno == ENOENT ? 0 : -1;
}

/* What it holds, or what a link says. */
static int identify(const struct end *e, struct digest *out)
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
	if (identify(from, &a) < 0 || identify(to, &b) < 0)
		return -1;
	return digest_eq(&a, &b) ? 0 : fail(EEXIST);
}

/* Some file systems keep no modes or times, which is no reason to stop. */
static void copy_attributes(int fd, const struct stat *st)
{
	fchmod(fd, st->st_mode & 07777);
	futimens(fd, (struct timespec[]){ st->st_atim, st->st_mtim });
}

static int copy_bytes(int in, int out)
{
	char *chunk = xmalloc(CHUNK);
	ssize_t n;

	while ((n = read(in, chunk, CHUNK)) > 0 &&
	       file_write_fd(out, (struct span){ chunk, (size_t)n }) == 0)
		continue;
	free(chunk);
	return n ? -1 : 0;
}

static int copy_file(const struct end *from, int dir)
{
	struct stat st;
	int in = file_open(from->dir, from->name, O_NOFOLLOW, &st);
	int out =
		in < 0 ? -1
		       : openat(dir, FOLDER_TEMP,
				O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int rc = out < 0 ? -1 : copy_bytes(in, out);

	if (rc == 0) {
		copy_attributes(out, &st);
		rc = fsync(out);
	}
	file_close(in);
	file_close(out);
	return rc;
}

/* Not every file system has RENAME_NOREPLACE. The caller has just looked. */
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
		rc = symlinkat(link, to->dir, FOLDER_TEMP);
	else if (S_ISREG(from->st.st_mode))
		rc = copy_file(from, to->dir);
	else
		rc = mknodat(to->dir, FOLDER_TEMP, from->st.st_mode,
			     from->st.st_rdev);
	free(link);
	if (rc == 0 && rename_new(to->dir, FOLDER_TEMP, to) == 0)
		return folder_sync(to->dir);
	error = errno;
	unlinkat(to->dir, FOLDER_TEMP, 0);
	return fail(error);
}

static int move(struct end from, struct end to);

static int move_child(int from, int to, const char *name, bool stays)
{
	return move((struct end){ .dir = from, .name = name, .stays = stays },
		    (struct end){ .dir = to, .name = name });
}

/* SKILL.md goes first, since that takes a skill out of service. */
static int move_children(int from, int to, bool stays)
{
	struct listing list;
	int rc = listing_read(&list, from);

	if (rc == 0)
		rc = move_child(from, to, SKILL_FILE, stays);
	EACH (child, list)
		if (rc == 0)
			rc = move_child(from, to, child->name, stays);
	listing_release(&list);
	return rc;
}

/* With its mode from the start, since a crash may come before a chmod. */
static int make_like(const struct end *from, const struct end *to)
{
	mode_t mask = umask(0);
	int rc = mkdirat(to->dir, to->name, (from->st.st_mode & 01777) | 0700);

	umask(mask);
	return rc;
}

static int move_folder(const struct end *from, const struct end *to)
{
	struct stat parent;
	int in, out = -1, rc = -1;

	/* What is mounted here is not the skill's to take along. */
	if (fstat(from->dir, &parent) < 0 || parent.st_dev != from->st.st_dev)
		return fail(EBUSY);
	if (!to->st.st_mode && make_like(from, to) < 0)
		return -1;
	in = folder_enter(from->dir, from->name);
	if (in >= 0 && (out = folder_enter(to->dir, to->name)) >= 0 &&
	    folder_sync(to->dir) == 0 &&
	    move_children(in, out, from->stays) == 0) {
		if (!to->st.st_mode)
			copy_attributes(out, &from->st);
		rc = from->stays
			     ? 0
			     : unlinkat(from->dir, from->name, AT_REMOVEDIR);
	}
	file_close(in);
	file_close(out);
	return rc;
}

static int move(struct end from, struct end to)
{
	/* A crash in the middle of a copy leaves one, at either end. */
	if (!from.stays)
		unlinkat(from.dir, FOLDER_TEMP, 0);
	unlinkat(to.dir, FOLDER_TEMP, 0);
	if (look(&from) < 0 || look(&to) < 0)
		return -1;
	if (!from.st.st_mode)
		return 0;
	if (!to.st.st_mode && !from.stays) {
		if (rename_new(from.dir, from.name, &to) == 0)
			return folder_sync(to.dir);
		if (errno != EXDEV)
			return -1;
	}
	if (S_ISDIR(from.st.st_mode))
		return move_folder(&from, &to);
	if ((to.st.st_mode ? require_same(&from, &to) : copy(&from, &to)) < 0)
		return -1;
	return from.stays ? 0 : unlinkat(from.dir, from.name, 0);
}

/* Returns 1 if something is there, 0 if not, or -1. */
static int exists(const char *path)
{
	struct end e = { .dir = folder_of(path, false),
			 .name = path_base(path) };
	int rc = e.dir < 0 ? -(errno != ENOENT) : look(&e);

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

	return look(&x) == 0 && look(&y) == 0 && !S_ISDIR(x.st.st_mode) &&
	       x.st.st_size == y.st.st_size && require_same(&x, &y) == 0;
}

static int transfer(const char *from, const char *to, bool stays)
{
	struct end a = { .dir = folder_of(from, false),
			 .name = path_base(from),
			 .stays = stays };
	struct end b = { .name = path_base(to) };
	int rc;

	if (a.dir < 0)
		return errno == ENOENT ? 0 : -1;
	b.dir = folder_of(to, true);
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
