/*
 * The writer's part in making a revocation last: it keeps the taints of each
 * skill's latest version up to date, so that `resolve` only has to read them.
 */
#ifndef TAINT_SCREEN_H
#define TAINT_SCREEN_H

#include "agent/store/store.h"

/* Before each commit. It costs next to nothing until something is revoked. */
void screen_news(struct store *s);

/* Has what came after entry `seq` screened again. */
void screen_again(struct store *s, int64_t seq);

#endif
