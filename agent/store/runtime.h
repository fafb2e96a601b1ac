/*
 * One recent copy of the runtime data in skills: logs, databases and caches.
 *
 * The copies are plain files in the state folder, outside the chain, at
 * runtime/SKILL/PATH. Only the writer changes them, and `restore` moves a copy
 * back into its skill.
 */
#ifndef STORE_RUNTIME_H
#define STORE_RUNTIME_H

#include "agent/store/store.h"
#include "scanner/tree/ignore.h"

#define RUNTIME_AREA "runtime"

/* The real path of a skill's folder of copies; for skill 0, of their parent. */
char *runtime_folder(struct store *s, int64_t skill);

/* Adds the files that have a copy, as sorted paths within the skill. */
void runtime_list(struct store *s, int64_t skill, struct strings *out);

/* As runtime_list(), the files whose copy was erased or could not be made. */
void runtime_list_uncopied(struct store *s, int64_t skill, struct strings *out);

/* The suffix of a journal beside this database, as when it is open; or NULL. */
const char *runtime_journal(const char *path);

/*
 * Updates the copies of these files of the skill at `dir`, and adds the files
 * that get no copy to `missed`. Returns true if a file was put off: it is large
 * and was copied a short while ago, or it changed during the copy.
 */
bool runtime_save(struct store *s, const struct ignore *ignore, int64_t skill,
		  const char *dir, const struct strings *paths,
		  struct strings *missed);

/* Erases a copy. No new copy is made until the file changes. */
int runtime_erase(struct store *s, int64_t skill, const char *path);

/* Removes the copies, last written before `time`, of files that `dir` lacks. */
int64_t runtime_expire(struct store *s, int64_t skill, const char *dir,
		       int64_t time);

/* Removes all of a skill's copies. */
void runtime_clear(struct store *s, int64_t skill);

#endif
