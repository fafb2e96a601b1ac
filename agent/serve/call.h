/* Carries out a request, by running its command. */
#ifndef SERVE_CALL_H
#define SERVE_CALL_H

#include "agent/serve/request.h"

/* For a worker, which must end afterwards: commands expect a process each. */
void call_run(struct request *r, struct reply *reply);

#endif
