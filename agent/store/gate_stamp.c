#include "agent/store/gate_stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/store.h"

static int stat_in(const char *dir, const char *name, struct stat *st)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	return stat(path, st);
}

/* Every commit changes the log, so only its identity is in the stamp. */
struct gate_stamp gate_stamp_make(const char *dir)
{
	struct gate_stamp stamp = { "" };
	struct stat db, log;

	if (stat_in(dir, STORE_FILE, &db) == 0 &&
	    stat_in(dir, STORE_FILE "-wal", &log) == 0)
		snprintf(stamp.s, sizeof(stamp.s),
			 "%llu %lld %lld.%09ld %llu\n",
			 (unsigned long long)db.st_ino, (long long)db.st_size,
			 (long long)db.st_ctim.tv_sec, db.st_ctim.tv_nsec,
			 (unsigned long long)log.st_ino);
	return stamp;
}

static bool is_absent(const char *dir, const char *name)
{
	struct stat st;

	return stat_in(dir, name, &st) < 0 && errno == ENOENT;
}

bool gate_stamp_allows(const char *dir)
{
	struct gate_stamp saved = { "" };
	char path[2 * PATH_MAX];
	ssize_t n;
	int fd;

	snprintf(path, sizeof(path), "%s/" GATE_STAMP_FILE, dir);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return is_absent(dir, STORE_FILE) &&
		       is_absent(dir, STORE_FILE "-wal");
	n = read(fd, saved.s, sizeof(saved.s) - 1);
	close(fd);
	return n > 0 && strcmp(saved.s, gate_stamp_make(dir).s) == 0;
}
