#include "agent/change/patch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/store/blob.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"
#include "scanner/text/plain.h"
#include "scanner/tree/masked.h"
#include "scanner/tree/snapshot.h"

/* A file on the disk, and the masked form that it is expected to have. */
struct masked_file {
	struct buf stored, bytes, scratch;
	struct span text;
};

/* False if the two differ in more than secrets. Release `m` either way. */
static bool masked_file_read(struct masked_file *m, struct store *s, int dir,
			     const char *name, const struct tree_file *f)
{
	struct stat st;
	int fd = file_open(dir, name, O_NOFOLLOW, &st);
	bool read = fd >= 0 && (st.st_mode & 07777) == f->mode &&
		    file_read_fd(fd, &m->bytes, SNAPSHOT_FILE_MAX) == 0 &&
		    !blob_read(s, &f->hash, &m->stored);

	file_close(fd);
	m->text = plain_decode(buf_span(&m->bytes), &m->scratch);
	return read && masked_fits(buf_span(&m->stored), m->text);
}

static void masked_file_release(struct masked_file *m)
{
	buf_release(&m->stored);
	buf_release(&m->bytes);
	buf_release(&m->scratch);
}

bool patch_file_matches(struct store *s, const char *path,
			const struct tree_file *f)
{
	const char *name = path_base(path);
	int dir = folder_open_parent(path, false), fd = -1;
	struct masked_file masked = { 0 };
	char *link = NULL;
	struct digest hash;
	struct stat st;
	bool same = false;

	if (dir < 0 || fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		same = !f && errno == ENOENT;
	else if (f && f->link)
		same = str_eq(link = file_link(dir, name), f->link);
	else if (f && f->type == TREE_MASKED)
		same = masked_file_read(&masked, s, dir, name, f);
	else if (f && (fd = file_open(dir, name, O_NOFOLLOW, &st)) >= 0)
		same = (st.st_mode & 07777) == f->mode &&
		       st.st_size == f->size && digest_fd(fd, &hash) == 0 &&
		       digest_eq(&hash, &f->hash);
	file_close(fd);
	file_close(dir);
	masked_file_release(&masked);
	free(link);
	return same;
}

static char *pair_path(const struct step *step, struct tree_pair at)
{
	return path_join(step->path, (at.a ? at.a : at.b)->path);
}

static char *folder_path(const struct step *step, const char *name)
{
	return path_join(step->path, str_eq(name, ".") ? "" : name);
}

/* Opens one of the step's folders. `create` makes a missing one, mode 0700. */
static int open_folder(const struct step *step, const char *name, bool create)
{
	char *path = folder_path(step, name);
	int parent = folder_open_parent(path, create), dir = -1;

	if (parent >= 0 &&
	    (!create || (mkdirat(parent, path_base(path), 0700) == 0
				 ? folder_sync(parent) == 0
				 : errno == EEXIST)))
		dir = folder_enter(parent, path_base(path));
	file_close(parent);
	free(path);
	return dir;
}

int patch_check(struct store *s, const struct step *step)
{
	struct tree_pair at = { 0 };
	bool ok = true;

	/* A folder that someone has given a third mode must not lose it. */
	EACH (after, step->after.folders) {
		const struct tree_folder *before =
			tree_find_folder(&step->before, after->path);
		int dir = before ? open_folder(step, after->path, false) : -1;
		struct stat st;

		if (dir >= 0 && fstat(dir, &st) == 0)
			ok &= (st.st_mode & 07777) == before->mode ||
			      (st.st_mode & 07777) == after->mode;
		file_close(dir);
	}
	while (ok && tree_next_pair(&at, &step->before, &step->after)) {
		char *path = pair_path(step, at);

		ok = patch_file_matches(s, path, at.a) ||
		     patch_file_matches(s, path, at.b);
		free(path);
	}
	errno = PATCH_CHANGED;
	return ok ? 0 : -1;
}

/* Gives a masked content the secrets of `old`, the file that it replaces. */
static int unmask(struct store *s, int dir, const char *name,
		  const struct tree_file *old, struct buf *content)
{
	struct masked_file m = { 0 };
	struct buf text = { 0 };
	bool fits = old && masked_file_read(&m, s, dir, name, old);

	masked_fill(&text, buf_span(content), buf_span(&m.stored), m.text);
	buf_resize(content, 0);
	plain_encode(content, buf_span(&text), buf_span(&m.bytes));
	buf_release(&text);
	masked_file_release(&m);
	return fits ? 0 : -1;
}

static int write_temp(struct store *s, int dir, const char *name,
		      struct tree_pair at)
{
	const struct tree_file *f = at.b;
	struct buf content = { 0 };
	int fd = -1, rc = -1;

	if (f->link)
		return symlinkat(f->link, dir, OUR_TEMP_FILE);
	if (blob_get(s, &f->hash, &content) < 0)
		errno = ENODATA;
	else if (f->type == TREE_MASKED &&
		 unmask(s, dir, name, at.a, &content) < 0)
		errno = PATCH_CHANGED;
	else
		fd = openat(dir, OUR_TEMP_FILE,
			    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 && file_write_fd(fd, buf_span(&content)) == 0 &&
	    fchmod(fd, f->mode) == 0)
		rc = fsync(fd);
	file_close(fd);
	buf_release(&content);
	return rc;
}

static int exchange(int dir, const char *name)
{
	return renameat2(dir, OUR_TEMP_FILE, dir, name, RENAME_EXCHANGE);
}

/* Is the file at `name` the leased one, and has nobody begun to write it? */
static bool is_untouched(int dir, const char *name, int lease)
{
	struct stat leased, st;

	return fstat(lease, &leased) == 0 &&
	       fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
	       st.st_ino == leased.st_ino && filesystem_lease_holds(lease);
}

/*
 * Puts the temporary file in the place of a leased one. If a writer came at the
 * last moment, its file goes back, so that what it writes is not lost.
 */
static int swap_in(int dir, const char *name, int lease)
{
	if (is_untouched(dir, name, lease)) {
		/* Some file systems cannot exchange. */
		if (exchange(dir, name) < 0)
			return errno == EINVAL
				       ? renameat(dir, OUR_TEMP_FILE, dir, name)
				       : -1;
		if (is_untouched(dir, OUR_TEMP_FILE, lease))
			return unlinkat(dir, OUR_TEMP_FILE, 0);
		exchange(dir, name);
	}
	errno = PATCH_CHANGED;
	return -1;
}

/* The old file is checked last, to leave the least time for a race. */
static int replace(struct store *s, int dir, const char *path,
		   struct tree_pair at)
{
	const char *name = path_base(path);
	int lease, rc = -1;

	if (at.b && write_temp(s, dir, name, at) < 0)
		return -1;
	lease = at.a && at.b ? filesystem_lease(path) : -1;
	if (lease == LEASE_REFUSED || !patch_file_matches(s, path, at.a))
		errno = PATCH_CHANGED;
	else if (lease >= 0)
		rc = swap_in(dir, name, lease);
	else
		rc = at.b ? renameat(dir, OUR_TEMP_FILE, dir, name)
			  : unlinkat(dir, name, 0);
	file_close(lease);
	return rc < 0 ? -1 : folder_sync(dir);
}

static int patch_file(struct store *s, const char *path, struct tree_pair at)
{
	int dir = folder_open_parent(path, at.b != NULL), rc = 0, error;

	if (dir < 0)
		return !at.b && errno == ENOENT ? 0 : -1;
	unlinkat(dir, OUR_TEMP_FILE, 0);
	if (!patch_file_matches(s, path, at.b))
		rc = replace(s, dir, path, at);
	error = errno;
	if (rc < 0)
		unlinkat(dir, OUR_TEMP_FILE, 0);
	close(dir);
	errno = error;
	return rc;
}

static int write_start(int fd, struct span content)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? -1 : file_write_fd(fd, content);
}

