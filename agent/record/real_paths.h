/*
 * Resolves the many paths of one pass over a transcript, each folder only once.
 * A link that is made among those folders during the pass is not seen.
 */
#ifndef RECORD_REAL_PATHS_H
#define RECORD_REAL_PATHS_H

struct real_paths;

struct real_paths *real_paths_new(void);
void real_paths_free(struct real_paths *known);

/* As path_real(). The caller frees the result. */
char *real_paths_resolve(struct real_paths *known, const char *path);

#endif
