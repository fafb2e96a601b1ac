/* Finds the skills that a subagent's front matter has it start with. */
#ifndef REACH_PRELOADS_H
#define REACH_PRELOADS_H

#include "scanner/reach/mention.h"

typedef void preload_fn(void *context, const struct mention *m);

void preloads_find(struct span text, preload_fn *report, void *context);

#endif
