#include "agent/store/tombstone.h"

#include "agent/store/erase.h"
#include "agent/store/sql.h"

void tombstone_append(struct store *s, const struct digests *blobs,
		      int64_t fingerprints)
{
	json_object *body = json_object_new_object();
	json_object *list = json_set_array(body, "erased");

	EACH (hash, *blobs) {
		json_add(list, json_object_new_string(digest_hex(hash).s));
		blob_drop(s, hash);
	}
	json_set_int(body, "fingerprints", fingerprints);
	chain_append(s, &(struct entry){ .type = span_of(ENTRY_FORGET),
					 .body = json_dump(body) });
	json_object_put(body);
}

bool tombstone_from_entry(struct digests *blobs, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	bool ok = json_get(body, "erased");
	struct digest hash;

	JSON_EACH (item, json_get(body, "erased"))
		if ((ok = ok && digest_from_hex(json_text(item.v, ""), &hash)))
			PUSH(*blobs, hash);
	json_object_put(body);
	return ok;
}

/* The body has no other hashes and no free text, so it need not be parsed. */
int64_t tombstone_time(struct store *s, const struct digest *hash)
{
	struct digest_text hex = digest_hex(hash);

	return sql_int(s,
		       "SELECT max(time, 1) FROM entry WHERE type = "
		       "'" ENTRY_FORGET "' AND instr(body, ?)",
		       TEXT(hex.s));
}
