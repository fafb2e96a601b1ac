/* The names in one directory. */
#ifndef TREE_LISTING_H
#define TREE_LISTING_H

#include "scanner/base/base.h"

struct listing_entry {
	char *name;
	unsigned char type; /* DT_DIR and so on, never DT_UNKNOWN */
};

struct listing {
	struct listing_entry *v;
	size_t n, cap;
};

/* Reads the names but "." and "..", in strcmp(3) order. -1 sets errno. */
int listing_read(struct listing *list, int dir);
void listing_release(struct listing *list);

#endif
