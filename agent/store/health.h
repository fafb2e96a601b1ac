/* Keeps the writer away from a database that is damaged. */
#ifndef STORE_HEALTH_H
#define STORE_HEALTH_H

#include <sys/stat.h>

#include "agent/store/store.h"

/* What to tell someone whose database is damaged. */
#define HEALTH_ADVICE \
	"'skilltrail backup --salvage DIR' saves all that can still be read"

/* Of one of the database's files. All zeros if there is none. */
struct stat health_stat(const char *file, const char *suffix);

/* Before SQLite opens it, and takes what is left of one for a new database. */
int health_check_files(const char *dir, const char *file);

/* Reads every page, unless the files are as the last writer left them. */
void health_check_pages(struct store *s);

/* After the writer has closed the database. */
void health_remember(const struct store *s);

/* False, with the reason. It also compares each table with its indexes. */
bool health_check_all(struct store *s, struct buf *reason);

#endif
