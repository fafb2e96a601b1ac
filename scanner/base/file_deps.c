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

void file_deps_begin(struct file_deps *deps)
{
	*deps = (struct file_deps){ 0 };
	current = deps;
}

void file_deps_end(void)
{
	for (size_t i = 0; i < LEN(noted); i++)
		table_release(&noted[i], NULL);
	current = NULL;
}

void file_deps_release(struct file_deps *deps)
{
	EACH (dep, deps->list)
		free(dep->path);
	free(deps->list.v);
	*deps = (struct file_deps){ 0 };
}

static uint64_t stamp_of(const struct statx *st, bool timed)
{
	const uint64_t which[] = { st->stx_dev_major, st->stx_dev_minor,
				   st->stx_ino, st->stx_mode };
	const int64_t when[] = { st->stx_ctime.tv_sec, st->stx_ctime.tv_nsec,
				 st->stx_mtime.tv_sec, st->stx_mtime.tv_nsec,
				 (int64_t)st->stx_size };

	return hash_bytes(KEY(which)) + (timed ? hash_bytes(KEY(when)) : 0);
}

/* False if the file is so new that a change might not alter the stamp. */
static bool take_stamp(struct file_dep *dep)
{
	/* A network file system would otherwise answer from its cache. */
	int flags = AT_STATX_FORCE_SYNC |
		    (dep->kind == DEPENDS_ON_NAME ? AT_SYMLINK_NOFOLLOW : 0);
	struct statx st;
	int64_t age;
	bool timed;

	if (dep->kind == DEPENDS_ON_REAL) {
		char *real = path_real(dep->path);

		dep->stamp = hash_bytes(span_of(real));
		free(real);
		return true;
	}
	if (statx(AT_FDCWD, dep->path, flags, STATX_BASIC_STATS, &st) < 0) {
		dep->stamp = (uint64_t)errno;
		return true;
	}

	dep->hard_linked = !S_ISDIR(st.stx_mode) && st.stx_nlink > 1;
	/* A link's times count: a new link may reuse the old inode. */
	timed = dep->kind == DEPENDS_ON_CONTENT || S_ISLNK(st.stx_mode);
	dep->stamp = stamp_of(&st, timed);
	age = clock_now() -
	      (st.stx_ctime.tv_sec * SECOND + st.stx_ctime.tv_nsec / 1000000);
	return !timed ||
	       llabs(age) > (st.stx_ctime.tv_nsec ? FINE_GRAIN : COARSE_GRAIN);
}

void file_deps_note(const char *path, enum dep_kind kind)
{
	struct file_dep dep = { .kind = kind };

	/* The table also stops the recursion through path_real(). */
	if (!current || !table_add(&noted[kind], span_of(path)))
		return;
	dep.path = xstrdup(path);
	current->too_recent |= !take_stamp(&dep);
	PUSH(current->list, dep);
}

bool file_dep_is_current(const struct file_dep *dep)
{
	struct file_dep now = *dep;

	take_stamp(&now);
	return now.stamp == dep->stamp;
}

static bool is_absent(char *path)
{
	struct file_dep dep = { path, ENOENT, DEPENDS_ON_NAME, false };

	return file_dep_is_current(&dep);
}

static void add_single(struct dep_set *set, struct file_dep dep)
{
	EACH (known, set->single.list)
		if (dep.kind == DEPENDS_ON_REAL && known->kind == dep.kind &&
		    known->stamp == dep.stamp && str_eq(known->path, dep.path))
			return;
	dep.path = xstrdup(dep.path);
	PUSH(set->single.list, dep);
}

static struct dep_folder *folder_at(struct dep_set *set, const char *path)
{
	EACH (folder, set->folders)
		if (str_eq(folder->listing.path, path))
			return folder;
	PUSH(set->folders,
	     (struct dep_folder){ .listing = { .path = xstrdup(path),
					       .kind = DEPENDS_ON_CONTENT } });
	return &set->folders.v[set->folders.n - 1];
}

void dep_set_add(struct dep_set *set, const struct file_dep *dep)
{
	struct file_dep dir = { xstrdup(dep->path), .kind = DEPENDS_ON_REAL };
	bool may_be_absent = dep->stamp == ENOENT || dep->kind == dir.kind;
	char *absent = NULL;
	struct stat st;

	/* A ".." could lead back out of what is absent. */
	if (may_be_absent && *dir.path == '/' && !strstr(dir.path, "/.."))
		while (dir.path[1] && is_absent(dir.path)) {
			str_set(&absent, dir.path);
			path_up(dir.path);
		}
	if (absent && dep->kind == dir.kind)
		take_stamp(&dir);
	if (absent && stat(dir.path, &st) == 0 && file_dep_is_current(dep)) {
		strings_add_once(&folder_at(set, dir.path)->absent, absent);
		if (dep->kind == dir.kind)
			add_single(set, dir);
	} else {
		add_single(set, *dep);
	}
	free(absent);
	free(dir.path);
}

void dep_set_release(struct dep_set *set)
{
	file_deps_release(&set->single);
	EACH (folder, set->folders) {
		free(folder->listing.path);
		strings_release(&folder->absent);
	}
	free(set->folders.v);
	*set = (struct dep_set){ 0 };
}

static bool lacks_names(struct dep_folder *f)
{
	uint64_t before = f->listing.stamp;
	bool settled = take_stamp(&f->listing);

	if (f->trusted && f->listing.stamp == before)
		return true;
	f->trusted = false;
	EACH (path, f->absent)
		if (!is_absent(*path))
			return false;
	f->trusted = settled;
	return true;
}

bool dep_set_is_current(struct dep_set *set)
{
	EACH (dep, set->single.list)
		if (!file_dep_is_current(dep))
			return false;
	EACH (folder, set->folders)
		if (!lacks_names(folder))
			return false;
	return true;
}
