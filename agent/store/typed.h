/*
 * The lines of a version that its writer session is known to have written from
 * something that it read. An installer that a session ran writes no such lines,
 * so they are a local edit whenever they were made.
 */
#ifndef STORE_TYPED_H
#define STORE_TYPED_H

#include "agent/store/attribution.h"

struct typed_lines {
	VEC(struct line_range) ranges;
	struct tree tree; /* whose files the ranges number */
};

/* Returns whether there are any. Release `t` either way. */
bool typed_get(struct store *s, struct version_id id, struct typed_lines *t);
void typed_release(struct typed_lines *t);

bool typed_any(struct store *s, struct version_id id);

/* Lines are numbered from 1. */
bool typed_has(const struct typed_lines *t, const char *file, size_t line);

#endif
