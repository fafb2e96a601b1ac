#include "agent/store/fingerprint_key.h"

#include <errno.h>
#include <sys/random.h>

#include "agent/store/segment.h"
#include "agent/store/sql.h"
#include "agent/store/stored_text.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"

#define META_KEY "key"
#define META_HASHER "scheme"

int64_t fingerprint_key_id(const struct digest *key)
{
	struct digest d = digest_keyed(key, "id", span_of(""));

	return digest_short(&d);
}

const char *key_state_name(enum key_state state)
{
	static const char *const names[] = { NULL, "missing", "unreadable",
					     "damaged", "different" };

	return names[state];
}

enum key_state key_file_read(struct store *s, const char *name,
			     struct digest *key)
{
	char *path = path_join(store_dir(s), name);
	struct buf bytes = { 0 };
	enum key_state state = KEY_SOUND;

	if (file_read(path, &bytes, sizeof(key->bytes)) < 0 && errno != EFBIG)
		state = errno == ENOENT ? KEY_MISSING : KEY_UNREADABLE;
	else if (!digest_from_bytes(buf_span(&bytes), key))
		state = KEY_DAMAGED;
	buf_release(&bytes);
	free(path);
	return state;
}

/* The old file may yet be repaired, so it is renamed and not overwritten. */
int key_file_make(struct store *s, const char *name, struct digest *key)
{
	char *path = path_join(store_dir(s), name);
	char *aside = xformat("%s.%lld", path, (long long)clock_now());
	int rc = 0;

	if ((rename(path, aside) < 0 && errno != ENOENT) ||
	    getentropy(key->bytes, sizeof(key->bytes)) < 0 ||
	    file_replace(path, digest_span(key), 0600) < 0) {
		rc = error_errno("cannot make the key '%s'", path);
		store_fail(s);
	}
	free(aside);
	free(path);
	return rc;
}

static enum key_state read_key(struct store *s, struct digest *key)
{
	enum key_state state = key_file_read(s, FINGERPRINT_KEY_FILE, key);

	if (state == KEY_SOUND &&
	    fingerprint_key_id(key) != store_get(s, META_KEY))
		return KEY_DIFFERENT;
	return state;
}

bool fingerprint_key_read(struct store *s, struct digest *key)
{
	return read_key(s, key) == KEY_SOUND;
}

const char *fingerprint_key_check(struct store *s)
{
	struct digest key;

	return store_get(s, META_KEY) ? key_state_name(read_key(s, &key))
				      : NULL;
}

void fingerprint_key_use(struct store *s, const struct digest *key)
{
	cipher_release(&s->cipher);
	cipher_init(&s->cipher, key);
}

static bool use_file(struct store *s)
{
	struct digest key;

	if (!fingerprint_key_read(s, &key))
		return false;
	fingerprint_key_use(s, &key);
	return true;
}

const struct cipher *fingerprint_cipher(struct store *s)
{
	return s->cipher.aes || use_file(s) ? &s->cipher : NULL;
}

void fingerprint_lock(struct store *s, struct span fingerprint, struct buf *out)
{
	fingerprint_cipher(s);
	fingerprint_encrypt(out, &s->cipher, fingerprint);
}

/* A reader may outlast the key that it read first. */
void fingerprint_unlock(struct store *s, struct span stored, struct buf *out)
{
	if (!fingerprint_decrypt(out, &s->cipher, stored) && use_file(s))
		fingerprint_decrypt(out, &s->cipher, stored);
}

static void set_id(json_object *body, const char *name, int64_t id)
{
	char *hex = xformat("%016llx", (unsigned long long)id);

	json_set_str(body, name, hex);
	free(hex);
}

int fingerprint_key_load(struct store *s, struct digest *key)
{
	int64_t old = store_get(s, META_KEY);
	enum key_state state = read_key(s, key);

	if (store_failed(s) ||
	    (state != KEY_SOUND && state != KEY_DIFFERENT &&
	     key_file_make(s, FINGERPRINT_KEY_FILE, key) < 0))
		return -1;
	fingerprint_key_use(s, key);
	if (state == KEY_SOUND && store_get(s, META_HASHER) == HASHER_VERSION)
		return 0;
	if (state != KEY_SOUND && old) {
		json_object *body = json_object_new_object();

		json_set_str(body, "cause", key_state_name(state));
		set_id(body, "old", old);
		set_id(body, "new", fingerprint_key_id(key));
		chain_append(s, &(struct entry){ .type = span_of(ENTRY_KEY),
						 .name = span_of("fingerprint"),
						 .body = json_dump(body) });
		json_object_put(body);
	}
	evidence_reset(s);
	segments_reset(s);
	stored_text_reset(s);
	store_set(s, META_KEY, fingerprint_key_id(key));
	store_set(s, META_HASHER, HASHER_VERSION);
	return 1;
}
