#include "agent/cli/changes.h"
#include "agent/cli/grid.h"
#include "agent/store/api_key.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

#define LABEL_MAX 200
#define SCOPES "read, ingest, replay, revoke, waive and admin"

static int add_scopes(unsigned *scopes, const char *list)
{
	struct span rest = span_of(list), name;

	while (span_cut(&rest, ',', &name)) {
		enum api_scope scope = api_scope_named(name);

		if (scope == API_SCOPES)
			return error_invalid("there is no scope '%.*s'; there "
					     "are " SCOPES,
					     (int)name.n, name.p);
		*scopes |= 1U << scope;
	}
	return 0;
}

/* Has the entry appended. Takes over `body`. Returns the key's id, or 0. */
static int64_t record(const struct invocation *in, json_object *body)
{
	json_object *reply = NULL;
	int64_t id;

	client_run(&in->settings, REQUEST_API_KEY, body, &reply);
	id = json_int(reply, "id");
	json_object_put(reply);
	return id;
}

struct new_key {
	int64_t id;
	unsigned scopes;
	const char *name;
	char *token;
};

static void print_new(struct output *out, const struct new_key *key)
{
	log_note("this is the token of key %lld; it cannot be shown again",
		 (long long)key->id);
	output_line(out, PLAIN, "%s", key->token);
}

static void encode_new(json_object *o, const struct new_key *key)
{
	json_set_int(o, "id", key->id);
	json_set_str(o, "token", key->token);
	json_set(o, "scopes", api_scopes_encode(key->scopes));
	json_set_str(o, "name", key->name);
}

static int create(struct invocation *in)
{
	struct new_key key = { .name = flag(in, "name") };

	if (add_scopes(&key.scopes, flag(in, "scope")) < 0)
		return -1;
	for (size_t i = 1; i < in->count; i++)
		if (add_scopes(&key.scopes, in->operands[i]) < 0)
			return -1;
	if (!key.scopes)
		return error_invalid(
			"a key needs a --scope; there are " SCOPES);
	if (span_of(key.name).n > LABEL_MAX)
		return error_invalid("--name is longer than %d bytes",
				     LABEL_MAX);
	key.token = api_token_make();
	key.id = record(in,
			api_key_encode_grant(key.token, key.scopes, key.name));
	if (key.id)
		OUTPUT_RESULT(in, &key, print_new, encode_new);
	free(key.token);
	return key.id ? 0 : -1;
}

/* Replaces `keys` with those on record now. */
static int read_keys(const struct invocation *in, struct api_keys *keys)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	int rc;

	if (!s)
		return -1;
	api_keys_release(keys);
	api_keys_get(s, keys);
	rc = store_failed(s) ? -1 : 0;
	store_close(s);
	return rc;
}

static void print_list(struct output *out, const struct api_keys *keys)
{
	struct grid g = { .right = 1 };

	if (!keys->n)
		log_note("there are no keys; 'skilltrail key create --scope "
			 "read' makes one");
	EACH (key, *keys) {
		struct buf scopes = { 0 };

		for (enum api_scope i = API_SCOPE_READ; i < API_SCOPES; i++)
			if (key->scopes & 1U << i)
				buf_addf(&scopes, "%s%s", scopes.n ? "," : "",
					 api_scope_name(i));
		grid_cell(&g, YELLOW, "%lld", (long long)key->id);
		grid_cell(&g, DIM, "%s", output_time(key->created).s);
		grid_cell(&g, key->revoked ? RED : GREEN,
			  key->revoked ? "revoked" : "active");
		grid_text(&g, PLAIN, buf_span(&scopes));
		if (key->name)
			grid_text(&g, PLAIN, span_of(key->name));
		grid_end_row(&g);
		buf_release(&scopes);
	}
	grid_print(&g, out);
}

static void encode_list(json_object *o, const struct api_keys *keys)
{
	json_object *list = json_set_array(o, "keys");

	EACH (key, *keys) {
		json_object *item = json_add_object(list);

		json_set_int(item, "id", key->id);
		json_set_str(item, "name", key->name);
		json_set(item, "scopes", api_scopes_encode(key->scopes));
		json_set_str(item, "by", key->by);
		json_set_time(item, "created", key->created);
		json_set_time(item, "revoked", key->revoked);
	}
}

static void print_revoked(struct output *out, const struct api_key *key)
{
	output_line(out, PLAIN, "Key %lld is revoked.", (long long)key->id);
}

static void encode_revoked(json_object *o, const struct api_key *key)
{
	json_set_int(o, "id", key->id);
	json_set_time(o, "revoked", key->revoked);
}

/* Reads the keys into `keys`, and returns the one with this id, or NULL. */
static const struct api_key *find_key(const struct invocation *in,
				      struct api_keys *keys, int64_t id)
{
	const struct api_key *key;

	if (read_keys(in, keys) < 0)
		return NULL;
	if (!(key = api_key_by_id(keys, id)))
		error_missing("there is no key %lld", (long long)id);
	return key;
}

static int revoke_key(struct invocation *in, struct api_keys *keys)
{
	const struct api_key *key;
	int64_t id;

	if (parse_id(in->operands[1], &id) < 0 || !find_key(in, keys, id) ||
	    !record(in, api_key_encode_revocation(id)) ||
	    !(key = find_key(in, keys, id)))
		return -1;
	OUTPUT_RESULT(in, key, print_revoked, encode_revoked);
	return 0;
}

static int list_keys(struct invocation *in, struct api_keys *keys)
{
	if (read_keys(in, keys) < 0)
		return -1;
	OUTPUT_RESULT(in, keys, print_list, encode_list);
	return 0;
}

static enum status run(struct invocation *in)
{
	const char *verb = in->operands[0];
	bool bare = !flag(in, "scope") && !flag(in, "name");
	struct api_keys keys = { 0 };
	int rc;

	if (str_eq(verb, "create"))
		rc = create(in);
	else if (str_eq(verb, "list") && bare && in->count == 1)
		rc = list_keys(in, &keys);
	else if (str_eq(verb, "revoke") && bare && in->count == 2)
		rc = revoke_key(in, &keys);
	else
		rc = error_invalid(
			"usage: skilltrail key create --scope SCOPE..., "
			"key list, or key revoke ID");
	api_keys_release(&keys);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command key_command = {
	.name = "key",
	.operands = "create|list|revoke [ID]",
	.summary = "make, list and revoke keys to the HTTP API",
	.min = 1,
	.max = SIZE_MAX,
	.run = run,
	.flags = { { "scope", "SCOPE,...",
		     "read, ingest, replay, revoke, waive or admin", 0 },
		   { "name", "TEXT", "what the key is for", 0 } },
	.reports = true,
};
