/* Reading inotify's queue. The build picks one queue_*.c. */
#ifndef OS_INOTIFY_QUEUE_H
#define OS_INOTIFY_QUEUE_H

#include <sys/inotify.h>

/* For `skilltrail --version`, since the licence of the binary depends on it. */
extern const char queue_reader[];

/* Returns the inotify descriptor, or -1 with errno set. One to a process. */
int queue_open(void);

/* NULL if nothing is waiting. Borrowed until the next call. */
const struct inotify_event *queue_next(int fd);
void queue_close(int fd);

#endif
