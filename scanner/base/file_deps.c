#include "scanner/base/file_deps.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* A file's times advance with the kernel's tick, or at worst as FAT's do. */
#define FINE_GRAIN 20
#define COARSE_GRAIN (2 * SECOND)

static struct file_deps *current;
static struct table noted[DEPENDS_ON_REAL + 1];

void file_deps_begin(struct file_deps *f)
{
	*f = (struct file_deps){ 0 };
	current = f;
}

void file_deps_end(void)
{
	for (size_t i = 0; i < LEN(noted); i++)
		table_release(&noted[i], NULL);
	current = NULL;
}

void file_deps_release(struct file_deps *f)
{
	EACH (t, f->tracks)
		free(t->path);
	free(f->tracks.v);
	*f = (struct file_deps){ 0 };
}

static bool is_recent(struct statx_timestamp t)
{
	int64_t age = clock_now() - (t.tv_sec * SECOND + t.tv_nsec / 1000000);

	return llabs(age) <= (t.tv_nsec ? FINE_GRAIN : COARSE_GRAIN);
}

static uint64_t stamp_of_real(const char *path)
{
	char *real = path_real(path);
	uint64_t stamp = hash_bytes(span_of(real));

	free(real);
	return stamp;
}

static uint64_t stamp_of_file(const struct statx *st, bool timed)
{
	const uint64_t which[] = { st->stx_dev_major, st->stx_dev_minor,
				   st->stx_ino, st->stx_mode };
	const int64_t when[] = { st->stx_ctime.tv_sec, st->stx_ctime.tv_nsec,
				 st->stx_mtime.tv_sec, st->stx_mtime.tv_nsec,
				 (int64_t)st->stx_size };

	return hash_bytes(KEY(which)) + (timed ? hash_bytes(KEY(when)) : 0);
}

/* Returns false if a change could yet leave the stamp as it is. */
static bool take_stamp(struct file_dep *t)
{
	/* A network file system would otherwise answer from its cache. */
	int flags = AT_STATX_FORCE_SYNC |
		    (t->aspect == DEPENDS_ON_NAME ? AT_SYMLINK_NOFOLLOW : 0);
	struct statx st;
	bool timed;

	if (t->aspect == DEPENDS_ON_REAL) {
		t->stamp = stamp_of_real(t->path);
		return true;
	}
	if (statx(AT_FDCWD, t->path, flags, STATX_BASIC_STATS, &st) < 0) {
		t->stamp = (uint64_t)errno;
		return true;
	}
	/* A new link may be given the inode of the one that it replaces. */
	timed = t->aspect == DEPENDS_ON_CONTENT || S_ISLNK(st.stx_mode);
	t->shared = !S_ISDIR(st.stx_mode) && st.stx_nlink > 1;
	t->stamp = stamp_of_file(&st, timed);
	return !timed || !is_recent(st.stx_ctime);
}

void file_deps_note(const char *path, enum dep_kind aspect)
{
	struct file_dep t = { .aspect = aspect };

	/* This also stops path_real() from noting what it is asked from here.
	 */
	if (!current || !table_add(&noted[aspect], span_of(path)))
		return;
	t.path = xstrdup(path);
	current->doubtful |= !take_stamp(&t);
	PUSH(current->tracks, t);
}

bool file_dep_holds(const struct file_dep *t)
{
	struct file_dep now = *t;

	take_stamp(&now);
	return now.stamp == t->stamp;
}
