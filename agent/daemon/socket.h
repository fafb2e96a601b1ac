/*
 * The watcher's socket.
 *
 * A request is one line of JSON, and then `bytes` bytes of body. The reply is
 * one line of JSON.
 *
 *	{"do":"wait"}	for what events have reported
 *	{"do":"sync"}	for that, and for a rescan
 *	{"do":"feed","bytes":N,"cwd":"/..."}
 *	{"do":"notice","bytes":N}	see agent/hook/main.c, for the reply too
 *	{"do":"gate","bytes":N}	likewise
 *	{"do":JOB,"bytes":N}	see requests.c
 *
 *	{"backend":"inotify","result":{...}}
 *	{"error":"...","kind":"...","line":N}	see error_encode()
 */
#ifndef DAEMON_SOCKET_H
#define DAEMON_SOCKET_H

/* Each returns a descriptor, or -1 with errno set. */
int socket_listen(const char *state_dir); /* for the holder of the lock */
int socket_accept(int listener);	  /* only from this user or root */
int socket_connect(const char *state_dir);

void socket_remove(const char *state_dir);

#endif
