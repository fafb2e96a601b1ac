/* Backs up the state folder's subfolders, such as the quarantine. */
#ifndef CHANGE_BACKUP_FOLDERS_H
#define CHANGE_BACKUP_FOLDERS_H

/* Fails if `dir` is in the state folder, where a backup would copy itself. */
int backup_folders_check(const char *state_dir, const char *dir);
int backup_folders_copy(const char *state_dir, const char *dir);

#endif