/* The end is not cut off if someone has added to the `found` bytes. */
static int write_over(int fd, struct span content, size_t found)
{
	struct stat st;

	if (write_start(fd, content) < 0 || fstat(fd, &st) < 0)
		return -1;
	if ((size_t)st.st_size > MAX(found, content.n)) {
		errno = PATCH_CHANGED;
		return -1;
	}
	return ftruncate(fd, (off_t)content.n);
}

/* Was an overwrite interrupted before it could cut off the old end? */
static bool is_half_written(struct span found, struct span content,
			    const struct tree_file *old)
{
	return found.n == (size_t)old->size && found.n > content.n &&
	       span_eq(span_take(found, content.n), content);
}

/* If the write fails, the old bytes go back. */
static int overwrite_fd(int fd, const struct tree_file *old,
			struct span content)
{
	struct buf bytes = { 0 };
	int rc = file_read_fd(fd, &bytes, SNAPSHOT_FILE_MAX), error;
	struct span found = buf_span(&bytes);
	struct digest hash = digest_of(found);

	if (rc == 0 && !digest_eq(&hash, &old->hash) &&
	    !is_half_written(found, content, old)) {
		errno = PATCH_CHANGED;
		rc = -1;
	} else if (rc == 0 && (rc = write_over(fd, content, found.n)) < 0) {
		error = errno;
		if (error == PATCH_CHANGED)
			write_start(fd, found);
		else
			write_over(fd, found, content.n);
		errno = error;
	}
	buf_release(&bytes);
	return rc;
}

