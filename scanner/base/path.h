/* File names. A result that is not const belongs to the caller. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <sys/stat.h>

#include "scanner/base/buf.h"

struct table;

/* The file that makes a folder a skill. */
#define SKILL_FILE "SKILL.md"

/* The most symbolic links that are followed in one path, as in the kernel. */
#define LINKS_MAX 40

/* $HOME, or NULL if that is not an absolute path. */
const char *path_home(void);

/* Is it the home directory, or a folder above that? */
bool path_holds_home(const char *dir);

const char *path_base(const char *path);
char *path_join(const char *dir, const char *name);

/* Shortens an absolute path to its parent. False if it was the root. */
bool path_up(char *path);

/* What follows `dir` in `path`: "" if they are equal, NULL if outside. */
const char *path_below(const char *path, const char *dir);

/* The value of the path or of its nearest parent in the table, or NULL. */
void *table_get_nearest(const struct table *t, const char *path);

/* Calls stat(2) or lstat(2) on the path, or its nearest parent that exists. */
struct stat stat_nearest(const char *path,
			 int (*fn)(const char *, struct stat *));

/*
 * The start of `path` that fits a pattern, in which a component that is just
 * "*" stands for any name. NULL if none does.
 */
char *path_match_start(const char *pattern, const char *path);

/*
 * Makes a path absolute: a relative one starts at `dir`, and a leading ~ at the
 * home directory. Drops extra slashes and "." components. Returns NULL if the
 * directory to start at is not known.
 */
char *path_absolute(const char *dir, const char *path);

/*
 * Makes a path absolute from `dir`, and takes each ".." to undo the name before
 * it, whether or not that is a link. A ~ is a name like any other.
 */
char *path_resolve(const char *dir, const char *path);

/* path_absolute() from the working directory. */
char *path_from_cwd(const char *path);

/* Adds path_from_cwd() of each path in a colon-separated list, or NULL. */
void path_split_list(const char *list, struct strings *out);

/* Resolves the links in an absolute path, as far as the path exists. */
char *path_real(const char *path);

/* As path_real(), but the last component is not resolved. */
char *path_real_dir(const char *path);

/* As path_real(), but also follows links whose targets do not exist. */
char *path_real_dangling(const char *path);

/*
 * Replaces each ${NAME} and ${NAME:-default} from the environment. NULL if a
 * variable has no value.
 */
char *variables_expand(const char *pattern);

/*
 * Until the next call, variable_get() and variables_expand() take `name` to
 * have `value`. Both are borrowed, and a NULL name assumes nothing.
 */
void variable_assume(const char *name, const char *value);
const char *variable_get(const char *name);

/* variables_expand(), then path_absolute(). */
char *path_expand(const char *dir, const char *pattern);

/*
 * Adds the paths that match a pattern whose '*' is in the last component, in
 * the order of versionsort(3). A path without a '*' is added unless it is known
 * not to exist.
 */
void path_glob_last(const char *pattern, struct strings *out);

/* Adds the paths that glob(3) finds, with wildcards in any component. */
void path_glob_any(const char *pattern, struct strings *out);

/* Adds the path with ~ for the home directory. */
void path_abbreviate(struct buf *out, const char *path);

#endif
