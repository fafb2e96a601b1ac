#include <unistd.h>

#include "scanner/os/inotify_queue.h"

const char inotify_queue_reader[] = "read(2)";

int inotify_queue_open(void)
{
	return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

const struct inotify_event *inotify_queue_next(int fd)
{
	static _Alignas(struct inotify_event) char block[65536];
	static ssize_t at, size;
	const struct inotify_event *event;

	if (at >= size) {
		at = 0;
		size = read(fd, block, sizeof(block));
		if (size <= 0)
			return NULL;
	}
	event = (const void *)(block + at);
	at += (ssize_t)(sizeof(*event) + event->len);
	return event;
}

void inotify_queue_close(int fd)
{
	close(fd);
}
