/* File names. A result that is not const belongs to the caller. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "scanner/base/buf.h"

/* The file that makes a folder a skill. */
#define SKILL_FILE "SKILL.md"

/* Links in one path, as in the kernel. */
#define LINKS_MAX 40

/* $HOME, or NULL if that is not an absolute path. */
const char *path_home(void);

const char *path_base(const char *path);
char *path_join(const char *dir, const char *name);

/* Shortens an absolute path to its parent. False if it was the root. */
bool path_up(char *path);

/* What follows `dir` in `path`: "" if they are equal, NULL if outside. */
const char *path_below(const char *path, const char *dir);

/*
 * Takes a relative path from `dir` and a leading ~ from the home directory,
 * and tidies slashes and single dots. NULL if a directory that it needs is
 * not known.
 */
char *path_absolute(const char *dir, const char *path);

/* The same, from the working directory. */
char *path_from_cwd(const char *path);

/* Adds that of each path in a list with colons. `list` may be NULL. */
void path_split(const char *list, struct strings *out);

/* Resolves the links in an absolute path, as far as the path exists. */
char *path_real(const char *path);

/* The same, but for the last component, which stays as it is. */
char *path_real_dir(const char *path);

/* As path_real(), but it also follows a link whose target is gone. */
char *path_aim(const char *path);

/*
 * Replaces each ${NAME} and ${NAME:-default} from the environment, then makes
 * the path absolute. NULL if a variable has no value.
 */
char *path_expand(const char *dir, const char *pattern);

/*
 * Adds the paths that fit a pattern in the last component, in the order of
 * version numbers. A path without a '*' is added unless it is known not to
 * exist.
 */
void path_glob(const char *pattern, struct strings *out);

/* Adds what glob(3) finds, in its order. */
void path_matches(const char *pattern, struct strings *out);

/* Adds the path with ~ for the home directory. */
void path_abbreviate(struct buf *out, const char *path);

#endif
