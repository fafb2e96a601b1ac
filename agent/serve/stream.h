/* The chain's entries as server-sent events. */
#ifndef SERVE_STREAM_H
#define SERVE_STREAM_H

#include "agent/serve/server.h"

/* NULL with the refusal. The request must outlast the sending. */
struct MHD_Response *stream_open(struct server *server,
				 struct MHD_Connection *c, struct request *r,
				 struct reply *refusal);

/* Wakes those that have something to send, or to end. Call it often. */
void streams_tend(struct server *server);

#endif
