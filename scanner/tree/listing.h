/* The names in one directory. */
#ifndef TREE_LISTING_H
#define TREE_LISTING_H

#include "scanner/base/base.h"

struct listed {
	char *name;
	unsigned char type; /* DT_DIR and so on, never DT_UNKNOWN */
};

struct listing {
	struct listed *v;
	size_t n, cap;
};

/* Sorted by strcmp(3), without "." and "..". Returns -1 with errno set. */
int listing_read(struct listing *list, int dir);
void listing_release(struct listing *list);

#endif
