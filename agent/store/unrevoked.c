#include "agent/store/unrevoked.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/store/revocation.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* Counting is quicker than reading, and can err only towards true. */
bool any_revocation_in_force(struct store *s)
{
	struct revocations list = { 0 };
	bool any = false;

	if (!revocations_exist(s))
		return false;
	if (sql_int(s,
		    "SELECT (SELECT count(*) FROM entry WHERE type = "
		    "'revocation' AND instr(body, '\"revocation\":0,') AND NOT "
		    "instr(body, '\"forensic\"')) > (SELECT count(*) FROM "
		    "entry WHERE type = 'revocation' AND instr(body, "
		    "'\"undone\":true'))",
		    NONE))
		return true;
	revocations_get(s, &list);
	EACH (r, list)
		any |= revocation_in_force(r);
	revocations_release(&list);
	return any;
}

static int remove_for_good(const char *dir)
{
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC), rc = -1;

	if (fd >= 0 && unlinkat(fd, UNREVOKED_FILE, 0) == 0)
		rc = fsync(fd) < 0 && errno != EINVAL ? -1 : 0;
	else if (fd >= 0 && (errno == ENOENT || errno == EISDIR))
		rc = 0;
	file_close(fd);
	return rc;
}

void unrevoked_withdraw(struct store *s)
{
	struct unrevoked *u = &s->unrevoked;
	int64_t pass = chain_last(s, ENTRY_REVOCATION);

	if (u->known && pass == u->pass)
		return;
	u->pass = pass;
	u->in_force = any_revocation_in_force(s);
	if (u->in_force && !s->failed && remove_for_good(s->dir) < 0) {
		error_errno("cannot remove '%s/" UNREVOKED_FILE "'", s->dir);
		store_fail(s);
	}
	u->known = !s->failed;
}

void unrevoked_renew(struct store *s)
{
	char *path;
	int fd;

	if (!s->unrevoked.known || s->unrevoked.in_force || s->damaged ||
	    nothing_is_revoked(s->dir))
		return;
	path = path_join(s->dir, UNREVOKED_FILE);
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0)
		file_write_fd(fd, span_of(unrevoked_stamp(s->dir).s));
	file_close(fd);
	free(path);
}
