#include "agent/rewind/patch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/rewind/folder.h"
#include "agent/store/blob.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

static bool is_file(int dir, const char *name, const struct tree_file *f)
{
	struct digest hash;
	struct stat st;
	int fd = file_open(dir, name, O_NOFOLLOW, &st);
	bool same = fd >= 0 && (st.st_mode & 07777) == f->mode &&
		    st.st_size == f->size && digest_fd(fd, &hash) == 0 &&
		    digest_eq(&hash, &f->hash);

	file_close(fd);
	return same;
}

bool patch_finds(const char *path, const struct tree_file *f)
{
	const char *name = path_base(path);
	int dir = folder_of(path, false);
	char *link = NULL;
	struct stat st;
	bool found;

	if (dir < 0 || fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		found = !f && errno == ENOENT;
	else if (f && f->link)
		found = str_eq(link = file_link(dir, name), f->link);
	else
		found = f && is_file(dir, name, f);
	file_close(dir);
	free(link);
	return found;
}

static char *path_of(const struct step *step, struct tree_pair at)
{
	return path_join(step->path, (at.a ? at.a : at.b)->path);
}

int patch_check(const struct step *step)
{
	struct tree_pair at = { 0 };
	bool fits = true;

	while (fits && tree_next_pair(&at, &step->before, &step->after)) {
		char *path = path_of(step, at);

		fits = patch_finds(path, at.a) || patch_finds(path, at.b);
		free(path);
	}
	errno = PATCH_CHANGED;
	return fits ? 0 : -1;
}

static int write_temp(struct store *s, int dir, const struct tree_file *f)
{
	struct buf content = { 0 };
	int fd = -1, rc = -1;

	if (f->link)
		return symlinkat(f->link, dir, FOLDER_TEMP);
	if (blob_get(s, &f->hash, &content) < 0)
		errno = ENODATA;
	else
		fd = openat(dir, FOLDER_TEMP,
			    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 && file_write_fd(fd, buf_span(&content)) == 0 &&
	    fchmod(fd, f->mode) == 0)
		rc = fsync(fd);
	file_close(fd);
	buf_release(&content);
	return rc;
}

/* The look at the old file comes last, to leave others the least time. */
static int replace(struct store *s, int dir, const char *path,
		   struct tree_pair at)
{
	const char *name = path_base(path);

	if (at.b && write_temp(s, dir, at.b) < 0)
		return -1;
	if (!patch_finds(path, at.a)) {
		errno = PATCH_CHANGED;
		return -1;
	}
	if (at.b ? renameat(dir, FOLDER_TEMP, dir, name)
		 : unlinkat(dir, name, 0))
		return -1;
	return folder_sync(dir);
}

static int patch_file(struct store *s, const char *path, struct tree_pair at)
{
	int dir = folder_of(path, at.b != NULL), rc = 0, error;

	if (dir < 0)
		return !at.b && errno == ENOENT ? 0 : -1;
	unlinkat(dir, FOLDER_TEMP, 0);
	if (!patch_finds(path, at.b))
		rc = replace(s, dir, path, at);
	error = errno;
	if (rc < 0)
		unlinkat(dir, FOLDER_TEMP, 0);
	close(dir);
	errno = error;
	return rc;
}

/* A skill goes out of service first, and comes into service last. */
enum round { REMOVE_MAIN, REMOVE_REST, WRITE_REST, WRITE_MAIN, ROUNDS };

static enum round round_of(struct tree_pair at)
{
	if (at.b)
		return str_eq(at.b->path, SKILL_FILE) ? WRITE_MAIN : WRITE_REST;
	return str_eq(at.a->path, SKILL_FILE) ? REMOVE_MAIN : REMOVE_REST;
}

static int patch_round(struct store *s, const struct step *step,
		       enum round round, const char *top, bool skip_changed)
{
	struct tree_pair at = { 0 };
	int rc = 0;

	while (rc == 0 && tree_next_pair(&at, &step->before, &step->after)) {
		char *path;

		if (round_of(at) != round)
			continue;
		path = path_of(step, at);
		rc = patch_file(s, path, at);
		if (rc < 0 && skip_changed && errno == PATCH_CHANGED)
			rc = 0;
		if (rc == 0 && !at.b)
			folder_prune(path, top);
		free(path);
	}
	return rc;
}

int patch_finish(struct store *s, const struct step *step, bool skip_changed)
{
	char *top = xstrdup(step->path);
	int rc = 0;

	/* A skill's folder goes with the skill, once it is empty. */
	if (tree_find(&step->before, SKILL_FILE) &&
	    !tree_find(&step->after, SKILL_FILE))
		path_up(top);
	for (enum round round = 0; rc == 0 && round < ROUNDS; round++)
		rc = patch_round(s, step, round, top, skip_changed);
	free(top);
	return rc;
}
