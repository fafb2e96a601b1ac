/* The interface to inotify and fanotify, which report on directories. */
#ifndef WATCH_BACKEND_H
#define WATCH_BACKEND_H

#include <limits.h>

#include "agent/store/version.h"
#include "scanner/tree/mirror.h"

enum fs_change {
	FS_CREATED,  /* the name is new, and may be open */
	FS_REPLACED, /* it was removed, or renamed to or from */
	FS_WRITING,
	FS_CLOSED,
	FS_TOUCHED, /* its mode or times changed */
	FS_GONE,    /* the directory itself changed, or its watch ended */
	FS_LOST,    /* the kernel dropped events */
};

struct fs_event {
	enum fs_change change;
	int watch;
	char name[NAME_MAX + 1];
	bool folder; /* the name is, or was, a directory's */
	int pid;     /* 0 if unknown; the next two need a pid */
	int pidfd; /* borrowed until the next event; negative if it has gone */
	/* FS_ACTION_NONE if the event is no change in itself. */
	enum fs_action action;
};

struct backend {
	const char *name;
	/* Returns a descriptor to wait on, or -1 with errno set. */
	int (*open)(void);
	/* Returns a number above 0, the same for the same directory; or -1. */
	int (*add)(int fd, const char *path, enum interest interest);
	void (*remove)(int fd, int watch);
	/* Ends all watches if some could not be removed. May be NULL. */
	bool (*reset)(int fd);
	/* Never waits. Events may be ready even when `fd` is not readable. */
	bool (*next)(int fd, struct fs_event *event);
	void (*close)(int fd);
	/* Puts an errno from open or add in words that name the remedy. */
	const char *(*explain)(int error);
};

extern const struct backend fanotify_backend, inotify_backend;

#endif
