#include "scanner/tree/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/footprint.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/listing.h"

/* The coarsest timestamps in use, within which a write may leave no mark. */
#define STAMP_GRAIN (2 * SECOND)

#define OPEN_DIR (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static void note(const struct snapshot *s, const char *below,
		 enum aspect aspect)
{
	char *path = path_join(s->path, below);

	footprint_note(path, aspect);
	free(path);
}

static void describe(struct tree_file *f, const struct stat *st)
{
	const int64_t facts[] = { (int64_t)st->st_ino, st->st_size,
				  st->st_mtim.tv_sec,  st->st_mtim.tv_nsec,
				  st->st_ctim.tv_sec,  st->st_ctim.tv_nsec };

	f->mode = st->st_mode & 07777;
	f->written = MAX(f->written, clock_ms(st->st_ctim));
	f->stamp = clock_now() - f->written > STAMP_GRAIN
			   ? hash_bytes(KEY(facts))
			   : 0;
}

static int read_content(struct snapshot *s, struct tree_file *f, int fd,
			const struct stat *st)
{
	struct buf content = { 0 };
	int rc;

	if ((size_t)st->st_size > SNAPSHOT_FILE_MAX) {
		f->type = TREE_LARGE;
		f->size = st->st_size;
		return digest_fd(fd, &f->hash);
	}
	rc = file_read_fd(fd, &content, SNAPSHOT_FILE_MAX);
	if (rc == 0) {
		f->type = f->link ? TREE_LINKED_FILE : TREE_FILE;
		f->size = (int64_t)content.n;
		f->hash = digest_of(buf_span(&content));
		s->keep(s->context, &f->hash, buf_span(&content));
	}
	buf_release(&content);
	return rc;
}

static int read_file(struct snapshot *s, struct tree_file *f, int dir,
		     const char *name)
{
	const struct tree_file *known = tree_find(s->known, f->path);
	struct stat st;
	int fd, rc;

	if (known && f->stamp && known->stamp == f->stamp &&
	    str_eq(known->link, f->link) && known->type != TREE_UNREAD) {
		f->type = known->type;
		f->size = known->size;
		f->hash = known->hash;
		return 0;
	}
	fd = file_open(dir, name, f->link ? 0 : O_NOFOLLOW, &st);
	rc = fd < 0 ? -1 : read_content(s, f, fd, &st);
	/* Again, so that a write during the read shows as a recent one. */
	if (rc == 0 && fstat(fd, &st) == 0)
		describe(f, &st);
	file_close(fd);
	return rc;
}

/* A link is stored as a link, but for SKILL.md: harnesses read through it. */
static int add_file(struct snapshot *s, int dir, const char *name,
		    const char *path)
{
	struct tree_file f = { .type = TREE_UNREAD };
	bool is_main = str_eq(path, SKILL_FILE);
	struct stat st;
	int rc = 0;

	note(s, path, ASPECT_NAME);
	note(s, path, ASPECT_CONTENT);
	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	f.path = xstrdup(path);
	describe(&f, &st);
	if (S_ISLNK(st.st_mode) && (f.link = file_link(dir, name))) {
		f.type = TREE_LINK;
		if (is_main && (rc = fstatat(dir, name, &st, 0)) == 0)
			describe(&f, &st);
	}
	if (rc == 0 && (is_main || S_ISREG(st.st_mode))) {
		s->hard_linked |= st.st_nlink > 1;
		rc = read_file(s, &f, dir, name);
	}
	if (rc < 0) {
		f.type = TREE_UNREAD;
		s->partial = true;
	}
	s->file_written = MAX(s->file_written, f.written);
	PUSH(s->tree, f);
	return rc;
}

static bool holds_file(int dir, const char *name)
{
	struct stat st;

	return fstatat(dir, name, &st, 0) == 0 && S_ISREG(st.st_mode);
}

static void add_entries(struct snapshot *s, int dir, const char *prefix,
			int depth);

static void add_folder(struct snapshot *s, int parent, const char *name,
		       const char *path, int depth)
{
	int dir;

	note(s, path, ASPECT_CONTENT);
	dir = openat(parent, name, OPEN_DIR);
	if (dir < 0)
		s->partial |= errno != ENOENT;
	else if (depth > SNAPSHOT_DEPTH_MAX)
		s->partial = true;
	else if (!str_eq(path, s->own) && !holds_file(dir, SKILL_FILE) &&
		 !holds_file(dir, VENV_FILE))
		add_entries(s, dir, path, depth);
	file_close(dir);
}

static void add_entries(struct snapshot *s, int dir, const char *prefix,
			int depth)
{
	struct listing list;
	struct stat st;

	s->partial |= listing_read(&list, dir) < 0;
	EACH (entry, list) {
		bool folder = entry->type == DT_DIR;
		char *path;

		if (folder ? ignore_folder(s->ignore, entry->name)
			   : ignore_file(s->ignore, entry->name))
			continue;
		if (!depth && str_eq(entry->name, SKILL_FILE))
			continue;
		if (s->tree.n >= SNAPSHOT_FILES_MAX) {
			s->partial = true;
			break;
		}
		path = path_join(prefix, entry->name);
		if (folder)
			add_folder(s, dir, entry->name, path, depth + 1);
		else if (add_file(s, dir, entry->name, path) < 0)
			s->partial |= errno != ENOENT;
		free(path);
	}
	listing_release(&list);
	if (fstat(dir, &st) == 0)
		s->folder_written =
			MAX(s->folder_written, clock_ms(st.st_ctim));
}

int snapshot_take(struct snapshot *s, const char *path)
{
	int dir, rc;

	s->path = path;
	note(s, "", ASPECT_CONTENT);
	dir = open(path, OPEN_DIR);
	rc = dir < 0 ? -1 : add_file(s, dir, SKILL_FILE, SKILL_FILE);
	if (rc == 0) {
		s->own = s->ignore->own ? path_below(s->ignore->own, path)
					: NULL;
		add_entries(s, dir, "", 0);
		tree_sort(&s->tree);
	}
	file_close(dir);
	return rc;
}
