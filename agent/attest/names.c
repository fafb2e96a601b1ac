#include "agent/attest/names.h"

#include "scanner/source/address.h"

static bool take_hash(void *hash, const struct entry *e)
{
	*(struct digest *)hash = e->hash;
	return false;
}

void name_entry(json_object *o, const char *name, struct store *s, int64_t seq)
{
	struct digest hash = { 0 };

	chain_each(s, seq - 1, take_hash, &hash);
	json_set_digest(o, name, &hash);
}

/*
 * A tree's own hash will not do: it covers modes, which follow the umask, and
 * the keyed hashes of credentials.
 */
static struct digest content_hash(const struct tree *tree)
{
	struct buf list = { 0 };
	struct digest hash;

	EACH (f, *tree)
		if (f->type == TREE_FILE || f->type == TREE_LINKED_FILE ||
		    f->type == TREE_LARGE)
			buf_addf(&list, "%s  %s%c", digest_hex(&f->hash).s,
				 f->path, '\0');
	hash = digest_of(buf_span(&list));
	buf_release(&list);
	return hash;
}

int name_version(json_object *o, struct store *s, const struct version *v)
{
	struct version_files files;
	int rc = version_read_files(s, v, &files);
	struct digest content = content_hash(&files.tree);

	name_entry(o, "entry", s, v->seq);
	json_set_str(o, "content",
		     v->change == CHANGE_REMOVED ? NULL
						 : digest_hex(&content).s);
	version_files_release(&files);
	return rc;
}

/* A page's tags are keyed, so they are left off. */
void name_source(json_object *o, const struct revocation *r)
{
	json_object *list = json_set_array(o, "addresses");

	JSON_EACH (address, json_get(r->source, "addresses"))
		if (span_starts(json_text(address.v, ""), "web/"))
			json_add(list, json_string(address_page(
					       json_str(address.v, ""))));
}
