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
enum api_scope {
	API_SCOPE_READ,
	API_SCOPE_INGEST,
	API_SCOPE_REPLAY,
	API_SCOPE_REVOKE,
	API_SCOPE_WAIVE,
	API_SCOPE_ADMIN, /* implies all the others */
	API_SCOPES
};

/* An unknown name gives API_SCOPES. */
const char *api_scope_name(enum api_scope scope);
enum api_scope api_scope_named(struct span name);
bool api_scopes_allow(unsigned scopes, enum api_scope scope);
json_object *api_scopes_encode(unsigned scopes);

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
struct api_key *api_key_by_id(const struct api_keys *list, int64_t id);
struct api_key *api_key_by_hash(const struct api_keys *list,
				const struct digest *hash);

/* A new secret, which belongs to the caller. */
char *api_token_make(void);

/* The bodies of the entries that make a key and that revoke it. */
json_object *api_key_encode_grant(const char *token, unsigned scopes,
				  const char *name);
json_object *api_key_encode_revocation(int64_t id);

/* Appends either body, unless it is in effect. Returns the key's id, or 0. */
int64_t api_key_put(struct store *s, json_object *body);

#endif
