#include "scanner/tree/target.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/keep.h"
#include "scanner/tree/listing.h"

#define TARGET_FILES_MAX 2000
#define TARGET_BYTES_MAX ((int64_t)(256 * MIB))

#define UNREADABLE "what it leads to cannot be read"

/* Reading kernel files has effects; closing our database drops its locks. */
bool target_is_off_limits(const struct ignore *ignore, const char *path)
{
	return path_below(path, "/proc") || path_below(path, "/sys") ||
	       path_below(path, "/dev") ||
	       (ignore->state_dir && path_below(path, ignore->state_dir));
}

static bool has_entry(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st;
	bool exists = file_stat(path, &st) == 0;

	free(path);
	return exists;
}

static void add_part(struct link_target *t, const char *path, size_t top,
		     const struct stat *st)
{
	const int64_t facts[] = {
		(int64_t)t->stamp,   (int64_t)hash_bytes(span_of(path)),
		(int64_t)st->st_ino, st->st_size,
		st->st_ctim.tv_sec,  st->st_ctim.tv_nsec
	};

	file_deps_note(path, DEPENDS_ON_CONTENT);
	PUSH(t->parts, (struct target_part){ xstrdup(path), top, st->st_mode });
	if (S_ISREG(st->st_mode)) {
		t->bytes += st->st_size;
		t->written = MAX(t->written, clock_ms(st->st_ctim));
		t->stamp = hash_bytes(KEY(facts));
	}
	if (t->parts.n > TARGET_FILES_MAX || t->bytes > TARGET_BYTES_MAX)
		t->problem = "it leads to over 2,000 files or 256 MiB";
}

static bool is_left_out(const struct ignore *ignore, const char *top,
			const char *path, const struct stat *st)
{
	const char *name = path_base(path);

	if (S_ISDIR(st->st_mode))
		return ignore_folder(ignore, name) ||
		       has_entry(path, SKILL_FILE) ||
		       has_entry(path, VENV_FILE);
	if (!S_ISREG(st->st_mode))
		return true;
	return !(st->st_mode & 0111) &&
	       (ignore_file(ignore, name) ||
		ignore_runtime_path(ignore, top, path_below(path, top)));
}

/* A link within the folder counts if it leads to a file. */
static void add_folder(struct link_target *t, const struct ignore *ignore,
		       const char *path, size_t top)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct listing list = { 0 };

	if (dir < 0 || listing_read(&list, dir) < 0)
		t->problem = UNREADABLE;
	file_close(dir);
	for (size_t i = 0; i < list.n && !t->problem; i++) {
		char *below = path_join(path, list.v[i].name);
		char *real = path_real(below);
		struct stat st;

		if (!target_is_off_limits(ignore, real) &&
		    stat(real, &st) == 0 &&
		    (!S_ISDIR(st.st_mode) || str_eq(real, below)) &&
		    !is_left_out(ignore, t->parts.v[0].path, below, &st)) {
			add_part(t, below, top, &st);
			if (S_ISDIR(st.st_mode))
				add_folder(t, ignore, below, top);
		}
		free(real);
		free(below);
	}
	listing_release(&list);
}

void target_list(struct link_target *t, const struct ignore *ignore,
		 const char *path)
{
	struct stat st;

	*t = (struct link_target){ 0 };
	if (target_is_off_limits(ignore, path)) {
		t->problem =
			"it leads to the system's files or to skilltrail's";
	} else if (file_stat(path, &st) < 0) {
		return;
	} else if (S_ISREG(st.st_mode)) {
		add_part(t, path, strlen(path), &st);
	} else if (S_ISDIR(st.st_mode) && !has_entry(path, SKILL_FILE)) {
		add_part(t, path, strlen(path), &st);
		add_folder(t, ignore, path, strlen(path));
	}
}

void target_release(struct link_target *t)
{
	EACH (part, t->parts)
		free(part->path);
	free(t->parts.v);
	*t = (struct link_target){ 0 };
}

static struct digest hash_file(struct link_target *t,
			       const struct ignore *ignore, const char *path,
			       const struct digest *key, bool secret)
{
	struct digest hash = digest_of(span_of(""));
	struct buf head = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, path, 0, &st);

	if (fd >= 0)
		file_read_fd(fd, &head, CREDENTIAL_SEARCHED);
	if (fd < 0 || lseek(fd, 0, SEEK_SET) < 0 || digest_fd(fd, &hash) < 0)
		t->problem = UNREADABLE;
	else if (secret ||
		 ignore_credential(ignore, path_base(path), buf_span(&head)))
		hash = keep_keyed_hash(key, &hash);
	file_close(fd);
	buf_release(&head);
	return hash;
}

struct digest target_hash(struct link_target *t, const struct ignore *ignore,
			  const struct digest *key, bool secret)
{
	struct buf list = { 0 };
	struct digest hash;

	if (!t->problem && t->parts.n && S_ISREG(t->parts.v[0].mode))
		return hash_file(t, ignore, t->parts.v[0].path, key, secret);
	for (size_t i = 0, n = t->problem ? 0 : t->parts.n; i < n; i++) {
		const struct target_part *part = &t->parts.v[i];

		if (!S_ISREG(part->mode))
			continue;
		hash = hash_file(t, ignore, part->path, key, false);
		buf_addf(&list, "%04o %s %s%c", part->mode & 07777,
			 digest_hex(&hash).s, part->path + part->top + 1, '\0');
	}
	hash = digest_of(buf_span(&list));
	buf_release(&list);
	return hash;
}
