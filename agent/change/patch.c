#include "agent/change/patch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/change/folder.h"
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

static char *folder_path(const struct step *step, const char *name)
{
	return path_join(step->path, str_eq(name, ".") ? "" : name);
}

/* Opens one of the step's folders. With `create`, a new one is private. */
static int open_folder(const struct step *step, const char *name, bool create)
{
	char *path = folder_path(step, name);
	int parent = folder_of(path, create), dir = -1;

	if (parent >= 0 &&
	    (!create || (mkdirat(parent, path_base(path), 0700) == 0
				 ? folder_sync(parent) == 0
				 : errno == EEXIST)))
		dir = folder_enter(parent, path_base(path));
	file_close(parent);
	free(path);
	return dir;
}

/* A folder that someone has given a third mode must not lose it. */
static bool folders_fit(const struct step *step)
{
	bool fit = true;

	EACH (after, step->after.folders) {
		const struct tree_folder *before =
			tree_find_folder(&step->before, after->path);
		int dir = before ? open_folder(step, after->path, false) : -1;
		struct stat st;

		if (dir >= 0 && fstat(dir, &st) == 0)
			fit &= (st.st_mode & 07777) == before->mode ||
			       (st.st_mode & 07777) == after->mode;
		file_close(dir);
	}
	return fit;
}

int patch_check(const struct step *step)
{
	struct tree_pair at = { 0 };
	bool fits = folders_fit(step);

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

/* Gives a folder the bits `set`, and of those that it has, `kept`. */
static int change_mode(const struct step *step, const char *name, bool create,
		       unsigned kept, unsigned set)
{
	int dir = open_folder(step, name, create), rc;
	struct stat st;

	if (dir < 0)
		return !create && (errno == ENOENT || errno == ENOTDIR) ? 0
									: -1;
	rc = fstat(dir, &st);
	set |= st.st_mode & kept & 07777;
	if (rc == 0 && (st.st_mode & 07777) != set)
		rc = fchmod(dir, set) < 0 ? -1 : folder_sync(dir);
	file_close(dir);
	return rc;
}

/*
 * While its files are written, a folder whose mode changes is ours to write
 * in, and open to no one whom either mode shuts out.
 */
static int prepare_folders(const struct step *step, bool create)
{
	int rc = 0;

	EACH (before, step->before.folders)
		if (rc == 0 && !tree_find_folder(&step->after, before->path))
			rc = change_mode(step, before->path, false, 07777,
					 0700);
	EACH (after, step->after.folders) {
		const struct tree_folder *before =
			tree_find_folder(&step->before, after->path);
		bool stays = before && before->mode == after->mode;

		if (rc == 0)
			rc = change_mode(step, after->path, create,
					 after->mode | (stays ? 0700 : 0),
					 stays ? 0 : 0700);
	}
	return rc;
}

/* Innermost first. A folder that `after` lacks goes, if it is empty. */
static int finish_folders(const struct step *step)
{
	int rc = 0;

	for (size_t i = step->before.folders.n; rc == 0 && i--;) {
		const struct tree_folder *old = &step->before.folders.v[i];
		char *path = folder_path(step, old->path);
		int parent = -1;

		if (!tree_find_folder(&step->after, old->path) &&
		    (parent = folder_of(path, false)) >= 0 &&
		    unlinkat(parent, path_base(path), AT_REMOVEDIR) < 0)
			rc = change_mode(step, old->path, false, old->mode, 0);
		file_close(parent);
		free(path);
	}
	for (size_t i = step->after.folders.n; rc == 0 && i--;)
		rc = change_mode(step, step->after.folders.v[i].path, false, 0,
				 step->after.folders.v[i].mode);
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
	for (enum round round = 0; rc == 0 && round < ROUNDS; round++) {
		/* Removing files may take away a folder that is needed again.
		 */
		if (round == REMOVE_MAIN || round == WRITE_REST)
			rc = prepare_folders(step, round == WRITE_REST);
		if (rc == 0)
			rc = patch_round(s, step, round, top, skip_changed);
	}
	free(top);
	return rc < 0 ? -1 : finish_folders(step);
}
