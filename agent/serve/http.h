/* One HTTP request, from its headers to its answer. */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include "agent/serve/server.h"

/* libmicrohttpd's handler, and its MHD_OPTION_NOTIFY_COMPLETED. */
enum MHD_Result http_step(void *server, struct MHD_Connection *c,
			  const char *path, const char *method,
			  const char *version, const char *data, size_t *size,
			  void **slot);
void http_end(void *server, struct MHD_Connection *c, void **slot,
	      enum MHD_RequestTerminationCode code);

/* Passes on the answers of finished workers, and starts waiting requests. */
void http_poll_workers(struct server *server);

#endif
