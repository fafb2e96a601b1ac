/* Moves a file or a folder with all that is in it, across file systems too. */
#ifndef CHANGE_MOVE_H
#define CHANGE_MOVE_H

#include <stdbool.h>

/* Fails unless there is something at `from` and nothing at `to`. */
int move_check(const char *from, const char *to);

/*
 * Takes up a move wherever it was cut short, in either direction. Nothing is
 * removed until its copy is on the disk, and nothing is replaced. Both return
 * -1 with errno set.
 */
int move_finish(const char *from, const char *to);

/* The same, but the original stays. */
int move_copy(const char *from, const char *to);

/* Are they files of one kind with the same content, or links with one text? */
bool move_is_same(const char *a, const char *b);

#endif
