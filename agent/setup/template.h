/* The files that we write whole, built in from rules/setup/. */
#ifndef SETUP_TEMPLATE_H
#define SETUP_TEMPLATE_H

#include "scanner/base/buf.h"

/* Every such file has this, by which we know it for ours. */
#define TEMPLATE_MARK "Written by 'skilltrail setup'"

struct blank {
	const char *name, *value;
};

/* Empty if there is none. */
struct span template_named(const char *name);

/* Adds the template, with each blank's value in the place of its name. */
void template_fill(struct buf *out, const char *name,
		   const struct blank *blanks, size_t count);

#endif
