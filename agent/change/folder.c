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

static int make_in(int dir, const char *name)
{
	int readable, rc;

	if (mkdirat(dir, name, 0777) < 0 && errno != EEXIST)
		return -1;
	readable = folder_enter(dir, ".");
	rc = readable < 0 ? -1 : folder_sync(readable);
	file_close(readable);
	return rc;
}

/* Closes `dir`. The folders above need not be ours to list, hence O_PATH. */
static int descend(int dir, struct span component, bool create)
{
	char *name = span_dup(component);
	int next = openat(dir, name, O_PATH | NO_LINK);

	if (next < 0 && errno == ENOENT && create && make_in(dir, name) == 0)
		next = openat(dir, name, O_PATH | NO_LINK);
	file_close(dir);
	free(name);
	return next;
}

int folder_of(const char *path, bool create)
{
	struct span whole = span_of(path), rest = span_skip(whole, 1), name;
	int dir, readable;

	if (path[0] != '/' || span_has(whole, "/../") ||
	    span_ends(whole, "/..")) {
		errno = EINVAL;
		return -1;
	}
	dir = open("/", O_PATH | NO_LINK);
	while (dir >= 0 && span_cut(&rest, '/', &name) && rest.n)
		dir = descend(dir, name, create);
	readable = dir < 0 ? -1 : folder_enter(dir, ".");
	file_close(dir);
	return readable;
}

void folder_prune(const char *path, const char *top)
{
	char *at = xstrdup(path);
	bool gone = true;

	while (gone && path_up(at) && span_of(path_below(at, top)).n) {
		int dir = folder_of(at, false);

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
