#include "agent/store/signer.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

bool signer_public(struct store *s, struct public_key *key)
{
	sqlite3_stmt *q = sql_query(s, "SELECT key FROM signer", NONE);
	bool found = sql_row(s, q) && public_key_parse(sql_bytes(q, 0), key);

	sql_stop(q);
	return found;
}

static enum key_state read_pair(struct store *s, const char *name,
				struct key_pair *key)
{
	struct public_key recorded;
	struct digest secret;
	enum key_state state = key_file_read(s, name, &secret);

	if (state != KEY_SOUND)
		return state;
	*key = key_pair_from(&secret);
	if (signer_public(s, &recorded) &&
	    public_key_eq(&key->public, &recorded))
		return KEY_SOUND;
	return KEY_DIFFERENT;
}

static enum key_state read_either(struct store *s, struct key_pair *key)
{
	if (read_pair(s, SIGNER_NEXT_FILE, key) == KEY_SOUND)
		return KEY_SOUND;
	return read_pair(s, SIGNER_FILE, key);
}

const char *signer_check(struct store *s)
{
	struct key_pair key;

	return key_state_name(read_either(s, &key));
}

int signer_load(struct store *s, struct key_pair *key)
{
	enum key_state state = read_either(s, key);

	if (state != KEY_SOUND)
		return error_fault(
			"the signing key in '%s' is %s; put it back, "
			"or have 'skilltrail sync' start a new one",
			store_dir(s), key_state_name(state));
	return 0;
}

/* What the old key signs. The previous hash ties it to one history. */
static char *endorsement(const struct digest *prev,
			 const struct public_key *new)
{
	return xformat("skilltrail rotation %s %s\n", digest_hex(prev).s,
		       public_key_text(new).s);
}

/*
 * Puts a key on record, endorsed by the old key unless `endorser` is NULL. The
 * first key needs no entry.
 */
static void adopt(struct store *s, const struct public_key *new,
		  const char *cause, const struct key_pair *endorser)
{
	json_object *body = json_object_new_object();
	struct note_text text = public_key_text(new);
	struct head head = chain_head(s);
	char *statement = endorsement(&head.hash, new);
	struct public_key old;

	if (signer_public(s, &old)) {
		json_set_str(body, "cause", cause);
		json_set_str(body, "old", public_key_text(&old).s);
		json_set_str(body, "new", text.s);
		if (endorser)
			json_set_str(
				body, "signature",
				signature_make(endorser, span_of(statement)).s);
		chain_add(s, ENTRY_SIGNER, 0, 0, json_object_get(body));
	}
	sql_run(s, "DELETE FROM signer", NONE);
	sql_run(s, "INSERT INTO signer VALUES (?)", TEXT(text.s));
	free(statement);
	json_object_put(body);
}

void signer_prepare(struct store *s)
{
	struct key_pair key;
	struct digest secret;
	enum key_state state;

	if (read_pair(s, SIGNER_NEXT_FILE, &key) == KEY_SOUND) {
		char *next = path_join(store_dir(s), SIGNER_NEXT_FILE);
		char *path = path_join(store_dir(s), SIGNER_FILE);

		/* Failure is safe: the key is found under either name. */
		if (rename(next, path) < 0)
			error_errno("cannot put the new key at '%s'", path);
		free(next);
		free(path);
		return;
	}
	state = read_pair(s, SIGNER_FILE, &key);
	if (state == KEY_SOUND || store_failed(s))
		return;
	if (state != KEY_DIFFERENT) {
		if (key_file_make(s, SIGNER_FILE, &secret) < 0)
			return;
		key = key_pair_from(&secret);
	}
	adopt(s, &key.public, key_state_name(state), NULL);
}

int signer_rotate(struct store *s)
{
	struct key_pair old, new;
	struct digest secret;

	if (signer_load(s, &old) < 0 ||
	    key_file_make(s, SIGNER_NEXT_FILE, &secret) < 0)
		return -1;
	new = key_pair_from(&secret);
	adopt(s, &new.public, "rotated", &old);
	return 0;
}

bool signer_from_entry(struct signer_change *change, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	bool sound = span_is(e->type, ENTRY_SIGNER) &&
		     public_key_parse(json_text(body, "old"), &change->old) &&
		     public_key_parse(json_text(body, "new"), &change->new);

	change->endorsed = json_is(body, "cause", "rotated");
	if (sound && change->endorsed) {
		char *statement = endorsement(&e->prev, &change->new);

		sound = signature_check(&change->old, span_of(statement),
					json_text(body, "signature")) ==
			SIGNATURE_GOOD;
		free(statement);
	}
	json_object_put(body);
	return sound;
}

static bool add_old_key(void *context, const struct entry *e)
{
	struct public_keys *keys = context;
	struct signer_change change;

	if (signer_from_entry(&change, e))
		PUSH(*keys, change.old);
	return true;
}

void signer_history(struct store *s, struct public_keys *keys)
{
	struct public_key key;

	if (signer_public(s, &key))
		PUSH(*keys, key);
	chain_each_newest(s, ENTRY_SIGNER, add_old_key, keys);
}
