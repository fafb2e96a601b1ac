/* The folders of the state folder, which hold files moved out of skills. */
#ifndef CHANGE_BACKUP_FOLDERS_H
#define CHANGE_BACKUP_FOLDERS_H

/* Fails, with a message, if a copy made in `dir` would itself be copied. */
int shelves_outside(const char *state_dir, const char *dir);
int shelves_copy(const char *state_dir, const char *dir);

#endif
