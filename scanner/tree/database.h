/* Recognises databases in skills, and their journals. */
#ifndef TREE_DATABASE_H
#define TREE_DATABASE_H

#include "scanner/base/buf.h"

/* What a journal's name adds to that of its database. */
#define DATABASE_JOURNALS 4
extern const char *const database_journals[DATABASE_JOURNALS];

/* If `path` is named as a journal, returns its database's path, to be freed. */
char *database_of_journal(const char *path);

/* Is the file a SQLite database, by its header, or the journal of one? */
bool database_is_sqlite(int dir, const char *path);

#endif
