/* The chain's entries as server-sent events. */
#ifndef SERVE_STREAM_H
#define SERVE_STREAM_H

#include "agent/serve/server.h"

/* Returns NULL with the refusal. The request must outlive the stream. */
struct MHD_Response *stream_open(struct server *server,
				 struct MHD_Connection *c, struct request *r,
				 struct reply *refusal);

/* Resumes the streams that have events to send, or must end. Call it often. */
void streams_poll(struct server *server);

#endif
