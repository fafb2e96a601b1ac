/* The files that `setup` generates, from templates in rules/setup/. */
#ifndef SETUP_TEMPLATE_H
#define SETUP_TEMPLATE_H

#include "scanner/base/buf.h"

/* Marks each generated file, so that no other file is overwritten. */
#define TEMPLATE_MARK "Written by 'skilltrail setup'"

struct placeholder {
	const char *name, *value;
};

/* Empty if there is no such template. */
struct span template_named(const char *name);

/* Adds the template, with each placeholder replaced by its value. */
void template_fill(struct buf *out, const char *name,
		   const struct placeholder *placeholders, size_t count);

#endif
