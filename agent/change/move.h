/* Moves a file or a whole folder, across file systems too. */
#ifndef CHANGE_MOVE_H
#define CHANGE_MOVE_H

#include <stdbool.h>

/* Fails unless there is something at `from` and nothing at `to`. */
int move_check(const char *from, const char *to);

/*
 * Makes a move, or resumes one that was interrupted in either direction. No
 * file is removed until its copy is on the disk, and none is replaced. Like
 * move_check(), returns -1 with errno set.
 */
int move_finish(const char *from, const char *to);

/* As move_finish(), but the original stays. */
int move_copy(const char *from, const char *to);

/* Are `a` and `b` files of one type with equal content, or equal links? */
bool move_is_same(const char *a, const char *b);

#endif
