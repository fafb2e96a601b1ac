#include "scanner/tree/database.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define SQLITE_MAGIC "SQLite format 3"
#define SQLITE_PAGE_MIN 512

const char *const database_journals[] = { "-wal", "-shm", "-journal", ".wal" };

char *database_of_journal(const char *path)
{
	struct span name = span_of(path);

	for (size_t i = 0; i < DATABASE_JOURNALS; i++) {
		const char *end = database_journals[i];

		if (span_ends(name, end) &&
		    strlen(path_base(path)) > strlen(end))
			return span_dup(span_take(name, name.n - strlen(end)));
	}
	return NULL;
}

/* A database has whole pages, so few other files need to be opened. */
static bool has_header(int dir, const char *path)
{
	char head[sizeof(SQLITE_MAGIC)];
	struct stat st;
	bool is_sqlite;
	int fd;

	if (fstatat(dir, path, &st, AT_SYMLINK_NOFOLLOW) < 0 || !st.st_size ||
	    st.st_size % SQLITE_PAGE_MIN ||
	    (fd = file_open(dir, path, O_NOFOLLOW, &st)) < 0)
		return false;
	is_sqlite = read(fd, head, sizeof(head)) == sizeof(head) &&
		    memcmp(head, SQLITE_MAGIC, sizeof(head)) == 0;
	file_close(fd);
	return is_sqlite;
}

bool database_is_sqlite(int dir, const char *path)
{
	char *database = database_of_journal(path);
	bool is_sqlite = has_header(dir, path) ||
			 (database && has_header(dir, database));

	free(database);
	return is_sqlite;
}
