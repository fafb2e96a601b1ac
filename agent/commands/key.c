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
		enum access_scope scope = access_scope_named(name);

		if (scope == ACCESS_SCOPES)
			return error_invalid("there is no scope '%.*s'; there "
					     "are " SCOPES,
					     (int)name.n, name.p);
		*scopes |= 1U << scope;
	}
	return 0;
}

/* Takes over `body`. Returns the key's id, or 0 after saying why not. */
static int64_t record(const struct invocation *in, json_object *body)
{
	json_object *reply = NULL;
	int64_t id;

	client_run(&in->settings, REQUEST_ACCESS, body, &reply);
	id = json_int(reply, "id");
	json_object_put(reply);
	return id;
}

static int create(struct invocation *in)
{
	const char *name = flag(in, "name");
	unsigned scopes = 0;
	char *token;
	int64_t id;

	if (add_scopes(&scopes, flag(in, "scope")) < 0)
		return -1;
	for (size_t i = 1; i < in->count; i++)
		if (add_scopes(&scopes, in->operands[i]) < 0)
			return -1;
	if (!scopes)
		return error_invalid(
			"a key needs a --scope; there are " SCOPES);
	if (span_of(name).n > LABEL_MAX)
		return error_invalid("--name is longer than %d bytes",
				     LABEL_MAX);
	token = access_token_make();
	id = record(in, access_grant(token, scopes, name));
	if (id && in->json) {
		json_set_int(in->json, "id", id);
		json_set_str(in->json, "token", token);
		json_set(in->json, "scopes", access_scopes_encode(scopes));
		json_set_str(in->json, "name", name);
	} else if (id) {
		log_note("this is the token of key %lld; it cannot be shown "
			 "again",
			 (long long)id);
		output_line(&in->out, PLAIN, "%s", token);
	}
	free(token);
	return id ? 0 : -1;
}

static void describe(json_object *o, const struct api_key *key)
{
	json_set_int(o, "id", key->id);
	json_set_str(o, "name", key->name);
	json_set(o, "scopes", access_scopes_encode(key->scopes));
	json_set_str(o, "by", key->by);
	json_set_time(o, "created", key->created);
	json_set_time(o, "revoked", key->revoked);
}

static void row_key(struct grid *g, const struct api_key *key)
{
	struct buf scopes = { 0 };

	for (enum access_scope i = ACCESS_READ; i < ACCESS_SCOPES; i++)
		if (key->scopes & 1U << i)
			buf_addf(&scopes, "%s%s", scopes.n ? "," : "",
				 access_scope_name(i));
	grid_cell(g, YELLOW, "%lld", (long long)key->id);
	grid_cell(g, DIM, "%s", output_time(key->created).s);
	grid_cell(g, key->revoked ? RED : GREEN,
		  key->revoked ? "revoked" : "active");
	grid_text(g, PLAIN, buf_span(&scopes));
	if (key->name)
		grid_text(g, PLAIN, span_of(key->name));
	grid_end_row(g);
	buf_release(&scopes);
}

static int list(struct invocation *in)
{
	json_object *array = in->json ? json_set_array(in->json, "keys") : NULL;
	struct store *s = store_open_reader(in->settings.state_dir);
	struct api_keys keys = { 0 };
	struct grid g = { .right = 1 };
	int rc;

	if (!s)
		return -1;
	api_keys_get(s, &keys);
	rc = store_failed(s) ? -1 : 0;
	EACH (key, keys)
		if (array)
			describe(json_add_object(array), key);
		else
			row_key(&g, key);
	if (rc == 0 && !array && !keys.n)
		log_note("there are no keys; 'skilltrail key create --scope "
			 "read' makes one");
	grid_print(&g, &in->out);
	api_keys_release(&keys);
	store_close(s);
	return rc;
}

/* Sets `revoked` to the time, or to 0 while the key is active. */
static int look_up(const struct invocation *in, int64_t id, int64_t *revoked)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	struct api_keys keys = { 0 };
	const struct api_key *key;
	int rc = 0;

	if (!s)
		return -1;
	api_keys_get(s, &keys);
	key = api_key_numbered(&keys, id);
	if (key)
		*revoked = key->revoked;
	else
		rc = error_missing("there is no key %lld", (long long)id);
	api_keys_release(&keys);
	store_close(s);
	return rc;
}

static int withdraw(struct invocation *in)
{
	int64_t id, revoked = 0;

	if (parse_id(in->operands[1], &id) < 0 ||
	    look_up(in, id, &revoked) < 0 ||
	    !record(in, access_withdrawal(id)) || look_up(in, id, &revoked) < 0)
		return -1;
	if (in->json) {
		json_set_int(in->json, "id", id);
		json_set_time(in->json, "revoked", revoked);
	} else {
		output_line(&in->out, PLAIN, "Key %lld is revoked.",
			    (long long)id);
	}
	return 0;
}

static enum status run(struct invocation *in)
{
	const char *verb = in->operands[0];
	bool bare = !flag(in, "scope") && !flag(in, "name");
	int rc;

	if (str_eq(verb, "create"))
		rc = create(in);
	else if (str_eq(verb, "list") && bare && in->count == 1)
		rc = list(in);
	else if (str_eq(verb, "revoke") && bare && in->count == 2)
		rc = withdraw(in);
	else
		rc = error_invalid(
			"usage: skilltrail key create --scope SCOPE..., "
			"key list, or key revoke ID");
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
