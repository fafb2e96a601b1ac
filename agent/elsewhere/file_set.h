/*
 * Files that may come onto the disk: those of a commit, of git's index, or of a
 * folder that an installer copies. They are read only as far as they are asked
 * for, and a tree that several commits share is read once.
 */
#ifndef ELSEWHERE_FILE_SET_H
#define ELSEWHERE_FILE_SET_H

#include "scanner/base/table.h"
#include "scanner/git/tips.h"

/* All zeros but `common` is empty. */
struct file_sets {
	const char *common; /* the shared git folder, or NULL */
	struct table by_id; /* of struct file_set_folder */
	VEC(struct file_set_folder *) folders;
	char *problem; /* why the first thing that could not be read was not */
};

/* A file, a link or a folder. It lasts as long as its file_sets. */
struct file_set_entry {
	char *name;
	unsigned mode;
	struct git_id id;		/* all zeros if git has none for it */
	char *on_disk;			/* its path, or NULL if git has it */
	struct file_set_folder *folder; /* once it has been listed */
};

struct file_set_folder {
	struct file_set_entry *v;
	size_t n, cap;
};

/* Each returns the top folder of a set. */
struct file_set_entry file_set_of_commit(const struct git_id *id);
struct file_set_entry file_set_of_index(struct file_sets *sets, const char *top,
					const char *own);
struct file_set_entry file_set_of_folder(const char *path); /* borrows `path` */

/* A folder that cannot be read is empty. */
struct file_set_folder *file_set_list(struct file_sets *sets,
				      struct file_set_entry *dir);

/* Replaces `out` with a file's content, or a link's text. */
bool file_set_read(struct file_sets *sets, const struct file_set_entry *file,
		   struct buf *out);

/* Sets the problem, unless there is one or this is NULL. */
void file_sets_fail(struct file_sets *sets, const char *problem);
void file_sets_release(struct file_sets *sets);

#endif
