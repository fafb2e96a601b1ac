/*
 * The keys of the HTTP API, as the chain's access entries.
 *
 * A key's id is the entry that made it. Of its token, only the hash is kept.
 */
#ifndef STORE_API_KEY_H
#define STORE_API_KEY_H

#include "agent/store/chain.h"

#define ENTRY_ACCESS "access"

/* A set of scopes has the bit 1 << scope for each. */
enum access_scope {
	ACCESS_READ,
	ACCESS_INGEST,
	ACCESS_REPLAY,
	ACCESS_REVOKE,
	ACCESS_WAIVE,
	ACCESS_ADMIN, /* implies all the others */
	ACCESS_SCOPES
};

/* An unknown name gives API_SCOPES. */
const char *access_scope_name(enum access_scope scope);
enum access_scope access_scope_named(struct span name);
bool access_allows(unsigned scopes, enum access_scope scope);
json_object *access_scopes_encode(unsigned scopes);

/* Owns its strings. */
struct api_key {
	int64_t id;
	int64_t created, revoked; /* times; `revoked` may be 0 */
	struct digest hash;
	unsigned scopes;
	char *name, *by; /* the name may be NULL */
};

struct api_keys {
	struct api_key *v;
	size_t n, cap;
};

/* Adds every key, revoked or not, oldest first. */
void api_keys_get(struct store *s, struct api_keys *out);
void api_keys_release(struct api_keys *list);

/* Each gives NULL if there is none. */
struct api_key *api_key_numbered(const struct api_keys *list, int64_t id);
struct api_key *api_key_hashed(const struct api_keys *list,
			       const struct digest *hash);

/* A new secret, which belongs to the caller. */
char *access_token_make(void);

/* The bodies of the entries that make a key and that revoke it. */
json_object *access_grant(const char *token, unsigned scopes, const char *name);
json_object *access_withdrawal(int64_t id);

/* Appends either body, unless it is in effect. Returns the key's id, or 0. */
int64_t access_put(struct store *s, json_object *body);

#endif
