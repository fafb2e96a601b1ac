/* The one thing that needs a privilege, and giving the privilege up. */
#ifndef OS_PRIVILEGE_H
#define OS_PRIVILEGE_H

/*
 * Call it first, before reading anything that the user's other processes can
 * write. An ordinary user's process that was given capabilities makes its
 * fanotify group now, and then has none left to use or to pass on. Root stays
 * as it is, since it would get them back with any exec(2).
 */
void privilege_drop(void);

/* Hands over that group, or makes one. Returns -1 with errno set. */
int privilege_fanotify(void);

#endif
