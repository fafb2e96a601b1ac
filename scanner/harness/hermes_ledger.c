/*
 * Hermes's ledger, which has a line for each change that its skill tools make.
 * It is all that the background review and the curator leave behind.
 */
#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/table.h"
#include "scanner/harness/reader.h"

/* No word in the ledger is longer than a skill's name may be. */
#define WORD_MAX 64

static const char *word(json_object *entry, const char *key)
{
	struct span text = json_text(entry, key);

	return text.n <= WORD_MAX ? text.p : "";
}

/* False unless the item is a file's absolute path and its hash. */
static bool hash_of(json_object *item, int64_t *hash)
{
	struct digest d;

	if (!span_starts(json_text(item, "path"), "/") ||
	    !digest_from_hex(json_text(item, "sha256"), &d))
		return false;
	*hash = digest_short(&d);
	return true;
}

/* Both lists may hold the whole skill, so what is the same is left out. */
static bool add_changes(struct mutation *mutation, json_object *entry)
{
	struct table before = { 0 }, kept = { 0 };
	bool sound = true;

	JSON_EACH (item, json_get(entry, "before"))
		table_put(&before, json_text(item.v, "path"), item.v);
	JSON_EACH (item, json_get(entry, "after")) {
		struct span path = json_text(item.v, "path");
		struct mutated_file f = { .path = path.p };

		table_add(&kept, path);
		hash_of(table_get(&before, path), &f.before);
		sound &= hash_of(item.v, &f.after);
		if (f.after && f.after != f.before)
			PUSH(mutation->files, f);
	}
	JSON_EACH (item, json_get(entry, "before")) {
		struct span path = json_text(item.v, "path");
		struct mutated_file f = { .path = path.p };

		if (hash_of(item.v, &f.before) && !table_get(&kept, path))
			PUSH(mutation->files, f);
	}
	table_release(&before, NULL);
	table_release(&kept, NULL);
	return sound;
}

bool read_hermes_ledger(struct reading *r, json_object *entry)
{
	struct mutation mutation = { .actor = word(entry, "actor"),
				     .action = word(entry, "action"),
				     .skill = word(entry, "skill"),
				     .into = word(entry,
						  "evidence.absorbed_into") };
	const char *id = json_str(entry, json_str(entry, "id") ? "id" : "ts");
	bool known = id && *mutation.actor && add_changes(&mutation, entry);

	/* When the curator deletes a skill, it goes to the archive. */
	if (json_true(entry, "evidence.archived"))
		mutation.action = "archive";
	if (!clock_parse(json_text(entry, "ts"), &r->time))
		r->time = 0;
	json_set_str(r->state, "session",
		     json_text(entry, "evidence.session_id").p);
	if (known)
		reading_emit(r, (struct event){ .type = EVENT_MUTATION,
						.call = id,
						.mutation = &mutation });
	free(mutation.files.v);
	return known;
}
