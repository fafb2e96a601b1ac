/* Gives up what the watcher does not need: capabilities and the network. */
#ifndef OS_PRIVILEGE_H
#define OS_PRIVILEGE_H

/*
 * Call this first, before reading anything that the user's other processes can
 * write. An ordinary user's process that was given capabilities makes its
 * fanotify group now, and then drops them all. Root keeps its capabilities,
 * since any exec(2) would give them back.
 */
void privilege_drop(void);

/* Hands over privilege_drop()'s fanotify group, or makes one. -1 sets errno. */
int privilege_fanotify(void);

/*
 * From now on, this process and its children can make only Unix sockets.
 * Returns -1 with errno set where the kernel or the architecture cannot do
 * that.
 */
int confine_to_unix_sockets(void);

/*
 * From now on, this process cannot run a program, make a socket, take a lock,
 * or create, open for writing, rename or remove a file. Fails as above.
 */
int confine_to_reading(void);

#endif
