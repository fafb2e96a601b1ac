#include "agent/store/api_key.h"

#include <errno.h>
#include <sys/random.h>

#include "scanner/base/actor.h"
#include "scanner/base/error.h"

static const char *const scope_names[API_SCOPES] = {
	"read", "ingest", "replay", "revoke", "waive", "admin",
};

const char *api_scope_name(enum api_scope scope)
{
	return scope_names[scope];
}

enum api_scope api_scope_named(struct span name)
{
	enum api_scope scope = API_SCOPE_READ;

	while (scope < API_SCOPES && !span_is(name, scope_names[scope]))
		scope++;
	return scope;
}

bool api_scopes_allow(unsigned scopes, enum api_scope scope)
{
	return scopes & (1U << scope | 1U << API_SCOPE_ADMIN);
}

json_object *api_scopes_encode(unsigned scopes)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < API_SCOPES; i++)
		if (scopes & 1U << i)
			json_add(list, json_object_new_string(scope_names[i]));
	return list;
}

static bool read_entry(void *context, const struct entry *e)
{
	struct api_keys *list = context;
	json_object *body = json_parse(e->body, NULL);
	struct api_key key = { .id = e->seq, .created = e->time };
	struct api_key *old = api_key_by_id(list, json_int(body, "revokes"));

	if (old) {
		old->revoked = e->time;
	} else if (digest_from_hex(json_text(body, "hash"), &key.hash)) {
		JSON_EACH (it, json_get(body, "scopes"))
			key.scopes |= 1U
				      << api_scope_named(json_text(it.v, ""));
		str_set(&key.name, json_str(body, "name"));
		str_set(&key.by, json_str(body, "by"));
		PUSH(*list, key);
	}
	json_object_put(body);
	return true;
}

void api_keys_get(struct store *s, struct api_keys *out)
{
	chain_each_from(s, ENTRY_ACCESS, 0, 0, 0, read_entry, out);
}

void api_keys_release(struct api_keys *list)
{
	EACH (key, *list) {
		free(key->name);
		free(key->by);
	}
	free(list->v);
	*list = (struct api_keys){ 0 };
}

struct api_key *api_key_by_id(const struct api_keys *list, int64_t id)
{
	EACH (key, *list)
		if (key->id == id)
			return key;
	return NULL;
}

struct api_key *api_key_by_hash(const struct api_keys *list,
				const struct digest *hash)
{
	EACH (key, *list)
		if (digest_eq(&key->hash, hash))
			return key;
	return NULL;
}

char *api_token_make(void)
{
	struct digest secret;

	if (getentropy(secret.bytes, sizeof(secret.bytes)) < 0)
		die("cannot get random bytes: %s", strerror(errno));
	return xformat("skt_%s", digest_hex(&secret).s);
}

static json_object *new_body(void)
{
	json_object *body = json_object_new_object();
	char *by = actor_name();

	json_set_str(body, "by", by);
	free(by);
	return body;
}

json_object *api_key_encode_grant(const char *token, unsigned scopes,
				  const char *name)
{
	struct digest hash = digest_of(span_of(token));
	json_object *body = new_body();

	json_set_digest(body, "hash", &hash);
	json_set(body, "scopes", api_scopes_encode(scopes));
	json_set_str(body, "name", name);
	return body;
}

json_object *api_key_encode_revocation(int64_t id)
{
	json_object *body = new_body();

	json_set_int(body, "revokes", id);
	return body;
}

int64_t api_key_put(struct store *s, json_object *body)
{
	struct api_keys list = { 0 };
	const struct api_key *key;
	struct digest hash;
	bool grant = digest_from_hex(json_text(body, "hash"), &hash);
	int64_t id;

	api_keys_get(s, &list);
	key = grant ? api_key_by_hash(&list, &hash)
		    : api_key_by_id(&list, json_int(body, "revokes"));
	id = key ? key->id : 0;
	if (grant && !key)
		id = chain_add(s, ENTRY_ACCESS, 0, 0, json_object_get(body));
	else if (!grant && key && !key->revoked)
		chain_add(s, ENTRY_ACCESS, 0, 0, json_object_get(body));
	api_keys_release(&list);
	return id;
}
