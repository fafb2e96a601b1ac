#include "scanner/base/table.h"

#include <sys/auxv.h>

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

struct slot {
	struct slot *next;
	void *value;
	uint64_t hash;
	size_t len;
	char key[];
};

static uint64_t mix(uint64_t a, uint64_t b)
{
	__uint128_t product = (__uint128_t)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t seed(void)
{
	static uint64_t value;

	if (!value) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		memcpy(&value, (const void *)getauxval(AT_RANDOM), 8);
		value = mix(value, GOLDEN) | 1;
	}
	return value;
}

uint64_t hash_seeded(uint64_t start, struct span s)
{
	uint64_t hash = start + s.n, word;
	size_t i = 0;

	for (; i + sizeof(word) <= s.n; i += sizeof(word)) {
		memcpy(&word, s.p + i, sizeof(word));
		hash = mix(hash ^ word, GOLDEN);
	}
	if (i == s.n)
		return hash;
	word = 0;
	memcpy(&word, s.p + i, s.n - i);
	return mix(hash ^ word, GOLDEN);
}

uint64_t hash_bytes(struct span s)
{
	return hash_seeded(seed(), s) | (uint64_t)1 << 63;
}

static struct slot **find(const struct table *t, struct span key, uint64_t hash)
{
	struct slot **at = &t->slots[hash & (t->cap - 1)];

	while (*at && ((*at)->hash != hash ||
		       !span_eq(key, (struct span){ (*at)->key, (*at)->len })))
		at = &(*at)->next;
	return at;
}

static void table_grow(struct table *t)
{
	size_t cap = t->cap ? t->cap * 2 : 16;
	struct slot **slots = xcalloc(cap, sizeof(struct slot *));

	for (size_t i = 0; i < t->cap; i++)
		while (t->slots[i]) {
			struct slot *slot = t->slots[i];

			t->slots[i] = slot->next;
			slot->next = slots[slot->hash & (cap - 1)];
			slots[slot->hash & (cap - 1)] = slot;
		}
	free(t->slots);
	t->slots = slots;
	t->cap = cap;
}

void *table_get(const struct table *t, struct span key)
{
	const struct slot *slot = t->n ? *find(t, key, hash_bytes(key)) : NULL;

	return slot ? slot->value : NULL;
}

void table_put(struct table *t, struct span key, void *value)
{
	uint64_t hash = hash_bytes(key);
	struct slot **at;

	if (t->n >= t->cap)
		table_grow(t);
	at = find(t, key, hash);
	if (!*at) {
		*at = xcalloc(1, sizeof(**at) + key.n);
		(*at)->hash = hash;
		(*at)->len = key.n;
		if (key.n)
			memcpy((*at)->key, key.p, key.n);
		t->n++;
	}
	(*at)->value = value;
}

void table_remove(struct table *t, struct span key)
{
	struct slot **at = t->n ? find(t, key, hash_bytes(key)) : NULL;
	struct slot *slot = at ? *at : NULL;

	if (!slot)
		return;
	*at = slot->next;
	free(slot);
	t->n--;
}

bool table_add(struct table *t, struct span key)
{
	if (table_get(t, key))
		return false;
	table_put(t, key, t);
	return true;
}

void table_each(const struct table *t, void (*fn)(void *context, void *value),
		void *context)
{
	for (size_t i = 0; i < t->cap; i++)
		for (struct slot *slot = t->slots[i]; slot; slot = slot->next)
			fn(context, slot->value);
}

void table_each_key(const struct table *t,
		    void (*fn)(void *context, struct span key), void *context)
{
	for (size_t i = 0; i < t->cap; i++)
		for (struct slot *slot = t->slots[i]; slot; slot = slot->next)
			fn(context, (struct span){ slot->key, slot->len });
}

void table_release(struct table *t, void (*release)(void *))
{
	for (size_t i = 0; i < t->cap; i++)
		while (t->slots[i]) {
			struct slot *slot = t->slots[i];

			t->slots[i] = slot->next;
			if (release)
				release(slot->value);
			free(slot);
		}
	free(t->slots);
	*t = (struct table){ 0 };
}

static struct map_pair *probe(const struct map *m, uint64_t key)
{
	size_t i = mix(key, GOLDEN) & (m->cap - 1);

	while (m->pairs[i].key && m->pairs[i].key != key)
		i = (i + 1) & (m->cap - 1);
	return &m->pairs[i];
}

uint64_t map_get(const struct map *m, uint64_t key)
{
	return m->n ? probe(m, key)->value : 0;
}

uint64_t *map_at(struct map *m, uint64_t key)
{
	struct map_pair *pair;

	if (m->n * 2 >= m->cap) {
		struct map old = *m;

		m->cap = old.cap ? old.cap * 2 : 64;
		m->pairs = xcalloc(m->cap, sizeof(*m->pairs));
		for (size_t i = 0; i < old.cap; i++)
			if (old.pairs[i].key)
				*probe(m, old.pairs[i].key) = old.pairs[i];
		free(old.pairs);
	}
	pair = probe(m, key);
	m->n += !pair->key;
	pair->key = key;
	return &pair->value;
}

void map_release(struct map *m)
{
	free(m->pairs);
	*m = (struct map){ 0 };
}
