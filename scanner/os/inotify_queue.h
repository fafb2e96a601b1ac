/* Reads inotify's events. The build picks one inotify_queue_*.c. */
#ifndef OS_INOTIFY_QUEUE_H
#define OS_INOTIFY_QUEUE_H

#include <sys/inotify.h>

/* The implementation's name, for --version: the licence depends on it. */
extern const char inotify_queue_reader[];

/* Opens the process's one inotify descriptor. Returns -1 with errno set. */
int inotify_queue_open(void);

/* The next event, borrowed until the next call; NULL if none is waiting. */
const struct inotify_event *inotify_queue_next(int fd);
void inotify_queue_close(int fd);

#endif
