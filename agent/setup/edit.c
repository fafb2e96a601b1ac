#include "agent/setup/edit.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define EDIT_MAX (4 * MIB)

int edit_open(struct edit *e, const char *path)
{
	struct stat st;
	int fd, rc;

	*e = (struct edit){ .path = xstrdup(path),
			    .backup_path = xformat("%s.skilltrail.bak", path) };
	e->linked = lstat(path, &st) == 0 && S_ISLNK(st.st_mode);
	fd = file_open(AT_FDCWD, path, 0, &e->st);
	if (fd < 0 && errno == ENOENT)
		return e->linked ? error_invalid("'%s' is a link to nothing",
						 path)
				 : 0;
	if (fd < 0 && errno == EINVAL)
		return error_invalid("'%s' is not a regular file", path);
	e->exists = true;
	rc = fd < 0 ? -1 : file_read_fd(fd, &e->before, EDIT_MAX);
	file_close(fd);
	if (rc < 0 && errno == EFBIG)
		return error_invalid("'%s' is larger than %zu MiB", path,
				     EDIT_MAX / MIB);
	return rc < 0 ? error_errno("cannot read '%s'", path) : 0;
}

void edit_release(struct edit *e)
{
	free(e->path);
	free(e->backup_path);
	buf_release(&e->before);
	buf_release(&e->after);
	*e = (struct edit){ 0 };
}

int edit_read_backup(const struct edit *e, struct buf *out)
{
	if (file_read(e->backup_path, out, EDIT_MAX) == 0)
		return 1;
	return errno == ENOENT
		       ? 0
		       : error_errno("cannot read '%s'", e->backup_path);
}

void edit_plan(struct edit *e, struct span text)
{
	buf_resize(&e->after, 0);
	buf_add(&e->after, text);
	if (!e->exists)
		e->action = EDIT_CREATE;
	else if (!span_eq(text, buf_span(&e->before)))
		e->action = EDIT_MODIFY;
}

int edit_plan_generated(struct edit *e, struct span text, bool undo)
{
	if (e->exists && !span_has(buf_span(&e->before), TEMPLATE_MARK))
		return undo ? 0
			    : error_invalid(
				      "'%s' was not written by skilltrail; "
				      "move it away first",
				      e->path);
	/* A file that differs from the template may hold the user's edits. */
	if (e->exists && !span_eq(text, buf_span(&e->before)))
		e->backup = BACKUP_MAKE;
	if (!undo)
		edit_plan(e, text);
	else if (e->exists)
		e->action = EDIT_REMOVE;
	return 0;
}

static int remove_file(const char *path)
{
	if (unlink(path) == 0 || errno == ENOENT)
		return 0;
	return error_errno("cannot remove '%s'", path);
}

static int overwrite(const char *path, struct span text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), rc = -1;

	if (fd >= 0 && file_write_fd(fd, text) == 0 &&
	    ftruncate(fd, (off_t)text.n) == 0)
		rc = fsync(fd);
	file_close(fd);
	return rc;
}

static int write_file(const struct edit *e)
{
	char *real = path_real(e->path), *dir = xstrdup(real);
	struct span text = buf_span(&e->after);
	int rc;

	path_up(dir);
	if (!e->exists)
		rc = file_mkdirs(dir, 0700) < 0
			     ? -1
			     : file_replace(real, text, 0600);
	else if (e->st.st_nlink > 1 || e->st.st_uid != geteuid() ||
		 e->st.st_gid != getegid())
		/* A new file would lose its other names, or its owner. */
		rc = overwrite(real, text);
	else
		rc = file_replace(real, text, e->st.st_mode & ALLPERMS);
	if (rc < 0)
		error_errno("cannot write '%s'", e->path);
	free(dir);
	free(real);
	return rc;
}

int edit_apply(const struct edit *e)
{
	if (e->action == EDIT_NONE)
		return 0;
	/* A rename would get round a file's being read-only. */
	if (e->action == EDIT_MODIFY && access(e->path, W_OK) < 0)
		return error_errno("cannot write '%s'", e->path);
	if (e->backup == BACKUP_MAKE && !e->exists &&
	    remove_file(e->backup_path) < 0)
		return -1;
	/* Settings can hold keys, so the backup is private. */
	if (e->backup == BACKUP_MAKE && e->exists &&
	    file_replace(e->backup_path, buf_span(&e->before), 0600) < 0)
		return error_errno("cannot write '%s'", e->backup_path);
	if (e->action == EDIT_REMOVE ? remove_file(e->path) : write_file(e))
		return -1;
	return e->backup == BACKUP_DROP ? remove_file(e->backup_path) : 0;
}
