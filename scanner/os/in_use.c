#include "scanner/os/in_use.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <signal.h>

#include "scanner/base/file.h"
#include "scanner/os/mount.h"

/*
 * A read lease is refused while anyone has the file open for writing. One that
 * is broken before the close sends a signal, and SIGURG is ignored by default.
 */
static bool has_writer(const char *path)
{
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);
	bool refused = fd >= 0 && fcntl(fd, F_SETSIG, SIGURG) == 0 &&
		       fcntl(fd, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN;

	file_close(fd);
	/* A server refuses leases for reasons of its own. */
	return refused && !mount_remote(path);
}

char *in_use_find(const char *path)
{
	char *top[] = { xstrdup(path), NULL }, *found = NULL;
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	const FTSENT *e;

	while (walk && !found && (e = fts_read(walk)))
		if (e->fts_info == FTS_F && has_writer(e->fts_path))
			found = xstrdup(e->fts_path);
	if (walk)
		fts_close(walk);
	free(top[0]);
	return found;
}
