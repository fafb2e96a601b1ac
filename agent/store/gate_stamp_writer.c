#include "agent/store/gate_stamp_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/store/revocation.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

static int remove_durably(const char *dir)
{
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC), rc = -1;

	if (fd >= 0 && unlinkat(fd, GATE_STAMP_FILE, 0) == 0)
		rc = fsync(fd) < 0 && errno != EINVAL ? -1 : 0;
	else if (fd >= 0 && (errno == ENOENT || errno == EISDIR))
		rc = 0;
	file_close(fd);
	return rc;
}

void gate_stamp_withdraw(struct store *s)
{
	struct gate_stamp_writer *w = &s->gate_stamp;
	int64_t pass = chain_last(s, ENTRY_REVOCATION);

	if (w->known && pass == w->pass)
		return;
	w->pass = pass;
	w->in_force = revocations_any_in_force(s);
	if (w->in_force && !s->failed && remove_durably(s->dir) < 0) {
		error_errno("cannot remove '%s/" GATE_STAMP_FILE "'", s->dir);
		store_fail(s);
	}
	w->known = !s->failed;
}

void gate_stamp_renew(struct store *s)
{
	char *path;
	int fd;

	if (!s->gate_stamp.known || s->gate_stamp.in_force || s->damaged ||
	    gate_stamp_allows(s->dir))
		return;
	path = path_join(s->dir, GATE_STAMP_FILE);
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0)
		file_write_fd(fd, span_of(gate_stamp_make(s->dir).s));
	file_close(fd);
	free(path);
}
