#include "agent/store/forgotten.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"
#include "scanner/pack/source.h"

#define ROWS "SELECT salt, hash, length, below, tombstone FROM forgotten"

static struct digest hash_address(const struct digest *salt, struct span page)
{
	return digest_keyed(salt, "forgotten", page);
}

static bool row_covers(sqlite3_stmt *q, struct span page)
{
	size_t n = (size_t)sql_number(q, 2);
	struct digest salt, hash;

	if (n > page.n || !digest_from_bytes(sql_bytes(q, 0), &salt) ||
	    (n < page.n && (page.p[n] != '/' || !sql_number(q, 3))))
		return false;
	hash = hash_address(&salt, span_take(page, n));
	return span_eq(digest_span(&hash), sql_bytes(q, 1));
}

/* -1 if no row covers the address. */
static int64_t latest_tombstone(struct store *s, const char *address)
{
	sqlite3_stmt *q = sql_query(s, ROWS, NONE);
	char *page = address_folded(address);
	int64_t latest = -1;

	while (sql_row(s, q))
		if (row_covers(q, span_of(page)))
			latest = MAX(latest, sql_number(q, 4));
	free(page);
	return latest;
}

void forgotten_add(struct store *s, const char *address, bool below,
		   int64_t tombstone)
{
	struct span page = span_of(address);
	char *child = xformat("%s/", address);
	bool known = latest_tombstone(s, below ? child : address) >= tombstone;
	struct digest salt, hash;

	free(child);
	if (known)
		return;
	sqlite3_randomness(sizeof(salt.bytes), salt.bytes);
	hash = hash_address(&salt, page);
	sql_run(s, "INSERT INTO forgotten VALUES (?, ?, ?, ?, ?)",
		BLOB(digest_span(&salt)), BLOB(digest_span(&hash)), INT(page.n),
		INT(below), INT(tombstone));
}

int64_t forgotten_tombstone(struct store *s, const char *address)
{
	int64_t tombstone = latest_tombstone(s, address);

	return MAX(tombstone, 0);
}

static bool any_forgotten(struct store *s)
{
	return sql_int(s, "SELECT 1 FROM forgotten", NONE);
}

/* Frees `address`. */
static bool mask(struct store *s, const struct digest *key, char *address,
		 char **locator)
{
	bool forgotten = latest_tombstone(s, address) >= 0;

	if (forgotten) {
		free(*locator);
		*locator = address_forget(key, address);
	}
	free(address);
	return forgotten;
}

bool forgotten_mask(struct store *s, const struct digest *key,
		    enum source_kind kind, char **locator)
{
	if (!*locator || !any_forgotten(s))
		return false;
	/* A program may be named by its path. */
	kind = **locator == '/' ? SOURCE_FILE : kind;
	return mask(s, key, address_of(kind, *locator), locator);
}

bool forgotten_mask_repository(struct store *s, char **source)
{
	struct digest key;

	if (!*source || !any_forgotten(s))
		return false;
	/* A key that has just been lost is about to be replaced anyway. */
	if (!fingerprint_key_read(s, &key))
		sqlite3_randomness(sizeof(key.bytes), key.bytes);
	return mask(s, &key, pack_address(*source), source);
}