/* Does a step that is `in_place`. */
static int overwrite(struct store *s, const struct step *step)
{
	struct tree_pair at = { .a = step->before.v, .b = step->after.v };
	struct buf content = { 0 };
	char *path = pair_path(step, at);
	int dir = folder_open_parent(path, false), fd = -1, rc = -1;

	if (patch_file_matches(s, path, at.b))
		rc = 0;
	else if (blob_get(s, &at.b->hash, &content) < 0)
		errno = ENODATA;
	else if (dir >= 0)
		fd = openat(dir, path_base(path),
			    O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0) {
		filesystem_exclude(fd, true);
		rc = overwrite_fd(fd, at.a, buf_span(&content));
		filesystem_exclude(fd, false);
		if (fsync(fd) < 0)
			rc = -1;
	}
	file_close(fd);
	file_close(dir);
	buf_release(&content);
	free(path);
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
		path = pair_path(step, at);
		rc = patch_file(s, path, at);
		if (rc < 0 && skip_changed && errno == PATCH_CHANGED)
			rc = 0;
		if (rc == 0 && !at.b)
			folder_prune(path, top);
		free(path);
	}
	return rc;
}

/* Sets the bits `set` of a folder's mode, and clears the others but `kept`. */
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
 * While its files are written, a folder whose mode will change is writable by
 * its owner, and closed to everyone whom the old or the new mode shuts out.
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

/* Sets the final modes, innermost first. Empty folders not in `after` go. */
static int finish_folders(const struct step *step)
{
	int rc = 0;

	for (size_t i = step->before.folders.n; rc == 0 && i--;) {
		const struct tree_folder *old = &step->before.folders.v[i];
		char *path = folder_path(step, old->path);
		int parent = -1;

		if (!tree_find_folder(&step->after, old->path) &&
		    (parent = folder_open_parent(path, false)) >= 0 &&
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
	char *top;
	int rc = 0;

	if (step->in_place && step->before.n && step->after.n)
		return overwrite(s, step);
	top = xstrdup(step->path);
	/* A skill's folder goes with the skill, once it is empty. */
	if (tree_find(&step->before, SKILL_FILE) &&
	    !tree_find(&step->after, SKILL_FILE))
		path_up(top);
	for (enum round round = 0; rc == 0 && round < ROUNDS; round++) {
		/* The removals may prune a folder that the writes need. */
		if (round == REMOVE_MAIN || round == WRITE_REST)
			rc = prepare_folders(step, round == WRITE_REST);
		if (rc == 0)
			rc = patch_round(s, step, round, top, skip_changed);
	}
	free(top);
	return rc < 0 ? -1 : finish_folders(step);
}
