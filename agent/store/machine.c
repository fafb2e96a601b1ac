#include "agent/store/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/store/machine_name.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"

/* The folder need not exist yet. */
static bool is_remote(const char *dir)
{
	char *at = xstrdup(dir);
	bool remote;

	while (access(at, F_OK) < 0 && path_up(at))
		continue;
	remote = filesystem_remote_type(at);
	free(at);
	return remote;
}

/* The server decides which exclusive creation wins, so no lock is needed. */
static int take_ownership(const char *dir, const char *name)
{
	char *path = path_join(dir, MACHINE_FILE);
	char *line = xformat("%s\n", name);
	int fd = -1, rc = 0;

	if (file_mkdirs(dir, 0700) == 0)
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 &&
	    (file_write_fd(fd, span_of(line)) < 0 || fsync(fd) < 0)) {
		rc = error_errno("cannot write '%s'", path);
		unlink(path);
	} else if (fd < 0 && errno != EEXIST && errno != EROFS &&
		   errno != EACCES) {
		/* A folder that cannot be written cannot be damaged. */
		rc = error_errno("cannot make '%s'", path);
	} else if (fd < 0 && errno == EEXIST && access(path, R_OK) < 0) {
		rc = error_errno("cannot read '%s'", path);
	}
	file_close(fd);
	free(line);
	free(path);
	return rc;
}

char *machine_state_dir(const char *usual)
{
	struct machine_name owner;
	char *dir;

	/* An owner counts on a local disk too: it may be a file server's. */
	if (!machine_owner(usual, &owner) && is_remote(usual) &&
	    !*machine_suffix(usual).s &&
	    take_ownership(usual, machine_name().s) < 0)
		return NULL;
	dir = xformat("%s%s", usual, machine_suffix(usual).s);
	if (!str_eq(dir, usual) && access(dir, F_OK) < 0 &&
	    machine_owner(usual, &owner))
		log_note("'%s' belongs to the machine '%s', so this one keeps "
			 "a record of its own; see 'skilltrail doctor'",
			 usual, owner.s);
	return dir;
}
