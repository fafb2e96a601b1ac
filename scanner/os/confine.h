/* Taking the network away from the watcher. */
#ifndef OS_CONFINE_H
#define OS_CONFINE_H

/*
 * From now on, this process and its children can make only Unix sockets.
 * Returns -1 with errno where the kernel or the architecture cannot do that.
 */
int confine_to_unix_sockets(void);

#endif
