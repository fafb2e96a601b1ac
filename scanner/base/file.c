#include "scanner/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"

void file_close(int fd)
{
	int saved = errno;

	if (fd >= 0)
		close(fd);
	errno = saved;
}

int file_open(int dir, const char *name, int flags, struct stat *st)
{
	int fd = openat(dir, name,
			O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);

	if (fd < 0)
		return -1;
	if (fstat(fd, st) == 0) {
		if (S_ISREG(st->st_mode))
			return fd;
		errno = S_ISDIR(st->st_mode) ? EISDIR : EINVAL;
	}
	file_close(fd);
	return -1;
}

int file_read_fd(int fd, struct buf *out, size_t max)
{
	for (size_t total = 0; total <= max;) {
		size_t spare = out->cap ? out->cap - out->n - 1 : 0;
		size_t step = MAX(total / 2, 16384);
		/* Growing the buffer only to find the end would copy it. */
		size_t room = spare ? MIN(spare, step) : step;
		ssize_t n = read(fd, buf_room(out, room), room);

		if (n < 0 && errno == EINTR)
			continue;
		if (n <= 0)
			return (int)n;
		buf_resize(out, out->n + (size_t)n);
		total += (size_t)n;
	}
	errno = EFBIG;
	return -1;
}

/* A read that stops short at the file's size has found the end. */
static int read_regular(int fd, struct buf *out, size_t size, size_t max)
{
	ssize_t n = size && size <= max
			    ? read(fd, buf_room(out, size + 1), size + 1)
			    : -1;

	if (n < 0)
		return file_read_fd(fd, out, max);
	buf_resize(out, out->n + (size_t)n);
	if ((size_t)n > max) {
		errno = EFBIG;
		return -1;
	}
	return (size_t)n == size ? 0 : file_read_fd(fd, out, max - (size_t)n);
}

int file_read(const char *path, struct buf *out, size_t max)
{
	struct stat st;
	int fd, rc;

	file_deps_note(path, DEPENDS_ON_CONTENT);
	fd = file_open(AT_FDCWD, path, 0, &st);
	rc = fd < 0 ? -1 : read_regular(fd, out, (size_t)st.st_size, max);
	file_close(fd);
	return rc;
}

const char *file_read_error(int error)
{
	return error == EINVAL ? "it is not a regular file" : strerror(error);
}

int file_stat(const char *path, struct stat *st)
{
	file_deps_note(path, DEPENDS_ON_TARGET);
	return stat(path, st);
}

int file_lstat(const char *path, struct stat *st)
{
	file_deps_note(path, DEPENDS_ON_NAME);
	return lstat(path, st);
}

char *file_link(int dir, const char *name)
{
	char text[PATH_MAX];
	ssize_t n = readlinkat(dir, name, text, sizeof(text));

	return n < 0 ? NULL : span_dup((struct span){ text, (size_t)n });
}

int file_write_fd(int fd, struct span data)
{
	while (data.n) {
		ssize_t n = write(fd, data.p, data.n);

		if (n < 0 && errno != EINTR)
			return -1;
		if (n > 0)
			data = span_skip(data, (size_t)n);
	}
	return 0;
}

bool file_send(int fd, struct span data)
{
	while (data.n) {
		ssize_t n = send(fd, data.p, data.n, MSG_NOSIGNAL);

		if (n < 0 && errno != EINTR)
			return false;
		data = span_skip(data, (size_t)MAX(n, 0));
	}
	return true;
}

int file_replace(const char *path, struct span data, mode_t mode)
{
	char *temp = xformat("%s.tmp.XXXXXX", path), *parent = xstrdup(path);
	int fd = mkostemp(temp, O_CLOEXEC), dir = -1, rc = -1;

	if (fd < 0)
		goto out;
	if (fchmod(fd, mode) < 0 || file_write_fd(fd, data) < 0 ||
	    fsync(fd) < 0 || rename(temp, path) < 0) {
		int saved = errno;

		unlink(temp);
		errno = saved;
		goto out;
	}
	path_up(parent);
	dir = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	rc = dir < 0 ? -1 : fsync(dir);
out:
	file_close(dir);
	file_close(fd);
	free(parent);
	free(temp);
	return rc;
}

int file_mkdirs(const char *path, mode_t mode)
{
	char *parent;
	int rc;

	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return 0;
	if (errno != ENOENT)
		return -1;
	parent = xstrdup(path);
	rc = path_up(parent) ? file_mkdirs(parent, mode) : -1;
	free(parent);
	return rc < 0 || (mkdir(path, mode) < 0 && errno != EEXIST) ? -1 : 0;
}
