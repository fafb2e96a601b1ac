/*
 * Reads another program's SQLite database.
 *
 * It never writes, creates or deletes any of that database's files, so reading
 * raises no file event.
 */
#ifndef TRANSCRIPT_SQLITE_RO_H
#define TRANSCRIPT_SQLITE_RO_H

#include <sqlite3.h>

/*
 * Runs within one read transaction, and returns SQLite's code. It is called
 * again if what it saw cannot be trusted, and must then start afresh.
 */
typedef int sqlite_ro_fn(sqlite3 *db, void *context);

/*
 * No lock outlasts the call. Returns -1 with errno set: to EBUSY if it is
 * worth trying later, and to EBADMSG if the file is no sound database.
 */
int sqlite_ro_read(const char *path, sqlite_ro_fn *fn, void *context);

#endif
