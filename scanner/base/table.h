/* Hash tables. All zeros is an empty table, and order is unspecified. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "scanner/base/span.h"

/* Seeded afresh in each process, so that input cannot aim at a bucket. */
uint64_t hash_bytes(struct span s);

/* From bytes, which it copies, to pointers, which it does not own. */
struct table {
	struct slot **slots;
	size_t n, cap;
};

void *table_get(const struct table *t, struct span key);
void table_put(struct table *t, struct span key, void *value);
void table_remove(struct table *t, struct span key);

/* Adds a key that stands for itself. Returns false if it was there. */
bool table_add(struct table *t, struct span key);

/* `fn` must not change the table. */
void table_each(const struct table *t, void (*fn)(void *context, void *value),
		void *context);

/* Calls `release`, unless it is NULL, on each value. */
void table_release(struct table *t, void (*release)(void *));

/* A key made of the bytes of a variable. */
#define KEY(x) ((struct span){ (const char *)&(x), sizeof(x) })

/* From numbers other than 0 to numbers, for inner loops. */
struct map {
	struct map_pair {
		uint64_t key, value;
	} * pairs;
	size_t n, cap;
};

/* A missing key has the value 0. */
uint64_t map_get(const struct map *m, uint64_t key);

/* Where the key's value is, until the next key is added. */
uint64_t *map_at(struct map *m, uint64_t key);
void map_release(struct map *m);

#endif
