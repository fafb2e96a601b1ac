/* How much room the state folder takes on the disk, and what takes it. */
#ifndef STORE_USAGE_H
#define STORE_USAGE_H

#include "agent/store/store.h"

/* In bytes. The parts add up to the total. */
struct usage {
	int64_t total;
	int64_t content;      /* of every version */
	int64_t fingerprints; /* of sources, and of the lines of versions */
	int64_t runtime;      /* copies of logs and databases */
	int64_t quarantine;
	int64_t free;	/* in the database, which `gc` gives back */
	int64_t record; /* the chain, its indexes, and all else */
};

struct usage usage_measure(struct store *s);

struct skill_usage {
	int64_t skill;
	int64_t bytes; /* of the content that it was the first to hold */
};

struct skill_usages {
	struct skill_usage *v;
	size_t n, cap;
};

/* Largest first. It reads the tree of every version. */
void usage_by_skill(struct store *s, struct skill_usages *out);

#endif
