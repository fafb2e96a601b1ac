/* Shares the check of a large store with a second process. */
#ifndef STORE_VERIFY_WORKER_H
#define STORE_VERIFY_WORKER_H

#include "agent/store/verify.h"

#define VERIFY_WORKER_NAME "skilltrail-fsck"

/* As verify_store(), for a reader. main() must know the worker's name. */
void verify_with_worker(struct store *s, const struct trusted *trusted,
			struct chain_verdict *v);

int verify_worker_main(void);

#endif
