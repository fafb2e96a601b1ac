/* The watcher's side of its socket. No client can make the watcher wait. */
#ifndef DAEMON_CONTROL_H
#define DAEMON_CONTROL_H

#include "agent/daemon/engine.h"
#include "agent/notice/rehearsal.h"

struct control {
	struct engine *engine;
	const char *state_dir;
	int listener;
	int poller; /* an epoll descriptor, ready when there is work */
	VEC(struct control_peer *) peers;
	struct reach_cache reach_cache;
	struct rehearsal rehearsal;
};

/* Close `c` even if this fails. */
int control_open(struct control *c, struct engine *e,
		 const struct settings *settings);
void control_close(struct control *c);

/* Reads requests, and starts on them. */
void control_read(struct control *c);

/* Has a barrier been passed, with its reply still to be sent? */
bool control_ready(const struct control *c);
void control_reply(struct control *c);

/* Works ahead for the next hook. Returns the steady time when more is due. */
int64_t control_rehearse(struct control *c);

#endif
