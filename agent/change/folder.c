#include "agent/change/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define NO_LINK (O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

int folder_enter(int dir, const char *name)
{
	return openat(dir, name, O_RDONLY | NO_LINK);
}

int folder_sync(int dir)
{
	return fsync(dir) < 0 && errno != EINVAL ? -1 : 0;
}

static int mkdir_synced(int dir, const char *name)
{
	int readable, rc;

	if (mkdirat(dir, name, 0777) < 0 && errno != EEXIST)
		return -1;
	readable = folder_enter(dir, ".");
	rc = readable < 0 ? -1 : folder_sync(readable);
	file_close(readable);
	return rc;
}

/* The folders above need not be readable, hence O_PATH. */
int folder_open_parent(const char *path, bool create)
{
	struct span rest = span_of(path), component;
	int dir, readable;

	if (path[0] != '/' || span_has(rest, "/../") ||
	    span_ends(rest, "/..")) {
		errno = EINVAL;
		return -1;
	}
	rest = span_skip(rest, 1);
	dir = open("/", O_PATH | NO_LINK);
	while (dir >= 0 && span_cut(&rest, '/', &component) && rest.n) {
		char *name = span_dup(component);
		int parent = dir;

		dir = openat(parent, name, O_PATH | NO_LINK);
		if (dir < 0 && errno == ENOENT && create &&
		    mkdir_synced(parent, name) == 0)
			dir = openat(parent, name, O_PATH | NO_LINK);
		file_close(parent);
		free(name);
	}
	readable = dir < 0 ? -1 : folder_enter(dir, ".");
	file_close(dir);
	return readable;
}

void folder_prune(const char *path, const char *top)
{
	char *at = xstrdup(path);
	bool gone = true;

	while (gone && path_up(at) && span_of(path_below(at, top)).n) {
		int dir = folder_open_parent(at, false);

		gone = (dir >= 0 &&
			unlinkat(dir, path_base(at), AT_REMOVEDIR) == 0) ||
		       errno == ENOENT;
		file_close(dir);
	}
	free(at);
}

int folder_writable(const char *path)
{
	char *at = xstrdup(path);
	int rc = -1;

	while (path_up(at) && (rc = access(at, W_OK | X_OK)) < 0 &&
	       errno == ENOENT)
		continue;
	free(at);
	return rc;
}

mode_t folder_entry_mode(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st = { 0 };

	lstat(path, &st);
	free(path);
	return st.st_mode;
}

static int remove_one(const char *path, const struct stat *st, int type,
		      struct FTW *at)
{
	(void)st, (void)type, (void)at;
	remove(path);
	return 0;
}

void folder_remove(const char *dir)
{
	nftw(dir, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
