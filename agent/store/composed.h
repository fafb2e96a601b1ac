/*
 * The lines of a version that its writer session is known to have written from
 * something that it read. An installer that a session ran writes no such lines,
 * so they are a local edit whenever they were made.
 */
#ifndef STORE_COMPOSED_H
#define STORE_COMPOSED_H

#include "agent/store/attribution.h"

struct composed_lines {
	VEC(struct line_range) ranges;
	struct tree tree; /* whose files the ranges number */
};

/* Returns whether there are any. Release `t` either way. */
bool composed_get(struct store *s, struct version_id id,
		  struct composed_lines *t);
void composed_release(struct composed_lines *t);

bool composed_any(struct store *s, struct version_id id);

/* Lines are numbered from 1. */
bool composed_has(const struct composed_lines *t, const char *file,
		  size_t line);

#endif
