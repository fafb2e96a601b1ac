/* An answer, on its way from a worker to the client. All zeros is none yet. */
#ifndef SERVE_REPLY_H
#define SERVE_REPLY_H

#include "scanner/base/json.h"

struct reply {
	unsigned code; /* the HTTP status */
	struct buf body;
	struct strings headers; /* each "Name: value" */
};

void reply_release(struct reply *r);
void reply_json(struct reply *r, unsigned code, json_object *o);

/* Sets the body to {"error": cause}, and returns -1. */
int reply_refuse(struct reply *r, unsigned code, const char *fmt, ...)
	PRINTF(3, 4);

/* What is not printable ASCII in the value is percent-encoded. */
void reply_header(struct reply *r, const char *name, const char *value);

/* The form in which a reply leaves a worker, or is kept for a retry. */
void reply_pack(const struct reply *r, struct buf *out);

/* False, with the reply untouched, if the bytes are not all there. */
bool reply_unpack(struct reply *r, struct span bytes);

/* Refuses with the pending error, and the status code for its kind. */
int reply_error(struct reply *r);

#endif
