#include "agent/store/health.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define STAMP_SUFFIX "-closed"

struct stat health_stat(const char *file, const char *suffix)
{
	char *path = xformat("%s%s", file, suffix);
	struct stat st;

	if (stat(path, &st) < 0)
		memset(&st, 0, sizeof(st));
	free(path);
	return st;
}

/* SQLite would wait for ever to open a FIFO. */
static int check_regular(const char *file)
{
	static const char *const suffixes[] = { "", "-journal", "-wal",
						"-shm" };

	for (size_t i = 0; i < LEN(suffixes); i++) {
		struct stat st = health_stat(file, suffixes[i]);

		if (st.st_nlink && !S_ISREG(st.st_mode))
			return error_fault("'%s%s' is not a regular file; move "
					   "it aside",
					   file, suffixes[i]);
	}
	return 0;
}

/* The first page is written before there is a log or a key. */
int health_check_files(const char *dir, const char *file)
{
	struct stat st = health_stat(file, "");

	if (check_regular(file) < 0)
		return -1;
	if (st.st_size ||
	    (!health_stat(file, "-wal").st_size &&
	     !(st.st_nlink && health_stat(dir, "/" KEY_FILE).st_nlink)))
		return 0;
	/* A writer may have made it just now. */
	if (health_stat(file, "").st_size)
		return 0;
	return error_fault(
		"'%s' has been %s; put a backup in its place, or move "
		"the folder aside to start anew",
		file, st.st_nlink ? "emptied" : "removed, but not its log");
}

static char *stamp(const struct store *s)
{
	struct stat st = health_stat(s->file, "");

	return xformat("%llu %lld %lld.%09ld %lld\n",
		       (unsigned long long)st.st_ino, (long long)st.st_size,
		       (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec,
		       (long long)health_stat(s->file, "-wal").st_size);
}

static bool passes(struct store *s, const char *check, struct buf *reason)
{
	sqlite3_stmt *q = sql_query(s, check, NONE);
	struct span rest, line = { "", 0 };

	if (!sql_row(s, q))
		return false;
	/* A heading may come before the finding. */
	for (rest = sql_bytes(q, 0); span_cut(&rest, '\n', &line);)
		if (!span_starts(line, "***"))
			break;
	if (!span_is(line, "ok"))
		buf_add(reason, line);
	sql_stop(q);
	return !reason->n;
}

void health_check_pages(struct store *s)
{
	char *path = xformat("%s" STAMP_SUFFIX, s->file), *now = stamp(s);
	struct buf then = { 0 }, reason = { 0 };

	file_read(path, &then, 256);
	if (!str_eq(buf_str(&then), now) &&
	    !passes(s, "PRAGMA quick_check(1)", &reason) && !s->failed)
		sql_damaged(s, buf_str(&reason));
	buf_release(&then);
	buf_release(&reason);
	free(path);
	free(now);
}

/* If this is lost, the next writer just has more to read. */
void health_remember(const struct store *s)
{
	char *path = xformat("%s" STAMP_SUFFIX, s->file), *now = stamp(s);
	int fd = -1;

	unlink(path);
	if (!s->damaged && !s->failed)
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0)
		file_write_fd(fd, span_of(now));
	file_close(fd);
	free(path);
	free(now);
}

bool health_check_all(struct store *s, struct buf *reason)
{
	struct buf finding = { 0 };
	bool ok = passes(s, "PRAGMA integrity_check(1)", &finding);

	if (finding.n)
		buf_addf(reason, "the database is damaged (%s); " HEALTH_ADVICE,
			 buf_str(&finding));
	buf_release(&finding);
	return ok;
}
