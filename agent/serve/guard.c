#include "agent/serve/guard.h"

#include <strings.h>

#include "agent/serve/routes.h"

/* Any port will do, since a tunnel may have another. */
static bool is_loopback(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost",
					     "[::1]" };

	for (size_t i = 0; i < LEN(names); i++) {
		size_t n = strlen(names[i]);

		if (strncasecmp(host, names[i], n) == 0)
			return !host[n] || (host[n] == ':' &&
					    span_number(span_of(host + n + 1),
							&(int64_t){ 0 }));
	}
	return false;
}

int guard_origin(const char *host, const char *origin, struct reply *refusal)
{
	if (!host || !is_loopback(host))
		return reply_refuse(refusal, 403,
				    "Host must be 127.0.0.1 or localhost");
	if (origin && (!span_starts(span_of(origin), "http://") ||
		       strcasecmp(origin + strlen("http://"), host) != 0))
		return reply_refuse(refusal, 403,
				    "requests from another Origin are refused");
	return 0;
}

static int challenge(struct reply *refusal, const char *cause)
{
	reply_header(refusal, "WWW-Authenticate", "Bearer");
	return reply_refuse(refusal, 401, "%s", cause);
}

int guard_token(struct request *r, const char *header, struct reply *refusal)
{
	static const char scheme[] = "Bearer ";

	if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
		return challenge(refusal,
				 "a key is needed, as 'Authorization: Bearer "
				 "TOKEN'; 'skilltrail key create' makes one");
	r->token = span_dup(span_trim(span_of(header + strlen(scheme))));
	return 0;
}

static int check_scope(const struct request *r, unsigned scopes,
		       struct reply *refusal)
{
	if (!r->route || api_scopes_allow(scopes, r->route->scope))
		return 0;
	return reply_refuse(refusal, 403, "the key lacks the scope '%s'",
			    api_scope_name(r->route->scope));
}

/* Only hashes are compared, so timing reveals nothing about a token. */
int guard_key(const struct server *server, struct store *s, struct request *r,
	      struct reply *refusal)
{
	struct digest hash = digest_of(span_of(r->token));
	struct api_keys keys = { 0 };
	const struct api_key *key;
	struct store *own = NULL;
	int rc;

	if (digest_eq(&hash, &server->link))
		return check_scope(r, 1U << API_SCOPE_READ, refusal);
	if (!s)
		s = own = store_open_reader(server->state_dir);
	if (s)
		api_keys_get(s, &keys);
	key = api_key_by_hash(&keys, &hash);
	if (!s || store_failed(s)) {
		rc = reply_refuse(refusal, 503,
				  "keys cannot be checked, as the store cannot "
				  "be read; see 'skilltrail verify'");
	} else if (!key || key->revoked) {
		rc = challenge(refusal, key ? "the key has been revoked"
					    : "the key is not known");
	} else {
		r->key = key->id;
		rc = check_scope(r, key->scopes, refusal);
	}
	api_keys_release(&keys);
	store_close(own);
	return rc;
}
