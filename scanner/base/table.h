/* Hash tables. All zeros is an empty table, and order is unspecified. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "scanner/base/span.h"

/* Never 0. Seeded in each process, so that input cannot choose its bucket. */
uint64_t hash_bytes(struct span s);

/* The same in every process of one byte order. It only shows accidents. */
uint64_t hash_seeded(uint64_t start, struct span s);

/* Maps byte strings, which it copies, to pointers, which it does not own. */
struct table {
	struct slot **slots;
	size_t n, cap;
};

void *table_get(const struct table *t, struct span key);
void table_put(struct table *t, struct span key, void *value);
void table_remove(struct table *t, struct span key);

/* For a table that is used as a set. Returns false if the key was there. */
bool table_add(struct table *t, struct span key);

/* `fn` must not change the table. */
void table_each(const struct table *t, void (*fn)(void *context, void *value),
		void *context);

/* As table_each(), with each key in place of its value. */
void table_each_key(const struct table *t,
		    void (*fn)(void *context, struct span key), void *context);

/* Calls `release`, unless it is NULL, on each value. */
void table_release(struct table *t, void (*release)(void *));

/* A key made of the bytes of a variable. */
#define KEY(x) ((struct span){ (const char *)&(x), sizeof(x) })

/* A table's key, made of a pointer. */
#define POINTER_KEY(pointer) \
	((struct span){ (const char *)&(pointer), sizeof(void *) })

/* Maps numbers other than 0 to numbers. It is faster than a table. */
struct map {
	struct map_pair {
		uint64_t key, value;
	} * pairs;
	size_t n, cap;
};

/* A missing key has the value 0. */
uint64_t map_get(const struct map *m, uint64_t key);

/* Adds the key if need be. The pointer is valid until the next map_at(). */
uint64_t *map_at(struct map *m, uint64_t key);
void map_release(struct map *m);

#endif
