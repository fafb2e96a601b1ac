#include "scanner/os/filesystem.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <sys/vfs.h>

#include "scanner/base/file.h"

const char *filesystem_remote_type(const char *path)
{
	static const struct {
		uint32_t magic;
		const char *name;
	} types[] = {
		{ 0x6969, "NFS" },
		{ 0x517b, "SMB" },
		{ 0xff534d42, "CIFS" },
		{ 0xfe534d42, "SMB2" },
		{ 0x01021997, "9P" }, /* as in WSL 2 */
		{ 0x53464846, "WSL 1" },
		{ 0x65735546, "FUSE" }, /* sshfs, virtiofs, Docker Desktop */
		{ 0x786f4256, "VirtualBox" },
		{ 0x00c36400, "Ceph" },
		{ 0x5346414f, "AFS" },
		{ 0x6b414653, "AFS" }, /* the kernel's own client */
		{ 0x0bd00bd0, "Lustre" },
		{ 0x47504653, "GPFS" },
		{ 0x19830326, "BeeGFS" },
		{ 0x01161970, "GFS2" },
		{ 0x7461636f, "OCFS2" },
	};
	struct statfs fs;

	if (statfs(path, &fs) == 0)
		for (size_t i = 0; i < LEN(types); i++)
			if ((uint32_t)fs.f_type == types[i].magic)
				return types[i].name;
	return NULL;
}

/*
 * A read lease is refused while anyone has the file open for writing. If a
 * lease is broken before we close the file, we get a signal, so ask for SIGURG,
 * which is ignored by default.
 */
static bool take_lease(int fd, int type)
{
	return fcntl(fd, F_SETSIG, SIGURG) == 0 &&
	       fcntl(fd, F_SETLEASE, type) == 0;
}

int filesystem_lease(const char *path)
{
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);
	bool refused;

	if (fd < 0 || take_lease(fd, F_RDLCK))
		return fd;
	/* A file server refuses leases for reasons of its own. */
	refused = errno == EAGAIN && !filesystem_remote_type(path);
	file_close(fd);
	return refused ? LEASE_REFUSED : -1;
}

bool filesystem_lease_holds(int fd)
{
	return fcntl(fd, F_GETLEASE) == F_RDLCK;
}

void filesystem_exclude(int fd, bool others)
{
	int error = errno;

	take_lease(fd, others ? F_WRLCK : F_UNLCK);
	errno = error;
}

static bool has_writer(const char *path)
{
	int fd = filesystem_lease(path);

	file_close(fd);
	return fd == LEASE_REFUSED;
}

char *filesystem_find_open_for_write(const char *path)
{
	char *top[] = { xstrdup(path), NULL }, *busy = NULL;
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	const FTSENT *e;

	while (walk && !busy && (e = fts_read(walk)))
		if (e->fts_info == FTS_F && has_writer(e->fts_path))
			busy = xstrdup(e->fts_path);
	if (walk)
		fts_close(walk);
	free(top[0]);
	return busy;
}
