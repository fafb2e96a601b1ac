#include "agent/store/replay.h"

#include "agent/store/sql.h"
#include "scanner/source/address.h"

#define OF_VERSION "WHERE type = 'replay' AND skill = ? AND version = ? "

void replay_put(struct store *s, int64_t skill, int64_t version,
		json_object *body)
{
	if (!sql_int(s,
		     "SELECT body = ? FROM entry " OF_VERSION
		     "ORDER BY seq DESC LIMIT 1",
		     SPAN(json_dump(body)), INT(skill), INT(version)))
		chain_add(s, ENTRY_REPLAY, skill, version,
			  json_object_get(body));
}

static bool add_entry(void *context, const struct entry *e)
{
	struct replay_entries *list = context;
	json_object *body = json_parse(e->body, NULL);
	struct replay_entry r = {
		.seq = e->seq,
		.time = e->time,
		.evidence = evidence_named(json_str(body, "evidence")),
		.pairs = json_int(body, "pairs"),
		.present = json_int(body, "present"),
		.withheld = json_int(body, "withheld"),
	};

	str_set(&r.by, json_str(body, "by"));
	str_set(&r.why, json_str(body, "why"));
	str_set(&r.cause, json_str(body, "cause"));
	JSON_EACH (what, json_get(body, "missing"))
		strings_add(&r.missing, json_text(what.v, "").p);
	PUSH(*list, r);
	json_object_put(body);
	return true;
}

void replay_entries_get(struct store *s, int64_t skill, int64_t version,
			const char *address, struct replay_entries *out)
{
	chain_select(s, add_entry, out,
		     OF_VERSION "AND json_valid(body) AND json_extract(body, "
				"'$.source.address') = ? ORDER BY seq",
		     INT(skill), INT(version), TEXT(address));
}

void replay_entries_release(struct replay_entries *list)
{
	EACH (r, *list) {
		free(r->by);
		free(r->why);
		free(r->cause);
		strings_release(&r->missing);
	}
	free(list->v);
}

static char *key_of(const char *address, size_t file, size_t line)
{
	return xformat("%zu %zu %.*s", file, line,
		       (int)address_indexed(address).n, address);
}

/* An unresolved replay does not undo a decisive one. */
bool regrade_replaces(enum evidence later, enum evidence earlier)
{
	return later != EVIDENCE_UNRESOLVED ||
	       (earlier != EVIDENCE_CONFIRMED && earlier != EVIDENCE_REJECTED);
}

static bool read_entry(void *context, const struct entry *e)
{
	struct regrades *r = context;
	json_object *body = json_parse(e->body, NULL);
	enum evidence outcome = evidence_named(json_str(body, "evidence"));

	JSON_EACH (row, json_get(body, "lines")) {
		char *key = key_of(json_text(body, "source.address").p,
				   (size_t)json_int(json_at(row.v, 0), ""),
				   (size_t)json_int(json_at(row.v, 1), "") - 1);
		enum evidence *known = table_get(&r->lines, span_of(key));

		if (!known) {
			known = xmalloc(sizeof(*known));
			*known = EVIDENCE_INFERRED;
			table_put(&r->lines, span_of(key), known);
		}
		if (regrade_replaces(outcome, *known))
			*known = outcome;
		free(key);
	}
	json_object_put(body);
	return true;
}

void regrades_get(struct store *s, int64_t skill, int64_t version,
		  struct regrades *out)
{
	*out = (struct regrades){ 0 };
	chain_select(s, read_entry, out, OF_VERSION "ORDER BY seq", INT(skill),
		     INT(version));
}

void regrades_release(struct regrades *r)
{
	table_release(&r->lines, free);
}

enum evidence regrade_of(const struct regrades *r, const char *address,
			 size_t file, size_t line)
{
	char *key = key_of(address, file, line);
	const enum evidence *known = table_get(&r->lines, span_of(key));

	free(key);
	return known ? *known : EVIDENCE_INFERRED;
}
