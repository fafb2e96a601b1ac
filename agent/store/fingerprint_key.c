#include "agent/store/fingerprint_key.h"

#include <errno.h>
#include <sys/random.h>

#include "agent/store/chain.h"
#include "agent/store/expiry.h"
#include "agent/store/fingerprints.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/text/hasher.h"

#define META_KEY "key"
#define META_SCHEME "scheme"

int64_t key_id(const struct digest *key)
{
	struct digest d = digest_keyed(key, "id", span_of(""));

	return digest_short(&d);
}

const char *key_file_read(struct store *s, const char *name, struct digest *key)
{
	char *path = path_join(store_dir(s), name);
	struct buf bytes = { 0 };
	const char *fault = NULL;

	if (file_read(path, &bytes, sizeof(key->bytes)) < 0 && errno != EFBIG)
		fault = errno == ENOENT ? "missing" : "unreadable";
	else if (!digest_from_bytes(buf_span(&bytes), key))
		fault = "damaged";
	buf_release(&bytes);
	free(path);
	return fault;
}

/* The old file may yet be mended, so it is set aside and not overwritten. */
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

static const char *read_key(struct store *s, struct digest *key)
{
	const char *fault = key_file_read(s, KEY_FILE, key);

	if (!fault && key_id(key) != store_get(s, META_KEY))
		return "different";
	return fault;
}

bool key_read(struct store *s, struct digest *key)
{
	return !read_key(s, key);
}

const char *key_check(struct store *s)
{
	struct digest key;

	return store_get(s, META_KEY) ? read_key(s, &key) : NULL;
}

static void set_id(json_object *body, const char *name, int64_t id)
{
	char *hex = xformat("%016llx", (unsigned long long)id);

	json_set_str(body, name, hex);
	free(hex);
}

static void chain_change(struct store *s, const char *fault, int64_t old,
			 int64_t new)
{
	json_object *body = json_object_new_object();
	struct entry e = { .type = span_of(ENTRY_KEY),
			   .name = span_of("fingerprint") };

	json_set_str(body, "cause", fault);
	set_id(body, "old", old);
	set_id(body, "new", new);
	e.body = json_dump(body);
	chain_append(s, &e);
	json_object_put(body);
}

int key_load(struct store *s, struct digest *key)
{
	int64_t old = store_get(s, META_KEY);
	const char *fault = read_key(s, key);
	int rc = 0;

	if (store_failed(s) || (fault && !str_eq(fault, "different") &&
				key_file_make(s, KEY_FILE, key) < 0)) {
		rc = -1;
	} else if (fault || store_get(s, META_SCHEME) != SCHEME_VERSION) {
		if (fault && old)
			chain_change(s, fault, old, key_id(key));
		evidence_reset(s);
		stored_text_reset(s);
		store_set(s, META_KEY, key_id(key));
		store_set(s, META_SCHEME, SCHEME_VERSION);
		rc = 1;
	}
	return rc;
}
