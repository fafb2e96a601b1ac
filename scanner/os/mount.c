#include "scanner/os/mount.h"

#include <sys/vfs.h>

#include "scanner/base/base.h"

const char *mount_remote(const char *path)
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
