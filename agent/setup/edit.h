/* A change to one of the user's files: planned first, then shown or made. */
#ifndef SETUP_EDIT_H
#define SETUP_EDIT_H

#include <sys/stat.h>

#include "scanner/base/buf.h"

enum edit_action { EDIT_NONE, EDIT_CREATE, EDIT_MODIFY, EDIT_REMOVE };

enum edit_backup {
	BACKUP_LEAVE,
	/* save `before`; if there was no file, remove any backup */
	BACKUP_MAKE,
	BACKUP_DROP,
};

struct edit {
	char *path, *backup_path;
	bool exists, linked;
	struct stat st;
	struct buf before, after;
	enum edit_action action;
	enum edit_backup backup;
};

/* Reads the file, which need not exist. Release the edit either way. */
int edit_open(struct edit *e, const char *path);
void edit_release(struct edit *e);

/* Returns 1, 0 if there is no backup, or -1. */
int edit_read_backup(const struct edit *e, struct buf *out);

/* Plans for the file to hold `text`. */
void edit_plan(struct edit *e, struct span text);

/*
 * Plans to write a file made from a template or, with `undo`, to remove it. An
 * existing file without TEMPLATE_MARK is left alone.
 */
int edit_plan_generated(struct edit *e, struct span text, bool undo);

/* Writes through links and keeps the mode. */
int edit_apply(const struct edit *e);

#endif
