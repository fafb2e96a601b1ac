/*
 * One recent copy of each file of runtime data: the logs, databases and caches
 * in skills. The copies are plain files in the state folder, outside the chain,
 * at runtime/SKILL/PATH. Only the writer changes them, and `restore` moves one
 * back into its skill.
 */
#ifndef STORE_RUNTIME_H
#define STORE_RUNTIME_H

#include "agent/store/store.h"
#include "scanner/tree/ignore.h"

#define RUNTIME_AREA "runtime"

/* The real path of a skill's folder of copies, or with 0, of all of those. */
char *runtime_folder(struct store *s, int64_t skill);

/* Adds the paths, within the skill, of the copies that there are. Sorted. */
void runtime_list(struct store *s, int64_t skill, struct strings *out);

/* The same, of the files whose copy was erased or could not be made. */
void runtime_list_uncopied(struct store *s, int64_t skill, struct strings *out);

/* The suffix of a journal beside this one, as while it is in use; or NULL. */
const char *runtime_journal(const char *path);

/*
 * Brings the copies of these files of the skill at `dir` up to date, and adds
 * those that get none to `missed`. Returns true if some were put off, because
 * they are large and were copied a short while ago.
 */
bool runtime_save(struct store *s, const struct ignore *ignore, int64_t skill,
		  const char *dir, const struct strings *paths,
		  struct strings *missed);

/* Erases a copy. No other is made until the file changes. */
int runtime_erase(struct store *s, int64_t skill, const char *path);

/* Removes the copies of files last written before `time` that `dir` lacks. */
int64_t runtime_expire(struct store *s, int64_t skill, const char *dir,
		       int64_t time);

/* Removes all of a skill's copies. */
void runtime_clear(struct store *s, int64_t skill);

#endif
