#include "agent/change/backup_folders.h"

#include <dirent.h>
#include <fcntl.h>

#include "agent/change/move.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

int backup_folders_check(const char *state_dir, const char *dir)
{
	char *state = path_real(state_dir), *real = path_real(dir);
	int rc = 0;

	if (path_below(real, state))
		rc = error_invalid("'%s' is in the state folder; name another",
				   dir);
	free(state);
	free(real);
	return rc;
}

int backup_folders_copy(const char *state_dir, const char *dir)
{
	char *state = path_real(state_dir), *real = path_real(dir);
	int fd = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC), rc = 0;
	struct listing names = { 0 };

	if (fd < 0 || listing_read(&names, fd) < 0)
		rc = error_errno("cannot list '%s'", state);
	EACH (name, names) {
		char *from = path_join(state, name->name);
		char *to = path_join(real, name->name);

		if (name->type == DT_DIR && move_copy(from, to) < 0)
			rc = error_errno("the backup lacks part of '%s'", from);
		free(from);
		free(to);
	}
	listing_release(&names);
	file_close(fd);
	free(state);
	free(real);
	return rc;
}
